"""The three commands, as Python calls.

Each takes its command's options as keywords, with ``_`` for ``-``. A value may be the text that
the command takes, or a number, a list or a path; times that are numbers are seconds.
"""

import tempfile
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.score import Cue
from vbgm.inputs import requests
from vbgm.inputs.option_values import Values, read_values
from vbgm.support.progress import no_progress, progress_bar

_Path = str | PathLike[str]


def score(picture: _Path | None = None, /, **options: Any) -> Cue:
    """Compose music for a video, a timeline or a ``duration``, and return the first take's cue.

    With a timeline, ``video`` is a render of it; by itself, it is the video to score.
    Files are written only if ``output`` names a folder, and then as the command writes them.

    Raises:
        InputError: A file or an option cannot be used; the message says why.
    """
    picture = options.pop("video", None) if picture is None else picture
    values, path = read_values(options, "score"), None if picture is None else Path(picture)
    request = requests.score_request(path, values)
    with progress_bar() as progress:
        requests.fetch_sight(request.job, values, progress)
    return _first_cue(request, values, path, of_cue=False)


def revise(cue: Cue | _Path, **options: Any) -> Cue:
    """Revise a cue, or a cue file, and return the new cue. Files are written as by `score`."""
    values, (cue, path) = read_values(options, "revise"), _opened(cue)
    return _first_cue(requests.revise_request(cue, values), values, path, of_cue=True)


def export(cue: Cue | _Path, **options: Any) -> dict[str, Path]:
    """Write a cue's ``formats`` in ``output``, or beside its file. Returns the files by suffix."""
    values, (cue, path) = read_values(options, "export"), _opened(cue)
    engine = requests.engine_for(values.get("server"))
    destination = requests.destination_for(path, values, cue=True)
    (take,) = requests.export_request(cue, values).deliver(engine, destination, no_progress)
    return take.files


def _opened(cue: Cue | _Path) -> tuple[Cue, Path | None]:
    return (cue, None) if isinstance(cue, Cue) else (read_cue(Path(cue)), Path(cue))


def _first_cue(
    request: requests.Request, values: Values, source: Path | None, *, of_cue: bool
) -> Cue:
    engine = requests.engine_for(values.get("server"))
    if "output" in values:
        destination = requests.destination_for(source, values, cue=of_cue)
        first, *_ = request.deliver(engine, destination, no_progress)
        return read_cue(first.files[CUE_SUFFIX])
    with tempfile.TemporaryDirectory(prefix="vbgm-") as folder:
        (take,) = engine.run(replace(request.job, formats=(), takes=1), Path(folder), no_progress)
        return read_cue(take.files[CUE_SUFFIX])
