"""Four measures that catch faulty music. They do not prove that it is good.

All are over a piece's first `MEASURED_BARS` bars, with notes on the sixteenth grid.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vbgm.lab.evaluation.pieces import Piece
from vbgm.lab.evaluation.tables import means
from vbgm.models.tokens.overlap import jaccard, note_set, rhythm_set
from vbgm.models.tokens.vocabulary import DURATION_TICKS
from vbgm.music.harmony import MAJOR_SCALE

MEASURED_BARS = 16
MEASURE_TITLES = ("in key", "repeat", "groove", "clash", "faulty")


@dataclass(frozen=True)
class Measures:
    """One piece's measures."""

    in_key: float
    """The share of pitched notes in the major scale that fits best."""
    repeat: float
    """The mean, over bars after the first, of the best overlap of notes with an earlier bar."""
    groove: float
    """The mean overlap of neighbouring bars' rhythms."""
    clash: float
    """The share of sounding ticks that hold two pitch classes a semitone apart."""
    silent_bars: int
    """Over the whole piece: bars in which no note starts."""

    @property
    def faulty(self) -> bool:
        """It wanders, sticks, clashes or drops out."""
        return not 0.2 <= self.repeat <= 0.9 or self.clash > 0.35 or self.silent_bars > 0


def measure(whole: Piece) -> Measures:
    """Measure a piece."""
    piece = whole.opening(MEASURED_BARS)
    notes, rhythms = [note_set(bar) for bar in piece.bars], [rhythm_set(bar) for bar in piece.bars]
    repeats = [
        max(jaccard(bar, earlier) for earlier in notes[:at]) for at, bar in enumerate(notes) if at
    ]
    counts, sounding = np.zeros(12), np.zeros((sum(piece.ticks), 12), bool)
    for onset, note in piece.placed():
        if piece.is_pitched(note):
            counts[note.pitch % 12] += 1
            sounding[onset:][: DURATION_TICKS[note.duration], note.pitch % 12] = True
    in_scale = max(np.roll(counts, -tonic)[list(MAJOR_SCALE)].sum() for tonic in range(12))
    clashing = (sounding & np.roll(sounding, 1, axis=1)).any(axis=1)
    return Measures(
        in_key=float(in_scale / counts.sum()) if counts.any() else 1.0,
        repeat=float(np.mean(repeats or [0])),
        groove=float(np.mean([jaccard(*pair) for pair in pairwise(rhythms)] or [0])),
        clash=float(clashing.sum() / max(sounding.any(axis=1).sum(), 1)),
        silent_bars=sum(not bar for bar in whole.bars),
    )


def measure_cells(pieces: Sequence[Piece]) -> list[float]:
    """The cells under `MEASURE_TITLES`: four means and a count."""
    measured = [measure(piece) for piece in pieces]
    return [*means(measured)[:4], sum(each.faulty for each in measured)]
