"""The notes that a bar has from a taken theme: its tune, and in the same clothes its figures."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vbgm.composer.bar_notes import BarNote, BarParts, ended_at
from vbgm.composer.figures.rechorded import rechorded
from vbgm.composer.phrases import PHRASE_BARS
from vbgm.composer.settings import Setting
from vbgm.composer.taken.theme import USUAL_VELOCITY
from vbgm.cue.parts import plays_chords, role_of
from vbgm.cue.plan import BarPlan
from vbgm.cue.taken_theme import TakenTheme
from vbgm.models.tokens.vocabulary import velocity_class
from vbgm.music.metre import METRES, Metre
from vbgm.music.tempo import PULSES_PER_TICK


def in_its_own_clothes(theme: TakenTheme, setting: Setting) -> bool:
    """Whether a bar has the genre, mood, mode and metre that the theme was written in."""
    scene = setting.scene
    return (scene.genre, scene.mood, scene.key.minor, setting.bar.grouping) == theme.clothes


def taken_tune(theme: TakenTheme, plan: BarPlan, setting: Setting) -> list[BarNote]:
    """The tune of the bar that a plan has taken. In other clothes, each note lasts to the next."""
    assert plan.taken is not None
    minor, parts = setting.scene.key.minor, _parts(theme, plan.taken)
    notes = next((own for name, own in parts.items() if role_of(name) == "lead"), [])
    notes = [note._replace(pitch=theme.pitch(note.pitch, minor=minor)) for note in notes]
    if not in_its_own_clothes(theme, setting):
        metre = METRES[plan.metre]
        moved = {_in_metre(n.tick, METRES[theme.metre], metre): n for n in reversed(notes)}
        spans = pairwise([*sorted(moved), metre.ticks])
        notes = [moved[tick]._replace(tick=tick, ticks=until - tick) for tick, until in spans]
    old = replace(plan, harmony=theme.chords(plan.taken, minor=minor))
    notes = [note for note in notes if note.tick < plan.ticks]
    return notes if old.harmony == plan.harmony else rechorded(notes, "lead", old, plan)


def taken_figures(theme: TakenTheme, plan: BarPlan, place: int) -> BarParts:
    """The backing of the theme's nearest bar, on this one's chords."""
    places = (place, place % PHRASE_BARS, place % 2, 0)
    near = (theme.indices[plan.theme, at] for at in places if (plan.theme, at) in theme.indices)
    if plan.final or (index := next(near, None) if plan.taken is None else plan.taken) is None:
        return {}
    parts, figures = _parts(theme, index), BarParts()
    old = replace(plan, ticks=METRES[plan.metre].ticks, harmony=theme.bars[index].harmony)
    tune = {note.tick for name, own in parts.items() for note in own if role_of(name) == "lead"}
    for name, notes in parts.items():
        # A second voice belongs with the tune that it runs under.
        shadows = plays_chords(name) and sorted(tune) == [note.tick for note in notes]
        if name in plan.parts and role_of(name) != "lead" and not (shadows and plan.taken is None):
            if role_of(name) != "drums" and old.harmony != plan.harmony:
                notes = rechorded(notes, name, old, plan)
            figures[name] = ended_at(notes, plan.ticks)
    return {name: notes for name, notes in figures.items() if notes}


def _parts(theme: TakenTheme, index: int) -> BarParts:
    parts = BarParts()
    for note in sorted(theme.bars[index].notes):
        tick, ticks = note.onset_pulses // PULSES_PER_TICK, note.duration_pulses // PULSES_PER_TICK
        velocity = velocity_class(note.velocity - USUAL_VELOCITY)
        parts.setdefault(note.role or "", []).append(BarNote(tick, note.pitch, ticks, velocity))
    return parts


def _in_metre(tick: int, old: Metre, new: Metre) -> int:
    """The same place under the same chord, to the nearest eighth."""
    if old == new:
        return tick
    before, after = ((0, each.second_chord_tick, each.ticks) for each in (old, new))
    return min(2 * int(np.interp(tick, before, after) / 2 + 0.4), new.ticks - 2)
