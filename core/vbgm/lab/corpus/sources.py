"""Corpus files, MIDI or LPD-5 ``.npz``, read onto the straight sixteenth grid."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vbgm.lab.corpus.song import DURATION, ONSET, NoteTable, UnusableSongError
from vbgm.music.metre import COMMON_TIME, METRES, TICKS_PER_BEAT, swung
from vbgm.music.midi import MIDI_SUFFIXES, MidiPiece, TimeSignature
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

SUFFIXES = (*MIDI_SUFFIXES, ".npz")
# Below this share of onsets on the grid, a song is played freely, and quantises badly.
MIN_ON_GRID = 0.8
# Triplets lie a third of a tick off the grid, so this tolerance leaves them out.
GRID_TOLERANCE_TICKS = 0.22
# Swing is taken out if that puts this much more of the onsets on the grid. A score with no drums
# needs more, as its dotted notes and triplets look like swing.
SWING_GAIN, DRUMLESS_SWING_GAIN = 0.04, 0.17
# With this share of onsets on the second of three in a beat, music is in 6/8 and not swung.
MIDDLE_TRIPLET_SHARE = 0.13
# About an hour. A stray event far beyond that would only cost memory.
MAX_TICKS = 32_000
# A longer stretch than this changes key, so it is cut into a few passages of the second length.
LONGEST_SONG_BARS, PASSAGE_BARS, MAX_PASSAGES = 240, 48, 8
# Under this many bars of another metre are an extra beat or two, and are left out.
MIN_METRE_BARS = 3
# For each time signature, our metre and what its note values are multiplied by.
_SIGNATURES = {
    **dict.fromkeys([(4, 4), (2, 2), (2, 4), (8, 8), (8, 4), (1, 4)], (COMMON_TIME, 1.0)),
    (4, 2): (COMMON_TIME, 0.5),
    (4, 8): (COMMON_TIME, 2.0),
    (3, 4): ("3/4", 1.0),
    (3, 2): ("3/4", 0.5),
    (3, 8): ("3/4", 2.0),
    (6, 8): ("6/8", 1.0),
    (12, 8): ("6/8", 1.0),
    (6, 4): ("6/8", 0.5),
}

_RawTrack = tuple[str, int, bool, Floats]


@dataclass(frozen=True)
class SourceTrack:
    """A track as its file has it."""

    name: str
    program: int
    is_drum: bool
    notes: NoteTable


@dataclass(frozen=True)
class MetreStretch:
    """A stretch of a file in one metre. Most files are one."""

    tracks: list[SourceTrack]
    tempo_bpm: float
    metre: str
    swing_ticks: int


def read_passages(path: Path) -> list[MetreStretch]:
    """Those of a file's passages that keep to a grid."""
    try:
        lpd = path.suffix.lower() == ".npz"
        stretches = [(*_read_lpd(path), COMMON_TIME)] if lpd else list(_read_midi(path))
    except (OSError, InputError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UnusableSongError("unreadable") from error
    if not stretches:
        raise UnusableSongError("not in 4/4, 3/4 or 6/8")
    passages = [passage for stretch in stretches if (passage := _on_the_grid(*stretch))]
    if not passages:
        raise UnusableSongError("off the sixteenth grid")
    return passages


def quantised(notes: Floats, lateness: float) -> NoteTable:
    """Notes whose times are in ticks, and late by a fraction of one, on the grid."""
    onsets = np.rint(notes[:, 0] - lateness).clip(0)
    # Players let go early, so a note that covers a quarter of its last tick keeps it.
    durations = np.ceil(notes[:, 0] - lateness + notes[:, 1] - onsets - 0.25).clip(1, 64)
    table = np.column_stack([onsets, durations, notes[:, 2:]]).astype(np.int32)
    return table[np.lexsort((table[:, 2], table[:, 0]))]


def _on_the_grid(tracks: list[_RawTrack], tempo_bpm: float, metre: str) -> MetreStretch | None:
    """Read as straight, as swung, or as 6/8 written in triplets, whichever the onsets fit."""
    tracks = [track for track in tracks if len(track[-1])]
    if not tracks:
        raise UnusableSongError("no notes")
    onsets = np.concatenate([notes[:, ONSET] for *_, notes in tracks])
    # Sequenced files are often late or early as a whole, by a fraction of a tick.
    # The commonest lateness, not the mean, which would split the difference in a shuffle.
    twelfths = np.bincount(np.rint(onsets * 12).astype(int) % 48, minlength=48)
    lateness = (int(twelfths.reshape(4, 12).sum(axis=0).argmax()) + 6) % 12 / 12 - 0.5
    straight = _share_on_grid(onsets - lateness)
    gain = SWING_GAIN if any(is_drum for _, _, is_drum, _ in tracks) else DRUMLESS_SWING_GAIN
    best, swing, unit_ticks, scale = straight + gain, 0.0, 0, 1.0
    if best < 1 and not METRES[metre].compound:
        # Swung notes can outnumber those on the beat, so lateness is read from the beats alone.
        late = (int(np.roll(twelfths, 5)[:11].argmax()) - 5) / 12
        for trial in ((1.0, 2), (0.7, 2), (1.0, 1), (0.7, 1)):
            if (share := _share_on_grid(_straightened(onsets - late, *trial))) > best:
                best, (swing, unit_ticks), lateness = share, trial, late
        thirds = ((onsets - late) % TICKS_PER_BEAT)[:, None] - (4 / 3, 2, 8 / 3)
        middle, half, last = (np.abs(thirds) < GRID_TOLERANCE_TICKS).mean(axis=0)
        # Swung sixteenths fall on the middle triplet too, but they keep the half beat.
        if metre == COMMON_TIME and middle > MIDDLE_TRIPLET_SHARE and last > half:
            best, scale, metre = _share_on_grid(1.5 * (onsets - late)), 1.5, "6/8"
            swing, unit_ticks, lateness = 0.0, 0, late
    if (best if swing or scale != 1 else straight) < MIN_ON_GRID:
        return None

    sources = []
    for name, program, is_drum, notes in tracks:
        edges = scale * (notes[:, [ONSET, DURATION]].cumsum(axis=1) - lateness)
        edges = _straightened(edges, swing, unit_ticks) if swing else edges
        moved = np.column_stack([edges[:, 0], np.diff(edges), notes[:, 2:]])
        sources.append(SourceTrack(name, program, is_drum, quantised(moved, 0.0)))
    return MetreStretch(sources, tempo_bpm * scale, metre, unit_ticks)


def _share_on_grid(ticks: Floats) -> float:
    return float(np.mean(np.abs(ticks - np.rint(ticks)) < GRID_TOLERANCE_TICKS))


def _straightened(ticks: Floats, swing: float, unit_ticks: int) -> Floats:
    pairs, into = np.divmod(ticks, 2 * unit_ticks)
    straight = (0, unit_ticks, 2 * unit_ticks)
    played = [swung(tick, swing, unit_ticks) for tick in straight]
    moved: Floats = 2 * unit_ticks * pairs + np.interp(into, played, straight)
    return moved


def _spans_by_metre(piece: MidiPiece) -> list[tuple[tuple[str, float], list[tuple[float, float]]]]:
    """Each stretch's metre and scale, and the spans of pulses that make it up."""
    signatures = [TimeSignature(0, 4, 4), *piece.metres]
    last = max(track.onset_pulses[-1] for track in piece.tracks) + 1
    ends = [*(min(signature.pulses, last) for signature in piece.metres), last]
    stretches: list[tuple[tuple[str, float], list[tuple[float, float]]]] = []
    current = None
    for signature, end in zip(signatures, ends, strict=True):
        kind = _SIGNATURES.get((signature.numerator, signature.denominator))
        bars = (end - signature.pulses) / signature.bar_pulses
        if bars < MIN_METRE_BARS and (bars < 1 or signature.numerator < 3 or kind != current):
            continue
        if kind and kind != current:
            stretches.append((kind, []))
        if kind:
            stretches[-1][1].append((signature.pulses, end))
        current = kind
    return stretches


def _read_midi(path: Path) -> Iterator[tuple[list[_RawTrack], float, str]]:
    piece = MidiPiece.read(path)
    if not piece.tracks:
        raise UnusableSongError("no notes")
    for (metre, scale), spans in _spans_by_metre(piece):
        bar, per_pulse = METRES[metre].ticks, scale / PULSES_PER_TICK
        starts, ends = np.array(spans).T
        lengths = np.ceil((ends - starts) * per_pulse / bar - 1e-4) * bar
        tracks = []
        for track in piece.tracks:
            # A note that is a little early belongs to the bar that it leads into.
            leaning = track.onset_pulses + 0.5 / per_pulse
            span = starts.searchsorted(leaning, "right") - 1
            ticks = (track.onset_pulses - starts[span]) * per_pulse
            ticks += (lengths.cumsum() - lengths)[span]
            held = (track.end_pulses - track.onset_pulses) * per_pulse
            notes = np.column_stack([ticks, held, track.pitches, track.velocities])
            inside = (span >= 0) & (leaning < ends[span] + (ends[span] == ends[-1]) / per_pulse)
            kept = notes[inside & (ticks < MAX_TICKS)]
            tracks.append((track.name, track.program, track.is_drum, kept))
        middle = piece.tempos.pulses.searchsorted((starts[0] + ends[-1]) / 2, "right") - 1
        tempo_bpm = float(piece.tempos.bpm[middle]) * scale
        bars = int(min(lengths.sum(), MAX_TICKS) // bar)
        if bars <= LONGEST_SONG_BARS or any(track.is_drum for track in piece.tracks):
            yield tracks, tempo_bpm, metre
            continue
        firsts = range(0, bars - PASSAGE_BARS + 1, PASSAGE_BARS)
        for first in firsts[:: -(-len(firsts) // MAX_PASSAGES)]:
            cut = [_from_tick(track, first * bar, PASSAGE_BARS * bar) for track in tracks]
            if any(len(notes) for *_, notes in cut):
                yield cut, tempo_bpm, metre


def _from_tick(track: _RawTrack, start: int, ticks: int) -> _RawTrack:
    notes = track[-1] - (start, 0, 0, 0)
    return (*track[:-1], notes[(notes[:, ONSET] > -0.5) & (notes[:, ONSET] < ticks - 0.5)])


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
