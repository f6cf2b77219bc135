"""The table of options as plain JSON, from which the Blender extension builds its panel."""

from vbgm.cue.names import genres_for, sounds_for
from vbgm.cue.options import OPTIONS
from vbgm.hosts.jobs.answers import Json
from vbgm.models.model import load_model, shipped_models


def panel_options() -> list[Json]:
    """Every option, in the table's order.

    Where the choices depend on the model, `choices` is empty and `model_choices` has them by the
    model's name: a list of genres or parts, or for ``sound`` a list for each part. `in_brief` says
    that a cue remembers the option, and that "auto" resets it.
    """
    vocabularies = {name: load_model(name).vocabulary for name in shipped_models()}
    parts = {name: list(each.part_names) for name, each in vocabularies.items()}
    by_model: Json = {
        "genre": {
            name: list(genres_for(v.part_names, v.genres)) for name, v in vocabularies.items()
        },
        "instruments": parts,
        "parts": parts,
        "sound": {name: {part: sounds_for(part) for part in each} for name, each in parts.items()},
    }
    return [
        {
            "name": option.name,
            "kind": option.kind,
            "group": option.group,
            "help": option.help,
            "in_brief": bool(option.field),
            "choices": list(vocabularies if option.name == "model" else option.choices),
            "model_choices": by_model.get(option.name, {}),
            "bounds": list(option.bounds),
            "default": None if option.default == () else option.default,
        }
        for option in OPTIONS
    ]
