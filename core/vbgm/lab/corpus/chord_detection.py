"""Finding the chords and the key of any notes, from how long each pitch class sounds.

A *profile* has a weight for each of the twelve pitch classes. Profiles come two to a bar.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from vbgm.models.tokens.chord_qualities import FOUND_QUALITIES
from vbgm.music.chords import QUALITIES, Chord
from vbgm.music.harmony import CHORD_COUNT, KEYS, MAJOR_SCALE, Key, chord_tones
from vbgm.support.arrays import Floats

# A chord is inverted when the bass has the root under this share as long as another of its notes.
INVERSION_ROOT_SHARE = 0.3

_TRIADS = np.array(
    [np.isin(np.arange(12), chord_tones(chord)) for chord in range(CHORD_COUNT)], float
)
_SCALE = np.isin(np.arange(12), MAJOR_SCALE).astype(float)
_SHAPES = np.array([np.isin(np.arange(12), QUALITIES[name]) for name in FOUND_QUALITIES], float)
_chord = cache(Chord)


def unit(vectors: Floats) -> Floats:
    """The vectors along the last axis at length 1, or 0."""
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / (lengths + 1e-9)


def find_triads(profiles: Floats, bass_profiles: Floats) -> NDArray[np.int64]:
    """The best triad for each half bar. The bass votes for its root, and chords tend to stay."""
    whole = unit(profiles.sum(axis=0))
    # Power chords have no third; the piece's other notes then decide between major and minor.
    fit = unit(np.sqrt(profiles)) @ _TRIADS.T + 0.3 * np.tile(unit(bass_profiles), 2)
    fit += 0.25 * (_TRIADS * np.minimum(whole, 0.2)).sum(axis=1) / 0.6
    triads = np.zeros(len(fit), np.int64)
    for half, scores in enumerate(fit):
        if half:
            scores[triads[half - 1]] += 0.12 if half % 2 else 0.03
        triads[half] = scores.argmax()
    return triads


def find_chords(triads: NDArray[np.int64], profiles: Floats, bass_profiles: Floats) -> list[Chord]:
    """Each half bar's chord in full. Where a bar has one triad, it has one chord."""
    held = np.repeat(triads[::2] == triads[1::2], 2)[:, None]
    above_root = (triads[:, None] + np.arange(12)) % 12

    def from_root(weights: Floats) -> Floats:
        bars = np.repeat(weights[::2] + weights[1::2], 2, axis=0)
        return np.take_along_axis(np.where(held, bars, weights), above_root, axis=1)

    notes, bass = from_root(profiles), from_root(bass_profiles)
    fit = unit(notes**0.75) @ unit(_SHAPES).T - list(FOUND_QUALITIES.values())
    minor = triads >= 12
    fit[np.ix_(minor, _SHAPES[:, 4] > 0)] = fit[np.ix_(~minor, _SHAPES[:, 3] > 0)] = -1
    # A line or two cannot be said to leave out the third.
    fit[np.count_nonzero(notes, axis=1) < 2, 2:] = -1
    shapes = fit.argmax(axis=1)
    lowest = (bass * _SHAPES[shapes]).argmax(axis=1)
    lowest *= bass[:, 0] < INVERSION_ROOT_SHARE * bass[np.arange(len(bass)), lowest]
    names = list(FOUND_QUALITIES)
    return [
        _chord(triad % 12, names[shape], (triad + interval) % 12)
        for triad, shape, interval in np.column_stack([triads, shapes, lowest]).tolist()
    ]


def find_key(profile: Floats, triads: NDArray[np.int64]) -> Key:
    """The key whose scale holds the most of a piece's profile, and whose tonic is dwelt on most."""
    shares = np.bincount(triads, minlength=CHORD_COUNT) / triads.size
    in_scale = np.array([profile @ np.roll(_SCALE, key.semitones_from_home) for key in KEYS])
    return KEYS[int((in_scale / (profile.sum() + 1e-9) + 0.3 * shares).argmax())]
