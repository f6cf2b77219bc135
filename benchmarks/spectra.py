"""Where each genre's power lies, to set beside real recordings.

python -m benchmarks.spectra [GENRE...]               a minute of each, over several seeds
python -m benchmarks.spectra --files FILE...          the same for any sound or video files
python -m benchmarks.spectra --picture OUT.png ...    also each one's spectrogram and loudness

Each figure is a band's share of the power of the mono sum, in dB.
"""

from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from benchmarks.clips import read_stereo
from vbgm import pipeline
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.loudness import POWER_SAMPLES, SAMPLE_RATE, weighted_powers
from vbgm.audio.render import render
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.media.sound import Samples
from vbgm.styles.style import genres
from vbgm.support.arrays import Floats

SECONDS, TREBLE_HZ = 60.0, 4000
BANDS_HZ = ((0, 100), (100, 1000), (1000, 4000), (4000, 8000), (8000, 16000))
_HERTZ = np.fft.rfftfreq(POWER_SAMPLES, 1 / SAMPLE_RATE)
# The loudness curve is a mean over this many tenths of a second.
_LOUDNESS_TENTHS = 20


def _powers(sound: Samples) -> Floats:
    """The spectrum of each tenth of a second."""
    frames = np.lib.stride_tricks.sliding_window_view(sound.mean(axis=0), POWER_SAMPLES)
    return np.abs(np.fft.rfft(frames[:: POWER_SAMPLES // 2] * np.hanning(POWER_SAMPLES))) ** 2


def share_db(sound: Samples, low_hz: float, high_hz: float = SAMPLE_RATE) -> float:
    """The share of a sound's power that lies between two frequencies."""
    powers = _powers(sound).sum(axis=0)
    inside = powers[slice(*_HERTZ.searchsorted([low_hz, high_hz]))]
    return float(10 * np.log10(inside.sum() / powers.sum()))


def draw(sounds: Mapping[str, Samples], path: Path) -> None:
    """A spectrogram of each, under its loudness in LUFS."""
    from matplotlib.figure import Figure

    rows, edges_hz = -(-len(sounds) // 3), np.geomspace(30, 20_000, 200)
    figure = Figure((21, 3 * rows), layout="tight")
    for number, (name, sound) in enumerate(sounds.items(), start=1):
        axes, powers = figure.add_subplot(rows, 3, number, title=name), _powers(sound)
        decibels = 10 * np.log10(np.add.reduceat(powers, _HERTZ.searchsorted(edges_hz), 1) + 1e-9)
        seconds = np.linspace(0, sound.shape[1] / SAMPLE_RATE, len(powers))
        axes.pcolormesh(seconds, edges_hz, decibels.T, cmap="magma", vmin=-15, vmax=50)
        axes.set_yscale("log")
        heard = np.convolve(weighted_powers(sound), np.ones(_LOUDNESS_TENTHS), "same")
        loudness = axes.twinx()
        lufs = 10 * np.log10(heard / _LOUDNESS_TENTHS + 1e-9) - 0.691
        loudness.plot(np.arange(len(lufs)) / 10, lufs, "c")
        loudness.set_ylim(-34, -8)
    figure.savefig(path)


def main() -> None:
    """Print a row for each genre or file: the mean of each band, and the range above 4 kHz."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("genres", nargs="*", metavar="GENRE")
    parser.add_argument("--files", type=Path, nargs="+", default=[])
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    print(f"{'Hz':<24}", *(f"{f'{a}-{b}':>11}" for a, b in BANDS_HZ), f"  above {TREBLE_HZ}")
    drawn: dict[str, Samples] = {}
    for source in [*options.files, *options.genres] or genres():
        if isinstance(source, Path):
            name, sounds = source.name, [read_stereo(source)]
        else:
            briefs = (Brief(genre=source, seed=seed) for seed in range(options.seeds))
            cues = (pipeline.score(Analysis(SECONDS), brief) for brief in briefs)
            name, sounds = source, [render(plan_of(cue)) for cue in cues]
        bands = np.mean([[share_db(each, *band) for band in BANDS_HZ] for each in sounds], axis=0)
        top = [share_db(each, TREBLE_HZ) for each in sounds]
        spread = f"{np.mean(top):7.1f} ({min(top):.1f} to {max(top):.1f})"
        print(f"{name[:24]:<24}", *(f"{each:11.1f}" for each in bands), spread, flush=True)
        drawn |= {name: sounds[0]} if options.picture else {}
    if options.picture:
        draw(drawn, options.picture)


if __name__ == "__main__":
    main()
