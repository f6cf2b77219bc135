"""A part's measures as MusicXML."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise
from xml.etree.ElementTree import Element

from vbgm.cue.sheet import CueSheet
from vbgm.exporting.notation.drums import drum_of
from vbgm.exporting.notation.elements import add, add_all
from vbgm.exporting.notation.grid import Grid
from vbgm.exporting.notation.marks import Mark
from vbgm.exporting.notation.spelling import names_in, sharps_of, signature_alter
from vbgm.exporting.notation.staves import NoteGroup, Staff
from vbgm.exporting.notation.values import BEAT, PLAIN_VALUES, SIXTEENTH
from vbgm.exporting.notation.voices import Glyph, glyphs_of, share_staff, spacers
from vbgm.music.harmony import Key

_VOICES_A_STAFF = 4
_TYPES = dict(
    zip(
        PLAIN_VALUES,
        ("whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th"),
        strict=True,
    )
)
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_CLEFS = {"treble": {"sign": "G", "line": 2}, "bass": {"sign": "F", "line": 4}}


@dataclass(frozen=True)
class Frame:
    """What all parts share."""

    sheet: CueSheet
    grid: Grid
    keys: Sequence[Key]
    """The signature of each written bar."""
    accents: Set[int]
    bar_lines: dict[int, str]
    """The style of those that are not plain, by their position."""


def add_measures(
    part: Element, staves: Sequence[Staff], marks: Sequence[Iterable[Mark]], frame: Frame
) -> None:
    """Fill a part with its bars. `marks` are those of each staff."""
    bars = frame.grid.bars
    by_bar = [[_by_bar(voice, frame.grid) for voice in staff.voices] for staff in staves]
    marked = defaultdict(list)
    for staff_number, found in enumerate(marks, 1):
        for pulses, mark in found:
            # A pedal is lifted at the end of the bar before, so that its line does not run on.
            lifts = mark.find("*/pedal[@type='stop']") is not None
            marked[bars.index(pulses - lifts)].append((pulses, staff_number, mark))
    for bar, (start, end) in enumerate(pairwise(bars.lines)):
        measure = add(part, "measure", number=bar + 1)
        _add_attributes(measure, bar, staves, frame)
        _add_marks(measure, sorted(marked[bar], key=lambda each: each[0]), start)
        voices = []
        for index, (staff, strokes) in enumerate(zip(staves, by_bar, strict=True)):
            drums, beat = staff.clef == "percussion", bars.beat_pulses(start)
            upper = glyphs_of(strokes[0][bar], start, end, beat, drums=drums)
            lower = (
                glyphs_of(strokes[1][bar], start, end, beat, drums=drums) if strokes[1][bar] else []
            )
            if drums or lower:
                share_staff(upper, lower)
            writer = _StaffWriter(frame, bar, index, part.attrib["id"] if drums else None)
            pedal = {
                pulses - start
                for pulses, number, mark in marked[bar]
                if number == index + 1 and mark.find("*/pedal") is not None
            }
            anchors = spacers(pedal, upper + lower, end - start, beat)
            if anchors and not lower and not upper[0].value:
                # MuseScore lifts a bar's rest off its line, unless the next voice has its like.
                lower = [replace(upper[0], hidden=True)]
            voices += writer.voices(upper, lower, anchors)
        for number, notes in enumerate(voices):
            if number:
                add(measure, "backup/duration", end - start)
            measure.extend(notes)
        if style := frame.bar_lines.get(end):
            add(add(measure, "barline", location="right"), "bar-style", style)


def _by_bar(voice: Sequence[NoteGroup], grid: Grid) -> list[list[NoteGroup]]:
    by_bar: list[list[NoteGroup]] = [[] for _ in grid.bars.lines[1:]]
    for stroke in voice:
        for bar in range(grid.bars.index(stroke.start), grid.bars.index(stroke.end - 1) + 1):
            by_bar[bar].append(stroke)
    return by_bar


def _add_attributes(measure: Element, bar: int, staves: Sequence[Staff], frame: Frame) -> None:
    attributes, bars, key = Element("attributes"), frame.grid.bars.tempo_map.bars, frame.keys[bar]
    if bar == 0:
        add(attributes, "divisions", BEAT)
    new_key = bar == 0 or sharps_of(key) != sharps_of(frame.keys[bar - 1])
    if new_key and staves[0].clef != "percussion":
        add_all(attributes, "key", fifths=sharps_of(key), mode="minor" if key.minor else "major")
    if bar == 0 or bars[bar].metre != bars[bar - 1].metre:
        add_all(attributes, "time", beats=bars[bar].metre[0], beat_type=bars[bar].metre[1])
    if bar == 0:
        add(attributes, "staves", len(staves))
        for number, staff in enumerate(staves, 1):
            shape = _CLEFS.get(staff.clef.removesuffix("8vb"), {"sign": staff.clef})
            clef = add_all(attributes, "clef", **shape)
            clef.set("number", str(number))
            if staff.clef.endswith("8vb"):
                add(clef, "clef-octave-change", -1)
    if len(attributes):
        measure.append(attributes)


def _add_marks(measure: Element, marks: Sequence[tuple[int, int, Element]], start: int) -> None:
    """MuseScore 3 ignores a direction's offset, so step to each place, and back after the last."""
    now = start
    for pulses, staff_number, mark in marks:
        if pulses > now:
            add(measure, "forward/duration", pulses - now)
            now = pulses
        staff = Element("staff")
        staff.text = str(staff_number)
        mark.insert(len(mark) - (mark[-1].tag == "sound"), staff)
        measure.append(mark)
    if now > start:
        add(measure, "backup/duration", now - start)


class _StaffWriter:
    """Writes one bar of a staff, in which an accidental holds for its line in both voices."""

    def __init__(self, frame: Frame, bar: int, staff: int, drum_part_id: str | None) -> None:
        self._frame, self._bar, self._staff, self._drum_part_id = frame, bar, staff, drum_part_id
        self._in_force: dict[tuple[str, int], int] = {}
        self._accented: set[int] = set()

    def voices(self, *voices: list[Glyph]) -> list[list[Element]]:
        written: list[list[Element]] = [[] for _ in voices]
        both = [(side, glyph) for side, glyphs in enumerate(voices) for glyph in glyphs]
        for side, glyph in sorted(both, key=lambda each: each[1].start):
            pitches: Sequence[int | None] = glyph.stroke.pitches if glyph.stroke else [None]
            voice = _VOICES_A_STAFF * self._staff + side + 1
            written[side].extend(self._note(glyph, p, voice, p == pitches[0]) for p in pitches)
        return [notes for notes in written if notes]

    def _note(self, glyph: Glyph, pitch: int | None, voice: int, first: bool) -> Element:
        """MusicXML fixes the order of a note's children."""
        note, accidental = Element("note", {"print-object": "no"} if glyph.hidden else {}), None
        if not first:
            add(note, "chord")
        if pitch is None:
            add(note, "rest").attrib = {} if glyph.value else {"measure": "yes"}
        elif self._drum_part_id:
            place = drum_of(pitch).place
            add_all(note, "unpitched", display_step=place[0], display_octave=place[1])
        else:
            accidental = self._add_pitch(note, pitch, glyph)
        add(note, "duration", glyph.pulses)
        ties = ["stop"] * glyph.tied_from + ["start"] * glyph.tied_on
        for tie in ties:
            add(note, "tie", type=tie)
        drum = drum_of(pitch) if self._drum_part_id and pitch is not None else None
        if drum:
            # A drum plays the right sound only if it names an instrument that has its MIDI pitch.
            add(note, "instrument", id=f"{self._drum_part_id}-I{pitch}")
        add(note, "voice", voice)
        if glyph.value:
            add(note, "type", _TYPES.get(glyph.value) or _TYPES[glyph.value * 2 // 3])
            if glyph.value not in _TYPES:
                add(note, "dot")
        if accidental:
            add(note, "accidental", accidental)
        if glyph.value > glyph.pulses:
            add_all(note, "time-modification", actual_notes=3, normal_notes=2, normal_type="eighth")
        if glyph.stem:
            add(note, "stem", glyph.stem)
        if drum and drum.head != "normal":
            add(note, "notehead", drum.head)
        add(note, "staff", self._staff + 1)
        for level, beam in enumerate(glyph.beams if first else (), 1):
            add(note, "beam", beam, number=level)
        self._add_notations(note, glyph, ties, first)
        return note

    def _add_notations(self, note: Element, glyph: Glyph, ties: list[str], first: bool) -> None:
        notations = Element("notations")
        for tie in ties:
            add(notations, "tied", type=tie)
        if first and glyph.bracket:
            add(notations, "tuplet", type=glyph.bracket)
        struck = glyph.stroke.start if glyph.stroke and not glyph.tied_from else None
        if struck is not None and struck in self._frame.accents and struck not in self._accented:
            self._accented.add(struck)
            add(notations, "articulations/accent")
        if len(notations):
            note.append(notations)

    def _add_pitch(self, note: Element, pitch: int, glyph: Glyph) -> str | None:
        """Spell it in the chord that it is struck in, and give the accidental that it needs."""
        frame, sheet = self._frame, self._frame.sheet
        struck = glyph.stroke.start if glyph.stroke else 0
        bar = frame.grid.bars.index(struck)
        played = min(max(bar - sheet.tempo_map.lead_in_bars, 0), len(sheet.bars) - 1)
        chord = sheet.bars[played].harmony_at((struck - frame.grid.bars.lines[bar]) // SIXTEENTH)
        step, alter = names_in(chord, frame.keys[bar])[pitch % 12]
        # C flat and B sharp lie across the octave's edge.
        octave = (pitch - alter) // 12 - 1
        add_all(note, "pitch", step=step, **({"alter": alter} if alter else {}), octave=octave)
        if glyph.tied_from:
            return None
        expected = self._in_force.get((step, octave), signature_alter(step, frame.keys[self._bar]))
        self._in_force[step, octave] = alter
        return _ACCIDENTALS[alter] if alter != expected else None
