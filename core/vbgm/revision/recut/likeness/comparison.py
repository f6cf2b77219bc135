"""What the search for moves asks of any way to compare two pictures."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.cue.fingerprint import Trace
from vbgm.support.arrays import Floats

# This bounds the work for each second of picture.
PIECE_SAMPLES = 25
# Costs are in samples of new footage, each of which costs 1. These are for a sample of other
# footage, and for one that matches but is as plain as any film may have.
MISMATCH, PLAIN_MATCH = 3.0, 0.9


class Costs(NamedTuple):
    """What a way of comparing pays to change the shift, and what it takes as a tie."""

    inside_shot: float
    at_cut: float
    cut_reward: float
    """For a cut that falls on an old one."""
    tied_errors: float
    """Shifts whose errors are within this factor fit equally, and the cuts decide between them."""


@dataclass(frozen=True)
class Piece:
    """A shot of the new picture, or a few seconds of a long one."""

    shot: int
    samples: slice


class Comparison(ABC):
    """An old and a new picture. A shift is what to add to an old time to get the new one."""

    costs: Costs

    def __init__(self, old: Analysis, new: Analysis) -> None:
        self.old, self.new = Trace(old), Trace(new)
        self.frame_seconds = 1 / (new.frame_rate or old.frame_rate or MOTION_RATE_HZ)
        self.pieces = [
            Piece(shot, slice(start, min(start + PIECE_SAMPLES, last)))
            for shot, (first, last) in enumerate(pairwise(self.new.firsts.tolist()))
            for start in range(first, last, PIECE_SAMPLES)
        ]

    @abstractmethod
    def nearest_seconds(self, count: int) -> Floats:
        """For each new sample, the times of the `count` old ones that are most like it."""

    @abstractmethod
    def misfits(self, samples: slice, shifts_seconds: Floats) -> tuple[Floats, Floats]:
        """For a piece's samples, the logarithm of their error, and the cost of taking them as old.

        Both have the shape (shifts, samples).
        """

    @abstractmethod
    def believed(self, shifts_seconds: Floats) -> Floats:
        """Each new sample's shift, less those that chance could have given. NaN is new footage."""

    def outside(self, old_seconds: Floats) -> NDArray[np.bool_]:
        """Which times the old picture does not have."""
        outside: NDArray[np.bool_] = (old_seconds < 0) | (old_seconds > self.old.edges[-1])
        return outside


def runs_of(shifts_seconds: Floats, slack_seconds: float) -> list[slice]:
    """The stretches of samples that keep to one shift, within the slack."""
    breaks = np.flatnonzero(~(np.abs(np.diff(shifts_seconds)) <= slack_seconds)) + 1
    edges = [0, *breaks.tolist(), len(shifts_seconds)]
    return [slice(a, b) for a, b in pairwise(edges) if not np.isnan(shifts_seconds[a])]


def only_in(runs: Iterable[slice], shifts_seconds: Floats) -> Floats:
    """The shifts of those stretches, and NaN for the other samples."""
    kept = np.full_like(shifts_seconds, np.nan)
    for run in runs:
        kept[run] = shifts_seconds[run]
    return kept
