"""The gain of the music over time: its loudness, its ending, and room for speech."""

from collections.abc import Iterator, Sequence

import numpy as np

from vbgm.arrays import Floats
from vbgm.audio import loudness
from vbgm.audio.loudness import SAMPLE_RATE, STEP_SAMPLES, STEPS_PER_POWER
from vbgm.audio.mixing import ring_out_gain
from vbgm.cue.plan import CUT_WEIGHT
from vbgm.cue.rhythm import Speech
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet

TARGET_LUFS = -16.0
# The music sits this far under speech, and always dips by at least the second figure.
UNDER_SPEECH_DB, MIN_DUCK_DB = 15.0, 6.0
# It is fully down this long before the first word, and takes these times to go and to return.
DUCK_LEAD_SECONDS, DUCK_ATTACK_SECONDS, DUCK_RELEASE_SECONDS = 0.08, 0.45, 1.0
# It does not come up between sentences closer than this.
MIN_SWELL_SECONDS = 2.0
# Players lift just before a hit. Samples and the room ring on regardless, so the mix dips instead:
# for about a sixteenth note, and by this much for a hit of full weight.
BREATH_SECONDS, BREATH_DB = 0.13, 13.0
# After a stop's last hit, cymbals and the room are damped: from when, and how fast.
STOP_RING_SECONDS, STOP_DAMPING_DB_PER_SECOND = 0.3, 120.0

_STEPS_PER_SECOND = SAMPLE_RATE / STEP_SAMPLES


def step_gains(cue: Cue, powers: Floats, peaks: Floats) -> Floats:
    """A gain for each step, from the raw mix's `weighted_powers` and `step_peaks`."""
    seconds = (np.arange(len(peaks)) + 0.5) / _STEPS_PER_SECOND
    shape = _shape(cue, seconds)

    def powers_under(gains: Floats) -> Floats:
        squares = np.pad(gains**2, (0, -len(gains) % STEPS_PER_POWER), mode="edge")
        under: Floats = powers * squares.reshape(-1, STEPS_PER_POWER).mean(axis=1)
        return under

    # Limiting takes some loudness away, so the level is found again with it in place.
    level, limited = 1.0, shape
    for _ in range(3):
        measured = loudness.integrated_lufs(powers_under(limited))
        level *= (
            10 ** (min(TARGET_LUFS + cue.brief.gain_db - measured, 30) / 20)
            if measured > -70
            else 1
        )
        limited = level * shape * loudness.limiter_gains(peaks * level * shape)
    if not cue.brief.minds_speech:
        return limited
    # A gain above 0 dB is for the music in the clear; under speech it would undo the ducking.
    under_db = UNDER_SPEECH_DB - min(cue.brief.gain_db, 0)
    return limited * _ducking(cue.rhythm.speech, powers_under(limited), seconds, under_db)


def _shape(cue: Cue, seconds: Floats) -> Floats:
    sheet = cue.sheet
    margin = 1 / _STEPS_PER_SECOND
    shape = (
        (seconds > cue.brief.start_seconds - margin) & (seconds < sheet.end_seconds + margin)
    ).astype(float)
    if (closing := sheet.closing_seconds) is not None:
        shape *= ring_out_gain((seconds - closing) / max(sheet.end_seconds - closing, margin))
    for onset, weight in _accents(sheet):
        before = slice(*seconds.searchsorted([onset - BREATH_SECONDS, onset - margin / 2]))
        depth = np.minimum(2 * (seconds[before] - onset + BREATH_SECONDS) / BREATH_SECONDS, 1)
        shape[before] *= 10 ** (-BREATH_DB * weight * depth / 20)
    for rest in sheet.rests:
        inside = slice(
            *seconds.searchsorted(
                [rest.start_seconds + STOP_RING_SECONDS, rest.end_seconds - 2 * margin]
            )
        )
        damped_seconds = seconds[inside] - rest.start_seconds - STOP_RING_SECONDS
        shape[inside] *= 10 ** (-STOP_DAMPING_DB_PER_SECOND * damped_seconds / 20)
    return shape


def _accents(sheet: CueSheet) -> Iterator[tuple[float, float]]:
    """The time and weight of each accent that marks a cut or a hit."""
    tempo_map = sheet.tempo_map
    for bar, plan in enumerate(sheet.bars):
        for accent in plan.accents:
            if accent.forced and accent.weight > CUT_WEIGHT:
                on_grid = tempo_map.seconds_at(tempo_map.place_pulses(bar, accent.tick))
                yield accent.exact_seconds or on_grid, accent.weight


def _ducking(speech: Sequence[Speech], powers: Floats, seconds: Floats, under_db: float) -> Floats:
    decibels = np.zeros(len(seconds))
    for span, following in zip(speech, [*speech[1:], None], strict=False):
        during = powers[int(span.start_seconds * 10) : int(span.end_seconds * 10) + 1]
        if not len(during):
            continue
        # The louder moments count, not the mean: a word is lost under a swell, too.
        music_db = 10 * np.log10(max(np.quantile(during, 0.8), during.mean()) / 2 + 1e-12)
        depth = max(music_db - span.level_db + under_db, MIN_DUCK_DB)
        start, end = span.start_seconds - DUCK_LEAD_SECONDS, span.end_seconds + DUCK_LEAD_SECONDS
        if following and following.start_seconds - end < MIN_SWELL_SECONDS:
            end = max(end, following.start_seconds)
        corners = [start - DUCK_ATTACK_SECONDS, start, end, end + DUCK_RELEASE_SECONDS]
        near = slice(*seconds.searchsorted([corners[0], corners[-1]]))
        ramp = 0.5 - 0.5 * np.cos(np.pi * np.interp(seconds[near], corners, [0, 1, 1, 0]))
        decibels[near] = np.minimum(decibels[near], -depth * ramp)
    return 10 ** (decibels / 20)
