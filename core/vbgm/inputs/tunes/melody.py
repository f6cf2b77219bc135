"""Which notes of a piece are its melody."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from vbgm.music.midi import MidiPiece, MidiTrack, players_of
from vbgm.music.notes import BASS_PROGRAMS, Note
from vbgm.music.tempo import PULSES_PER_BEAT, PULSES_PER_TICK

# Notes that start this close are one chord: under a 64th note, and 30 ms at 100 BPM.
CHORD_PULSES = 48
# In a track that has chords too, a note this far below the tune is accompaniment, unless
# the tune walks down to it.
ACCOMPANIMENT_SEMITONES = 10
_TUNE_NAME = re.compile(
    r"melod|tune|theme|vocal|voice|vox|lead\b|solo|sing|sopran|canto|chant|gesang", re.I
)
_OTHER_NAME = re.compile(
    r"back|harm|choir|chord|accomp|counter|bass|pad\b|arp|rhythm|left|doubling", re.I
)
# Libraries put key switches over an octave from the notes, and most often outside C2 to B6.
_SWITCH_GAP_SEMITONES, _PLAYED_PITCHES = 12, range(36, 96)


class Melody(NamedTuple):
    """A piece's tune, and what goes with it."""

    notes: list[Note]
    band: list[Note]
    """All the pitched notes that sound while it does, its own included."""
    part: str
    """The name of its track, if there was a choice."""
    left_out: Counter[str]
    """How much of each kind is not in it."""


def notes_of(tracks: Sequence[MidiTrack]) -> list[Note]:
    """Their notes together, in order, on whole pulses."""
    notes = []
    for track in tracks:
        onsets, ends = np.rint([track.onset_pulses, track.end_pulses]).astype(np.int64)
        columns = (onsets, np.maximum(ends - onsets, 1), track.pitches, track.velocities)
        notes += [Note(*row) for row in np.column_stack(columns).tolist()]
    return sorted(notes)


def melody_of(piece: MidiPiece) -> Melody | None:
    """The top line of the track that is most like a tune. None if there are only drums."""
    players = [tracks for tracks in players_of(piece) if not tracks[0].is_drum]
    if not players:
        return None
    given = [notes_of(tracks) for tracks in players]
    sounding = given if piece.notated else [_without_key_switches(notes) for notes in given]
    # A score has its accompaniment on another staff.
    lines = [top_line(notes, accompanied=not piece.notated) for notes in sounding]
    most_bars = max(map(_bars_played, lines))
    best = max(
        range(len(players)),
        key=lambda at: _tunefulness(players[at][0], len(sounding[at]), lines[at], most_bars),
    )
    track, line = players[best][0], lines[best]
    left_out = Counter(piece.notation.unplayed[track.source] if piece.notation else ())
    left_out["key switch"] = len(given[best]) - len(sounding[best])
    left_out["lower note"] = len(sounding[best]) - len(line)
    left_out["other part"] = len(players_of(piece)) - 1
    first, last = line[0].onset_pulses, line[-1].end_pulses
    band = [
        n for notes in sounding for n in notes if n.end_pulses > first and n.onset_pulses < last
    ]
    return Melody(line, band, track.name[:40] * (len(players) > 1), +left_out)


def _without_key_switches(notes: list[Note]) -> list[Note]:
    """A sampler's articulations are chosen by keys that lie well clear of its instrument's."""
    pitches = np.unique([note.pitch for note in notes])
    groups = np.split(pitches, np.flatnonzero(np.diff(pitches) > _SWITCH_GAP_SEMITONES) + 1)
    body = max(groups, key=lambda group: (np.isin(group, _PLAYED_PITCHES).any(), len(group)))
    switches = set[int]()
    for group in groups:
        # A low instrument has a few of them far above its range, where a tune could also be.
        above = group[0] - body[-1] > 2 * _SWITCH_GAP_SEMITONES and 2 * len(group) < len(body)
        if group is not body and (above or not np.isin(group, _PLAYED_PITCHES).any()):
            switches.update(group.tolist())
    return [note for note in notes if note.pitch not in switches]


def top_line(notes: Sequence[Note], *, accompanied: bool = True) -> list[Note]:
    """One note at a time: the highest of each chord, and none that a higher one is held over."""
    line: list[Note] = []
    for note in notes:
        if line and note.onset_pulses - line[-1].onset_pulses < CHORD_PULSES:
            line[-1] = max(line[-1], note, key=lambda each: each.pitch)
            continue
        # A legato line overlaps a little, which hides nothing.
        hidden_pulses = line[-1].end_pulses - note.onset_pulses if line else 0
        covered = hidden_pulses >= max(
            min(note.duration_pulses * 0.75, PULSES_PER_BEAT), PULSES_PER_TICK * 0.75
        )
        if not (covered and note.pitch < line[-1].pitch):
            line.append(note)
    if accompanied and len(line) < 0.8 * len(notes):
        line = _without_accompaniment(line)
    following = [*(note.onset_pulses for note in line[1:]), line[-1].end_pulses]
    return [
        replace(note, duration_pulses=min(note.end_pulses, onset) - note.onset_pulses)
        for note, onset in zip(line, following, strict=True)
    ]


def _without_accompaniment(line: list[Note]) -> list[Note]:
    """The left hand shows through where the tune rests."""
    pitches = sorted(note.pitch for note in line)
    lowest = median(pitches[len(pitches) // 2 :]) - ACCOMPANIMENT_SEMITONES
    kept: list[Note] = []
    for note in line:
        if note.pitch >= lowest or (kept and abs(kept[-1].pitch - note.pitch) <= 5):
            kept.append(note)
    return kept


def _bars_played(line: Sequence[Note]) -> int:
    return len({note.onset_pulses // (4 * PULSES_PER_BEAT) for note in line})


def _tunefulness(track: MidiTrack, note_count: int, line: Sequence[Note], most_bars: int) -> float:
    """A tune is single notes that move by step, at a singer's height and pace, most of the time."""
    pitches = np.array([note.pitch for note in line])
    leaps = np.abs(np.diff(pitches, append=pitches[-1] + 3))
    bars = _bars_played(line)
    factors = (
        0.3 + 0.7 * len(line) / note_count,
        0.2 + np.mean(leaps <= 4) * min(np.mean((leaps == 1) | (leaps == 2)) / 0.3, 1),
        np.interp(np.median(pitches), (40, 52, 60, 72, 84, 100), (0.05, 0.3, 0.85, 1, 1, 0.5)),
        np.interp(len(line) / bars, (1, 3, 7, 16), (0.3, 1, 1, 0.4)),
        min(len(set(pitches % 12)) / 5, 1),
        (bars / most_bars) ** 0.6,
        0.3 if track.program in BASS_PROGRAMS or _OTHER_NAME.search(track.name) else 1,
        4 if _TUNE_NAME.search(track.name) and not _OTHER_NAME.search(track.name) else 1,
    )
    return float(np.prod(factors))
