"""A tempo map's bars and beats, and the way between played positions and written ones."""

from bisect import bisect_right
from dataclasses import dataclass

from vbgm.exporting.notation.values import SIXTEENTH
from vbgm.music.metre import METRES
from vbgm.music.tempo import TempoMap


def nearest(pulses: float, grid: int) -> int:
    """The nearest multiple."""
    return round(pulses / grid) * grid


@dataclass(frozen=True)
class Bars:
    """All positions are pulses. Bar lines are the same played or written."""

    tempo_map: TempoMap

    @property
    def lines(self) -> list[int]:
        """Where each bar starts, and where the last ends."""
        return self.tempo_map.bar_pulses

    def index(self, pulses: float) -> int:
        """Of the bar that holds a position, or else the nearest."""
        return min(max(bisect_right(self.lines, pulses), 1), len(self.lines) - 1) - 1

    def beat_pulses(self, pulses: float) -> int:
        """The length of the beat that is felt at a position."""
        return METRES[self.tempo_map.bars[self.index(pulses)].grouping].beat_ticks * SIXTEENTH

    def beat_start(self, pulses: int) -> int:
        """Of the beat that holds a position."""
        return pulses - (pulses - self.lines[self.index(pulses)]) % self.beat_pulses(pulses)

    def straight(self, pulses: float) -> float:
        """Where a played position is written."""
        bar = self.index(pulses)
        return (
            self.lines[bar] + self.tempo_map.bars[bar].tick_at(pulses - self.lines[bar]) * SIXTEENTH
        )

    def swung(self, pulses: float) -> int:
        """Where a written position is played."""
        bar = self.index(pulses)
        return self.lines[bar] + self.tempo_map.bars[bar].pulses_into(
            (pulses - self.lines[bar]) / SIXTEENTH
        )

    def sixteenth(self, pulses: float) -> int:
        """The written sixteenth that is played nearest to a position."""
        before = int(self.straight(pulses) // SIXTEENTH) * SIXTEENTH
        return min(before, before + SIXTEENTH, key=lambda place: abs(self.swung(place) - pulses))

    def stray(self, pulses: float) -> float:
        """How far a played position is from that sixteenth."""
        return abs(self.swung(self.sixteenth(pulses)) - pulses)
