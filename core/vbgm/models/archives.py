"""The file that holds a small network: its weights in float16, and a description in JSON."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

Weights = dict[str, NDArray[np.float32]]


def save_archive(
    path: Path, vocabulary: Vocabulary, weights: Weights, description: Mapping[str, Any]
) -> None:
    """Write the file."""
    described = json.dumps({"vocabulary": asdict(vocabulary), **description}).encode()
    arrays: dict[str, Any] = {name: w.astype(np.float16) for name, w in weights.items()}
    with whole_file(path) as file:
        np.savez(file, description=described, **arrays)


def load_archive(
    path: Path, count_name: str, expected: Mapping[str, Any]
) -> tuple[Vocabulary, int, Weights]:
    """Read the file, whose description must hold a count and all that is `expected`."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        description = json.loads(arrays.pop("description").item())
        if any(description[name] != value for name, value in expected.items()):
            raise InputError(f"{path} is from a newer vbgm; upgrade to use it")
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        return Vocabulary.from_dict(description["vocabulary"]), description[count_name], weights
    except InputError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged: {error}") from error
