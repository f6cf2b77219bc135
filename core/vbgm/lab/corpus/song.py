"""A corpus song: on the sixteenth grid, in the home key, with its chords and sections."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NoteTable = NDArray[np.int32]
"""One row a note, sorted by onset, with the columns below. Times are ticks."""
ONSET, DURATION, PITCH, VELOCITY = range(4)


class UnusableSongError(Exception):
    """A corpus file that cannot be trained on. The message is a reason to count files under."""


@dataclass(frozen=True)
class Track:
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
    tracks: tuple[Track, ...]
    chords: NDArray[np.int64]
    """Shape (bars, 2)."""
    section_starts: frozenset[int]

    @property
    def bar_count(self) -> int:
        """The song's length."""
        return len(self.chords)
