"""What a user does in Blender. Usage: scenarios.py ZIP SCENARIO MEDIA [ARGUMENT...]."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

import bpy
import revising
import showing
from editing import full_edit, layered_edit, movie, new_scene, press, save, short_edit, state
from watching import EXTENSION, advance_until, module, what_is_sent

FLATPAK_SPAWN = """#!/bin/sh
[ -e "$HOME/allowed" ] || {{ echo "Portal call failed" >&2; exit 1; }}
[ "$1" = --host ] && cd "${{2#--directory=}}" && shift 3 || exit 1
case "$*" in *"$TMPDIR"*) exit 1 ;; esac
exec "{python}" "$@"
"""


def steps_of(scene):
    """What the modal operator takes from its timer, which never fires in the bpy module."""
    return module("scoring").score(scene, new_seed=False)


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
    shutil.rmtree(bpy.utils.extension_path_user(EXTENSION, path="store"))
    result["before cancel"] = state(scene)
    result["sent"] = what_is_sent(scene)
    return result | {"after cancel": state(scene)}


def in_flatpak(media):
    """With a stand-in for flatpak-spawn, which works once the user has allowed it."""
    spawn = Path("bin/flatpak-spawn").absolute()
    spawn.parent.mkdir()
    spawn.write_text(FLATPAK_SPAWN.format(python=module("installation").installation().python))
    spawn.chmod(0o755)
    Path("cache").mkdir()
    os.environ["PATH"] += f":{spawn.parent}"
    os.environ.update(FLATPAK_ID="org.blender.Blender", XDG_CACHE_HOME=f"{Path.home()}/cache")
    installed = module("installation").installation()
    vars(installed).update(python="/usr/bin/a-python-out-of-sight", system_python=True)
    scene = short_edit(media)
    scene.frame_end = 10
    refused = press(bpy.ops.vbgm.score)
    Path("allowed").touch()
    return {"refused": refused, "error": press(bpy.ops.vbgm.score)}


def damaged_store(media):
    scene = short_edit(media)
    scene.frame_end = 10
    frame = Path(what_is_sent(scene)["frames"][0]["path"])
    whole = frame.read_bytes()
    frame.write_bytes(whole[:700] + bytes(200) + whole[900:])
    errors = [press(bpy.ops.vbgm.score), press(bpy.ops.vbgm.score)]
    return {"errors": errors, "mended": frame.read_bytes() == whole}


def layered(media):
    scene = layered_edit(media)
    result = {"first": what_is_sent(scene), "again": what_is_sent(scene)}
    bpy.data.objects["Cube"].location.x += 2
    return result | {"cube moved": what_is_sent(scene)}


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


def prompted(media):
    """As in a new file, where no seed has been set."""
    scene = short_edit(media)
    settings, result = scene.vbgm, {"errors": [], "summaries": []}

    def click(button):
        result["errors"].append(press(button))
        result["summaries"].append(settings.summary)

    for _ in range(2):
        settings.property_unset("seed")
        click(bpy.ops.vbgm.score)
    settings.prompt, settings.takes = "8-bit, soft, no drums", 2
    click(bpy.ops.vbgm.score)
    settings.take_index = len(settings.take_list) - 1
    result["second take"] = settings.summary
    settings.gain = -3
    click(bpy.ops.vbgm.apply_options)
    return result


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


def mistakes(media, process_id):
    """At the end, the server is gone."""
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
    attempt("nothing to refit", scene, bpy.ops.vbgm.refit)
    scene.vbgm.key = "H#"
    attempt("bad key", scene)
    scene.vbgm.key, scene.vbgm.like = "", "renamed"
    attempt("lost temp track", scene)
    scene.vbgm.like = ""
    marker = scene.timeline_markers.new("scene: sadd", frame=2)
    attempt("bad scene", scene)
    scene.timeline_markers.remove(marker)
    # The server is still this test's own, on loopback.
    installed = module("installation").installation()
    object.__setattr__(installed, "remote", True)
    attempt("offline", scene)
    object.__setattr__(installed, "remote", False)
    Path("rushes/one shot.mp4").unlink()
    attempt("missing media", scene)
    first.mute = True
    images = scene.sequence_editor.strips.new_image("images", str(media / "still00.png"), 3, 1)
    images.elements.append("lost.png")
    attempt("missing image", scene)
    images.elements.pop(1)
    os.kill(int(process_id), signal.SIGKILL)
    attempt("no server", scene)
    return results


def server_dies(media, process_id):
    scene = short_edit(media)
    save()
    what_is_sent(scene)
    before, steps = state(scene), steps_of(scene)
    try:
        next(steps)
        os.kill(int(process_id), signal.SIGSTOP)
        advance_until(steps, lambda _: any(Path().glob("*/.vbgm-*")))
        os.kill(int(process_id), signal.SIGKILL)
        advance_until(steps, lambda _: False)
    except module("errors").ScoringError as error:
        return {"error": str(error), "unchanged": state(scene) == before}


if __name__ == "__main__":
    archive, scenario, media, *arguments = sys.argv[1:]
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    result = (vars(revising) | vars(showing) | globals())[scenario](Path(media), *arguments)
    bpy.ops.preferences.addon_disable(module=EXTENSION)
    Path("result.json").write_text(json.dumps(result, default=repr))
