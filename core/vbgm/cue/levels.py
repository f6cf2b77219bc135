"""The user's faders: one for each part, and one for the video's own sound."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from vbgm.support.errors import InputError, check_range

VIDEO = "video"
"""What the fader of the video's own sound is called."""
LEVEL_LIMITS_DB = (-60, 12)


@dataclass(frozen=True)
class PartLevel:
    """One fader, with its two buttons."""

    part: str
    gain_db: float = 0.0
    mute: bool = False
    solo: bool = False

    def __post_init__(self) -> None:
        check_range(f"the level of {self.part[:40]}", self.gain_db, *LEVEL_LIMITS_DB)
        if self.solo and self.part == VIDEO:
            raise InputError("only a part can be soloed, and not the video's own sound")

    def __str__(self) -> str:
        moved = [f"{self.gain_db:+g} dB"] * bool(self.gain_db)
        return " ".join([self.part, *moved, *["muted"] * self.mute, *["solo"] * self.solo])


def part_gains(levels: Sequence[PartLevel], parts: Collection[str]) -> dict[str, float]:
    """What each of the parts that play is multiplied by. A solo silences those that have none."""
    soloed = {level.part for level in levels if level.solo and level.part in parts}
    return {part: _gain(levels, part) * (not soloed or part in soloed) for part in parts}


def video_gain(levels: Sequence[PartLevel]) -> float:
    """What the video's own sound is multiplied by. A solo leaves it as it is."""
    return _gain(levels, VIDEO)


def _gain(levels: Sequence[PartLevel], part: str) -> float:
    level = next((each for each in levels if each.part == part), PartLevel(part))
    return 0.0 if level.mute else 10 ** (level.gain_db / 20)
