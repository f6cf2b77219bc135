"""The spotting stage: an analysis and a brief in, an outline out.

It has two steps, between which a revision says what stays: `direct` settles the scenes, and
`lay_out` fits the bars and says what each is asked for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.outline import BarSlot, Moment, Outline
from vbgm.cue.sheet import ScenePlan
from vbgm.models.model import Model
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.spotting.character import Choices, asked_key, choose_character
from vbgm.spotting.endings import RING_SECONDS, choose_ending, ends_early, with_slowing
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.form import find_sections
from vbgm.spotting.moments import find_moments
from vbgm.spotting.own_music import with_chords, with_tune
from vbgm.spotting.placements import Placing, place_moments
from vbgm.spotting.pulse import find_pulse_bpm
from vbgm.spotting.scene_detection import find_scenes
from vbgm.spotting.scene_plans import resolve_scenes
from vbgm.spotting.slots import find_slots
from vbgm.spotting.tempo.bar_grid import BarGrid, Pin, Stretch, find_stretches, fit_bar_grid
from vbgm.spotting.theme_statement import with_theme_stated
from vbgm.support.errors import InputError
from vbgm.support.limits import check_duration
from vbgm.support.progress import Progress, no_progress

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
    ending: str


@dataclass(frozen=True)
class Layout:
    """What they ask of each bar."""

    direction: Direction
    bar_grid: BarGrid
    placing: Placing
    slots: list[BarSlot]
    ending: str

    @property
    def outline(self) -> Outline:
        """As much of it as the composer needs."""
        return Outline(
            whole=self.direction.whole,
            scenes=self.direction.scenes,
            found_scenes=self.direction.found_scenes,
            tempo_map=self.bar_grid.tempo_map,
            slots=tuple(self.slots),
            hits=self.placing.report,
            rests=self.placing.rests,
            end_seconds=self.bar_grid.end_seconds,
            ending=self.ending,
        )


def spot(
    analysis: Analysis, brief: Brief, model: Model, *, seed: int, progress: Progress = no_progress
) -> Outline:
    """Decide what kind of music goes where, and fit its bars to the picture.

    1. Choose the genre, mood, key and parts that the brief leaves open, and lay the scenes over
       them (`character`, `scene_detection`, `scene_plans`).
    2. Weigh the hits, cuts and visual beats (`moments`).
    3. Find the steadiest tempo that puts the weightiest of them on beats (`tempo`), and give each
       its bar and tick (`placements`).
    4. Group the bars into sections where the picture changes (`form`).
    5. Give each bar its density, its dynamics and the parts that may play (`slots`), and any chords
       or tune of the user's (`own_music`), or a place for a taken theme (`theme_statement`).

    Example:
        >>> from vbgm.models.model import load_model
        >>> brief = Brief(genre="pop", tempo_bpm=120)
        >>> outline = spot(Analysis(17), brief, load_model("band"), seed=1)
        >>> outline.tempo_map.played_seconds[:4]
        [0.0, 2.0, 4.0, 6.0]
    """
    direction = direct(analysis, brief, model, seed=seed)
    return lay_out(direction, model, seed=seed, progress=progress).outline


def direct(
    analysis: Analysis,
    brief: Brief,
    model: Model,
    *,
    seed: int,
    kept: Choices = NO_CHOICES,
    found: tuple[Scene, ...] | None = None,
) -> Direction:
    """Settle the cue's character and its scenes. Those of an earlier take can be `found`."""
    key_rng, coin = np.random.default_rng([seed, 1]).spawn(2)
    start, end = _span(analysis, brief)
    pulse_bpm = find_pulse_bpm(
        [each for each in analysis.visual_beats if start <= each.seconds < end]
    )
    energy = EnergyScale(analysis, model.statistics.motion_quantiles, brief, pulse_bpm is not None)
    parts = model.vocabulary.part_names
    whole = choose_character(energy, (start, end), model, pulse_bpm, kept, key_rng)
    if brief.bar_count:
        whole = _of_bars(whole, brief.bar_count, key_rng)
        energy = replace(energy, analysis=Analysis(whole.end_seconds))
    if found is None:
        found = () if brief.scenes or brief.loop else find_scenes(energy, whole)
    scenes = resolve_scenes(whole, found, brief, parts)
    span = (start, whole.end_seconds)
    moments = find_moments(energy.analysis, brief, energy, span, coin if model.paper else None)
    ending = choose_ending(brief, kept.ending, scenes, model, np.random.default_rng([seed, 2]))
    stretches = find_stretches(scenes, moments, loop=brief.loop)
    return Direction(energy, whole, found, scenes, moments, stretches, ending)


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
    bar_grid = fit_bar_grid(
        direction.stretches,
        direction.moments,
        brief,
        periodic=energy.periodic,
        ring_seconds=RING_SECONDS[direction.ending],
        pins=pins,
        earlier_bpm=earlier_bpm,
        progress=progress,
    )
    ending = direction.ending
    if ending == "slowing":
        slowed = with_slowing(bar_grid, direction.moments, pins, asked=brief.ending == ending)
        bar_grid, ending = (slowed, ending) if slowed else (bar_grid, "ring")
    elif ending == "button" and brief.ending != ending and ends_early(bar_grid):
        ending = "ring"
    placing = place_moments(direction.moments, bar_grid, brief.scenes)
    sections = find_sections(bar_grid, placing.placements, energy, introduce=not model.bar_by_bar)
    parts = vocabulary.part_names
    slots = find_slots(bar_grid, scenes, sections, placing.placements, energy, model)
    if brief.chords and (key := asked_key(brief)):
        slots = with_chords(slots, sections, scenes, brief.chords, key)
    if brief.tune:
        tune = brief.tune.for_cue_in(direction.whole.key)
        chart = brief.chords.at_home(direction.whole.key) if brief.chords else ()
        slots = with_tune(slots, sections, scenes, tune, chart, parts[vocabulary.lead])
    elif brief.theme:
        slots = with_theme_stated(slots, scenes, brief.theme, parts[vocabulary.lead])
    return Layout(direction, bar_grid, placing, slots, ending)


def _span(analysis: Analysis, brief: Brief) -> tuple[float, float]:
    start, duration = brief.start_seconds, analysis.duration_seconds
    if brief.bar_count:
        if analysis.motion or start or brief.end_seconds:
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
