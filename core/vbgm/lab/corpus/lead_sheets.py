"""Eight-bar lead sheets, cut from songs for the theme model to learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vbgm.lab.corpus.song import ONSET, PITCH, NoteTable, Song
from vbgm.models.themes.facts import MAX_SPAN, PITCHES, THEME_BARS, Ints
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.metre import METRES

# Below this share of notes in the home key, a passage has moved to another.
MIN_IN_KEY = 0.88
# A line outside these limits is a run, an arpeggio or a drone, and no tune.
NOTES_A_BAR, RANGE_SEMITONES, MIN_STEP_SHARE = (1.4, 9), (5, 21), 0.25
# A line that leaves more of its strong beats off the chord has the wrong chords or bar lines.
MIN_ON_CHORD = 0.55
# A pitch that is struck again this soon is another syllable, and is tied to the first.
SYLLABLE_TICKS = 2
_TUNE_MIDDLE = 72


@dataclass(frozen=True)
class LeadSheet:
    """Two chords a bar and, if the song has one there, a tune."""

    halves: tuple[Chord, ...]
    onsets: Ints | None = None
    pitches: Ints | None = None


def tied(notes: NoteTable, bar_ticks: int) -> NoteTable:
    """A sung line as an instrument would play it, without its quick repeats of one pitch."""
    onsets = notes[:, ONSET]
    again = np.append(False, (np.diff(notes[:, PITCH]) == 0) & (np.diff(onsets) <= SYLLABLE_TICKS))
    return notes.compress(~again | (onsets % (bar_ticks // 2) == 0), axis=0)


def lead_sheets(song: Song, lead: int) -> Iterator[LeadSheet]:
    """The different ones that start with a section, or a whole number of phrases after one."""
    lines = [tied(track.notes, song.bar_ticks) for track in song.tracks if track.part == lead]
    edges, seen = sorted({0, *song.section_starts, song.bar_count}), set()
    for first, last in pairwise(edges):
        for start in range(first, min(last, song.bar_count - THEME_BARS + 1), THEME_BARS // 2):
            halves = song.harmony[2 * start : 2 * (start + THEME_BARS)]
            tones = [tone in MAJOR_SCALE for chord in halves for tone in chord.tones]
            if np.mean(tones) < MIN_IN_KEY or len({chord.root for chord in halves}) < 2:
                continue
            tunes = filter(None, (_sheet(song, halves, line, start) for line in lines))
            sheet = next(tunes, LeadSheet(halves))
            notes = () if sheet.pitches is None else sheet.pitches.tolist()
            if (known := (*notes[:12], *(chord.triad for chord in halves[:8]))) not in seen:
                seen.add(known)
                yield sheet


def _sheet(song: Song, halves: tuple[Chord, ...], line: NoteTable, start: int) -> LeadSheet | None:
    span = np.array([start, start + THEME_BARS]) * song.bar_ticks
    notes = line[slice(*line[:, ONSET].searchsorted(span))].astype(np.int64)
    if not NOTES_A_BAR[0] <= len(notes) / THEME_BARS <= NOTES_A_BAR[1]:
        return None
    onsets, pitches = notes[:, ONSET] - span[0], notes[:, PITCH]
    pitches += 12 * round((_TUNE_MIDDLE - float(np.median(pitches))) / 12)
    steps, second = np.abs(np.diff(pitches)), METRES[song.metre].second_chord_tick
    bars, ticks = np.divmod(onsets, song.bar_ticks)
    on_chord = [
        pitch % 12 in halves[2 * bar + (tick > 0)].tones
        for bar, tick, pitch in zip(bars.tolist(), ticks.tolist(), pitches.tolist(), strict=True)
        if tick in (0, second)
    ]
    is_tune = (
        RANGE_SEMITONES[0] <= np.ptp(pitches) <= RANGE_SEMITONES[1]
        and PITCHES[0] <= pitches.min() <= pitches.max() <= PITCHES[-1]
        and np.mean((steps == 1) | (steps == 2)) >= MIN_STEP_SHARE
        and np.diff([0, *onsets, span[1] - span[0]]).max() <= MAX_SPAN + 8
        and np.isin(pitches % 12, MAJOR_SCALE).mean() >= MIN_IN_KEY
        and np.mean(on_chord or [True]) >= MIN_ON_CHORD
    )
    return LeadSheet(halves, onsets, pitches) if is_tune else None


def training_tunes(songs: Iterable[Song], lead: int) -> Iterator[NoteTable]:
    """The onsets and pitches of every tune, as the CMT learns it and as the theme model does."""
    for song in songs:
        for notes in (track.notes for track in song.tracks if track.part == lead):
            yield notes[:, [ONSET, PITCH]]
            yield tied(notes, song.bar_ticks)[:, [ONSET, PITCH]]
