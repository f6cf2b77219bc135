"""Which of a timeline's markers direct the music. Most are an editor's notes, and do not."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.brief import HIT_KINDS, Hit, Scene
from vbgm.cue.clauses import terms_of
from vbgm.cue.marker import Marker
from vbgm.cue.parts import PART_NAMES
from vbgm.cue.scenes import parse_scene, with_ends
from vbgm.inputs.markers.marker import SCENE, counted, hits_and_scenes, of_colour
from vbgm.media.timelines.damage import explained
from vbgm.media.timelines.names import FORMAT_TITLES
from vbgm.media.timelines.timeline import Timeline
from vbgm.styles.style import genres
from vbgm.styles.words import nearest_word
from vbgm.support.errors import InputError

FIRST_WORDS = ("hit", *HIT_KINDS, SCENE)
_DIRECTION = re.compile(
    rf"(?is)({'|'.join(FIRST_WORDS)})(?![\w'\u2019]|-\w)\s*(:?)[\s,=\u2013-]*(.*)"
)
# "End of shot is soft" is a note, and as a direction it would silence all the music after it.
_SENTENCE = re.compile(
    r"(?is)(?!.*\bmusic\b)(end|stop|section|scene)\s+"
    r"(of|the|this|that|is|was|has|needs?|should|feels|looks|seems|drags|too)\b"
)


def directions_of(
    timeline: Timeline, choice: str | None
) -> tuple[tuple[Hit, ...], tuple[Scene, ...], str]:
    """The hits and scenes of its markers, and a line for the summary."""
    assert timeline.document
    with explained(timeline.document.path):
        chosen = _directing(timeline.markers, choice)
        hits, scenes = hits_and_scenes(chosen)
    line = f"Read {counted(hits, scenes) or 'no hits'} ({FORMAT_TITLES[timeline.document.format]})"
    if others := len(timeline.markers) - len(chosen):
        line += f"; left {others} other marker{'s' * (others > 1)} alone"
        colours = ", ".join(sorted({marker.colour for marker in timeline.markers} - {""}))
        if not (choice or chosen):
            words = f"{', '.join(FIRST_WORDS[:-1])} or {FIRST_WORDS[-1]}"
            line += f". To direct the music, begin a marker with {words}, or give --markers"
        elif not chosen and choice != "none":
            line += f". None is {choice}" + f": they are {colours}" * bool(colours)
    return (
        tuple(replace(hit, from_timeline=True) for hit in hits),
        tuple(replace(scene, from_timeline=True) for scene in with_ends(scenes)),
        line,
    )


def _directing(markers: Sequence[Marker], choice: str | None) -> list[Marker]:
    """The markers that the user chose, or else those that begin with one of `FIRST_WORDS`."""
    chosen = []
    for marker in of_colour(markers, choice):
        directions = (_direction(marker, text) for text in (marker.name, marker.note))
        if direction := next(filter(None, directions), None):
            chosen.append(direction)
        elif choice:
            chosen.append(replace(marker, name=marker.name or marker.note, kind="accent"))
    return chosen


def _direction(marker: Marker, text: str) -> Marker | None:
    if not (found := _DIRECTION.fullmatch(text)) or _SENTENCE.match(text):
        return None
    word, colon, rest = found[1].lower(), found[2], found[3].strip()
    if word == SCENE and not rest:
        # The name may say only that it is a scene, and the note what kind.
        rest = marker.note if text == marker.name else ""
    if word == SCENE and not (rest and _describes_music(rest, meant=bool(colon))):
        return None
    return replace(marker, name=rest, kind="accent" if word == "hit" else word)


def _describes_music(words: str, *, meant: bool) -> bool:
    """Markers such as "Scene 12" and "Scene: lunch with Priyanka" are notes like any other.

    After a colon they may be `meant` as a direction, so a slip or a contradiction gets its error.
    """
    unknown = [term.words for term in terms_of(words, forgiving=False) if not term.senses]
    if meant and (":" in words or all(w.lower() in PART_NAMES or nearest_word(w) for w in unknown)):
        return True
    try:
        scene = parse_scene(words, 0.0)
    except InputError:
        return False
    return scene.genre in (None, *genres()) and not words[0].isdigit()
