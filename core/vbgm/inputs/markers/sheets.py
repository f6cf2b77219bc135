"""Tables with column titles, from REAPER, Audition, Resolve, Premiere or a spreadsheet."""

import math
import re
from dataclasses import dataclass, replace

from vbgm.cue.marker import colour_name
from vbgm.inputs.markers.entries import Entry, placed
from vbgm.inputs.markers.lists import COMMENT, TIME, starts_with_time
from vbgm.inputs.markers.marker import KINDS, Markers, telling_name
from vbgm.inputs.markers.times import Clock
from vbgm.support.errors import InputError
from vbgm.support.tables import Row, find_header, rows

# Patterns of column titles, the most telling first.
_TIME = (
    *("time", "time ?code", "tc", "seconds|secs?", "start", "in", "(record|rec|timeline) in"),
    *("position|location", "(start|hit|cue|marker|in) ?(time|timecode|tc|point|seconds)"),
    *("time ?stamp|time in .*|time (s|secs?|seconds)|(tc|timecode) (in|start)",),
)
_END = ("end", "out", "(record|rec|timeline) out", "(end|out) ?(time|timecode|tc|point|seconds)")
_DURATION = ("duration|length",)
_KIND = (r"(\w+ )?kind( of \w+)?", r"((hit|cue|marker) ?)?type( of hit)?")
_NAME = (
    *(r"(marker |hit |cue )?name", "label", "title", "description", "comments?", "notes?"),
    *("marker notes?", "event", "action"),
)
_OTHER_UNIT = re.compile(
    r"frames?|.*\w\W+(in )?(ms|msec|milliseconds|frames?|samples|beats|bars|mins?|minutes|hours)\W*"
)
# What editors put under "Type". None of it says what the music should do.
_EDITORS_TYPES = re.compile(
    r"|cue|marker|region|chapter|comment|subclip|(cd )?track|cart.*|segmentation|web ?link"
    r"|flash cue point|standard|to ?do|hit|-|n/a",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum|summe|gesamt|totale?|totaal", re.IGNORECASE)
_DROP_FRAME = re.compile(r'(?<![\d:"])(\d\d(?::\d\d:|;\d\d;)\d\d;\d\d)(?![\d:"])')
_EDITORS = {
    "Audition markers": {"start", "time format", "type"},
    "REAPER markers": {"#", "name", "start"},
    "Premiere markers": {"marker name", "in", "marker type"},
    "Resolve edit index": {"record in", "source in"},
}
_SPREADSHEET = "table"


@dataclass(frozen=True)
class _Columns:
    time: int
    end: int | None
    duration: int | None
    kind: int | None
    names: list[int]
    colour: int | None


def read_sheet(text: str, clock: Clock) -> Markers | None:
    """None if no row above the first time has a title for time."""
    found = find_header(text, _is_header)
    if not found or any(map(starts_with_time, text.split("\n", found[0].line)[: found[0].line])):
        return None
    header, delimiter = found
    titles = _bare(header.cells)
    time = next(iter(_matching(titles, _TIME)), None)
    if time is None or _OTHER_UNIT.fullmatch(header.cells[time].replace("_", " ")):
        raise InputError(f"line {header.line}: times must be in seconds, m:ss.mmm or timecode")
    if titles[time].startswith("sec") and _matching(titles, ("mins?|minutes",)):
        raise InputError(f"line {header.line}: put minutes and seconds in one column, as m:ss")
    if titles.count(titles[time]) > 1 and header.cells.count(header.cells[time]) > 1:
        raise InputError(f"line {header.line}: two columns are named {titles[time]}")
    if delimiter == ";":
        text = _DROP_FRAME.sub(r'"\1"', text)
    body = [
        _checked(row, time, len(titles), delimiter)
        for row in rows(text, delimiter)
        if row.line > header.line
        and row.cell(time).lower() != header.cells[time]
        and not (COMMENT.match(row.cells[0]) and not re.fullmatch(TIME, row.cell(time)))
    ]
    name = next((name for name, own in _EDITORS.items() if own <= {*titles}), _SPREADSHEET)
    body, left_out = _without_totals(body, time, clock) if name == _SPREADSHEET else (body, ())
    columns = _columns(titles, time, body)
    entries = [_entry(row, columns) for row in body]
    if "time format" in titles and body:
        entries, clock = _in_auditions_unit(
            entries, body[0].cell(titles.index("time format")), clock
        )
    elif name == "Premiere markers" and any(entry.time.isdigit() for entry in entries):
        raise InputError("its times are frames or samples; export with the ruler in timecode")
    return Markers(name, placed(entries, clock), left_out)


def _bare(titles: list[str]) -> list[str]:
    """Without units in brackets, and with any spelling of a space."""
    return [re.sub(r"\s*[(\[].*|:$", "", re.sub("[_-]", " ", title)) for title in titles]


def _matching(titles: list[str], patterns: tuple[str, ...]) -> list[int]:
    return [at for each in patterns for at, title in enumerate(titles) if re.fullmatch(each, title)]


def _is_header(cells: list[str]) -> bool:
    titles = _bare(cells)
    timed = _matching(titles, _TIME) or _matching(
        titles, (r"frames?|time \w+", "frame (no|number)")
    )
    return bool(timed) and not any(re.fullmatch(TIME, cell) for cell in cells)


def _checked(row: Row, time: int, width: int, delimiter: str) -> Row:
    mark = re.escape(delimiter)
    if any(re.search(rf"\n(.*{mark})?({TIME}){mark}", cell + delimiter) for cell in row.cells):
        raise InputError(f"line {row.line}: a quote is not closed")
    whole = row.cell(time).replace(":", "").isdigit()
    if delimiter == "," and whole and row.cell(time + 1).isdigit() and len(row.cells) > width:
        raise InputError(
            f"line {row.line}: it has more cells than there are titles;"
            " put a time with a decimal comma in quotes"
        )
    return row


def _without_totals(body: list[Row], time: int, clock: Clock) -> tuple[list[Row], tuple[str, ...]]:
    """A row called Total is one if it has no time, or if its time is the sum of those above."""
    kept: list[Row] = []
    left_out, since = [], 0
    for row in body:
        if not any(map(_TOTAL.fullmatch, row.cells)):
            kept.append(row)
            continue
        if re.fullmatch(TIME, row.cell(time)):
            total, *above = (
                marker.seconds
                for marker in placed([Entry(r.line, r.cell(time)) for r in (row, *kept)], clock)
            )
            if not any(math.isclose(total, sum(above[at:]), abs_tol=0.02) for at in (0, since)):
                raise InputError(f"line {row.line}: is it a total or a hit? Delete it or rename it")
        left_out.append(f"the total on line {row.line}")
        since = len(kept)
    return kept, tuple(left_out)


def _columns(titles: list[str], time: int, body: list[Row]) -> _Columns:
    end, duration, kind = (
        next(iter(_matching(titles, patterns)), None) for patterns in (_END, _DURATION, _KIND)
    )
    names = _matching(titles, _NAME)
    values = {
        column: {row.cell(column).lower() for row in body} - {""}
        for column in range(len(titles))
        if column not in (time, end, duration)
    }
    # Whatever its title, a column of nothing but kinds holds the kinds.
    only_kinds = [column for column, cells in values.items() if cells and cells <= {*KINDS}]
    if kind not in only_kinds and (
        kind is None or all(map(_EDITORS_TYPES.fullmatch, values[kind]))
    ):
        kind = next(iter(only_kinds), kind)
    worded = [
        column
        for column, cells in values.items()
        if any(re.search(r"[^\W\d]{2}", cell) for cell in cells)
    ]
    named = [column for column in names if column != kind]
    colour = next(iter(_matching(titles, (r"(marker )?colou?r",))), None)
    return _Columns(time, end, duration, kind, named or [c for c in worded if c != kind], colour)


def _entry(row: Row, columns: _Columns) -> Entry:
    kind = row.cell(columns.kind)
    return Entry(
        row.line,
        row.cell(columns.time),
        telling_name(*map(row.cell, columns.names)),
        "" if _EDITORS_TYPES.fullmatch(kind) else kind,
        row.cell(columns.end),
        row.cell(columns.duration),
        _colour(row.cell(columns.colour)),
    )


def _colour(cell: str) -> str:
    """REAPER writes it as six hexadecimal digits."""
    digits = re.fullmatch(r"#?([0-9A-Fa-f]{6})", cell)
    return colour_name(*(part / 255 for part in bytes.fromhex(digits[1]))) if digits else cell


def _in_auditions_unit(entries: list[Entry], unit: str, clock: Clock) -> tuple[list[Entry], Clock]:
    """Audition writes "decimal", a frame rate, or for a count of samples their rate."""
    if frames := re.match(r"(\d+(?:\.\d+)?) ?fps", unit):
        return entries, replace(clock, frame_rate=float(frames[1]))
    if not (samples := re.fullmatch(r"([1-9]\d*) ?Hz", unit)):
        if unit.lower() in ("decimal", ""):
            return entries, clock
        raise InputError(f"its times are in {unit[:30]!r}; export with the ruler in Decimal")

    def seconds(count: str) -> str:
        return f"{int(count) / int(samples[1]):.6f}" if re.fullmatch(r"\d{1,15}", count) else count

    return [replace(e, time=seconds(e.time), duration=seconds(e.duration)) for e in entries], clock
