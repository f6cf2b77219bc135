"""Cues and real songs in the one form that the measures read: bars of notes on the grid."""

from dataclasses import dataclass

import numpy as np

from vbgm.cue.plan import TICKS_PER_BAR
from vbgm.cue.score import Cue
from vbgm.tokens.scores import grid_notes, notes_by_bar
from vbgm.tokens.vocabulary import GridNote, Vocabulary
from vbgm.training.crops import arrange
from vbgm.training.song import Song


@dataclass(frozen=True)
class Piece:
    """Notes in the home key, bar by bar, with each bar's length."""

    vocabulary: Vocabulary
    bars: list[list[GridNote]]
    ticks: list[int]

    def opening(self, bars: int) -> "Piece":
        """The first bars."""
        return Piece(self.vocabulary, self.bars[:bars], self.ticks[:bars])

    def pitched(self, bar: list[GridNote]) -> list[GridNote]:
        """A bar's notes, less the drums."""
        return [note for note in bar if not self.vocabulary.parts[note.part].percussive]


def cue_piece(cue: Cue, vocabulary: Vocabulary) -> Piece:
    """Read a cue's finished notes, not its plan."""
    sheet = cue.sheet
    bars: list[list[GridNote]] = [[] for _ in sheet.bars]
    for track in cue.score.tracks:
        for bar, notes in zip(bars, notes_by_bar(track, sheet.tempo_map), strict=True):
            bar += grid_notes(
                notes, track.name, vocabulary, sheet.tempo_map, sheet.key.semitones_from_home
            )
    return Piece(vocabulary, bars, [plan.ticks for plan in sheet.bars])


def song_piece(song: Song, vocabulary: Vocabulary, bars: int, rng: np.random.Generator) -> Piece:
    """Up to `bars` from the start of one of a song's sections, with one track for each part."""
    starts = [start for start in sorted(song.section_starts) if start + bars <= song.bar_count]
    start = int(rng.choice(starts or [0]))
    notes = arrange(
        song, vocabulary, range(start, min(start + bars, song.bar_count)), rng, drop_share=0
    )
    return Piece(vocabulary, notes, [TICKS_PER_BAR] * len(notes))
