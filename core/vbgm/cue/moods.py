"""The words that ``--mood`` takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mood:
    """A mode, a range of tempo, and dynamics from 0 (very soft) to 1 (very loud)."""

    minor: bool
    tempo_range_bpm: tuple[float, float]
    dynamics: float


MOODS = {
    "calm": Mood(False, (70, 94), 0.15),
    "warm": Mood(False, (86, 114), 0.4),
    "happy": Mood(False, (104, 134), 0.65),
    "energetic": Mood(False, (120, 152), 0.9),
    "sad": Mood(True, (66, 90), 0.15),
    "dark": Mood(True, (80, 106), 0.4),
    "epic": Mood(True, (92, 122), 0.85),
    "tense": Mood(True, (112, 144), 0.7),
}
