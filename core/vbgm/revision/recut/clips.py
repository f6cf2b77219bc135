"""Where an old timeline's footage is in its next version, from their clips and not their looks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import isclose

import numpy as np

from vbgm.cue.analysis import Analysis, Shot
from vbgm.revision.recut.moves import Move, merged_moves

# Less of a shot than this is a rounding error.
_SLIVER_SECONDS = 0.002
# This bounds the work for a new shot whose footage the old edit used over and over.
_MAX_USES = 200


def clip_moves(old: Analysis, new: Analysis) -> tuple[Move, ...]:
    """As `find_moves`, for two timelines. None unless they have a file in common."""
    (olds, news), moves = _by_file(old.shots, new.shots), list[Move]()
    pairs = sorted(
        ((shot, key) for key, shots in news.items() if key in olds for shot in shots),
        key=lambda pair: pair[0].start_seconds,
    )
    facts = {
        key: np.array([(*_source_span(each), _when(each, 0), each.speed) for each in shots]).T
        for key, shots in olds.items()
    }
    for shot, key in pairs:
        (first, last), (firsts, lasts, zeros, speeds) = _source_span(shot), facts[key]
        shared = (np.minimum(lasts, last) - np.maximum(firsts, first)).round(3)
        # Of two uses of the same footage, the longer counts, or else the one that moves least.
        shifts = _when(shot, first) - zeros - first / speeds
        order = np.lexsort((np.abs(shifts - (moves[-1].shift_seconds if moves else 0)), -shared))
        moves += _moves_into(shot, (olds[key][index] for index in order[shared[order] > 0]))
    return merged_moves(moves, 1 / (new.frame_rate or 1e9))


def retimed_shift(old: Sequence[Shot], new: Sequence[Shot], seconds: float) -> float | None:
    """How far a moment has moved, if its footage now plays only at another speed."""
    olds, news = _by_file(old, new)
    for key, shots in olds.items():
        for was in (each for each in shots if each.start_seconds <= seconds < each.end_seconds):
            own = was.source_seconds + was.speed * (seconds - was.start_seconds)
            shown = [s for s in news.get(key, ()) if _source_span(s)[0] <= own < _source_span(s)[1]]
            if shown and not any(isclose(each.speed, was.speed, rel_tol=1e-6) for each in shown):
                return _when(shown[0], own) - seconds
    return None


def _by_file(*versions: Sequence[Shot]) -> list[dict[tuple[str, str], list[Shot]]]:
    """A file goes by its name, unless a version has two of that name. So media may be moved."""
    twice = set()
    for shots in versions:
        folders = {shot.source: shot.folder for shot in shots}
        twice |= {shot.source for shot in shots if shot.folder != folders[shot.source]}
    grouped: list[dict[tuple[str, str], list[Shot]]] = [{} for _ in versions]
    for groups, shots in zip(grouped, versions, strict=True):
        for shot in (each for each in shots if each.speed):
            groups.setdefault((shot.source, shot.folder * (shot.source in twice)), []).append(shot)
    return grouped


def _moves_into(shot: Shot, olds: Iterable[Shot]) -> Iterator[Move]:
    """Each old shot in turn takes what it has of a new one, and no earlier one has taken."""
    taken: list[tuple[float, float, float]] = []
    left = shot.end_seconds - shot.start_seconds
    for was in islice(olds, _MAX_USES):
        firsts, lasts = zip(*map(_source_span, (was, shot)), strict=True)
        (start, end), (old_start, old_end) = (
            sorted(_when(each, own) for own in (max(firsts), min(lasts))) for each in (shot, was)
        )
        # Music cannot change its speed with a shot, so it stays with the shot's start.
        end, shift = min(end, start + old_end - old_start), start - old_start
        for first, last, _ in taken:
            start, end = (
                last if first <= start < last else start,
                first if first < end <= last else end,
            )
        if end - start > _SLIVER_SECONDS:
            taken.append((start, end, shift))
            if (left := left - end + start) < _SLIVER_SECONDS:
                break
    for start, end, shift in sorted(taken):
        yield Move(round(start - shift, 6), round(end - shift, 6), round(shift, 6))


def _source_span(shot: Shot) -> tuple[float, float]:
    last = shot.source_seconds + shot.speed * (shot.end_seconds - shot.start_seconds)
    return min(shot.source_seconds, last), max(shot.source_seconds, last)


def _when(shot: Shot, source_seconds: float) -> float:
    return shot.start_seconds + (source_seconds - shot.source_seconds) / shot.speed
