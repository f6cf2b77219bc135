"""Short runs at equal cost, to choose a model's size and schedule.

python -m benchmarks.recipes LAKH LAKH.csv

Each recipe is timed for a few steps, then trained from nothing on as many tokens as fit in the same
processor time, and measured on the same crops of unseen songs.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vbgm.lab.corpus.corpus import Corpus, load_corpus
from vbgm.lab.network.presets import PRESETS, Architecture, Preset
from vbgm.lab.training.loop import Run, Trainer

_BAND = PRESETS["band"]
RECIPES = {
    "4 x 224, rate 3e-3, falling over the last 30%": _BAND,
    "3 x 128": replace(_BAND, architecture=Architecture(3, 128, 4, 448)),
    "6 x 256": replace(_BAND, architecture=Architecture(6, 256, 8, 1024)),
    "rate 1.5e-3": replace(_BAND, learning_rate=1.5e-3),
    "rate 6e-3": replace(_BAND, learning_rate=6e-3),
    "falling over the last 80%": replace(_BAND, decay_share=0.8),
}
_TIMED_TOKENS = 50_000


def _trainer(corpus: Corpus, preset: Preset, folder: Path) -> Trainer:
    return Trainer(corpus, Run(folder, preset, quiet=True, measurements=1))


def _seconds_per_token(corpus: Corpus, preset: Preset, folder: Path) -> float:
    """The difference between a short run and a longer one, which leaves out the fixed costs."""
    seconds, tokens = [], []
    for number, share in enumerate((0.1, 0.1, 1)):
        trainer = _trainer(
            corpus, replace(preset, tokens=int(share * _TIMED_TOKENS)), folder / str(number)
        )
        start = time.process_time()
        tokens.append(trainer.train().tokens_seen)
        seconds.append(time.process_time() - start)
    return (seconds[2] - seconds[1]) / (tokens[2] - tokens[1])


def compare(corpus: Corpus, seconds: float) -> Iterator[str]:
    """A line for each recipe."""
    costs: dict[Architecture, float] = {}
    for name, preset in RECIPES.items():
        with tempfile.TemporaryDirectory() as folder:
            if preset.architecture not in costs:
                costs[preset.architecture] = _seconds_per_token(corpus, preset, Path(folder))
            tokens = int(seconds / costs[preset.architecture])
            trainer = _trainer(corpus, replace(preset, tokens=tokens), Path(folder, "run"))
            trainer.train()
        yield f"{name:<48}{tokens / 1e6:5.1f} M tokens {trainer.history[-1].loss:7.3f} nats a note"


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--seconds", type=float, default=70, help="of processor time, each")
    options = parser.parse_args()
    for line in compare(load_corpus(options.songs, options.labels), options.seconds):
        print(line, flush=True)


if __name__ == "__main__":
    main()
