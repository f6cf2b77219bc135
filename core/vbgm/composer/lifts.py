"""The lift: how far the music has risen in each bar, from 0 to 1.

Half of it is the bar's dynamics, and half its place in the form. A style's doublings and
percussion each join at a lift of their own, and its swells lead to where the lift steps up.
"""

from collections.abc import Iterator, Sequence

from vbgm.composer.phrases import Phrase, find_phrases
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import CueSheet
from vbgm.music.notes import BRIGHTNESS, LIFT, OPEN_FILTER, Control
from vbgm.music.tempo import PULSES_PER_BEAT, PULSES_PER_TICK

# By a theme's letter, the stages of its opening phrase and of its closing one.
_STAGES = ((0.1, 0.35), (0.7, 0.9), (0.1, 0.5))
# The first theme comes back this much higher.
_RETURN_STAGE = 0.3
# The least stages of the last phrase but one and of the last, and that of a cue's only phrase.
_LAST_STAGES, _ONLY_STAGE = (0.8, 1.0), 0.6
# A sweep starts from this brightness, which is a low-pass at about 700 Hz.
SHUT_FILTER = 20


def bar_lifts(plans: Sequence[BarPlan]) -> list[float]:
    """One for each bar. A closing chord has that of the bar before."""
    stages = {bar: stage for phrase, stage in _staged(plans) for bar in phrase.bars}
    lifts: list[float] = []
    for bar, plan in enumerate(plans):
        rings = plan.final and lifts
        lifts.append(lifts[-1] if rings else (plan.dynamics + stages.get(bar, 0)) / 2)
    return lifts


def lift_controls(sheet: CueSheet) -> Iterator[Control]:
    """Each change of lift, in time for a note that is played a little early."""
    before = None
    for start, lift in zip(sheet.tempo_map.played_pulses, bar_lifts(sheet.bars), strict=False):
        if (value := round(127 * lift)) != before:
            yield Control(max(start - PULSES_PER_TICK // 2, 0), LIFT, before := value)


def sweep_controls(sheet: CueSheet, part: str) -> Iterator[Control]:
    """A filter that opens over each phrase at the lowest stage, where the part's style has one."""
    starts = sheet.tempo_map.played_pulses
    for phrase, stage in _staged(sheet.bars):
        sweeps = sheet.scene_of(phrase.bars.start).style.strip_of(part).sweeps
        if sweeps and stage == _STAGES[0][0] and len(phrase.bars) > 1:
            first, last = starts[phrase.bars.start], starts[phrase.bars.stop]
            for at in (*range(first, last, PULSES_PER_BEAT // 2), last):
                opened = (OPEN_FILTER - SHUT_FILTER) * (at - first) / (last - first)
                yield Control(at, BRIGHTNESS, SHUT_FILTER + round(opened))


def _staged(plans: Sequence[BarPlan]) -> Iterator[tuple[Phrase, float]]:
    phrases = find_phrases(plans)
    for number, phrase in enumerate(phrases):
        stage = _STAGES[phrase.letter][phrase.closes]
        stage += _RETURN_STAGE * (not phrase.letter and phrase.statement > 0)
        if len(phrases) == 1:
            stage = _ONLY_STAGE
        elif number and (left := len(phrases) - number) <= len(_LAST_STAGES):
            # A cue of few phrases still gets there by steps.
            stage = max(stage, min(_LAST_STAGES[-left], number / (len(phrases) - 1)))
        yield phrase, stage
