"""What differs between versions of Blender."""

import sys
from typing import Any

import bpy

_HAS_HANDLES = bpy.app.version >= (5, 1)


def edited_scene(context: Any) -> Any:
    """The scene in the Video Sequencer. From 5.0 it need not be the active one, and can be None."""
    return context.sequencer_scene if bpy.app.version >= (5, 0) else context.scene


def frames_of(strip: Any) -> range:
    """The frames that a strip covers, after trimming."""
    if _HAS_HANDLES:
        return range(strip.left_handle, strip.right_handle)
    return range(strip.frame_final_start, strip.frame_final_end)


def content_start(strip: Any) -> float:
    """The frame on which a sound strip's file would start if nothing were trimmed."""
    if _HAS_HANDLES:
        return float(strip.content_start - strip.content_trim_start)
    return float(strip.frame_start - strip.animation_offset_start)


def content_span(strip: Any) -> tuple[float, int]:
    """The first frame and length of what a strip can show, wherever its handles are."""
    if _HAS_HANDLES:
        return strip.content_start, strip.content_duration
    return strip.frame_start, strip.frame_duration


def content_trims(strip: Any) -> tuple[int, int]:
    """The frames that a hold split has cut from each end of a strip's file."""
    name = "content_trim" if _HAS_HANDLES else "animation_offset"
    return getattr(strip, f"{name}_start", 0), getattr(strip, f"{name}_end", 0)


def move(strip: Any, frames: float) -> None:
    """Move a strip, and its keyframes with it."""
    name = "content_start" if _HAS_HANDLES else "frame_start"
    setattr(strip, name, getattr(strip, name) + frames)


def measure_again(strip: Any) -> None:
    """A strip that is given another sound keeps the old one's length, until this is set."""
    name = "content_trim_end" if _HAS_HANDLES else "animation_offset_end"
    setattr(strip, name, getattr(strip, name))


def trim(strip: Any, span: range) -> None:
    """Put a strip's handles on a span."""
    if _HAS_HANDLES:
        strip.left_handle, strip.right_handle = span.start, span.stop
    else:
        strip.frame_final_start, strip.frame_final_end = span.start, span.stop


def write_jpegs(render: Any) -> None:
    """Make a scene's output JPEG files."""
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "IMAGE"
    if hasattr(render, "save_output"):
        render.save_output = True
    render.image_settings.file_format = "JPEG"


def background_command(code: str) -> list[str]:
    """Runs Python in a second Blender, without the user's add-ons and their render handlers."""
    if not bpy.app.binary_path:  # Blender as a Python module.
        return [sys.executable, "-c", code]
    return [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr", code, "--"]
