"""Anybody's MIDI file, with its own bars and tempo changes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import symusic
from numpy.typing import NDArray

from vbgm.arrays import Floats
from vbgm.errors import InputError
from vbgm.music.metre import TICKS_PER_BEAT

# Some hours of music. A stray event far beyond that would only cost memory.
MAX_TICKS = 200_000


@dataclass(frozen=True)
class MidiPiece:
    """A parsed file. Ticks are sixteenth notes, and need not be whole."""

    score: symusic.Score
    path: Path

    @classmethod
    def read(cls, path: Path) -> "MidiPiece":
        """Raises `InputError` for a file that is unreadable."""
        try:
            score = symusic.Score.from_midi(path.read_bytes())
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"cannot read {path} as MIDI") from error
        paces = score.tempos.numpy()["mspq"]
        if score.ticks_per_quarter <= 0 or score.start() < 0 or (paces <= 0).any():
            raise InputError(f"{path} is damaged: its times do not run forward")
        return cls(score, path)

    def ticks(self, times: NDArray[np.int32] | list[int]) -> Floats:
        """The file's own times as ticks."""
        return np.asarray(times, np.float64) * float(TICKS_PER_BEAT / self.score.ticks_per_quarter)

    def seconds(self, ticks: Floats) -> Floats:
        """When each tick falls."""
        tempos = self.score.tempos.numpy()
        order = tempos["time"].argsort(kind="stable")
        starts = np.append(0, self.ticks(tempos["time"][order]))
        paces = np.append(500_000, tempos["mspq"][order]) / 1e6 / TICKS_PER_BEAT
        elapsed = np.append(0, (np.diff(starts) * paces[:-1]).cumsum())
        at = (starts.searchsorted(ticks, "right") - 1).clip(0)
        seconds: Floats = elapsed[at] + (ticks - starts[at]) * paces[at]
        return seconds

    def bar_lines(self) -> NDArray[np.int64]:
        """The tick on which each bar starts, and the end of the one that has the last onset."""
        if not self.score.note_num():
            raise InputError(f"{self.path} has no notes")
        last = max(track.notes.numpy()["time"].max(initial=0) for track in self.score.tracks)
        end = min(round(self.ticks([last])[0]), MAX_TICKS) + 1
        metres = {0: 4 * TICKS_PER_BEAT} | {
            round(self.ticks([change.time])[0]): max(16 * change.numerator // change.denominator, 1)
            for change in self.score.time_signatures
            if change.denominator
        }
        starts = sorted(start for start in metres if start < end)
        stops = [*starts[1:], end + metres[starts[-1]]]
        return np.concatenate(
            [np.arange(a, b, metres[a]) for a, b in zip(starts, stops, strict=True)]
        )
