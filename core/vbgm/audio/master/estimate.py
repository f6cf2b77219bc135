"""The gain for music that is heard before all of it has been played and measured."""

from functools import cached_property

import numpy as np

from vbgm.audio import loudness
from vbgm.audio.loudness import STEP_SAMPLES, STEPS_PER_POWER
from vbgm.audio.master.dynamics import limiter_db
from vbgm.audio.master.levels import CEILING_DB, Readings, step_gains
from vbgm.audio.plan import TARGET_LUFS, MixPlan
from vbgm.audio.render import gains_of, with_closing_gain
from vbgm.media.sound import Samples
from vbgm.support.arrays import Floats

# Mixes come off the desk at -31 to -18 LUFS, from a calm piano to a rock band.
SOFTEST_LUFS = -31.0
# What has been heard is often an intro, and it is better to come up a little than down.
MARGIN_DB = 2.0


class Estimate:
    """The plan's scenes and ducking, at a level that is guessed from what has been heard so far."""

    def __init__(self, plan: MixPlan) -> None:
        self._plan, self._settled = plan, False
        self._boost_db = TARGET_LUFS - SOFTEST_LUFS - MARGIN_DB

    def follow(self, other: "Estimate", gains: Floats | None) -> None:
        """Take the level of much the same music, and its true `gains` if those are known."""
        self._boost_db, self._settled = other._boost_db, other._settled
        if gains is not None:
            self._boost_db = float(20 * np.log10(np.median(gains / other._shape)))
            self._settled = True

    def gains_of(self, mix: Samples, start: int) -> Samples:
        """For each sample of a stereo piece, which is `start` samples into the music."""
        if not self._settled:
            lufs = loudness.integrated_lufs(loudness.weighted_powers(mix))
            self._boost_db = min(self._boost_db, TARGET_LUFS - lufs - MARGIN_DB)
        gains = gains_of(self._shape, start, mix.shape[1]) * 10 ** (self._boost_db / 20)
        over_db = 20 * np.log10(loudness.step_peaks(mix * gains) + 1e-9) - CEILING_DB
        limited = 10 ** (limiter_db(np.append(over_db, over_db[-1]), loop=False) / 20)
        return np.asarray(gains * gains_of(limited, 0, mix.shape[1]), np.float32)

    @cached_property
    def _shape(self) -> Floats:
        """The gains of steady music that is already at the target."""
        steps = -(-len(self._plan.music_samples) // STEP_SAMPLES)
        # Loudness is that of both channels' powers together, less 0.691 dB.
        power = 10 ** ((TARGET_LUFS + 0.691) / 10)
        weighted = np.full(-(-steps // STEPS_PER_POWER), power)
        readings = Readings(weighted, np.full(steps, power / 2), np.zeros(steps))
        return with_closing_gain(self._plan, step_gains(self._plan, readings)[0])
