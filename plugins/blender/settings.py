# mypy: disable-error-code="misc, valid-type"
"""The panel's options, which are saved with the scene."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from .installation import installation
from .jobs import Json

AUTOMATIC = "AUTO"
_LABELS = {
    "rnb": "R&B",
    "rpg": "RPG",
    "p1": "Pulse 1",
    "p2": "Pulse 2",
    "tr": "Triangle",
    "no": "Noise",
}
# Each model has its own, since Blender saves a choice by its place in the list.
GENRE_PROPERTY = {"band": "genre", "nes": "game_genre"}
INSTRUMENTS_PROPERTY = {"band": "instruments", "nes": "voices"}


def _items(names: list[str]) -> list[tuple[str, str, str]]:
    return [(name, _LABELS.get(name, name.title()), "") for name in names]


def _instruments(model: str) -> Any:
    return EnumProperty(
        name="Instruments",
        description="Shift-click for several. With none, they are chosen for you",
        items=_items(installation().instruments[model]),
        options={"ENUM_FLAG"},
    )


_MODELS = [
    ("band", "Band", "Drums, bass, piano, guitar, strings and a lead"),
    ("nes", "NES", "Chiptune for gameplay"),
]
_FROM_PICTURE = (AUTOMATIC, "Auto", "Choose from the picture")
_SCOPES = [
    ("RANGE", "Whole Range", "From the scene's start frame to its end frame"),
    ("SELECTED", "Selected Strips", "From the first selected strip to the last"),
]


class VbgmSettings(bpy.types.PropertyGroup):
    """``scene.vbgm``."""

    scope: EnumProperty(name="Score", items=_SCOPES, options=set())
    model: EnumProperty(name="Model", items=_MODELS, options=set())
    genre: EnumProperty(
        name="Genre", items=[_FROM_PICTURE, *_items(installation().genres["band"])], options=set()
    )
    game_genre: EnumProperty(
        name="Game",
        items=[(AUTOMATIC, "Any", ""), *_items(installation().genres["nes"])],
        options=set(),
    )
    mood: EnumProperty(
        name="Mood", items=[_FROM_PICTURE, *_items(installation().moods)], options=set()
    )
    instruments: _instruments("band")
    voices: _instruments("nes")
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
    loop: BoolProperty(
        name="Loop",
        description="Whole bars that repeat without a seam, and no ending",
        options=set(),
    )
    stems: BoolProperty(
        name="Stems", description="Add a strip for each instrument, not one mix", options=set()
    )
    summary: StringProperty(name="Last Take", options={"HIDDEN"})


def brief_of(settings: Any, *, seed: int | None) -> Json:
    """The options as a Brief in protobuf JSON. What is left out is the server's to choose."""
    brief = {
        "model": settings.model,
        "genre": getattr(settings, GENRE_PROPERTY[settings.model]),
        "mood": settings.mood,
        "instruments": sorted(getattr(settings, INSTRUMENTS_PROPERTY[settings.model])),
        "loop": settings.loop,
        # Blender holds 0.7 as 0.699999988.
        "intensity": round(settings.intensity, 4),
        "control": round(settings.control, 4),
        "seed": seed,
    }
    return {name: value for name, value in brief.items() if value not in (AUTOMATIC, None, "")}
