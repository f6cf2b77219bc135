"""What a user does in Blender. Usage: scenarios.py ZIP SCENARIO MEDIA [ARGUMENT...]."""

import json
import os
import shutil
import signal
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import bpy
from editing import full_edit, layered_edit, movie, new_scene, press, save, short_edit, state

EXTENSION = "bl_ext.user_default.vbgm"


def steps_of(scene):
    """What the modal operator takes from its timer, which never fires in the bpy module."""
    return import_module(f"{EXTENSION}.scoring").score(scene, new_seed=False)


def advance_until(steps, condition):
    while not condition(next(steps)[0]):
        time.sleep(0.02)


def keep_what_is_sent(scene):
    """Start to score, copy the rendered edit to "sent", and cancel."""
    steps = steps_of(scene)
    advance_until(steps, lambda stage: stage != "Reading the edit")
    (scratch,) = Path(tempfile.gettempdir()).glob("vbgm-*")
    shutil.copytree(scratch, "sent", ignore=shutil.ignore_patterns("status.*"))
    steps.close()


def whole_edit(media):
    scene = full_edit(media)
    name, settings = scene.name, scene.vbgm
    settings.genre, settings.mood, settings.instruments = "jazz", "dark", {"piano", "bass"}
    settings.intensity, settings.control, settings.seed = 0.3, 0.9, 77
    save()
    bpy.ops.ed.undo_push()
    result = {"before": state(scene), "error": press(bpy.ops.vbgm.score), "after": state(scene)}
    bpy.ops.ed.undo()
    result["undone"] = state(bpy.data.scenes[name])
    bpy.ops.ed.redo()
    scene = bpy.data.scenes[name]
    result["redone"] = state(scene)

    # Again, from inside the meta strip, with that music playing twice.
    editor = scene.sequence_editor
    editor.strips.new_sound(
        "by hand", bpy.path.abspath(editor.strips["Music"].sound.filepath), 20, 11
    )
    editor.display_stack(editor.strips["meta"])
    result["before cancel"] = state(scene)
    keep_what_is_sent(scene)
    return result | {"after cancel": state(scene)}


def layered(media):
    keep_what_is_sent(layered_edit(media))
    return {}


def takes(media):
    """In a file that was never saved."""
    scene = short_edit(media)
    editor, settings = scene.sequence_editor, scene.vbgm
    editor.strips["second"].select = True
    settings.scope, settings.stems, settings.instruments = "SELECTED", True, {"drums", "piano"}
    errors = [press(bpy.ops.vbgm.score)]
    result = {"stems": state(scene)}

    settings.scope, settings.stems = "RANGE", False
    scene.frame_end = 300
    movie(editor, "third", media / "one shot.mp4", 2, 205, 301)
    errors.append(press(bpy.ops.vbgm.new_take))
    result |= {"new take": state(scene), "seed": settings.seed}

    music = editor.strips["Music"]
    music.volume = 0.5
    setattr(music, "content_start" if bpy.app.version >= (5, 1) else "frame_start", 201)
    scene.use_preview_range = True
    scene.frame_preview_end, scene.frame_preview_start = 215, 201
    result["before redo"] = state(scene)
    errors.append(press(bpy.ops.vbgm.redo_range))
    return result | {"redo": state(scene), "errors": errors}


def stem_joins(media):
    scene = short_edit(media)
    save()
    scene.vbgm.stems, scene.vbgm.instruments = True, {"piano"}
    errors = [press(bpy.ops.vbgm.score)]
    scene.vbgm.instruments = {"piano", "bass"}
    scene.sequence_editor.strips["first"].select = True
    errors.append(press(bpy.ops.vbgm.redo_range))
    return {"errors": errors, "after": state(scene)}


def chiptune(media):
    """The band's genre and instruments stay in the panel, and are not sent."""
    scene = short_edit(media)
    settings = scene.vbgm
    settings.genre, settings.instruments = "jazz", {"piano"}
    settings.model, settings.game_genre, settings.voices = "nes", "puzzle", {"p1", "tr"}
    settings.loop = True
    return {"error": press(bpy.ops.vbgm.score), "after": state(scene)}


def mistakes(media):
    """No server is at the address."""
    results = {}

    def attempt(name, scene, operator=bpy.ops.vbgm.score):
        before = state(scene)
        results[name] = {"error": press(operator), "unchanged": state(scene) == before}

    attempt("empty", new_scene(1, 30))
    scene = short_edit(shutil.copytree(media, Path("rushes").absolute()))
    scene.frame_end = 10
    first = scene.sequence_editor.strips["first"]
    save()
    attempt("no range", scene, bpy.ops.vbgm.redo_range)
    scene.vbgm.scope = "SELECTED"
    attempt("nothing selected", scene)
    scene.vbgm.scope, first.select = "RANGE", True
    attempt("no music", scene, bpy.ops.vbgm.redo_range)
    first.mute = True
    attempt("all muted", scene)
    first.mute = False
    first.filepath = bpy.path.relpath(first.filepath)
    attempt("no server", scene)
    Path("rushes/one shot.mp4").unlink()
    attempt("missing media", scene)
    first.mute = True
    images = scene.sequence_editor.strips.new_image("images", str(media / "still00.png"), 3, 1)
    images.elements.append("lost.png")
    attempt("missing image", scene)
    return results


def server_dies(media, process_id):
    scene = short_edit(media)
    save()
    before, steps = state(scene), steps_of(scene)
    try:
        advance_until(steps, lambda stage: stage != "Reading the edit")
        os.kill(int(process_id), signal.SIGSTOP)
        advance_until(steps, lambda _: any(Path().glob("*/.vbgm-*")))
        os.kill(int(process_id), signal.SIGKILL)
        advance_until(steps, lambda _: False)
    except import_module(f"{EXTENSION}.errors").ScoringError as error:
        return {"error": str(error), "unchanged": state(scene) == before}


if __name__ == "__main__":
    archive, scenario, media, *arguments = sys.argv[1:]
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    result = globals()[scenario](Path(media), *arguments)
    bpy.ops.preferences.addon_disable(module=EXTENSION)
    Path("result.json").write_text(json.dumps(result, default=repr))
