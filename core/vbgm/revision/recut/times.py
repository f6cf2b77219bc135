"""Hits and scenes, moved with their shots when the picture is cut again."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import A_DAY_SECONDS, Hit, Scene
from vbgm.cue.scenes import span_of, with_ends
from vbgm.revision.recut.clips import clip_moves, retimed_shift
from vbgm.revision.recut.moves import Move, find_moves
from vbgm.spotting.tempo.bar_grid import EARLY_ENDING_RING_SECONDS

# A time this near a cut was put on that cut: about half a frame.
_EDGE_SECONDS = 0.02
# Less of a scene than this is not worth keeping.
MIN_LEFT_SECONDS = 0.3
_NOTHING_FOUND = (
    "None of the old picture's shots was found in this one, so nothing has moved with them:"
    " check the times of hits, scenes and locks"
)


class Recut:
    """How times of an old picture are found in a new one."""

    def __init__(self, old: Analysis, new: Analysis) -> None:
        self._old_end, self._new_end = old.duration_seconds, new.duration_seconds
        self._old_cuts = [cut.seconds for cut in old.cuts]
        self._shots = (old.shots, new.shots)
        found = () if old == new else clip_moves(old, new) or find_moves(old, new)
        self.shots_moved = bool(found)
        """False for the same picture, and where there are no shared shots to go by."""
        lost = old != new and old.motion and new.motion and not found
        self.remarks = [_NOTHING_FOUND] if lost else []
        """What the user is told of the search."""
        self.moves = found or (Move(0, A_DAY_SECONDS, 0),)
        cuts = [0.0, *(cut.seconds for cut in new.cuts), A_DAY_SECONDS]
        starts = [move.start_seconds + move.shift_seconds for move in self.moves]
        ends = [move.end_seconds + move.shift_seconds for move in self.moves]
        # A shot that has been given a longer head or tail has new footage there, which is its own.
        self._heads, self._tails = [], []
        for start, end, before, after in zip(
            starts, ends, [0.0, *ends], [*starts[1:], A_DAY_SECONDS], strict=False
        ):
            head = cuts[bisect_right(cuts, start + _EDGE_SECONDS) - 1]
            tail = cuts[bisect_left(cuts, end - _EDGE_SECONDS)]
            self._heads.append(head if head >= before - _EDGE_SECONDS else start)
            self._tails.append(min(tail, after))

    def shift_over(self, start_seconds: float, end_seconds: float) -> float | None:
        """How far a span has moved, if its footage is still there in one piece."""
        end = min(end_seconds, self._old_end)
        shifts = (
            move.shift_seconds
            for move in self.moves
            if move.start_seconds - _EDGE_SECONDS <= start_seconds
            and end <= move.end_seconds + _EDGE_SECONDS
        )
        return next(shifts, None)

    def spans(self, start_seconds: float, end_seconds: float) -> list[tuple[float, float]]:
        """Where a span's footage is now. New shots between two pieces of it belong to it."""
        found: list[tuple[float, float]] = []
        joined = False
        for move, head, tail in zip(self.moves, self._heads, self._tails, strict=True):
            first, last = max(start_seconds, move.start_seconds), min(end_seconds, move.end_seconds)
            if shared := last - first > 2 * _EDGE_SECONDS:
                whole_head = start_seconds <= move.start_seconds + _EDGE_SECONDS
                whole_tail = end_seconds >= move.end_seconds - _EDGE_SECONDS
                first = head if whole_head else first + move.shift_seconds
                last = tail if whole_tail else last + move.shift_seconds
                found.append((found.pop()[0] if joined else first, last))
            joined = shared
        return found

    def edges(self, start_seconds: float, end_seconds: float) -> tuple[float | None, float | None]:
        """Where the first and the last of a span's footage are now, or None if it is all gone.

        If those two have changed places, the edges are those that take in all of its footage.
        """
        shown = [
            (max(start_seconds, move.start_seconds), min(end_seconds, move.end_seconds))
            for move in self.moves
        ]
        left = [span for span in shown if span[1] - span[0] > 2 * _EDGE_SECONDS]
        if not left:
            return None, None
        first = self.spans(*min(left))[0][0]
        last = self.spans(*max(left, key=lambda span: span[1]))[-1][1]
        if last <= first and start_seconds > 0 and end_seconds < self._old_end:
            whole = self.spans(start_seconds, end_seconds)
            first, last = whole[0][0], whole[-1][1]
        return round(first, 6), round(min(last, self._new_end), 6)

    def hit(self, hit: Hit) -> Hit | None:
        """A hit at its new time, or None if its shot is gone. One on a cut stays on that cut."""
        if not self.shots_moved:
            return self._ending(hit) if hit.kind == "end" else hit
        if not 0 <= hit.seconds < self._old_end:
            return hit
        cuts = [*self._old_cuts, self._old_end]
        at = bisect_left(cuts, hit.seconds - _EDGE_SECONDS)
        if at + 1 < len(cuts) and cuts[at] <= hit.seconds + _EDGE_SECONDS:
            starts = [first + hit.seconds - cuts[at] for first, _ in self.spans(*cuts[at : at + 2])]
        else:
            shift = retimed_shift(*self._shots, hit.seconds)
            if shift is None:
                shift = self.shift_over(hit.seconds, hit.seconds + _EDGE_SECONDS)
            starts = [] if shift is None else [hit.seconds + shift]
        return replace(hit, seconds=round(starts[0], 6)) if starts else None

    def _ending(self, hit: Hit) -> Hit:
        """An "end" hit stays as far from the end, but a cut-down shrinks a long silence with it."""
        tail = self._old_end - hit.seconds
        tail = min(tail, max(tail * self._new_end / self._old_end, EARLY_ENDING_RING_SECONDS))
        fits = self._new_end != self._old_end and tail < self._new_end
        return replace(hit, seconds=self._new_end - tail) if fits else hit

    def scenes(self, scenes: Sequence[Scene]) -> list[tuple[Scene, ...]]:
        """What is left of each scene, in as many pieces as its footage now has."""
        if not self.shots_moved:
            return [(scene,) for scene in scenes]
        return [
            tuple(
                replace(scene, start_seconds=first, end_seconds=last)
                for first, last in self.spans(*span_of(scene))
                if min(last, self._new_end) - first >= MIN_LEFT_SECONDS
            )
            for scene in with_ends(scenes)
        ]
