"""How many prompts are followed.

    python -m benchmarks.prompts [TABLE] [VIDEO]

Each row of the table is a prompt and its right reading: the moods and the genres that would do, the
parts that must and must not play, a range of tempo, and a key or a mode. A prompt is followed if
the scored cue has all that its row gives. The rows of ``prompts.tsv`` are model-labelled, by a
model that had not seen vbgm's vocabulary, and no word is added to the vocabulary for their sake.
"""

import csv
import sys
from pathlib import Path

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue
from vbgm.media.file import MediaFile
from vbgm.music.harmony import Key

TABLE = Path(__file__).with_suffix(".tsv")
SECONDS = 20


def faults(row: dict[str, str], cue: Cue) -> list[str]:
    """The columns of a row that the cue does not follow."""
    sheet, tracks = cue.sheet, cue.score.tracks
    heard = {role_of(track.name) for track in tracks if track.notes}
    heard |= {"lead" for track in tracks if any(note.role == "lead" for note in track.notes)}
    slowest, _, fastest = (row["bpm"] or "0-999").partition("-")
    mode = "minor" if sheet.key.minor else "major"
    followed = {
        "moods": sheet.mood in row["moods"].split(),
        "genres": ("nes" if cue.score.for_chip else sheet.genre) in row["genres"].split(),
        "with": heard >= set(row["with"].split()),
        "without": heard.isdisjoint(row["without"].split()),
        "bpm": float(slowest) <= round(sheet.tempo_map.base_bpm) <= float(fastest or slowest),
        "key": row["key"] == mode or (" " in row["key"] and Key.parse(row["key"]) == sheet.key),
    }
    return [column for column, right in followed.items() if row[column] and not right]


def main(table: str | Path = TABLE, video: str | None = None) -> None:
    """Score each prompt, and list those that are not followed."""
    analysis = pipeline.analyse(MediaFile.at(Path(video))) if video else Analysis(SECONDS)
    with Path(table).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", restval="", quoting=csv.QUOTE_NONE))
    followed = 0
    for seed, row in enumerate(rows):
        cue = pipeline.score(analysis, Brief().with_given(prompt=row["prompt"], seed=seed))
        if missed := faults(row, cue):
            wanted = "; ".join(f"{column} {row[column]}" for column in missed)
            print(f"{row['prompt']!r}: {cue.sheet.mood} {cue.sheet.genre}, not {wanted}")
        followed += not missed
    print(f"{followed} of {len(rows)} prompts followed")


if __name__ == "__main__":
    main(*sys.argv[1:])
