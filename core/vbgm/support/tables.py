"""Rows of a table as spreadsheets save it."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vbgm.support.errors import InputError

DELIMITERS = "\t;,|"
# Titles and notes above the header are never longer than this.
_HEADER_WITHIN_ROWS = 200


@dataclass(frozen=True)
class Row:
    """Cells without the space around them, and the line on which they start, from 1."""

    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Empty for a column that the row lacks."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} has a quotation mark that is never closed") from error


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[Row, str] | None:
    """The first row of titles, in lower case, that `is_header` accepts, and its delimiter."""
    head = "".join(io.StringIO(text, newline=None).readlines()[:_HEADER_WITHIN_ROWS])
    found = []
    for delimiter in DELIMITERS:
        for row in rows(head, delimiter):
            if is_header(titles := [" ".join(cell.lower().split()) for cell in row.cells]):
                found.append((Row(row.line, titles), delimiter))
                break
    return min(found, key=lambda each: (each[0].line, -len(each[0].cells)), default=None)
