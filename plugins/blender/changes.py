"""Counting changes to what strips show but cannot describe: 3D scenes, masks and movie clips."""

from collections import Counter
from typing import Any
from uuid import uuid4

import bpy

# Nothing is known of what changed while Blender was closed, or by an undo.
_era = [uuid4().hex]
_changes: Counter[int] = Counter()
# Any data-block but a scene may be shown by any strip, so these share one count.
_SHARED = 0


def version_of(block: Any) -> str:
    """It is new whenever the data-block, or anything in it, may have changed."""
    return f"{_era[0]} {_changes[_SHARED]} {_changes[block.session_uid]}"


def catch_up(scene: Any) -> None:
    """Blender reports a change only when it evaluates a scene, which it may not have shown yet."""
    for layer in scene.view_layers:
        layer.update()


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _count(_scene: Any, depsgraph: Any) -> None:
    for block in (update.id.original for update in depsgraph.updates):
        if isinstance(block, bpy.types.Scene):
            _changes[block.session_uid] += 1
        elif not isinstance(block, bpy.types.Sound):
            _changes[_SHARED] += 1


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _forget(*_arguments: Any) -> None:
    _era[0] = uuid4().hex


def handlers() -> list[tuple[list[Any], Any]]:
    """Blender's lists, each with the function to put in it."""
    lists = bpy.app.handlers
    forgetting = (lists.load_post, lists.undo_post, lists.redo_post)
    return [(lists.depsgraph_update_post, _count), *((each, _forget) for each in forgetting)]
