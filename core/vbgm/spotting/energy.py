"""How much the music should be doing, from 0 to 1."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.moods import MOODS
from vbgm.cue.sheet import ScenePlan

# Music with no picture is as lively as middling footage.
NO_PICTURE_ENERGY = 0.55
# Dancers fill little of the frame, so their motion speed understates them.
MIN_PULSE_ENERGY = 0.55
# Shots this short make a montage, which feels this much livelier than its motion says.
MONTAGE_SHOT_SECONDS, MONTAGE_ENERGY = 2.0, 0.12
# How far the ends of --intensity move energy, and how far a named mood draws it to its own.
INTENSITY_REACH, MOOD_PULL = 0.7, 0.55
# Talk holds the attention, so music under nothing but talk is this much less busy.
SPEECH_CALM = 0.3
# A scene's energy may be this far from its mood's dynamics. Of any more, this share is taken back.
MOOD_REACH, BEYOND_MOOD_PULL = 0.35, 0.6
# A temp track whose length is within this share of the picture's is taken to be cut to it.
TEMP_LENGTH_SHARE = 0.1
# How far such a track draws the energy to its own.
TEMP_PULL = 0.75
# Epic music rises at least this far, in any genre.
EPIC_RISE = 0.55
# A climb is at the mood's own level after this share of it, and takes no longer than this.
CLIMB_LEVEL_SHARE, LONGEST_CLIMB_SECONDS = 0.65, 100.0
# In less time than this, there is room for only part of one.
WHOLE_CLIMB_SECONDS = 25.0


def rise_of(scene: ScenePlan) -> float:
    """How far a scene's music climbs by itself. A build has a climb of its own."""
    if scene.silent or scene.build:
        return 0
    return max(scene.style.rise, EPIC_RISE * (scene.mood == "epic"))


def climb(seconds: float, duration_seconds: float) -> float:
    """The share of its rise that music has gained or lacks, so far in. Long music has waves."""
    passed = min(seconds / duration_seconds, 0.999) * ceil(duration_seconds / LONGEST_CLIMB_SECONDS)
    return (passed % 1 - CLIMB_LEVEL_SHARE) * min(duration_seconds / WHOLE_CLIMB_SECONDS, 1)


def directed(energy: float, mood: str | None, intensity: float) -> float:
    """The picture's energy, moved by a mood that the user named and by the intensity."""
    if mood:
        energy += MOOD_PULL * (MOODS[mood].dynamics - energy)
    return min(max(energy + 2 * INTENSITY_REACH * (intensity - 0.5), 0.0), 1.0)


def lift_toward(mood: str, energy: float) -> float:
    """What to add to all of a scene's energy, to keep it near the mood that its subject called for.

    A hand-held shot of a sleeping child moves a lot, and a tennis match from the stand hardly does.
    """
    away = MOODS[mood].dynamics - energy
    return BEYOND_MOOD_PULL * (away - min(max(away, -MOOD_REACH), MOOD_REACH))


def follows_temp_track(analysis: Analysis, brief: Brief) -> bool:
    """Whether the music rises and falls where the brief's temp track does."""
    like, duration = brief.like, analysis.duration_seconds
    return bool(
        like and like.energy and abs(like.duration_seconds / duration - 1) <= TEMP_LENGTH_SHARE
    )


@dataclass(frozen=True)
class EnergyScale:
    """Maps motion to energy: its rank among real footage."""

    analysis: Analysis
    motion_quantiles: list[float]
    brief: Brief
    periodic: bool

    def between(self, start_seconds: float, end_seconds: float) -> float:
        """The energy of a stretch of the picture, before any direction moves it."""
        energy = NO_PICTURE_ENERGY
        if self.analysis.motion:
            ranks = np.linspace(0, 1, len(self.motion_quantiles))
            speed = self.analysis.mean_motion(start_seconds, end_seconds)
            energy = float(np.interp(speed, self.motion_quantiles, ranks))
        if self.periodic:
            energy = max(energy, MIN_PULSE_ENERGY)
        if self.brief.like and follows_temp_track(self.analysis, self.brief):
            curve = self.brief.like.energy
            first = min(max(round(start_seconds), 0), len(curve) - 1)
            heard = float(np.mean(curve[first : max(round(end_seconds), first + 1)]))
            energy += TEMP_PULL * (heard - energy)
        return energy

    def overall(self, start_seconds: float, end_seconds: float) -> float:
        """How lively a long stretch feels: its mean energy, and the pace at which it is cut.

        One burst of motion cannot dominate it.
        """
        edges = np.linspace(start_seconds, end_seconds, int((end_seconds - start_seconds) / 2) + 2)
        mean = float(np.mean([self.between(*pair) for pair in pairwise(edges)]))
        cuts = sum(start_seconds < cut.seconds < end_seconds for cut in self.analysis.cuts)
        pace = cuts * MONTAGE_SHOT_SECONDS / (end_seconds - start_seconds)
        return min(mean + MONTAGE_ENERGY * min(pace, 1), 1.0)
