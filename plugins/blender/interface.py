"""The registration of everything."""

import bpy

from . import changes, operators, overlay, panels
from .records import VbgmTake
from .scene_operators import AddScene, EditScene, RemoveScene
from .settings import VbgmSettings

_CLASSES = (
    *(VbgmTake, VbgmSettings, AddScene, EditScene, RemoveScene),
    *(operators.Score, operators.NewTake, operators.RedoRange, operators.Refit),
    *(operators.ApplyOptions, operators.LockRange, operators.UnlockRange),
    *(operators.ForgetTake, operators.Cancel),
    *panels.PANELS,
)
_drawing: list[object] = []


def register() -> None:
    """Add it all to Blender."""
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.vbgm = bpy.props.PointerProperty(type=VbgmSettings)
    for handlers, function in changes.handlers():
        handlers.append(function)
    timeline = bpy.types.SpaceSequenceEditor
    _drawing.append(timeline.draw_handler_add(overlay.draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    """Stop any job, and take it all away."""
    operators.activity.stop()
    bpy.types.SpaceSequenceEditor.draw_handler_remove(_drawing.pop(), "WINDOW")
    if bpy.app.timers.is_registered(panels.redraw_later):
        bpy.app.timers.unregister(panels.redraw_later)
    for handlers, function in changes.handlers():
        handlers.remove(function)
    del bpy.types.Scene.vbgm
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
