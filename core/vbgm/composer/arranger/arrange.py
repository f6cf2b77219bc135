"""The composer's first step: an outline in, a cue sheet out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.composer.arranger.accent_plans import with_accents
from vbgm.composer.arranger.planner import plan_bars
from vbgm.cue.fit import LET_PASS
from vbgm.cue.outline import Outline
from vbgm.cue.parts import casting
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import CueSheet, HitFit, Theme
from vbgm.models.model import Model
from vbgm.music.metre import TICKS_PER_BEAT


def arrange(outline: Outline, model: Model, *, control: float, seed: int) -> CueSheet:
    """Plan each bar's chords and parts, and how it marks its moments."""
    whole, scenes, tempo_map = outline.whole, outline.scenes, outline.tempo_map
    plans = plan_bars(outline.slots, model, np.random.default_rng([seed, 3]), control=control)
    plans = with_accents(plans, outline.slots, scenes, model.vocabulary)
    playing = {
        casting(scenes[plan.scene].instruments).get(role, role)
        for plan in plans
        for role in plan.parts
    }
    return CueSheet(
        genre=whole.genre,
        mood=whole.mood,
        key=whole.key,
        instruments=tuple(name for name in model.vocabulary.part_names if name in playing),
        tempo_map=tempo_map,
        bars=tuple(plans),
        themes=_themes(plans),
        hits=tuple(_as_planned(fit, plans, tempo_map.lead_in_bars) for fit in outline.hits),
        rests=outline.rests,
        end_seconds=outline.end_seconds,
        scenes=scenes,
        whole=whole,
        found_scenes=outline.found_scenes,
    )


def _themes(plans: Sequence[BarPlan]) -> tuple[Theme, ...]:
    """The chords with which each theme is first stated."""
    stated: dict[int, dict[int, tuple[int, ...]]] = {}
    for plan in plans:
        if plan.parts and not plan.final:
            stated.setdefault(plan.theme, {}).setdefault(plan.theme_bar, plan.chords)
    return tuple(
        Theme(tuple(chord for _, chords in sorted(bars.items()) for chord in chords))
        for _, bars in sorted(stated.items())
    )


def _as_planned(fit: HitFit, plans: Sequence[BarPlan], lead_in_bars: int) -> HitFit:
    """A cut that has a place, but no accent there, is one that calm music has let pass."""
    accents = plans[fit.bar - lead_in_bars - 1].accents
    marked = any(accent.tick == round((fit.beat - 1) * TICKS_PER_BEAT) for accent in accents)
    if fit.problem or fit.kind != "cut" or marked:
        return fit
    return replace(fit, problem=LET_PASS)
