"""Where an old picture's footage is in a re-cut of it.

1. The new picture is divided into pieces: its shots, and a few seconds at a time of long ones.
2. Each piece proposes shifts: to where its samples have their nearest likenesses in the old
   picture, and those that put its shot's first or last frame on an old cut.
3. Viterbi's algorithm gives each sample one of those shifts, or none. Changing the shift costs
   little at a cut and much inside a shot, and a cut that falls on an old cut earns a reward.

The pictures are compared by their fingerprints, which is quick, and enough for one that was only
cut again. One that was also reframed or graded is compared by its detail or, if the cue has none,
by its rhythm. `likeness` has the three.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis
from vbgm.revision.recut.likeness.comparison import MISMATCH, Comparison, Piece
from vbgm.revision.recut.likeness.details import DetailComparison
from vbgm.revision.recut.likeness.rhythms import RhythmComparison
from vbgm.revision.recut.likeness.traces import TraceComparison, both_have_fingerprints
from vbgm.support.arrays import Floats

# These bound the work for each piece.
PROPOSALS, CARRIED = 4, 6
# The most that the picture's own start or end earns for falling on an old cut.
END_REWARD = 0.5
# With the first share found exactly by its fingerprint, a picture needs no closer look. With the
# second, only some of its shots can have been altered.
ONLY_CUT_SHARE, UNALTERED_SHARE = 0.97, 0.5
# What is found by detail or by rhythm is used if it is this many times what the fingerprint finds.
# Detail is the surer, unless the picture has next to no edges. Rhythm is the least sure.
DETAIL_SHARE, RHYTHM_SHARE = 0.7, 1.25
# The shift of footage that the old picture does not have.
_NEW = 1e9


@dataclass(frozen=True)
class Move:
    """A stretch of the old picture, and what to add to its times to get those in the new one."""

    start_seconds: float
    end_seconds: float
    shift_seconds: float


def find_moves(old: Analysis, new: Analysis) -> tuple[Move, ...]:
    """The footage that two pictures share, in order of new time and not overlapping in it.

    Moves that touch and have the same shift are one. Footage that is shown twice has two moves.
    """
    if not (old.motion and new.motion):
        return ()
    strict = TraceComparison(old, new)
    shifts = _shifts(strict)
    if (exact := strict.exact_share(shifts)) < ONLY_CUT_SHARE:
        if not (old.detail and new.detail):
            shifts = _with_rhythm(old, new, shifts)
        elif exact >= UNALTERED_SHARE:
            shifts = _filled(strict, shifts, _shifts(DetailComparison(old, new)))
        elif _found(by_detail := _shifts(DetailComparison(old, new))) >= DETAIL_SHARE * _found(
            shifts
        ):
            shifts = by_detail
    moves = _stretches(strict, np.nan_to_num(shifts, nan=_NEW))
    return merged_moves(moves, max(strict.frame_seconds, 1 / (old.frame_rate or 1e9)))


def _with_rhythm(old: Analysis, new: Analysis, shifts: Floats) -> Floats:
    by_rhythm = _shifts(RhythmComparison(old, new))
    if _found(by_rhythm) > RHYTHM_SHARE * _found(shifts):
        return by_rhythm
    # A fingerprint can tell that a shot is new, and motion alone cannot.
    missed = np.isnan(shifts) & (not both_have_fingerprints(old, new))
    return np.where(missed, by_rhythm, shifts)


def _filled(pair: Comparison, shifts: Floats, others: Floats) -> Floats:
    """The shifts, with the others for shots that have none, or that a caption covers in part."""
    filled = shifts.copy()
    for first, last in pairwise(pair.new.firsts):
        own, other = shifts[first:last], others[first:last]
        if len(known := np.unique(own[~np.isnan(own)])):
            apart = np.abs(other[:, None] - known)
            agrees = apart.min(axis=1) < 1 / MOTION_RATE_HZ
            other = np.where(agrees, known[apart.argmin(axis=1)], np.nan)
        filled[first:last] = np.where(np.isnan(own), other, own)
    return filled


def _found(shifts: Floats) -> int:
    return int(np.sum(~np.isnan(shifts)))


def _shifts(pair: Comparison) -> Floats:
    """Each new sample's shift, or NaN for footage that the old picture does not have."""
    # A shift that only shows itself late in a still shot has to be known at the shot's start too.
    _, from_later = _sweep(pair, list(_proposals(pair)), -1)
    shifts, _ = _sweep(pair, from_later, 1)
    return pair.believed(np.where(shifts == _NEW, np.nan, shifts))


def _proposals(pair: Comparison) -> Iterator[Floats]:
    """The shifts worth trying for each piece."""
    nearest = pair.nearest_seconds(PROPOSALS)
    old, new, frame = pair.old, pair.new, pair.frame_seconds
    lengths = np.diff(old.edges)
    by_length = np.argsort(lengths)
    reach = min(round(1 / MOTION_RATE_HZ / frame), 12)
    for piece in pair.pieces:
        seconds = new.seconds[piece.samples]
        votes = np.round((seconds[:, None] - nearest[piece.samples]) * MOTION_RATE_HZ)
        weights = np.broadcast_to(1 / np.arange(1, votes.shape[1] + 1), votes.shape)
        steps, voted = np.unique(votes, return_inverse=True)
        rough = steps[np.argsort(-np.bincount(voted.ravel(), weights.ravel()))[:PROPOSALS]]
        near = rough[:, None] + np.linspace(-1, 1, 2 * reach + 1)
        trials = np.round(near / MOTION_RATE_HZ / frame) * frame
        misfit = pair.misfits(piece.samples, trials.ravel())[0].sum(axis=1).reshape(trials.shape)
        fitted = trials[np.arange(len(trials)), misfit.argmin(axis=1)]

        start, end = new.edges[piece.shot : piece.shot + 2]
        place = np.searchsorted(lengths, end - start, sorter=by_length)
        as_long = by_length[max(place - PROPOSALS, 0) : place + PROPOSALS]
        shots = np.append(old.shots_at(seconds.mean() - fitted), as_long)
        yield np.concatenate([[0.0], start - old.edges[shots], end - old.edges[shots + 1], fitted])


def _sweep(
    pair: Comparison, proposals: Sequence[Floats], direction: int
) -> tuple[Floats, list[Floats]]:
    """The cheapest shift for each sample, and each piece's shifts with those carried into it."""
    inside, at_cut = pair.costs.inside_shot, pair.costs.at_cut
    # The picture is taken to be unchanged until it shows otherwise.
    shifts, totals, shot = np.array([_NEW, 0.0]), np.array([0.0, -0.01]), None
    tried, steps = [], []
    for piece, proposed in list(zip(pair.pieces, proposals, strict=True))[::direction]:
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


def _costs(pair: Comparison, piece: Piece, shifts: Floats) -> Floats:
    """The cost of each shift at each of a piece's samples. The first shift is `_NEW`."""
    samples, old, new = piece.samples, pair.old, pair.new
    misfit, doubt = pair.misfits(samples, shifts)
    misfit -= misfit.min(axis=0)
    first, last = new.firsts[piece.shot : piece.shot + 2]
    # However long the shot, the second term is too small to do more than break a tie.
    costs = (misfit - np.log(pair.costs.tied_errors)).clip(0, 1.5) + misfit / (last - first)
    costs = np.where(doubt < MISMATCH, costs + doubt, MISMATCH)
    for side, reached in ((0, samples.start == first), (1, samples.stop == last)):
        if reached:
            shots = old.shots_at(new.seconds[samples][-side] - shifts)
            apart = np.abs(new.edges[piece.shot + side] - shifts - old.edges[shots + side])
            # A version often starts or stops in the middle of a shot.
            outer = piece.shot + side in (0, len(new.edges) - 1)
            reward = min(pair.costs.cut_reward, END_REWARD) if outer else pair.costs.cut_reward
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


def merged_moves(moves: Iterable[Move], frame_seconds: float) -> tuple[Move, ...]:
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
