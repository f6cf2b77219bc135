"""One job, from what the store lacks to the finished takes."""

from pathlib import Path
from typing import Any

import bpy

from .edit import frame_step
from .errors import ScoringError
from .installation import installation
from .jobs import BLEND_COPY, Json
from .looking import plan_look, sound_file
from .reading import frame_rate_of, read_temp_track
from .running import Work, ask_helper, ask_worker, scratch_folder
from .stretches import Edit
from .takes import destination
from .versions import background_command

_WORKER = """
import importlib, pathlib, sys
extension, folder = map(pathlib.Path, sys.argv[-2:])
sys.path.insert(0, str(extension.parent))
importlib.import_module(extension.name + ".worker").main(folder)
"""


def compose(scene: Any, job: Json, edit: Edit | None, *, stems: bool) -> Work:
    """Do a job for the helper, on an edit if it needs one. Only the first step reads the scene.

    The helper reads what it can of the missing frames from movies' files. A second Blender is
    started only if some are still missing then, or if there is sound to mix.
    """
    python, store = _python(), _store()
    folder, name = destination(bpy.data.filepath)
    job = job | {"folder": str(folder), "name": name, "server": installation().server}
    job["store"] = str(store)
    job["formats"] = ["wav", "mid", *["stems"] * stems]
    temp_track = None
    if job.get("options", {}).get("like", "auto") != "auto":
        temp_track = _temp_track_file(scene, store)
        job["options"] = job["options"] | {"like": str(temp_track)}
    look = plan_look(edit, store) if edit else None
    order: Json = {
        "scene": scene.name,
        "span": edit and (edit.span.start, edit.span.stop),
        "step": frame_step(frame_rate_of(scene)),
        "frames": look.missing_frames() if look else [],
        "sound": _unless_stored(look.sound if look else None),
        "temp_track": scene.vbgm.like,
        "temp_track_sound": _unless_stored(temp_track),
    }
    with scratch_folder() as scratch:
        if _wants_anything(order):
            _save_copy(scratch / BLEND_COPY)
        if look and order["frames"]:
            # Even with no movies to read, this finds a mistake in the options before a long render.
            checked = {"movies": look.movies, "markers": look.fields["markers"]}
            yield from ask_helper(python, job | checked, scratch)
            order["frames"] = look.missing_frames()
        if _wants_anything(order):
            command = [*background_command(_WORKER), str(Path(__file__).parent)]
            yield from ask_worker(command, order, scratch)
        return (yield from ask_helper(python, job | (look.fields if look else {}), scratch))


def _python() -> str:
    installed = installation()
    if not (installed.is_outside_sandbox or Path(installed.python).is_file()):
        raise ScoringError(
            f"vbgm is no longer at {installed.python}; run 'vbgm install blender' again"
        )
    if installed.remote and not bpy.app.online_access:
        raise ScoringError(
            f"The server {installed.server} is another machine;"
            " tick Allow Online Access in Preferences > System > Network"
        )
    return installed.python


def _store() -> Path:
    """Blender removes this with the extension. It shows the user's footage, so it is private."""
    store = Path(bpy.utils.extension_path_user(__package__, create=True), "store")
    store.mkdir(0o700, exist_ok=True)
    return store


def _temp_track_file(scene: Any, store: Path) -> Path:
    strip = scene.sequence_editor.strips.get(scene.vbgm.like)
    if not (strip and strip.type == "SOUND" and strip.sound):
        raise ScoringError(
            f'The temp track "{scene.vbgm.like}" is not a sound strip outside any meta strip;'
            " choose it again, or clear it"
        )
    clip = read_temp_track(strip)
    return sound_file(store, [clip], clip.span, frame_rate_of(scene))


def _unless_stored(path: Path | None) -> str | None:
    return str(path) if path and not path.exists() else None


def _wants_anything(order: Json) -> bool:
    return any(order[name] for name in ("frames", "sound", "temp_track_sound"))


def _save_copy(path: Path) -> None:
    try:
        bpy.ops.wm.save_as_mainfile(
            filepath=str(path), copy=True, relative_remap=True, compress=False
        )
    except RuntimeError as error:
        raise ScoringError(f"Could not save a copy of the file to render. {error}") from error
