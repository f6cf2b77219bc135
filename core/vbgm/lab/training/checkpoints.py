"""Weights on disk: float16 safetensors that say what they are and how long they trained."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

from vbgm.errors import InputError
from vbgm.lab.network.presets import Architecture
from vbgm.models.tokens.vocabulary import Vocabulary

WEIGHTS_FORMAT = 1


@dataclass(frozen=True)
class Weights:
    """A trained network, in the form that training can go on from."""

    architecture: Architecture
    vocabulary: Vocabulary
    tokens_seen: int
    tensors: dict[str, Tensor]


def save_weights(weights: Weights, path: Path) -> None:
    """Write `weights`; a crash midway leaves the old file whole."""
    description = {
        "format": WEIGHTS_FORMAT,
        "architecture": asdict(weights.architecture),
        "vocabulary": asdict(weights.vocabulary),
        "tokens_seen": weights.tokens_seen,
    }
    halves = {name: tensor.detach().cpu().half() for name, tensor in weights.tensors.items()}
    partial = path.with_suffix(".partial")
    partial.write_bytes(safetensors.torch.save(halves, {"vbgm": json.dumps(description)}))
    partial.replace(path)


def load_weights(path: Path) -> Weights:
    """Read what `save_weights` wrote."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads((file.metadata() or {})["vbgm"])
    except (OSError, KeyError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is not a vbgm weights file: {error}") from error
    if description["format"] > WEIGHTS_FORMAT:
        raise InputError(f"{path} was saved by a newer vbgm; upgrade to use it")
    return Weights(
        Architecture.from_dict(description["architecture"]),
        Vocabulary.from_dict(description["vocabulary"]),
        description["tokens_seen"],
        {name: tensor.float() for name, tensor in safetensors.torch.load_file(path).items()},
    )
