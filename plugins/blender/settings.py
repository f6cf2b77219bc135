# mypy: disable-error-code="misc, valid-type"
"""The panel's options, which are saved with the scene."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from .installation import installation
from .jobs import Json

AUTOMATIC = "AUTO"


def _items(names: list[str]) -> list[tuple[str, str, str]]:
    return [(name, "R&B" if name == "rnb" else name.title(), "") for name in names]


_FROM_PICTURE = (AUTOMATIC, "Auto", "Choose from the picture")
_SCOPES = [
    ("RANGE", "Whole Range", "From the scene's start frame to its end frame"),
    ("SELECTED", "Selected Strips", "From the first selected strip to the last"),
]


class VbgmSettings(bpy.types.PropertyGroup):
    """``scene.vbgm``."""

    scope: EnumProperty(name="Score", items=_SCOPES, options=set())
    genre: EnumProperty(
        name="Genre", items=[_FROM_PICTURE, *_items(installation().genres)], options=set()
    )
    mood: EnumProperty(
        name="Mood", items=[_FROM_PICTURE, *_items(installation().moods)], options=set()
    )
    instruments: EnumProperty(
        name="Instruments",
        description="Shift-click for several. With none, they are chosen for you",
        items=_items(installation().instruments),
        options={"ENUM_FLAG"},
    )
    intensity: FloatProperty(
        name="Intensity",
        description="Calmer or busier than the picture suggests; 0.5 leaves it to the picture",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
    )
    control: FloatProperty(
        name="Sync (C)",
        description="How closely the music follows the picture",
        default=0.7,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
    )
    seed: IntProperty(
        name="Seed",
        description="The same edit, options and seed give the same music",
        default=1,
        min=0,
        options=set(),
    )
    stems: BoolProperty(
        name="Stems", description="Add a strip for each instrument, not one mix", options=set()
    )
    summary: StringProperty(name="Last Take", options={"HIDDEN"})


def brief_of(settings: Any, *, seed: int | None) -> Json:
    """The options as a Brief in protobuf JSON. What is left out is the server's to choose."""
    brief = {
        "genre": settings.genre,
        "mood": settings.mood,
        "instruments": sorted(settings.instruments),
        # Blender holds 0.7 as 0.699999988.
        "intensity": round(settings.intensity, 4),
        "control": round(settings.control, 4),
        "seed": seed,
    }
    return {name: value for name, value in brief.items() if value not in (AUTOMATIC, None, "")}
