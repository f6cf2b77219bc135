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
