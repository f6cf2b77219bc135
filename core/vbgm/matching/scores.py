"""Equation 16: one over the sum of the mean squared errors of density and of strength.

The paper cuts both sequences to the shorter, so the less there is of a piece, the less can be wrong
with it. Here the whole picture counts, and time that a piece leaves empty counts as the worst miss.
A piece that does not end with the picture is charged a little more such time.
"""

from dataclasses import dataclass

import numpy as np

from vbgm.composer.arranger.accent_plans import accent_strength
from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.cue.brief import Brief
from vbgm.matching.outlines import Outline
from vbgm.models.model import Statistics
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.moments import find_moments
from vbgm.spotting.placements import BEAT_REACH_SECONDS
from vbgm.spotting.pulse import find_pulse_bpm
from vbgm.spotting.slots import density_for
from vbgm.support.arrays import Floats

# Music answers motion a phrase at a time, and a phrase lasts about this long.
PHRASE_SECONDS = 6.0
# A piece ends with the picture if it stops in the last frame, or its last bar does so exactly.
# That bar may then be one held chord.
TOGETHER_SECONDS, EXACT_SECONDS, CLOSING_SECONDS = 1 / 24, 0.005, 4.0
# Any other piece counts as wrong for this long. That is the same for all, so it reorders none.
MISSED_ENDING_SECONDS = 0.4
# A perfect match would divide by zero.
LEAST_ERROR = 1e-3


@dataclass(frozen=True)
class Wanted:
    """What a picture asks of any music: spotting's densities and strengths, with no tempo map."""

    seconds: Floats
    """Even steps, from 0 to the picture's end."""
    density_integral: Floats
    """Of the density, up to each of those times."""
    accent_seconds: Floats
    accent_strengths: Floats
    accent_weights: Floats

    @classmethod
    def by(cls, analysis: Analysis, statistics: Statistics) -> "Wanted":
        """At the default options."""
        end, brief = analysis.duration_seconds, Brief()
        periodic = find_pulse_bpm(analysis.visual_beats) is not None
        energy = EnergyScale(analysis, statistics.motion_quantiles, brief, periodic)
        seconds = np.linspace(0, end, int(end * MOTION_RATE_HZ) + 2)
        starts = (seconds[1:] - PHRASE_SECONDS / 2).clip(0, max(end - PHRASE_SECONDS, 0))
        energies = (energy.between(start, start + PHRASE_SECONDS) for start in starts)
        densities = np.array([density_for(each, statistics.density_quantiles) for each in energies])
        moments = find_moments(analysis, brief, energy, (0, end), None)
        accents = [
            (m.seconds, accent_strength(m.weight), m.weight)
            for m in moments
            if m.kept and m.kind != "dissolve"
        ]
        integral = np.append(0, densities.cumsum() * seconds[1])
        return cls(seconds, integral, *np.reshape(accents, (-1, 3)).T)


def matching_score(outline: Outline, wanted: Wanted) -> float:
    """Higher is better. The piece starts with the picture."""
    return 1 / max(_density_error(outline, wanted) + _strength_error(outline, wanted), LEAST_ERROR)


def _density_error(outline: Outline, wanted: Wanted) -> float:
    """Over the piece's own bars, each weighted by its time on screen."""
    end = wanted.seconds[-1]
    bars = outline.bars[: outline.bars[:, 0].searchsorted(end)].astype(float)
    edges = bars[:, :2].clip(max=end)
    silent, unbarred = end - outline.ends
    ends_there = -EXACT_SECONDS < silent < TOGETHER_SECONDS or abs(unbarred) < EXACT_SECONDS
    if together := bool(len(bars) and ends_there):
        edges[-1, 1] = end
    lengths = edges[:, 1] - edges[:, 0]
    integral = np.interp(edges, wanted.seconds, wanted.density_integral)
    misses = bars[:, 2] - (integral[:, 1] - integral[:, 0]) / np.maximum(lengths, 1e-6)
    if together and lengths[-1] < CLOSING_SECONDS:
        misses[-1] = max(misses[-1], 0)
    missed_seconds = end - lengths.sum() + (0 if together else MISSED_ENDING_SECONDS)
    return float((lengths @ misses**2 + missed_seconds * TICKS_PER_BAR**2) / end)


def _strength_error(outline: Outline, wanted: Wanted) -> float:
    """Over the picture's accents alone, which is the equation's mask."""
    if not len(wanted.accent_seconds):
        return 0.0
    seconds, strengths = outline.onsets.T
    nearest = ((seconds[1:] + seconds[:-1]) / 2).searchsorted(wanted.accent_seconds)
    struck = np.abs(seconds[nearest] - wanted.accent_seconds) <= BEAT_REACH_SECONDS
    errors = (strengths[nearest] * struck - wanted.accent_strengths) ** 2
    return float(np.average(errors, weights=wanted.accent_weights))
