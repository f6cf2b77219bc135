"""One part of a MusicXML score, bar by bar, at its sounding pitch."""

import math
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from vbgm.music.harmony import pitch_class
from vbgm.music.notes import DRUM_CHANNEL
from vbgm.music.repeats import Signs
from vbgm.music.tempo import PULSES_PER_BEAT

# MusicXML gives loudness as a percentage of a forte, which is this MIDI velocity.
_FORTE_VELOCITY, _USUAL_VELOCITY = 90, 80
_SNARE = 38
_QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_JUMPS = ("segno", "coda", "dacapo", "dalsegno", "tocoda", "fine")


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
    metre: tuple[int, int] | None = None
    key: tuple[int, bool] | None = None
    """Sharps at concert pitch, and whether it is called minor."""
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

    def read(self, measure: Element, signs: Signs) -> Bar:
        """The bar's notes. Its repeat signs are added to `signs`, which all parts share."""
        bar, now, onset = Bar(), 0.0, 0.0
        signs.passes |= self._passes
        for child in measure:
            length = float(child.findtext("duration") or 0) * self._step_pulses
            if not 0 <= length < math.inf:
                raise ValueError(f"a duration of {child.findtext('duration')}")
            if child.tag == "note" and child.find("grace") is None:
                if child.find("chord") is None:
                    onset, now = now, now + length
                if note := self._note(child, onset, length):
                    bar.notes.append(note)
            elif child.tag in ("forward", "backup"):
                now = max(now + (length if child.tag == "forward" else -length), 0)
            elif child.tag == "attributes":
                self._attributes(child, bar)
            elif child.tag == "barline":
                self._barline(child, signs)
            if child.tag in ("direction", "sound", "barline"):
                self._direction(child, now, bar, signs)
            bar.length_pulses = max(bar.length_pulses, now)
        bar.metre = self._metre
        return bar

    def _note(self, note: Element, onset: float, length: float) -> WrittenNote | None:
        written, is_drum = note.find("pitch"), note.find("unpitched") is not None
        if note.find("cue") is not None or length <= 0:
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
            bar.key = sharps, attributes.findtext("key/mode") == "minor"

    def _barline(self, barline: Element, signs: Signs) -> None:
        for repeat in barline.iterfind("repeat"):
            if repeat.get("direction") == "forward":
                signs.starts_repeat = True
            else:
                signs.plays = max(int(repeat.get("times") or 2), 1)
        for ending in barline.iterfind("ending"):
            numbers = frozenset(map(int, re.findall(r"\d+", ending.get("number", ""))))
            signs.passes |= numbers
            self._passes = numbers if ending.get("type") == "start" else frozenset()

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


def _velocity(percent: str | None) -> int:
    """0 if none is given."""
    return min(max(round(float(percent or 0) * _FORTE_VELOCITY / 100), 0), 127)
