"""Reading a scene's strips. Nothing here changes them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy

from .edit import Layer, hull, overlap
from .takes import cue_of
from .versions import frames_of

# A custom property on the strips that we add. Blender copies it when one is split or duplicated.
MUSIC_TAG = "vbgm"

_PICTURES = {"MOVIE", "IMAGE", "SCENE", "MOVIECLIP", "MASK", "COLOR", "MULTICAM", "TEXT"}
_TRANSITIONS = {"CROSS", "GAMMA_CROSS", "WIPE"}
_COVERING_BLENDS = {"REPLACE", "CROSS", "ALPHA_OVER"}


def unmuted(stack: Any) -> list[Any]:
    """The strips directly in a sequence editor or meta strip that play, from the top."""
    playing = (s for s in stack.strips if not s.mute and not stack.channels[s.channel].mute)
    return sorted(playing, key=lambda strip: -strip.channel)


def playing_in(stack: Any, span: range) -> Iterator[Any]:
    """The strips that play in a span, with those inside meta strips."""
    for strip in unmuted(stack):
        if shared := overlap(frames_of(strip), span):
            yield strip
            if strip.type == "META":
                yield from playing_in(strip, shared)


def selected(editor: Any) -> list[Any]:
    """The selected strips that play, in the meta strip that the user has entered if any."""
    stack = editor.meta_stack[-1] if editor.meta_stack else editor
    return [strip for strip in unmuted(stack) if strip.select]


def span_of(strips: Iterable[Any]) -> range:
    """From the first frame of these strips to their last."""
    return hull(map(frames_of, strips))


def has_picture(editor: Any, span: range) -> bool:
    """Whether there is anything to see."""
    return any(strip.type in _PICTURES for strip in playing_in(editor, span))


def file_of(block: Any) -> Path:
    """The file of a sound or a movie clip."""
    return _absolute(block.filepath, block.library)


def is_music(strip: Any) -> bool:
    """Whether vbgm made it. A take that the user added by hand still has its cue beside it."""
    if strip.type != "SOUND" or not strip.sound:
        return False
    audio = file_of(strip.sound)
    return MUSIC_TAG in strip or (audio.suffix == ".wav" and cue_of(audio).exists())


def files_needed(strip: Any, span: range) -> set[Path]:
    """The files that a strip reads to play in a span."""
    if strip.type == "MOVIE":
        return {_absolute(strip.filepath)}
    if strip.type == "IMAGE":
        shown = map(strip.strip_elem_from_frame, overlap(frames_of(strip), span))
        return {_absolute(strip.directory) / image.filename for image in shown if image}
    if strip.type == "MOVIECLIP" and strip.clip:
        return {file_of(strip.clip)}
    if strip.type == "SOUND" and strip.sound and not strip.sound.packed_file:
        return {file_of(strip.sound)}
    return set()


def layers(stack: Any, frame: int, render: Any) -> Iterator[Layer]:
    """What makes the picture on a frame, from the top.

    A strip counts once it is half faded in, and a transition is the shot that it is nearer to.
    That way neither end of a fade or dissolve is a cut.
    """
    strips = [strip for strip in unmuted(stack) if frame in frames_of(strip)]
    transitions = [strip for strip in strips if strip.type in _TRANSITIONS]
    mixed = {source for each in transitions for source in (each.input_1, each.input_2)}
    for strip in strips:
        if strip not in mixed:
            yield from _layers_of(strip, frame, render)


def _layers_of(strip: Any, frame: int, render: Any) -> Iterator[Layer]:
    if strip.blend_alpha < 0.5:
        return
    if strip.type in _TRANSITIONS:
        span = frames_of(strip)
        source = strip.input_1 if frame - span.start < len(span) / 2 else strip.input_2
        shown = frames_of(source)
        yield from _layers_of(source, min(max(frame, shown.start), shown.stop - 1), render)
    elif strip.type == "META":
        solid = _is_solid(strip) and _scale(strip) >= 1
        for layer in layers(strip, frame, render):
            yield Layer(layer.name, layer.title, layer.hides_below and solid)
    elif strip.type in _PICTURES:
        yield Layer(strip.name, strip.type == "TEXT", _is_solid(strip) and _fills(strip, render))


def _is_solid(strip: Any) -> bool:
    crop, transform = strip.crop, strip.transform
    gaps = (crop.min_x, crop.max_x, crop.min_y, crop.max_y, transform.offset_x, transform.offset_y)
    masked = any(modifier.type == "MASK" for modifier in strip.modifiers)
    return strip.blend_type in _COVERING_BLENDS and not masked and not any(gaps)


def _scale(strip: Any) -> float:
    return float(min(strip.transform.scale_x, strip.transform.scale_y))


def _fills(strip: Any, render: Any) -> bool:
    """Whether it reaches across the frame. Of images, only a JPEG is sure to have no holes."""
    if strip.type == "COLOR":
        return _scale(strip) >= 1
    if strip.type not in ("MOVIE", "IMAGE") or not strip.elements:
        return False
    first = strip.elements[0]
    if strip.type == "IMAGE" and not first.filename.lower().endswith((".jpg", ".jpeg")):
        return False
    share = max(first.orig_width / render.resolution_x, first.orig_height / render.resolution_y)
    return bool(share * _scale(strip) > 0.99)


def _absolute(path: str, library: Any = None) -> Path:
    # Blender resolves ".." by name, not through symbolic links.
    return Path(os.path.normpath(bpy.path.abspath(path, library=library)))
