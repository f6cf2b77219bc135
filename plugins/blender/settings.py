# mypy: disable-error-code="misc, valid-type"
"""``scene.vbgm``: the panel's options and the takes, which are saved with the scene."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty

from . import options, placing, records, strips
from .errors import ScoringError
from .notice import notice, playing_takes
from .versions import edited_scene

_SCOPES = [
    ("RANGE", "Whole Range", "From the scene's start frame to its end frame"),
    ("SELECTED", "Selected Strips", "From the first selected strip to the last"),
]


def choose_take(scene: Any, index: int) -> None:
    """Make a take in the list the one that plays."""
    take = scene.vbgm.take_list[index]
    if not (cue := records.cue_of_take(take)):
        raise ScoringError(f"The sound of {take.name} has been deleted from this file")
    placing.play(scene, cue, {name: getattr(take, name) for name in records.INHERITED})
    scene.vbgm.summary, scene.vbgm.chosen_family = take.summary, take.family


def _playing_index(settings: Any) -> int:
    """It is read from the strips, so it stays true when the user mutes one or undoes."""
    scene = settings.id_data
    playing = filter(None, (records.take_of(scene, strip) for strip in playing_takes(scene)))
    take = min(playing, key=lambda each: each.family != settings.chosen_family, default=None)
    return list(settings.take_list).index(take) if take else -1


def _choose(settings: Any, index: int) -> None:
    try:
        if 0 <= index < len(settings.take_list):
            choose_take(settings.id_data, index)
    except ScoringError as error:
        if bpy.app.background:
            raise
        # A property has no way to report.
        text = str(error)
        windows = bpy.context.window_manager
        windows.popup_menu(lambda menu, _: menu.layout.label(text=text), title="vbgm", icon="ERROR")


def _sound_strips(_settings: Any, context: Any, _typed: str) -> list[str]:
    editor = edited_scene(context).sequence_editor
    found = (strip for strip in (editor.strips if editor else ()) if strip.type == "SOUND")
    return [strip.name for strip in found if not strips.is_music(strip)]


class VbgmSettings(bpy.types.PropertyGroup):
    """The table's options are added below."""

    scope: EnumProperty(name="Score", items=_SCOPES, options=set())
    stems: BoolProperty(
        name="Stems", description="Add a strip for each instrument, not one mix", options=set()
    )
    takes: IntProperty(
        name="Takes per Click",
        description="How many takes Score Edit, New Take and Redo This Range compose",
        default=1,
        min=1,
        soft_max=8,
        options=set(),
    )
    take_list: CollectionProperty(type=records.VbgmTake)
    take_index: IntProperty(
        name="Take",
        description="The take that plays",
        get=_playing_index,
        set=_choose,
        options=set(),
    )
    chosen_family: StringProperty(options={"HIDDEN"})
    last_model: StringProperty(options={"HIDDEN"})
    summary: StringProperty(name="Last Take", options={"HIDDEN"})
    notice: StringProperty(name="Notice", get=lambda settings: notice(settings.id_data))


VbgmSettings.__annotations__.update(options.properties(_sound_strips))
