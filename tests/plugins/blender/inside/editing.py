"""Building and inspecting edits, inside Blender."""

from pathlib import Path

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot

HANDLES = (
    ("left_handle", "right_handle")
    if bpy.app.version >= (5, 1)
    else ("frame_final_start", "frame_final_end")
)
PROJECT = "my film é 100% $HOME 'a' \"b\""
MARKER = "Café \"50%\" $HOME 'x'"


def new_scene(first, last):
    """At 29.97 frames a second. From Blender 5 it is the sequencer's scene, not the active one."""
    scene = bpy.context.scene
    if bpy.app.version >= (5, 0):
        scene = bpy.context.workspace.sequencer_scene = bpy.data.scenes.new("Edit")
    scene.sequence_editor_create()
    scene.frame_start, scene.frame_end = first, last
    scene.render.fps, scene.render.fps_base = 30, 1.001
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    scene.vbgm.seed = 1
    return scene


def save():
    Path(PROJECT).mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(PROJECT, f"{PROJECT}.blend").absolute()))


def trim(strip, start, end):
    setattr(strip, HANDLES[0], start)
    setattr(strip, HANDLES[1], end)
    strip.select = False
    return strip


def movie(stack, name, path, channel, start, end, skipped=0):
    strip = trim(stack.strips.new_movie(name, str(path), channel, start - skipped), start, end)
    strip.channel = channel
    return strip


def effect(stack, name, kind, channel, start, end, **inputs):
    extent = {"length": end - start} if bpy.app.version >= (5, 0) else {"frame_end": end}
    return stack.strips.new_effect(name, kind, channel, start, **extent, **inputs)


def short_edit(media):
    """Two shots, over frames 1 to 150."""
    scene = new_scene(1, 150)
    movie(scene.sequence_editor, "first", media / "one shot.mp4", 1, 1, 61)
    movie(scene.sequence_editor, "second", media / "two shots.mp4", 2, 61, 151)
    return scene


def long_edit(media):
    """Four shots of five seconds, each from the middle of its part of a reel."""
    scene = new_scene(1, 600)
    for shot in range(4):
        start, skipped = 1 + 150 * shot, 25 + 200 * shot
        movie(
            scene.sequence_editor,
            f"shot {shot}",
            media / "reel.mp4",
            1,
            start,
            start + 150,
            skipped,
        )
    return scene


def full_edit(media):
    """Frames 11 to 140: a trimmed movie, images in a meta strip, a dissolve to red, and more."""
    scene = new_scene(11, 140)
    editor = scene.sequence_editor
    movie(editor, "hidden", media / "one shot.mp4", 1, 20, 32)
    movie(editor, "trimmed", media / "two shots.mp4", 2, 11, 41, skipped=30)
    meta = editor.strips.new_meta("meta", 2, 41)
    images = editor.strips.new_image("images", str(media / "still00.png"), 9, 41)
    for number in range(1, 20):
        images.elements.append(f"still{number:02}.png")
    images.move_to_meta(meta)
    movie(meta, "in meta", media / "one shot.mp4", 10, 61, 81)
    trim(meta, 41, 81)
    outgoing = movie(editor, "outgoing", media / "two shots.mp4", 2, 81, 121, skipped=30)
    red = effect(editor, "red", "COLOR", 3, 101, 141)
    red.color = (1, 0, 0)
    effect(editor, "dissolve", "CROSS", 4, 101, 121, input1=outgoing, input2=red)
    title = effect(editor, "title", "TEXT", 5, 130, 138)
    title.text, title.font_size = "END", 40
    effect(editor, "muted", "COLOR", 6, 15, 50).mute = True
    effect(editor, "on a muted channel", "COLOR", 7, 70, 90)
    editor.channels[7].mute = editor.channels[11].lock = True
    editor.strips.new_sound("voice", str(media / "voice.wav"), 8, 41)
    effect(editor, "after the end", "COLOR", 9, 141, 150)
    for name, frame in ((MARKER, 56), ("section: red", 101), ("too early", 5)):
        scene.timeline_markers.new(name, frame=frame)
    render = scene.render
    render.resolution_percentage, render.filepath, render.use_stamp = 50, "//final/", True
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    scene.frame_current = 33
    return scene


def layered_edit(media):
    """1080p at 60 frames a second: a movie fades in over another, then 3D with a File Output."""
    shot = bpy.context.scene
    shot.render.engine, shot.render.resolution_x, shot.render.resolution_y = "CYCLES", 64, 36
    if bpy.app.version >= (5, 0):
        tree = shot.compositing_node_group = bpy.data.node_groups.new("", "CompositorNodeTree")
        output = tree.nodes.new("CompositorNodeOutputFile")
        output.directory = str(Path("passes").absolute())
        output.file_output_items.new("RGBA", "Image")
    else:
        shot.use_nodes = True
        tree = shot.node_tree
        output = tree.nodes.new("CompositorNodeOutputFile")
        output.base_path = str(Path("passes").absolute())
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[0], output.inputs[0])

    scene = bpy.data.scenes.new("Edit")
    editor = scene.sequence_editor_create()
    scene.frame_start, scene.frame_end, scene.render.fps = 1, 24, 60
    below = movie(editor, "below", media / "one shot.mp4", 1, 1, 22)
    below.transform.scale_x = below.transform.scale_y = 12
    fading = movie(editor, "fading", media / "two shots.mp4", 2, 6, 16)
    for frame, fading.blend_alpha in ((6, 0), (12, 1)):
        fading.keyframe_insert("blend_alpha", frame=frame)
    trim(editor.strips.new_scene("3D", shot, 3, 22), 22, 25)
    return scene


def plain_values(block):
    return {
        each.identifier: getattr(block, each.identifier)
        for each in block.bl_rna.properties
        if each.type in ("INT", "FLOAT", "BOOLEAN", "STRING", "ENUM")
        and not getattr(each, "is_array", False)
        and not getattr(each, "is_enum_flag", False)
    }


def keys_of(scene, strip):
    animation = scene.animation_data
    if not (animation and animation.action):
        return []
    curves = action_get_channelbag_for_slot(animation.action, animation.action_slot).fcurves
    curve = curves.find(strip.path_from_id("volume"))
    return [list(key.co) for key in curve.keyframe_points] if curve else []


def slide(strip, frames):
    name = "content_start" if bpy.app.version >= (5, 1) else "frame_start"
    setattr(strip, name, getattr(strip, name) + frames)


def preview(scene, first, last):
    scene.use_preview_range = True
    scene.frame_preview_start = 0
    scene.frame_preview_end, scene.frame_preview_start = last, first


def state(scene):
    """All that scoring could disturb."""
    strips = {}
    for strip in scene.sequence_editor.strips_all:
        strips[strip.name] = plain_values(strip) | {"span": [getattr(strip, h) for h in HANDLES]}
        if strip.type == "SOUND":
            strips[strip.name]["file"] = strip.sound.filepath
            strips[strip.name]["modifiers"] = [each.type for each in strip.modifiers]
            strips[strip.name]["keys"] = keys_of(scene, strip)
    blocks = (scene, scene.render, scene.render.image_settings, scene.view_settings)
    return {
        "strips": strips,
        "settings": [*map(plain_values, blocks), bpy.data.filepath],
        "markers": sorted((each.frame, each.name) for each in scene.timeline_markers),
        "takes": [take.name for take in scene.vbgm.take_list],
        "chosen": scene.vbgm.take_index,
        "notice": scene.vbgm.notice,
    }


def in_sequencer():
    area = bpy.context.screen.areas[0]
    area.type = "SEQUENCE_EDITOR"
    return bpy.context.temp_override(area=area)


def press(operator, **properties):
    """Run a button as an undo step. Returns the error that it shows, if any."""
    try:
        assert operator("EXEC_DEFAULT", True, **properties) == {"FINISHED"}
    except RuntimeError as error:
        return str(error)
    return None
