"""Scenarios that change music which is already in the edit."""

import shutil
from pathlib import Path

import bpy
from editing import (
    PROJECT,
    effect,
    in_sequencer,
    long_edit,
    press,
    preview,
    save,
    short_edit,
    slide,
    state,
    trim,
)
from watching import advance_until, module, watched


class Log(dict):
    """The state after each named step, with the error that it gave and the work that it took."""

    def __init__(self, scene):
        self.scene = scene

    def __call__(self, name, operator=None, **properties):
        with watched() as seen:
            error = press(operator, **properties) if operator else None
        work = {key: seen[key] for key in ("read", "rendered", "second Blender")}
        self[name] = state(self.scene) | work | {"error": error}


def recut(media):
    scene = long_edit(media)
    editor, log = scene.sequence_editor, Log(scene)
    shots = [editor.strips[f"shot {number}"] for number in range(4)]
    voice = editor.strips.new_sound("voice", str(media / "voice.wav"), 2, 200)
    voice.select = False
    save()
    log("scored", bpy.ops.vbgm.score)
    music = editor.strips["Music"]
    music.channel = 7
    editor.active_strip = music
    with in_sequencer():
        bpy.ops.sequencer.strip_modifier_add(type="SOUND_EQUALIZER")
    for frame, music.volume in ((1, 0), (30, 0.4), (571, 0.4), (601, 0)):
        music.keyframe_insert("volume", frame=frame)
    scene.frame_set(100)
    # Without a window, Blender 5 does not write the keyframes' value back to the strip.
    music.volume = 0.4
    shots[0].select, shots[1].name = True, "renamed"
    log("mixed")

    trim(shots[2], 313, 451)
    trim(shots[1], 151, 313)
    log("rolled")
    with watched() as seen:
        steps = module("scoring").refit(scene)
        advance_until(steps, lambda _: "timeline" in seen)
        steps.close()
    log["looked at"] = {key: seen[key] for key in ("read", "rendered", "second Blender")}
    log("cancelled")
    cue = Path(bpy.path.abspath(music.sound.filepath)).with_suffix(".cue.json")
    whole = cue.read_bytes()
    cue.write_bytes(whole[:100])
    log("damaged", bpy.ops.vbgm.refit)
    cue.write_bytes(whole)
    log("roll refitted", bpy.ops.vbgm.refit)

    # The first shot gets twelve frames longer, and all that follows moves.
    for strip in (shots[3], shots[2], shots[1], voice):
        slide(strip, 12)
    trim(shots[0], 1, 163)
    scene.frame_end = 612
    log("rippled")
    name = scene.name
    bpy.ops.ed.undo_push()
    log("ripple refitted", bpy.ops.vbgm.refit)
    bpy.ops.ed.undo()
    log.scene = bpy.data.scenes[name]
    log("undone")
    bpy.ops.ed.redo()
    scene = log.scene = bpy.data.scenes[name]
    editor = scene.sequence_editor

    scene.timeline_markers.new("hit", frame=400)
    editor.strips["voice"].volume = 0.5
    log("marked")
    scene.vbgm.mood = "sad"
    log("new take", bpy.ops.vbgm.new_take)
    effect(editor, "title", "TEXT", 9, 20, 25)
    log("titled", bpy.ops.vbgm.refit)
    return log


def several_takes(media):
    scene = long_edit(media)
    scene.frame_end = 450
    settings, log = scene.vbgm, Log(scene)
    save()
    settings.takes, settings.genre, settings.mood = 2, "pop", "happy"
    log("two takes", bpy.ops.vbgm.score)
    settings.takes, scene.sequence_editor.strips["Music"].volume = 1, 0.25
    settings.take_index = 1
    log("second chosen")

    preview(scene, 1, 150)
    log("locked", bpy.ops.vbgm.lock_range)
    log("locked redone", bpy.ops.vbgm.redo_range)
    log("around the lock", bpy.ops.vbgm.new_take)
    log("unlocked", bpy.ops.vbgm.unlock_range)
    settings.take_index = 0
    log("first chosen")
    settings.sound_bass, settings.level = "upright-bass", "bass=-6, video=mute"
    log("new sound", bpy.ops.vbgm.apply_options)

    # The list still works in a project that has been moved.
    name = scene.name
    bpy.ops.wm.save_mainfile()
    shutil.copytree(PROJECT, "moved")
    bpy.ops.wm.open_mainfile(filepath=str(Path("moved", f"{PROJECT}.blend").absolute()))
    log.scene = bpy.data.scenes[name]
    log.scene.vbgm.take_index = 1
    log("moved")
    return log


def directed(media, material):
    scene = long_edit(media)
    editor, settings, log = scene.sequence_editor, scene.vbgm, Log(scene)
    save()
    preview(scene, 151, 600)
    log("sad", bpy.ops.vbgm.add_scene, mood="sad", instruments={"piano", "bass"})
    preview(scene, 301, 390)
    log("silence", bpy.ops.vbgm.add_scene, silent=True)
    log("no words", bpy.ops.vbgm.add_scene)
    index = [marker.frame for marker in scene.timeline_markers].index(391)
    log("edited", bpy.ops.vbgm.edit_scene, index=index, mood="epic", words="gain:-3")

    temp = editor.strips.new_sound("temp", str(Path(material, "temp.wav")), 3, -40)
    temp.mute = True
    settings.like, settings.tune = "temp", bpy.path.relpath(str(Path(material, "tune.mid")))
    settings.theme = bpy.path.relpath(str(Path(material, "pilot.cue.json")))
    settings.key, settings.tempo, settings.metre = "D", "100-110", "4/4"
    settings.use_swing, settings.swing, settings.chords = True, 0.25, "D Bm G A"
    settings.sound_piano, settings.under_speech, settings.gain = "felt-piano", 20, -2
    settings.mood, settings.duck, settings.start = "warm", False, "0.5"
    log("scored", bpy.ops.vbgm.score)
    preview(scene, 200, 230)
    settings.intensity = 0.9
    log("busier", bpy.ops.vbgm.redo_range)
    settings.intensity = 0.5
    log("as before", bpy.ops.vbgm.redo_range)
    for frame in (391, 301):
        index = [marker.frame for marker in scene.timeline_markers].index(frame)
        log("removed", bpy.ops.vbgm.remove_scene, index=index)
    return log


def selected_and_crowded(media):
    """The second shot alone is scored, and then grows over a strip on the music's channel."""
    scene = short_edit(media)
    editor, log = scene.sequence_editor, Log(scene)
    save()
    second = editor.strips["second"]
    trim(second, 61, 121).select = True
    scene.vbgm.scope = "SELECTED"
    log("scored", bpy.ops.vbgm.score)
    editor.strips.new_sound("next", str(media / "voice.wav"), editor.strips["Music"].channel, 135)
    slide(second, 10)
    trim(second, 71, 151)
    log("refitted", bpy.ops.vbgm.refit)
    return log


def released_file(media, project):
    """A file that release 0.2.0 saved."""
    bpy.ops.wm.open_mainfile(filepath=str(Path(project, "film.blend")))
    scene = bpy.data.scenes["Scene"]
    if bpy.app.version >= (5, 0):
        bpy.context.workspace.sequencer_scene = scene
    names = (
        *("scope", "model", "genre", "game_genre", "mood", "instruments", "voices"),
        *("intensity", "control", "seed", "loop", "stems", "summary"),
    )
    values = {name: getattr(scene.vbgm, name) for name in names}
    log = Log(scene)
    log["settings"] = {n: sorted(v) if isinstance(v, set) else v for n, v in values.items()}
    log("opened")
    scene.vbgm.model = "band"
    trim(scene.sequence_editor.strips["second"], 73, 151)
    trim(scene.sequence_editor.strips["first"], 1, 73)
    log("refitted", bpy.ops.vbgm.refit)
    scene.vbgm.take_index = 0
    log("first chosen")
    return log
