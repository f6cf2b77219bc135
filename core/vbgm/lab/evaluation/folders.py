"""Our measures and the paper's metrics, on any folder of MIDI."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from vbgm.lab.evaluation.measures import MEASURE_TITLES, measure_cells
from vbgm.lab.evaluation.musdr import METRIC_TITLES, metrics
from vbgm.lab.evaluation.pieces import midi_piece
from vbgm.lab.evaluation.tables import cells
from vbgm.music.midi import MidiPiece
from vbgm.support.errors import InputError

# Each process takes some seconds to start.
FILES_WORTH_SHARING = 8


def midi_table(paths: Sequence[Path], folder: Path) -> Iterator[str]:
    """A row for each file, and their means. One that cannot be read is named and left out."""
    yield cells((*MEASURE_TITLES, *METRIC_TITLES))
    jobs = -1 if len(paths) > FILES_WORTH_SHARING else 1
    results = Parallel(jobs, return_as="generator")(map(delayed(_measured), paths))
    measured = []
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, InputError):
            yield f"Left out: {result}"
        else:
            measured.append(result)
            yield f"{cells(result)}  {path.relative_to(folder)}"
    if not measured:
        raise InputError(f"no MIDI file in {folder} can be read")
    left_out = f", with {len(paths) - len(measured)} left out" * (len(measured) < len(paths))
    yield f"{cells(np.mean(measured, axis=0))}  mean of {len(measured)}{left_out}"


def _measured(path: Path) -> tuple[float, ...] | InputError:
    try:
        piece = midi_piece(MidiPiece.read(path))
    except InputError as reason:
        return reason
    return (*measure_cells([piece]), *astuple(metrics(piece)))
