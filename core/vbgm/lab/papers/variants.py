"""The small models of the CMT paper's Table 1, and of what vbgm adds to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.network.presets import Architecture, Preset
from vbgm.lab.training.export import export_model
from vbgm.lab.training.loop import Run, Trainer
from vbgm.lab.training.validation import Measurement
from vbgm.models.model import Statistics
from vbgm.models.tokens.columns import FORMAT_1_LAYOUT, NAMES

_SMALL = Architecture(2, 64, 2, 256)
_ECHO = tuple(name for name in NAMES if name.startswith("echo"))
# What a model without a plan cannot know. The fifth echo is of the bar that the plan reprises.
_PLAN = (
    *("to_section", "to_end", "parts", "next_parts", "groove", "tune", "parts_due"),
    *("section_beat", "chord", "next_chord", "chord_degree"),
    *NAMES[len(FORMAT_1_LAYOUT) :],
    *(n for n in _ECHO if n.startswith("echo4") or n.endswith(("likeness", "moved_pitch"))),
)

VARIANTS = {
    "baseline": replace(_SMALL, paper=True, unseen=("density", "strength", "timing")),
    "density": replace(_SMALL, paper=True, unseen=("strength", "timing")),
    "strength": replace(_SMALL, paper=True, unseen=("density", "timing")),
    "timing": replace(_SMALL, paper=True, unseen=("density", "strength")),
    "cmt": replace(_SMALL, paper=True),
    "chained": replace(_SMALL, unseen=(*_ECHO, *_PLAN)),
    "echo": replace(_SMALL, unseen=_PLAN),
    "plan": _SMALL,
}
# Figure 5's panels. Its "barbeat" is our tick.
_PLOTTED = {"tick": "bar and beat", "duration": "duration", "pitch": "pitch", "part": "instrument"}

History = Sequence[Measurement]


def train_variant(
    name: str, corpus: Corpus, statistics: Statistics, folder: Path, *, tokens: int, seed: int
) -> History:
    """Train or resume one variant, and export it into `folder`."""
    # The paper's rate of 1e-4 is for a model a hundred times the size, trained far longer.
    preset = Preset(VARIANTS[name], tokens, learning_rate=3e-3, sequences_per_step=2)
    trainer = Trainer(corpus, Run(folder, preset, seed, measurements=6, quiet=True))
    export_model(trainer.train(), statistics, folder)
    return trainer.history


def plotted_loss(history: History) -> float:
    """The final loss in nats a note on Figure 5's attributes, which every variant predicts."""
    return sum(history[-1].by_attribute[attribute] for attribute in _PLOTTED)


def plot_losses(histories: Mapping[str, Sequence[History]], path: Path) -> None:
    """Figure 5, for each variant named: the mean over seeds, with a band from least to most."""
    figure = Figure(figsize=(12, 3), layout="constrained")
    for axes, (attribute, title) in zip(figure.subplots(1, 4), _PLOTTED.items(), strict=True):
        for name, seeds in histories.items():
            millions = [point.tokens_seen / 1e6 for point in seeds[0]]
            losses = np.array([[point.by_attribute[attribute] for point in run] for run in seeds])
            axes.plot(millions, losses.mean(axis=0), ".-", label=name)
            axes.fill_between(millions, losses.min(axis=0), losses.max(axis=0), alpha=0.25)
        axes.set(title=title, xlabel="million tokens")
    figure.axes[0].set_ylabel("validation loss, nats a note")
    figure.axes[-1].legend(fontsize="small")
    figure.savefig(path, dpi=100)
