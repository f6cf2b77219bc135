"""Which old bar each new bar plays, as a music editor would cut it.

Pinned bars are themselves. Between them, Viterbi's algorithm finds the path through the old bars
that suits the new ones best and has the fewest joins, made where phrases and chords allow.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.parts import PART_NAMES, role_of
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.revision.bar_spans import stops_in
from vbgm.spotting.form import section_hit_bars
from vbgm.spotting.slots import roles_for
from vbgm.spotting.spot import Layout
from vbgm.spotting.tempo.bends import PHRASE_BARS
from vbgm.support.arrays import Floats

# For a join: to the same place in another phrase, from an even number of bars to a phrase's start,
# and anywhere else. One costs less if it comes from the chords that its bar followed before.
_IN_STEP_COST, _PHRASE_START_COST, _JOIN_COST, _SAME_CHORDS_GAIN = 1.0, 1.2, 2.0, 0.5
# For an old bar that is from a scene of another kind, too short, too long, no cadence where one is
# needed, or not the start of a section where the user asks for one.
_OTHER_SCENE_COST, _TOO_SHORT_COST, _TOO_LONG_COST, _NO_CADENCE_COST = 2.5, 3.0, 0.3, 2.5
_NO_SECTION_COST = 2.0
# For not opening with the bar that the footage had.
_OPENING_COST = 3.0
# In a cut-down: for not opening with the theme, which outweighs all else, for each later bar that
# leaves its first phrase, and for each bar without the tune or the theme.
_NO_THEME_COST, _LEAVES_THEME_COST, _NO_TUNE_COST, _OTHER_THEME_COST = 20.0, 1.5, 0.6, 0.15
# In a cut-down, for a bar that would need new notes, where it had left room for a stop or speech.
_UNFINISHED_COST = 3.0
_OWN_FOOTAGE_GAIN, _DYNAMICS_COST = 0.3, 0.5
# Old bars are looked for this far from the expected one, and at the cue's start and end.
_REACH_BARS = 48
_NEVER = 1e4


def trace_sources(
    cue: Cue,
    layout: Layout,
    pinned: Mapping[int, int],
    expected: Sequence[int | None],
    *,
    cut_down: bool,
) -> list[int | None]:
    """For each new bar, an old one or None. `expected` has the old bar under the same footage."""
    old, bars = cue.sheet, _OldBars(cue)
    slots, scenes = layout.slots, layout.direction.scenes
    section_bars = section_hit_bars(layout.placing.placements)
    sounding = [index for index, slot in enumerate(slots) if slot.roles]
    trail: list[tuple[NDArray[np.int64], NDArray[np.int64]]] = []
    value, before = np.zeros(1), np.zeros(1, np.int64)
    misfits = []
    for index in sounding:
        slot, guess = slots[index], expected[index]
        if index in pinned:
            choices, costs = np.array([pinned[index]]), np.zeros(1)
        else:
            choices = bars.near(index * len(old.bars) // len(slots) if guess is None else guess)
            alike = np.array([each.music == scenes[slot.scene].music for each in old.scenes])
            costs = (
                _NEVER * (bars.silent | (bars.final != slot.final))[choices]
                + _OTHER_SCENE_COST * ~alike[bars.scene[choices]]
                + _TOO_SHORT_COST * (bars.ticks[choices] < slot.ticks) * (not slot.final)
                + _TOO_LONG_COST * (bars.ticks[choices] > slot.ticks)
                + _NO_CADENCE_COST * (slot.leads_to is not None) * ~bars.leads[choices]
                + _NO_SECTION_COST * (index in section_bars) * ~bars.starts_section[choices]
                + _DYNAMICS_COST * np.abs(bars.dynamics[choices] - slot.dynamics)
                - _OWN_FOOTAGE_GAIN * (choices == guess) * (not cut_down)
            )
            if cut_down and not slot.final:
                costs += _NO_TUNE_COST * ~bars.tune[choices]
                costs += _UNFINISHED_COST * bars.stopped[choices]
                costs += _UNFINISHED_COST * _has_tune(slot.roles) * bars.under_speech[choices]
                costs += _OTHER_THEME_COST * (bars.theme[choices] > 0)
            into = index - sounding[0]
            if cut_down and into < len(bars.statement) and not slot.final:
                strays = choices != bars.statement[into]
                costs += (_LEAVES_THEME_COST if into else _NO_THEME_COST) * strays
            elif not into:
                costs += _OPENING_COST * (choices != (guess or 0))
        ways = value[:, None] + (bars.join_costs(before, choices) if trail else 0 * costs)
        trail.append((choices, ways.argmin(axis=0)))
        misfits.append(costs)
        value, before = ways.min(axis=0) + costs, choices

    sources: list[int | None] = [None] * len(slots)
    at = int(value.argmin())
    for index, (choices, came_from), costs in reversed(
        list(zip(sounding, trail, misfits, strict=True))
    ):
        sources[index] = int(choices[at]) if costs[at] < _NEVER / 2 else None
        at = int(came_from[at])
    return sources


def with_new_themes(
    old: CueSheet, layout: Layout, sources: Sequence[int | None], locked: Collection[int]
) -> tuple[Layout, list[int | None]]:
    """Where a "section" hit has no new theme to fall on, a phrase of one is composed.

    It starts on the hit's nearest downbeat, which a lock can keep from being on the hit.
    """
    slots, kept = list(layout.slots), list(sources)
    theme = max(plan.theme for plan in old.bars)
    for bar in sorted(section_hit_bars(layout.placing.placements) & set(range(1, len(slots)))):
        before, here = kept[bar - 1], kept[bar]
        if here is None or before is None or old.bars[here].theme != old.bars[before].theme:
            continue
        theme += 1
        for place, index in enumerate(range(bar, min(bar + PHRASE_BARS, len(slots)))):
            if index in locked or slots[index].final or not slots[index].roles:
                break
            slots[index] = replace(slots[index], theme=theme, theme_bar=place)
            kept[index] = None
    return replace(layout, slots=slots), kept


def with_theme_whole(old: CueSheet, layout: Layout, sources: Sequence[int | None]) -> Layout:
    """In a cut-down with one bar before a cadence, that bar keeps the theme's own chords."""
    slots = list(layout.slots)
    first = next(index for index, slot in enumerate(slots) if slot.roles)
    if sources[first] in _first_statement(old)[:1]:
        slots[first] = replace(slots[first], leads_to=None)
    return replace(layout, slots=slots)


def _first_statement(sheet: CueSheet) -> list[int]:
    """The first phrase of the theme that has its tune, from its first bar if that has."""
    plans = sheet.bars
    played = [index for index, plan in enumerate(plans) if plan.parts and not plan.final]
    tuned = [index for index in played if plans[index].has("lead")] or played
    # The user's own tune is the theme, where there is one.
    tuned = [index for index in tuned if plans[index].tune_bars] or tuned
    section = list(takewhile(lambda index: plans[index].theme == plans[tuned[0]].theme, tuned))
    if not section:
        return []
    # A bar that was shortened or stopped does not have all of its notes.
    first = min(
        section,
        key=lambda bar: (bool(stops_in(sheet, bar)), -plans[bar].ticks, plans[bar].theme_bar > 0),
    )
    return list(takewhile(played.__contains__, range(first, first + PHRASE_BARS)))


def _has_tune(parts: Sequence[str]) -> bool:
    return "lead" in map(role_of, parts)


class _OldBars:
    """The old sheet's bars, as arrays."""

    def __init__(self, cue: Cue) -> None:
        sheet, plans, speech = cue.sheet, cue.sheet.bars, cue.brief.minded_speech(cue.rhythm)
        self.ticks = np.array([plan.ticks for plan in plans])
        self.final = np.array([plan.final for plan in plans])
        self.silent = np.array([not plan.parts for plan in plans])
        self.scene = np.array([plan.scene for plan in plans])
        self.theme = np.array([plan.theme for plan in plans])
        self.place = np.array([plan.theme_bar for plan in plans])
        self.dynamics = np.array([plan.dynamics for plan in plans])
        self.tune = np.array([plan.has("lead") for plan in plans])
        self.stopped = np.array([bool(stops_in(sheet, bar)) for bar in range(len(plans))])
        self.under_speech = ~self.tune & [
            not _has_tune(roles_for(sheet.scene_of(bar), PART_NAMES, speech, span))
            for bar, span in enumerate(pairwise(sheet.tempo_map.played_seconds))
        ]
        self.starts_section = np.array([plan.starts_section for plan in plans])
        self.chords = np.array([24 * plan.chords[0] + plan.chords[1] for plan in plans])
        turns = [a.music != b.music for a, b in zip(sheet.scenes, sheet.scenes[1:], strict=False)]
        last_of_scene = np.append(np.diff(self.scene) != 0, not plans[-1].final)
        self.leads = np.append(self.final[1:], False)
        self.leads |= last_of_scene & np.array([*turns, True])[self.scene]
        self.statement = _first_statement(sheet)

    def near(self, bar: int) -> NDArray[np.int64]:
        every = np.arange(len(self.ticks))
        ends = np.minimum(every, every[::-1]) < _REACH_BARS // 2
        ends[self.statement] = True
        return np.flatnonzero(ends | (np.abs(every - bar) < _REACH_BARS))

    def join_costs(self, before: NDArray[np.int64], after: NDArray[np.int64]) -> Floats:
        """For going from each of the bars `before` to each of those `after`."""
        first, second = before[:, None], after[None, :]
        costs = np.where(
            self.place[second] == (self.place[first] + 1) % PHRASE_BARS,
            _IN_STEP_COST,
            np.where(
                (self.place[second] == 0) & (self.place[first] % 2 == 1),
                _PHRASE_START_COST,
                _JOIN_COST,
            ),
        )
        # The ending may be joined from anywhere, at its cadence.
        costs = np.where(self.leads[second], np.minimum(costs, _PHRASE_START_COST), costs)
        costs -= _SAME_CHORDS_GAIN * (self.chords[first] == self.chords[second - 1])
        return np.where(second == first + 1, 0.0, costs)
