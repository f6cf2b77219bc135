"""The boxes of an MP4 or QuickTime file, for the records of 360° video that FFmpeg passes over.

A box is its size, a kind of four letters, and a body, which may hold more boxes. The records are
those of Google's Spatial Audio and Spherical Video specifications.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from math import isqrt
from pathlib import Path
from typing import BinaryIO

Box = tuple[bytes, bytes]
"""A kind and a body."""

_HEADER = struct.Struct(">I4s")
# From a track down to the description of its codec.
_TO_DESCRIPTION = (b"mdia", b"minf", b"stbl", b"stsd")
# The fields that come before the boxes, in a description and in its entry for a picture.
_DESCRIPTION_BYTES, _PICTURE_ENTRY_BYTES = 8, 78
# The first version of Spherical Video is a box of the track. The second, and Apple's own records,
# are in the entry.
_SPHERE_UUID = bytes.fromhex("ffcc8263f8554a938814587a02521fdd")
_SPHERE_KINDS = (b"st3d", b"sv3d", b"vexu", b"hfov")
# Version, type, order, ordering, normalisation and channels. A map of the channels follows.
_SA3D = struct.Struct(">BBIBBI")
_HEAD_LOCKED_TYPE = 0x80
# A four-hour film's index is about a tenth of this.
_MAX_INDEX_BYTES = 2**28


def read_tracks(path: Path) -> dict[int, bytes]:
    """The body of each track's box, by the number that FFmpeg gives as its stream's `id`."""
    with path.open("rb") as file:
        tracks = [body for kind, body in _boxes(_index(file)[1]) if kind == b"trak"]
    headers = (_inside(track, [b"tkhd"]) for track in tracks)
    # The number follows two times, which are twice as long in version 1.
    numbers = (
        int.from_bytes(each[20:24] if each[:1] == b"\1" else each[12:16]) for each in headers
    )
    return dict(zip(numbers, tracks, strict=True))


def ambisonic_map(track: bytes, channels: int) -> tuple[int, ...] | None:
    """For each component in ACN order, and then any head-locked pair, the channel that holds it."""
    record = _inside(track, _TO_DESCRIPTION).partition(b"SA3D")[2]
    if len(record) < _SA3D.size + 4 * channels or _SA3D.unpack_from(record)[-1] != channels:
        return None
    places = struct.unpack_from(f">{channels}I", record, _SA3D.size)
    return places if sorted(places) == list(range(channels)) else tuple(range(channels))


def is_spherical(track: bytes) -> bool:
    """Whether a picture's track says how it is projected, or how it is shared between two eyes."""
    return any(_sphere(track))


def add_records(path: Path, pictures: Sequence[bytes], field_channels: Sequence[int]) -> None:
    """Mark the tracks of a file whose index comes last.

    In order, its pictures get the records of those tracks, and its sounds are marked as ambisonic
    fields of so many channels, or left as they are for 0.
    """
    with path.open("r+b") as file:
        start, index = _index(file)
        boxes, sources, fields = _boxes(index), iter(pictures), iter(field_channels)
        for place, (kind, body) in enumerate(boxes):
            handler = _inside(body, [b"mdia", b"hdlr"])[8:12] if kind == b"trak" else None
            if handler == b"vide" and (source := next(sources, None)):
                boxes[place] = kind, _with_sphere(body, *_sphere(source))
            elif handler == b"soun" and (channels := next(fields)):
                boxes[place] = kind, _as_field(body, channels)
        file.seek(start)
        file.write(_packed([(b"moov", _packed(boxes))]))
        file.truncate()


def _sphere(track: bytes) -> tuple[list[Box], list[Box]]:
    """The records of each version."""
    entry = b"".join(body for _, body in _entries(_inside(track, _TO_DESCRIPTION))[:1])
    return (
        [box for box in _boxes(track) if box[0] == b"uuid" and box[1].startswith(_SPHERE_UUID)],
        [box for box in _boxes(entry[_PICTURE_ENTRY_BYTES:]) if box[0] in _SPHERE_KINDS],
    )


def _with_sphere(track: bytes, first: list[Box], second: list[Box]) -> bytes:
    """FFmpeg's own records go, since it takes a part of a sphere for the whole."""

    def with_second(entry: bytes) -> bytes:
        kept = [box for box in _boxes(entry[_PICTURE_ENTRY_BYTES:]) if box[0] not in _SPHERE_KINDS]
        return entry[:_PICTURE_ENTRY_BYTES] + _packed(kept + second)

    return _with_entry(track, with_second) + _packed(first)


def _as_field(track: bytes, channels: int) -> bytes:
    """Its channels are in ACN order with SN3D levels, and any two more are a head-locked pair."""
    order = isqrt(channels) - 1
    kind = _HEAD_LOCKED_TYPE * (channels > (order + 1) ** 2)
    places = struct.pack(f">{channels}I", *range(channels))
    record = _packed([(b"SA3D", _SA3D.pack(0, kind, order, 0, 0, channels) + places)])
    return _with_entry(track, lambda entry: entry + record)


def _with_entry(track: bytes, change: Callable[[bytes], bytes]) -> bytes:
    def described(description: bytes) -> bytes:
        entries = [(codec, change(entry)) for codec, entry in _entries(description)]
        return description[:_DESCRIPTION_BYTES] + _packed(entries)

    return _changed(track, _TO_DESCRIPTION, described)


def _entries(description: bytes) -> list[Box]:
    return _boxes(description[_DESCRIPTION_BYTES:])


def _index(file: BinaryIO) -> tuple[int, bytes]:
    """Where the box that describes all the tracks starts, and its body."""
    start, end = 0, file.seek(0, 2)
    while start + _HEADER.size <= end:
        file.seek(start)
        size, kind = _HEADER.unpack(file.read(_HEADER.size))
        size = int.from_bytes(file.read(8)) if size == 1 else size or end - start
        if (body_bytes := start + size - file.tell()) < 0:
            break
        if kind == b"moov":
            return start, file.read(min(body_bytes, _MAX_INDEX_BYTES))
        start += size
    return end, b""


def _boxes(data: bytes) -> list[Box]:
    """As far as they are whole."""
    boxes, start = [], 0
    while start + _HEADER.size <= len(data):
        size, kind = _HEADER.unpack_from(data, start)
        if not _HEADER.size <= size <= len(data) - start:
            break
        boxes.append((kind, data[start + _HEADER.size : start + size]))
        start += size
    return boxes


def _packed(boxes: Iterable[Box]) -> bytes:
    return b"".join(_HEADER.pack(_HEADER.size + len(body), kind) + body for kind, body in boxes)


def _inside(data: bytes, kinds: Sequence[bytes]) -> bytes:
    """The body at the end of a path of boxes; empty if there is none."""
    for wanted in kinds:
        data = next((body for kind, body in _boxes(data) if kind == wanted), b"")
    return data


def _changed(data: bytes, kinds: Sequence[bytes], change: Callable[[bytes], bytes]) -> bytes:
    if not kinds:
        return change(data)
    return _packed(
        (kind, _changed(body, kinds[1:], change) if kind == kinds[0] else body)
        for kind, body in _boxes(data)
    )
