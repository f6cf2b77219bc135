"""Labelled cuts that are heard with `--no-duck`: in our audio, and in our MIDI through FluidSynth.

python -m benchmarks.cuts_heard CLIPS LABELS.tsv FONT.sf2

`vbgm.lab.evaluation.sync` has the measure. The MIDI file is played by FluidSynth's own command, so
nothing of our mixer is in that figure.
"""

import subprocess
import tempfile
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.clips import read_stereo, rhythms_of
from vbgm import pipeline
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.plan import sample_at
from vbgm.cue.brief import Brief
from vbgm.cue.score import Cue
from vbgm.exporting.midi import write_midi
from vbgm.lab.evaluation.sync import cuts_heard, cuts_heard_in, read_cut_labels
from vbgm.media.sound import Samples

_COLUMNS = ("cuts", "our audio", "FluidSynth")


def through_fluidsynth(cue: Cue, soundfont: Path) -> Samples:
    """The cue's MIDI file, played for as long as the picture lasts."""
    with tempfile.TemporaryDirectory() as folder:
        midi, wav = Path(folder, "cue.mid"), Path(folder, "cue.wav")
        write_midi(cue, midi)
        options = ["-ni", "-r", str(SAMPLE_RATE), "-O", "float", "-F", str(wav)]
        subprocess.run(["fluidsynth", *options, soundfont, midi], capture_output=True, check=True)
        return read_stereo(wav)[:, : sample_at(cue.rhythm.duration_seconds)]


def counts(cue: Cue, cuts: Sequence[float], soundfont: Path) -> list[int]:
    """One take's figures, in the order of the table's columns."""
    ours = cuts_heard(cue, cuts)
    theirs = cuts_heard_in(through_fluidsynth(cue, soundfont), cuts)
    return [len(ours), sum(ours), sum(theirs)]


def main() -> None:
    """Print a row for each clip that has labelled cuts, and the shares of them all."""
    parser = ArgumentParser(description=__doc__)
    for name in ("clips", "labels", "soundfont"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--genre", default="pop")
    parser.add_argument("--seeds", type=int, default=3, metavar="N")
    options = parser.parse_args()
    labels = {name: cuts for name, cuts in read_cut_labels(options.labels).items() if cuts}
    rhythms = rhythms_of(options.clips / name for name in labels)
    print(f"{'':<28}", *(f"{title:>10}" for title in _COLUMNS))
    total = np.zeros(len(_COLUMNS), int)
    for name, rhythm in rhythms.items():
        briefs = [Brief(genre=options.genre, duck=False, seed=n) for n in range(options.seeds)]
        cues = [pipeline.score(rhythm, brief) for brief in briefs]
        row = np.sum([counts(cue, labels[name], options.soundfont) for cue in cues], axis=0)
        total += row
        print(f"{name:<28}", *(f"{count:10}" for count in row), flush=True)
    print(f"{'all':<28} {total[0]:10}", *(f"{count / total[0]:10.0%}" for count in total[1:]))


if __name__ == "__main__":
    main()
