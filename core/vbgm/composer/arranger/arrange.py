"""The composer's first step: an outline in, a cue sheet out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.composer.arranger.accent_plans import with_accents
from vbgm.composer.arranger.entries import plan_entries
from vbgm.composer.arranger.statements import has_room_for_a_tag, plan_statements
from vbgm.composer.arranger.tune_chords import with_tune_harmonised
from vbgm.composer.bar_by_bar.planner import plan_bars
from vbgm.composer.phrases import find_phrases
from vbgm.composer.settings import Setting
from vbgm.composer.taken.plans import with_taken_tune
from vbgm.cue.brief import Brief
from vbgm.cue.fit import LET_PASS
from vbgm.cue.outline import Outline
from vbgm.cue.parts import casting
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import CueSheet, HitFit, Theme
from vbgm.cue.taken_theme import TakenTheme
from vbgm.models.model import Model
from vbgm.music.metre import TICKS_PER_BEAT


def arrange(outline: Outline, model: Model, brief: Brief, *, seed: int) -> CueSheet:
    """Plan each bar's chords and parts, and how it marks its moments."""
    whole, scenes, tempo_map = outline.whole, outline.scenes, outline.tempo_map
    rng = np.random.default_rng([seed, 3])
    played = zip(outline.slots, tempo_map.played, strict=True)
    settings = [Setting(scenes[slot.scene], bar) for slot, bar in played]
    if brief.tune:
        slots = with_tune_harmonised(
            outline.slots, settings, brief.tune.for_cue_in(whole.key), model.themes, rng
        )
        outline = replace(outline, slots=tuple(slots))
    tag = outline.ending == "tag" and has_room_for_a_tag(outline.slots) and not model.bar_by_bar
    if outline.ending == "tag" and not (tag or outline.slots[-1].kept):
        outline = replace(outline, ending="ring")
    if model.bar_by_bar:
        plans = plan_bars(outline.slots, model, rng, control=brief.control)
    else:
        plans = _plan_themes(outline, settings, model, brief.theme, rng, tag=tag)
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
        ending=outline.ending,
    )


def _plan_themes(
    outline: Outline,
    settings: Sequence[Setting],
    model: Model,
    taken: TakenTheme | None,
    rng: np.random.Generator,
    *,
    tag: bool,
) -> list[BarPlan]:
    slots, names = outline.slots, model.vocabulary.part_names
    plans = [slot.kept or slot.sketch for slot in slots]
    phrases = find_phrases(plans)
    playing = plan_entries(slots, phrases, settings, names, rng)
    plans = [replace(plan, parts=parts) for plan, parts in zip(plans, playing, strict=True)]
    lead = names[model.vocabulary.lead]
    plans = plan_statements(
        plans, slots, phrases, settings, model.themes, taken, lead, rng, tag=tag
    )
    return with_taken_tune(plans, slots, phrases, taken, lead) if taken else plans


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
