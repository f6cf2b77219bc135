"""The arranger's weights, which NumPy runs, and from which training can go on."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbgm.models.archives import load_archive, save_archive
from vbgm.models.arranger.questions import ANSWERS, FACTS, Question
from vbgm.models.tokens.vocabulary import Vocabulary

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
        description = {"bars_seen": self.bars_seen, "facts": FACTS, "answers": ANSWERS}
        save_archive(path, self.vocabulary, self.weights, description)

    @classmethod
    def load(cls, path: Path) -> "Arranger":
        """Read what `save` wrote."""
        return cls(*load_archive(path, "bars_seen", {"facts": FACTS, "answers": ANSWERS}))
