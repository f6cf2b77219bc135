"""The bytes of a Standard MIDI File as arrays of events.

A loop over events in Python would take tens of milliseconds a song. Instead, a regular expression
steps over each run of three-byte channel messages, the few other events are rewritten to that same
shape, and NumPy decodes the whole file at once. Damage ends a track where it starts.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vbgm.support.errors import InputError

Ints = NDArray[np.int64]

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, SYSEX = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xF0
_ESCAPE, _META, _END_OF_TRACK = 0xF7, 0xFF, 0x2F
# The data bytes of the system messages that some recorders leave in a file.
_SYSTEM_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
# RIFF (.rmi) and MacBinary wrappers put the header a little way in.
_HEADER_WITHIN_BYTES = 4096
_NUMBER = re.compile(rb"[\x80-\xff]{0,3}[\x00-\x7f]")
# The group is the last status byte, which the next event may leave out.
_RUN = re.compile(rb"(?:[\x80-\xff]{0,3}[\x00-\x7f]([\x80-\xbf\xe0-\xef])?[\x00-\x7f]{2}){1,4096}")
_NOT_A_MESSAGE = b"\xff\0\0"


@dataclass(frozen=True)
class Meta:
    """A meta event, or with the kind `SYSEX` a system-exclusive message."""

    track: int
    time: int
    kind: int
    data: bytes


@dataclass(frozen=True)
class Events:
    """Channel messages, track after track. Times are in the file's own unit."""

    division: int
    """The header's word: units in a quarter note, or with its top bit set a SMPTE rate."""
    track: Ints
    time: Ints
    kind: Ints
    channel: Ints
    first: Ints
    second: Ints
    metas: list[Meta]
    track_count: int


def decode(data: bytes) -> Events:
    """Raises `InputError` with the reason, for bytes that are not MIDI."""
    start = data.find(b"MThd", 0, _HEADER_WITHIN_BYTES)
    chunks = _track_chunks(data, start + 14) if start >= 0 else []
    if not chunks:
        raise InputError("it is not a MIDI file")
    uniform = bytearray()
    others: list[tuple[int, int, int, bytes]] = []
    track_starts = []
    for track, chunk in enumerate(chunks):
        track_starts.append(len(uniform))
        uniform += b"\0" + _NOT_A_MESSAGE
        others += [(track, *other) for other in _append_track(chunk, uniform)]

    # Each event now has three bytes under 128: the last of its delta time, and two of data.
    raw = np.frombuffer(uniform, np.uint8)
    delta_end, first, second = np.flatnonzero(raw < 0x80).reshape(-1, 3).T
    starts = np.append(0, second[:-1] + 1)
    deltas = raw[delta_end].astype(np.int64)
    for place in (1, 2, 3):
        longer = np.flatnonzero(delta_end - starts >= place)
        deltas[longer] += (raw[delta_end[longer] - place].astype(np.int64) & 0x7F) << 7 * place
    times = deltas.cumsum()
    firsts = starts.searchsorted(track_starts)
    counts = np.diff(firsts, append=len(times))
    # The tracks of a type 2 file are played one after another.
    if data[start + 9] != 2:
        times -= np.repeat(times[firsts], counts)
    given = raw[first - 1]
    stated = np.flatnonzero((given >= 0x80) & (given != _META))
    messages = np.flatnonzero(given != _META)
    status = given[stated[stated.searchsorted(messages, "right") - 1]].astype(np.int64)
    other_times = times[starts.searchsorted([place for _, place, _, _ in others])].tolist()
    return Events(
        int.from_bytes(data[start + 12 : start + 14]),
        np.repeat(np.arange(len(chunks)), counts)[messages],
        times[messages],
        status & 0xF0,
        status & 0x0F,
        raw[first[messages]].astype(np.int64),
        raw[second[messages]].astype(np.int64),
        [Meta(o[0], time, o[2], o[3]) for o, time in zip(others, other_times, strict=True)],
        len(chunks),
    )


def _track_chunks(data: bytes, position: int) -> list[bytes]:
    """The header's count of tracks and a chunk's length are both often wrong."""
    chunks = []
    while (start := data.find(b"MTrk", position)) >= 0:
        position = start + 8 + int.from_bytes(data[start + 4 : start + 8])
        if position != len(data) and data[position : position + 4] != b"MTrk":
            following = data.find(b"MTrk", start + 8)
            position = following if following >= 0 else len(data)
        chunks.append(data[start + 8 : position])
    return chunks


def _append_track(chunk: bytes, uniform: bytearray) -> list[tuple[int, int, bytes]]:
    """Add the track's events, and give the place, kind and data of those that are no message."""
    others: list[tuple[int, int, bytes]] = []
    position = running = 0
    while True:
        short = PROGRAM <= running < PRESSURE + 16
        if running and not short and (run := _RUN.match(chunk, position)):
            uniform += run[0]
            position, running = run.end(), run[1][0] if run[1] else running
        delta = _NUMBER.match(chunk, position)
        if not delta or delta.end() == len(chunk):
            return others
        position, status = delta.end() + 1, chunk[delta.end()]
        if status < 0x80:
            position, status = position - 1, running
        if not status:
            return others
        if status < SYSEX:
            size = 1 if PROGRAM <= status < PRESSURE + 16 else 2
            values = chunk[position : position + size]
            if len(values) < size:
                return others
            uniform += delta[0] + bytes((status, min(values[0], 127), min(values[-1], 127)))
            position, running = position + size, status
            continue
        if status in (SYSEX, _ESCAPE, _META):
            # Running status lives on past these, against the standard: real files count on it.
            length = _NUMBER.match(chunk, position + (status == _META))
            if not length:
                return others
            kind, size = chunk[position] if status == _META else SYSEX, 0
            for byte in length[0]:
                size = size << 7 | byte & 0x7F
            position = length.end() + size
            others.append((len(uniform), kind, chunk[length.end() : position]))
            if kind == _END_OF_TRACK:
                position = len(chunk)
        else:
            position += _SYSTEM_BYTES.get(status, 0)
        uniform += delta[0] + _NOT_A_MESSAGE
