"""The longest stretch of tune that a piece shares with any training song, in any key."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from vbgm.evaluation.pieces import Piece
from vbgm.tokens.vocabulary import Vocabulary
from vbgm.training.song import ONSET, PITCH, Song


class TuneIndex:
    """Every lead line of a corpus, as one text with a character for each step between notes."""

    def __init__(self, songs: Iterable[Song], vocabulary: Vocabulary) -> None:
        self._lead = vocabulary.part_names.index("lead")
        self._text = "\0".join(
            _steps(track.notes[:, [ONSET, PITCH]].tolist())
            for song in songs
            for track in song.tracks
            if track.part == self._lead
        )

    def longest_shared(self, piece: Piece) -> int:
        """In notes, with the same intervals and rhythm. 0 for a piece with no tune."""
        starts = accumulate([0, *piece.ticks])
        steps = _steps(
            sorted(
                (start + note.tick, note.pitch)
                for start, bar in zip(starts, piece.bars, strict=False)
                for note in bar
                if note.part == self._lead
            )
        )
        longest = 0
        for first in range(len(steps)):
            while first + longest < len(steps) and steps[first : first + longest + 1] in self._text:
                longest += 1
        return longest + bool(steps)


def _steps(notes: Sequence[Sequence[int]]) -> str:
    return "".join(
        chr(1 + 128 * min(later[0] - earlier[0], 32) + 64 + later[1] - earlier[1])
        for earlier, later in pairwise(notes)
    )
