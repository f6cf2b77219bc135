"""Taking the tune and the bass line out of music that is written as one mass of notes.

Notes here are sorted by onset and then pitch, and may have columns after a `NoteTable`'s.
"""

import numpy as np

from vbgm.lab.corpus.song import DURATION, ONSET, PITCH, NoteTable

# A top note this many semitones under its neighbours' upper quartile is accompaniment in a rest.
TUNE_DIP, TUNE_NEIGHBOURS = 9, 17
HIGHEST_BASS = 57
# Within each of these numbers of ticks, no note lies more than so many semitones under a bass note.
# The first leaves out an arpeggio's upper notes, and the second a waltz's chords.
BASS_REACHES = ((3, 2), (8, 10))
# A pedal or a guitarist's finger holds a bass note until the next, for up to a bar.
LONGEST_BASS_TICKS = 16
# An orchestra doubles every note, and this many are enough for a chord.
MAX_VOICES = 4


def split_tune(notes: NoteTable) -> tuple[NoteTable, NoteTable]:
    """The top notes that no held note covers, and the rest less the tune's doublings."""
    tops = np.flatnonzero(np.diff(notes[:, ONSET], append=-1))
    padded = np.pad(notes[tops, PITCH], TUNE_NEIGHBOURS // 2, mode="edge")
    around = np.sort(np.lib.stride_tricks.sliding_window_view(padded, TUNE_NEIGHBOURS))
    tops = tops[notes[tops, PITCH] >= around[:, 3 * TUNE_NEIGHBOURS // 4] - TUNE_DIP]
    tune = notes[_uncovered(notes, tops, sign=1)]
    return tune, _without(notes, tune, octave=-12)


def split_bass(notes: NoteTable, *, legato: bool) -> tuple[NoteTable, NoteTable]:
    """The low notes that a figure springs from, and the rest less their doublings."""
    if not len(notes):
        return notes, notes
    bottoms = np.flatnonzero(np.diff(notes[:, ONSET], prepend=-1))
    onsets, pitches = notes[bottoms, ONSET], notes[bottoms, PITCH]
    low = pitches <= HIGHEST_BASS
    for ticks, semitones in BASS_REACHES:
        lowest = np.full(onsets[-1] + 2 * ticks + 1, 127)
        lowest[onsets + ticks] = pitches
        near = np.lib.stride_tricks.sliding_window_view(lowest, 2 * ticks + 1).min(axis=1)
        low &= pitches <= near[onsets] + semitones
    bass = notes[_uncovered(notes, bottoms[low], sign=-1)]
    if legato:
        bass[:-1, DURATION] = np.diff(bass[:, ONSET]).clip(1, LONGEST_BASS_TICKS)
    return bass, _without(notes, bass, octave=12)


def thinned(notes: NoteTable) -> NoteTable:
    """Each pitch once on a tick, and no more than `MAX_VOICES`, those nearest to D4 first."""
    notes = notes[np.unique(_keys(notes), return_index=True)[1]]
    notes = notes[np.lexsort((np.abs(notes[:, PITCH] - 62), notes[:, ONSET]))]
    place = np.arange(len(notes)) - np.searchsorted(notes[:, ONSET], notes[:, ONSET])
    notes = notes[place < MAX_VOICES]
    return notes[np.argsort(_keys(notes))]


def _keys(notes: NoteTable) -> NoteTable:
    return notes[:, ONSET] * 256 + notes[:, PITCH]


def _uncovered(notes: NoteTable, candidates: NoteTable, *, sign: int) -> list[int]:
    """The candidates that do not start inside a held one that lies further out."""
    kept, until, outer = [], 0, 0
    for index, (onset, ticks, pitch) in zip(
        candidates.tolist(), notes[candidates, :3].tolist(), strict=True
    ):
        if onset >= until - 1 or sign * (pitch - outer) > -3:
            kept.append(index)
            until, outer = onset + ticks, pitch
    return kept


def _without(notes: NoteTable, line: NoteTable, *, octave: int) -> NoteTable:
    return notes[~np.isin(_keys(notes), [_keys(line), _keys(line) + octave])]
