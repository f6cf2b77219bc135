"""Loss on songs by unseen artists, for each genre, and its plot."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import torch
from matplotlib.figure import Figure

from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.network.network import MusicTransformer, summed_losses
from vbgm.lab.training.batches import OutOfKeyError, Sequences
from vbgm.lab.training.hardware import mixed_precision
from vbgm.models.tokens.columns import COLUMN
from vbgm.models.tokens.vocabulary import Kind

SEQUENCES_PER_GENRE = 3
# Fixed, so that every run is measured on the same crops.
VALIDATION_SEED = 2021


@dataclass(frozen=True)
class Measurement:
    """Validation loss in nats a sampled note, at one point of a run."""

    tokens_seen: int
    by_genre: dict[str, float]
    by_attribute: dict[str, float]

    @property
    def loss(self) -> float:
        """Over all genres and attributes."""
        return sum(self.by_attribute.values())

    def __str__(self) -> str:
        genres = ", ".join(f"{genre} {loss:.2f}" for genre, loss in self.by_genre.items())
        return f"{self.tokens_seen:,} tokens: validation {self.loss:.3f} nats a note ({genres})"


class Validator:
    """The same held-out crops, measured again and again."""

    def __init__(self, corpus: Corpus, sequence_tokens: int) -> None:
        self._rows = {}
        for genre in (*corpus.vocabulary.genres, None):
            if songs := [song for song in corpus.validation if song.genre == genre]:
                crops = Sequences(
                    songs, corpus.vocabulary, tokens=sequence_tokens, seed=VALIDATION_SEED
                )
                # A genre may have one held-out song, and that one may keep to no key.
                with suppress(OutOfKeyError):
                    rows = [crops[index] for index in range(SEQUENCES_PER_GENRE)]
                    self._rows[genre or "unlabelled"] = torch.stack(rows)
        if not self._rows:
            raise OutOfKeyError("the held-out songs have too few passages that stay in one key")

    @torch.no_grad()
    def measure(self, network: MusicTransformer, tokens_seen: int) -> Measurement:
        """The network's loss as it stands."""
        network.eval()
        by_genre, nats, all_notes = {}, defaultdict[str, float](float), 0
        for genre, held_out in self._rows.items():
            rows = held_out.to(network.norm.weight.device)
            with mixed_precision(rows.device):
                logits = network(rows)
            losses = {name: loss.item() for name, loss in summed_losses(logits, rows).items()}
            is_note = rows[..., COLUMN["kind"]] == Kind.NOTE
            notes = max(int((is_note & (rows[..., COLUMN["is_given"]] == 0)).sum()), 1)
            by_genre[genre] = sum(losses.values()) / notes
            all_notes += notes
            for name, loss in losses.items():
                nats[name] += loss
        network.train()
        return Measurement(tokens_seen, by_genre, {name: n / all_notes for name, n in nats.items()})


def plot_history(history: Sequence[Measurement], path: Path) -> None:
    """Draw validation loss against tokens seen, by genre and by attribute."""
    figure = Figure(figsize=(11, 4), layout="constrained")
    millions = [measurement.tokens_seen / 1e6 for measurement in history]
    panels = {
        "By genre": [{"all": point.loss, **point.by_genre} for point in history],
        "By attribute": [point.by_attribute for point in history],
    }
    for index, (title, points) in enumerate(panels.items()):
        axes = figure.add_subplot(1, 2, index + 1)
        for name in points[-1]:
            losses = [point.get(name, float("nan")) for point in points]
            axes.plot(millions, losses, ".-", label=name.replace("$", r"\$"))
        axes.set(title=title, xlabel="million tokens", ylabel="validation loss, nats a note")
        axes.legend(fontsize="small", ncols=2)
    figure.savefig(path, dpi=100)
