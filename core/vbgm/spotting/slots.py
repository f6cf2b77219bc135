"""What the picture and the user decide about each bar, before the arranger plans it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from vbgm.cue.analysis import Speech
from vbgm.cue.moods import MOODS
from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import casting, plays_chords, role_of
from vbgm.cue.sheet import ScenePlan, strikes_cuts
from vbgm.models.model import Model
from vbgm.music.chords import Chord
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.spotting.energy import SPEECH_CALM, EnergyScale, climb, directed, lift_toward, rise_of
from vbgm.spotting.form import Section
from vbgm.spotting.moments import is_talked_over, speech_share
from vbgm.spotting.placements import Placement
from vbgm.spotting.tempo.bar_grid import BarGrid

# Composed bar by bar, a cue of more than this many bars has an opening of two.
MIN_BARS_FOR_OPENING, OPENING_BARS = 7, 2
MIN_DENSITY = 3
# The lead rests in a bar of which more than this is talked over.
MAX_SPEECH_SHARE = 0.1
# With no picture to follow, other themes lift the music by this much.
CONTRAST_ENERGY = 0.15
# How far the mood sets the dynamics, against the energy.
MOOD_DYNAMICS_SHARE = 0.6
# A build ends at the energy and dynamics of what follows it, or at this if that is more.
BUILD_TOP = 0.8
# It starts this far below its end.
BUILD_CLIMB = 0.75
# A build starts with one part's chords and the tune. The others come in at these shares of it.
_BUILD_ENTRIES = {"bass": 0.3, "drums": 0.5, "piano": 0.65, "guitar": 0.65, "strings": 0.65}


def density_for(energy: float, quantiles: Sequence[float]) -> float:
    """The density that has the same rank in the corpus as the energy has among real footage."""
    return max(float(np.interp(energy, np.linspace(0, 1, len(quantiles)), quantiles)), MIN_DENSITY)


def roles_for(
    scene: ScenePlan, part_names: Sequence[str], speech: Sequence[Speech], span: Sequence[float]
) -> tuple[str, ...]:
    """The model's parts that may play in a bar. The tune makes way for speech."""
    cast = [name for name in part_names if name in casting(scene.instruments)]
    talked = speech_share(speech, *span) > MAX_SPEECH_SHARE
    rests = talked or scene.tuneless
    return tuple([name for name in cast if not (rests and role_of(name) == "lead")] or cast)


def arrival_after(scene: ScenePlan, following: ScenePlan, *, cadence: bool) -> Chord | None:
    """The tonic that a bar of `scene` has to lead to, if the next closes or changes the mood."""
    if following.silent or not (
        cadence or (scene.mood, scene.key) != (following.mood, following.key)
    ):
        return None
    tonic = Chord.of_triad(home_tonic(minor=following.key.minor))
    return tonic.moved(following.key.semitones_from_home - scene.key.semitones_from_home)


def find_slots(
    bar_grid: BarGrid,
    scenes: Sequence[ScenePlan],
    sections: Sequence[Section],
    placements: Sequence[Placement],
    energy: EnergyScale,
    model: Model,
) -> list[BarSlot]:
    """A slot for each played bar."""
    slots = _bare_slots(bar_grid, scenes, energy, model.vocabulary.part_names)
    levels = _Levels(bar_grid, energy)
    opens = model.bar_by_bar and len(slots) > MIN_BARS_FOR_OPENING and not energy.brief.loop
    for section in sections:
        for phrase in section.phrases:
            for bar in phrase:
                level, dynamics = levels.of(bar, phrase, contrast=bool(section.theme))
                opening = opens and bar < OPENING_BARS and not section.tune_bars
                opening = opening or section.introduction
                quantiles: Sequence[float] = scenes[slots[bar].scene].style.densities
                quantiles = quantiles or model.statistics.densities_of(slots[bar].genre)
                density = density_for(level, quantiles) * (0.8 if opening else 1)
                ticks = slots[bar].ticks
                slots[bar] = replace(
                    slots[bar],
                    energy=level,
                    density=min(max(round(density * ticks / TICKS_PER_BAR), 1), ticks),
                    dynamics=round(dynamics * (0.8 if opening else 1), 3),
                    starts_section=bar == section.bars.start,
                    opening=opening,
                    theme=section.theme,
                    theme_bar=bar - phrase.start,
                )
    for bar in bar_grid.finals:
        level, dynamics = levels.of(bar, range(max(bar - 2, 0), bar + 1), contrast=False)
        tonic = Chord.of_triad(home_tonic(minor=slots[bar].minor))
        slots[bar] = replace(
            slots[bar],
            energy=level,
            density=1,
            dynamics=round(dynamics, 3),
            starts_section=bar in bar_grid.phrase_starts
            and slots[bar - 1].scene != slots[bar].scene,
            final=True,
            harmony=(tonic, tonic),
        )
    marked, moments = defaultdict(list), defaultdict(list)
    for each in placements:
        moments[each.bar].append((each.tick, each.moment))
        if each.moment.kind == "cut" and not strikes_cuts(scenes[slots[each.bar].scene]):
            marked[each.bar].append(each.tick)
    return [
        replace(slot, marked_ticks=tuple(marked[bar]), moments=tuple(moments[bar]))
        for bar, slot in enumerate(slots)
    ]


def _bare_slots(
    bar_grid: BarGrid, scenes: Sequence[ScenePlan], energy: EnergyScale, part_names: Sequence[str]
) -> list[BarSlot]:
    """Each bar's scene, who may play in it, and where it leads."""
    tempo_map, brief = bar_grid.tempo_map, energy.brief
    speech = brief.minded_speech(energy.analysis)
    starts = [scene.start_seconds for scene in scenes]
    music = [bar_grid.stretches[index].scene for index in bar_grid.stretch_of]
    slots = []
    for bar, (played, scene) in enumerate(zip(tempo_map.played, music, strict=True)):
        span = tempo_map.played_seconds[bar : bar + 2]
        inside = min(max(sum(span) / 2, scene.start_seconds), scene.end_seconds - 1e-6)
        index = max(bisect_right(starts, inside) - 1, 0)
        while scenes[index].music != scene.music:
            index -= 1
        slot = BarSlot(
            played.ticks, played.grouping, scene.genre, scene.key.minor, played.bpm, index
        )
        slot = replace(slot, talked_over=is_talked_over(speech, span[0]))
        if not scene.silent:
            wraps = brief.loop and bar + 1 == len(music)
            cadence = wraps or (bar + 1 in bar_grid.finals and bar not in bar_grid.finals)
            following = music[0] if wraps else music[min(bar + 1, len(music) - 1)]
            roles = roles_for(scene, part_names, speech, span)
            if scene.build:
                start, end, _ = _build_around(bar_grid, bar)
                roles = _entered(roles, (span[1] - start) / (end - start))
            slot = replace(
                slot,
                roles=roles,
                required=tuple(name for name in roles if scene.build and role_of(name) != "lead"),
                named=scene.instruments if scene.parts_asked else (),
                leads_to=arrival_after(scene, following, cadence=cadence),
            )
        slots.append(slot)
    return slots


def _build_around(bar_grid: BarGrid, bar: int) -> tuple[float, float, ScenePlan]:
    """A build's start and end, and the scene that it rises to. Scenes within it are one climb."""
    scenes = [stretch.scene for stretch in bar_grid.stretches]
    first = last = bar_grid.stretch_of[bar]
    while first and scenes[first - 1].build and not scenes[first - 1].silent:
        first -= 1
    while last + 1 < len(scenes) and scenes[last + 1].build and not scenes[last + 1].silent:
        last += 1
    following = scenes[min(last + 1, len(scenes) - 1)]
    return scenes[first].start_seconds, scenes[last].end_seconds, following


def _entered(roles: tuple[str, ...], passed: float) -> tuple[str, ...]:
    """The parts that have come in by the time that this share of a build has passed."""
    first = next(filter(plays_chords, roles), roles[0])
    return tuple(n for n in roles if n == first or passed > _BUILD_ENTRIES.get(role_of(n), 0))


@dataclass(frozen=True)
class _Levels:
    bar_grid: BarGrid
    energy: EnergyScale

    @cached_property
    def _lifts(self) -> dict[ScenePlan, float]:
        return {
            scene: lift_toward(
                scene.mood, self.energy.overall(scene.start_seconds, scene.end_seconds)
            )
            for scene in {stretch.scene for stretch in self.bar_grid.stretches}
        }

    @cached_property
    def _rising(self) -> list[ScenePlan]:
        """The scenes that climb. One that follows other music arrives at its full strength."""
        return list(takewhile(rise_of, (stretch.scene for stretch in self.bar_grid.stretches)))

    def of(self, bar: int, phrase: range, *, contrast: bool) -> tuple[float, float]:
        """A bar's energy and dynamics. A phrase holds one of each, so that its groove holds."""
        scene = self.bar_grid.stretches[self.bar_grid.stretch_of[bar]].scene
        seconds = self.bar_grid.tempo_map.played_seconds
        if not scene.build:
            lift = CONTRAST_ENERGY * (contrast and not self.energy.analysis.motion)
            span = seconds[phrase.start], seconds[phrase.stop]
            level, dynamics = self._in(scene, *span, lift)
            rise = self._rise(bar, sum(span) / 2)
            return min(max(level + rise, 0), 1), min(max(dynamics + rise, 0), 1)
        start, end, following = _build_around(self.bar_grid, bar)
        arrival = self._in(following, following.start_seconds, following.start_seconds + 8, 0)
        climbed = (seconds[bar] - start) / max(
            end - start - (seconds[bar + 1] - seconds[bar]), 1e-6
        )
        level, dynamics = (
            max(top, BUILD_TOP) - BUILD_CLIMB * min(max(1 - climbed, 0), 1) for top in arrival
        )
        return level, dynamics

    def _rise(self, bar: int, seconds: float) -> float:
        """What the climb to a climax adds."""
        rising, stretch = self._rising, self.bar_grid.stretch_of[bar]
        if self.energy.brief.loop or stretch >= len(rising):
            return 0
        start, end = rising[0].start_seconds, rising[-1].end_seconds
        return climb(seconds - start, end - start) * rise_of(rising[stretch])

    def _in(self, scene: ScenePlan, start: float, end: float, lift: float) -> tuple[float, float]:
        mood = scene.mood if "mood" in scene.asked else None
        speech = self.energy.brief.minded_speech(self.energy.analysis)
        lift -= SPEECH_CALM * speech_share(speech, start, end)
        lift += 0 if mood else self._lifts[scene]
        level = directed(self.energy.between(start, end) + lift, mood, scene.intensity)
        own = directed(MOODS[scene.mood].dynamics, None, (scene.intensity + 0.5) / 2)
        return level, level + MOOD_DYNAMICS_SHARE * (own - level)
