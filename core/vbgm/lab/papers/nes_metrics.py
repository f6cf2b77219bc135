"""The five metrics of the NES-VMDB paper's Table 2, as MusPy defines them (Dong et al., 2020)."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import entropy

from vbgm.lab.evaluation.pieces import Piece
from vbgm.models.tokens.vocabulary import DURATION_TICKS
from vbgm.music.metre import TICKS_PER_BAR


@dataclass(frozen=True)
class NesMetrics:
    """Drums count for the groove alone."""

    groove: float
    """The share of ticks on which neighbouring runs of 16 agree about an onset."""
    pitch_classes: float
    class_entropy: float
    pitch_range: float
    polyphony: float
    """The mean number of pitches that sound, when any does."""


def nes_metrics(piece: Piece) -> NesMetrics:
    """Measure a whole piece, which must have a pitched note."""
    placed = [
        (onset, onset + DURATION_TICKS[note.duration], note.pitch) for onset, note in piece.placed()
    ]
    length = max(end for _, end, _ in placed)
    struck = np.zeros((length // TICKS_PER_BAR + 1, TICKS_PER_BAR), bool)
    roll = np.zeros((length, 128), bool)
    pitches = [pitch for *_, pitch in placed if pitch < 128]
    for start, end, pitch in placed:
        struck.flat[start] = True
        # A drum's value lies past the roll's 128 pitches, so its slice is empty.
        roll[start:end, pitch : pitch + 1] = True
    classes = np.bincount(np.mod(pitches, 12))
    return NesMetrics(
        groove=float((struck[1:] == struck[:-1]).mean()),
        pitch_classes=int(np.count_nonzero(classes)),
        class_entropy=float(entropy(classes, base=2)),
        pitch_range=max(pitches) - min(pitches),
        polyphony=float(roll.sum() / roll.any(axis=1).sum()),
    )
