"""What a brief has placed in time, moved with its shots."""

from dataclasses import replace

from vbgm.cue.brief import A_DAY_SECONDS, Brief, Scene
from vbgm.cue.placed import Placed
from vbgm.cue.scenes import scene_words, with_added
from vbgm.revision.recut.times import Recut


def followed(old: Brief, brief: Brief, recut: Recut, placed: Placed) -> tuple[Brief, list[str]]:
    """Move what the cue had with its shots. What the revision brings is on the new picture.

    Returns the brief, and the names of what has gone with its shots.
    """
    losses: list[str] = []
    for move in (_with_hits, _with_scenes, _with_span):
        brief = move(old, brief, recut, placed, losses)
    return brief, losses


def _with_hits(old: Brief, brief: Brief, recut: Recut, placed: Placed, losses: list[str]) -> Brief:
    own, hits = set(() if placed.hits else old.hits), []
    for hit in brief.hits:
        if (
            moved := recut.hit(hit)
            if hit in own and not (placed.timeline and hit.from_timeline)
            else hit
        ):
            hits.append(moved)
        else:
            losses.append(f"the {hit.name or hit.kind} hit at {hit.seconds:g} s")
    return replace(brief, hits=tuple(hits))


def _with_scenes(
    old: Brief, brief: Brief, recut: Recut, placed: Placed, losses: list[str]
) -> Brief:
    count = max(len(brief.scenes) - placed.last_scenes, 0)
    earlier, typed = brief.scenes[:count], brief.scenes[count:]
    old_starts = {scene.start_seconds for scene in old.scenes}
    scenes: list[Scene] = []
    for scene, pieces in zip(earlier, recut.scenes(earlier), strict=True):
        given = (placed.marked_scenes and scene.from_marker) or (
            placed.timeline and scene.from_timeline
        )
        stays = given or scene.start_seconds not in old_starts
        scenes += [scene] if stays else pieces
        if not (stays or pieces):
            losses.append(f"the scene '{scene_words(scene)}' at {scene.start_seconds:g} s")
    return replace(brief, scenes=with_added(scenes, typed) if typed else tuple(scenes))


def _with_span(old: Brief, brief: Brief, recut: Recut, placed: Placed, losses: list[str]) -> Brief:
    """The music's start and end go with their shots, or to the nearest music that is left."""
    start: float | None = brief.start_seconds
    end = brief.end_seconds
    own_start = bool(start) and start == old.start_seconds and not placed.start
    own_end = end is not None and end == old.end_seconds and not placed.end
    if not (recut.shots_moved and (own_start or own_end)):
        return brief
    first, last = recut.edges(old.start_seconds, old.end_seconds or A_DAY_SECONDS)
    start, end = first if own_start else start, last if own_end else end
    if own_end and (end is None or end <= (start or 0)):
        losses.append(f"the end at {old.end_seconds:g} s")
        end = None
    if own_start and (start is None or start >= (end or A_DAY_SECONDS)):
        losses.append(f"the start at {old.start_seconds:g} s")
        start = 0.0
    return replace(brief, start_seconds=start or 0.0, end_seconds=end)
