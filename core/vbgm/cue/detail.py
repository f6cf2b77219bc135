"""A picture's detail: a very small grey image for each sample of its fingerprint.

It is stored as video is. The header has the rows, the columns and the frame's aspect. Then, through
zlib, come each sample's step, in half octaves above one level, and the changes from sample
to sample in each image's cosine transform. Those are in whole steps, as 16-bit numbers: all the low
bytes, and then all the high ones.
"""

import struct
import zlib
from dataclasses import dataclass
from functools import lru_cache
from math import log2

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import Analysis
from vbgm.cue.fingerprint import sample_count
from vbgm.support.errors import InputError

Singles = NDArray[np.float32]

# As many as 32 x 18. A 9:16 crop of that is 10 cells wide, which is about the least that is known.
CELLS = 576
# A slow shot is timed by its slight changes, so a sample's step is this share of its RMS change,
# within these limits in 8-bit levels. Finer steps found no more of the real clips.
STEP_SHARE, STEP_LEVELS = 1.0, (1.4, 8.0)
# A longer picture has no detail, which bounds the memory and the search.
LONGEST_SECONDS = 3600
# Steps are widened to keep within this, so that an analysis fits in gRPC's message of 4 MB.
MOST_BYTES = 3_000_000
_HEADER = struct.Struct("<BBf")


def grid_for(aspect: float, cells: int = CELLS) -> tuple[int, int]:
    """The rows and columns of about so many square cells, over a frame of that shape."""
    rows = (cells / aspect) ** 0.5
    return round(rows), round(rows * aspect)


@lru_cache(maxsize=16)
def cosines(length: int) -> Singles:
    """The orthonormal cosine transform of a line of pixels. Row k has k half cycles."""
    rows = np.cos(np.pi * np.arange(length)[:, None] * (np.arange(length) + 0.5) / length)
    unit: Singles = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
    return unit


@dataclass(frozen=True)
class Detail:
    """An `Analysis.detail`, unpacked."""

    images: Singles
    """Of shape (samples, rows, columns), in 8-bit levels."""
    aspect: float
    """The frame's width over its height."""

    @classmethod
    def of(cls, analysis: Analysis) -> "Detail":
        """The detail of an analysis that has it."""
        try:
            rows, columns, aspect = _HEADER.unpack_from(analysis.detail)
            count = sample_count(analysis.duration_seconds)
            usual = 0.1 < aspect < 10 and min(rows, columns) > 4 and rows * columns < 2 * CELLS
            if not usual or analysis.duration_seconds > LONGEST_SECONDS:
                raise ValueError
            size = count * (1 + 2 * rows * columns)
            body = zlib.decompressobj().decompress(analysis.detail[_HEADER.size :], size + 1)
            powers, planes = np.split(np.frombuffer(body, np.int8), [count])
            low, high = planes.reshape(2, count, rows, columns)
        except (struct.error, zlib.error, ValueError) as error:
            raise InputError("an analysis's detail must be its picture's, or empty") from error
        steps = np.exp2(powers.clip(0, 32) / np.float32(2))[:, None, None]
        changes = steps * (low + np.float32(256) * high)
        transforms = np.cumsum(changes, axis=0) * _widths(rows, columns)
        return cls(cosines(rows).T @ transforms @ cosines(columns), aspect)

    def packed(self, coarseness: int = 1) -> bytes:
        """As an `Analysis.detail`, with steps that many times the usual ones."""
        count, rows, columns = self.images.shape
        transforms = cosines(rows) @ self.images @ cosines(columns).T / _widths(rows, columns)
        powers, changes = np.empty(count, np.int8), np.empty(transforms.shape, np.int16)
        held = np.zeros((rows, columns), np.float32)
        for sample, transform in enumerate(transforms):
            change = transform - held
            wanted = STEP_SHARE * float(np.linalg.norm(change)) / change.size**0.5
            power = round(2 * log2(coarseness * min(max(wanted, STEP_LEVELS[0]), STEP_LEVELS[1])))
            powers[sample], changes[sample] = power, np.rint(change / 2 ** (power / 2))
            held += changes[sample] * np.float32(2 ** (power / 2))
        low = changes.astype(np.int8)
        planes = np.array([low, (changes - low) >> 8], np.int8)
        body = zlib.compress(powers.tobytes() + planes.tobytes())
        if len(body) > MOST_BYTES:
            return self.packed(2 * coarseness)
        return _HEADER.pack(rows, columns, self.aspect) + body


def _widths(rows: int, columns: int) -> Singles:
    """Fine patterns are blurred away when pictures are compared, so they get wider steps."""
    fineness = (np.arange(rows)[:, None] / rows) ** 2 + (np.arange(columns) / columns) ** 2
    widths: Singles = (1 + 2 * fineness).astype(np.float32)
    return widths
