"""A style's rhythms, which hold a figure to its idiom and leave the model some choices."""

from typing import NamedTuple, Self

from vbgm.music.metre import Metre

# From this density, a steady style moves in sixteenths. At the default control degree, it is the
# least that lets a bar have all sixteen.
RUNNING_SHARE = 13 / 16


class Rhythm(NamedTuple):
    """Ticks of a bar. Each of these holds the one before."""

    accents: tuple[int, ...]
    required: tuple[int, ...]
    grid: tuple[int, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a character for each tick, as `Writing.rhythms` has them."""
        kinds = ("X", "Xx", "Xx?")
        return cls(*(tuple(t for t, mark in enumerate(text) if mark in kind) for kind in kinds))

    @classmethod
    def even(cls, metre: Metre) -> Self:
        """Eighths, with an accent on each beat."""
        eighths = tuple(range(0, metre.ticks, 2))
        return cls(tuple(range(0, metre.ticks, metre.beat_ticks)), eighths, eighths)

    @property
    def density(self) -> int:
        """With half of the places that are open filled."""
        return (len(self.required) + len(self.grid) + 1) // 2

    def at_half_speed(self, ticks: int) -> Self:
        """Its first half, spread over a bar of so many ticks."""
        return type(self)(*(tuple(2 * t for t in own if 2 * t < ticks) for own in self))
