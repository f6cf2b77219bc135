"""Cues and real songs in the one form that the measures read: bars of notes on the grid."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from vbgm.cue.score import Cue
from vbgm.lab.corpus.crops import arrange
from vbgm.lab.corpus.song import Song
from vbgm.models.tokens.scores import grid_notes, notes_by_bar
from vbgm.models.tokens.vocabulary import (
    DRUM_OFFSET,
    HIGHEST_DRUM,
    LOWEST_DRUM,
    GridNote,
    Part,
    Vocabulary,
    duration_class,
    velocity_class,
)
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.music.midi import MidiPiece
from vbgm.music.tempo import PULSES_PER_TICK

# Its tune, accompaniment and bass line are all played by the piano.
SOLO_GENRE = "solo-piano"


@dataclass(frozen=True)
class Piece:
    """Notes in token values, bar by bar, with each bar's length."""

    vocabulary: Vocabulary
    bars: list[list[GridNote]]
    ticks: list[int]
    tempo_bpm: float

    def opening(self, bars: int) -> "Piece":
        """The first bars."""
        return replace(self, bars=self.bars[:bars], ticks=self.ticks[:bars])

    def placed(self) -> Iterator[tuple[int, GridNote]]:
        """Each note, after its onset in ticks from the start of the piece."""
        for start, bar in zip(accumulate([0, *self.ticks]), self.bars, strict=False):
            yield from ((start + note.tick, note) for note in bar)

    def is_pitched(self, note: GridNote) -> bool:
        """Whether a note is no drum's."""
        return not self.vocabulary.parts[note.part].percussive

    def pitched(self, bar: list[GridNote]) -> list[GridNote]:
        """A bar's notes, less the drums."""
        return [note for note in bar if self.is_pitched(note)]


def cue_piece(cue: Cue, vocabulary: Vocabulary) -> Piece:
    """Read a cue's finished notes, not its plan."""
    sheet = cue.sheet
    bars: list[list[GridNote]] = [[] for _ in sheet.bars]
    for track in cue.score.tracks:
        for bar, notes in zip(bars, notes_by_bar(track, sheet.tempo_map), strict=True):
            bar += grid_notes(
                notes, track.name, vocabulary, sheet.tempo_map, sheet.key.semitones_from_home
            )
    return Piece(vocabulary, bars, [plan.ticks for plan in sheet.bars], sheet.tempo_map.base_bpm)


def song_piece(song: Song, vocabulary: Vocabulary, bars: int, rng: np.random.Generator) -> Piece:
    """Up to `bars` from the start of one of a song's sections, with one track for each part."""
    starts = [start for start in sorted(song.section_starts) if start + bars <= song.bar_count]
    start = int(rng.choice(starts or [0]))
    notes = arrange(
        song, vocabulary, range(start, min(start + bars, song.bar_count)), rng, drop_share=0
    )
    if song.genre == SOLO_GENRE:
        piano = vocabulary.part_names.index("piano")
        notes = [sorted({(n[0], n[2]): n._replace(part=piano) for n in b}.values()) for b in notes]
    return Piece(vocabulary, notes, [song.bar_ticks] * len(notes), song.tempo_bpm)


def midi_piece(midi: MidiPiece) -> Piece:
    """Any MIDI file, in its own key and bars, from its first note on. Each track is a part."""
    lines = midi.bar_lines()
    parts, bars = list[Part](), [set[GridNote]() for _ in lines[1:]]
    for index, track in enumerate(midi.tracks):
        parts.append(Part(str(index), 0, 127, percussive=track.is_drum))
        onsets = np.rint(track.onset_pulses / PULSES_PER_TICK).astype(int)
        lengths = np.rint((track.end_pulses - track.onset_pulses) / PULSES_PER_TICK).astype(int)
        pitches = track.pitches
        if track.is_drum:
            pitches = pitches.clip(LOWEST_DRUM, HIGHEST_DRUM) + DRUM_OFFSET
        places = lines.searchsorted(onsets, "right") - 1
        columns = (places, onsets - lines[places], pitches, lengths)
        for bar, tick, pitch, ticks in np.column_stack(columns)[places < len(bars)].tolist():
            bars[bar].add(GridNote(tick, index, pitch, duration_class(ticks), velocity_class(0)))
    first = next((index for index, bar in enumerate(bars) if bar), 0)
    seconds = np.diff(midi.tempos.seconds(lines[[first, -1]] * PULSES_PER_TICK))[0]
    return Piece(
        Vocabulary(tuple(parts), ()),
        [sorted(bar) for bar in bars[first:]],
        np.diff(lines[first:]).tolist(),
        float(60 * (lines[-1] - lines[first]) / TICKS_PER_BEAT / max(seconds, 0.01)),
    )
