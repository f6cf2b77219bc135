"""What the buttons do, from reading the scene to placing the music."""

from collections.abc import Generator
from fractions import Fraction
from pathlib import Path
from typing import Any

import bpy

from . import placing, strips
from .edit import exact_frame_rate, overlap
from .errors import ScoringError
from .installation import installation
from .jobs import BLEND_COPY, Capture, Json, formats
from .running import Progress, ask_helper, capture_picture, scratch_folder
from .settings import brief_of
from .takes import MIX, cue_of, destination, part_of, suffix_of
from .versions import background_command, content_start, frames_of

Steps = Generator[Progress, None, str]
"""Only the last step changes the project. It returns what to tell the user."""

_WORKER = """
import importlib, pathlib, sys
extension, folder = map(pathlib.Path, sys.argv[-2:])
sys.path.insert(0, str(extension.parent))
importlib.import_module(extension.name + ".worker").main(folder)
"""


def score(scene: Any, *, new_seed: bool) -> Steps:
    """Score the scene's range or its selected strips."""
    settings, span = scene.vbgm, _span_to_score(scene)
    job = _job(brief_of(settings, seed=None if new_seed else settings.seed), stems=settings.stems)
    markers = tuple((marker.frame, marker.name) for marker in scene.timeline_markers)
    capture, identity = Capture(scene.name, span, _frame_rate(scene), markers), scene.session_uid
    with scratch_folder() as folder:
        _save_copy(folder / BLEND_COPY)
        command = [*background_command(_WORKER), str(Path(__file__).parent)]
        job |= yield from capture_picture(command, capture, folder)
        take = yield from ask_helper(installation().python, job, folder)
    scene = _find_again(identity, take)
    muted = placing.add_take(scene.sequence_editor_create(), take["files"], span)
    scene.vbgm.seed, scene.vbgm.summary = take["seed"], take["summary"]
    return _saved(take) + (". Earlier music is muted" if muted else "")


def redo(scene: Any) -> Steps:
    """Compose again the bars in the preview range, or under the selected strips."""
    span = _span_to_redo(scene)
    playing = strips.playing_in(scene.sequence_editor, span)
    music = max(
        filter(strips.is_music, playing),
        key=lambda strip: len(overlap(frames_of(strip), span)),
        default=None,
    )
    if music is None:
        raise ScoringError("There is no vbgm music in that range; use Score Edit first")
    audio, start = strips.file_of(music.sound), content_start(music)
    if not (cue := cue_of(audio)).is_file():
        raise ScoringError(f"The cue {cue} is missing; put it back, or use Score Edit")
    span, rate = overlap(frames_of(music), span), _frame_rate(scene)
    # Whether it loops is a matter of the take's timing, which stays.
    changes = brief_of(scene.vbgm, seed=None)
    del changes["loop"]
    job = _job(changes, stems=bool(part_of(suffix_of(audio)))) | {
        "cue": str(cue),
        "range_seconds": [(frame - start) / rate for frame in (span.start, span.stop)],
    }
    identity = scene.session_uid
    with scratch_folder() as folder:
        take = yield from ask_helper(installation().python, job, folder)
    scene = _find_again(identity, take)
    placing.swap_take(scene.sequence_editor_create(), cue, take["files"], round(start))
    scene.vbgm.summary = take["summary"]
    return _saved(take)


def _editor(scene: Any) -> Any:
    if not scene.sequence_editor or not scene.sequence_editor.strips:
        raise ScoringError("The edit is empty; add a movie or images first")
    return scene.sequence_editor


def _span_to_score(scene: Any) -> range:
    editor, span = _editor(scene), range(scene.frame_start, scene.frame_end + 1)
    if scene.vbgm.scope == "SELECTED":
        span = strips.span_of(s for s in strips.selected(editor) if not strips.is_music(s))
        if not span:
            raise ScoringError("Select the strips to score, or choose Whole Range")
        # Blender renders nothing before frame 0.
        span = range(max(span.start, 0), span.stop)
    if not strips.has_picture(editor, span):
        raise ScoringError(
            f"There is no picture in frames {span.start} to {span.stop - 1};"
            " unmute a strip, or choose other frames"
        )
    return span


def _span_to_redo(scene: Any) -> range:
    editor = _editor(scene)
    if scene.use_preview_range:
        return range(scene.frame_preview_start, scene.frame_preview_end + 1)
    if span := strips.span_of(strips.selected(editor)):
        return span
    raise ScoringError("Set a preview range with P, or select the strips whose music to redo")


def _frame_rate(scene: Any) -> Fraction:
    return exact_frame_rate(scene.render.fps, scene.render.fps_base)


def _job(brief: Json, *, stems: bool) -> Json:
    if not Path(python := installation().python).is_file():
        raise ScoringError(f"vbgm is no longer at {python}; run 'vbgm install blender' again")
    folder, name = destination(bpy.data.filepath)
    return {
        "folder": str(folder),
        "name": name,
        "server": installation().server,
        "options": brief,
        "formats": formats(stems=stems),
    }


def _save_copy(path: Path) -> None:
    try:
        bpy.ops.wm.save_as_mainfile(
            filepath=str(path), copy=True, relative_remap=True, compress=False
        )
    except RuntimeError as error:
        raise ScoringError(f"Could not save a copy of the file to render. {error}") from error


def _find_again(session_uid: int, take: Json) -> Any:
    """The user has been free to rename the scene, or to undo, which voids references to it."""
    for scene in bpy.data.scenes:
        if scene.session_uid == session_uid:
            return scene
    raise ScoringError(f"The scene is gone; its music is in {take['files'][MIX]}")


def _saved(take: Json) -> str:
    audio = Path(take["files"][MIX])
    return f"Saved {audio.name} beside the .blend" if bpy.data.filepath else f"Saved {audio}"
