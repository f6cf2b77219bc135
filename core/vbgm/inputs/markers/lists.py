"""Lists with no column titles: typed by hand, YouTube's chapters, or rows of start, end and name.

Nothing is guessed here. A line that could mean two things is an error that names it.
"""

import re
from itertools import pairwise

from vbgm.cue.brief import HIT_KINDS
from vbgm.inputs.markers.entries import Entry, placed
from vbgm.inputs.markers.marker import Markers
from vbgm.inputs.markers.times import Clock
from vbgm.support.errors import InputError
from vbgm.support.tables import rows

TIME = r"\d\d?[:;]\d\d[:;]\d\d[:;]\d\d+|\d[\d:]*(?:[.,]\d+)?(?:[Ee][+-]\d\d)?|\.\d+"
# A spreadsheet's errors, such as #N/A and #REF!, are no comments: a hit is missing there. Nor is
# a row's number.
COMMENT = re.compile(r"//|#(?!N/A|[A-Z/0]+[!?]|##+$|\d)")
_SECONDS = r"(?:\s*s(?:ec(?:ond)?s?)?(?![^\s=,;|]))?"
_DASH = r"[-\u2013\u2014]"
_LINE = re.compile(
    rf"(?:[-*\u2022]\s+)?(?P<time>{TIME}){_SECONDS}(?:\s*{_DASH}\s*(?P<end>{TIME}){_SECONDS})?"
    rf"(?:$|(?P<gap>(?:[\s=,;|]|{_DASH}\s|:\s)+)(?P<rest>.*))"
)
_UNIT = re.compile(
    r"(h|hrs?|hours?|m|mins?|minutes?|ms|msecs?|milliseconds?|f|fr|frames?|samples|bars?|beats?)"
    r"(?![^\s\d,;|=.])",
    re.IGNORECASE,
)
_KIND_FIRST = re.compile(rf"({'|'.join(HIT_KINDS)})(?:$|[\s,;|:]+(.*))", re.IGNORECASE)
_SCENE_FIRST = re.compile(r"(?i)scene\s*:")
_NUMBER = re.compile(r"(?<![^\s,;|(\[])\d+([.,:]\d[\d.,:]*)?(?=s?(?:$|[\s,;|)\]]))")
_CHAPTER_TIME = re.compile(r"[(\[]?(?<![\d:.;])(\d{1,2}(?::\d\d){1,2})(?![:.;,]?\d)[)\]]?")
# A length or a shape that describes the film, as in "15 second cut", "30s spot" or "9:16 version".
_FILM = r"cut(?:[ -]?down)?|version|edit|spot|ad|advert|commercial|promo|teaser|trailer|film|video"
_FILM_NAME = re.compile(rf"(?i).*\b(?:{_FILM}|master|mix|draft|reel|cues?|hits|notes)\b")
_LENGTH = re.compile(r"(?i)[\d.,]+ ?(-?(?:s|secs?|seconds?|mins?|minutes?))\b")
_CHAPTER_TRIM = " \t-\u2013\u2014\u2022:|*"

Line = tuple[int, str]


def starts_with_time(line: str) -> bool:
    """Whether a line could be a hit, and so is no row of titles."""
    return bool(_LINE.fullmatch(line.strip()))


def read_list(text: str, clock: Clock) -> Markers:
    """The last resort for any text."""
    if ranges := _ranges(text):
        return Markers(ranges[0], placed(ranges[1], clock))
    lines, left_out = _below_titles(text)
    while len(lines) > 1 and _is_title(lines):
        lines, left_out = lines[1:], (*left_out, f"the title on line {lines[0][0]}")
    if chapters := _chapters(lines):
        return Markers("YouTube chapters", placed(chapters, clock), left_out)
    _refuse_numbering(lines)
    return Markers("plain list", placed([_entry(*line) for line in lines], clock), left_out)


def _ranges(text: str) -> tuple[str, list[Entry]] | None:
    """Audacity's labels have tabs, and LosslessCut's segments commas."""
    # Audacity puts a label's range of frequencies on a line of its own.
    tabbed = [
        (number, line.split("\t"))
        for number, line in enumerate(text.split("\n"), start=1)
        if line.strip() and not line.startswith("\\\t")
    ]
    if _are_ranges([cells for _, cells in tabbed], r"\d+[.,]\d{6}"):
        entries = [Entry(number, c[0], " ".join(c[2:]), end=c[1]) for number, c in tabbed]
        return "Audacity labels", entries
    for delimiter in ",;\t":
        table = list(rows(text, delimiter))
        cells = [row.cells for row in table]
        # Whole numbers in front could be the rows' numbers, or half of a decimal comma.
        if (
            _are_ranges(cells, TIME)
            and not all(each[0].isdigit() for each in cells)
            and all(len(each) > 2 and not any(each[3:]) for each in cells)
            and not any(re.fullmatch(TIME, each[2]) for each in cells)
        ):
            entries = [Entry(row.line, row.cell(0), row.cell(2), end=row.cell(1)) for row in table]
            return "list of start, end and name", entries
    return None


def _are_ranges(table: list[list[str]], time: str) -> bool:
    return any(cells[1:2] != [""] for cells in table) and all(
        len(cells) > 1 and re.fullmatch(time, cells[0]) and re.fullmatch(f"{time}|", cells[1])
        for cells in table
    )


def _below_titles(text: str) -> tuple[list[Line], tuple[str, ...]]:
    """Words above the first time are titles. With a number in them, an empty line must follow."""
    cleaned = [raw.replace('"', "").strip().strip(",;|\t ") for raw in text.split("\n")]
    lines = [(n, line) for n, line in enumerate(cleaned, 1) if line and not COMMENT.match(line)]
    first = next(
        (at for at, (_, line) in enumerate(lines) if re.search(r"\d[.,:]\d|^\W?\s*\d|^#", line)),
        len(lines),
    )
    set_apart = 0 < first < len(lines) and not all(cleaned[lines[first - 1][0] : lines[first][0]])
    numbered = [at for at, (_, line) in enumerate(lines[:first]) if re.search(r"\d", line)]
    if numbered and not set_apart:
        return lines[numbered[0] :], ()
    return lines[first:], tuple(f"the title on line {lines[at][0]}" for at in numbered)


def _is_title(lines: list[Line]) -> bool:
    """Whether the first line is a title that starts with a number. Doubt is an error."""
    (number, line), others = lines[0], [text for _, text in lines[1:]]
    first, later = _LINE.fullmatch(line), [*filter(None, map(_LINE.fullmatch, others))]
    name = (first["rest"] or "") if first else line
    if not later or not name or _KIND_FIRST.match(name) or _SCENE_FIRST.match(name):
        return False
    unit, last_unit = (
        each[1].lower() if each else "" for each in map(_LENGTH.match, (line, others[-1]))
    )
    in_own_unit, names_film = unit not in ("", last_unit), _FILM_NAME.match(name)
    # Nobody gives a time as "15 second" or "15-sec", but "15s cut" may be a hit on a cut.
    if in_own_unit and names_film and unit not in ("s", "sec", "secs", "seconds"):
        return True
    if not first:
        return False
    own, *times = (_rough_seconds(each["time"]) for each in (first, *later))
    out_of_order = own > times[0] and times == sorted(times)
    if in_own_unit and names_film and out_of_order:
        return True
    whole = first["time"].isdigit() and first["gap"].strip(" ") in ("", "-", "\u2013", "\u2014")
    unlike = in_own_unit or all(":" in each["time"] for each in later)
    set_apart = lines[1][0] > number + 1 and lines[-1][0] - lines[1][0] == len(others) - 1 > 0
    if (whole and (unlike or out_of_order or set_apart)) or (names_film and out_of_order):
        raise InputError(
            f"line {number}: {line[:40]!r} could be a title or a hit; put # before a title, or give"
            " a hit its kind, as in '4 accent door'"
        )
    return False


def _rough_seconds(time: str) -> float:
    """Near enough to put times in order, since a timecode's frames are left out."""
    fields = re.split("[:;]", time.replace(",", "."))[:3]
    return sum(float(each or 0) * 60**power for power, each in enumerate(reversed(fields)))


def _chapters(lines: list[Line]) -> list[Entry]:
    """YouTube asks for one time in whole seconds anywhere on each line, the first at 0:00."""
    entries = []
    for number, line in lines:
        times = list(_CHAPTER_TIME.finditer(line))
        if not times or (len(times) > 1 and times[0].start()):
            return []
        before, after = line[: times[0].start()], line[times[0].end() :]
        name = " ".join(part.strip(_CHAPTER_TRIM) for part in (before, after)).strip()
        if not name or after.startswith(("=", ",", ";")) or _CHAPTER_TIME.match(name):
            return []
        # "End credits" is a chapter's title, where "end logo" is typed as the manual shows.
        typed = _KIND_FIRST.fullmatch(name)
        kind, name = (typed[1], typed[2] or "") if typed and typed[1].islower() else ("", name)
        entries.append(Entry(number, times[0][1], name, kind))
    return entries if len(entries) > 1 and not entries[0].time.strip("0:") else []


def _refuse_numbering(lines: list[Line]) -> None:
    """Lines that count 1, 2, 3 and each hold another number may have their times in that one."""
    leads = [re.match(r"\W*(\d{1,6})(?![\d:]|\.\d).*\d", line) for _, line in lines]
    counts = [int(lead[1]) for lead in leads if lead]
    counting = all(later == earlier + 1 for earlier, later in pairwise(counts))
    if len(counts) == len(lines) > 1 and counts[0] <= 1 and counting:
        raise _two_numbers(lines[0][0])


def _entry(number: int, line: str) -> Entry:
    found = _LINE.fullmatch(line)
    if not found:
        raise InputError(f"line {number}: {line[:40]!r} does not start with a time")
    time, end, gap, rest = (found[group] or "" for group in ("time", "end", "gap", "rest"))
    if ":" not in time and gap.isspace() and (unit := _UNIT.match(rest)):
        raise InputError(
            f"line {number}: '{time} {unit[0]}' is not in seconds; write 90, 1:30 or 00:01:30:00"
        )
    numbers = list(_NUMBER.finditer(rest))
    # After 0:05, a whole number such as 1969 can only be a name.
    follows = numbers and not numbers[0].start() and (numbers[0][1] or ":" not in time)
    alone = follows and (numbers[0][1] or not re.match(r"\d+ +[^\W\d]", rest) or time.isdigit())
    halved = "," in time and gap.startswith(",")
    # Such as "0:04 door, 0:12 glass", whose second hit would be lost.
    run_on = any(
        each[1] and (":" in each[1]) == (":" in time) and re.search(r"\w", rest[each.end() :])
        for each in numbers
    )
    numbered = time.isdigit() and (any(each[1] for each in numbers) or ":" in end)
    if alone or halved or run_on or numbered:
        raise _two_numbers(number)
    if typed := _KIND_FIRST.fullmatch(rest):
        return Entry(number, time, typed[2] or "", typed[1], end)
    if "=" in gap and not rest.lower().startswith("scene"):
        kind, *name = re.split(r"\s*[,;|:\s]\s*", rest, maxsplit=1)
        return Entry(number, time, "".join(name), kind, end)
    # A spreadsheet may have its kinds in the last column.
    *name, last = re.split(r"\s*[,;|\t]\s*", rest)
    if last.lower() in HIT_KINDS and gap.strip(" "):
        return Entry(number, time, ", ".join(name), last, end)
    return Entry(number, time, rest, end=end)


def _two_numbers(line: int) -> InputError:
    return InputError(
        f"line {line}: it has more than one number that could be the time;"
        " put one time first on each line, or give the columns titles"
    )
