"""The phrases of a cue, and the place of each in its theme."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from vbgm.cue.plan import BarPlan

PHRASE_BARS = 4
# A theme is two phrases. These are the places in it of the half close, the cadence and the close.
HALF_CLOSE, CADENCE, CLOSE = 3, 6, 7


@dataclass(frozen=True)
class Phrase:
    """Up to four bars that open a theme, or answer and close it."""

    bars: range
    theme: int
    closes: bool
    statement: int
    """How many times the theme has been closed before."""
    ends_section: bool = True

    @property
    def letter(self) -> int:
        """0 for the first theme, then 1 and 2 by turns: those of one letter share their figures."""
        return self.theme and 2 - self.theme % 2

    def place(self, bar: int) -> int:
        """Which of the theme's eight bars one of these is."""
        return PHRASE_BARS * self.closes + bar - self.bars.start


def find_phrases(plans: Sequence[BarPlan]) -> list[Phrase]:
    """Every bar that has music is in one, but for closing chords."""
    runs: list[range] = []
    for bar, plan in enumerate(plans):
        if plan.parts and not plan.final:
            follows = _follows(plans, runs[-1], bar) if runs else False
            if follows and plan.theme_bar and len(runs[-1]) < PHRASE_BARS:
                runs[-1] = range(runs[-1].start, bar + 1)
            else:
                runs.append(range(bar, bar + 1))
    phrases: list[Phrase] = []
    closed = Counter[int]()
    for before, run in pairwise([range(0), *runs]):
        theme, closes = plans[run.start].theme, False
        if phrases and _follows(plans, before, run.start):
            phrases[-1] = replace(phrases[-1], ends_section=False)
            # After a bar or two, the same half of the theme starts again.
            closes = phrases[-1].closes != (len(before) > PHRASE_BARS // 2)
        phrases.append(Phrase(run, theme, closes, closed[theme]))
        closed[theme] += closes and len(run) == PHRASE_BARS
    return phrases


def _follows(plans: Sequence[BarPlan], run: range, bar: int) -> bool:
    """Whether a bar goes on with the section that a run is in."""
    same_theme = plans[bar].theme == plans[run.start].theme
    return run.stop == bar and same_theme and not plans[bar].starts_section
