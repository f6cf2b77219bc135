"""Whether the music that is chosen suits labelled clips, and what seeing them costs.

    python -m benchmarks.sight suits LABELS.tsv
    python -m benchmarks.sight cost CLIP

The table has each clip's `file`, and the `moods` and `genres` that would suit it. A take suits if
both its mood and its genre are among those. Run ``vbgm install sight`` first.
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.media.file import MediaFile
from vbgm.spotting.chip_choice import with_model_chosen

TAKES, REPEATS = 3, 3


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
    """Core-seconds and the peak of `vbgm score`, with sight and without, cold and again."""
    for name, options in {"sight": [], "no sight": ["--no-sight"]}.items():
        runs = []
        for _ in range(REPEATS):
            with tempfile.TemporaryDirectory() as folder:
                runs.append([_run(clip, Path(folder), options) for _ in range(2)])
        for run, results in zip(("first", "second"), zip(*runs, strict=True), strict=True):
            seconds, peak = map(median, zip(*results, strict=True))
            print(f"{name}, {run} run: {seconds:.2f} core-seconds, a peak of {peak:.0f} MB")


def _run(clip: Path, folder: Path, options: list[str]) -> tuple[float, float]:
    """The genre is given, so that both write as many notes. That leaves the mood to sight."""
    command = [sys.executable, "-m", "vbgm", "score", str(clip), "-o", str(folder), *options]
    process = subprocess.Popen(
        [*command, "--genre", "solo-piano", "--seed", "1", "--formats", "mid"],
        env=os.environ | {"VBGM_CACHE": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    {"suits": suits, "cost": cost}[sys.argv[1]](Path(sys.argv[2]))
