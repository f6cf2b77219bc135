"""A corpus song: on the sixteenth grid, in the home key, with its chords and sections."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.music.chords import Chord
from vbgm.music.metre import COMMON_TIME, METRES

NoteTable = NDArray[np.int32]
"""One row a note, sorted by onset, with the columns below. Times are ticks."""
ONSET, DURATION, PITCH, VELOCITY = range(4)


class UnusableSongError(Exception):
    """A corpus file that cannot be trained on. The message is a reason to count files under."""


@dataclass(frozen=True)
class SongTrack:
    """One source track, and the part that it can stand for."""

    part: int
    program: int
    notes: NoteTable


@dataclass(frozen=True)
class Song:
    """Velocities are offsets from each track's median."""

    name: str
    genre: str | None
    group: str
    """The artist or game. No group has songs on both sides of the split."""
    tempo_bpm: float
    minor: bool
    tracks: tuple[SongTrack, ...]
    harmony: tuple[Chord, ...]
    """Two chords a bar."""
    section_starts: frozenset[int]
    metre: str = COMMON_TIME
    swing_ticks: int = 0
    """The notes that were swung before they were straightened: 1, 2 for eighths, or 0 for none."""
    weight: float = 1.0
    """How often it is drawn, beside the others of its genre."""

    @property
    def bar_count(self) -> int:
        """The song's length."""
        return len(self.harmony) // 2

    @property
    def bar_ticks(self) -> int:
        """The length of each bar."""
        return METRES[self.metre].ticks
