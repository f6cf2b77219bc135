# mypy: disable-error-code="misc"
"""The sidebar, and the registration of everything in it."""

import textwrap
from typing import Any

import bpy

from .operators import Cancel, NewTake, RedoRange, Score, activity
from .settings import GENRE_PROPERTY, INSTRUMENTS_PROPERTY, VbgmSettings
from .versions import edited_scene

# A label does not wrap. This is the mean width of a letter, with room for the margins.
_LETTER_PIXELS = 7


class _Sidebar:
    bl_space_type = "SEQUENCE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Music"
    layout: Any


class MusicPanel(_Sidebar, bpy.types.Panel):
    """The buttons and options."""

    bl_idname = "VBGM_PT_music"
    bl_label = "Background Music"

    def draw(self, context: Any) -> None:
        """Buttons first, since the sequencer is often only a few rows high."""
        layout, scene = self.layout, edited_scene(context)
        if scene is None:
            layout.label(text="Choose a scene in the header", icon="INFO")
            return
        row = layout.row(align=True)
        row.scale_y = 1.4
        if activity.steps:
            stage, fraction = activity.progress
            row.progress(factor=fraction, text=f"{stage} {fraction:.0%}")
            row.operator(Cancel.bl_idname, text="", icon="X")
        else:
            row.operator(Score.bl_idname, icon="SOUND")
        row = layout.row(align=True)
        row.operator(NewTake.bl_idname)
        row.operator(RedoRange.bl_idname)

        settings = scene.vbgm
        layout.row().prop(settings, "scope", expand=True)
        column = layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        genre, parts = GENRE_PROPERTY[settings.model], INSTRUMENTS_PROPERTY[settings.model]
        for name in ("model", genre, "mood", "intensity", "control", "seed", "loop", "stems"):
            column.prop(settings, name)
        layout.label(text="Instruments" if getattr(settings, parts) else "Instruments: Auto")
        layout.grid_flow(row_major=True, columns=3, align=True).prop(settings, parts)


class TakePanel(_Sidebar, bpy.types.Panel):
    """What was chosen, and how the music meets each hit and cut."""

    bl_idname = "VBGM_PT_take"
    bl_parent_id = MusicPanel.bl_idname
    bl_label = "Last Take"

    @classmethod
    def poll(cls, context: Any) -> bool:
        """Once there is a take."""
        scene = edited_scene(context)
        return bool(scene and scene.vbgm.summary)

    def draw(self, context: Any) -> None:
        """The server's summary, wrapped."""
        letters = context.region.width / context.preferences.system.ui_scale // _LETTER_PIXELS
        column = self.layout.column(align=True)
        column.scale_y = 0.8
        for line in edited_scene(context).vbgm.summary.splitlines():
            words = " ".join(line.split())
            for piece in textwrap.wrap(words, max(int(letters), 10), subsequent_indent="   "):
                column.label(text=piece, translate=False)


_CLASSES = (VbgmSettings, Score, NewTake, RedoRange, Cancel, MusicPanel, TakePanel)


def register() -> None:
    """Add it all to Blender."""
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.vbgm = bpy.props.PointerProperty(type=VbgmSettings)


def unregister() -> None:
    """Stop any job, and take it all away."""
    activity.stop()
    del bpy.types.Scene.vbgm
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
