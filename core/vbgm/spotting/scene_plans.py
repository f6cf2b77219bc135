"""Scenes laid over one another, resolved into what holds from each moment to the next."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from vbgm.cue.brief import Brief, Scene
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import is_chip, role_of
from vbgm.cue.prompt import NO_PROMPT
from vbgm.cue.prompted import prompted_scene
from vbgm.cue.scenes import directions_of, scene_words, span_of, with_ends
from vbgm.cue.sheet import ASKED_FIELDS, ScenePlan
from vbgm.spotting.character import (
    asked_mode,
    asked_tempos,
    mood_for,
    reinforced,
    tempos_for,
    with_prompted_parts,
)
from vbgm.spotting.suitability import mood_for_words
from vbgm.styles.style import style_of
from vbgm.support.errors import InputError

# Edges closer than this are one edge, as where two regions were drawn to meet by hand.
SAME_EDGE_SECONDS = 0.25


def resolve_scenes(
    whole: ScenePlan, found: Sequence[Scene], brief: Brief, part_names: tuple[str, ...]
) -> tuple[ScenePlan, ...]:
    """The plan of each span of the music. The brief's scenes lie over those that were `found`."""
    found, given = with_ends(found), with_ends(brief.scenes)
    edges = _edges((*found, *given), whole.start_seconds, whole.end_seconds)

    plans: list[ScenePlan] = []
    for first, last in pairwise(edges):
        plan = replace(whole, start_seconds=first, end_seconds=last)
        for scene in _covering(found, first, last):
            plan = _as_found(plan, scene, brief)
        for scene in _covering(given, first, last):
            plan = _as_directed(plan, scene, brief, part_names)
        plan = reinforced(plan, part_names)
        if plan.silent:
            plan = replace(whole, start_seconds=first, end_seconds=last, silent=True, name="silent")
        if plans and replace(plans[-1], start_seconds=first, end_seconds=last) == plan:
            plan = replace(plan, start_seconds=plans.pop().start_seconds)
        plans.append(plan)
    if all(plan.silent for plan in plans):
        raise InputError("nothing is left to score: every scene is silent")
    return tuple(plans)


def _edges(scenes: Sequence[Scene], start_seconds: float, end_seconds: float) -> list[float]:
    """Of edges that are close together, a silence's is kept, or else the first."""
    edges = [start_seconds, end_seconds]
    for _, edge in sorted({(not scene.silent, at) for scene in scenes for at in span_of(scene)}):
        at = bisect_right(edges, edge)
        if 0 < at < len(edges) and min(edge - edges[at - 1], edges[at] - edge) >= SAME_EDGE_SECONDS:
            edges.insert(at, edge)
    return edges


def _covering(scenes: Sequence[Scene], start_seconds: float, end_seconds: float) -> list[Scene]:
    middle = (start_seconds + end_seconds) / 2
    return [scene for scene in scenes if span_of(scene)[0] <= middle < span_of(scene)[1]]


def _as_found(plan: ScenePlan, scene: Scene, brief: Brief) -> ScenePlan:
    """What the picture suggests gives way to all that the user said of the whole cue."""
    if scene.mood and not (brief.mood or brief.theme):
        mood, minor = scene.mood, asked_mode(brief)
        if minor is not None and MOODS[mood].minor != minor:
            mood = mood_for(MOODS[mood].dynamics, MOODS[mood].tempo_range_bpm, minor=minor)
        plan = _in_mood(plan, mood, brief)
    if scene.intensity is not None:
        plan = replace(plan, intensity=min(max(plan.intensity + scene.intensity - 0.5, 0), 1))
    return replace(plan, name=plan.mood + ", under speech" * (scene.intensity is not None))


def _as_directed(
    plan: ScenePlan, scene: Scene, brief: Brief, part_names: tuple[str, ...]
) -> ScenePlan:
    name, prompt = scene_words(scene), scene.prompt or NO_PROMPT
    scene = prompted_scene(scene, part_names)
    scene = replace(scene, mood=scene.mood or mood_for_words(prompt, plan))
    directions = directions_of(scene)
    if scene.genre and scene.genre != plan.genre:
        style = style_of(scene.genre, chip=is_chip(part_names))
        plan = replace(plan, genre=scene.genre)
        # The user's own choice of parts holds in any genre that is not one instrument's.
        if not is_chip(part_names) and (not plan.parts_asked or len(style.instruments) == 1):
            plan = replace(plan, instruments=_in_order(style.instruments, part_names))
        if brief.swing is None:
            plan = replace(plan, swing=style.swing, swing_ticks=style.swing_ticks)
        if not scene.mood and "mood" not in plan.asked:
            mood = mood_for(MOODS[plan.mood].dynamics, style.tempo_bpm, minor=plan.key.minor)
            plan = _in_mood(plan, mood, brief)
    key = scene.key
    if scene.mood:
        plan = _in_mood(plan, scene.mood, brief)
    elif key and key.minor != MOODS[plan.mood].minor:
        mood = mood_for(MOODS[plan.mood].dynamics, plan.tempo_range_bpm, minor=key.minor)
        plan = replace(plan, mood=mood)
    asked = {*plan.asked, *directions.keys() - {"prompt"}}
    only_levels = directions.keys() <= {"gain_db", "intensity"}
    words = [plan.name] if plan.name and only_levels else []
    if not key and prompt.minor is not None:
        key = plan.key.in_mode(minor=prompt.minor)
    tempos = (scene.tempo_bpm,) * 2 if scene.tempo_bpm else prompt.tempo_range_bpm
    if tempos and not scene.tempo_bpm:
        asked = {*asked, "tempo_range_bpm"} - {"tempo_bpm"}
    plan = replace(
        plan,
        key=key or plan.key,
        instruments=_in_order(scene.instruments, part_names) or plan.instruments,
        tempo_range_bpm=tempos or plan.tempo_range_bpm,
        asked=tuple(name for name in ASKED_FIELDS if name in asked),
        intensity=plan.intensity if scene.intensity is None else scene.intensity,
        gain_db=plan.gain_db if scene.gain_db is None else scene.gain_db,
        # Music that is asked for over a silence ends the silence there.
        silent=scene.silent or (plan.silent and only_levels),
        build=scene.build or plan.build,
        name=", ".join([*words, name]),
        tuneless=plan.tuneless and "lead" not in map(role_of, scene.instruments),
    )
    return with_prompted_parts(plan, prompt, part_names)


def _in_mood(plan: ScenePlan, mood: str, brief: Brief) -> ScenePlan:
    """A mood brings its mode, in the relative key, and its tempo unless the user gave one."""
    if mood == plan.mood:
        return plan
    style = style_of(plan.genre, chip=is_chip(plan.instruments))
    asked = asked_tempos(brief) or plan.held or "tempo_range_bpm" in plan.asked
    tempos = plan.tempo_range_bpm if asked else tempos_for(mood, style)
    key = plan.key.in_mode(minor=MOODS[mood].minor)
    return replace(plan, mood=mood, key=key, tempo_range_bpm=tempos)


def _in_order(names: Sequence[str], part_names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in part_names if name in names)
