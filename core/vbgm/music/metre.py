"""Bars, beats and swing. A *tick* is a sixteenth note, the grid that the models compose on.

Tempos count quarter notes in every metre, as MIDI and most DAWs do.
"""

from dataclasses import dataclass

TICKS_PER_BEAT = 4
"""In a quarter note."""
TICKS_PER_BAR = 16
"""In a bar of 4/4, the longest there is."""


@dataclass(frozen=True)
class Metre:
    """How a full bar's ticks are grouped."""

    beats: int
    beat_ticks: int
    """In the beat that is felt: a dotted quarter in 6/8."""
    second_chord_tick: int
    """Where a bar's second chord comes, if it has two."""

    @property
    def ticks(self) -> int:
        """The length of a full bar."""
        return self.beats * self.beat_ticks

    @property
    def compound(self) -> bool:
        """Its beats divide in three."""
        return self.beat_ticks == 6

    def signature(self, ticks: int) -> tuple[int, int]:
        """The time signature of a bar of this metre, which may be cut short."""
        unit = next(size for size in (4, 2, 1)[self.compound :] if ticks % size == 0)
        return ticks // unit, 16 // unit


COMMON_TIME = "4/4"
METRES = {COMMON_TIME: Metre(4, 4, 8), "3/4": Metre(3, 4, 8), "6/8": Metre(2, 6, 6)}


def swung(ticks: float, swing: float, unit_ticks: int) -> float:
    """Where a place on the straight grid is played, both in ticks from a beat.

    Of each pair of `unit_ticks`, the first is stretched and the second squeezed. A `swing` of 0 is
    straight, and 1 makes the pair a triplet: two to one.
    """
    return _warped(ticks, unit_ticks, unit_ticks * (1 + swing / 3), 2 * unit_ticks)


def straightened(ticks: float, swing: float, unit_ticks: int) -> float:
    """The reverse of `swung`."""
    return _warped(ticks, unit_ticks * (1 + swing / 3), unit_ticks, 2 * unit_ticks)


def _warped(ticks: float, knee: float, moved_knee: float, period: int) -> float:
    pairs, into = divmod(ticks, period)
    if into <= knee:
        return pairs * period + into * moved_knee / knee
    return (pairs + 1) * period - (period - into) * (period - moved_knee) / (period - knee)
