"""Where an old timeline's footage is in its next version, from their clips and not their looks."""

from collections.abc import Iterator, Sequence
from math import isclose

import numpy as np

from vbgm.cue.analysis import Analysis, Shot
from vbgm.revision.recut.moves import Move, merged_moves

# Less of a shot than this is a rounding error.
_SLIVER_SECONDS = 0.002


def clip_moves(old: Analysis, new: Analysis) -> tuple[Move, ...]:
    """As `find_moves`, for two timelines. None unless they have a file in common."""
    (olds, news), moves = _by_file(old.shots, new.shots), list[Move]()
    pairs = sorted(
        ((shot, key) for key, shots in news.items() if key in olds for shot in shots),
        key=lambda pair: pair[0].start_seconds,
    )
    spans = {key: np.array([*map(_source_span, shots)]).T for key, shots in olds.items()}
    for shot, key in pairs:
        first, last = _source_span(shot)
        near = np.flatnonzero((spans[key][0] <= last) & (spans[key][1] >= first))
        latest = moves[-1].shift_seconds if moves else 0.0
        moves += _moves_into(shot, [olds[key][index] for index in near], latest)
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


def _moves_into(shot: Shot, olds: Sequence[Shot], latest_shift: float) -> Iterator[Move]:
    """Of two uses of the same footage, the longer counts, or else the one that moves least."""
    offers = []
    for was in olds:
        shared = (
            max(_source_span(was)[0], _source_span(shot)[0]),
            min(_source_span(was)[1], _source_span(shot)[1]),
        )
        (start, end), (old_start, old_end) = (
            sorted(_when(s, own) for own in shared) for s in (shot, was)
        )
        # Music cannot change its speed with a shot, so it stays with the shot's start.
        offers.append((start, start + min(end - start, old_end - old_start), start - old_start))
    offers.sort(key=lambda offer: (round(offer[0] - offer[1], 3), abs(offer[2] - latest_shift)))
    taken: list[tuple[float, float, float]] = []
    for start, end, shift in offers:
        for first, last, _ in taken:
            start, end = (
                last if first <= start < last else start,
                first if first < end <= last else end,
            )
        if end - start > _SLIVER_SECONDS:
            taken.append((start, end, shift))
    for start, end, shift in sorted(taken):
        yield Move(round(start - shift, 6), round(end - shift, 6), round(shift, 6))


def _source_span(shot: Shot) -> tuple[float, float]:
    last = shot.source_seconds + shot.speed * (shot.end_seconds - shot.start_seconds)
    return min(shot.source_seconds, last), max(shot.source_seconds, last)


def _when(shot: Shot, source_seconds: float) -> float:
    return shot.start_seconds + (source_seconds - shot.source_seconds) / shot.speed
