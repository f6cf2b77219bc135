"""The arranger's answers to questions, drawn at random among those that are allowed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.models.arranger.network import Arranger
from vbgm.models.arranger.questions import Question
from vbgm.models.sampling import Sampling, draw, guided

# Rests, entries and new chords are rare in any one bar, so a narrower nucleus would lose them.
ARRANGER_SAMPLING = Sampling(top_p=0.99)


@dataclass(frozen=True)
class Adviser:
    """An arranger with its source of chance."""

    arranger: Arranger
    rng: np.random.Generator
    guidance: float = 0.0

    def answer(self, question: Question, allowed: Sequence[int]) -> int:
        """One of `allowed`."""
        if len(allowed) == 1:
            return allowed[0]
        logits = self.arranger.logits(question)
        if self.guidance and (plain := question.of_any_genre()) != question:
            logits = guided(logits, self.arranger.logits(plain), self.guidance)
        return allowed[draw(logits[list(allowed)], ARRANGER_SAMPLING, self.rng)]
