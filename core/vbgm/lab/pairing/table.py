"""The table of pairs, which grows from run to run."""

import csv
from dataclasses import asdict, dataclass, fields
from io import TextIOWrapper
from pathlib import Path

from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

TABLE_NAME, NO_MATCH = "pairs.csv", "no match"


@dataclass(frozen=True)
class Pair:
    """A row. No text in it can start with a sign that a spreadsheet takes for a formula."""

    clip: str
    piece: str
    offset: float | None
    """Seconds into the piece at the clip's start."""
    confidence: float
    video: str
    start: int
    """Seconds into the video."""


def add_rows(path: Path, pairs: list[Pair]) -> None:
    """A video's new rows take the place of its earlier ones. All other rows stay."""
    columns, videos = [field.name for field in fields(Pair)], {pair.video for pair in pairs}
    kept = []
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            reader = csv.DictReader(file)
            if reader.fieldnames != columns:
                raise InputError(
                    f"{path} has other columns than vbgm writes; move it, and run again"
                )
            kept = [row for row in reader if row["video"] not in videos]
    with (
        whole_file(path) as whole,
        TextIOWrapper(whole, "utf-8-sig", errors="surrogateescape", newline="") as file,
    ):
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows([*kept, *map(asdict, pairs)])
