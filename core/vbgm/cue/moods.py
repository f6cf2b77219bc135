"""The eight moods, and what each asks of the music."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mood:
    """The values after the first three were set by reading scores of each mood."""

    minor: bool
    tempo_range_bpm: tuple[float, float]
    dynamics: float
    """From 0, very soft, to 1, very loud."""
    notes_a_second: float
    """In the tune."""
    middle_pitch: int
    leaps: float
    """The share of its intervals that are over a tone."""
    falls: float
    """The share that go down."""
    brightness: float
    """The share of chords that are major."""
    leading_note: float
    """In a minor key, how often a cadence is from the major dominant, not the flat seventh."""
    legato: bool


# fmt: off
MOODS = {
    "calm":      Mood(False, (70, 94),   0.15, 1.3, 74, 0.36, 0.55, 0.7,  1.0, True),
    "warm":      Mood(False, (86, 114),  0.4,  1.8, 73, 0.36, 0.5,  0.7,  1.0, True),
    "happy":     Mood(False, (104, 134), 0.65, 2.4, 75, 0.45, 0.45, 0.75, 1.0, False),
    "energetic": Mood(False, (120, 152), 0.9,  2.8, 75, 0.4,  0.45, 0.75, 1.0, False),
    "sad":       Mood(True,  (66, 90),   0.15, 1.3, 74, 0.3,  0.62, 0.5,  0.85, True),
    "dark":      Mood(True,  (80, 106),  0.4,  1.5, 72, 0.25, 0.55, 0.3,  0.95, True),
    "epic":      Mood(True,  (92, 122),  0.85, 1.7, 75, 0.52, 0.45, 0.7,  0.5, True),
    "tense":     Mood(True,  (112, 144), 0.7,  2.6, 73, 0.25, 0.5,  0.3,  0.95, False),
}
# fmt: on
