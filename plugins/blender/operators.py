# mypy: disable-error-code="misc"
"""The buttons. Clicked, they work while the window stays live; called by a script, they wait."""

import time
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy

from . import scoring
from .errors import ScoringError
from .running import Progress
from .versions import edited_scene

POLL_SECONDS = 0.1


@dataclass
class Activity:
    """The one job that runs at a time."""

    steps: scoring.Steps | None = None
    progress: Progress = ("", 0.0)

    def stop(self) -> None:
        """End the job, if it has not ended, and clear up after it."""
        if self.steps:
            self.steps.close()
        self.steps = None


activity = Activity()


class _Scoring:
    """Blender makes one undo step of an operator that finishes, and none of one that does not."""

    bl_options: ClassVar = {"UNDO"}
    report: Any

    def steps(self, scene: Any) -> scoring.Steps:
        """The work of this button."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        """There must be a scene of this file to score, and no other job."""
        scene = edited_scene(context)
        return bool(scene and scene.is_editable and not activity.steps)

    def execute(self, context: Any) -> set[str]:
        """Do it all now."""
        self._steps = activity.steps = self.steps(edited_scene(context))
        try:
            while not (outcome := self._advance()):
                time.sleep(POLL_SECONDS)
        finally:
            activity.stop()
        return outcome

    def invoke(self, context: Any, _event: Any) -> set[str]:
        """Start, and go on from a timer."""
        self._steps = activity.steps = self.steps(edited_scene(context))
        if outcome := self._advance():
            return outcome
        windows = context.window_manager
        self._timer = windows.event_timer_add(POLL_SECONDS, window=context.window)
        windows.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        """Take a step on the timer, stop on Esc, and leave all other events to the user."""
        if (event.type, event.value) == ("ESC", "PRESS") or activity.steps is not self._steps:
            self.cancel(context)
            self.report({"INFO"}, "Scoring cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER" or user_is_dragging(context):
            return {"PASS_THROUGH"}
        before = activity.progress
        if outcome := self._advance():
            self.cancel(context)
        elif activity.progress != before:
            redraw(context)
        return outcome or {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Clear up. Blender also calls this when it closes the window or opens another file."""
        if activity.steps is self._steps:
            activity.stop()
        context.window_manager.event_timer_remove(self._timer)
        redraw(context)

    def _advance(self) -> set[str]:
        """Take one step. Returns the operator's result once there is one."""
        activity.steps = None
        try:
            activity.progress = next(self._steps)
        except StopIteration as finished:
            self.report({"INFO"}, finished.value)
            return {"FINISHED"}
        except (ScoringError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        activity.steps = self._steps
        return set()


class Score(_Scoring, bpy.types.Operator):
    """Compose music for the edit, and add it on a free channel."""

    bl_idname = "vbgm.score"
    bl_label = "Score Edit"
    bl_description = "Compose music for the edit, and add it on a free channel"

    def steps(self, scene: Any) -> scoring.Steps:
        """With the panel's seed, which the first take draws."""
        return scoring.score(scene, new_seed=False)


class NewTake(_Scoring, bpy.types.Operator):
    """Score again with another seed."""

    bl_idname = "vbgm.new_take"
    bl_label = "New Take"
    bl_description = "Score again with another seed, around what is locked. The earlier take stays"

    def steps(self, scene: Any) -> scoring.Steps:
        """With a seed that the server draws."""
        return scoring.score(scene, new_seed=True)


class RedoRange(_Scoring, bpy.types.Operator):
    """Compose some bars again."""

    bl_idname = "vbgm.redo_range"
    bl_label = "Redo This Range"
    bl_description = (
        "Compose again the bars in the preview range (P), or else under the selected strips,"
        " and keep the rest"
    )

    def steps(self, scene: Any) -> scoring.Steps:
        """From the cue, with no need to render."""
        return scoring.redo(scene)


class Refit(_Scoring, bpy.types.Operator):
    """Follow a changed edit."""

    bl_idname = "vbgm.refit"
    bl_label = "Refit"
    bl_description = "Follow the edit's cuts, markers, scenes and dialogue, and keep the music"

    def steps(self, scene: Any) -> scoring.Steps:
        """With the take's own options."""
        return scoring.refit(scene)


class ApplyOptions(_Scoring, bpy.types.Operator):
    """Revise the music for the panel's options."""

    bl_idname = "vbgm.apply_options"
    bl_label = "Apply Options"
    bl_description = "Give the music that plays these options, and change no more than they need"

    def steps(self, scene: Any) -> scoring.Steps:
        """From the cue, with no need to render."""
        return scoring.apply_options(scene)


class LockRange(_Scoring, bpy.types.Operator):
    """Keep some bars."""

    bl_idname = "vbgm.lock_range"
    bl_label = "Lock"
    bl_description = (
        "Keep the bars in the preview range (P), or else under the selected strips,"
        " through New Take, Refit and Redo"
    )

    def steps(self, scene: Any) -> scoring.Steps:
        """The lock is stored in the cue."""
        return scoring.lock(scene, "lock")


class UnlockRange(_Scoring, bpy.types.Operator):
    """Free some bars."""

    bl_idname = "vbgm.unlock_range"
    bl_label = "Unlock"
    bl_description = "Free the bars in the preview range (P), or else under the selected strips"

    def steps(self, scene: Any) -> scoring.Steps:
        """No note changes."""
        return scoring.lock(scene, "unlock")


class ForgetTake(bpy.types.Operator):
    """Shorten the list of takes."""

    bl_idname = "vbgm.forget_take"
    bl_label = "Remove from List"
    bl_description = "Take it off the list. Its files and strips stay"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}
    index: bpy.props.IntProperty(min=0)  # type: ignore[valid-type]

    def execute(self, context: Any) -> set[str]:
        """Remove its row."""
        edited_scene(context).vbgm.take_list.remove(self.index)
        return {"FINISHED"}


class Cancel(bpy.types.Operator):
    """Stop the job."""

    bl_idname = "vbgm.cancel"
    bl_label = "Cancel"
    bl_description = "Stop scoring (Esc)"

    def execute(self, _context: Any) -> set[str]:
        """The job's own operator notices on its next event."""
        activity.stop()
        return {"FINISHED"}


def user_is_dragging(context: Any) -> bool:
    """An undo step made in the middle of a move would keep half of that move."""
    return any(
        operator.bl_idname.startswith(("TRANSFORM_OT", "SEQUENCER_OT", "MARKER_OT"))
        for window in context.window_manager.windows
        for operator in window.modal_operators
    )


def redraw(context: Any) -> None:
    """Have every sequencer drawn again."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "SEQUENCE_EDITOR":
                area.tag_redraw()
