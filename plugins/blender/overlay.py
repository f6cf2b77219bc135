"""Bands on the timeline: one along the top for each scene, and one on the music for each lock."""

import colorsys
import zlib
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from . import records
from .notice import playing_takes
from .scenes import scene_spans
from .versions import edited_scene

# In pixels at the usual interface scale. The ruler lies over the top of the region.
_RULER, _BAND, _MARGIN, _TEXT = 30, 18, 5, 11
_LOCK_COLOUR = (0.75, 0.5, 0.05, 0.9)

Colour = tuple[float, ...]


def draw() -> None:
    """Blender calls this for each timeline, after the strips."""
    context = bpy.context
    scene, view = edited_scene(context), context.region.view2d
    if not (scene and context.space_data.show_overlays):
        return
    scale = context.preferences.system.ui_scale
    top = context.region.height - _RULER * scale
    for start, end, words in scene_spans((m.frame, m.name) for m in scene.timeline_markers):
        hue = zlib.crc32(words.encode()) / 2**32
        span = range(start, scene.frame_end + 1 if end is None else end)
        _band(
            context, span, top - _BAND * scale, words, (*colorsys.hsv_to_rgb(hue, 0.55, 0.5), 0.9)
        )
    if any(take.locks != "[]" for take in scene.vbgm.take_list):
        for strip in playing_takes(scene):
            _, bottom = view.view_to_region(0, strip.channel + 0.05, clip=False)
            for span, parts in records.locks_of(scene, strip):
                if bottom + _BAND * scale < top:
                    _band(context, span, bottom, " ".join(["locked", *parts]), _LOCK_COLOUR)


def _band(context: Any, span: range, bottom: float, text: str, colour: Colour) -> None:
    view, scale = context.region.view2d, context.preferences.system.ui_scale
    left, right = (view.view_to_region(at, 0, clip=False)[0] for at in (span.start, span.stop))
    left, right, top = max(left, 0), min(right, context.region.width) - 1, bottom + _BAND * scale
    if right <= left:
        return
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(left, bottom), (right, bottom), (left, top), (right, top)]
    gpu.state.blend_set("ALPHA")
    shader.bind()
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")
    blf.size(0, _TEXT * scale)
    while text and blf.dimensions(0, text)[0] > right - left - 2 * _MARGIN * scale:
        text = text[:-1]
    blf.color(0, 1, 1, 1, 1)
    blf.position(0, left + _MARGIN * scale, bottom + _MARGIN * scale, 0)
    blf.draw(0, text)
