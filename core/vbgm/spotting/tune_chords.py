"""Chords for the user's tune: those that hold its notes, change seldom and move by strong steps."""

import numpy as np

from vbgm.cue.tune import Tune
from vbgm.music.chords import Chord
from vbgm.music.harmony import home_tonic, is_borrowed
from vbgm.music.metre import METRES
from vbgm.music.tempo import PULSES_PER_TICK

# The home keys' own triads, then E, D, A, Bb, Fm, Ab, Gm, B and Eb for notes outside the key.
_TRIADS = (0, 5, 7, 21, 14, 16, 4, 2, 9, 10, 17, 8, 19, 11, 3)
# Costs are against a half bar that is filled by notes of the chord, which earns 1.
_SEMITONE_COST, _PASSING_COST = 0.9, 0.2
_BORROWED_COST, _MEDIANT_COST, _AWAY_COST = 0.45, 0.12, 0.5
_MID_BAR_COST, _STAYING_COST, _FIFTH_GAIN = 0.35, 0.1, 0.12
# The seed decides between harmonies that are this close.
_TASTE = 0.06


def harmonise(tune: Tune, rng: np.random.Generator, *, minor: bool) -> list[tuple[Chord, Chord]]:
    """Two home-key chords for each bar of the tune, by Viterbi's algorithm."""
    metre = METRES[tune.metre]
    edges = (0, metre.second_chord_tick * PULSES_PER_TICK, metre.ticks * PULSES_PER_TICK)
    chords = [Chord.of_triad(triad) for triad in _TRIADS]
    usual = np.array(
        [
            # A minor key's major dominant is at home there.
            -_BORROWED_COST * is_borrowed(triad) * (0.3 if minor and triad == 4 else 1)
            - _MEDIANT_COST * (triad == 16)
            for triad in _TRIADS
        ]
    )
    away = _AWAY_COST * (np.array(_TRIADS) != home_tonic(minor=minor))
    roots = np.array(_TRIADS) % 12
    changes = ~np.eye(len(chords), dtype=bool)
    strong = _FIFTH_GAIN * ((roots[:, None] - roots) % 12 == 5)
    steps = (strong - _STAYING_COST * ~changes, strong - _MID_BAR_COST * changes)

    value, trail = np.zeros(len(chords)), []
    for bar in range(len(tune.bars)):
        for half in (0, 1):
            span = (bar * edges[2] + edges[half], bar * edges[2] + edges[half + 1])
            weights = _pitch_class_weights(tune, span, minor=minor)
            fit = np.array([weights @ _profile(chord) for chord in chords])
            ways = value + steps[half]
            trail.append(ways.argmax(axis=1))
            value = ways.max(axis=1) + fit + usual + _TASTE * rng.standard_normal(len(chords))
            value -= away * (bar == tune.pickup and not half)
    path = [int((value - away / 2).argmax())]
    for before in reversed(trail[1:]):
        path.append(int(before[path[-1]]))
    found = [chords[index] for index in reversed(path)]
    return list(zip(found[::2], found[1::2], strict=True))


def _pitch_class_weights(tune: Tune, span: tuple[int, int], *, minor: bool) -> np.ndarray:
    """How much of a span each pitch class fills. The note that starts it counts for more."""
    weights = np.zeros(12)
    for note in tune.notes:
        if (length := min(note.end_pulses, span[1]) - max(note.onset_pulses, span[0])) > 0:
            stress = 1.5 if note.onset_pulses <= span[0] + PULSES_PER_TICK // 2 else 1
            weights[tune.home_pitch(note.pitch, minor=minor) % 12] += stress * length
    return weights / (span[1] - span[0])


def _profile(chord: Chord) -> np.ndarray:
    profile = np.full(12, -_PASSING_COST)
    for tone in chord.tones:
        profile[[(tone + 1) % 12, tone - 1]] = -_SEMITONE_COST
    profile[list(chord.tones)] = 1
    return profile
