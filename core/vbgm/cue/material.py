"""What was read from the user's own music."""

from dataclasses import dataclass

from vbgm.music.metre import COMMON_TIME
from vbgm.music.notes import Note


@dataclass(frozen=True)
class Tune:
    """A melody, one note at a time, at its own pitch. Pulses count from a bar line."""

    notes: tuple[Note, ...]
    key: str
    metre: str = COMMON_TIME
    pickup: bool = False
    """Its first bar only leads in to the second."""


@dataclass(frozen=True)
class TempTrack:
    """What was heard in a piece that the music is to be like."""

    duration_seconds: float
    tempo_bpm: float
    key: str
    metre: str = COMMON_TIME
    swing: float = 0.0
    swing_ticks: int = 1
    energy: tuple[float, ...] = ()
    """Where it rises and falls: 0 to 1, for each second."""
