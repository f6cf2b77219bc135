"""The Blender extension: a panel in the Video Sequencer that scores the edit.

It runs in Blender's Python, so it imports nothing of vbgm. `edit`, `installation`, `jobs`,
`running` and `takes` do not import bpy either.
"""


def register() -> None:
    """Add the settings, operators and panels."""
    from . import interface

    interface.register()


def unregister() -> None:
    """Take them away again."""
    from . import interface

    interface.unregister()
