"""A staff's voices as music21 measures, with their ties, rests, beams and accidentals."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import groupby, pairwise

from music21 import clef, stream
from music21.articulations import Accent
from music21.beam import Beams
from music21.chord import Chord
from music21.meter.base import TimeSignature
from music21.note import GeneralNote, Note, NotRest, Rest, Unpitched
from music21.percussion import PercussionChord
from music21.pitch import Accidental
from music21.tie import Tie

from vbgm.cue.sheet import CueSheet
from vbgm.export.notation.drums import drum_of
from vbgm.export.notation.grid import Grid
from vbgm.export.notation.spelling import key_signature, spelled
from vbgm.export.notation.staves import Staff, Stroke
from vbgm.export.notation.values import BEAT, note_values

# A drum note's id is this and its MIDI pitch, which music21 has no other way to carry.
DRUM_ID = "drum"
_VOICES_A_STAFF = 4
_TIES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}

_Written = list[tuple[int, GeneralNote]]
"""The notes and rests that fill a bar of one voice, each with its place in the bar."""


@dataclass(frozen=True)
class Frame:
    """What all staves share."""

    sheet: CueSheet
    grid: Grid
    accents: Set[int]


def measures_of(staff: Staff, index: int, frame: Frame) -> list[stream.Measure]:
    """Every bar of a part's first or second staff."""
    drums, bars = staff.clef == "percussion", frame.grid.bars
    signature = key_signature(frame.sheet.key)
    key_alters = {pitch.step: pitch.alter for pitch in signature.alteredPitches}
    by_bar = [_by_bar(voice, frame.grid) for voice in staff.voices]
    measures = []
    for bar, (start, end) in enumerate(pairwise(bars.bar_pulses)):
        measure = stream.Measure(number=bar + 1)
        if bar == 0:
            measure.clef = clef.clefFromString(staff.clef)
            if not drums:
                measure.keySignature = signature
        if bar == 0 or bars.bars[bar].metre != bars.bars[bar - 1].metre:
            measure.timeSignature = TimeSignature("{}/{}".format(*bars.bars[bar].metre))
        upper = _voice(by_bar[0][bar], start, end, frame, drums=drums)
        lower = _voice(by_bar[1][bar], start, end, frame, drums=drums) if by_bar[1][bar] else []
        if drums or lower:
            _share_staff(upper, lower)
        _show_accidentals(upper + lower, key_alters)
        for number, written in enumerate(filter(None, (upper, lower)), 1):
            voice = stream.Voice(id=_VOICES_A_STAFF * index + number)
            for pulses, element in written:
                voice.insert(pulses / BEAT, element)
            measure.insert(0, voice)
        measures.append(measure)
    return measures


def _by_bar(voice: Sequence[Stroke], grid: Grid) -> list[list[Stroke]]:
    by_bar: list[list[Stroke]] = [[] for _ in grid.bars.bars]
    for stroke in voice:
        for bar in range(grid.bar_at(stroke.start), grid.bar_at(stroke.end - 1) + 1):
            by_bar[bar].append(stroke)
    return by_bar


def _share_staff(upper: _Written, lower: _Written) -> None:
    """Stems point away from the other voice, and a rest is printed only where it helps to count."""
    for written, direction in ((upper, "up"), (lower, "down")):
        for _, element in written:
            if isinstance(element, NotRest):
                element.stemDirection = direction
    counted = {pulses for pulses, _ in upper}
    for pulses, element in lower:
        end = pulses + round(element.quarterLength * BEAT)
        if element.isRest and len(upper) > 1 and (end in counted or element is lower[-1][1]):
            element.style.hideObjectOnPrint = True
    if lower and len(upper) == 1 and upper[0][1].isRest:
        upper[0][1].style.hideObjectOnPrint = True


def _voice(
    strokes: Sequence[Stroke], start: int, end: int, frame: Frame, *, drums: bool
) -> _Written:
    length = end - start
    if not strokes:
        return [(0, Rest(quarterLength=length / BEAT, fullMeasure=True))]
    written: _Written = []
    now = 0

    def rest_until(pulses: int) -> None:
        nonlocal now
        for value in note_values(now, pulses, length, rest=True):
            written.append((now, Rest(quarterLength=value / BEAT, fullMeasure=False)))
            now += value

    for stroke in strokes:
        rest_until(stroke.start - start)
        release = min(stroke.end, frame.grid.bars.bar_pulses[-1]) - start
        values = note_values(now, min(release, length), length, rest=False)
        for value in values[:1] if drums else values:
            tie = _TIES.get((start + now > stroke.start, now + value < release))
            element = _drums(stroke) if drums else _pitched(stroke, tie, frame.sheet)
            element.quarterLength = value / BEAT
            if start + now == stroke.start and stroke.start in frame.accents:
                element.articulations.append(Accent())
            written.append((now, element))
            now += value
    rest_until(length)
    _beam(written)
    return written


def _pitched(stroke: Stroke, tie: str | None, sheet: CueSheet) -> NotRest:
    notes = [Note(spelled(pitch, stroke.start, sheet)) for pitch in stroke.pitches]
    for note in notes:
        note.tie = Tie(tie) if tie else None
    return Chord(notes) if len(notes) > 1 else notes[0]


def _drums(stroke: Stroke) -> NotRest:
    notes = []
    for pitch in stroke.pitches:
        note = Unpitched(displayName=drum_of(pitch).place, id=f"{DRUM_ID}{pitch}")
        note.notehead = drum_of(pitch).head
        notes.append(note)
    return PercussionChord(notes) if len(notes) > 1 else notes[0]


def _beam(written: _Written) -> None:
    """Beam the notes of each beat, between its rests."""
    for (_, flagged), run in groupby(written, key=lambda at: (at[0] // BEAT, _flags(at[1]) > 0)):
        notes = [element for _, element in run if isinstance(element, NotRest)]
        if not flagged or len(notes) < 2:
            continue
        flags = [0, *map(_flags, notes), 0]
        for index, note in enumerate(notes):
            note.beams = Beams()
            for level in range(flags[index + 1]):
                before, after = flags[index] > level, flags[index + 2] > level
                if before or after:
                    note.beams.append(
                        "continue" if before == after else "stop" if before else "start"
                    )
                else:
                    note.beams.append("partial", "left" if index else "right")


def _flags(element: GeneralNote) -> int:
    pulses = element.quarterLength * BEAT
    return 0 if element.isRest else sum(pulses < BEAT >> level for level in range(5))


def _show_accidentals(placed: _Written, key_alters: dict[str, float]) -> None:
    """An accidental holds for its own line, in both voices, to the end of the bar."""
    in_force: dict[int, float] = {}
    for _, element in sorted(placed, key=lambda at: at[0]):
        if not isinstance(element, Note | Chord):
            continue
        tied = element.tie is not None and element.tie.type != "start"
        for pitch in element.pitches:
            expected = in_force.get(pitch.diatonicNoteNum, key_alters.get(pitch.step, 0))
            accidental = Accidental(pitch.alter)
            accidental.displayStatus = pitch.alter != expected and not tied
            pitch.accidental = accidental
            if not tied:
                in_force[pitch.diatonicNoteNum] = pitch.alter
