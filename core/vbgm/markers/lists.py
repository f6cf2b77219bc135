"""Hit lists in text: one time a line, or a table as REAPER, Premiere or a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.cue.brief import HIT_KINDS, Hit
from vbgm.errors import InputError
from vbgm.markers.times import Clock

# Column titles, the most telling first. REAPER has "Start" and Premiere "In".
_TIME_TITLES = ("time", "timecode", "tc", "seconds", "start", "in", "record in", "position")
_TIME_WORDS = re.compile(
    r"(start|hit|cue|marker|in) (time|timecode|tc|point)|time ?stamp|time in .*"
)
_OTHER_UNIT = re.compile(
    r"frames?|(\w+ )?time\W+(in )?(ms|milliseconds|frames|samples|beats|min|minutes)\W*"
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
    for number, line in enumerate(lines, start=1):
        if _PLAIN_LINE.fullmatch(line.strip()):
            return None
        for delimiter in "\t;,|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            spelled = [" ".join(cell.lower().replace("_", " ").split()) for cell in cells]
            titles = [re.sub(r"\s*[(\[].*", "", title) for title in spelled]
            column = _time_column(titles)
            telling = [spelled[column]] if column is not None else spelled
            if any(_OTHER_UNIT.fullmatch(title) for title in telling):
                raise InputError(f"line {number}: times must be in seconds, m:ss.mmm or timecode")
            if column is not None and len(titles) > 1:
                return _rows("".join(lines[number:]), number, titles, column, delimiter)
    return None


def _time_column(titles: list[str]) -> int | None:
    exact = (titles.index(title) for title in _TIME_TITLES if title in titles)
    worded = (index for index, title in enumerate(titles) if _TIME_WORDS.fullmatch(title))
    return next(exact, next(worded, None))


def _rows(
    body: str, lines_before: int, titles: list[str], column: int, delimiter: str
) -> list[_Entry]:
    if delimiter == ";":
        body = re.sub(f'(?<!"){_DROP_FRAME.pattern}(?!")', r'"\1"', body)
    reader = csv.reader(io.StringIO(body, newline=None), delimiter=delimiter, skipinitialspace=True)
    entries, line = [], lines_before
    for raw in reader:
        first_line, line = line + 1, lines_before + reader.line_num
        cells = [cell.strip() for cell in raw]
        time, after = [*cells[column : column + 2], "", ""][:2]
        if not any(cells) or (_COMMENT.match(cells[0]) and not re.fullmatch(_TIME, time)):
            continue
        if any(
            re.search(
                rf"\n(.*{re.escape(delimiter)})?({_TIME}){re.escape(delimiter)}", cell + delimiter
            )
            for cell in raw
        ):
            raise InputError(f"line {first_line}: a quote is not closed")
        if any(cells[len(titles) :]) and time.replace(":", "").isdigit() and after.isdigit():
            raise InputError(
                f"line {first_line}: it has more cells than there are titles;"
                " put a time with a decimal comma in quotes"
            )
        row = dict(zip(titles, cells, strict=False))
        kind = next((row[title] for title in _KIND_TITLES if row.get(title)), "")
        name = next((row[title] for title in _NAME_TITLES if row.get(title)), "")
        entries.append(_Entry(first_line, time, kind, name))
    return entries


def _plain_entries(text: str) -> list[_Entry]:
    """Lines of a time, then a kind and a name if wanted. Words above the first are titles."""
    entries: list[_Entry] = []
    for number, raw in enumerate(text.splitlines(), start=1):
        line = raw.replace('"', "").strip().strip(",;|\t ")
        match = _PLAIN_LINE.fullmatch(line)
        title = not entries and not re.search(r"\d[.,:]\d|^-?\d|^#", line)
        if not line or _COMMENT.match(line) or (not match and title):
            continue
        if not match:
            raise InputError(f"line {number}: {line[:40]!r} does not start with a time")
        rest = match[2] or ""
        if re.match(rf"({_TIME})($|[,;|\t]|\s+\d)|\d+[.:]\d", rest):
            raise InputError(
                f"line {number}: it has more than one number;"
                " put one time on a line, or give the columns titles"
            )
        # "stop: door" is a stop, but "stop sign" is only a name.
        word, *name = re.split(r"\s*[,;|:\t]\s*", rest, maxsplit=1)
        typed = line[match.end(1) :].lstrip().startswith("=") or word.lower() in HIT_KINDS
        entries.append(_Entry(number, match[1], *((word, "".join(name)) if typed else ("", rest))))
    return entries
