"""The order in which a score's bars are played."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vbgm.support.errors import LimitError

# Some hours of music.
MAX_PLAYED_BARS = 20_000


@dataclass
class Signs:
    """The repeat signs and jumps of one bar."""

    starts_repeat: bool = False
    plays: int = 0
    """How often the passage that ends with this bar is played; 0 if no repeat ends here."""
    passes: frozenset[int] = frozenset()
    """The passes, from 1, on which this bar of a numbered ending is played."""
    marks: set[str] = field(default_factory=set)
    """Any of MusicXML's segno, coda, dacapo, dalsegno, tocoda and fine."""


def playing_order(bars: Sequence[Signs]) -> list[int]:
    """Indices of bars. After a D.C. or D.S. nothing is repeated, and last endings are taken."""
    order: list[int] = []
    at, start, lap, jumped = 0, 0, 1, False
    while at < len(bars):
        bar = bars[at]
        after_endings = at > 0 and bars[at - 1].passes and not bar.passes
        if (bar.starts_repeat or after_endings) and at != start:
            start, lap = at, 1
        if bar.passes and (_last_pass(bars, at) if jumped else lap) not in bar.passes:
            at += 1
            continue
        order.append(at)
        if len(order) > MAX_PLAYED_BARS:
            raise LimitError(f"it plays more than {MAX_PLAYED_BARS} bars, the limit")
        if jumped and "fine" in bar.marks:
            break
        if jumped and "tocoda" in bar.marks:
            at = _find(bars, "coda", at + 1, at + 1)
        elif bar.plays and not jumped and (lap < bar.plays or bar.passes):
            at, lap = start, lap + 1
        elif not jumped and bar.marks & {"dacapo", "dalsegno"}:
            at, jumped = _find(bars, "segno", 0, 0) if "dalsegno" in bar.marks else 0, True
        else:
            at += 1
            if bar.plays:
                start, lap = at, 1
    return order


def _last_pass(bars: Sequence[Signs], at: int) -> int:
    """Of the endings from this one on."""
    while at + 1 < len(bars) and bars[at + 1].passes:
        at += 1
    return max(bars[at].passes)


def _find(bars: Sequence[Signs], mark: str, first: int, otherwise: int) -> int:
    return next((at for at in range(first, len(bars)) if mark in bars[at].marks), otherwise)
