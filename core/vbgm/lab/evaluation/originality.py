"""The longest stretch of tune that a piece shares with any training song, in any key."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from vbgm.lab.corpus.lines import split_tune
from vbgm.lab.corpus.song import ONSET, PITCH, Song
from vbgm.lab.evaluation.measures import MEASURED_BARS
from vbgm.lab.evaluation.pieces import Piece
from vbgm.models.tokens.vocabulary import DURATION_TICKS


class TuneIndex:
    """A corpus's lines for some parts, as one text with a character for each step between notes."""

    def __init__(self, songs: Iterable[Song], parts: Collection[int]) -> None:
        self._parts = parts
        self._text = "\0".join(
            _steps(track.notes[:, [ONSET, PITCH]].tolist())
            for song in songs
            for track in song.tracks
            if track.part in parts
        )

    def longest_shared(self, piece: Piece) -> int:
        """In notes, with the same intervals and rhythm. 0 if none of the parts plays."""
        return max(self._longest_in(piece, part) for part in self._parts)

    def _longest_in(self, piece: Piece, part: int) -> int:
        steps = _steps(_line(piece, part))
        longest = 0
        for first in range(len(steps)):
            while first + longest < len(steps) and steps[first : first + longest + 1] in self._text:
                longest += 1
        return longest + bool(steps)


def originality_lines(
    index: TuneIndex, cues: Sequence[Piece], unseen: Sequence[Piece]
) -> Iterator[str]:
    """What cues' openings share with the training songs, beside what unseen real songs' do."""
    for name, pieces in (("cues", cues), ("unseen songs", unseen)):
        shared = [n for p in pieces if (n := index.longest_shared(p.opening(MEASURED_BARS)))] or [0]
        yield (
            f"Longest tune shared with a training song, {len(shared)} {name}:"
            f" median {np.median(shared):g} notes,"
            f" 95th percentile {np.quantile(shared, 0.95):.0f}, most {max(shared)}"
        )


def _line(piece: Piece, part: int) -> list[list[int]]:
    """A part's onsets and pitches. With no lead, the tune is the top of the piano."""
    names = piece.vocabulary.part_names
    notes = sorted((at, note.pitch, note) for at, note in piece.placed())
    own = [[at, pitch] for at, pitch, note in notes if note.part == part]
    if own or part != piece.vocabulary.lead:
        return own
    piano = [
        (at, DURATION_TICKS[note.duration], pitch)
        for at, pitch, note in notes
        if names[note.part] == "piano"
    ]
    return split_tune(np.array(piano, np.int32))[0][:, [ONSET, PITCH]].tolist() if piano else []


def _steps(notes: Sequence[Sequence[int]]) -> str:
    return "".join(
        chr(1 + 128 * min(later[0] - earlier[0], 32) + 64 + later[1] - earlier[1])
        for earlier, later in pairwise(notes)
    )
