"""What a brief has placed in time, moved with its shots."""

from dataclasses import replace

from vbgm.cue.brief import Brief, Scene
from vbgm.cue.scenes import scene_words
from vbgm.revision.recut.times import Recut


def followed(old: Brief, brief: Brief, recut: Recut, *, placed: bool) -> tuple[Brief, list[str]]:
    """Move what the cue had with its shots. What the revision brings is on the new picture."""
    losses, hits = [], []
    scenes: list[Scene] = []
    old_hits, old_starts = set(old.hits), {scene.start_seconds for scene in old.scenes}
    for hit in brief.hits:
        if moved := hit if placed or hit not in old_hits else recut.hit(hit):
            hits.append(moved)
        else:
            losses.append(f"the {hit.name or hit.kind} hit at {hit.seconds:g} s")
    for scene, pieces in zip(brief.scenes, recut.scenes(brief.scenes), strict=True):
        stays = (placed and scene.from_marker) or scene.start_seconds not in old_starts
        scenes += [scene] if stays else pieces
        if not (stays or pieces):
            losses.append(f"the scene '{scene_words(scene)}' at {scene.start_seconds:g} s")
    return replace(brief, hits=tuple(hits), scenes=tuple(scenes)), losses
