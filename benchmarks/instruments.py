"""What the pitched instruments cost, and how they look beside the notes that they were fitted to.

python -m benchmarks.instruments                       CPU time of a note, cold and from the cache
python -m benchmarks.instruments --picture FILE.png    spectrograms; needs FluidSynth and the font
"""

import time
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vbgm.audio.instruments.catalogue import INSTRUMENTS
from vbgm.audio.instruments.player import NOTE_VELOCITY, note_player
from vbgm.audio.instruments.tone import SAMPLE_RATE
from vbgm.lab.sounds.fitting import SOURCES
from vbgm.lab.sounds.recording import SOUNDFONT, record

NOTE_SECONDS, PICTURE_SECONDS = 1.0, 2
_PLAYED_BY = {"piano": "grand-piano", "strings": "string-section", "horn": "soft-horn"}
_PLAYED_BY |= {"brass": "brass-section", "trombone": "low-brass"}


def milliseconds(name: str) -> list[float]:
    """The mean CPU time of a note across the range: when first played, and when played again."""
    player, pitches = note_player(name), range(*INSTRUMENTS[name].pitches, 4)
    times = []
    for _ in range(2):
        start = time.process_time()
        for pitch in pitches:
            player.play(pitch, NOTE_VELOCITY, NOTE_SECONDS, 0)
        times.append(1000 * (time.process_time() - start) / len(pitches))
    return times


def draw(path: Path) -> None:
    """A row for each table, with a real note and then ours in each of three registers."""
    figure = Figure((18, 2 * len(SOURCES)), layout="constrained")
    for row, (table, source) in zip(figure.subplots(len(SOURCES), 6), SOURCES.items(), strict=True):
        pitches = [source.pitches[len(source.pitches) * quarter // 4] for quarter in (1, 2, 3)]
        player = note_player(_PLAYED_BY.get(table, table))
        recorded = record(SOUNDFONT, source.program, pitches, [NOTE_VELOCITY], bank=source.bank)
        for pair, pitch, (real,) in zip(row.reshape(3, 2), pitches, recorded, strict=True):
            ours = player.play(pitch, NOTE_VELOCITY, PICTURE_SECONDS, 0)
            for axes, whose, note in zip(pair, ("real", "ours"), (real, ours), strict=True):
                left = note[0, : PICTURE_SECONDS * SAMPLE_RATE] / note[0, : SAMPLE_RATE // 2].std()
                with np.errstate(divide="ignore"):
                    axes.specgram(
                        left, NFFT=2048, Fs=SAMPLE_RATE, noverlap=1536, vmin=-90, vmax=-15
                    )
                axes.set(title=f"{table} {pitch}, {whose}", ylim=(0, 8000))
    figure.savefig(path)


def main() -> None:
    """Print the times, or draw the picture."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, metavar="FILE.png")
    if picture := parser.parse_args().picture:
        draw(picture)
        return
    print(f"{'ms for a one-second note':<26}{'cold':>6}{'cached':>8}")
    for name in INSTRUMENTS:
        cold, cached = milliseconds(name)
        print(f"{name:<26}{cold:6.1f}{cached:8.2f}")


if __name__ == "__main__":
    main()
