"""The CMT paper's Tables 2 and 3, from the ratings that ``vbgm audition --blind`` saves.

A rank means something only beside the same rivals, so sheets are averaged together only when they
compare the same *systems*. A cue's system is its model and control; a sound file's is the last word
of its name, so that ``a.matched.wav`` and ``b.matched.wav`` are one. Takes on a page that would
share a system go by their own names.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import fmean

from vbgm.exporting.audition.study import COLUMNS, HIGHEST_RATING, QUESTIONS
from vbgm.support.errors import InputError
from vbgm.support.files import read_text
from vbgm.support.tables import find_header, rows

# A sheet of 32 takes is a few kilobytes, so a larger table is something else.
_MAX_BYTES = 10**7
_RANK = "rank"


@dataclass(frozen=True)
class Answer:
    """What one listener said of one take."""

    take: str
    model: str
    control: str
    musician: bool
    marks: dict[str, int]
    """Each rating, and the rank."""


Sheet = dict[str, Answer]
"""One listener's answers to one page, by system."""


def holds_ratings(path: Path) -> bool:
    """Whether a table starts as the page's do."""
    with path.open("rb") as file:
        return QUESTIONS[-1].name.encode() in file.read(2000).replace(b"\0", b"").lower()


def listening_tables(paths: Sequence[Path]) -> Iterator[str]:
    """The tables for each set of systems that was compared, and the files that were not counted."""
    sheets: dict[str, tuple[Path, Sheet]] = {}
    notes = [f"Not ratings, so left out: {path}" for path in paths if not holds_ratings(path)]
    for path in sorted(filter(holds_ratings, paths), key=lambda each: each.stat().st_mtime):
        for name, answers in _read(path).items():
            if name in sheets:
                notes.append(f"Saved again as {path}, so left out: {sheets[name][0]}")
            sheets[name] = (path, _by_system(answers))
    studies = defaultdict(list)
    for _, sheet in sheets.values():
        studies[tuple(sorted(sheet))].append(sheet)
    for systems, group in sorted(studies.items()):
        yield from _tables(systems, group)
    yield from notes


def _read(path: Path) -> dict[str, list[Answer]]:
    text = read_text(path, _MAX_BYTES)
    found = find_header(text, lambda titles: set(COLUMNS) <= set(titles))
    if not found:
        raise InputError(f"{path} lacks some of the columns {', '.join(COLUMNS)}")
    header, delimiter = found
    sheets = defaultdict(list)
    for row in rows(text, delimiter):
        cells = {name: row.cell(header.cells.index(name)).removeprefix("'") for name in COLUMNS}
        # Files that have been joined end to end repeat their titles.
        if row.line > header.line and cells[_RANK].lower() != _RANK:
            sheets[cells["sheet"]].append(_answer(cells, f"{path}, line {row.line}"))
    for answers in sheets.values():
        if sorted(answer.marks[_RANK] for answer in answers) != list(range(1, len(answers) + 1)):
            raise InputError(f"{path} does not rank its takes 1 to {len(answers)}, each once")
    return sheets


def _answer(cells: dict[str, str], place: str) -> Answer:
    for name in (question.name for question in QUESTIONS):
        if not cells[name].isdecimal() or not 1 <= int(cells[name]) <= HIGHEST_RATING:
            raise InputError(f"{place}: {name} must be 1 to {HIGHEST_RATING}, not {cells[name]!r}")
    marks = {question.name: int(cells[question.name]) for question in QUESTIONS}
    marks[_RANK] = int(cells[_RANK]) if cells[_RANK].isdecimal() else 0
    # A spreadsheet may have saved 0.7 again as 0,7.
    control = cells["control"].replace(",", ".")
    return Answer(cells["take"], cells["model"], control, cells["musician"] == "yes", marks)


def _by_system(answers: list[Answer]) -> Sheet:
    def system(answer: Answer) -> str:
        if answer.model:
            return f"{answer.model}, C = {answer.control}"
        return PurePosixPath(answer.take).stem.rpartition(".")[2]

    counts = Counter(map(system, answers))
    return {system(each) if counts[system(each)] == 1 else each.take: each for each in answers}


def _tables(systems: Sequence[str], sheets: list[Sheet]) -> Iterator[str]:
    def table(columns: Sequence[str], measures: dict[str, list[str]]) -> Iterator[str]:
        yield f"{'':<32}" + "".join(f"{system:>{max(len(system), 4) + 3}}" for system in columns)
        for title, names in (measures | {"Overall rank (lower is better)": [_RANK]}).items():
            yield f"{title:<32}" + "".join(
                f"{fmean(s[system].marks[name] for s in sheets for name in names):.2f}".rjust(
                    max(len(system), 4) + 3
                )
                for system in columns
            )
        yield ""

    musicians = sum(sheet[systems[0]].musician for sheet in sheets)
    groups = {q.group: [p.name for p in QUESTIONS if p.group == q.group] for q in QUESTIONS}
    yield f"Table 2. Listeners' sheets: {len(sheets)}, of which by musicians: {musicians}"
    yield from table(systems, groups)
    yield "Table 3. Each rating"
    yield from table(systems, {question.title: [question.name] for question in QUESTIONS})
