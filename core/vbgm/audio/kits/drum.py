"""One drum, as numbers: its ringing modes and its layers of noise, and ways to alter them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from vbgm.support.arrays import Floats

Curve = Sequence[tuple[float, float]]
"""Decibels against hertz or seconds, joined by straight lines."""

# A decay of one time constant is this many decibels.
DB_PER_NEPER = 20 / np.log(10)


class Mode(NamedTuple):
    """A decaying sine."""

    hz: float
    peak_db: float
    decay_seconds: float
    """The time in which it falls by a factor of e."""
    phase_radians: float = 0.0


class Noise(NamedTuple):
    """Noise of one colour, under an envelope."""

    spectrum: Curve
    """Its density against frequency. Only the shape counts."""
    envelope: Curve
    """Its RMS level against time. It ends at the last point."""


@dataclass(frozen=True)
class Drum:
    """What one hit is made of. Levels are relative, as a kit sets each drum's loudness."""

    modes: Sequence[Mode] = ()
    noises: Sequence[Noise] = ()
    grain_db: float = 0.0
    """How uneven the noise's spectrum is from line to line. Metal has hundreds of dense modes."""
    glide: tuple[float, float] = (1.0, 1.0)
    """The modes start this many times too high, and settle with this time constant in seconds."""
    drive: float = 0.0
    """How hard the modes are saturated: their peak goes this far along a tanh curve."""

    def tuned(self, semitones: float) -> Self:
        """The same drum, higher or lower."""
        ratio = 2 ** (semitones / 12)
        return replace(
            self,
            modes=[
                m._replace(hz=m.hz * ratio, decay_seconds=m.decay_seconds / ratio)
                for m in self.modes
            ],
            noises=[
                Noise(
                    [(hz * ratio, db) for hz, db in n.spectrum],
                    [(seconds / ratio, db) for seconds, db in n.envelope],
                )
                for n in self.noises
            ],
        )

    def damped(self, decay_seconds: float) -> Self:
        """The same drum with a further decay, as a cloth on it would give."""
        return replace(
            self,
            modes=[
                m._replace(decay_seconds=1 / (1 / m.decay_seconds + 1 / decay_seconds))
                for m in self.modes
            ],
            noises=[
                n._replace(
                    envelope=[(t, db - DB_PER_NEPER * t / decay_seconds) for t, db in n.envelope]
                )
                for n in self.noises
            ],
        )

    def cleaned(self, decay_seconds: float) -> Self:
        """The same drum with a further decay on its noise alone, so that it rings purer."""
        return replace(self, noises=self.damped(decay_seconds).noises)

    def with_noise(self, noise: Noise) -> Self:
        """The same drum with one more layer."""
        return replace(self, noises=[*self.noises, noise])

    def equalised(self, curve: Curve) -> Self:
        """The same drum through an equaliser."""
        noises = []
        for noise in self.noises:
            hz = np.geomspace(20, 20_000, 61)
            before = db_at_hz(noise.spectrum, hz)
            after = before + db_at_hz(curve, hz)
            gain_db = 10 * np.log10((10 ** (after / 10) @ hz) / (10 ** (before / 10) @ hz))
            envelope = [(seconds, db + gain_db) for seconds, db in noise.envelope]
            noises.append(Noise(list(zip(hz, after, strict=True)), envelope))
        gains_db = db_at_hz(curve, np.array([m.hz for m in self.modes]))
        modes = [
            m._replace(peak_db=m.peak_db + db) for m, db in zip(self.modes, gains_db, strict=True)
        ]
        return replace(self, modes=modes, noises=noises)


def db_at_hz(curve: Curve, hz: Floats) -> Floats:
    """Reads a curve on a scale of octaves. It is level beyond its ends."""
    corners_hz, decibels = np.transpose(curve)
    return np.asarray(np.interp(np.log(np.maximum(hz, 1)), np.log(corners_hz), decibels))


def band(low_hz: float, high_hz: float, db_per_octave: float = 18) -> Curve:
    """A spectrum that is flat between two frequencies and falls outside them."""
    skirt_db = -6 * db_per_octave
    return [(low_hz / 64, skirt_db), (low_hz, 0), (high_hz, 0), (high_hz * 64, skirt_db)]


def burst(peak_db: float, decay_seconds: float, rise_seconds: float = 0.0005) -> Curve:
    """An envelope that rises to a peak and then decays by 60 dB."""
    end_seconds = rise_seconds + decay_seconds * 60 / DB_PER_NEPER
    return [(0, peak_db - 15), (rise_seconds, peak_db), (end_seconds, peak_db - 60)]
