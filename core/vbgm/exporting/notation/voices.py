"""One bar of one voice as notes and rests, with their ties, triplets and beams."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from vbgm.exporting.notation.staves import NoteGroup
from vbgm.exporting.notation.values import BEAT, PLAIN_VALUES, note_values, triplet_values


@dataclass
class Glyph:
    """A stem's notes, or with no stroke a rest. Pulses count from the bar's start."""

    start: int
    pulses: int
    value: int
    """The written value, which in a triplet is longer. 0 for a whole bar's rest."""
    stroke: NoteGroup | None
    tied_from: bool = False
    tied_on: bool = False
    bracket: str = ""
    """``start`` or ``stop`` at the ends of a triplet."""
    beams: list[str] = field(default_factory=list)
    stem: str = ""
    hidden: bool = False


def glyphs_of(
    strokes: Sequence[NoteGroup], start: int, end: int, beat: int, *, drums: bool
) -> list[Glyph]:
    """The glyphs that fill a bar. A drum is never tied: what would be is a rest."""
    length = end - start
    if not strokes:
        return [Glyph(0, length, 0, None)]
    spans: list[tuple[int, int, NoteGroup | None]] = []
    now = 0
    for stroke in strokes:
        onset, release = max(stroke.start - start, 0), min(stroke.end - start, length)
        spans += [(now, onset, None), (onset, release, stroke)]
        now = release
    spans.append((now, length, None))
    triplets = {edge - edge % BEAT for _, edge, _ in spans if edge % PLAIN_VALUES[-1]}
    glyphs = []
    for first, last, held in spans:
        for at, pulses, value in _pieces(first, last, length, beat, triplets, rest=held is None):
            glyph = Glyph(at, pulses, value, None if drums and at > first else held)
            if held and not drums:
                glyph.tied_from, glyph.tied_on = (
                    start + at > held.start,
                    start + at + pulses < held.end,
                )
            if value != pulses:
                glyph.bracket = "start" if at % BEAT == 0 else "stop" * ((at + pulses) % BEAT == 0)
            glyphs.append(glyph)
    _beam(glyphs, beat)
    return glyphs


def _pieces(
    first: int, last: int, length: int, beat: int, triplets: set[int], *, rest: bool
) -> Iterator[tuple[int, int, int]]:
    """The start, length and written value of each. None crosses the edge of a triplet."""
    edges = {edge for at in triplets for edge in (at, at + BEAT) if first < edge < last}
    for at, until in pairwise([first, *sorted(edges), last]):
        group = at - at % BEAT
        if group in triplets:
            values = [(v * 2 // 3, v) for v in triplet_values(at - group, until - group)]
        else:
            values = [(v, v) for v in note_values(at, until, length, beat, rest=rest)]
        for pulses, value in values:
            yield at, pulses, value
            at += pulses


def share_staff(upper: list[Glyph], lower: list[Glyph]) -> None:
    """Stems point away from the other voice, and a rest is printed only where it helps to count."""
    for glyphs, stem in ((upper, "up"), (lower, "down")):
        for glyph in glyphs:
            glyph.stem = stem if glyph.stroke else ""
    counted = {glyph.start for glyph in upper}
    for glyph in lower:
        plain_rest = not glyph.stroke and glyph.value == glyph.pulses and len(upper) > 1
        glyph.hidden = plain_rest and (glyph.start + glyph.pulses in counted or glyph is lower[-1])
    if lower and len(upper) == 1 and not upper[0].stroke:
        upper[0].hidden = True


def spacers(places: set[int], glyphs: list[Glyph], length: int, beat: int) -> list[Glyph]:
    """Hidden rests that start at each place, if no glyph does. MuseScore's lines need one there."""
    edges = sorted({0, length, *(place for place in places if place % PLAIN_VALUES[-1] == 0)})
    if {*edges} <= {length, *(glyph.start for glyph in glyphs)}:
        return []
    return [
        Glyph(*piece, None, hidden=True)
        for first, last in pairwise(edges)
        for piece in _pieces(first, last, length, beat, set(), rest=True)
    ]


def _beam(glyphs: list[Glyph], beat: int) -> None:
    """Beam the notes of each beat, between its rests."""
    for (_, flagged), run in groupby(glyphs, key=lambda g: (g.start // beat, _flags(g) > 0)):
        notes = list(run)
        flags = [0, *map(_flags, notes), 0]
        for index, note in enumerate(notes if flagged and len(notes) > 1 else ()):
            for level in range(flags[index + 1]):
                before, after = flags[index] > level, flags[index + 2] > level
                if before or after:
                    note.beams.append(
                        "continue" if before == after else "end" if before else "begin"
                    )
                else:
                    note.beams.append("backward hook" if index else "forward hook")


def _flags(glyph: Glyph) -> int:
    return sum(glyph.value < BEAT >> level for level in range(5)) if glyph.stroke else 0
