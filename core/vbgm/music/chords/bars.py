"""A chart's lines as bars, in the order in which its repeats and jumps play them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vbgm.music.chords.lines import COUNT
from vbgm.music.chords.words import HOLDS, SAME_BAR, words_of
from vbgm.music.repeats import Signs, playing_order
from vbgm.support.errors import InputError, LimitError
from vbgm.support.limits import MAX_BARS

_BAR_LINE = re.compile(r"((?::\s?)?\|+(?:\s?:(?!\s?\|))?)")
_GROUP_END = re.compile(r"[,;\t](?![^()]{0,40}\))| - ")
_METRE = re.compile(r"^\s*(?:\(?(?:[2-79]|12)/[248]\)?|T\d\d)(?!\S)")
_ENDING = re.compile(r"\s*(?:N|\()?([1-9](?:\.?[,+-] ?[1-9])*)(?:\.?\)|\.|(?:st|nd|rd)\b|(?!\S))")
_DIRECTION = re.compile(
    r"(?i)\(?(?:\b(?:D\. ?[CS]\.|D[CS](?= al )|Da Capo|Dal Segno)(?: al (?:Fine|Coda))?"
    r"|(?:\bTo )?(?:\bCoda\b:?|𝄌)|\bFine\b|\bSegno\b|𝄋)\)?"
)
# These stand before the bar that they mark, and the others after it.
_OPENING_MARKS = {"segno", "coda"}


@dataclass
class _Bar:
    words: list[str]
    signs: Signs = field(default_factory=Signs)


def played_bars(lines: Sequence[str]) -> list[list[str]]:
    """The symbols of each bar that is played, with a held chord written again for each stroke."""
    barred = any(sign == "|" for line in lines for sign in _BAR_LINE.findall(line))
    reader = _Reader(barred=barred)
    for line in lines:
        reader.read_line(line)
    bars = reader.finished()
    order = playing_order([bar.signs for bar in bars])
    _check_length(len(order))
    if skipped := sorted({*range(len(bars))} - {*order}):
        raise InputError(
            f"the repeats and endings never reach bar {skipped[0] + 1} of the chords; write them"
            " like |: C |1. G :|2. F |"
        )
    played: list[list[str]] = []
    for words in (bars[at].words for at in order):
        if not played and words[0] in (*HOLDS, *SAME_BAR):
            raise InputError(f"the chords start with {words[0]!r}, which has no chord to repeat")
        if len(words) == 1 and words[0] in SAME_BAR:
            played.append(played[-1])
            continue
        symbols = played[-1][-1:] if played else []
        for word in words:
            symbols.append(symbols[-1] if word in (*HOLDS, *SAME_BAR) else word)
        played.append(symbols[-len(words) :])
    return played


class _Reader:
    """Written bars so far, and the signs that wait for the next one."""

    def __init__(self, *, barred: bool) -> None:
        self._barred, self._bars, self._next = barred, list[_Bar](), Signs()
        self._line_start = 0

    def read_line(self, line: str) -> None:
        """The end of a line is a bar line."""
        pieces = _BAR_LINE.split(line)
        cells, signs = pieces[::2], ["", *pieces[1::2], ""]
        counts = [*re.finditer(COUNT, line)]
        # One count, after the last bar, is for the whole line.
        whole = (
            len(counts) == 1 and not line[counts[0].end() :].strip() and ":" not in "".join(signs)
        )
        if whole:
            cells[-1] = re.sub(COUNT, "", cells[-1])
        start = len(self._bars)
        for before, cell, after in zip(signs, cells, signs[1:], strict=False):
            self._next.starts_repeat |= before.endswith(":")
            self._read_cell(cell, before, after)
            if after.startswith(":") and self._bars:
                self._bars[-1].signs.plays = self._bars[-1].signs.plays or 2
        self._line_start = start if len(self._bars) > start else self._line_start
        if whole and self._bars and len(self._bars) == start and self._bars[-1].signs.plays:
            self._bars[-1].signs.plays = _times(counts[0])
        elif whole:
            self._again(self._line_start, _times(counts[0]))

    def finished(self) -> list[_Bar]:
        """A numbered ending lasts until its repeat sign."""
        bars, opened = self._bars, None
        for at, bar in enumerate(bars):
            opened = at if bar.signs.passes else None if bar.signs.starts_repeat else opened
            if bar.signs.plays and opened is not None:
                for each in bars[opened : at + 1]:
                    each.signs.passes = bars[opened].signs.passes
                opened = None
        starts = [at for at, bar in enumerate(bars) if bar.signs.starts_repeat]
        for start, end in zip(starts, [*starts[1:], len(bars)], strict=False):
            if not any(bar.signs.plays for bar in bars[start:end]):
                raise InputError(
                    f"the repeat that starts at bar {start + 1} of the chords has no :|"
                )
        marks = {mark for bar in bars for mark in bar.signs.marks}
        if "dalsegno" in marks and "segno" not in marks:
            raise InputError("the chords have a D.S., but no bar is marked Segno")
        return bars

    def _read_cell(self, cell: str, before: str, after: str) -> None:
        text, directed = _DIRECTION.sub(" ", _METRE.sub("", cell)), Signs()
        for words in _DIRECTION.findall(cell):
            directed.read_words(words)
        marks = directed.marks
        self._next.marks |= marks & _OPENING_MARKS
        if (before or after) and (ending := _ENDING.match(text)):
            numbers = [int(each) for each in re.findall(r"\d", ending[1])]
            passes = range(numbers[0], numbers[-1] + 1) if "-" in ending[1] else numbers
            self._next.passes, text = frozenset(passes), text[ending.end() :]
        count = re.search(COUNT, text)
        if count and before.startswith(":") and not text[: count.start()].strip() and self._bars:
            self._bars[-1].signs.plays, text = _times(count), text[count.end() :]
        count = re.search(rf"{COUNT}\s*$", text) if after.startswith(":") else None
        if text == cell and not cell.strip():
            self._read_empty(cell, before, after)
        else:
            self._read_chords(text[: count.start()] if count else text, alone=not (before or after))
        if self._bars:
            self._bars[-1].signs.marks |= marks - _OPENING_MARKS
            if count:
                self._bars[-1].signs.plays = _times(count)

    def _read_empty(self, cell: str, before: str, after: str) -> None:
        """A bar that is left blank holds its chord, but a space may only part two bar lines."""
        if not (before and after and self._bars) or before.startswith(":") or after.endswith(":"):
            return
        if len(cell) > 1 and before != "||":
            self._add(["/"])
        elif before == after == "|":
            raise InputError(
                f"the '| |' after bar {len(self._bars)} of the chords could be a bar or a double"
                " bar line; write % in a bar that repeats, or take one line out"
            )

    def _read_chords(self, text: str, *, alone: bool) -> None:
        if self._barred:
            if count := re.search(COUNT, text):
                raise InputError(
                    f"it is not clear what {count[0]!r} repeats; put |: and :| round it"
                )
            words = words_of(text)
            if alone and len(words) > 1:
                raise InputError(
                    f"the line {text.strip()[:40]!r} could be one bar or several, since other lines"
                    " have bar lines; put | round each bar"
                )
            return self._add(words)
        at = 0
        for count in re.finditer(COUNT, text):
            self._read_chords(text[at : count.start()], alone=alone)
            self._again(len(self._bars) - 1, _times(count))
            at = count.end()
        for word in _one_a_bar(words_of(text[at:]), text):
            self._add([word])
        return None

    def _add(self, words: list[str]) -> None:
        if words:
            self._bars.append(_Bar(words, self._next))
            self._next = Signs()
            _check_length(len(self._bars))

    def _again(self, start: int, times: int) -> None:
        passage = self._bars[start:]
        _check_length(len(self._bars) + len(passage) * (times - 1))
        self._bars += [replace(bar, signs=Signs()) for _ in range(times - 1) for bar in passage]


def _one_a_bar(words: Sequence[str], text: str) -> list[str]:
    """With no bar lines, strokes may part the chords, or count out bars that are all alike."""
    chords = [word for word in words if word not in HOLDS]
    sizes = [sum(each not in HOLDS for each in words_of(group)) for group in _GROUP_END.split(text)]
    # In "C G, Am F" the commas may be bar lines.
    grouped = max(sizes) == 2 and sum(map(bool, sizes)) > 1
    pattern = "".join(word if word in HOLDS else "c" for word in words)
    parted = re.fullmatch(r"-?(c-?)*|(c/){2,}c|(c--)+c", pattern)
    if grouped or not (parted or re.fullmatch(r"(c[^c]{2,3})\1*", pattern)):
        raise InputError(
            f"it is not clear how long each chord of {text.strip()[:40]!r} lasts; put | round each"
            " bar, as in | C / G / | Am |"
        )
    return chords


def _times(count: re.Match[str]) -> int:
    if not (times := int(count[1] or count[2])):
        raise InputError(f"{count[0].strip()!r} would play nothing; take those chords out")
    return times


def _check_length(bar_count: int) -> None:
    if bar_count > MAX_BARS:
        raise LimitError(f"the chords last more than {MAX_BARS} bars, the limit")
