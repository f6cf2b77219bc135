"""The order in which a score's bars are played."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vbgm.support.errors import LimitError

# Some hours of music.
MAX_PLAYED_BARS = 20_000
_JUMPS = frozenset({"dacapo", "dalsegno"})
# Signs as Unicode and as music fonts (SMuFL) have them in text.
_SIGNS = str.maketrans(
    {"\U0001d10b": "segno", "\ue047": "segno", "\U0001d10c": "coda", "\ue048": "coda"}
    | {"⊕": "coda", "\U0001d10a": "dc", "\ue046": "dc", "\U0001d109": "ds", "\ue045": "ds"}
    | {"\u00d7": "x"}
)
_AIM = r"(?:(?:al|alla|a|to)(?:\d(?:st|nd|rd|th)?end(?:ing)?|(?P<aim>fine?|coda)|$)\w*)?"
_REPEATING = r"(?:(?:con|with|senza|no|without)rep\w*)?"
# Each is the whole of a text, once its spaces and punctuation are gone.
_WORDS = {
    "dacapo": re.compile(rf"(?:dc|dacapo){_REPEATING}{_AIM}{_REPEATING}"),
    "dalsegno": re.compile(rf"(?:ds|dalsegno)(?:segno)?{_REPEATING}{_AIM}{_REPEATING}"),
    "tocoda": re.compile(r"(?:to|goto|al|alla|da)(?:the)?(?:coda)+"),
    "coda": re.compile(r"(?:coda)+"),
    "segno": re.compile(r"segno"),
    "fine": re.compile(r"fine?"),
}
_TIMES = re.compile(r"(?:play|repeat)?(?:x([2-9])|([2-9])(?:x|times))")


@dataclass
class Signs:
    """The repeat signs and jumps of one bar."""

    starts_repeat: bool = False
    plays: int = 0
    """How often the passage that ends with this bar is played; 0 if no repeat ends here."""
    passes: frozenset[int] = frozenset()
    """The passes, from 1, on which this bar of a numbered ending is played."""
    marks: set[str] = field(default_factory=set)
    """Any of MusicXML's segno, coda, dacapo, dalsegno, tocoda and fine. A jump may also have
    "al fine" or "al coda", and "repeats" if those are taken again."""
    times: int = 0
    """How often words such as "3x" say that the passage around this bar is played."""

    def read_words(self, text: str) -> None:
        """Add what a text such as "D.S. al Coda" says. Any other text says nothing."""
        words = re.sub(r"[\W_]", "", text[:80].translate(_SIGNS).lower())
        for mark, pattern in _WORDS.items():
            if found := pattern.fullmatch(words):
                self.marks.add(mark)
                if aim := found.groupdict().get("aim"):
                    self.marks.add("al coda" if aim == "coda" else "al fine")
                if re.search("(con|with)rep", words):
                    self.marks.add("repeats")
        if found := _TIMES.fullmatch(words):
            self.times = int(found[1] or found[2])


def playing_order(written: Sequence[Signs]) -> list[int]:
    """Indices of bars. After a D.C. or D.S. nothing is repeated, and last endings are taken."""
    bars = _with_coda(written)
    order: list[int] = []
    at, start, lap, times = 0, 0, 1, 0
    # The marks of the jump that is being followed, and the bars whose jumps have been taken.
    jump, taken = set[str](), set[int]()
    while at < len(bars):
        bar, repeats = bars[at], not jump or "repeats" in jump
        after_endings = at > 0 and bars[at - 1].passes and not bar.passes
        if (bar.starts_repeat or after_endings) and at != start:
            start, lap, times = at, 1, 0
        if bar.passes and not (lap in bar.passes if repeats else _is_last_ending(bars, at)):
            at += 1
            continue
        order.append(at)
        if len(order) > MAX_PLAYED_BARS:
            raise LimitError(f"it plays more than {MAX_PLAYED_BARS} bars, the limit")
        times = bar.times or times
        if bar.plays and repeats and (lap < max(bar.plays, times) or bar.passes):
            at, lap = start, lap + 1
        elif jump and "fine" in bar.marks and "al coda" not in jump:
            break
        elif jump and "tocoda" in bar.marks and "al fine" not in jump:
            at = start = _find(bars, "coda", at + 1, at + 1)
            jump, lap, times = set(), 1, 0
        elif bar.marks & _JUMPS and at not in taken:
            taken.add(at)
            at = start = _find(bars[: at + 1], "segno", 0, 0) if "dalsegno" in bar.marks else 0
            jump, lap, times = bar.marks, 1, 0
        else:
            # Past its own bar, a jump is done with, and what follows is new.
            jump = set() if jump is bar.marks else jump
            at += 1
            if bar.plays and not bar.passes:
                start, lap, times = at, 1, 0
    return order


def with_whole_endings(written: Sequence[Signs]) -> list[Signs]:
    """An ending lasts until the next, however short its bracket, and ends with a repeat sign."""
    bars = list(map(replace, written))
    last = None
    for at, bar in enumerate(bars):
        if bar.passes and last is not None and min(bar.passes) > min(bars[last].passes):
            between = bars[last + 1 : at]
            closed = any(each.plays for each in bars[last:at])
            if not any(each.starts_repeat for each in between) and (
                not closed or bars[at - 1].plays
            ):
                for each in between:
                    each.passes = bars[last].passes
                if not bars[at - 1].marks & (_JUMPS | {"fine", "tocoda"}):
                    bars[at - 1].plays = bars[at - 1].plays or 2
        last = at if bar.passes else last
    return bars


def _with_coda(written: Sequence[Signs]) -> list[Signs]:
    """One sign serves for "to coda" and for the coda: it is the first if the jump comes later."""
    bars = [replace(bar, marks=set(bar.marks)) for bar in written]
    jump = max((at for at, bar in enumerate(bars) if bar.marks & _JUMPS), default=-1)
    for bar in bars[: jump + 1]:
        if "coda" in bar.marks:
            bar.marks.remove("coda")
            bar.marks |= {"tocoda"} if not bar.marks & _JUMPS else set()
    if 0 <= jump < len(bars) - 1 and not any("coda" in bar.marks for bar in bars):
        bars[jump + 1].marks.add("coda")
    return bars


def _is_last_ending(bars: Sequence[Signs], at: int) -> bool:
    """Whether a bar's ending leads on, and not back by a repeat sign."""
    passes = bars[at].passes
    while not bars[at].plays and at + 1 < len(bars) and bars[at + 1].passes == passes:
        at += 1
    later = bars[at + 1].passes if at + 1 < len(bars) else ()
    return not bars[at].plays and (not later or bool(bars[at].marks & {"fine", "tocoda"}))


def _find(bars: Sequence[Signs], mark: str, first: int, otherwise: int) -> int:
    return next((at for at in range(first, len(bars)) if mark in bars[at].marks), otherwise)
