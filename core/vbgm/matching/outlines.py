"""All that matching needs to know of a piece: its bars' densities and its onsets' strengths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vbgm.music.metre import TICKS_PER_BAR
from vbgm.music.midi import MidiPiece
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support import cache
from vbgm.support.errors import InputError
from vbgm.support.progress import Progress

Table = NDArray[np.float32]
_TABLES = ("bars", "onsets", "ends")
# Fewer files than this are read in the time that other processes take to start.
_MIN_SHARED_FILES = 300


@dataclass(frozen=True)
class Outline:
    """Times are seconds, by the piece's own tempo map."""

    bars: Table
    """Start, end and density, from the bar of the first note to the last note's end."""
    onsets: Table
    """The time and strength of each tick on which a note starts."""
    ends: Table
    """When the last note stops, and when its bar does: a piece ends on one, a loop on the other."""


def outline_of(midi: MidiPiece) -> Outline:
    """Density counts ticks over all parts; strength is the most notes that one part plays."""
    lines = midi.bar_lines()
    tracks, seconds = midi.tracks, midi.tempos.seconds
    places = np.concatenate([track.onset_pulses for track in tracks])
    parts = np.repeat(np.arange(len(tracks)), [len(track.pitches) for track in tracks])
    keys = np.rint(places / PULSES_PER_TICK).astype(int) * len(tracks) + parts
    groups, first, counts = np.unique(keys, return_index=True, return_counts=True)
    ticks, starts = np.unique(groups // len(tracks), return_index=True)
    onsets = [seconds(places[first[starts]]), np.maximum.reduceat(counts, starts)]

    end = max(track.end_pulses.max() for track in tracks)
    line_pulses = lines * PULSES_PER_TICK
    edges = seconds(np.append(line_pulses[:-1], max(end, line_pulses[-2])))
    densities = np.diff(ticks.searchsorted(lines)) * TICKS_PER_BAR / np.diff(lines)
    bars = np.column_stack([edges[:-1], edges[1:], densities])[(densities > 0).argmax() :]
    tables = (bars, np.column_stack(onsets), [edges[-1], *seconds(line_pulses[-1:])])
    return Outline(*(np.asarray(table, np.float32) for table in tables))


def library_outlines(
    folder: Path, paths: Sequence[Path], stamps: list[str], progress: Progress
) -> list[Outline]:
    """Only new and changed files are read. One that is no use has an outline with no bars."""
    known: dict[str, Outline] = {}
    if saved := cache.load(folder):
        tables = (np.split(saved[name], saved[f"{name}_stops"][:-1]) for name in _TABLES)
        known = dict(zip(saved["stamps"].tolist(), map(Outline, *tables), strict=True))
    new = {stamp: path for path, stamp in zip(paths, stamps, strict=True) if stamp not in known}
    read = dict(zip(new, _read_all(list(new.values()), progress), strict=True))
    outlines = [known.get(stamp) or read[stamp] for stamp in stamps]
    if known.keys() != set(stamps):
        arrays = {"stamps": np.array(stamps)}
        for name in _TABLES:
            each = [getattr(outline, name) for outline in outlines]
            arrays |= {name: np.concatenate(each), f"{name}_stops": np.cumsum(list(map(len, each)))}
        cache.save(arrays, folder)
    return outlines


def _read_all(paths: list[Path], progress: Progress) -> Iterator[Outline]:
    work = partial(_read_nth, paths)
    if len(paths) < _MIN_SHARED_FILES:
        return (work(number, progress) for number in range(len(paths)))
    from vbgm.support.processes import shared

    return shared(work, len(paths), lambda _, done: progress("Reading MIDI", done))


def _read_nth(paths: list[Path], number: int, progress: Progress) -> Outline:
    progress("Reading MIDI", number / len(paths))
    return _read(paths[number])


def _read(path: Path) -> Outline:
    try:
        return outline_of(MidiPiece.read(path))
    except InputError:
        return Outline(*(np.zeros(shape, np.float32) for shape in ((0, 3), (0, 2), 0)))
