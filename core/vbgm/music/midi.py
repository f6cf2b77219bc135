"""Anybody's MIDI file, with its own bars and tempo changes.

At any resolution, positions are pulses, 960 to the quarter note, and need not be whole.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from vbgm.music.metre import TICKS_PER_BAR
from vbgm.music.midi_channels import players
from vbgm.music.midi_events import Events, Ints, decode
from vbgm.music.musicxml_symbols import ChordSymbol
from vbgm.music.tempo import PULSES_PER_BEAT, PULSES_PER_TICK
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError
from vbgm.support.files import read_bytes

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")
# Some hours of music. A stray event far beyond that would only cost memory.
MAX_TICKS = 200_000
# A symphony is about 1 MB, and reading takes some fifty times a file's size in memory.
MAX_MIDI_BYTES = 16 * 10**6
DEFAULT_BEAT_MICROSECONDS = 500_000
_NAME, _MARKER, _CUE_POINT, _TEMPO, _METRE, _KEY = 0x03, 0x06, 0x07, 0x51, 0x58, 0x59


@dataclass(frozen=True, eq=False)
class Tempos:
    """Tempo changes in order. The first is at pulse 0."""

    pulses: Floats
    beat_microseconds: Floats

    @classmethod
    def of(cls, changes: dict[float, float]) -> "Tempos":
        """From the length of a quarter note at some positions."""
        ordered = sorted(({0.0: DEFAULT_BEAT_MICROSECONDS} | changes).items())
        return cls(*np.array(ordered, np.float64).T)

    @property
    def bpm(self) -> Floats:
        """Quarter notes a minute, from each change on."""
        return 60e6 / self.beat_microseconds

    def seconds(self, pulses: ArrayLike) -> Floats:
        """When each position falls."""
        paces = self.beat_microseconds / 1e6 / PULSES_PER_BEAT
        return _integral(self.pulses, paces, np.asarray(pulses, np.float64))


@dataclass(frozen=True, eq=False)
class Controls:
    """Controller values, in order of time."""

    pulses: Floats
    numbers: Ints
    values: Ints


@dataclass(frozen=True, eq=False)
class MidiTrack:
    """One instrument's notes, at least one, in order of onset.

    A track of the file that uses several channels or programs gives one of these for each.
    """

    name: str
    program: int
    is_drum: bool
    source: int
    """Which of the file's tracks or staves it is from."""
    channel: int
    onset_pulses: Floats
    end_pulses: Floats
    pitches: Ints
    velocities: Ints
    controls: Controls
    tempos: Tempos

    @cached_property
    def onset_seconds(self) -> Floats:
        """When each note starts."""
        return self.tempos.seconds(self.onset_pulses)

    @cached_property
    def end_seconds(self) -> Floats:
        """When each is released, pedal aside."""
        return self.tempos.seconds(self.end_pulses)


@dataclass(frozen=True, order=True)
class TimeSignature:
    """A metre, from a bar line on."""

    pulses: float
    numerator: int
    denominator: int

    @property
    def bar_pulses(self) -> float:
        """The length of a bar."""
        return 4 * PULSES_PER_BEAT * self.numerator / self.denominator


@dataclass(frozen=True, order=True)
class KeySignature:
    """Sharps, or if negative flats, from a position on."""

    pulses: float
    sharps: int
    minor: bool
    mode: str = ""
    """The mode that a score names, such as "major" or "dorian"."""


@dataclass(frozen=True)
class Notation:
    """What a score says that MIDI cannot. Positions are those of the piece as it plays."""

    bars: tuple[TimeSignature, ...]
    """Where each bar starts, and the metre that it is written in, which it may not fill."""
    symbols: tuple[tuple[float, ChordSymbol], ...]
    """The pulses of each chord symbol, in order."""
    unplayed: Mapping[int, Counter[str]]
    """By a track's `source`, how many notes of each kind, such as "slash", its staff leaves out."""


@dataclass(frozen=True, eq=False)
class MidiPiece:
    """A piece as it plays. `metres` and `keys` hold only what the file states, in order."""

    path: Path
    tracks: tuple[MidiTrack, ...]
    tempos: Tempos
    metres: tuple[TimeSignature, ...] = ()
    keys: tuple[KeySignature, ...] = ()
    markers: tuple[tuple[float, str], ...] = ()
    """The pulses and text of each."""
    empty_tracks: tuple[str, ...] = ()
    """The names of those that have no notes."""
    step_pulses: float = 1.0
    """The finest step that the file can state, at its coarsest."""
    notation: Notation | None = None
    origin: str = ""
    """What a score says that it was made from."""

    @classmethod
    def read(cls, path: Path) -> "MidiPiece":
        """Raises `InputError` for a file that is unreadable."""
        data = read_bytes(path, MAX_MIDI_BYTES)
        try:
            return _piece(decode(data), path)
        except InputError as reason:
            raise InputError(f"cannot read {path}: {reason}") from None

    @property
    def notated(self) -> bool:
        """It is a score, which gives notes as they are written and not as they are played."""
        return self.notation is not None

    def bar_lines(self) -> Ints:
        """The tick on which each bar starts, and the end of the one that has the last onset."""
        if not self.tracks:
            raise InputError(f"{self.path} has no notes")
        last = max(track.onset_pulses[-1] for track in self.tracks)
        end = min(round(last / PULSES_PER_TICK), MAX_TICKS) + 1
        metres = {0: TICKS_PER_BAR} | {
            round(metre.pulses / PULSES_PER_TICK): max(int(metre.bar_pulses / PULSES_PER_TICK), 1)
            for metre in self.metres
        }
        starts = sorted(start for start in metres if start < end)
        stops = [*starts[1:], end + metres[starts[-1]]]
        return np.concatenate(
            [np.arange(a, b, metres[a]) for a, b in zip(starts, stops, strict=True)]
        )


def _piece(events: Events, path: Path) -> MidiPiece:
    metas = sorted(events.metas, key=lambda meta: meta.time)
    paces = {0: DEFAULT_BEAT_MICROSECONDS} | {
        meta.time: pace
        for meta in metas
        if meta.kind == _TEMPO and len(meta.data) >= 3 and (pace := int.from_bytes(meta.data[:3]))
    }
    change_times, beat_microseconds = np.array(list(paces.items()), np.float64).T
    rates = _pulses_per_unit(events.division, beat_microseconds)

    def pulses(times: ArrayLike) -> Floats:
        if events.division < 0x8000:
            return np.asarray(times, np.float64) * PULSES_PER_BEAT / events.division
        return _integral(change_times, rates, np.asarray(times, np.float64))

    tempos = Tempos(pulses(change_times), beat_microseconds)
    names: dict[int, str] = {}
    metres, keys, markers = {}, {}, []
    for meta, at in zip(metas, pulses([meta.time for meta in metas]).tolist(), strict=True):
        data = meta.data
        if meta.kind == _NAME:
            names.setdefault(meta.track, _text(data))
        elif meta.kind in (_MARKER, _CUE_POINT):
            markers.append((at, _text(data)))
        elif meta.kind == _METRE and len(data) >= 2 and data[0] and data[1] <= 6:
            metres[at] = TimeSignature(at, data[0], 2 ** data[1])
        elif meta.kind == _KEY and len(data) >= 2 and not 7 < data[0] < 249:
            keys[at] = KeySignature(at, int.from_bytes(data[:1], signed=True), data[1] == 1)
    tracks = tuple(
        MidiTrack(
            names.get(player.track, ""),
            player.program,
            player.is_drum,
            player.track,
            player.channel,
            pulses(events.time[player.note_ons]),
            pulses(player.end_times),
            events.first[player.note_ons],
            events.second[player.note_ons],
            Controls(
                pulses(events.time[player.controls]),
                events.first[player.controls],
                events.second[player.controls],
            ),
            tempos,
        )
        for player in players(events)
    )
    playing = {track.source for track in tracks}
    return MidiPiece(
        path,
        tracks,
        tempos,
        tuple(metres.values()),
        tuple(keys.values()),
        tuple(markers),
        tuple(name for index, name in names.items() if index not in playing),
        float(pulses(1) if events.division < 0x8000 else rates.max()),
    )


def _pulses_per_unit(division: int, beat_microseconds: Floats) -> Floats:
    """At each tempo, for a file that counts in fractions of a frame."""
    frames, parts = 256 - (division >> 8), division & 0xFF
    if not division or (division >= 0x8000 and not parts):
        raise InputError("its header is damaged")
    per_second = (30_000 / 1001 if frames == 29 else frames) * max(parts, 1)
    return PULSES_PER_BEAT * 1e6 / beat_microseconds / per_second


def _integral(starts: Floats, rates: Floats, places: Floats) -> Floats:
    """Of a rate that changes at `starts`, from 0 up to each place."""
    sums = np.append(0, (np.diff(starts) * rates[:-1]).cumsum())
    at = np.maximum(starts.searchsorted(places, "right") - 1, 0)
    totals: Floats = sums[at] + (places - starts[at]) * rates[at]
    return totals


def _text(data: bytes) -> str:
    return data.decode(errors="replace").strip("\0 ")


def players_of(piece: MidiPiece) -> list[list[MidiTrack]]:
    """The piece's tracks, with those together that differ only in their program."""
    players = defaultdict(list)
    for track in piece.tracks:
        players[track.source, track.channel, track.is_drum].append(track)
    return list(players.values())
