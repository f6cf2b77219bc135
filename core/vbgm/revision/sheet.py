"""The cue sheet of a revision."""

from collections.abc import Collection
from dataclasses import fields, replace

from vbgm.cue.brief import Brief
from vbgm.cue.plan import BarPlan
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.errors import InputError
from vbgm.models.model import Model
from vbgm.music.harmony import Key
from vbgm.progress import Progress
from vbgm.spotting.spot import spot

# Options that change the sound but not one note, and those that move the bar lines.
MIX_OPTIONS = frozenset({"gain_db", "replace_audio", "duck", "start_timecode"})
_TIMING_OPTIONS = frozenset({"tempo_bpm", "hits", "start_seconds", "end_seconds", "loop"})


def _changed_options(old: Brief, new: Brief) -> set[str]:
    """The fields that differ, but for the seed."""
    names = (field.name for field in fields(Brief) if field.name != "seed")
    return {name for name in names if getattr(old, name) != getattr(new, name)}


def respot(
    cue: Cue,
    rhythm: Rhythm,
    brief: Brief,
    model: Model,
    *,
    seed: int,
    bars: Collection[int] | None,
    parts: Collection[str],
    progress: Progress,
) -> CueSheet:
    """Plan again as little as the changes need. With `bars`, all others keep their plans."""
    old, changed = cue.sheet, _changed_options(cue.brief, brief)
    same_speech = not rhythm.speech or brief.minds_speech == cue.brief.minds_speech
    key = Key.parse(brief.key) if brief.key else old.key
    if rhythm == cue.rhythm and same_speech:
        if changed <= MIX_OPTIONS:
            return old
        if changed <= {"key", *MIX_OPTIONS} and key.minor == old.key.minor and bars is None:
            return replace(old, key=key)
    retimed = rhythm != cue.rhythm or bool(changed & _TIMING_OPTIONS)
    # A new mood brings its own tempo, but only to the whole cue.
    held = None if retimed or ("mood" in changed and bars is None) else old.tempo_map
    new = spot(rhythm, brief, model, seed=seed, previous=old, tempo_map=held, progress=progress)
    if bars is None:
        return new
    if retimed or new.key != old.key:
        raise InputError(
            "a new picture, tempo, hit point, span, key or mode changes every bar;"
            " revise the whole cue for that"
        )
    plans = tuple(
        _replanned(plan, new.bars[index], parts) if index in bars else plan
        for index, plan in enumerate(old.bars)
    )
    playing = {*old.instruments, *(name for plan in plans for name in plan.parts)}
    instruments = tuple(name for name in model.vocabulary.part_names if name in playing)
    return replace(old, genre=new.genre, mood=new.mood, instruments=instruments, bars=plans)


def _replanned(old: BarPlan, new: BarPlan, parts: Collection[str]) -> BarPlan:
    """The new plan on the old chords. If `parts` are chosen, no other part comes or goes."""
    plan = replace(new, harmony=old.harmony, theme=old.theme, theme_bar=old.theme_bar)
    if not parts:
        return plan
    playing = dict.fromkeys([*old.parts, *(name for name in new.parts if name in parts)])
    return replace(plan, parts=tuple(playing), accents=old.accents)
