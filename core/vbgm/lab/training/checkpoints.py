"""Weights on disk: float16 safetensors that say what they are and how long they trained."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from vbgm.lab.network.network import MusicTransformer
from vbgm.lab.network.presets import Architecture
from vbgm.models.tokens.columns import FORMAT_1_LAYOUT, LAYOUT, is_known
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

WEIGHTS_FORMAT = 2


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
        "columns": LAYOUT,
        "tokens_seen": weights.tokens_seen,
    }
    halves = {name: tensor.detach().cpu().half() for name, tensor in weights.tensors.items()}
    with whole_file(path) as file:
        file.write(safetensors.torch.save(halves, {"vbgm": json.dumps(description)}))


def load_weights(path: Path) -> Weights:
    """Read what `save_weights` wrote."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads((file.metadata() or {})["vbgm"])
    except (OSError, KeyError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is not a vbgm weights file: {error}") from error
    layout = description.get("columns", FORMAT_1_LAYOUT)
    if description["format"] > WEIGHTS_FORMAT or not is_known(layout):
        raise InputError(f"{path} was saved by a newer vbgm; upgrade to use it")
    architecture = Architecture.from_dict(description["architecture"])
    return Weights(
        architecture,
        Vocabulary.from_dict(description["vocabulary"]),
        description["tokens_seen"],
        widened(safetensors.torch.load_file(path), architecture),
    )


def widened(tensors: dict[str, Tensor], architecture: Architecture) -> dict[str, Tensor]:
    """A network's tensors for today's columns. What it did not have yet is zero, and so unheard."""
    with torch.device("meta"):
        wanted = MusicTransformer(architecture).state_dict()
    return {name: padded(tensors.get(name), like) for name, like in wanted.items()}


def padded(tensor: Tensor | None, like: Tensor) -> Tensor:
    """`tensor` in float32, with rows of zeros up to the shape of `like`."""
    grown = torch.zeros(like.shape)
    if tensor is not None:
        grown[: len(tensor)] = tensor
    return grown
