"""The theme model's weights, which NumPy runs, and from which training can go on."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vbgm.models.archives import load_archive, save_archive
from vbgm.models.themes.facts import FACTS, MAX_INTERVAL, NO_PITCH, PITCHES, Ints
from vbgm.models.tokens.vocabulary import Vocabulary

THEMES_FILE = "themes.npz"

States = NDArray[np.float32]
"""A row for each of the themes that are being written together."""


def pitch_features(hidden: Any, weights: Mapping[str, Any], spans: Any, end_triads: Any) -> Any:
    """A score for each pitch, then each interval, then each degree: from arrays or tensors."""
    inner = hidden @ weights["to_pitch"] + weights["span"][spans] + weights["end"][end_triads]
    return inner.clip(0) @ weights["pitches"]


def pitch_columns(roots: Ints, before: Ints) -> tuple[Ints, Ints]:
    """For each note and each of `PITCHES`, where `pitch_features` has its interval and degree."""
    intervals = (PITCHES - before[:, None]).clip(-MAX_INTERVAL - 1, MAX_INTERVAL + 1)
    intervals *= before[:, None] != NO_PITCH
    first = len(PITCHES) + MAX_INTERVAL + 1
    return first + intervals, first + MAX_INTERVAL + 2 + (PITCHES - roots[:, None]) % 12


PITCH_FEATURES = len(PITCHES) + 2 * MAX_INTERVAL + 3 + 12


@dataclass(frozen=True)
class ThemeModel:
    """Both networks, each a gated recurrent unit (Cho et al., 2014) as PyTorch defines it."""

    vocabulary: Vocabulary
    themes_seen: int
    weights: dict[str, NDArray[np.float32]]

    def start(self, network: str, count: int) -> States:
        """The states of ``tune`` or ``chord`` before its first step."""
        return np.zeros((count, len(self.weights[f"{network}_recur"])), np.float32)

    def summed(self, network: str, facts: Ints) -> States:
        """The input that some facts give. Their last axis is summed."""
        total: States = self.weights[f"{network}_facts"][facts].sum(axis=-2)
        return total

    def step(self, network: str, states: States, inputs: States) -> States:
        """The states after one more step."""
        weights, width = self.weights, states.shape[1]
        fed = inputs @ weights[f"{network}_feed"] + weights[f"{network}_feed_bias"]
        kept = states @ weights[f"{network}_recur"] + weights[f"{network}_recur_bias"]
        gates = 0.5 + 0.5 * np.tanh(0.5 * (fed[:, : 2 * width] + kept[:, : 2 * width]))
        new = np.tanh(fed[:, 2 * width :] + gates[:, :width] * kept[:, 2 * width :])
        after: States = new + gates[:, width:] * (states - new)
        return after

    def span_logits(self, states: States) -> States:
        """For the ticks from this note to the next, from 0."""
        return states @ self.weights["spans"]

    def pitch_logits(self, states: States, facts: Ints) -> States:
        """For each of `PITCHES`, given a `ChordTrack.pitch_facts`."""
        features = pitch_features(states, self.weights, facts[:, 0], facts[:, 1])
        rows = np.arange(len(states))[:, None]
        intervals, degrees = pitch_columns(facts[:, 2], facts[:, 3])
        logits: States = features[:, : len(PITCHES)] + features[rows, intervals]
        logits += features[rows, degrees]
        return logits

    def chord_logits(self, states: States) -> States:
        """For each of the arranger's `CHORDS`."""
        return states @ self.weights["chords"]

    def save(self, path: Path) -> None:
        """Write it in float16, with the facts that it was trained on."""
        description = {"themes_seen": self.themes_seen, "facts": FACTS}
        save_archive(path, self.vocabulary, self.weights, description)

    @classmethod
    def load(cls, path: Path) -> "ThemeModel":
        """Read what `save` wrote."""
        return cls(*load_archive(path, "themes_seen", {"facts": FACTS}))
