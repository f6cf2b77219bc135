"""Markers as a text file writes them, and their place on the picture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vbgm.cue.marker import Marker
from vbgm.inputs.markers.marker import SCENE, kind_and_name
from vbgm.inputs.markers.times import Clock
from vbgm.support.errors import InputError
from vbgm.support.timecode import is_timecode

# Editors give a marker that has no length one frame, which at 23.976 is a little under this.
LONGEST_POINT_SECONDS = 0.05


@dataclass(frozen=True)
class Entry:
    """A marker whose times are still text. A region has an `end` or a `duration`."""

    line: int
    time: str
    name: str = ""
    kind: str = ""
    end: str = ""
    duration: str = ""
    colour: str = ""


def spanning(seconds: float, name: str, length_seconds: float, kind: str | None = None) -> Marker:
    """A region, or a point if it is too short to be one."""
    end = seconds + length_seconds if length_seconds > LONGEST_POINT_SECONDS else None
    return Marker(seconds, name, end, kind)


def placed(entries: Sequence[Entry], clock: Clock) -> tuple[Marker, ...]:
    """An entry that cannot be read is an error that names its line."""
    lengths = []
    for entry in entries:
        try:
            if re.fullmatch(r"\d+\.\d+\.\d+|\d+\|\s*\d+(\|\s*\d+)?", entry.time):
                raise InputError(
                    f"{entry.time} is in bars and beats;"
                    " export with the ruler in seconds or timecode"
                )
            lengths.append(_length_seconds(entry, clock))
        except InputError as error:
            raise InputError(f"line {entry.line}: {error}") from error
    times = clock.from_first_frame([entry.time for entry in entries])
    stamped = all(is_timecode(entry.time) for entry in entries)
    if entries and stamped and not clock.start_timecode and not any(map(clock.shows, times)):
        raise InputError(
            f"line {entries[0].line}: {entries[0].time} and the other timecodes lie outside the"
            " picture; give the timecode of its first frame with --start-timecode"
        )
    return tuple(
        replace(
            spanning(seconds, entry.name, length, entry.kind.lower() or None),
            colour=entry.colour.lower(),
        )
        for seconds, length, entry in zip(times, lengths, entries, strict=True)
    )


def _length_seconds(entry: Entry, clock: Clock) -> float:
    start, (kind, _) = clock.seconds(entry.time), kind_and_name(entry.name, entry.kind)
    try:
        length = (
            clock.seconds(entry.end) - start if entry.end else clock.seconds(entry.duration or "0")
        )
        if length < 0:
            raise InputError("it ends before it starts")
    except InputError:
        # Only a scene has a use for its end.
        if kind == SCENE:
            raise
        return 0.0
    return length
