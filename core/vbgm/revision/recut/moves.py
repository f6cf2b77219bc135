"""Where an old picture's footage is in a re-cut of it.

1. The new picture is divided into pieces: its shots, and a few seconds at a time of long ones.
2. Each piece proposes shifts: to where its samples have their nearest likenesses in the old
   picture, and those that put its shot's first or last frame on an old cut.
3. Viterbi's algorithm gives each sample one of those shifts, or none. Changing the shift costs
   little at a cut and much inside a shot, and a cut that falls on an old cut earns a reward.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.revision.recut.similarity import Comparison
from vbgm.support.arrays import Floats

# These three bound the work for each second of picture.
PIECE_SAMPLES, PROPOSALS, CARRIED = 25, 4, 6
# Costs are in samples of new footage, each of which costs 1. They were set with the distances in
# comparison.py. A sample of other footage, and a plain one that matches:
MISMATCH, PLAIN_MATCH = 3.0, 0.9
# Changing the shift inside a shot and at a cut, and the reward for a cut that falls on an old one.
COSTS_BY_SIGHT = (3.0, 0.6, 0.5)
# Motion is often alike by chance, so it takes more to change the shift and cuts count for more.
COSTS_BY_MOTION = (9.0, 5.0, 3.0)
# Shifts whose errors are within this factor fit equally, and the cuts decide between them.
TIED_ERRORS = 2.0
# The shift of footage that the old picture does not have.
_NEW = 1e9


@dataclass(frozen=True)
class Move:
    """A stretch of the old picture, and what to add to its times to get those in the new one."""

    start_seconds: float
    end_seconds: float
    shift_seconds: float


@dataclass(frozen=True)
class _Piece:
    shot: int
    samples: slice


def find_moves(old: Analysis, new: Analysis) -> tuple[Move, ...]:
    """The footage that two pictures share, in order of new time and not overlapping in it.

    Moves that touch and have the same shift are one. Footage that is shown twice has two moves.
    """
    if not (old.motion and new.motion):
        return ()
    pair = Comparison(old, new)
    pieces = [
        _Piece(shot, slice(start, min(start + PIECE_SAMPLES, last)))
        for shot, (first, last) in enumerate(pairwise(pair.new.firsts.tolist()))
        for start in range(first, last, PIECE_SAMPLES)
    ]
    # A shift that only shows itself late in a still shot has to be known at the shot's start too.
    _, from_later = _sweep(pair, pieces, list(_proposals(pair, pieces)), -1)
    shifts, _ = _sweep(pair, pieces, from_later, 1)
    known = shifts != _NEW
    if np.all(pair.plain[known]) and known.mean() < 0.5:
        return ()
    return _merged(_stretches(pair, shifts), max(pair.frame_seconds, 1 / (old.frame_rate or 1e9)))


def _proposals(pair: Comparison, pieces: Sequence[_Piece]) -> Iterator[Floats]:
    """The shifts worth trying for each piece."""
    nearest = pair.nearest_seconds(PROPOSALS)
    old, new, frame = pair.old, pair.new, pair.frame_seconds
    lengths = np.diff(old.edges)
    by_length = np.argsort(lengths)
    reach = min(round(1 / MOTION_RATE_HZ / frame), 12)
    for piece in pieces:
        seconds = new.seconds[piece.samples]
        votes = np.round((seconds[:, None] - nearest[piece.samples]) * MOTION_RATE_HZ)
        weights = np.broadcast_to(1 / np.arange(1, votes.shape[1] + 1), votes.shape)
        steps, voted = np.unique(votes, return_inverse=True)
        rough = steps[np.argsort(-np.bincount(voted.ravel(), weights.ravel()))[:PROPOSALS]]
        near = rough[:, None] + np.linspace(-1, 1, 2 * reach + 1)
        trials = np.round(near / MOTION_RATE_HZ / frame) * frame
        errors = np.minimum(
            pair.errors(piece.samples, trials.ravel()), pair.tolerance[piece.samples]
        )
        misfit = np.log(errors + pair.noise[piece.samples]).sum(axis=1).reshape(trials.shape)
        fitted = trials[np.arange(len(trials)), misfit.argmin(axis=1)]

        start, end = new.edges[piece.shot : piece.shot + 2]
        place = np.searchsorted(lengths, end - start, sorter=by_length)
        as_long = by_length[max(place - PROPOSALS, 0) : place + PROPOSALS]
        shots = np.append(old.shots_at(seconds.mean() - fitted), as_long)
        yield np.concatenate([[0.0], start - old.edges[shots], end - old.edges[shots + 1], fitted])


def _sweep(
    pair: Comparison, pieces: Sequence[_Piece], proposals: Sequence[Floats], direction: int
) -> tuple[Floats, list[Floats]]:
    """The cheapest shift for each sample, and each piece's shifts with those carried into it."""
    inside, at_cut, _ = COSTS_BY_SIGHT if pair.by_sight else COSTS_BY_MOTION
    # The picture is taken to be unchanged until it shows otherwise.
    shifts, totals, shot = np.array([_NEW, 0.0]), np.array([0.0, -0.01]), None
    tried, steps = [], []
    for piece, proposed in list(zip(pieces, proposals, strict=True))[::direction]:
        carried = np.union1d(0, np.argsort(totals, kind="stable")[:CARRIED])
        everything = np.append(shifts[carried], proposed)
        firsts = np.sort(np.unique(np.round(everything, 3), return_index=True)[1])
        sources = np.append(carried, np.zeros(len(proposed), np.intp))[firsts]
        totals = np.append(totals[carried], np.full(len(proposed), np.inf))[firsts]
        shifts = everything[firsts]
        tried.append(shifts[1:])
        for costs in _costs(pair, piece, shifts).T[::direction]:
            best = totals.argmin()
            changed = totals[best] + (inside if piece.shot == shot else at_cut)
            steps.append((shifts, np.where(totals <= changed, sources, sources[best])))
            totals = np.minimum(totals, changed) + costs
            sources, shot = np.arange(len(shifts)), piece.shot
    state, path = totals.argmin(), []
    for shifts, before in reversed(steps):
        path.append(shifts[state])
        state = before[state]
    return np.array(path[::-direction]), tried[::direction]


def _costs(pair: Comparison, piece: _Piece, shifts: Floats) -> Floats:
    """The cost of each shift at each of a piece's samples. The first shift is `_NEW`."""
    samples, old, new = piece.samples, pair.old, pair.new
    errors = pair.errors(samples, shifts)
    matches = errors < pair.tolerance[samples]
    misfit = np.log(np.minimum(errors, pair.tolerance[samples]) + pair.noise[samples])
    misfit -= misfit.min(axis=0)
    first, last = new.firsts[piece.shot : piece.shot + 2]
    # However long the shot, the second term is too small to do more than break a tie.
    costs = (misfit - np.log(TIED_ERRORS)).clip(0, 1.5) + misfit / (last - first)
    costs = np.where(matches, costs + PLAIN_MATCH * pair.plain[samples], MISMATCH)
    reward = (COSTS_BY_SIGHT if pair.by_sight else COSTS_BY_MOTION)[2]
    for side, reached in ((0, samples.start == first), (1, samples.stop == last)):
        if reached:
            shots = old.shots_at(new.seconds[samples][-side] - shifts)
            apart = np.abs(new.edges[piece.shot + side] - shifts - old.edges[shots + side])
            costs[:, -side] -= reward * (1 - apart / pair.frame_seconds).clip(0)
    costs[0] = 1.0
    return costs


def _stretches(pair: Comparison, shifts: Floats) -> Iterator[Move]:
    """Each run of samples with one shift, out to the nearest cut in either picture."""
    old, new = pair.old, pair.new
    shots, first = new.shots_at(new.seconds).tolist(), 0
    for (shot, shift), run in groupby(zip(shots, shifts.tolist(), strict=True)):
        last = first + len(list(run))
        if shift != _NEW:
            ends = []
            for side, inner, outer in ((0, first, first - 1), (1, last - 1, last)):
                edge = new.edges[shot + side]
                (old_shot,) = old.shots_at(new.seconds[inner : inner + 1] - shift)
                old_edge = old.edges[old_shot + side] + shift
                nearer = min if side else max
                if new.firsts[shot] <= outer < new.firsts[shot + 1]:
                    beyond = new.seconds[outer]
                    # Between two samples, an old cut is where the footage ends, if there is one.
                    uncut = nearer(old_edge, beyond) == beyond or shifts[outer] != _NEW
                    edge = (new.seconds[inner] + beyond) / 2 if uncut else beyond
                ends.append(round(float(nearer(edge, old_edge) - shift), 6))
            yield Move(ends[0], ends[1], round(shift, 6))
        first = last


def _merged(moves: Iterator[Move], frame_seconds: float) -> tuple[Move, ...]:
    """Join moves with the same shift, across a shot too short to have a sample."""
    merged: list[Move] = []
    for move in moves:
        if (
            merged
            and abs(move.shift_seconds - merged[-1].shift_seconds) < frame_seconds / 2
            and move.start_seconds - merged[-1].end_seconds < 1 / MOTION_RATE_HZ
        ):
            end = move.end_seconds + move.shift_seconds - merged[-1].shift_seconds
            merged[-1] = replace(merged[-1], end_seconds=round(end, 6))
        else:
            merged.append(move)
    return tuple(merged)
