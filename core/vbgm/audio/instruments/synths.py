"""The electric and electronic instruments, which are designed rather than fitted.

Their numbers are settings, as on a synthesiser's panel: corners in hertz, detuning in cents.
"""

import numpy as np

from vbgm.audio.instruments.modes import Modes
from vbgm.audio.instruments.noise import BAND_HZ, Knock
from vbgm.audio.instruments.tone import Stroke, high_pass, low_pass, pan_gains
from vbgm.audio.instruments.waves import HarmonicGroup, Oscillator, Waves, above_bass, sway
from vbgm.support.arrays import Floats


def electric_piano(stroke: Stroke) -> Modes:
    """A tine before a pickup, with a slow stereo tremolo.

    The pickup makes harmonic k from the k-th power of the tine's swing, so a hard note barks and
    soon mellows. The tine's own overtones are the bell at its start.
    """
    chance, numbers = stroke.chance, np.arange(1.0, 13)
    swing = np.clip((0.12 + 0.55 * stroke.force) * 2 ** ((60 - stroke.pitch) / 45), 0.05, 0.74)
    decay = 0.5 * 2 ** ((stroke.pitch - 60) / 20)
    ratios = np.append(numbers, [7.1, 17.9])
    bell = np.array([0.14, 0.04]) * stroke.force
    levels = np.append(swing ** (numbers - 1) * numbers**-0.15, bell)
    levels *= low_pass(ratios * stroke.hertz, 6000) * chance.lognormal(0, 0.1, len(ratios))
    decays = np.append(decay * numbers**0.8, [5 + 2 * decay, 14 + 4 * decay])
    # The stages: the steady tone, the hammer's brief excess, and the tremolo's two sidebands.
    stages = np.array([[1, 0.5, 0.11j, -0.11j], [1, 0.5, -0.11j, 0.11j]])
    return Modes(
        ratios[:, None] * stroke.hertz + np.array([0, 0, 1, -1]) * chance.uniform(3.1, 3.5),
        decays[:, None] + np.array([0, 7, 0, 0]),
        stages[:, None] * (levels * np.exp(1j * chance.normal(0, 0.25, len(ratios))))[:, None],
    )


def organ(stroke: Stroke) -> Waves:
    """Drawbars with third-harmonic percussion, through a chorus and a slowly turning speaker."""
    chance, numbers = stroke.chance, stroke.harmonics()[:16]
    drawbars = np.array(
        [1, 0.75, 0.55, 0.35, 0.08, 0.2, 0.02, 0.16, 0, 0.04, 0, 0.04, 0, 0, 0, 0.02]
    )
    corner_hz = 500 + 4500 * stroke.force**2
    levels = drawbars[: len(numbers)] * low_pass(numbers * stroke.hertz, corner_hz, 1.5)
    percussion = HarmonicGroup(levels * (numbers == 3), 1.6, 0, 0.18)
    rotors = [
        Oscillator(
            [HarmonicGroup(above_bass(stroke, 0.45 * levels), shimmer=sway(chance, (0.8, 0.35)))],
            pan=pan,
            vibrato=sway(chance, (0.8, 4), (6.7, 6)),
        )
        for pan in (-0.9, 0.9)
    ]
    return Waves(stroke.hertz, [Oscillator([HarmonicGroup(levels), percussion]), *rotors])


def synth_bass(stroke: Stroke) -> Waves:
    """A sawtooth and a square over a firm fundamental, through a filter that snaps shut."""
    numbers = stroke.harmonics(7000)
    source = (0.6 + 0.4 * (numbers % 2) + 0.35 * (numbers == 1)) / numbers
    source *= stroke.tilt(numbers, 0.5) * stroke.chance.lognormal(0, 0.08, len(numbers))
    corner_hz = (90 + 1.5 * stroke.hertz) * (0.2 + 2 * stroke.force)
    corner_hz *= stroke.chance.uniform(0.92, 1.08)
    shut, half, wide = (
        source * low_pass(numbers * stroke.hertz, corner_hz * times, 3) for times in (1, 2.4, 6)
    )
    layers = [HarmonicGroup(shut, 1, 0.7, 0.4), HarmonicGroup(half - shut, 1, 0.1, 0.2)]
    layers.append(HarmonicGroup(wide - half, 1, 0, 0.05))
    return Waves(stroke.hertz, [Oscillator(layers, stroke.chance.normal(0, 1.5))])


def sub_bass(stroke: Stroke) -> Waves:
    """A sine, saturated just enough to be heard on small loudspeakers."""
    numbers = stroke.harmonics()[:8]
    drive = (0.16 + 0.3 * stroke.force) * stroke.chance.uniform(0.93, 1.07)
    overtones = drive ** (numbers - 1) * (numbers > 1) * 0.8
    overtones = overtones * np.exp(1j * stroke.chance.normal(0, 0.6) * numbers)
    layers = [
        HarmonicGroup(1.0 * (numbers == 1), 1, 0.75, 0.5),
        HarmonicGroup(overtones, 1.3, 0.55, 0.15),
    ]
    return Waves(stroke.hertz, [Oscillator(layers, stroke.chance.normal(0, 1.5))])


def bass_808(stroke: Stroke) -> Waves:
    """A drum machine's kick, tuned and left to ring: a sine, clipped less as it dies away."""
    chance, numbers = stroke.chance, stroke.harmonics()[:16]
    drive = (0.25 + 0.45 * stroke.force) * chance.uniform(0.95, 1.05)
    overtones = np.where(numbers % 2, 0.6, 0.35) * drive ** (numbers - 1.5) * (numbers > 1)
    overtones = overtones * np.exp(1j * chance.normal(0, 0.3) * numbers)
    layers = [HarmonicGroup(1.0 * (numbers == 1), 1, 0, 1.8), HarmonicGroup(overtones, 1, 0, 0.9)]
    click = 0.06 * stroke.force * low_pass(BAND_HZ, 1500) * high_pass(BAND_HZ, 250)
    knock = Knock(click, np.full(len(BAND_HZ), 110.0), int(chance.integers(1 << 31)))
    return Waves(stroke.hertz, [Oscillator(layers, chance.normal(0, 1.5))], knock=knock, seconds=12)


def synth_pluck(stroke: Stroke) -> Modes:
    """Three detuned oscillators under a closing filter, so high harmonics go soonest."""
    chance, numbers = stroke.chance, stroke.harmonics(9000)[:24]
    hertz = numbers * stroke.hertz
    levels = np.where(numbers % 2, 1, 0.7) / numbers * chance.lognormal(0, 0.12, len(numbers))
    levels *= low_pass(hertz, (300 + stroke.hertz) * (0.5 + 3 * stroke.force**2), 1.5)
    decays = 0.9 + 0.55 * (numbers - 1) ** 1.2 + hertz / 1500
    # The stages: the centre, its brief excess, and an oscillator to each side.
    cents = np.array([0, 0, -1, 1]) * chance.uniform(5, 8)
    sides = 0.3 * np.minimum(numbers / 3, 1) * np.exp(2j * np.pi * chance.random((2, len(numbers))))
    shares = np.column_stack([np.full((len(numbers), 2), (1, 0.8)), *sides])
    return Modes(
        hertz[:, None] * 2 ** (cents / 1200),
        decays[:, None] + np.array([0, 8, 0, 0]),
        pan_gains(np.array([0, 0, -1.0, 1]))[:, None] * levels[:, None] * shares,
    )


def square_lead(stroke: Stroke) -> Waves:
    """A hollow, rounded lead."""
    numbers = stroke.harmonics()
    return _lead(stroke, np.where(numbers % 2, 1, 0.06) / numbers, 0.4)


def saw_lead(stroke: Stroke) -> Waves:
    """A bright, wide lead."""
    return _lead(stroke, 1 / stroke.harmonics(), 0.5)


def warm_pad(stroke: Stroke) -> Waves:
    """Detuned sawtooths under a gentle filter."""
    numbers = stroke.harmonics(9000)
    return _pad(stroke, 1 / numbers, (500 + stroke.hertz) * (0.5 + 1.3 * stroke.force), 8)


def bright_pad(stroke: Stroke) -> Waves:
    """The brassy sawtooths of a polyphonic synthesiser, with the filter well open."""
    numbers = stroke.harmonics(12_000)
    return _pad(stroke, 1 / numbers, (900 + stroke.hertz) * (0.4 + 3 * stroke.force**2), 11)


def dark_pad(stroke: Stroke) -> Waves:
    """A hollow wave under a low filter."""
    numbers = stroke.harmonics(5000)
    source = np.where(numbers % 2, 1, 0.55) / numbers
    return _pad(stroke, source, (200 + 0.9 * stroke.hertz) * (0.5 + 1.2 * stroke.force), 6)


def glass_pad(stroke: Stroke) -> Waves:
    """Octaves and twelfths, with little between them."""
    numbers = stroke.harmonics(12_000)
    source = np.where(np.isin(numbers, (1, 2, 4, 8, 16)), 1, 0.04) / numbers**0.8
    source += np.isin(numbers, (3, 6, 12)) * 0.35 / numbers**0.8
    return _pad(stroke, source, (1000 + stroke.hertz) * (0.25 + 2.8 * stroke.force**2), 5)


def _lead(stroke: Stroke, source: Floats, sides: float) -> Waves:
    """One oscillator with a plucked filter and a late vibrato, between two quieter ones."""
    chance, hertz = stroke.chance, stroke.harmonics() * stroke.hertz
    corner_hz = (450 + 1.2 * stroke.hertz) * (0.2 + 1.7 * stroke.force)
    held, bright = (source * low_pass(hertz, corner_hz * times) for times in (1, 2.8))
    vibrato = sway(chance, (5.4, 9), (0.7, 1.5))
    layers = [HarmonicGroup(held, 1, 0.5, 0.3), HarmonicGroup(bright - held, 1, 0.08, 0.14)]
    oscillators = [Oscillator(layers, 0, 0, vibrato, 0.45)]
    for side in (-1, 1):
        layer = HarmonicGroup(above_bass(stroke, sides * held), 1, 0.55, 0.3)
        drift = sway(chance, (5.4, 6), (0.23, 3), (0.61, 2))
        oscillators.append(Oscillator([layer], side * chance.uniform(6, 9), side, drift, 0.45))
    return Waves(stroke.hertz, oscillators)


def _pad(stroke: Stroke, source: Floats, corner_hz: float, cents: float) -> Waves:
    """A steady centre whose filter breathes, and two detuned oscillators to each side."""
    chance, hertz = stroke.chance, np.arange(1.0, len(source) + 1) * stroke.hertz
    held, bright = (source * low_pass(hertz, corner_hz * times) for times in (1, 2))
    breath = HarmonicGroup(0.5 * (bright - held), shimmer=sway(chance, (0.13, 0.6), (0.31, 0.3)))
    oscillators = [Oscillator([HarmonicGroup(held), breath])]
    # Low notes beat slowly, so their sides are quieter.
    sides = 0.7 * min(stroke.hertz / 200, 1) ** 0.5
    for detune, pan in ((-1, -1), (0.5, -0.7), (-0.5, 0.7), (1, 1)):
        layer = HarmonicGroup(above_bass(stroke, sides * (held + 0.2 * bright)))
        drift = sway(chance, (0.21, 2), (0.57, 1.5))
        oscillators.append(Oscillator([layer], detune * cents, pan, drift))
    return Waves(stroke.hertz, oscillators)
