"""Sections that change where the picture does, and the theme that each plays."""

from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.spotting.character import EnergyScale
from vbgm.spotting.placing import Placement

PHRASE_BARS = 4
# What a section of each length costs, against the gains below: whole phrases are all but free.
_LENGTH_COSTS = {8: 0.0, 4: 0.5, 12: 0.5, 16: 0.6, 6: 1.2, 10: 1.3, 2: 2.2, 14: 1.5, 1: 4.0, 3: 2.2}
_ODD_LENGTH_COST, _LONGEST_SECTION_BARS = 1.7, 16
_USER_GAIN, _MAJOR_GAIN, _CUT_GAIN, _ENERGY_GAIN = 100.0, 2.6, 0.3, 3.0
# A cue this short has time for one theme only.
ONE_THEME_BARS = 11


@dataclass(frozen=True)
class Section:
    """A run of bars on one theme."""

    bars: range
    theme: int

    @property
    def phrases(self) -> list[range]:
        """Four bars at a time. A bar or two left over joins the phrase before."""
        starts = list(self.bars[: max(len(self.bars) - 2, 1) : PHRASE_BARS])
        return [range(a, b) for a, b in zip(starts, [*starts[1:], self.bars.stop], strict=True)]


def find_sections(
    downbeat_seconds: Sequence[float], placements: Sequence[Placement], energy: EnergyScale
) -> list[Section]:
    """Divide the bars between the given downbeats."""
    count = len(downbeat_seconds) - 1
    gains = [0.0] * (count + 1)
    for bar in range(1, count):
        edges = [downbeat_seconds[min(max(bar + step, 0), count)] for step in (-2, 0, 2)]
        gains[bar] = (
            _ENERGY_GAIN * abs(energy.between(*edges[1:]) - energy.between(*edges[:2])) - 0.2
        )
    asked = set()
    for placement in placements:
        moment = placement.moment
        bar = placement.bar + (placement.tick > 8)
        if moment.kind == "section" and bar < count:
            gains[bar] += _USER_GAIN
            asked.add(bar)
        elif moment.kept and placement.tick == 0 and moment.kind != "beat" and bar < count:
            gains[bar] += _MAJOR_GAIN if moment.weight >= MAJOR_WEIGHT else _CUT_GAIN

    best: list[tuple[float, int]] = [(0.0, 0)]
    for end in range(1, count + 1):
        # The last section runs into the ending, where an odd length is hardly noticed.
        strictness = 0.6 if end == count else 1.0
        best.append(
            max(
                (
                    best[start][0]
                    + gains[end]
                    - strictness * _LENGTH_COSTS.get(end - start, _ODD_LENGTH_COST),
                    start,
                )
                for start in range(max(end - _LONGEST_SECTION_BARS, 0), end)
            )
        )
    edges_back = [count]
    while edges_back[-1]:
        edges_back.append(best[edges_back[-1]][1])
    spans = [
        range(start, end) for start, end in zip(edges_back[:0:-1], edges_back[-2::-1], strict=True)
    ]
    return [Section(span, theme) for span, theme in zip(spans, _themes(spans, asked), strict=True)]


def _themes(spans: Sequence[range], asked: set[int]) -> list[int]:
    """A rondo, A B A C B, with a new B and C each time round and A to finish."""
    themes: list[int] = []
    turn = 0
    for span in spans:
        unstated = span.start < PHRASE_BARS or len(span) < 3 or spans[-1].stop <= ONE_THEME_BARS
        if themes and (span.start in asked or not unstated):
            turn += 1
        lap, step = divmod(turn, 5)
        themes.append((0, 2 * lap + 1, 0, 2 * lap + 2, 2 * lap + 1)[step])
    if (
        len(set(themes)) > 1
        and len(themes) > 2
        and not (spans[-1].start in asked and themes[-2] == 0)
    ):
        themes[-1] = 0
    return themes
