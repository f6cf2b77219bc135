"""The NES's sound chip: two pulses, the stepped triangle, shift-register noise and their mixer.

Every change of level is placed at its exact time, mixed as the chip mixes it, and only then
band-limited, so nothing aliases. Any stretch can be rendered without what came before it. The
figures are those of the NTSC chip, as the NESdev community documents them.
"""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.support.arrays import Floats

CLOCK_HZ = 1_789_773
# In clock cycles, for noise "pitches" 1 to 16.
NOISE_PERIODS = (4068, 2034, 1016, 762, 508, 380, 254, 202, 160, 128, 96, 64, 32, 16, 8, 4)
# The Famicom's output filters. The American console's also cut under 440 Hz, and the bass with it.
HIGH_PASS_HZ, LOW_PASS_HZ = 37.0, 14_000.0
# A silent triangle holds its level; ours stops in the middle, so that it starts without a click.
_TRIANGLE = np.array([[*range(7, -1, -1), *range(16), *range(15, 7, -1)]])
_PULSES = (np.arange(8) < np.array([[1], [2], [4], [6]])).astype(int)
_OVERSAMPLING = 8
# The filters have forgotten a step after this long.
_MARGIN_SECONDS = 0.06


@cache
def noise_sequences() -> NDArray[np.int64]:
    """The 15-bit shift register's output in its long mode, and in its short one of 93 steps."""
    sequences = np.zeros((2, 2**15 - 1), np.int64)
    for mode, tap in enumerate((1, 6)):
        register = 1
        for step in range(sequences.shape[1]):
            sequences[mode, step] = ~register & 1
            register = register >> 1 | ((register ^ register >> tap) & 1) << 14
    return sequences


def step_rate_hz(voice: str, pitch: NDArray[np.int64], *, tempered: bool = False) -> Floats:
    """How fast a voice steps through its sequence.

    The real chip's timer is a whole number, which puts high notes a quarter of a semitone out.
    `tempered` lifts that limit.
    """
    if voice == "no":
        cycles = np.take(NOISE_PERIODS, pitch - 1, mode="clip").astype(float)
    else:
        steps, divider = (32, 1) if voice == "tr" else (8, 2)
        timer = CLOCK_HZ / (steps * divider * 440 * 2 ** ((pitch - 69) / 12))
        cycles = divider * (timer if tempered else np.rint(timer).clip(9, 2048))
    return np.where(pitch > 0, CLOCK_HZ / cycles, 0.0)


class _Oscillator:
    """A voice's level, 0 to 15, over time. Its sequence restarts whenever its pitch changes."""

    def __init__(self, voice: str, log: VoiceLog | None, *, tempered: bool) -> None:
        self._table = (
            noise_sequences() if voice == "no" else _TRIANGLE if voice == "tr" else _PULSES
        )
        self._seconds = np.concatenate([[-1e9], log.seconds if log else [], [1e9]])
        pitch, volume, timbre = (
            np.pad(column, (1, 0))
            for column in ((log.pitch, log.volume, log.timbre) if log else np.zeros((3, 0), int))
        )
        self._rate = step_rate_hz(voice, pitch, tempered=tempered)
        self._row = timbre % len(self._table)
        self._volume = np.ones_like(volume) if voice == "tr" else volume * (pitch > 0)
        restarts = np.where(np.diff(pitch, prepend=-1) != 0, self._seconds[:-1], -1e9)
        self._origin = np.maximum.accumulate(restarts)

    def levels(self, start: float, end: float) -> tuple[Floats, NDArray[np.int64]]:
        """The times at which the level changes, from `start` itself, and the new levels."""
        at = np.arange(
            self._seconds.searchsorted(start, "right") - 1, self._seconds.searchsorted(end)
        )
        begins, ends = self._seconds[at].clip(start), self._seconds[at + 1].clip(max=end)
        origin, rate = self._origin[at], self._rate[at]
        first = ((begins - origin) * rate).astype(int)
        counts = ((ends - origin) * rate).astype(int) - first + 1
        span = np.repeat(np.arange(len(at)), counts)
        steps = np.arange(len(span)) + (first - counts.cumsum() + counts)[span]
        levels = self._table[self._row[at][span], steps % self._table.shape[1]]
        levels *= self._volume[at][span]
        changes = np.flatnonzero(np.diff(levels, prepend=-1))
        span = span[changes]
        times = origin[span] + steps[changes] / np.maximum(rate[span], 1)
        return times.clip(begins[span], ends[span]), levels[changes]


class Chip:
    """The chip, playing some voices' logs. `tempered` is as in `step_rate_hz`."""

    def __init__(
        self, logs: Mapping[str, VoiceLog], sample_rate: int, *, tempered: bool = False
    ) -> None:
        self._playing, self._sample_rate = list(logs), sample_rate
        self._voices = {
            name: _Oscillator(name, logs.get(name), tempered=tempered)
            for name in ("p1", "p2", "tr", "no")
        }

    def render(
        self, first_sample: int, samples: int, *, stems: bool = False
    ) -> NDArray[np.float32]:
        """Shape (1, samples), or with `stems` a row for each log. Stems sum to the mix."""
        margin = round(_MARGIN_SECONDS * self._sample_rate)
        size = 1 << (samples + 2 * margin).bit_length()
        start = (first_sample - margin) / self._sample_rate
        end = (first_sample + samples + margin) / self._sample_rate
        jumps = np.zeros((len(self._playing) if stems else 1, size * _OVERSAMPLING), np.float32)
        for name, times, output in self._mixed(start, end):
            # Sharing a jump between two fine samples keeps its time to a fraction of either.
            share, place = np.modf((times - start) * self._sample_rate * _OVERSAMPLING)
            jump, index = np.diff(output, prepend=output[0]), place.astype(int)
            row = jumps[self._playing.index(name) if stems else 0]
            np.add.at(row, index, (jump * (1 - share)).astype(np.float32))
            np.add.at(row, index + 1, (jump * share).astype(np.float32))
        # NumPy keeps only orthonormal transforms in single precision, at twice the speed.
        spectra = np.fft.rfft(jumps, norm="ortho")[:, : size // 2 + 1]
        spectra *= _response(size, self._sample_rate) * np.float32(_OVERSAMPLING**0.5)
        sound = np.fft.irfft(spectra, norm="ortho")
        return np.asarray(sound[:, margin : margin + samples], np.float32)

    def _mixed(self, start: float, end: float) -> Iterator[tuple[str, Floats, Floats]]:
        """Each voice's output over time. Two share a converter, and each presses the other down."""
        for full_scale, resistances in (
            (95.88, {"p1": 8128, "p2": 8128}),
            (159.79, {"tr": 8227, "no": 12241}),
        ):
            levels = {name: self._voices[name].levels(start, end) for name in resistances}
            times = np.sort(np.concatenate([at for at, _ in levels.values()]), kind="stable")
            currents = {
                name: level[at.searchsorted(times, "right") - 1] / resistances[name]
                for name, (at, level) in levels.items()
            }
            gain = full_scale / (1 + 100 * sum(currents.values()))
            for name in filter(self._playing.__contains__, currents):
                yield name, times, gain * currents[name]


@cache
def _response(size: int, sample_rate: int) -> NDArray[np.complex64]:
    """From jumps to filtered levels, with nothing left at half the sample rate."""
    hertz = np.fft.rfftfreq(size, 1 / sample_rate)
    # Summing the jumps divides by frequency, which cancels the high-pass filter's numerator.
    summed = sample_rate / (2 * np.pi * (HIGH_PASS_HZ + 1j * hertz))
    taper = np.sin(np.pi / 2 * np.interp(hertz / sample_rate, (0.4, 0.48), (1, 0))) ** 2
    return np.asarray(summed * taper / (1 + 1j * hertz / LOW_PASS_HZ), np.complex64)
