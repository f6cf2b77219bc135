"""What was read from the user's own music."""

from dataclasses import dataclass, replace
from functools import cached_property

from vbgm.music.harmony import Key, in_other_mode
from vbgm.music.metre import COMMON_TIME, METRES
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support.errors import check_range, choose


@dataclass(frozen=True)
class Tune:
    """A melody, one note at a time, at its own pitch. Pulses count from a bar line."""

    notes: tuple[Note, ...]
    key: Key
    metre: str = COMMON_TIME
    pickup: bool = False
    """Its first bar only leads in to the second."""

    def __post_init__(self) -> None:
        _parse_key(self)
        choose("metre", self.metre, METRES)
        check_range("the number of a tune's notes", len(self.notes), 1, 10_000)
        for note in self.notes:
            check_range("a note's pitch", note.pitch, 0, 127)
            check_range("a tune's length", note.end_pulses, 1, 1_000_000)

    @cached_property
    def bars(self) -> list[list[Note]]:
        """The notes of each bar, with their pulses counted from its start."""
        length = METRES[self.metre].ticks * PULSES_PER_TICK
        # A note that is played a little early belongs to the bar that it starts.
        early = PULSES_PER_TICK // 4
        last = max(note.end_pulses - 2 * early for note in self.notes)
        onsets = [(note.onset_pulses + early) // length for note in self.notes]
        bars: list[list[Note]] = [[] for _ in range(max(last // length, *onsets) + 1)]
        for note, bar in zip(self.notes, onsets, strict=True):
            bars[bar].append(replace(note, onset_pulses=note.onset_pulses - bar * length))
        return bars

    def home_pitch(self, pitch: int, *, minor: bool) -> int:
        """One of its pitches, in the home key of that mode."""
        pitch -= self.key.semitones_from_home
        return pitch if self.key.minor == minor else in_other_mode(pitch, to_minor=minor)


@dataclass(frozen=True)
class TempTrack:
    """What was heard in a piece that the music is to be like."""

    duration_seconds: float
    tempo_bpm: float
    key: Key
    metre: str = COMMON_TIME
    swing: float = 0.0
    swing_ticks: int = 1
    energy: tuple[float, ...] = ()
    """Where it rises and falls: 0 to 1, for each second."""

    def __post_init__(self) -> None:
        _parse_key(self)
        choose("metre", self.metre, METRES)
        check_range("the temp track's tempo", self.tempo_bpm, 20, 400)
        check_range("the temp track's swing", self.swing, 0, 1)
        check_range("the ticks that swing", self.swing_ticks, 1, 2)
        for value in self.energy:
            check_range("the temp track's energy", value, 0, 1)


def _parse_key(material: Tune | TempTrack) -> None:
    """A cue file and a request hold the key as text."""
    if isinstance(material.key, str):
        object.__setattr__(material, "key", Key.parse(material.key))
