"""Fits a struck or plucked note: where its partials lie, how they decay, and its knock."""

from functools import cache

import numpy as np

from vbgm.audio.instruments.modes import turns
from vbgm.audio.instruments.tone import Audio
from vbgm.lab.sounds.spectra import decibels, noise_powers, partial_powers, spectrum
from vbgm.support.arrays import Floats

STRING_PARTIALS, BAR_PARTIALS, TOP_HZ = 80, 10, 14_000.0
# Envelopes are read at these times, which crowd the start as the ear's attention does.
_SECONDS = 3.5 * np.linspace(0, 1, 64) ** 2
# A partial stays this near the stiff string's formula, and its two stages this near each other.
_STRAY_CENTS, _BEAT_CENTS = 3.0, 6.0
# A knock's decay is held to this range, in nepers a second: slower is the room, not the hammer.
_KNOCK_DECAYS = (14.0, 110.0)


def fit_struck(notes: Audio, nominal_hz: float, *, bar: bool) -> dict[str, Floats]:
    """One pitch's row of each table, from notes of shape (velocities, 2, samples), loudest last.

    1. Find the partials in the loudest note.
    2. Fit each one's envelope with two decaying stages that may beat.
    3. At each velocity, find each partial's level, and the noise between them at the onset.
    """
    hertz, powers = spectrum(notes[-1], 0, np.clip(150 / nominal_hz, 0.15, 1))
    fundamental_hz, ratios = (_bar_ratios if bar else _string_ratios)(hertz, powers, nominal_hz)
    partials_hz = fundamental_hz * ratios
    window_seconds = max(4 / fundamental_hz, 0.012)
    envelopes = np.array(
        [partial_powers(note, partials_hz, _SECONDS, window_seconds) for note in notes]
    )
    floors = partial_powers(notes[-1], partials_hz + fundamental_hz / 2, _SECONDS, window_seconds)
    starts, stages = _fit_envelopes(envelopes[-1], floors, partials_hz, window_seconds)
    early = envelopes[..., _SECONDS < 0.25].sum(axis=-1)
    levels = starts * early / early[-1] * (partials_hz < TOP_HZ)
    strongest = levels.max(axis=1, keepdims=True)
    knocks, knock_decays = zip(*(_knock(note, partials_hz) for note in notes), strict=True)
    return {
        "ratios": ratios,
        "levels_db": decibels(levels / strongest),
        **dict(zip(("slow_decays", "fast_decays", "slow_shares", "beats_hz"), stages, strict=True)),
        "noise_db": decibels(np.array(knocks) / strongest),
        "noise_decays": knock_decays[-1],
    }


def _string_ratios(hertz: Floats, powers: Floats, nominal_hz: float) -> tuple[float, Floats]:
    """Partial k of a string of stiffness B lies at k * sqrt(1 + B * k ** 2) (Fletcher, 1964)."""
    numbers = np.arange(1.0, STRING_PARTIALS + 1)
    stiffness = np.geomspace(1e-6, 2e-2, 250)[:, None]
    combs = numbers * np.sqrt((1 + stiffness * numbers**2) / (1 + stiffness))
    tunings = nominal_hz * 2 ** (np.arange(-40, 40, 1.5) / 1200)
    teeth = tunings[:, None, None] * combs[:, numbers * nominal_hz < TOP_HZ][:, :40]
    heights = np.interp(teeth, hertz, powers**0.3).sum(axis=-1)
    tuning, comb = np.unravel_index(heights.argmax(), heights.shape)
    near = combs[comb][:, None] * 2 ** (np.linspace(-1, 1, 13) * _STRAY_CENTS / 1200)
    peaks = np.interp(tunings[tuning] * near, hertz, powers).argmax(axis=1)
    ratios = near[np.arange(len(near)), peaks]
    ratios[0] = 1
    return float(tunings[tuning]), ratios


def _bar_ratios(hertz: Floats, powers: Floats, nominal_hz: float) -> tuple[float, Floats]:
    """A bar's or a tooth's partials follow no formula, so they are the highest peaks."""
    found = [hertz[(powers * (np.abs(hertz / nominal_hz - 1) < 0.04)).argmax()]]
    left = powers * (hertz > 1.6 * nominal_hz) * (hertz < TOP_HZ)
    while len(found) < BAR_PARTIALS:
        found.append(hertz[left.argmax()] if left.any() else 2 * TOP_HZ)
        left = left * (np.abs(hertz - found[-1]) > nominal_hz / 2)
    return float(found[0]), np.sort(found) / found[0]


@cache
def _candidates() -> Floats:
    """Rows of slow decay, fast decay, the slow stage's share, and the beat in hertz."""
    slow, times, share, beat = np.meshgrid(
        np.geomspace(0.15, 70, 30),
        (1.5, 2.5, 4, 7, 12, 20),
        (0.01, 0.03, 0.07, 0.14, 0.25, 0.4, 0.6, 0.8, 1),
        (0, 0.15, 0.3, 0.5, 0.8, 1.2, 1.8, 2.6),
    )
    return np.stack([slow, slow * times, share, beat]).reshape(4, -1)


def _fit_envelopes(
    powers: Floats, floors: Floats, partials_hz: Floats, window_seconds: float
) -> tuple[Floats, Floats]:
    """Each partial's starting power and best candidate, by weighted least squares in decibels."""
    seconds = _SECONDS + window_seconds / 2
    slow, fast, share, beat = _candidates()
    envelopes = share * turns(0 * beat, slow, seconds) + (1 - share) * turns(beat, fast, seconds)
    shapes = decibels(envelopes.real**2 + envelopes.imag**2)
    peaks = powers.max(axis=1, keepdims=True)
    measured = decibels(powers / peaks)
    # Loud moments count most, and those that are lost in the noise hardly at all.
    weights = (powers / peaks) ** 0.2 * (0.05 + powers / (powers + 4 * floors))
    weights /= weights.sum(axis=1, keepdims=True)
    offsets = (weights * measured).sum(axis=1, keepdims=True) - weights @ shapes
    errors = weights @ shapes**2 - 2 * (weights * measured) @ shapes - offsets**2
    # A stage that is over before the first window would be a guess.
    errors += 1e6 * (fast * window_seconds > 2) * (share < 1)
    errors += 1e6 * (beat > partials_hz[:, None] * (2 ** (_BEAT_CENTS / 1200) - 1))
    best = errors.argmin(axis=1)
    starts_db = np.minimum(offsets[np.arange(len(best)), best], 4)
    return peaks[:, 0] * 10 ** (starts_db / 10), _candidates()[:, best]


def _knock(note: Audio, partials_hz: Floats) -> tuple[Floats, Floats]:
    """Each band's power and decay, from two windows long enough to see between the partials."""
    seconds, step_seconds = max(9 / partials_hz[0], 0.025), 0.025
    first, second = (
        noise_powers(*spectrum(note, start, seconds), partials_hz) + 1e-20
        for start in (0, step_seconds)
    )
    decays = np.clip(np.log(first / second) / 2 / step_seconds, *_KNOCK_DECAYS)
    return first * np.exp(np.minimum(decays * seconds, 2)), decays
