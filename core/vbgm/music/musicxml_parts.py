"""One part of a MusicXML score, bar by bar, at its sounding pitch."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from vbgm.music.harmony import pitch_class
from vbgm.music.midi import KeySignature
from vbgm.music.musicxml_symbols import ChordSymbol, read_symbol
from vbgm.music.notes import DRUM_CHANNEL
from vbgm.music.repeats import Signs
from vbgm.music.tempo import PULSES_PER_BEAT

# MusicXML gives loudness as a percentage of a forte, which is this MIDI velocity.
_FORTE_VELOCITY, _USUAL_VELOCITY = 90, 80
_SNARE = 38
_QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_JUMPS = ("segno", "coda", "dacapo", "dalsegno", "tocoda", "fine")
# On a pitched staff these noteheads give a rhythm, to be strummed or spoken, and no pitch.
_PITCHLESS_HEADS = {"slash": "slash", "x": "spoken note", "cross": "spoken note"}


@dataclass(frozen=True)
class WrittenNote:
    """A notehead. Pulses count from its bar's start."""

    onset_pulses: float
    end_pulses: float
    pitch: int
    velocity: int
    staff: str
    voice: str
    is_drum: bool
    tied_on: bool


@dataclass
class Bar:
    """What one part has in one bar."""

    notes: list[WrittenNote] = field(default_factory=list)
    length_pulses: float = 0.0
    printed_pulses: float = 0.0
    """Without any hidden rests at its end."""
    metre: tuple[int, int] | None = None
    key: KeySignature | None = None
    """At concert pitch, as the symbols are."""
    symbols: dict[float, ChordSymbol] = field(default_factory=dict)
    beat_microseconds: dict[float, float] = field(default_factory=dict)


class PartReader:
    """Reads a part's measures in order, as each may change how the next is read."""

    def __init__(self, entry: Element) -> None:
        self.name = " ".join((entry.findtext("part-name") or "").split())
        self.program = int(entry.findtext("midi-instrument/midi-program") or 1) - 1
        self.channel = int(entry.findtext("midi-instrument/midi-channel") or 1) - 1
        self._drums = {
            each.get("id"): int(pitch) - 1
            for each in entry.iterfind("midi-instrument")
            if (pitch := each.findtext("midi-unpitched"))
        }
        self._step_pulses, self._semitones, self._velocity = 1.0, 0, _USUAL_VELOCITY
        self._metre: tuple[int, int] | None = None
        self._passes = frozenset[int]()
        self._slashed, self._simile_bars = False, 0
        self.unplayed: dict[str, Counter[str]] = defaultdict(Counter)
        """For each staff, how many notes of each kind have been left out."""

    def read(self, measures: Sequence[Element], signs: Sequence[Signs]) -> list[Bar]:
        """The part's bars. Their repeat signs are added to `signs`, which all parts share."""
        bars: list[Bar] = []
        for at, measure in enumerate(measures[: len(signs)]):
            bar = self._bar(measure, signs[at])
            self._barlines(measure, signs, at)
            if 0 < self._simile_bars <= at and not bar.notes:
                repeated = bars[-self._simile_bars]
                bar.notes, bar.length_pulses = repeated.notes, repeated.length_pulses
                bar.printed_pulses = repeated.printed_pulses
                bar.symbols = bar.symbols or repeated.symbols
            bars.append(bar)
        return bars

    def _bar(self, measure: Element, signs: Signs) -> Bar:
        bar, now, onset = Bar(), 0.0, 0.0
        for child in measure:
            length = float(child.findtext("duration") or 0) * self._step_pulses
            if not 0 <= length < math.inf:
                raise ValueError(f"a duration of {child.findtext('duration')}")
            if child.tag == "note":
                if child.find("chord") is None and child.find("grace") is None:
                    onset, now = now, now + length
                if child.get("print-object") != "no" or child.find("rest") is None:
                    bar.printed_pulses = max(bar.printed_pulses, now)
                if kind := self._unplayed_kind(child):
                    self.unplayed[child.findtext("staff", "1")][kind] += 1
                elif note := self._note(child, onset, length):
                    bar.notes.append(note)
            elif child.tag in ("forward", "backup"):
                now = max(now + (length if child.tag == "forward" else -length), 0)
            elif child.tag == "attributes":
                self._attributes(child, bar)
            elif child.tag == "harmony" and (symbol := read_symbol(child, self._semitones)):
                offset = float(child.findtext("offset") or 0) * self._step_pulses
                # Of two symbols in one place, the second is an alternative, or is for a capo.
                bar.symbols.setdefault(round(max(now + offset, 0)), symbol)
            if child.tag in ("direction", "sound", "barline"):
                self._direction(child, now, bar, signs)
            bar.length_pulses = max(bar.length_pulses, now)
        bar.metre = self._metre
        return bar

    def _unplayed_kind(self, note: Element) -> str | None:
        if note.find("rest") is not None:
            return None
        if note.find("grace") is not None:
            return "grace note"
        if note.find("cue") is not None:
            return "cue note"
        if note.find("pitch") is None or self.channel == DRUM_CHANNEL:
            return None
        if note.find("type[@size='cue']") is not None:
            return "cue note"
        return "slash" if self._slashed else _PITCHLESS_HEADS.get(note.findtext("notehead", ""))

    def _note(self, note: Element, onset: float, length: float) -> WrittenNote | None:
        written, is_drum = note.find("pitch"), note.find("unpitched") is not None
        if length <= 0:
            return None
        if written is not None:
            pitch = 12 * (int(written.findtext("octave", "")) + 1) + self._semitones
            pitch += pitch_class(written.findtext("step", "").strip())
            pitch += round(float(written.findtext("alter") or 0))
        elif is_drum:
            named = next((each.get("id") for each in note.iterfind("instrument")), None)
            pitch = self._drums.get(named, next(iter(self._drums.values()), _SNARE))
        else:
            return None
        ties = (*note.iterfind("tie"), *note.iterfind("notations/tied"))
        return WrittenNote(
            onset,
            onset + length,
            min(max(pitch, 0), 127),
            _velocity(note.get("dynamics")) or self._velocity,
            note.findtext("staff", "1"),
            note.findtext("voice", "1"),
            is_drum or self.channel == DRUM_CHANNEL,
            any(tie.get("type") == "start" for tie in ties),
        )

    def _attributes(self, attributes: Element, bar: Bar) -> None:
        if divisions := attributes.findtext("divisions"):
            self._step_pulses = PULSES_PER_BEAT / float(divisions)
        for shift in attributes.findall("transpose")[:1]:
            octaves = int(shift.findtext("octave-change") or 0)
            self._semitones = round(float(shift.findtext("chromatic") or 0)) + 12 * octaves
        if (beats := attributes.findtext("time/beats")) and (
            unit := int(attributes.findtext("time/beat-type") or 0)
        ) > 0:
            self._metre = max(sum(map(int, beats.split("+"))), 1), unit
        if (fifths := attributes.findtext("key/fifths")) and not self._drums:
            sharps = int(fifths)
            if self._semitones % 12:
                sharps = (sharps + 7 * self._semitones + 6) % 12 - 6
            mode = attributes.findtext("key/mode", "").strip().lower()
            bar.key = KeySignature(0, sharps, mode == "minor", mode)
        for style in attributes.iterfind("measure-style/slash"):
            self._slashed = style.get("type") == "start"
        for style in attributes.iterfind("measure-style/measure-repeat"):
            self._simile_bars = int(style.text or 1) if style.get("type") == "start" else 0

    def _barlines(self, measure: Element, signs: Sequence[Signs], at: int) -> None:
        if measure.find("barline[@location='left']/repeat[@direction='forward']") is not None:
            self._passes = frozenset()
        passes = self._passes
        for ending in measure.iterfind("barline/ending"):
            numbers = _numbers(ending.get("number", "")) or _numbers(ending.text or "")
            starts = ending.get("type") == "start"
            passes = numbers if starts else passes or numbers
            self._passes = numbers if starts else frozenset()
        signs[at].passes |= passes
        for barline in measure.iterfind("barline"):
            # A sign on the far side of its bar belongs to the bar beyond.
            side = barline.get("location")
            for repeat in barline.iterfind("repeat"):
                if repeat.get("direction") == "forward":
                    for each in signs[at + (side == "right") :][:1]:
                        each.starts_repeat = True
                else:
                    ended = signs[max(at - (side == "left"), 0)]
                    ended.plays = max(int(repeat.get("times") or 2), 1)
                    self._passes = self._passes if side == "left" else frozenset()

    def _direction(self, direction: Element, now: float, bar: Bar, signs: Signs) -> None:
        for mark in direction.iterfind("direction-type/metronome[per-minute]"):
            quarters = _QUARTERS.get(mark.findtext("beat-unit", ""), 1)
            quarters *= 1.5 if mark.find("beat-unit-dot") is not None else 1
            if number := re.search(r"[1-9]\d*(\.\d+)?", mark.findtext("per-minute", "")):
                bar.beat_microseconds[now] = 60e6 / float(number[0]) / quarters
        for sound in direction.iter("sound"):
            if (bpm := float(sound.get("tempo") or 0)) > 0:
                bar.beat_microseconds[now] = 60e6 / bpm
            self._velocity = _velocity(sound.get("dynamics")) or self._velocity
            signs.marks |= {name for name in _JUMPS if sound.get(name, "no") != "no"}
            signs.starts_repeat |= sound.get("forward-repeat") == "yes"
        # Many programs give a jump only as what is printed.
        signs.marks |= {sign.tag for sign in direction.iter() if sign.tag in ("segno", "coda")}
        texts = [each.text or "" for each in direction.iter() if each.tag in ("words", "rehearsal")]
        signs.read_words("".join(texts))


def _numbers(text: str) -> frozenset[int]:
    """Those of an ending such as "1, 2" or "1.-3."."""
    spans = re.findall(r"(\d{1,2})(?:\.?\s*[-\u2013]\s*(\d{1,2}))?", text)
    return frozenset(n for first, last in spans for n in range(int(first), int(last or first) + 1))


def _velocity(percent: str | None) -> int:
    """0 if none is given."""
    return min(max(round(float(percent or 0) * _FORTE_VELOCITY / 100), 0), 127)
