"""The names in a brief, checked against those that a model and the styles know."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from vbgm.cue.brief import Brief, PartSound, Scene
from vbgm.cue.feelings import MOOD_KINDS, mood_of, read_mood
from vbgm.cue.levels import VIDEO
from vbgm.cue.parts import CHIP_ROLES, is_chip
from vbgm.cue.scenes import SCENE_WORDS
from vbgm.cue.sheet import ANY_GENRE
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import genres, style_of
from vbgm.styles.words import meaning_of, unknown_word
from vbgm.support.errors import InputError, choose

_Directions = TypeVar("_Directions", Brief, Scene)


def genres_for(part_names: Sequence[str], learned: Sequence[str]) -> tuple[str, ...]:
    """The genres that a model can be asked for: those it `learned`, and for a band the styles'."""
    return tuple(learned if is_chip(part_names) else sorted({*learned, *genres()}))


def sounds_for(part: str) -> list[str]:
    """The sounds that can play a part."""
    if part in CHIP_ROLES:
        like = style_of(ANY_GENRE, chip=True).parts["p2" if part == "p1" else part]
        return list(like.sounds)
    return [
        n
        for n, s in SOUNDS.items()
        if s.playing != "chip" and (s.playing == "kit") == (part == "drums")
    ]


def with_known_names(brief: Brief, part_names: Sequence[str], learned: Sequence[str]) -> Brief:
    """The brief with each name in its usual spelling. One that is unknown is an error."""
    known = (*genres_for(part_names, learned), ANY_GENRE)
    scenes = []
    for scene in brief.scenes:
        try:
            scenes.append(_named(_with_known_word(scene, known), part_names, known))
        except InputError as error:
            raise InputError(
                f"the scene at {scene.start_seconds:g} s: {error}; {SCENE_WORDS}"
            ) from error
    sounds = []
    for typed, name in brief.sounds:
        part = choose("part", typed, part_names)
        sounds.append(PartSound(part, choose(f"sound for {part}", name, sounds_for(part))))
    faders = (*part_names, VIDEO)
    levels = tuple(replace(each, part=choose("part", each.part, faders)) for each in brief.levels)
    if brief.tune and brief.metre not in (None, brief.tune.metre):
        raise InputError(
            f"the tune is in {brief.tune.metre}, so it cannot be played in {brief.metre}"
        )
    named = _named(brief, part_names, known)
    return replace(named, scenes=tuple(scenes), sounds=tuple(sounds), levels=levels)


def _named(directions: _Directions, part_names: Sequence[str], known: Sequence[str]) -> _Directions:
    instruments = {choose("instrument", name, part_names) for name in directions.instruments}
    return replace(
        directions,
        genre=None if directions.genre is None else _genre(directions.genre, known),
        mood=None if directions.mood is None else read_mood(directions.mood),
        instruments=tuple(name for name in part_names if name in instruments),
    )


def _with_known_word(scene: Scene, known: Sequence[str]) -> Scene:
    """A word that was taken for a genre, and that this model lacks, may be a feeling."""
    if scene.genre is None and scene.prompt and str(scene.prompt).lower() in known:
        return replace(scene, genre=str(scene.prompt), prompt=None)
    if scene.genre is None or scene.genre.lower() in known:
        return scene
    if not (meaning := meaning_of(scene.genre)):
        raise InputError(f"{unknown_word('word', scene.genre)}; the genres are {', '.join(known)}")
    if meaning.kind not in MOOD_KINDS:
        return scene
    return replace(scene, genre=None, mood=mood_of([*filter(None, [scene.mood]), scene.genre]))


def _genre(word: str, known: Sequence[str]) -> str:
    """A model's own genre comes before the one that the vocabulary has for that word."""
    meaning = None if word.strip().lower() in known else meaning_of(word)
    return meaning.name if meaning and meaning.name in known else choose("genre", word, known)
