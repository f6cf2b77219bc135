"""The arranger's weights, which NumPy runs, and from which training can go on."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbgm.models.arranger.questions import ANSWERS, FACTS, Question
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

ARRANGER_FILE = "arranger.npz"
FIRST_ANSWER = dict(zip(ANSWERS, accumulate([0, *ANSWERS.values()]), strict=False))


def hidden_layers(summed: Any, weights: Mapping[str, Any]) -> Any:
    """From the sum of the facts' vectors to what the answers are read from: arrays or tensors."""
    for layer in range(2):
        inner = (summed @ weights[f"expand{layer}"]).clip(0)
        summed = summed + inner @ weights[f"contract{layer}"]
    return summed.clip(0)


@dataclass(frozen=True)
class Arranger:
    """A trained arranger. Its vocabulary's genres need not be the note model's."""

    vocabulary: Vocabulary
    bars_seen: int
    weights: dict[str, NDArray[np.float32]]

    def logits(self, question: Question) -> NDArray[np.float32]:
        """One for each answer."""
        hidden = hidden_layers(self.weights["facts"][question.facts].sum(axis=0), self.weights)
        first = FIRST_ANSWER[question.name]
        logits: NDArray[np.float32] = (
            self.weights["answers"][first : first + ANSWERS[question.name]] @ hidden
        )
        return logits

    def save(self, path: Path) -> None:
        """Write it in float16, with the facts and answers that it was trained on."""
        description = {
            "vocabulary": asdict(self.vocabulary),
            "bars_seen": self.bars_seen,
            "facts": FACTS,
            "answers": ANSWERS,
        }
        arrays: dict[str, Any] = {name: w.astype(np.float16) for name, w in self.weights.items()}
        with whole_file(path) as file:
            np.savez(file, description=json.dumps(description).encode(), **arrays)

    @classmethod
    def load(cls, path: Path) -> "Arranger":
        """Read what `save` wrote."""
        try:
            with np.load(path) as archive:
                arrays = dict(archive)
            description = json.loads(arrays.pop("description").item())
            if (description["facts"], description["answers"]) != (FACTS, ANSWERS):
                raise InputError(f"{path} is from a newer vbgm; upgrade to use it")
            vocabulary = Vocabulary.from_dict(description["vocabulary"])
            weights = {name: array.astype(np.float32) for name, array in arrays.items()}
            return cls(vocabulary, description["bars_seen"], weights)
        except InputError:
            raise
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is damaged: {error}") from error
