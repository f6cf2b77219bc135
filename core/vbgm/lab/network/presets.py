"""Named architectures, each with the recipe that trains it."""

from dataclasses import dataclass, replace
from typing import Any

from vbgm.models.tokens.vocabulary import BAND, NES, Part


@dataclass(frozen=True)
class Architecture:
    """The shape of a Controllable Music Transformer."""

    layers: int
    width: int
    heads: int
    inner_width: int
    dropout: float = 0.0
    paper: bool = False
    """As published: seven concatenated attributes, plain post-norm layers, independent heads."""
    unseen: tuple[str, ...] = ()
    """For ablations: token columns that the network neither sees nor predicts."""

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Architecture":
        """The reverse of `dataclasses.asdict`, once that has been through JSON."""
        return replace(cls(**fields), unseen=tuple(fields.get("unseen", ())))


@dataclass(frozen=True)
class Preset:
    """An architecture and its recipe."""

    architecture: Architecture
    tokens: int
    learning_rate: float
    sequence_tokens: int = 2048
    sequences_per_step: int = 4
    decay_share: float = 0.3
    """The rate is constant until this last share of the run, so a run can be extended till then."""
    parts: tuple[Part, ...] = BAND
    arranger_bars: int = 300_000
    themes: int = 800_000


PRESETS = {
    "band": Preset(Architecture(4, 224, 7, 768), tokens=100_000_000, learning_rate=3e-3),
    "band-gpu": Preset(
        Architecture(8, 320, 10, 1280, dropout=0.1),
        tokens=200_000_000,
        learning_rate=2e-3,
        sequences_per_step=16,
    ),
    "paper": Preset(
        Architecture(12, 512, 8, 2048, dropout=0.1, paper=True),
        tokens=1_000_000_000,
        learning_rate=1e-4,
    ),
    "nes": Preset(Architecture(4, 160, 5, 512), tokens=30_000_000, learning_rate=3e-3, parts=NES),
    "nes-paper": Preset(
        Architecture(8, 256, 8, 2048, dropout=0.1, paper=True),
        tokens=100_000_000,
        learning_rate=1e-4,
        parts=NES,
    ),
    "tiny": Preset(
        Architecture(1, 32, 2, 64),
        tokens=200_000,
        learning_rate=1e-2,
        sequence_tokens=512,
        sequences_per_step=2,
        arranger_bars=300,
        themes=64,
    ),
}
