"""Traits: what training reads off a lead sheet, and what a mood and a style ask for."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from vbgm.music.chords import Chord
from vbgm.music.metre import TICKS_PER_BAR, Metre

Traits = Mapping[str, float]
"""Some of `TRAIT_EDGES`, with their values. One that is left out is open."""

# The edges between each trait's classes, which split the corpus into roughly equal shares.
TRAIT_EDGES = {
    # Notes in sixteen ticks.
    "pace": (2.4, 3.2, 4.1, 5.1, 6.4),
    # The shares of notes that start off the beat and are held over the next, and on a sixteenth.
    "syncopation": (0.02, 0.12, 0.25),
    "sixteenths": (0.01, 0.15),
    # The shares of intervals that are over a tone, and nothing; and of the others, downward.
    "leaps": (0.2, 0.35, 0.5),
    "repeats": (0.08, 0.18, 0.3),
    "falls": (0.48, 0.58),
    # The shares of chords that have a seventh, and a major third; and changes in a bar.
    "colour": (0.1, 0.4, 0.7),
    "brightness": (0.4, 0.6, 0.8),
    "changes": (0.5, 0.8, 1.15),
}


def trait_class(name: str, traits: Traits) -> int:
    """0 where the trait is open."""
    return 1 + bisect_right(TRAIT_EDGES[name], traits[name]) if name in traits else 0


def tune_traits(
    onsets: NDArray[np.int64], pitches: NDArray[np.int64], ticks: int, metre: Metre
) -> dict[str, float]:
    """Those of a line of several notes that lasts `ticks`."""
    steps, into = np.diff(pitches), onsets[:-1] % metre.beat_ticks
    return {
        "pace": len(onsets) * TICKS_PER_BAR / ticks,
        "syncopation": float(np.mean((into > 0) & (into + np.diff(onsets) > metre.beat_ticks))),
        "sixteenths": float(np.mean(onsets % 2)),
        "leaps": float(np.mean(np.abs(steps) > 2)),
        "repeats": float(np.mean(steps == 0)),
        "falls": int(np.sum(steps < 0)) / max(int(np.count_nonzero(steps)), 1),
    }


def chord_traits(halves: Sequence[Chord]) -> dict[str, float]:
    """Those of a progression, with two chords for each bar."""
    triads = np.array([chord.triad for chord in halves])
    return {
        "colour": sum(len(chord.tones) > 3 for chord in halves) / len(halves),
        "brightness": float(np.mean(triads < 12)),
        "changes": 2 * float(np.mean(triads[1:] != triads[:-1])),
    }
