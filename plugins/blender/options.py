"""Blender properties for the table of options, and their values as the helper takes them."""

import zlib
from collections.abc import Callable, Iterator
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from . import strips
from .installation import installation
from .jobs import Json

AUTOMATIC = "AUTO"
# Markers and the edit's own sound strips stand for these.
_FROM_THE_EDIT = (
    *("hit", "hits", "markers", "scene"),
    *("start_timecode", "audio_track", "replace_audio"),
)
# Each model has its own property, so that its choice is kept while the other is in use.
_NES_NAMES = {"genre": "game_genre", "instruments": "voices"}
# Blender saves a choice as a number, so these lists must not change while saved files use them. A
# menu saves a listed choice as its place, from 1, and any other as a checksum of its name. A row
# of buttons saves one bit for each place.
_PLACES = {
    "model": "nes band",
    "genre": "country dance electronic jazz metal pop rnb rock",
    "game_genre": "action adventure fighting platformers puzzle racing rpg shooters simulation"
    " sports strategy",
    "mood": "calm warm happy energetic sad dark epic tense",
    "instruments": "drums bass piano guitar strings lead",
    "voices": "no tr p2 p1",
}
_LABELS = {
    "rnb": "R&B",
    "rpg": "RPG",
    "nes": "NES",
    "lofi": "Lo-fi",
    "control": "Sync (C)",
    "p1": "Pulse 1",
    "p2": "Pulse 2",
    "tr": "Triangle",
    "no": "Noise",
    "game_genre": "Game",
    "like": "Temp Track",
    "approach": "Approach (0: Auto)",
    "level": "Levels",
    "duck": "Room for Speech",
    "parts": "Only These Parts",
}


def label_of(name: str) -> str:
    """What the panel calls an option or a choice."""
    return _LABELS.get(name, name.replace("_", " ").replace("-", " ").title())


def shown_options() -> list[Json]:
    """Those that describe the music, in the table's order."""
    options = installation().options.values()
    return [each for each in options if each["in_brief"] and each["name"] not in _FROM_THE_EDIT]


def models() -> list[str]:
    """Their names, the usual one first."""
    return list(installation().options["model"]["choices"])


def model_of(settings: Any) -> str:
    """The model whose genres and instruments the panel offers."""
    return models()[0] if settings.model == AUTOMATIC else str(settings.model)


def parts_model_of(settings: Any) -> str:
    """The model whose parts can be redone or locked. Left to Auto, it is that of the last take."""
    return (settings.model == AUTOMATIC and settings.last_model) or model_of(settings)


def choices_of(name: str, model: str) -> Any:
    """What an option can be, with a model."""
    option = installation().options[name]
    return option["model_choices"].get(model, option["choices"])


def property_of(name: str, model: str) -> str:
    """The property that holds an option for a model."""
    if model == "band" or not installation().options[name]["model_choices"]:
        return name
    return _NES_NAMES[name] if model == "nes" and name in _NES_NAMES else f"{model}_{name}"


def needs_switch(option: Json) -> bool:
    """A slider cannot say Auto, so a number that may be left out has a ``use_`` tick box."""
    return option["kind"] == "number" and option["default"] is None


def one_of(name: str, choices: list[str], description: str = "", label: str = "") -> Any:
    """A menu, which starts at Auto."""
    places = _PLACES.get(name, "").split()
    items = [(AUTOMATIC, "Auto", "Chosen for you", 0)]
    for choice in choices:
        # Blender's buttons hold the number as a float32.
        number = 100 + zlib.crc32(choice.encode()) % 2**22
        number = places.index(choice) + 1 if choice in places else number
        items.append((choice, label_of(choice), "", number))
    return EnumProperty(
        name=label or label_of(name), description=description, items=items, options=set()
    )


def some_of(name: str, choices: list[str], description: str = "") -> Any:
    """A row of buttons."""
    places = list(dict.fromkeys([*_PLACES.get(name, "").split(), *choices]))
    return EnumProperty(
        name=label_of(name),
        description=f"{description}. Shift-click for several",
        items=[(choice, label_of(choice), "", 1 << places.index(choice)) for choice in choices],
        options={"ENUM_FLAG"},
    )


def properties(list_sound_strips: Callable[..., list[str]]) -> Iterator[tuple[str, Any]]:
    """Each option's properties, by name."""
    for option in (*shown_options(), installation().options["parts"]):
        name, kind, help_text = option["name"], option["kind"], option["help"].replace("`", "")
        common = {"name": label_of(name), "description": help_text, "options": set()}
        if kind in ("choice", "names"):
            make = one_of if kind == "choice" else some_of
            for model in models():
                own = property_of(name, model)
                yield own, make(own, choices_of(name, model), help_text)
        elif kind == "sound":
            for part, sounds in (p for m in models() for p in choices_of(name, m).items()):
                yield f"sound_{part}", one_of(name, sounds, "What plays it", label_of(part))
        elif kind == "number":
            low, high = option["bounds"]
            slider = {"min": low, "max": high, "subtype": "FACTOR" if high == 1 else "NONE"}
            yield name, FloatProperty(**common, **slider, default=option["default"] or 0)
            if needs_switch(option):
                yield f"use_{name}", BoolProperty(**common)
        elif kind == "integer":
            yield name, IntProperty(**common, default=int(name == "seed"), min=0)
        elif kind == "flag":
            yield name, BoolProperty(**common, default=option["default"])
        elif kind in ("theme", "tune"):
            common["options"] = {"PATH_SUPPORTS_BLEND_RELATIVE"}
            yield name, StringProperty(**common, subtype="FILE_PATH")
        elif kind == "temp track":
            yield name, StringProperty(**common, search=list_sound_strips)
        else:
            yield name, StringProperty(**common)


def values_of(settings: Any) -> Json:
    """Every option but the seed. The temp track is still the name of its strip."""
    values = {each["name"]: _value(settings, each) for each in shown_options()}
    del values["seed"]
    # At 0 it is left out, so that a revision keeps its take's own.
    values["approach"] = values["approach"] or None
    if not settings.is_property_set("intensity"):
        values["intensity"] = AUTOMATIC
    return {name: "auto" if v in (AUTOMATIC, "", []) else v for name, v in values.items()}


def _value(settings: Any, option: Json) -> Any:
    name, kind = option["name"], option["kind"]
    if kind == "sound":
        chosen = (
            (p, getattr(settings, f"sound_{p}")) for p in choices_of(name, model_of(settings))
        )
        return ["auto", *(f"{part}={sound}" for part, sound in chosen if sound != AUTOMATIC)]
    value = getattr(settings, property_of(name, model_of(settings)))
    if kind == "level":
        return ["auto", *filter(None, [value.strip()])]
    if needs_switch(option) and not getattr(settings, f"use_{name}"):
        return AUTOMATIC
    if kind in ("theme", "tune") and value.strip():
        return str(strips.absolute(value))
    if isinstance(value, float):
        # Blender holds 0.7 as 0.699999988.
        return round(value, 4)
    if isinstance(value, set):
        return sorted(value)
    return value.strip() if isinstance(value, str) else value
