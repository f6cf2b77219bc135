"""Hit lists in text: one time a line, or a table as REAPER, Premiere or a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.cue.brief import HIT_KINDS, Hit
from vbgm.cue.errors import InputError
from vbgm.hits.times import Clock

# Column titles, the most telling first. REAPER has "Start" and Premiere "In".
_TIME_TITLES = (
    "time",
    "timecode",
    "tc",
    "seconds",
    "start",
    "in",
    "record in",
    "position",
    "hit",
    "hit point",
)
_KIND_TITLES = ("kind", "type", "hit type", "action")
_NAME_TITLES = (
    "name",
    "marker name",
    "label",
    "title",
    "description",
    "comment",
    "notes",
    "note",
    "event",
)
_TIME = r"\d\d?[:;]\d\d[:;]\d\d[:;]\d\d+|\d[\d:]*(?:[.,]\d+)?(?:E[+-]\d\d)?|\.\d+"
_PLAIN_LINE = re.compile(rf"({_TIME})(?:\s*s(?:ec)?\b)?(?:$|[\s=,;|]+(.*))")
# A spreadsheet's errors, such as #N/A and #REF!, are no comments: a hit is missing there.
_COMMENT = re.compile(r"//|#(?!N/A|[A-Z/0]+[!?]|##+$)")
_DROP_FRAME = re.compile(r"(?<![\d;:])(\d\d[:;]\d\d[:;]\d\d;\d\d)(?![\d:])")


@dataclass(frozen=True)
class _Entry:
    line: int
    time: str
    kind: str
    name: str


def hit_named(seconds: float, name: str, kind: str = "") -> Hit:
    """A hit from a marker. Without a `kind`, a name such as "stop" or "end: logo" gives it."""
    word, _, rest = (part.strip() for part in name.partition(":"))
    if not kind and word.lower() in HIT_KINDS:
        return Hit(seconds, word, rest)
    return Hit(seconds, kind or "accent", name.strip())


def parse_typed_hits(texts: Sequence[str], clock: Clock) -> list[Hit]:
    """Hits from ``TIME`` or ``TIME=KIND``."""
    pairs = [text.partition("=")[::2] for text in texts]
    times = clock.from_first_frame([time for time, _ in pairs])
    return [Hit(seconds, kind or "accent") for seconds, (_, kind) in zip(times, pairs, strict=True)]


def parse_hit_list(text: str, clock: Clock) -> list[Hit]:
    """The hits of a list. A line that cannot be read is an error that names it."""
    entries = _table_entries(text)
    if entries is None:
        entries = _plain_entries(text)
    for entry in entries:
        try:
            if re.fullmatch(r"\d+\.\d+\.\d+", entry.time):
                raise InputError(
                    f"{entry.time} is in bars and beats;"
                    " export with the ruler in seconds or timecode"
                )
            hit_named(clock.seconds(entry.time), entry.name, entry.kind)
        except InputError as error:
            raise InputError(f"line {entry.line}: {error}") from error
    times = clock.from_first_frame([entry.time for entry in entries])
    return [hit_named(seconds, e.name, e.kind) for seconds, e in zip(times, entries, strict=True)]


def _table_entries(text: str) -> list[_Entry] | None:
    """The rows under the first row that has a title for time; None if there is no such row."""
    lines = text.splitlines(keepends=True)
    for skipped, line in enumerate(lines):
        if _PLAIN_LINE.fullmatch(line.strip()):
            return None
        for delimiter in "\t;,|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            titles = [
                re.sub(r"\s*[(\[].*", "", " ".join(cell.lower().replace("_", " ").split()))
                for cell in cells
            ]
            if len(titles) > 1 and not set(titles).isdisjoint(_TIME_TITLES):
                return _rows("".join(lines[skipped + 1 :]), skipped + 1, titles, delimiter)
    return None


def _rows(body: str, lines_before: int, titles: list[str], delimiter: str) -> list[_Entry]:
    if delimiter == ";":
        body = re.sub(f'(?<!"){_DROP_FRAME.pattern}(?!")', r'"\1"', body)
    reader = csv.reader(io.StringIO(body, newline=None), delimiter=delimiter, skipinitialspace=True)
    entries = []
    for cells in reader:
        line = lines_before + reader.line_num
        row = dict(zip(titles, map(str.strip, cells), strict=False))
        if not any(map(str.strip, cells)) or _COMMENT.match(cells[0].strip()):
            continue
        time_title = next(title for title in _TIME_TITLES if title in titles)
        after = cells[titles.index(time_title) + 1 :][:1]
        split = row.get(time_title, "").replace(":", "").isdigit() and after and after[0].isdigit()
        if any(map(str.strip, cells[len(titles) :])) and split:
            raise InputError(
                f"line {line}: it has more cells than there are titles;"
                " put a time with a decimal comma in quotes"
            )
        kind = next((row[title] for title in _KIND_TITLES if row.get(title)), "")
        name = next((row[title] for title in _NAME_TITLES if row.get(title)), "")
        entries.append(_Entry(line, row.get(time_title, ""), kind, name))
    return entries


def _plain_entries(text: str) -> list[_Entry]:
    """Lines of a time, then a kind and a name if wanted. Words above the first are titles."""
    entries: list[_Entry] = []
    for number, raw in enumerate(text.splitlines(), start=1):
        line = raw.replace('"', "").strip().strip(",;|\t ")
        match = _PLAIN_LINE.fullmatch(line)
        title = not entries and not re.search(r"\d[.,:]\d|^-?\d+\w?$|^#", line)
        if not line or _COMMENT.match(line) or (not match and title):
            continue
        if not match:
            raise InputError(f"line {number}: {line[:40]!r} does not start with a time")
        rest = match[2] or ""
        if re.match(rf"({_TIME})($|[,;|\t]|\s+\d)", rest):
            raise InputError(
                f"line {number}: it has more than one number;"
                " put one time on a line, or give the columns titles"
            )
        word, *name = re.split(r"[\s,;|:]+", rest, maxsplit=1)
        typed = line[match.end(1) :].lstrip().startswith("=") or word.lower() in HIT_KINDS
        entries.append(_Entry(number, match[1], *((word, "".join(name)) if typed else ("", rest))))
    return entries
