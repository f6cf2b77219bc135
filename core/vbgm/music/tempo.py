"""The tempo map: the one place where seconds and musical time meet."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from vbgm.music.metre import COMMON_TIME, METRES, TICKS_PER_BEAT, straightened, swung

# Fine enough to put a note within a millisecond of a frame at any tempo.
PULSES_PER_BEAT = 960
PULSES_PER_TICK = PULSES_PER_BEAT // TICKS_PER_BEAT


@dataclass(frozen=True)
class TempoBar:
    """A bar's length, and its tempo in MIDI's own unit, so that a MIDI file holds it exactly."""

    ticks: int
    beat_microseconds: int
    """Of a quarter note."""
    grouping: str = COMMON_TIME
    """The metre, of which this bar may be a short one."""
    swing: float = 0.0
    swing_ticks: int = 1

    @property
    def bpm(self) -> float:
        """Beats a minute."""
        return 60e6 / self.beat_microseconds

    @property
    def pulse_seconds(self) -> float:
        """The length of one pulse."""
        return self.beat_microseconds / 1e6 / PULSES_PER_BEAT

    @property
    def metre(self) -> tuple[int, int]:
        """The time signature."""
        return METRES[self.grouping].signature(self.ticks)

    @property
    def seconds(self) -> float:
        """How long the bar lasts."""
        return self.ticks * PULSES_PER_TICK * self.pulse_seconds

    def pulses_into(self, tick: float) -> int:
        """How far into the bar a tick is played."""
        if self.swing and tick < self.ticks:
            tick = swung(tick, self.swing, self.swing_ticks)
        return round(tick * PULSES_PER_TICK)

    def tick_at(self, pulses: float) -> float:
        """The reverse of `pulses_into`."""
        ticks = pulses / PULSES_PER_TICK
        return straightened(ticks, self.swing, self.swing_ticks) if self.swing else ticks


@dataclass(frozen=True)
class TempoMap:
    """Bars from the picture's first frame on. Past the last bar, its tempo goes on."""

    bars: tuple[TempoBar, ...]
    lead_in_bars: int
    """How many of the bars are silence before the music starts."""
    base_bpm: float

    @cached_property
    def bar_pulses(self) -> list[int]:
        """Where each bar starts, and where the last ends."""
        return [0, *accumulate(bar.ticks * PULSES_PER_TICK for bar in self.bars)]

    @cached_property
    def bar_seconds(self) -> list[float]:
        """When each bar starts, and when the last ends."""
        return [0.0, *accumulate(bar.seconds for bar in self.bars)]

    @cached_property
    def played(self) -> tuple[TempoBar, ...]:
        """`bars` without the lead-in, so indexed like a cue sheet's bars."""
        return self.bars[self.lead_in_bars :]

    @cached_property
    def played_pulses(self) -> list[int]:
        """`bar_pulses` without the lead-in."""
        return self.bar_pulses[self.lead_in_bars :]

    @cached_property
    def played_seconds(self) -> list[float]:
        """`bar_seconds` without the lead-in."""
        return self.bar_seconds[self.lead_in_bars :]

    def seconds_at(self, pulses: float) -> float:
        """The time of a musical position."""
        bar = min(max(bisect_right(self.bar_pulses, pulses), 1), len(self.bars)) - 1
        return (
            self.bar_seconds[bar] + (pulses - self.bar_pulses[bar]) * self.bars[bar].pulse_seconds
        )

    def pulses_at(self, seconds: float) -> float:
        """The musical position of a time."""
        bar = min(max(bisect_right(self.bar_seconds, seconds), 1), len(self.bars)) - 1
        return (
            self.bar_pulses[bar] + (seconds - self.bar_seconds[bar]) / self.bars[bar].pulse_seconds
        )

    def nearest_place(self, pulses: float, grid_ticks: int = 1) -> tuple[int, int]:
        """The played bar (from 0) and the tick in it, on a grid, that lie nearest a position."""
        starts = self.played_pulses
        bar = min(max(bisect_right(starts, pulses), 1), len(starts) - 1) - 1
        tick = (
            max(round(self.played[bar].tick_at(pulses - starts[bar]) / grid_ticks), 0) * grid_ticks
        )
        ticks = self.played[bar].ticks
        if tick < ticks:
            return bar, tick
        return (bar + 1, 0) if bar + 2 < len(starts) else (bar, max(ticks - grid_ticks, 0))

    def place_pulses(self, bar: int, tick: int) -> int:
        """The position of a tick of a played bar, with its swing."""
        return self.played_pulses[bar] + self.played[bar].pulses_into(tick)
