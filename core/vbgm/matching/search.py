"""A folder's MIDI files, in the order in which they fit a video."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vbgm.cue.brief import Brief
from vbgm.media.file import MediaFile
from vbgm.media.folders import files_under
from vbgm.music.midi import MIDI_SUFFIXES
from vbgm.support import cache
from vbgm.support.errors import InputError
from vbgm.support.progress import Progress


@dataclass(frozen=True)
class Ranking:
    """The outcome of a search."""

    matches: list[tuple[Path, float]]
    """Each file and its matching score, best first."""
    unreadable: list[Path]


def search(video: MediaFile, folder: Path, progress: Progress) -> Ranking:
    """Rank the library. Nothing is worked out again that has not changed since the last search."""
    if not (paths := files_under(folder, MIDI_SUFFIXES, hidden=True)):
        raise InputError(f"{folder} holds no MIDI files")
    stamps = [cache.stamp(path) for path in paths]
    asked, saved = cache.digest(cache.stamp(video.path), *stamps), cache.load(video.path, folder)
    if saved.get("asked") != asked:
        scores = _scores(video, folder, paths, stamps, progress)
        saved = {"asked": np.array(asked), "scores": np.array(scores)}
        cache.save(saved, video.path, folder)
    scored = list(zip(paths, saved["scores"].tolist(), strict=True))
    if not any(score for _, score in scored):
        raise InputError(f"no MIDI file in {folder} can be read and has notes")
    return Ranking(
        sorted((match for match in scored if match[1]), key=lambda match: -match[1]),
        [path for path, score in scored if not score],
    )


def _scores(
    video: MediaFile, folder: Path, paths: list[Path], stamps: list[str], progress: Progress
) -> list[float]:
    # Importing these takes longer than all the rest of a repeated search.
    from vbgm import pipeline
    from vbgm.matching.outlines import library_outlines
    from vbgm.matching.scores import Wanted, matching_score
    from vbgm.models.model import load_model

    wanted = Wanted.by(
        pipeline.analyse(video, progress, sight=False), load_model(Brief().model).statistics
    )
    outlines = library_outlines(folder, paths, stamps, progress)
    return [matching_score(outline, wanted) if len(outline.bars) else 0.0 for outline in outlines]
