"""Chords from the theme model: eight bars that lead to a cadence, or those under the user's tune.

Many progressions are drawn together. What a musician would avoid has a cost in nats, which lowers
its chance as it is drawn, and counts against the progression when one is chosen.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vbgm.composer.arranger.colours import Harmony, coloured
from vbgm.composer.forms import SEQUENCE, Form
from vbgm.composer.phrases import PHRASE_BARS
from vbgm.composer.settings import Setting
from vbgm.cue.plan import USUAL_DENSITY
from vbgm.models.arranger.questions import CHORDS, chord_answer
from vbgm.models.sampling import draw_rows, log_softmax
from vbgm.models.themes.facts import NO_CHORD, THEME_BARS, Ints, chord_facts, heard
from vbgm.models.themes.network import States, ThemeModel
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE, home_tonic
from vbgm.support.arrays import Floats

CANDIDATES = 24
# At 1, a quarter of a genre's takes can open with the same four chords, as so many songs do.
TEMPERATURE = 1.8
NEVER = 60.0
# Each chord from outside the home key, and the roots that it resolves to.
_BORROWED = {"E": (9, 5), "E7": (9, 5), "D": (7,), "D7": (7,), "A7": (2,), "C7": (5,)}
_BORROWED |= {"Fm": (0,), "Bb": (0, 5, 9)}
_IN_KEY = "C Cmaj7 Dm Dm7 Em Em7 F Fmaj7 Fsus2 G G7 Am Am7"
# The chords that may stand in for a major key's dominant, and those that may come before them.
_MAJOR_CADENCES = {"plagal": ("F Fmaj7 Dm7", "Fm"), "modal": ("F Dm", "Bb")}
# For a second chord in a bar that is no cadence, and for a chord that is held into the next bar.
_SPLIT_COST, _HELD_COST = 3.0, 8.0
# For a chord that is none of those that a style likes best.
_UNLIKED_COST = 1.2
# For a chord of the user's tune that holds all of a half bar's notes, and for a semitone from them.
_FIT_GAIN, _RUB_COST = 5.0, 4.0

_ROOTS = np.array([chord.root for chord in CHORDS])
_TRIADS = np.array([chord.triad for chord in CHORDS])
_SEVENTHS = np.array([len(chord.tones) > 3 for chord in CHORDS])


def _among(symbols: str) -> NDArray[np.bool_]:
    return np.isin(range(len(CHORDS)), [chord_answer(Chord.parse(s)) for s in symbols.split()])


@cache
def _join_costs() -> Floats:
    """For going from each chord, or from none, to each other."""
    costs = np.zeros((len(CHORDS) + 1, len(CHORDS)))
    for symbol, roots in (_BORROWED | {"Bm7b5": (4,)}).items():
        costs[chord_answer(Chord.parse(symbol))] = NEVER * ~np.isin(_ROOTS, roots)
    # G followed by G sharp in another voice is a false relation.
    costs[:-1][np.ix_(_among("G G7"), _among("E E7"))] = 6
    costs[:-1] += _HELD_COST * (_ROOTS[:, None] == _ROOTS)
    return costs


@cache
def _chord_costs(colour: float, borrowed: float, *, minor: bool) -> Floats:
    outside = _among("E E7 D Bb A7" if minor else "E E7 D D7 A7 C7 Fm Bb")
    costs = np.where(_among(_IN_KEY), 0, np.where(outside, 4 - 6 * borrowed, NEVER))
    costs[_among("Bm7b5")] = 1 if minor and colour > 0.5 else NEVER
    return costs + np.where(_SEVENTHS, max(3 - 6 * colour, 0), max(9 * colour - 4.5, 0))


@cache
def leads_to(chord: Chord, tonic: Chord) -> bool:
    """Whether a chord makes a cadence: a dominant, or IV or bVII within the tonic's key."""
    minor, degree = tonic.quality == "m", (chord.root - tonic.root) % 12
    home = tonic.root - home_tonic(minor=minor) % 12
    in_key = all((tone - home) % 12 in MAJOR_SCALE for tone in chord.tones)
    dominant = degree == 7 and chord.quality in ("", "7")
    return dominant or (in_key and degree in ((7, 5, 10) if minor else (7, 5)))


def _plan_cost(roots: list[int], form: Form, first: Sequence[Harmony]) -> float:
    """For a progression that goes round in circles, or that no sequence could follow."""
    opening = roots[:PHRASE_BARS]
    cost = 3.0 * (PHRASE_BARS - len(set(opening))) + 1.0 * (roots[4] == roots[6])
    # A motif that is moved further than a third leaves the tune's range.
    cost += 2 * (form.tune.get(2) == (0, SEQUENCE) and (roots[2] - roots[0]) % 12 in (5, 6, 7))
    return cost + 2 * (opening[1:3] == [bar[0].root for bar in first[1:3]])


class ChordWriter:
    """Draws chords in one setting."""

    def __init__(self, model: ThemeModel, setting: Setting, rng: np.random.Generator) -> None:
        self._model, self._rng, writing = model, rng, setting.writing
        self._minor = minor = setting.scene.key.minor
        self._piece = model.summed("chord", setting.theme_facts(model, setting.pace(USUAL_DENSITY)))
        self._costs = _chord_costs(writing.colour, writing.borrowed, minor=minor)
        self._tonics = _among("Am Am7" if minor else "C Cmaj7")
        kind = str(rng.choice(writing.cadences))
        raised = minor and kind != "modal" and rng.random() < setting.mood.leading_note
        raised = raised or (minor and kind == "leading")
        self._dominants = _among("E E7" if raised else "G G7")
        self._predominants = _among("Dm Dm7 F Fmaj7" + " Bm7b5" * raised + " D7" * (not minor))
        self._costs, self._writing = self._costs.copy(), writing
        if writing.chords:
            liked = np.isin(_TRIADS, [Chord.parse(s).triad for s in writing.chords.split()])
            self._costs += _UNLIKED_COST * ~liked
        if raised:
            self._costs[_among("E E7")] = self._costs[_among("Em Em7")]
            self._costs[_among("Em Em7")] += 6
        closing = [self._predominants, self._dominants]
        if not minor and kind in _MAJOR_CADENCES:
            closing = [_among(symbols) for symbols in _MAJOR_CADENCES[kind]]
        allowed = {
            "home": self._tonics,
            "away": _among("F Fmaj7 Dm Dm7 " + ("C Cmaj7" if minor else "Am Am7")),
            "half": self._dominants | _among("F Fmaj7"),
            "pre": self._predominants,
            "dom": self._dominants,
            "to close": closing[0],
            "close": closing[1],
        }
        self._wanted = {word: self._costs + NEVER * ~each for word, each in allowed.items()}
        """What each word of a form costs, for each chord."""
        for word, symbols in (("dorian", ("Dm7", "Am7")), ("lifted", ("G7", "D7"))):
            self._wanted[word] = 2 * NEVER * ~_among(symbols[minor])
        self._wanted["half"] += 1.5 * ~self._dominants
        self._wanted["close"] -= self._costs * (closing[1] & ~self._dominants)
        self._wanted["any"] = self._costs + 2.5 * self._tonics

    def theme(self, form: Form, first: Sequence[Harmony] = ()) -> list[Harmony]:
        """Eight bars in a form. A later theme is told the `first`, to differ from it."""
        states = self._model.start("chord", CANDIDATES)
        chosen = np.full((CANDIDATES, 2 * THEME_BARS + 1), NO_CHORD)
        totals, rows = np.zeros(CANDIDATES), np.arange(CANDIDATES)
        words = [["to close", "close"] if bar == ["cadence"] else bar for bar in form.bars]
        for half in range(2 * THEME_BARS):
            (bar, second), before = divmod(half, 2), chosen[:, half]
            states = self._step(states, half, before)
            word, next_word = words[bar][-second], words[(bar + 1) % THEME_BARS][0]
            costs = _join_costs()[before]
            if word.isdigit():
                chosen[:, half + 1] = chosen[:, 2 * int(word) + second + 1]
            else:
                costs = costs + self._wanted[word]
                if second and len(words[bar]) == 1:
                    # A second chord may prepare the end of a phrase.
                    prepares = self._predominants * (next_word in ("half", "dom") and word == "any")
                    costs += _SPLIT_COST + NEVER * ~prepares
                    costs[rows, before] = 0
                elif next_word in ("half", "dom", "pre", "to close") and word == "any":
                    costs += _HELD_COST * self._dominants
                liking = self._model.chord_logits(states) / TEMPERATURE
                chosen[:, half + 1] = draw_rows(liking - costs, self._rng)
            # Small costs have had their say in the draw. Counting them again would lose variety.
            totals += (costs[rows, chosen[:, half + 1]] - _SPLIT_COST).clip(0)
        totals += [_plan_cost(row, form, first) for row in _ROOTS[chosen[:, 1::2]].tolist()]
        halves = [CHORDS[answer] for answer in chosen[int(totals.argmin()), 1:]]
        bars: list[Harmony] = list(zip(halves[::2], halves[1::2], strict=True))
        return coloured(bars, self._writing, self._rng, later=bool(first), minor=self._minor)

    def cadence(self, before: Sequence[Harmony]) -> Harmony:
        """A bar that prepares the dominant and reaches it."""
        first = self._next(before, np.where(self._predominants, 0, NEVER))
        costs = NEVER * ~self._dominants + _join_costs()[chord_answer(first)]
        return first, self._next([*before, (first,)], costs)

    def between(self, before: Sequence[Harmony], after: Chord, *, tonic: bool = True) -> Chord:
        """A chord that joins the last of some bars to a later chord, and is neither."""
        costs = _join_costs()[:-1, chord_answer(after)] + NEVER * self._tonics * (not tonic)
        return self._next(before, costs + _HELD_COST * ~_among(_IN_KEY))

    def under(self, weights: NDArray[np.float32], first_bar: int) -> list[Harmony]:
        """The likeliest chords that hold a tune's notes, given their weights in each half bar."""
        tones = np.array([np.isin(range(12), chord.tones) for chord in CHORDS])
        rubs = ~tones & (np.roll(tones, 1, axis=1) | np.roll(tones, -1, axis=1))
        # A seventh holds more notes than a triad does, and must not win by that alone.
        fits = weights @ (_FIT_GAIN * tones - _RUB_COST * rubs).T - 0.5 * _SEVENTHS
        inputs = heard(weights) @ self._model.weights["heard"]
        states, paths = self._model.start("chord", 1), np.full((1, 1), NO_CHORD)
        totals = np.zeros(1)
        for half, fit in enumerate(fits):
            before = paths[:, -1]
            states = self._step(states, half - 2 * first_bar, before, inputs[half])
            costs = self._costs.clip(max=6) + (_join_costs()[before] * (half % 2 == 0)).clip(
                max=1.5
            )
            costs += 0.5 * (half % 2) * (np.arange(len(CHORDS)) != before[:, None])
            costs += 2 * ~self._tonics * (half in (2 * first_bar, len(fits) - 1))
            # The seed decides between harmonies that are nearly as good.
            fit = fit + 0.3 * self._rng.standard_normal(len(CHORDS))
            ways = totals[:, None] + log_softmax(self._model.chord_logits(states)) + fit - costs
            rows, answers = np.divmod(np.argsort(-ways, axis=None)[:CANDIDATES], len(CHORDS))
            states, totals = states[rows], ways[rows, answers]
            paths = np.column_stack([paths[rows], answers])
        halves = [CHORDS[answer] for answer in paths[0, 1:]]
        return list(zip(halves[::2], halves[1::2], strict=True))

    def _step(self, states: States, half: int, before: Ints, more: States | int = 0) -> States:
        facts = chord_facts(np.full(len(before), half), before)
        inputs = self._model.summed("chord", facts) + self._piece + more
        return self._model.step("chord", states, inputs)

    def _next(self, before: Sequence[Harmony], costs: Floats) -> Chord:
        answers = [NO_CHORD, *(chord_answer(c) for bar in before[-PHRASE_BARS:] for c in bar)]
        states = self._model.start("chord", 1)
        for half, answer in enumerate(answers):
            states = self._step(states, half, np.array([answer]))
        costs = costs + self._costs + _join_costs()[answers[-1]].clip(max=_HELD_COST)
        return CHORDS[int(draw_rows(self._model.chord_logits(states) - costs, self._rng)[0])]
