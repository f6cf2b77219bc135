"""A brief or a scene with its prompt's words in the fields that its options leave open.

A cue keeps the brief as the user gave it, so that a new prompt replaces all that the old one said.
What has no field, such as a use or "no drums", is read from the prompt by the stage that needs it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vbgm.cue.brief import Brief, Scene
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import CHIP_ROLES, is_chip, role_of
from vbgm.cue.prompt import Prompt
from vbgm.music.harmony import Key
from vbgm.styles.style import Style, style_of
from vbgm.support.errors import InputError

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
# A part whose own sounds are all ruled out borrows from the first of these that has another.
_PLAIN_GENRES = ("acoustic", "pop", "electronic")


def prompted_fields(brief: Brief, prompt: Prompt | None, parts: Sequence[str]) -> dict[str, Any]:
    """The values that a prompt gives a brief, for a model with these parts.

    A theme that was the user's own tune gives it that tune again.
    """
    said = _said(prompt, parts).items() if prompt else ()
    fields = {name: value for name, value in said if all(map(brief.is_open, _OUTRANKED_BY[name]))}
    given, theme = brief.with_given(**fields), brief.theme
    wanted = not given.tune and "lead" not in (prompt.parts_out if prompt else ())
    if wanted and theme and theme.tune and (given.metre or theme.metre) == theme.tune.metre:
        minor = MOODS[given.mood].minor if given.mood else theme.key.minor
        key = given.key or (given.chords and given.chords.key) or Key(theme.key.tonic, minor)
        fields |= {"tune": theme.tune} | ({} if brief.key else {"key": key})
    return fields


def with_prompt(brief: Brief, parts: Sequence[str]) -> Brief:
    """The brief as the stages are to follow it."""
    return brief.with_given(**prompted_fields(brief, brief.prompt, parts))


def with_fields_of(brief: Brief, given: Brief, names: Sequence[str]) -> Brief:
    """The brief with some fields as they are in another, open or given."""
    return brief.with_given(**{n: None if given.is_open(n) else getattr(given, n) for n in names})


def outranked(brief: Brief, parts: Sequence[str]) -> list[str]:
    """What the prompt says that an option, or the model, overrules, in the user's words for it."""
    if (prompt := brief.prompt) is None:
        return []
    said, filled = _said(prompt, parts), prompted_fields(brief, prompt, parts)
    names = [name for name in said if name not in filled and said[name] != getattr(brief, name)]
    playing = set(map(role_of, brief.instruments))
    overruled = {
        "genre": brief.genre in prompt.avoided
        or (prompt.genres and (is_chip(parts) or brief.genre not in (None, *prompt.genres))),
        "mood": brief.mood in prompt.avoided,
        "key": brief.key and prompt.minor not in (None, brief.key.minor),
        "instruments": playing and (prompt.parts_in - playing or prompt.parts_out & playing),
        "sounds": any(each.sound in prompt.sounds_out for each in brief.sounds)
        or (is_chip(parts) and any(each.sounds for each in prompt.wanted)),
        "model": "chiptune" in prompt.avoided if is_chip(parts) else prompt.chip,
    }
    names += [name for name, found in overruled.items() if found]
    return list(dict.fromkeys(name.partition("_")[0] for name in names))


def prompted_scene(scene: Scene, parts: Sequence[str]) -> Scene:
    """A scene with what its prompt says of the fields that it leaves open."""
    if (prompt := scene.prompt) is None:
        return scene
    said = _said(prompt, parts)
    whole = [name for name in ("metre", "swing", "ending") if name in said]
    if whole or (prompt.chip and not is_chip(parts)):
        what = whole[0] if whole else "model"
        raise InputError(f"{prompt.text[:40]!r}: the {what} is the whole cue's, not a scene's")
    if prompt.genres and not is_chip(parts):
        said["genre"] = prompt.genres[-1]
    said.pop("tempo_range_bpm", None)
    fields = {name: value for name, value in said.items() if getattr(scene, name) in (None, ())}
    return replace(scene, **fields, build=scene.build or prompt.build)


def _said(prompt: Prompt, parts: Sequence[str]) -> dict[str, Any]:
    only = tuple(name for name in parts if prompt.only and role_of(name) in prompt.parts_in)
    said = {
        name: only if name == "instruments" else getattr(prompt, name) for name in _OUTRANKED_BY
    }
    said["tempo_range_bpm"] = () if prompt.tempo_bpm else prompt.tempo_range_bpm
    said["genre"] = None if is_chip(parts) else prompt.genre
    return {name: value for name, value in said.items() if value not in (None, ())}


def sounds_allowed(style: Style, part: str, prompt: Prompt | None) -> tuple[str, ...]:
    """A part's sounds in a genre, as far as the prompt allows them, or else the nearest."""
    own = style.strip_of(part).sounds
    if prompt is None or part in CHIP_ROLES:
        return own
    plain = (style_of(genre).strip_of(part).sounds for genre in _PLAIN_GENRES)
    wanted = [each for each in prompt.wanted if each.part == part and each.sounds]
    if named := min(wanted, key=lambda each: len(each.sounds), default=None):
        choices = [[each for each in own if each in named.sounds], *zip(named.sounds)]
    else:
        choices = [own, *plain]
    allowed = (tuple(each for each in some if each not in prompt.sounds_out) for some in choices)
    return next(filter(None, allowed), own)
