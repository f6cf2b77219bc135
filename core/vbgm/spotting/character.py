"""The cue's genre, mood, key, instruments and pace: from the brief, else from the picture."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vbgm.cue.brief import Brief
from vbgm.cue.moods import MOODS
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.sheet import ANY_GENRE, CueSheet
from vbgm.models.model import Model
from vbgm.music.harmony import Key

# Music with no picture is as lively as middling footage.
NO_PICTURE_ENERGY = 0.55
# Dancers fill little of the frame, so their motion speed understates them.
MIN_PULSE_ENERGY = 0.55
# How far the ends of --intensity move energy, and how far a named mood draws it to its own.
INTENSITY_REACH, MOOD_PULL = 0.7, 0.35
# Brightness, helped by colour and warmth, under which a picture reads as dark.
DARK_LOOK = 0.36
# With no mood asked for, the tempo may go this much further either way to meet the cuts.
OPEN_TEMPO_REACH = 1.06
# Keys within three semitones of home, so that parts stay near the range that the model knows.
_SEMITONES_FROM_HOME = (-3, -2, 0, 2, 3)


@dataclass(frozen=True)
class EnergyScale:
    """Maps motion to energy, 0 to 1: its rank among real footage, moved by the brief."""

    rhythm: Rhythm
    motion_quantiles: list[float]
    brief: Brief
    periodic: bool

    def between(self, start_seconds: float, end_seconds: float) -> float:
        """The energy of a stretch of the picture."""
        energy = NO_PICTURE_ENERGY
        if self.rhythm.motion:
            ranks = np.linspace(0, 1, len(self.motion_quantiles))
            speed = self.rhythm.mean_motion(start_seconds, end_seconds)
            energy = float(np.interp(speed, self.motion_quantiles, ranks))
        if self.periodic:
            energy = max(energy, MIN_PULSE_ENERGY)
        if self.brief.mood:
            energy += MOOD_PULL * (MOODS[self.brief.mood].dynamics - energy)
        return min(max(energy + 2 * INTENSITY_REACH * (self.brief.intensity - 0.5), 0.0), 1.0)

    def overall(self, start_seconds: float, end_seconds: float) -> float:
        """The mean energy of a long stretch, which one burst of motion cannot dominate."""
        edges = np.linspace(start_seconds, end_seconds, int((end_seconds - start_seconds) / 2) + 2)
        return float(np.mean([self.between(*pair) for pair in pairwise(edges)]))


@dataclass(frozen=True)
class Character:
    """What holds for the whole cue."""

    genre: str
    mood: str
    key: Key
    instruments: tuple[str, ...]
    tempo_range_bpm: tuple[float, float]


def choose_character(
    rhythm: Rhythm,
    brief: Brief,
    model: Model,
    energy: float,
    rng: np.random.Generator,
    previous: CueSheet | None,
) -> Character:
    """Settle what the brief leaves open. A revision keeps what was settled before."""
    look = rhythm.brightness + 0.2 * rhythm.colourfulness + 0.05 * rhythm.warmth
    asked_key = Key.parse(brief.key) if brief.key else None
    dark = asked_key.minor if asked_key else bool(rhythm.motion) and look < DARK_LOOK
    moods = ("sad", "dark", "epic", "tense") if dark else ("calm", "warm", "happy", "energetic")
    kept_mood = (
        previous.mood if previous and (not asked_key or dark == previous.key.minor) else None
    )
    mood_name = brief.mood or kept_mood or moods[min(int(energy * 4), 3)]
    mood = MOODS[mood_name]

    key = Key((9 * mood.minor + int(rng.choice(_SEMITONES_FROM_HOME))) % 12, mood.minor)
    if previous and (previous.mood == mood_name or previous.key.minor == mood.minor):
        key = previous.key
    genre = brief.genre or (previous.genre if previous else _genre(rhythm, energy, dark=mood.minor))
    genre = genre if genre in model.vocabulary.genres else ANY_GENRE
    statistics = model.statistics.genres[genre]

    slowest, fastest = mood.tempo_range_bpm
    if not brief.mood:
        # Half way to the genre's own pace: no dance music at 70, even under a still picture.
        pull = (statistics.tempo_bpm / (slowest * fastest) ** 0.5) ** 0.5
        slowest, fastest = slowest * pull / OPEN_TEMPO_REACH, fastest * pull * OPEN_TEMPO_REACH
    if previous and previous.mood == mood_name:
        slowest, fastest = (previous.tempo_map.base_bpm * factor for factor in (0.94, 1.06))

    names = model.vocabulary.part_names
    usual = _usual_parts(statistics.part_shares, energy)
    wanted = brief.instruments or (previous.instruments if previous else usual)
    instruments = tuple(name for name in names if name in wanted)
    return Character(genre, mood_name, asked_key or key, instruments, (slowest, fastest))


def _genre(rhythm: Rhythm, energy: float, *, dark: bool) -> str:
    if energy < 0.5:
        return "electronic" if dark else "pop"
    if rhythm.colourfulness > 0.5:
        return "electronic" if dark else "dance"
    return "rock" if dark or energy > 0.75 else "pop"


def _usual_parts(shares: dict[str, float], energy: float) -> tuple[str, ...]:
    """The genre's band, less its rarest chord instrument. Calm music keeps the strings."""
    spare = ("piano", "guitar") if energy < 0.45 else ("piano", "guitar", "strings")
    rarest = min(spare, key=lambda name: shares.get(name, 0))
    return tuple(name for name, share in shares.items() if name != rarest and share > 0)
