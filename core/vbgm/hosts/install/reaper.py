"""Writing the REAPER scripts, each as one file that knows where vbgm and its server are."""

import json
import os
import sys
from importlib.resources import files
from pathlib import Path

from vbgm.cue.options import OPTIONS, Option
from vbgm.rpc import wire
from vbgm.support.errors import InputError

ACTION = "Score selected video.lua"
REVISE = "Revise score.lua"
SELF_TEST = "vbgm self-test.lua"
_SOURCES = {
    ACTION: "score_selected_video.lua",
    REVISE: "revise_score.lua",
    SELF_TEST: "self_test.lua",
}

# The options of the first dialog, in order. The others are in the second.
_FIRST = ("prompt", "model", "genre", "mood", "instruments", "intensity", "seed")
# The project's markers, items and faders give some; the others act on a file's timecode or sound.
_NOT_IN_DIALOGS = {
    *("hit", "hits", "markers", "scene", "tune", "like", "level"),
    *("start_timecode", "replace_audio", "audio_track"),
}
_TITLES = {"control": "Sync control", "duck": "Duck for speech", "sound": "Sounds"}
_HINTS = {
    "model": "band/nes; blank: auto",
    "prompt": "in your own words",
    "seed": "blank: new take",
    "sound": "part=name",
}


def install(to: Path | None, server: str | None) -> str:
    """Write the scripts into REAPER's own folder, or into `to`, and say what to do next."""
    if server:
        wire.split_address(server)
    if to:
        _write_scripts(to, server)
        return f"Wrote the scripts. In REAPER, open {_how_to_load(to.absolute())}."
    resources = _resource_folder()
    if not resources.is_dir():
        raise InputError(
            f"REAPER's folder {resources} does not exist; start REAPER once, or for a portable"
            " REAPER give its Scripts folder with --to"
        )
    folder = resources / "Scripts" / "vbgm"
    _write_scripts(folder, server)
    _list_actions(resources / "reaper-kb.ini")
    return (
        f'Installed. Start REAPER, select a video item, and run "Script: {ACTION}" from the action'
        f" list.\nIf REAPER is running now, first open {_how_to_load(folder)}."
    )


def _how_to_load(folder: Path) -> str:
    return (
        "Actions > Show action list > New action > Load ReaScript, and choose"
        f' "{folder / ACTION}" and "{REVISE}" beside it'
    )


def _resource_folder() -> Path:
    folders = {
        "win32": Path(os.environ.get("APPDATA", Path.home() / "AppData" / "Roaming")),
        "darwin": Path.home() / "Library" / "Application Support",
    }
    return folders.get(sys.platform, Path.home() / ".config") / "REAPER"


def _write_scripts(folder: Path, server: str | None) -> None:
    """Put the settings and modules between each script's ReaPack header and its body."""
    plugin = files("vbgm.plugins") / "reaper"
    modules = {"settings": _settings(server), "fields": _fields()} | {
        module.name.removesuffix(".lua"): module.read_text(encoding="utf-8")
        for module in (plugin / "vbgm").iterdir()
        if module.name.endswith(".lua")
    }
    preloads = [
        f'package.preload["vbgm.{name}"] = function()\n{text}end'
        for name, text in sorted(modules.items())
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in _SOURCES.items():
        header, _, body = (plugin / source).read_text(encoding="utf-8").partition("\n\n")
        (folder / name).write_text("\n\n".join([header, *preloads, body]), encoding="utf-8")


def _settings(server: str | None) -> str:
    python = Path(sys.executable)
    # python.exe would open a console window for every job.
    python = {"win32": python.with_name("pythonw.exe")}.get(sys.platform, python)
    address = _lua_string(server) if server else "nil"
    return f"return {{ python = {_lua_string(str(python))}, server = {address} }}\n"


def _fields() -> str:
    """The dialogs' fields: every option that a cue remembers. A cue keeps its model."""
    shown = {o.name: o for o in OPTIONS if o.field and o.name not in _NOT_IN_DIALOGS}
    first = [shown.pop(name) for name in _FIRST]
    pages = {"first": first, "more": list(shown.values())}
    dialogs = {
        "score": {page: [_field(o) for o in options] for page, options in pages.items()},
        "revise": {
            page: [_revising_field(o) for o in options if o.name != "model"]
            for page, options in pages.items()
        },
    }
    return f'return require("vbgm.json").decode({_lua_string(json.dumps(dialogs))})\n'


def _field(option: Option) -> dict[str, str]:
    match option.default:
        case bool(flag):
            default = "yes" if flag else "no"
        case float(number):
            default = f"{number:g}"
        case _:
            default = ""
    return {
        "option": option.name,
        "key": option.field,
        "kind": option.kind,
        "title": _TITLES.get(option.name, option.title),
        "hint": _HINTS.get(option.name) or _hint(option) or "blank: auto",
        "default": default,
    }


def _revising_field(option: Option) -> dict[str, str]:
    return _field(option) | {"hint": _hint(option) or "blank: as it is", "default": ""}


def _hint(option: Option) -> str | None:
    """A caption is short, and can hold no comma."""
    if option.kind == "number":
        return "{:g} to {:g}".format(*option.bounds) + " dB" * (option.metavar == "DB")
    return {"flag": "yes/no", "time": "into the video", "theme": "path of a cue.json"}.get(
        option.kind
    )


def _lua_string(text: str) -> str:
    plain = set(range(0x20, 0x7F)) - set(b'"\\')
    escaped = (chr(byte) if byte in plain else f"\\{byte:03d}" for byte in os.fsencode(text))
    return f'"{"".join(escaped)}"'


def _list_actions(keymap: Path) -> None:
    """Add the scripts to REAPER's action list. The file holds the user's shortcuts: only append."""
    listed = keymap.read_bytes() if keymap.exists() else b""
    lines = [
        f'SCR 4 0 RS_vbgm_{Path(source).stem} "Custom: {name}" "vbgm/{name}"\n'
        for name, source in _SOURCES.items()
        if f"vbgm/{name}".encode() not in listed.replace(b"\\", b"/")
    ]
    if lines:
        with keymap.open("a", encoding="utf-8") as file:
            file.writelines(["\n" if listed and not listed.endswith(b"\n") else "", *lines])
