"""What a cue takes from an earlier one with ``--theme``: its character, and its themes' bars."""

from dataclasses import dataclass, replace
from functools import cached_property

from vbgm.cue.moods import MOODS
from vbgm.cue.parts import PART_NAMES, is_chip
from vbgm.cue.tune import Tune
from vbgm.music.chords import Chord
from vbgm.music.harmony import Key, in_other_mode
from vbgm.music.metre import METRES
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.styles.sounds import SOUNDS
from vbgm.support.errors import InputError, check_range, choose

# The first few themes are the ones that a listener remembers.
MAX_THEMES = 4
_MAX_BAR_NOTES = 1000


@dataclass(frozen=True)
class TakenBar:
    """One of a theme's eight bars, in the home key."""

    theme: int
    place: int
    harmony: tuple[Chord, ...]
    notes: tuple[Note, ...] = ()
    """On the straight grid, from the bar's start. Each has its part as its role."""
    has_tune: bool = False
    """The tune was playing, even if it only held a note from the bar before."""

    def __post_init__(self) -> None:
        if len(self.harmony) != 2 or not all(chord.is_known for chord in self.harmony):
            raise InputError("each bar of a theme needs two known chords")
        check_range("the number of a theme's notes in a bar", len(self.notes), 0, _MAX_BAR_NOTES)
        for note in self.notes:
            choose("part", note.role or "", PART_NAMES)
            check_range("a note's pitch", note.pitch, 0, 127)
            check_range("a note's length", note.duration_pulses, PULSES_PER_TICK, 1_000_000)


@dataclass(frozen=True)
class TakenTheme:
    """``proto/`` describes each field."""

    genre: str
    mood: str
    key: Key
    tempo_bpm: float
    metre: str
    swing: float
    swing_ticks: int
    instruments: tuple[str, ...]
    sounds: tuple[str, ...]
    bars: tuple[TakenBar, ...]
    asked: tuple[str, ...] = ()
    barred_sounds: tuple[str, ...] = ()
    tuneless: bool = False
    tune: Tune | None = None
    edited: bool = False
    users_own: bool = False

    def __post_init__(self) -> None:
        choose("mood", self.mood, MOODS)
        ticks = METRES[choose("metre", self.metre, METRES)].ticks
        check_range("a theme's tonic", self.key.tonic, 0, 11)
        check_range("a theme's tempo", self.tempo_bpm, 40, 240)
        check_range("a theme's swing", self.swing, 0, 1)
        check_range("the ticks that swing", self.swing_ticks, 1, 2)
        check_range("the number of a theme's bars", len(self.bars), 0, 8 * MAX_THEMES)
        if not self.instruments or len(self.instruments) != len(self.sounds):
            raise InputError("a theme needs instruments, and a sound for each")
        for name, sound in zip(self.instruments, self.sounds, strict=True):
            choose("part", name, PART_NAMES)
            choose("sound", sound, SOUNDS)
        for note in (note for bar in self.bars for note in bar.notes):
            check_range("a note's place", note.onset_pulses // PULSES_PER_TICK, 0, ticks - 1)

    @property
    def for_chip(self) -> bool:
        """It was written for the NES's voices."""
        return is_chip(self.instruments)

    @property
    def clothes(self) -> tuple[str, str, bool, str]:
        """The genre, mood, mode and metre that its figures were written for."""
        return self.genre, self.mood, self.key.minor, self.metre

    @property
    def is_whole(self) -> bool:
        """Its first theme has all eight bars, each with its tune, unless it is to have none."""
        return sum(not bar.theme and (bar.has_tune or self.tuneless) for bar in self.bars) == 8

    @cached_property
    def indices(self) -> dict[tuple[int, int], int]:
        """By theme and place, the index of each bar."""
        return {(bar.theme, bar.place): at for at, bar in enumerate(self.bars)}

    def chords(self, index: int, *, minor: bool) -> tuple[Chord, ...]:
        """A bar's, in the home key of a mode."""
        harmony = self.bars[index].harmony
        if minor == self.key.minor:
            return harmony
        return tuple(chord.in_other_mode(to_minor=minor) for chord in harmony)

    def pitch(self, pitch: int, *, minor: bool) -> int:
        """One of its pitches, in the home key of a mode."""
        return pitch if minor == self.key.minor else in_other_mode(pitch, to_minor=minor)

    def opening_with(self, *places: int) -> "TakenTheme":
        """The theme that starts with those bars of this one, if it has them all."""
        if not all((0, place) in self.indices for place in places):
            return self
        bars = (self.bars[self.indices[0, place]] for place in places)
        # The bars after those stay where they are, so the theme still has its cadence.
        later = (bar for bar in self.bars if bar.theme or bar.place >= len(places))
        return replace(self, bars=(*(replace(b, place=at) for at, b in enumerate(bars)), *later))
