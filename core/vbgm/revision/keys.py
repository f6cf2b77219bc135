"""A change of key, which takes the user's chords and the keys of their scenes along."""

from dataclasses import replace

from vbgm.cue.brief import Brief, Scene
from vbgm.cue.options import fields_that_redo
from vbgm.cue.scenes import span_of, with_ends
from vbgm.cue.score import Cue
from vbgm.music.harmony import Key
from vbgm.spotting.character import asked_key


def in_new_key(cue: Cue, brief: Brief) -> Brief:
    """What the cue had moves with its notes. What the revision brings is in the new key already."""
    # With its key set to automatic again, the user's tune goes back to its own.
    own_key = brief.tune.key if brief.tune and brief.tune == cue.brief.tune else None
    old, key = cue.sheet.key, brief.key or (own_key if cue.brief.key else None)
    if not key or key == old:
        return brief
    if brief.chords and brief.chords == cue.brief.chords:
        brief = replace(brief, chords=brief.chords.transposed(old, key))
    if key.minor != old.minor:
        return brief
    own = {(scene.start_seconds, scene.key) for scene in cue.brief.scenes}

    def moved(scene: Scene) -> Scene:
        if not scene.key or (scene.start_seconds, scene.key) not in own:
            return scene
        tonic = (scene.key.tonic + key.tonic - old.tonic) % 12
        return replace(scene, key=Key(tonic, scene.key.minor))

    return replace(brief, scenes=tuple(map(moved, brief.scenes)))


def asks_for_new_key(old: Brief, new: Brief) -> bool:
    """Whether the user has changed a scene's key or the cue's, which their material may set."""

    def keys(brief: Brief) -> object:
        scenes = {(span_of(scene), scene.key) for scene in with_ends(brief.scenes) if scene.key}
        return asked_key(brief), scenes

    return keys(old) != keys(new)


def material_at_home(brief: Brief) -> object:
    """The user's tune and chords, as they are whatever the key."""
    material = {name: getattr(brief, name) for name in fields_that_redo("material")}
    if brief.chords and (key := asked_key(brief)):
        material["chords"] = brief.chords.at_home(key)
    return material
