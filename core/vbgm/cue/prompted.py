"""A brief or a scene with its prompt's words in the fields that its options leave open.

A cue keeps the brief as the user gave it, so that a new prompt replaces all that the old one said.
What has no field, such as a use or "no drums", is read from the prompt by the stage that needs it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vbgm.cue.brief import Brief, PartSound, Scene
from vbgm.cue.parts import is_chip, role_of
from vbgm.cue.prompt import Prompt
from vbgm.styles.style import style_of

# For each field that a prompt can fill, the options that say the same thing and so win over it.
_OUTRANKED_BY = {
    "genre": ("genre",),
    "mood": ("mood",),
    "key": ("key", "chords", "tune", "like"),
    "tempo_bpm": ("tempo_bpm", "tempo_range_bpm", "like"),
    "tempo_range_bpm": ("tempo_bpm", "tempo_range_bpm", "like"),
    "intensity": ("intensity",),
    "metre": ("metre", "tune", "like"),
    "swing": ("swing", "like"),
    "ending": ("ending",),
    "instruments": ("instruments",),
}


def prompted_fields(brief: Brief, prompt: Prompt | None, parts: Sequence[str]) -> dict[str, Any]:
    """The values that a prompt gives a brief, for a model with these parts."""
    if prompt is None:
        return {}
    fields = {
        name: value
        for name, value in _said(prompt, parts).items()
        if all(map(brief.is_open, _OUTRANKED_BY[name]))
    }
    if not is_chip(parts) and (sounds := _sounds(brief, prompt, brief.genre or prompt.genre)):
        fields["sounds"] = (*brief.sounds, *sounds)
    return fields


def with_prompt(brief: Brief, parts: Sequence[str]) -> Brief:
    """The brief as the stages are to follow it."""
    return brief.with_given(**prompted_fields(brief, brief.prompt, parts))


def with_fields_of(brief: Brief, given: Brief, names: Sequence[str]) -> Brief:
    """The brief with some fields as they are in another, open or given."""
    return brief.with_given(**{n: None if given.is_open(n) else getattr(given, n) for n in names})


def outranked(brief: Brief, parts: Sequence[str]) -> list[str]:
    """What the prompt says that an option overrules, in the user's words for it."""
    if (prompt := brief.prompt) is None:
        return []
    said, filled = _said(prompt, parts), prompted_fields(brief, prompt, parts)
    names = [name for name in said if name not in filled and said[name] != getattr(brief, name)]
    playing = set(map(role_of, brief.instruments))
    if playing and (prompt.parts_in - playing or prompt.parts_out & playing):
        names.append("instruments")
    names += ["model"] * (prompt.chip and not is_chip(parts))
    return list(dict.fromkeys(name.partition("_")[0] for name in names))


def prompted_scene(scene: Scene, parts: Sequence[str]) -> Scene:
    """A scene with what its prompt says of the fields that it has, and leaves open."""
    if scene.prompt is None:
        return scene
    said = _said(scene.prompt, parts).items()
    fields = {name: value for name, value in said if getattr(scene, name, True) in (None, ())}
    if scene.prompt.genres and not (scene.genre or is_chip(parts)):
        fields["genre"] = scene.prompt.genres[-1]
    return replace(scene, **fields, build=scene.build or scene.prompt.build)


def _said(prompt: Prompt, parts: Sequence[str]) -> dict[str, Any]:
    only = tuple(name for name in parts if prompt.only and role_of(name) in prompt.parts_in)
    said = {name: getattr(prompt, name, only) for name in _OUTRANKED_BY}
    said["tempo_range_bpm"] = () if prompt.tempo_bpm else prompt.tempo_range_bpm
    said["genre"] = None if is_chip(parts) else prompt.genre
    return {name: value for name, value in said.items() if value not in (None, ())}


def _sounds(brief: Brief, prompt: Prompt, genre: str | None) -> list[PartSound]:
    """A sound for each named instrument, unless the genre is sure to have one that will do.

    Where several will do and the genre is still open, that is left to the choice of a genre.
    """
    sounds: dict[str, str] = {}
    for instrument in sorted(prompt.wanted, key=lambda each: each.whole):
        own = style_of(genre).strip_of(instrument.part).sounds if genre else ()
        fitting = [sound for sound in own if sound in instrument.sounds]
        settled = len(fitting) == len(own) if genre else len(instrument.sounds) > 1
        if instrument.sounds and not settled and not brief.sound_of(instrument.part):
            sounds.setdefault(instrument.part, (*fitting, *instrument.sounds)[0])
    return [PartSound(*pair) for pair in sounds.items() if pair[0] not in prompt.parts_out]
