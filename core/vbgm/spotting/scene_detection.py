"""The scenes of a long picture that nobody has directed: where it changes.

1. Describe each second by its energy, its look, whether it is spoken over, and the moods that
   suit its subject.
2. Cut the run of seconds where that leaves the least variance, at a price for each scene
   (optimal partitioning; Jackson et al., 2005). A scene starts on a cut where there is one near.
3. Give each scene the mood that suits it, in the cue's genre, and less music where it is spoken
   over.
"""

from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vbgm.cue.brief import Scene
from vbgm.cue.parts import is_chip
from vbgm.cue.sheet import ScenePlan
from vbgm.spotting.character import asked_mode, asked_tempos
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.moments import speech_share
from vbgm.spotting.subject_shares import kind_shares, seen_shares
from vbgm.spotting.suitability import Wishes, mood_weights, scene_mood
from vbgm.support.arrays import Floats

# A scene needs eight bars or so to be more than a passing change.
MIN_SCENE_SECONDS, MAX_SCENE_SECONDS = 18, 600
# An advert or a trailer of up to a minute is one piece.
MIN_PICTURE_SECONDS = 61
# Two scenes of 20 s pay for their edge if their energies differ by 0.35.
SCENE_COST = 1.2
# What counts beside energy: brightness, colourfulness and speech.
_WEIGHTS = np.array([1.0, 0.9, 0.5, 0.8])
# With this, a change from sport to a wedding counts for more than one from stillness to a chase.
_SUBJECT_WEIGHT = 0.8
# Pauses shorter than about this are part of the talk.
_TALK_SECONDS = 5
_CUT_REACH_SECONDS = 4.0
# A scene that is spoken over for this share of its time is an interview, and gets this intensity.
SPOKEN_SHARE, SPOKEN_INTENSITY = 0.4, 0.42


def find_scenes(energy: EnergyScale, whole: ScenePlan) -> tuple[Scene, ...]:
    """Scenes end to end over the music's span; none if the picture is all of a piece."""
    analysis, start, end = energy.analysis, whole.start_seconds, whole.end_seconds
    if end - start < MIN_PICTURE_SECONDS or not analysis.motion:
        return ()
    seconds = np.arange(start, end - 0.5)
    features = np.array([_describe(energy, float(second)) for second in seconds])
    bounds = _partition(np.hstack([features * _WEIGHTS, _subjects(energy, seconds)]))
    cuts = [cut.seconds for cut in analysis.cuts]
    edges = [start, *(_nearest_cut(float(seconds[at]), cuts) for at in bounds[1:-1]), end]
    scenes: list[Scene] = []
    for (first, last), span in zip(pairwise(bounds), pairwise(edges), strict=True):
        scene = _scene(span, float(features[first:last, -1].mean()), energy, whole)
        if scenes and (scenes[-1].mood, scenes[-1].intensity) == (scene.mood, scene.intensity):
            scene = replace(scene, start_seconds=scenes.pop().start_seconds)
        scenes.append(scene)
    return (*scenes[:-1], replace(scenes[-1], end_seconds=None)) if len(scenes) > 1 else ()


def _describe(energy: EnergyScale, second: float) -> tuple[float, float, float, float]:
    analysis = energy.analysis
    shot = bisect_right(analysis.looks, second + 0.5, key=lambda look: look.seconds) - 1
    look = analysis.looks[shot] if shot >= 0 else analysis
    speech = energy.brief.minded_speech(analysis)
    talk = speech_share(speech, second - _TALK_SECONDS / 2, second + _TALK_SECONDS / 2)
    return energy.between(second, second + 1), look.brightness, look.colourfulness, min(2 * talk, 1)


def _subjects(energy: EnergyScale, seconds: Floats) -> Floats:
    """For each second, how well each mood suits what is seen there."""
    if not (sightings := energy.analysis.sightings if energy.brief.sight else ()):
        return np.zeros((len(seconds), 0))
    weights = np.array([mood_weights(seen_shares([(each, 1.0)])) for each in sightings])
    shown = np.searchsorted([each.seconds for each in sightings[1:]], seconds + 0.5, "right")
    return _SUBJECT_WEIGHT * weights[shown]


def _partition(features: Floats) -> list[int]:
    """The bounds of the best runs of rows, from 0 to their number."""
    count = len(features)
    sums = np.vstack([np.zeros(features.shape[1]), features.cumsum(axis=0)])
    best, before = np.full(count + 1, np.inf), np.zeros(count + 1, int)
    best[0] = 0
    for end in range(MIN_SCENE_SECONDS, count + 1):
        starts = np.arange(max(end - MAX_SCENE_SECONDS, 0), end - MIN_SCENE_SECONDS + 1)
        # The sum of squares is the same for every partition, so only the means' share is needed.
        costs = best[starts] - np.square(sums[end] - sums[starts]).sum(axis=1) / (end - starts)
        best[end], before[end] = costs.min() + SCENE_COST, starts[costs.argmin()]
    bounds = [count]
    while bounds[-1]:
        bounds.append(int(before[bounds[-1]]))
    return bounds[::-1]


def _nearest_cut(seconds: float, cuts: list[float]) -> float:
    nearest = min(cuts, key=lambda cut: abs(cut - seconds), default=seconds)
    return nearest if abs(nearest - seconds) <= _CUT_REACH_SECONDS else seconds


def _scene(span: tuple[float, float], talk: float, energy: EnergyScale, whole: ScenePlan) -> Scene:
    brief, chip = energy.brief, is_chip(whole.instruments)
    wishes = Wishes(brief, whole.genre, None, asked_mode(brief), asked_tempos(brief), chip)
    mood = scene_mood(kind_shares(energy, span), energy.overall(*span), wishes, whole.mood)
    return Scene(*span, mood=mood, intensity=SPOKEN_INTENSITY if talk >= SPOKEN_SHARE else None)
