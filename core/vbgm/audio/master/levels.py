"""The gain of the mixed music over time: compression, loudness, scenes, speech and the limiter."""

from dataclasses import dataclass, replace

import numpy as np

from vbgm.audio.loudness import SILENT_LUFS, STEPS_PER_POWER, STEPS_PER_SECOND, integrated_lufs
from vbgm.audio.master.ducking import Fader, ducking, fader_db
from vbgm.audio.master.dynamics import compressor_db, limiter_db
from vbgm.audio.plan import TARGET_LUFS, MixPlan
from vbgm.cue.analysis import Speech
from vbgm.support.arrays import Floats

# Under -1 dBTP, with room for meters that interpolate more finely than ours.
CEILING_DB = -1.4
# A scene's gain is reached on its first frame, after a ramp that is too slow to click.
SCENE_RAMP_SECONDS = 0.08
# A few faint notes are not turned up without end.
MAX_BOOST_DB = 42.0
# Limiting takes some loudness away, so the level is found again, this often, with it in place.
_ROUNDS = 4


@dataclass(frozen=True)
class Readings:
    """What the meters say of the mix before any gain."""

    weighted: Floats
    """The K-weighted power of each tenth of a second."""
    powers: Floats
    """The mean square of each step."""
    peaks: Floats
    """The true peak of each step."""


@dataclass(frozen=True)
class Level:
    """How loud the finished music is."""

    lufs: float
    under_speech_db: float | None = None
    """None if no speech has music under it."""
    ducking: Fader = ()
    """What was taken off for speech, from the start of the file."""

    def __str__(self) -> str:
        if self.lufs <= SILENT_LUFS:
            return f"Music under {SILENT_LUFS:.0f} LUFS, which is silence"
        under = self.under_speech_db
        return f"Music at {self.lufs:.0f} LUFS" + (
            "" if under is None else f", {under:.0f} dB under the speech"
        )


def step_gains(
    plan: MixPlan, readings: Readings, faded: Readings | None = None
) -> tuple[Floats, Level]:
    """The gain at the start of each step of `plan.music_samples`, and the level that results.

    The compressor's threshold is fixed and scene gains come after the loudness is set, so a change
    to some bars reaches the others only through the one gain that meets the target.

    `faded` is the mix with the plan's faders. They move no other part, so it is only kept under the
    ceiling: all else is set by the `readings` of the mix without them.
    """
    over_db = _over_db(readings)

    def limited(gains_db: Floats) -> Floats:
        return gains_db + limiter_db(over_db + gains_db, loop=plan.loop)

    gains_db = compressor_db(readings.powers, plan.mix.compressor, loop=plan.loop)
    # A cut is made last, since loudness cannot be measured far below the target.
    target, cut_db = TARGET_LUFS + max(plan.gain_db, 0), min(plan.gain_db, 0)
    boost_db, measured = 0.0, _lufs(readings, gains_db + MAX_BOOST_DB) - MAX_BOOST_DB
    for _ in range(_ROUNDS):
        boost_db = min(boost_db + target - measured, MAX_BOOST_DB)
        measured = _lufs(readings, limited(gains_db + boost_db))
    gains_db += boost_db

    scenes_db = _scene_gains_db(plan, len(gains_db))
    speech = [
        replace(
            span,
            start_seconds=span.start_seconds - plan.start_seconds,
            end_seconds=span.end_seconds - plan.start_seconds,
        )
        for span in plan.speech
    ]
    # A gain above 0 dB is for music in the clear. Under speech, it would undo the ducking.
    gains_db = limited(gains_db + scenes_db.clip(0))
    heard = _heard_powers(readings)
    powers = heard * 10 ** (gains_db / 10)
    fader = _on_frames(ducking(speech, powers, plan.under_speech_db, loop=plan.loop), plan)
    gains_db += scenes_db.clip(max=0) + cut_db
    if faded:
        # This comes before the ducking, since a timeline's stems are written without that.
        gains_db += limiter_db(_over_db(faded) + gains_db, loop=plan.loop)
        readings, heard = faded, _heard_powers(faded)
    gains_db += fader_db(fader, plan.start_seconds + np.arange(len(powers)) / STEPS_PER_SECOND)
    under = _under_speech(speech, heard * 10 ** (gains_db / 10))
    return 10 ** (gains_db / 20), Level(_lufs(readings, gains_db), under, fader)


def _over_db(readings: Readings) -> Floats:
    return np.asarray(20 * np.log10(readings.peaks + 1e-9) - CEILING_DB)


def _on_frames(fader: Fader, plan: MixPlan) -> Fader:
    """From the file's start, with each corner on a frame, where a timeline can have a keyframe."""
    rate, last = plan.frame_rate or STEPS_PER_SECOND, plan.duration_seconds
    frames = np.rint(np.clip([plan.start_seconds + at for at, _ in fader], 0, last) * rate)
    # A corner outside the file gives way to the gain at the file's edge.
    inside = np.clip([at for at, _ in fader], -plan.start_seconds, last - plan.start_seconds)
    corners = zip((frames / rate).tolist(), fader_db(fader, inside).tolist(), strict=True)
    return tuple(dict(corners).items())


def _by_tenths(values: Floats) -> Floats:
    padded = np.pad(values, (0, -len(values) % STEPS_PER_POWER))
    return np.asarray(padded.reshape(-1, STEPS_PER_POWER).mean(axis=1))


def _weighting(readings: Readings) -> Floats:
    """What K-weighting does to the power of each tenth of a second."""
    return readings.weighted / (_by_tenths(readings.powers) + 1e-20)


def _lufs(readings: Readings, gains_db: Floats) -> float:
    powers = _by_tenths(readings.powers * 10 ** (gains_db / 10))
    return integrated_lufs(powers * _weighting(readings))


def _heard_powers(readings: Readings) -> Floats:
    """Each step's mean square, or its K-weighted one where that is more, as bright music's is."""
    weights = np.maximum(_weighting(readings) / 2, 1).repeat(STEPS_PER_POWER)
    return np.asarray(readings.powers * weights[: len(readings.powers)])


def _scene_gains_db(plan: MixPlan, steps: int) -> Floats:
    gains_db = np.zeros(steps)
    for span in plan.gain_spans:
        first, last = (
            max(round((seconds - plan.start_seconds) * STEPS_PER_SECOND), 0)
            for seconds in (span.start_seconds, span.end_seconds)
        )
        gains_db[first : last + (span.end_seconds >= plan.end_seconds)] += span.gain_db
    ramp = round(SCENE_RAMP_SECONDS * STEPS_PER_SECOND)
    ahead = np.pad(gains_db, (0, ramp - 1), "wrap" if plan.loop else "edge")
    return np.asarray(np.convolve(ahead, np.ones(ramp) / ramp, "valid"), np.float64)


def _under_speech(speech: list[Speech], powers: Floats) -> float | None:
    """The mean distance in dB from the speech down to the music, where there are both."""
    seconds, distances_db = [], []
    for span in speech:
        first, last = (
            max(round(at * STEPS_PER_SECOND), 0) for at in (span.start_seconds, span.end_seconds)
        )
        during = powers[first:last]
        if len(sounding := during[during > 0]):
            seconds.append(len(sounding) / STEPS_PER_SECOND)
            distances_db.append(span.level_db - 10 * np.log10(sounding.mean()))
    return float(np.average(distances_db, weights=seconds)) if seconds else None
