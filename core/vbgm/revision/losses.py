"""What the old take had and a revision has dropped, in the user's words."""

from collections import Counter
from collections.abc import Iterator

from vbgm.cue.brief import Brief, Hit, Scene
from vbgm.cue.scenes import scene_words, span_of, with_ends
from vbgm.cue.score import Cue
from vbgm.exporting.report import clock
from vbgm.revision.bar_spans import bar_numbers, locked_parts

# A marker that is read again is within a frame at 24 a second of where it was.
_SAME_HIT_SECONDS = 0.042
# The summary names this many things, and counts the rest.
MAX_NAMED = 12
DROPPED = "Dropped: "


def dropped_directions(old: Brief, had: Brief, new: Brief) -> list[str]:
    """The hits, scenes and material that the `new` brief lacks.

    `had` is the `old` one on the new picture, so it lacks what has gone with its shots.
    """

    def marked(brief: Brief) -> Counter[tuple[str, str]]:
        return Counter((hit.kind, hit.name) for hit in brief.hits if hit.from_timeline)

    unmarked = marked(had) - marked(new)

    def has_hit(hit: Hit) -> bool:
        # A timeline's marker is where the editor has left it, which need not be with its shot.
        if hit.from_timeline and (hit.kind, hit.name) not in unmarked:
            return True
        return any(
            each.kind == hit.kind and abs(each.seconds - hit.seconds) < _SAME_HIT_SECONDS
            for each in new.hits
        )

    scenes, kept_hits = with_ends(new.scenes), set(new.hits)

    def has_scene(scene: Scene) -> bool:
        start, end = span_of(scene)
        overlapping = (s for s in scenes if span_of(s)[0] < end and start < span_of(s)[1])
        return scene_words(scene) in map(scene_words, overlapping)

    material = {"your tune": "tune", "your chords": "chords", "the temp track": "like"}
    material["the theme"] = "theme"
    return [
        *(what for what, name in material.items() if getattr(old, name) and new.is_open(name)),
        *(
            f"the scene '{scene_words(scene)}' at {clock(scene.start_seconds)}"
            for scene in with_ends(had.scenes)
            if not has_scene(scene)
        ),
        *(
            f"the {hit.name or hit.kind} hit at {clock(hit.seconds)}"
            for hit in had.hits
            if not (hit in kept_hits or has_hit(hit))
        ),
    ]


def loss_lines(old: Cue, new: Cue, dropped: list[str]) -> Iterator[str]:
    """Lines that name the `dropped` directions, the parts that fell silent and any idle lock."""
    if dropped:
        more = len(dropped) - MAX_NAMED
        yield f"{DROPPED}{'; '.join(dropped[:MAX_NAMED])}" + f"; and {more} more" * (more > 0)
    playing = {track.name for track in new.score.tracks if track.notes}
    if left := [t.name for t in old.score.tracks if t.notes and t.name not in playing]:
        yield f"No longer playing: {', '.join(left)}"
    if idle := locked_parts(old, silent=True):
        yield f"Not locked, as nothing plays there: {bar_numbers(old.sheet, idle)}"
