"""The spotting stage: a rhythm and a brief in, a cue sheet out.

It has three steps, between which a revision says what stays: `direct` settles the scenes,
`lay_out` fits the bars and says what each is asked for, and `plan_bars` arranges them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.cue.brief import Brief, Scene
from vbgm.cue.parts import casting
from vbgm.cue.plan import BarPlan
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.sheet import CueSheet, HitFit, ScenePlan, Theme
from vbgm.errors import InputError
from vbgm.limits import check_duration
from vbgm.models.model import Model
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.progress import Progress, no_progress
from vbgm.spotting.accents import with_accents
from vbgm.spotting.arranging import arrange
from vbgm.spotting.character import Choices, asked_key, choose_character
from vbgm.spotting.direction import resolve_scenes
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.form import find_sections
from vbgm.spotting.material import with_chords, with_tune
from vbgm.spotting.moments import Moment, find_moments, is_talked_over
from vbgm.spotting.placing import LET_PASS, Placing, place_moments
from vbgm.spotting.pulse import find_pulse_bpm
from vbgm.spotting.scenery import find_scenes
from vbgm.spotting.slots import BarSlot, find_slots
from vbgm.spotting.timeline import Pin, Stretch, Timeline, find_stretches, fit_timeline

# One bar at the fastest tempo.
MIN_LOOP_SECONDS = 1.0
NO_CHOICES = Choices()


@dataclass(frozen=True)
class Direction:
    """What the picture and the brief ask for, in seconds."""

    energy: EnergyScale
    """With the rhythm and the brief."""
    whole: ScenePlan
    found_scenes: tuple[Scene, ...]
    scenes: tuple[ScenePlan, ...]
    moments: list[Moment]
    stretches: tuple[Stretch, ...]


@dataclass(frozen=True)
class Layout:
    """What they ask of each bar."""

    direction: Direction
    timeline: Timeline
    placing: Placing
    slots: list[BarSlot]


def spot(
    rhythm: Rhythm, brief: Brief, model: Model, *, seed: int, progress: Progress = no_progress
) -> CueSheet:
    """Plan a cue."""
    direction = direct(rhythm, brief, model, seed=seed)
    return plan_bars(lay_out(direction, model, seed=seed, progress=progress), model, seed=seed)


def direct(
    rhythm: Rhythm,
    brief: Brief,
    model: Model,
    *,
    seed: int,
    kept: Choices = NO_CHOICES,
    found: tuple[Scene, ...] | None = None,
) -> Direction:
    """Settle the cue's character and its scenes. Those of an earlier take can be `found`."""
    key_rng, coin = np.random.default_rng([seed, 1]).spawn(2)
    start, end = _span(rhythm, brief)
    pulse_bpm = find_pulse_bpm(
        [each for each in rhythm.visual_beats if start <= each.seconds < end]
    )
    energy = EnergyScale(rhythm, model.statistics.motion_quantiles, brief, pulse_bpm is not None)
    parts = model.vocabulary.part_names
    whole = choose_character(energy, (start, end), model, pulse_bpm, kept, key_rng)
    if brief.bar_count:
        whole = _of_bars(whole, brief.bar_count, key_rng)
        energy = replace(energy, rhythm=Rhythm(whole.end_seconds))
    if found is None:
        found = () if brief.scenes or brief.loop else find_scenes(energy, whole)
    scenes = resolve_scenes(whole, found, brief, parts)
    span = (start, whole.end_seconds)
    moments = find_moments(energy.rhythm, brief, energy, span, coin if model.paper else None)
    stretches = find_stretches(scenes, moments, loop=brief.loop)
    return Direction(energy, whole, found, scenes, moments, stretches)


def lay_out(
    direction: Direction,
    model: Model,
    *,
    seed: int,
    pins: Sequence[Pin] = (),
    earlier_bpm: Sequence[float] = (),
    progress: Progress = no_progress,
) -> Layout:
    """Fit the bars, around any that are pinned, and say what each is asked for."""
    energy, scenes, vocabulary = direction.energy, direction.scenes, model.vocabulary
    brief = energy.brief
    timeline = fit_timeline(
        direction.stretches,
        direction.moments,
        brief,
        periodic=energy.periodic,
        pins=pins,
        earlier_bpm=earlier_bpm,
        progress=progress,
    )
    placing = place_moments(direction.moments, timeline)
    sections = find_sections(timeline, placing.placements, energy)
    parts, statistics = vocabulary.part_names, model.statistics
    slots = find_slots(timeline, scenes, sections, placing.placements, energy, parts, statistics)
    if brief.chords and (key := asked_key(brief)):
        slots = with_chords(slots, sections, scenes, brief.chords, key)
    if brief.tune:
        rng = np.random.default_rng([seed, 2])
        slots = with_tune(slots, sections, scenes, brief.tune, parts[vocabulary.lead], rng)
    return Layout(direction, timeline, placing, slots)


def plan_bars(layout: Layout, model: Model, *, seed: int) -> CueSheet:
    """Arrange the bars, and mark the moments in them."""
    direction, tempo_map = layout.direction, layout.timeline.tempo_map
    rhythm, brief, scenes = direction.energy.rhythm, direction.energy.brief, direction.scenes
    speech = brief.minded_speech(rhythm)
    talked_over = {
        bar for bar, at in enumerate(tempo_map.played_seconds) if is_talked_over(speech, at)
    }
    plans = arrange(layout.slots, model, np.random.default_rng([seed, 3]), control=brief.control)
    plans = with_accents(plans, layout.placing.placements, scenes, model.vocabulary, talked_over)
    playing = {
        casting(scenes[plan.scene].instruments).get(role, role)
        for plan in plans
        for role in plan.parts
    }
    return CueSheet(
        genre=direction.whole.genre,
        mood=direction.whole.mood,
        key=direction.whole.key,
        instruments=tuple(name for name in model.vocabulary.part_names if name in playing),
        tempo_map=tempo_map,
        bars=tuple(plans),
        themes=_themes(plans),
        hits=tuple(
            _as_planned(fit, plans, tempo_map.lead_in_bars) for fit in layout.placing.report
        ),
        rests=layout.placing.rests,
        end_seconds=layout.timeline.end_seconds,
        scenes=scenes,
        whole=direction.whole,
        found_scenes=direction.found_scenes,
    )


def _span(rhythm: Rhythm, brief: Brief) -> tuple[float, float]:
    start, duration = brief.start_seconds, rhythm.duration_seconds
    if brief.bar_count:
        if rhythm.motion or start or brief.end_seconds:
            raise InputError("a length in bars is for music with no picture, start or end")
        return 0.0, duration
    end = min(brief.end_seconds or duration, duration)
    if start > 0 and end - start < 0.05:
        raise InputError(
            f"nothing is left to score from {start:g} s: the picture lasts {duration:.2f} s"
        )
    if brief.loop and end - start < MIN_LOOP_SECONDS:
        raise InputError(f"a loop must last at least {MIN_LOOP_SECONDS:g} s")
    return start, end


def _of_bars(whole: ScenePlan, bar_count: int, rng: np.random.Generator) -> ScenePlan:
    """The cue at one steady tempo, and as long as so many bars of it."""
    slowest, fastest = whole.tempo_range_bpm
    bpm = min(max(round(rng.uniform(slowest, fastest)), slowest), fastest)
    seconds = bar_count * METRES[whole.metre].ticks / TICKS_PER_BEAT * 60 / bpm
    check_duration(seconds)
    asked = tuple(dict.fromkeys([*whole.asked, "tempo_bpm"]))
    return replace(whole, end_seconds=seconds, tempo_range_bpm=(bpm, bpm), asked=asked)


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
