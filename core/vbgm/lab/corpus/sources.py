"""Corpus files, MIDI or LPD-5 ``.npz``, read onto the sixteenth grid."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import symusic

from vbgm.arrays import Floats
from vbgm.lab.corpus.song import NoteTable, UnusableSongError
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.music.midi import MIDI_SUFFIXES

SUFFIXES = (*MIDI_SUFFIXES, ".npz")
# Below this share of onsets on the grid, a song is swung or free, and quantises badly.
MIN_ON_GRID = 0.85
# Triplets lie a third of a tick off the grid, so this tolerance leaves them out.
GRID_TOLERANCE_TICKS = 0.22
# About an hour. A stray event far beyond that would only cost memory.
MAX_TICKS = 32_000


@dataclass(frozen=True)
class SourceTrack:
    """A track as its file has it."""

    name: str
    program: int
    is_drum: bool
    notes: NoteTable


def read_source(path: Path) -> tuple[list[SourceTrack], float]:
    """A file's tracks and its tempo in beats a minute."""
    try:
        tracks, tempo_bpm = _read_lpd(path) if path.suffix.lower() == ".npz" else _read_midi(path)
    except (OSError, RuntimeError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UnusableSongError("unreadable") from error
    times = [notes[:, 0] for *_, notes in tracks if len(notes)]
    if not times:
        raise UnusableSongError("no notes")
    onsets = np.concatenate(times)
    # Sequenced files are often late or early as a whole, by a fraction of a tick.
    # The commonest lateness, not the mean, which would split the difference in a shuffle.
    lateness = (
        int(np.bincount(np.rint(onsets * 12).astype(int) % 12).argmax()) + 6
    ) % 12 / 12 - 0.5
    onsets = onsets - lateness
    if np.mean(np.abs(onsets - np.rint(onsets)) < GRID_TOLERANCE_TICKS) < MIN_ON_GRID:
        raise UnusableSongError("off the sixteenth grid")
    return [
        SourceTrack(name, program, is_drum, quantised(notes, lateness))
        for name, program, is_drum, notes in tracks
        if len(notes)
    ], tempo_bpm


_RawTrack = tuple[str, int, bool, Floats]


def quantised(notes: Floats, lateness: float) -> NoteTable:
    """Notes whose times are in ticks, and late by a fraction of one, on the grid."""
    onsets = np.rint(notes[:, 0] - lateness).clip(0)
    # Players let go early, so a note that covers a quarter of its last tick keeps it.
    durations = np.ceil(notes[:, 0] - lateness + notes[:, 1] - onsets - 0.25).clip(1, 64)
    table = np.column_stack([onsets, durations, notes[:, 2:]]).astype(np.int32)
    return table[np.lexsort((table[:, 2], table[:, 0]))]


def _read_midi(path: Path) -> tuple[list[_RawTrack], float]:
    score = symusic.Score.from_midi(path.read_bytes())
    metres = [(0, True)]
    for change in score.time_signatures:
        common = change.numerator == change.denominator and change.numerator in (2, 4)
        if common != metres[-1][1]:
            metres.append((change.time, common))
    ends = [*(time for time, _ in metres[1:]), score.end()]
    spans = [(start, end) for (start, common), end in zip(metres, ends, strict=True) if common]
    start, end = max(spans, key=lambda span: span[1] - span[0])
    if end <= start:
        raise UnusableSongError("not in 4/4" if score.note_num() else "no notes")

    scale = TICKS_PER_BEAT / score.ticks_per_quarter
    tracks = []
    for track in score.tracks:
        raw = track.notes.numpy()
        times = (raw["time"] - start) * scale
        notes = np.column_stack([times, raw["duration"] * scale, raw["pitch"], raw["velocity"]])
        kept = (times > -0.5) & (raw["time"] < end) & (times < MAX_TICKS)
        tracks.append((track.name, track.program, track.is_drum, notes[kept]))
    tempos = [tempo.qpm for tempo in score.tempos if tempo.time <= (start + end) / 2]
    return tracks, tempos[-1] if tempos else 120.0


def _read_lpd(path: Path) -> tuple[list[_RawTrack], float]:
    """Read pypianoroll's format: a sparse (time, pitch) matrix of velocities for each track."""
    with np.load(path) as archive:
        info = json.loads(archive["info.json"])
        scale = TICKS_PER_BEAT / (info.get("resolution") or info["beat_resolution"])
        tracks = []
        for key in filter(str.isdigit, info):
            steps, starts, velocities = (
                archive[f"pianoroll_{key}_csc_{name}"] for name in ("indices", "indptr", "data")
            )
            pitches = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
            struck = (np.diff(steps, prepend=-2) != 1) | (np.diff(pitches, prepend=-1) != 0)
            first = np.flatnonzero(struck)
            lengths = np.diff(first, append=len(steps))
            notes = np.column_stack(
                [steps[first] * scale, lengths * scale, pitches[first], velocities[first]]
            )
            track = info[key]
            notes = notes[notes[:, 0] < MAX_TICKS]
            tracks.append((track["name"], track["program"], track["is_drum"], notes))
        return tracks, float(np.median(archive["tempo"]))
