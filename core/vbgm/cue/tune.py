"""The user's own tune."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle

from vbgm.music.chords import Chart, Chord
from vbgm.music.harmony import Key, in_other_mode
from vbgm.music.metre import COMMON_TIME, METRES
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_BEAT, PULSES_PER_TICK
from vbgm.support.errors import check_range, choose

# With repeats taken, and a pickup aside. That is about ten minutes.
MAX_TUNE_BARS = 256


@dataclass(frozen=True)
class Tune:
    """A melody, one note at a time, at its own pitch. Pulses count from a bar line."""

    notes: tuple[Note, ...]
    key: Key
    metre: str = COMMON_TIME
    pickup: bool = False
    """Its first bar only leads in to the second."""
    chords: Chart | None = None
    """Its own chord symbols, at its own pitch, for each bar from `first_chord_bar` on."""
    first_chord_bar: int = 0
    mode_in_doubt: bool = False
    """It could as well be in the relative key, which has the same notes."""

    def __post_init__(self) -> None:
        if isinstance(self.key, str):
            object.__setattr__(self, "key", Key.parse(self.key))
        if isinstance(self.chords, str):
            object.__setattr__(self, "chords", Chart.parse(self.chords))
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

    @property
    def in_triplets(self) -> bool:
        """Whether its beats divide in three, though those of its metre do not, as with 9/8."""
        places = Counter(note.onset_pulses % PULSES_PER_BEAT for note in self.notes)
        thirds = places[PULSES_PER_BEAT // 3] + places[2 * PULSES_PER_BEAT // 3]
        between = len(self.notes) - places[0]
        return thirds > max(0.75 * between, len(self.bars) - 1) and not METRES[self.metre].compound

    def home_pitch(self, pitch: int, *, minor: bool) -> int:
        """One of its pitches, in the home key of that mode."""
        pitch -= self.key.semitones_from_home
        return pitch if self.key.minor == minor else in_other_mode(pitch, to_minor=minor)

    def home_chords(self, *, minor: bool) -> dict[int, tuple[Chord, ...]]:
        """By bar, its own chords in the home key of that mode."""
        bars = self.chords.at_home(self.key) if self.chords else ()
        if minor != self.key.minor:
            bars = tuple(tuple(c.in_other_mode(to_minor=minor) for c in bar) for bar in bars)
        return dict(enumerate(bars, self.first_chord_bar))

    def taken_as(self, *, minor: bool) -> "Tune":
        """The same notes, counted as being in its own key or the relative one."""
        return replace(self, key=self.key.in_mode(minor=minor))

    def for_cue_in(self, key: Key) -> "Tune":
        """A mode that is only our guess gives way to the cue's, so that it changes no note."""
        return self.taken_as(minor=key.minor) if self.mode_in_doubt else self

    def pulses_on_chords(self, chart: Sequence[Sequence[Chord]], *, minor: bool) -> int:
        """How long it sounds notes of home-key chords, which go round from its first full bar."""
        middle = METRES[self.metre].second_chord_tick * PULSES_PER_TICK - PULSES_PER_TICK // 4
        return sum(
            note.duration_pulses
            for bar, chords in zip(self.bars[self.pickup :], cycle(chart))
            for note in bar
            if self.home_pitch(note.pitch, minor=minor) % 12
            in chords[note.onset_pulses >= middle].tones
        )
