"""The labels file: a CSV with a ``path`` column, and ``genre`` and ``group`` (or ``artist``)."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vbgm.support.errors import InputError
from vbgm.support.files import folded, read_text
from vbgm.support.tables import find_header, rows

# Labels for all 180,000 files of the Lakh dataset come to about 15 MB.
MAX_LABELS_BYTES = 200 * 10**6
# How spreadsheets, R, pandas and databases write an empty cell.
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})


@dataclass(frozen=True)
class Label:
    """What the labels file says about a song."""

    genre: str | None = None
    group: str | None = None
    style: str | None = None
    tags: str | None = None
    """Free text, as `style` is, for a recipe's rules."""


def read_labels(path: Path) -> dict[str, Label]:
    """Each row's label, by its path with forward slashes."""
    text = read_text(path, MAX_LABELS_BYTES)
    try:
        return _labels(text)
    except InputError as reason:
        raise InputError(f"{path}: {reason}") from None


def label_songs(path: Path, folder: Path, names: Sequence[str]) -> tuple[dict[str, Label], int]:
    """The labels of the songs with these paths under `folder`, and how many rows matched none.

    A path in another letter case, or with its accents stored as macOS stores them, is the same.
    """
    alike = defaultdict(list)
    for name in names:
        alike[folded(name)].append(name)
    exact: dict[str, Label] = {}
    loose: dict[str, Label] = {}
    unmatched, root = 0, folded(f"{folder.absolute().as_posix()}/")
    for written, label in read_labels(path).items():
        found = alike.get(folded(written).removeprefix(root), [])
        unmatched += not found
        if written in found:
            exact[written] = label
        else:
            loose |= dict.fromkeys(found, label)
    if not exact and not loose:
        raise InputError(f"no path in {path} names a song; paths are relative to {folder}")
    return loose | exact, unmatched


def _labels(text: str) -> dict[str, Label]:
    found = find_header(
        text, lambda t: "path" in t and not {"genre", "group", "artist"}.isdisjoint(t)
    )
    if not found:
        raise InputError("it has no header row with the columns path, genre and group")
    header, delimiter = found
    titles = header.cells
    if twice := [title for title in ("path", "genre", "group") if titles.count(title) > 1]:
        raise InputError(f"it has two columns named {twice[0]}")
    columns = [
        next((titles.index(name) for name in names if name in titles), None)
        for names in (("genre",), ("group", "artist"), ("style",), ("tags",))
    ]
    labels: dict[str, Label] = {}
    for row in rows(text, delimiter):
        name = row.cell(titles.index("path")).replace("\\", "/").removeprefix("./")
        if row.line <= header.line or name.lower() in ("", "path"):
            continue
        if any(row.cells[len(titles) :]) or "\n" in name:
            raise InputError(f"line {row.line} has more cells than the header; check its quotes")
        label = Label(*(_word(row.cell(column)) for column in columns))
        if labels.setdefault(name, label) != label:
            raise InputError(f"line {row.line} gives {name} a second, different label")
    return labels


def _word(cell: str) -> str | None:
    """One spelling for what was typed in another case or width, or with stray spaces or a stop."""
    word = " ".join(unicodedata.normalize("NFKC", cell).lower().replace("\0", "").split())
    return None if word in _MISSING else word.rstrip(".") or None
