"""What an arranger adds to plain chords: a suspension, a dominant, a bass line or a ninth."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from vbgm.composer.phrases import CADENCE, CLOSE, HALF_CLOSE
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.styles.style import Writing

Harmony = tuple[Chord, ...]
"""The chords of a bar's two halves."""

# How often a dominant that lasts a bar is suspended first.
SUSPENDED_SHARE = 0.45
# The home key's chords that a dominant of their own may lead to: Dm, F, G and Am.
_TONICISED = (14, 5, 7, 21)
# The chord that a jazz player puts before the dominant of D minor, F and A minor.
_TWOS = {2: "Em7", 5: "Gm7", 9: "Bm7b5"}
# With more than this share of seventh chords, a style has jazz harmony.
JAZZ_COLOUR = 0.8
# By root and quality, the chords whose ninth is in the home key.
_NINTHS = {(0, ""): "add9", (5, ""): "add9", (9, "m"): "madd9", (0, "maj7"): "maj9"}
_NINTHS |= {(5, "maj7"): "maj9", (2, "m7"): "m9", (9, "m7"): "m9", (7, "7"): "9", (4, "7"): "7b9"}
# What an inversion has to gain, where each step in the bass gains 1.
_INVERSION_COST = 0.7
# These kinds of bass are built on the root, so they have no inversions.
_ROOTED = ("riff", "sub")


def coloured(
    bars: list[Harmony], writing: Writing, rng: np.random.Generator, *, later: bool, minor: bool
) -> list[Harmony]:
    """A first theme takes its colour on the way to its cadence, and a `later` one sooner."""
    bars = list(bars)
    for place in (HALF_CLOSE, CADENCE, CLOSE):
        chord, second = bars[place]
        if chord == second and _is_dominant(chord) and rng.random() < SUSPENDED_SHARE:
            bars[place] = Chord(chord.root, f"{chord.quality}sus4", chord.root), chord
    count = rng.binomial(1 + (writing.colour > JAZZ_COLOUR), min(0.3 + writing.borrowed, 1))
    count *= writing.borrowed > 0
    for place in rng.permutation([1, 2] if later else [2, HALF_CLOSE, 4, 5]).tolist():
        if count and (ways := _colours_for(bars, place, writing.colour, minor=minor)):
            bars[place], count = ways[rng.integers(len(ways))], count - 1
    if writing.bass not in _ROOTED:
        bars = _with_inversions(bars, _INVERSION_COST + writing.colour / 2, rng)
    chords = dict.fromkeys(chord for bar in bars for chord in bar)
    richer = {chord: _with_ninth(chord, writing.colour, rng) for chord in chords}
    return [tuple(richer[chord] for chord in bar) for bar in bars]


def link(tonic: Chord, after: Chord, writing: Writing, rng: np.random.Generator) -> Chord:
    """The second half of a theme's last bar, which leads to the first chord of the next theme."""
    # A minor tonic that slipped to the dominant of F would seem to have lost its key.
    slips = tonic.triad >= 12 and after.root == 5
    if after.triad in _TONICISED and not slips and rng.random() < 1.3 * writing.borrowed:
        return _dominant_of(after)
    # Or the bass walks there, under the tonic chord or the one on G.
    chords = [Chord(tonic.root, "m" * (tonic.triad >= 12), tonic.root), Chord(7, "", 7)]
    for chord in chords if writing.bass not in _ROOTED else ():
        for bass in chord.tones:
            steps = {(bass - tonic.bass) % 12, (after.bass - bass) % 12}
            if (after.bass - bass) % 12 in (1, 2, 10, 11) and steps.isdisjoint((0, 5, 6, 7)):
                return Chord(chord.root, chord.quality, bass)
    return tonic


def _is_dominant(chord: Chord) -> bool:
    return chord.root in (4, 7) and chord.quality in ("", "7")


def _dominant_of(chord: Chord) -> Chord:
    return Chord(root := (chord.root + 7) % 12, "7", root)


def _with_ninth(chord: Chord, colour: float, rng: np.random.Generator) -> Chord:
    quality = _NINTHS.get((chord.root, chord.quality))
    # A triad's ninth is a folk or film colour, and a seventh chord's belongs to jazz.
    chance = colour if len(chord.tones) == 3 else 0.7 * (colour > JAZZ_COLOUR)
    richer = quality and chord.bass == chord.root and rng.random() < chance
    return Chord(chord.root, quality, chord.bass) if quality and richer else chord


def _colours_for(bars: list[Harmony], place: int, colour: float, *, minor: bool) -> list[Harmony]:
    """The ways to end a plain bar on a chord from outside the key, which leads to the next."""
    (chord, second), target, before = bars[place], bars[place + 1][0], bars[place - 1][1]
    tones = (*before.tones, *chord.tones, *target.tones)
    if chord != second or any(tone not in MAJOR_SCALE for tone in tones):
        return []
    ways: list[Harmony] = []
    if target.triad in _TONICISED or target.root == 7:
        dominant = _dominant_of(target)
        # Its third is a chromatic step from a note of the chord before, or its root is that one's.
        shares = (target.root + 10) % 12 in chord.tones[: 3 if colour > JAZZ_COLOUR else 2]
        if shares or dominant.root == chord.root:
            ways.append((chord, dominant))
        if (target.root - chord.root) % 12 == 2:
            ways.append((chord, replace(dominant, bass=dominant.tones[1])))
        if colour > JAZZ_COLOUR and place % 2 and target.root in _TWOS:
            ways.append((Chord.parse(_TWOS[target.root]), dominant))
    if not minor and chord.root == 5 and target.root in (0, 4, 7):
        ways.append((chord, Chord(5, "m", 5)))
    return ways


def _with_inversions(bars: list[Harmony], cost: float, rng: np.random.Generator) -> list[Harmony]:
    """Up to three chords have their third in the bass, where that makes it move by step."""
    spots = [(place, 0) for place in (1, 2, 5, CADENCE) if bars[place][0] != bars[0][0]]
    # The dominant that makes the cadence stands on its root.
    spots = [
        spot
        for spot in spots
        if spot[0] != CADENCE or bars[CADENCE][0].root != bars[CADENCE][1].root
    ]
    spots += [(place, 1) for place in (1, 2, 5) if bars[place][0] != bars[place][1]]

    def inverted(chosen: tuple[tuple[int, int], ...]) -> list[Harmony]:
        result = list(bars)
        for place, half in chosen:
            old = result[place][half]
            new = Chord(old.root, old.quality, old.tones[1])
            result[place] = tuple(new if chord == old else chord for chord in result[place])
        return result

    def gain(chosen: tuple[tuple[int, int], ...]) -> float:
        chords = [chord for bar in inverted(chosen) for chord in dict.fromkeys(bar)]
        moves = [(b.bass - a.bass + 6) % 12 - 6 for a, b in pairwise(chords)]
        total: float = sum(1 if 0 < abs(move) <= 2 else -2 * (move in (0, -6)) for move in moves)
        total += sum(0.5 for a, b in pairwise(moves) if a * b > 0 and max(abs(a), abs(b)) <= 2)
        # A third in the bass is left by step.
        total -= sum(
            2
            for chord, move in zip(chords, moves, strict=False)
            if chord.bass != chord.root and abs(move) > 2
        )
        return total - cost * len(chosen) + 0.3 * rng.standard_normal()

    usable = [
        (place, half)
        for place, half in spots
        if "sus" not in (chord := bars[place][half]).quality and chord.bass == chord.root
    ]
    return inverted(max((c for count in range(4) for c in combinations(usable, count)), key=gain))
