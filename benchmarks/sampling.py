"""The same cue sheets under several ways of sampling.

python -m benchmarks.sampling CLIP...
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from vbgm import pipeline
from vbgm.composer.compose import compose
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.score import Cue, Score
from vbgm.lab.evaluation.measures import MEASURE_TITLES, measure_cells
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.lab.evaluation.survey import PAPER_GENRES, long_clips
from vbgm.lab.evaluation.tables import row
from vbgm.media.file import MediaFile
from vbgm.models.model import load_model
from vbgm.models.sampling import BAND_SAMPLING
from vbgm.pipeline import plan_cue

SAMPLINGS = {
    "nucleus 0.95 (shipped)": BAND_SAMPLING,
    "nucleus 0.8": replace(BAND_SAMPLING, top_p=0.8),
    "no nucleus": replace(BAND_SAMPLING, top_p=1.0),
    "temperature 1.2": replace(BAND_SAMPLING, temperature=1.2),
}
PIECE_SECONDS = 30.0


def compare(rhythms: Sequence[Analysis]) -> Iterator[str]:
    """A line for each way, over one cue for each clip."""
    model, planned = load_model("band"), []
    for seed, (rhythm, genre) in enumerate(zip(long_clips(rhythms), cycle(PAPER_GENRES))):
        brief = Brief(genre=genre, end_seconds=PIECE_SECONDS)
        planned.append(Cue("", rhythm, brief, plan_cue(rhythm, brief, model, seed=seed), Score(())))
    yield row(f"{len(planned)} cues", MEASURE_TITLES)
    for name, sampling in SAMPLINGS.items():
        pieces = []
        for seed, cue in enumerate(planned):
            score = compose(cue.sheet, model, Brief(seed=seed), sampling=sampling)
            pieces.append(cue_piece(replace(cue, score=score), model.vocabulary))
        yield row(name, measure_cells(pieces))


if __name__ == "__main__":
    for line in compare([pipeline.analyse(MediaFile.at(Path(name))) for name in sys.argv[1:]]):
        print(line, flush=True)
