"""The Blender extension: a panel in the Video Sequencer that scores the edit.

It runs in Blender's Python, so it imports nothing of vbgm. A job goes one way through it:

    reading ─▶ clips ─▶ stretches ─▶ looking ─▶ running, worker ─▶ placing
    strips     values   what shows   what is    the child          takes on
               no bpy   when         missing    processes          the timeline

`scoring` joins those for each button, `operators` keeps the window live, and `panels` draws.
"""


def register() -> None:
    """Add the settings, operators and panels."""
    from . import interface

    interface.register()


def unregister() -> None:
    """Take them away again."""
    from . import interface

    interface.unregister()
