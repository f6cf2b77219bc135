# mypy: disable-error-code="misc"
"""The sidebar."""

import textwrap
import time
from typing import Any, ClassVar

import bpy

from . import options, records
from .jobs import Json
from .notice import notice, playing_takes
from .operators import activity, redraw, user_is_dragging
from .scenes import END, words_of
from .versions import edited_scene

# A label does not wrap. This is the mean width of a letter, with room for the margins.
_LETTER_PIXELS = 7
# Every other option is in the section for its group, which starts closed.
_FIRST_VIEW = ("prompt", "model", "genre", "mood", "intensity", "control", "seed", "loop")
_HINTS = {"prompt": "hopeful, no drums, about 90 bpm", "level": "drums=-6, lead=mute"}
# The notice reads every strip, so it may take no more than this share of the window's time.
_NOTICE_SHARE = 0.05

_notices: dict[int, tuple[str, float]] = {}
"""By scene: the last notice, and the time until which it stands."""


def redraw_later() -> None:
    """A timer's function."""
    redraw(bpy.context)


def _recent_notice(context: Any, scene: Any) -> str:
    text, until = _notices.get(scene.session_uid, ("", 0.0))
    now = time.monotonic()
    if context.screen.is_animation_playing or user_is_dragging(context):
        return text
    if now < until:
        if not bpy.app.timers.is_registered(redraw_later):
            bpy.app.timers.register(redraw_later, first_interval=until - now)
        return text
    text = notice(scene)
    _notices[scene.session_uid] = text, now + (time.monotonic() - now) / _NOTICE_SHARE
    return text


def _paragraph(layout: Any, context: Any, text: str) -> None:
    letters = context.region.width / context.preferences.system.ui_scale // _LETTER_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in text.splitlines():
        words = " ".join(line.split())
        for piece in textwrap.wrap(words, max(int(letters), 10), subsequent_indent="   "):
            column.label(text=piece, translate=False)


def _fields(layout: Any, settings: Any, shown: list[Json]) -> Any:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for option in shown:
        name = option["name"]
        if option["kind"] == "sound":
            for part in options.choices_of(name, options.model_of(settings)):
                column.prop(settings, f"sound_{part}")
        elif options.needs_switch(option):
            row = column.row(heading=options.label_of(name))
            row.prop(settings, f"use_{name}", text="")
            slider = row.row()
            slider.active = getattr(settings, f"use_{name}")
            slider.prop(settings, name, text="")
        else:
            hint = _HINTS.get(name, "None" if option["group"] == "material" else "Auto")
            column.prop(
                settings, options.property_of(name, options.model_of(settings)), placeholder=hint
            )
    return column


def _parts(layout: Any, settings: Any, name: str, heading: str, unset: str) -> None:
    model_of = options.parts_model_of if name == "parts" else options.model_of
    own = options.property_of(name, model_of(settings))
    layout.label(text=heading if getattr(settings, own) else f"{heading}: {unset}")
    layout.grid_flow(row_major=True, columns=3, align=True).prop(settings, own)


class _Sidebar:
    bl_space_type = "SEQUENCE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Music"
    layout: Any


class MusicPanel(_Sidebar, bpy.types.Panel):
    """The buttons, and the options that most music needs."""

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
            row.operator("vbgm.cancel", text="", icon="X")
        else:
            row.operator("vbgm.score", icon="SOUND")
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator("vbgm.new_take")
        grid.operator("vbgm.redo_range")
        if playing_takes(scene):
            text = _recent_notice(context, scene)
            grid.operator("vbgm.refit", icon="ERROR" if text else "NONE")
            grid.operator("vbgm.apply_options")
            if text:
                _paragraph(layout.box(), context, text)

        settings = scene.vbgm
        layout.row().prop(settings, "scope", expand=True)
        table = {option["name"]: option for option in options.shown_options()}
        _fields(layout, settings, [table[name] for name in _FIRST_VIEW]).prop(settings, "stems")
        _parts(layout, settings, "instruments", "Instruments", "Auto")


class _Section(_Sidebar):
    bl_parent_id = MusicPanel.bl_idname
    bl_options: ClassVar = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        """Once there is a scene."""
        return edited_scene(context) is not None


class TakeList(bpy.types.UIList):
    """The rows of takes."""

    bl_idname = "VBGM_UL_takes"

    def draw_item(
        self,
        _context: Any,
        layout: Any,
        _settings: Any,
        take: Any,
        _icon: int,
        _active_data: Any,
        _active_property: str,
        index: int,
    ) -> None:
        """A double click renames it."""
        layout.prop(take, "name", text="", emboss=False)
        if take.locks != "[]":
            layout.label(icon="LOCKED")
        layout.operator("vbgm.forget_take", text="", icon="X", emboss=False).index = index


class TakesPanel(_Section, bpy.types.Panel):
    """Choosing a take makes it the one that plays."""

    bl_idname = "VBGM_PT_takes"
    bl_label = "Takes"

    def draw(self, context: Any) -> None:
        """How many to make, and those that there are."""
        layout, settings = self.layout, edited_scene(context).vbgm
        layout.prop(settings, "takes")
        layout.template_list(
            TakeList.bl_idname, "", settings, "take_list", settings, "take_index", rows=3
        )


class ScenesPanel(_Section, bpy.types.Panel):
    """The markers that are scenes."""

    bl_idname = "VBGM_PT_scenes"
    bl_label = "Scenes"

    def draw(self, context: Any) -> None:
        """In order of time."""
        markers = enumerate(edited_scene(context).timeline_markers)
        column = self.layout.column(align=True)
        for index, marker in sorted(markers, key=lambda pair: pair[1].frame):
            if words := words_of(marker.name):
                split = column.split(factor=0.28, align=True)
                split.prop(marker, "frame", text="")
                row, text = split.row(align=True), "(end)" if words == END else words
                row.operator("vbgm.edit_scene", text=text, translate=False).index = index
                row.operator("vbgm.remove_scene", text="", icon="X").index = index
        self.layout.operator("vbgm.add_scene", icon="ADD")


class LocksPanel(_Section, bpy.types.Panel):
    """What is kept through every change."""

    bl_idname = "VBGM_PT_locks"
    bl_label = "Locks"

    def draw(self, context: Any) -> None:
        """The buttons, and the locks of the music that plays."""
        layout, scene = self.layout, edited_scene(context)
        row = layout.row(align=True)
        row.operator("vbgm.lock_range", icon="LOCKED")
        row.operator("vbgm.unlock_range", icon="UNLOCKED")
        for strip in playing_takes(scene):
            for span, parts in records.locks_of(scene, strip):
                named = ", ".join(map(options.label_of, parts)) or "all parts"
                layout.label(text=f"Frames {span.start} to {span.stop - 1}: {named}", icon="LOCKED")
        _parts(layout, scene.vbgm, "parts", "Parts to Lock or Redo", "All")


class _OptionsSection(_Section):
    group: str

    def draw(self, context: Any) -> None:
        """Those of its group in the table that are not in the first view."""
        first = (*_FIRST_VIEW, "instruments")
        shown = (each for each in options.shown_options() if each["name"] not in first)
        grouped = [each for each in shown if each["group"] == self.group]
        _fields(self.layout, edited_scene(context).vbgm, grouped)


_GROUPS = {
    "music": "Key and Tempo",
    "material": "Your Material",
    "mix": "Sound",
    "timing": "Start and End",
}
_OPTION_PANELS = [
    type(
        f"VBGM_PT_{group}_options",
        (_OptionsSection, bpy.types.Panel),
        {"bl_label": label, "group": group},
    )
    for group, label in _GROUPS.items()
]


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
        _paragraph(self.layout, context, edited_scene(context).vbgm.summary)


PANELS = (MusicPanel, TakeList, TakesPanel, ScenesPanel, LocksPanel, *_OPTION_PANELS, TakePanel)
