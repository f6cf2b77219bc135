"""The user's own tune."""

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
        if isinstance(self.key, str):
            object.__setattr__(self, "key", Key.parse(self.key))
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
