"""Fits the acoustic drums to real hits: ``python -m vbgm.lab.sounds.kits``.

The font is MuseScore General HQ (MIT), Debian's ``musescore-general-soundfont-lossless``.

1. FluidSynth plays one firm hit of each drum.
2. Matching pursuit takes decaying sines out of it, the strongest first. They are its modes.
3. What is left is noise. Its power, by band and by time, is factored into a few layers, each of
   one spectrum and one envelope.

Only those numbers are kept, in ``audio/kits/measured.json``.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import fft
from sklearn.decomposition import NMF

from vbgm.audio.kits.drum import Drum, Mode
from vbgm.audio.kits.measured import BAND_EDGES_HZ, MEASURED_FILE
from vbgm.audio.kits.strokes import HIGHEST_HZ, LOWEST_HZ, MAX_SECONDS, ring
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.lab.sounds.recording import SOUNDFONT, record
from vbgm.support.arrays import Floats

# Each drum's kit program and pitch in the font.
SOURCES = {
    "kick": (0, 36), "side-stick": (0, 37), "snare": (0, 38), "clap": (0, 39),
    "tight-snare": (0, 40), "floor-tom": (0, 43), "low-tom": (0, 45), "high-tom": (0, 48),
    "closed-hat": (0, 42), "pedal-hat": (0, 44), "open-hat": (0, 46), "crash": (0, 49),
    "ride": (0, 51), "china": (0, 52), "ride-bell": (0, 53), "tambourine": (0, 54),
    "splash": (0, 55), "cowbell": (0, 56), "dark-crash": (0, 57), "vibraslap": (0, 58),
    "bright-ride": (0, 59), "high-bongo": (0, 60), "low-bongo": (0, 61), "muted-conga": (0, 62),
    "high-conga": (0, 63), "low-conga": (0, 64), "high-timbale": (0, 65), "low-timbale": (0, 66),
    "high-agogo": (0, 67), "low-agogo": (0, 68),
    "short-guiro": (0, 73), "long-guiro": (0, 74), "claves": (0, 75), "high-block": (0, 76),
    "low-block": (0, 77), "high-cuica": (0, 78), "low-cuica": (0, 79), "triangle": (0, 81),
    "room-snare": (8, 38), "jazz-kick": (32, 36), "brush-tap": (40, 38), "brush-slap": (40, 39),
    "brush-swirl": (40, 40), "gran-cassa": (48, 36), "concert-snare": (48, 38),
    "clash-cymbals": (48, 57),
}  # fmt: skip
# These are many strokes in one, so their envelopes are measured finely all the way through.
RATTLES = {"clap", "vibraslap", "short-guiro", "long-guiro"}
RATTLE_CELL_SECONDS = 0.006
# Nothing rings in these, and modes would only freeze one take of their noise.
UNPITCHED = RATTLES | {"brush-swirl"}
VELOCITY = 105
MODE_COUNT, LAYER_COUNT = 48, 4
# A hit is measured down to this far under its peak, and a mode to this far under the whole hit.
RANGE_DB, MODE_RANGE_DB = 66.0, 42.0
DECAYS_SECONDS = np.geomspace(0.005, 1.28, 17)
# A sine that dies in fewer cycles than this is a click, and the noise can make that.
MIN_CYCLES = 0.8


def real_hit(soundfont: Path, program: int, pitch: int) -> Floats:
    """A drum's louder channel, from its onset, at a peak of 1."""
    stereo = record(soundfont, program, [pitch], [VELOCITY], drums=True)[0, 0]
    hit = max(stereo[:, : round(MAX_SECONDS * SAMPLE_RATE)], key=lambda side: side @ side)
    return np.asarray(hit / np.abs(hit).max(), float)


def fit_modes(hit: Floats) -> list[Mode]:
    """The decaying sines that hold most of a hit's energy."""
    modes: list[Mode] = []
    left = hit.copy()
    # A slower mode would ring on after the drum has stopped.
    decays = DECAYS_SECONDS[len(hit) / SAMPLE_RATE / 3.5 > DECAYS_SECONDS]
    while len(modes) < MODE_COUNT:
        energy, mode = max(_strongest(left, decay) for decay in decays)
        if energy < hit @ hit * 10 ** (-MODE_RANGE_DB / 10):
            break
        modes.append(mode)
        left -= ring(Drum([mode]), len(hit))
    return sorted(modes)


def _strongest(sound: Floats, decay_seconds: float) -> tuple[float, Mode]:
    """The sine of one decay that takes the most energy out of a sound, and that energy."""
    count = min(round(5 * decay_seconds * SAMPLE_RATE), len(sound))
    envelope = np.exp(-np.arange(count, dtype=np.float32) / float(decay_seconds * SAMPLE_RATE))
    size = fft.next_fast_len(2 * count, real=True)
    spectrum = fft.rfft(sound[:count].astype(np.float32) * envelope, size)
    limits_hz = np.array([max(LOWEST_HZ, MIN_CYCLES / decay_seconds), HIGHEST_HZ])
    first, last = np.ceil(limits_hz * size / SAMPLE_RATE).astype(int)
    line = first + np.argmax(np.abs(spectrum[first:last]))
    amplitude = 2 * abs(spectrum[line]) / (envelope @ envelope)
    hz, phase = line * SAMPLE_RATE / size, np.angle(spectrum[line]) + np.pi / 2
    mode = Mode(hz, 20 * np.log10(amplitude + 1e-12), decay_seconds, phase)
    return amplitude * abs(spectrum[line]), mode


def band_powers(sound: Floats, edges_seconds: Floats) -> Floats:
    """The mean power in each band (rows) and each span of time (columns)."""
    size = fft.next_fast_len(len(sound) + SAMPLE_RATE // 4, real=True)
    spectrum, hz = fft.rfft(sound.astype(np.float32), size), fft.rfftfreq(size, 1 / SAMPLE_RATE)
    edges = np.round(edges_seconds * SAMPLE_RATE).astype(int)
    # Bands overlap by half, since sharp edges would ring on for longer than the drum does.
    place = np.interp(hz, BAND_EDGES_HZ, np.arange(len(BAND_EDGES_HZ)) - 0.5, left=-1, right=99)
    powers = []
    for band in range(len(BAND_EDGES_HZ) - 1):
        response = np.cos(np.pi / 2 * np.minimum(np.abs(place - band), 1)).astype(np.float32)
        squares = fft.irfft(spectrum * response, size) ** 2
        powers.append([squares[start:end].mean() for start, end in pairwise(edges)])
    return np.array(powers, float)


def fit_drum(name: str, hit: Floats) -> dict[str, object]:
    """One drum's entry in the file of measurements."""
    cells = hit[: len(hit) // 480 * 480].reshape(-1, 480).std(axis=1)
    seconds = (np.flatnonzero(cells > 10 ** (-RANGE_DB / 20))[-1] + 1) / 100
    if rattle := name in RATTLES:
        edges = np.arange(0, seconds, RATTLE_CELL_SECONDS)
    else:
        edges = np.geomspace(0.006, seconds + 0.006, 21) - 0.006
    modes = [] if name in UNPITCHED else fit_modes(hit[: round(seconds * SAMPLE_RATE)])
    left = hit - ring(Drum(modes), len(hit)) if modes else hit
    # Where the modes hold most of the power, what is left is mostly their error and not noise.
    whole = band_powers(hit, edges)
    powers = whole * np.minimum(band_powers(left, edges) / whole, 1) ** 1.5
    # A divergence near Itakura and Saito's weighs the quiet tail nearly as much as the strike.
    factoring = NMF(
        1 if rattle else LAYER_COUNT, init="nndsvda", solver="mu", beta_loss=0.25, max_iter=2000
    )
    spectra = factoring.fit_transform(powers / powers.mean() + 1e-6).T
    envelopes = factoring.components_ * spectra.sum(axis=1, keepdims=True) * powers.mean()
    densities = spectra / np.diff(BAND_EDGES_HZ)
    return {
        "modes": [
            [round(float(value), digits) for value, digits in zip(mode, (1, 1, 4, 2), strict=True)]
            for mode in modes
        ],
        "seconds": np.round((edges[:-1] + edges[1:]) / 2, 4).tolist(),
        "spectra": _decibels(densities / densities.max(axis=1, keepdims=True)),
        "envelopes": _decibels(envelopes),
    }


def _decibels(powers: Floats) -> object:
    return np.round(10 * np.log10(powers + 1e-9)).astype(int).tolist()


def main() -> None:
    """Fits every drum, and writes the file that the kits read."""
    parser = argparse.ArgumentParser(description="Fit the acoustic drums to a SoundFont's hits.")
    parser.add_argument("--soundfont", type=Path, default=SOUNDFONT)
    soundfont, lines = parser.parse_args().soundfont, []
    for name, source in SOURCES.items():
        entry = fit_drum(name, real_hit(soundfont, *source))
        lines.append(f'"{name}":' + json.dumps(entry, separators=(",", ":")))
    MEASURED_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
