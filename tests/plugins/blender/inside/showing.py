"""Scenarios about what is seen: the frames that are sent, and the sidebar."""

from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bpy
from editing import in_sequencer, movie, new_scene, press, preview, short_edit, trim
from watching import module, what_is_sent


def read_and_rendered(_media, folder):
    """Twelve frames of each movie in a folder, as the helper reads them and as Blender renders."""
    scene = new_scene(1, 1)
    editor, names = scene.sequence_editor, []
    scene.render.resolution_x, scene.render.resolution_y = 640, 360
    for number, path in enumerate(sorted(Path(folder).iterdir())):
        start = 1 + 12 * number
        if "own speed" in path.name:
            strip = _added_from_the_menu(scene, path, start - 40)
            trim(strip, start, start + 12).channel = 1
        else:
            strip = movie(editor, path.name, path, 1, start, start + 12, skipped=40)
        if "hold split" in path.name:
            name = "content_trim_start" if bpy.app.version >= (5, 1) else "animation_offset_start"
            setattr(strip, name, 7)
            trim(strip, start, start + 12).channel = 1
        first = strip.elements[0]
        fit = min(640 / first.orig_width, 360 / first.orig_height)
        strip.transform.scale_x = strip.transform.scale_y = fit * (1 + ("zoomed" in path.name))
        names.append(path.name)
        scene.frame_end = start + 11
    read = what_is_sent(scene)
    for frame in read["frames"]:
        frame["path"] = str(Path(frame["path"]).rename(Path(frame["path"]).with_suffix(".read")))
    with mock.patch.object(module("stretches").Edit, "plain_movie", return_value=None):
        return {"names": names, "read": read, "rendered": what_is_sent(scene)}


def _added_from_the_menu(scene, path, frame):
    """Only this operator can make a movie play at its own speed."""
    with in_sequencer():
        bpy.ops.sequencer.movie_strip_add(
            filepath=str(path),
            frame_start=frame,
            channel=9,
            sound=False,
            use_framerate=False,
            adjust_playback_rate=True,
        )
    return scene.sequence_editor.active_strip


class Layout:
    """The bpy module has no window. This checks each call against Blender's own description."""

    def __init__(self, drawn):
        self.drawn = drawn

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **keywords):
            assert set(keywords) <= set(parameters.keys()), (name, keywords)
            if "icon" in keywords:
                assert keywords["icon"] in parameters["icon"].enum_items
            if name == "prop":
                self.drawn.append(arguments[0].bl_rna.properties[arguments[1]].identifier)
            elif name == "operator":
                getattr(bpy.ops.vbgm, arguments[0].removeprefix("vbgm.")).get_rna_type()
                self.drawn.append(arguments[0])
            elif name == "label":
                self.drawn.append(keywords.get("text"))
            return Layout(self.drawn)

        return call


def _sidebar(scene):
    context = SimpleNamespace(
        scene=scene,
        sequencer_scene=scene,
        screen=bpy.context.screen,
        window_manager=bpy.context.window_manager,
        region=SimpleNamespace(width=1000),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1)),
    )
    drawn = {}
    for panel in module("panels").PANELS:
        if issubclass(panel, bpy.types.Panel) and getattr(panel, "poll", bool)(context):
            layout = Layout(drawn.setdefault(panel.bl_label, []))
            panel.draw(SimpleNamespace(layout=layout, group=getattr(panel, "group", "")), context)
    return drawn


def sidebar(media):
    scene = short_edit(media)
    result = {"new": _sidebar(scene)}
    preview(scene, 1, 30)
    errors = [press(bpy.ops.vbgm.score), press(bpy.ops.vbgm.lock_range)]
    errors.append(press(bpy.ops.vbgm.add_scene, mood="sad"))
    scene.vbgm.model = "nes"
    menus = [each for each in scene.vbgm.bl_rna.properties if each.type == "ENUM"]
    numbers = {each.identifier: [item.value for item in each.enum_items] for each in menus}
    return result | {"scored": _sidebar(scene), "errors": errors, "numbers": numbers}
