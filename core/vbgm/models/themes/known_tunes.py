"""The runs of notes in a model's training tunes, as hashes in a Bloom filter (Bloom, 1970).

A run is known by its intervals and its rhythm, in any key. The filter never misses one. It takes a
few that it has not seen for known, so a length that it gives can be a little too long, never short.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

KNOWN_TUNES_FILE = "known-tunes.npy"
# A theme that shares a run of the second length with a training tune is never used.
SHORTEST_RUN, REFUSED_RUN = 6, 12
# With these, about one unseen run in five is taken for known, if both shorter ones in it are.
BITS_A_RUN, HASHES = 3.3, 3
# Notes that are further apart than this many ticks are all equally far.
_LONGEST_GAP = 32
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Line = Sequence[tuple[int, int]] | NDArray[np.int32]
"""Each note's onset in ticks, and its pitch, in order."""


@dataclass(frozen=True)
class KnownTunes:
    """One filter."""

    bits: NDArray[np.uint8]

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "KnownTunes":
        """The filter that holds every run of these lines."""
        runs = [np.unique(np.concatenate(list(_hashes(line)))) for line in lines]
        hashes = np.unique(np.concatenate([np.zeros(1, np.uint64), *runs]))
        bits = np.zeros(8 * (int(len(hashes) * BITS_A_RUN) // 8 + 64), bool)
        bits[_places(hashes, len(bits))] = True
        return cls(np.packbits(bits, bitorder="little"))

    def longest_run(self, line: Line) -> tuple[int, int]:
        """The most notes in a row that are known, up to `REFUSED_RUN`, and the first of them.

        Under `SHORTEST_RUN`, it is no notes.
        """
        longest, known = (0, 0), np.ones(len(line) + 1, bool)
        for notes, hashes in enumerate(_hashes(line), SHORTEST_RUN):
            places = _places(hashes, 8 * len(self.bits))
            found = (self.bits[places >> 3] >> (places & 7) & 1).all(axis=0)
            known = found & known[: len(found)] & known[1 : len(found) + 1]
            if not known.any():
                break
            longest = notes, int(known.argmax())
        return longest

    def save(self, path: Path) -> None:
        """Write the file."""
        with whole_file(path) as file:
            np.save(file, self.bits)

    @classmethod
    def load(cls, path: Path) -> "KnownTunes":
        """Read what `save` wrote."""
        try:
            return cls(np.load(path, mmap_mode="r"))
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"{path} is damaged: {error}") from error


def _hashes(line: Line) -> Iterator[NDArray[np.uint64]]:
    """For each length of run, from the shortest, a hash for each note that starts one."""
    gaps, intervals = np.diff(np.array(line, np.int64).reshape(-1, 2), axis=0).T
    steps = (gaps.clip(0, _LONGEST_GAP) * 256 + intervals + 128).astype(np.uint64)
    hashes = np.zeros(len(steps), np.uint64)
    for count in range(1, REFUSED_RUN):
        later = steps[count - 1 :]
        hashes = (hashes[: len(later)] + later) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
        if count + 1 >= SHORTEST_RUN:
            yield hashes


def _places(hashes: NDArray[np.uint64], size: int) -> NDArray[np.int64]:
    strides = np.arange(HASHES, dtype=np.uint64)[:, None] * (hashes * _MULTIPLIER >> np.uint64(17))
    return ((hashes + strides) % np.uint64(size)).astype(np.int64)
