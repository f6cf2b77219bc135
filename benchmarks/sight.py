"""Whether the music that is chosen suits labelled clips, and what seeing them costs.

    python -m benchmarks.sight suits LABELS.tsv
    python -m benchmarks.sight cost CLIP

The table has each clip's `file`, and the `moods` and `genres` that would suit it. A take suits if
both its mood and its genre are among those. Run ``vbgm install sight`` first.
"""

import csv
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.media.file import MediaFile
from vbgm.spotting.chip_choice import with_model_chosen

TAKES = 3


def suits(table: Path) -> None:
    """Count the clips that the first take suits, and that one of three does."""
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t"))
    seen = [pipeline.analyse(MediaFile.at(table.parent / row["file"])) for row in rows]
    for sight in (True, False):
        first = any_of = 0
        for row, analysis in zip(rows, seen, strict=True):
            takes = [_take(analysis, Brief(approach=n + 1, sight=sight)) for n in range(TAKES)]
            suited = [m in row["moods"].split() and g in row["genres"].split() for m, g in takes]
            first, any_of = first + suited[0], any_of + any(suited)
            if sight and not suited[0]:
                print(f"  {Path(row['file']).name}: {' '.join(takes[0])}")
        print(f"sight={sight}: of {len(rows)}, the first take suits {first}, any take {any_of}")


def _take(analysis: Analysis, brief: Brief) -> tuple[str, str]:
    """The mood that is played for longest, and the genre."""
    brief, model = pipeline.resolve_brief(with_model_chosen(brief, analysis))
    sheet = pipeline.plan_cue(analysis, brief, model, seed=0)
    moods = [sheet.scene_of(bar).mood for bar in range(len(sheet.bars))]
    return max(moods, key=moods.count), "nes" if brief.model == "nes" else sheet.genre


def cost(clip: Path) -> None:
    """Analyse a clip with an empty cache, then see it, and then ask again, as a second run does."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VBGM_CACHE"] = folder
        for name, sight in (("the analysis", False), ("seeing", True), ("both again", True)):
            start = time.process_time()
            pipeline.analyse(MediaFile.at(clip), sight=sight)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
            print(
                f"{name}: {time.process_time() - start:.2f} core-seconds, a peak of {peak:.0f} MB"
            )


if __name__ == "__main__":
    {"suits": suits, "cost": cost}[sys.argv[1]](Path(sys.argv[2]))
