"""Runs in a second Blender, on a copy of the file, so it is free to change any setting."""

import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from . import strips
from .edit import runs_of, small_percentage
from .errors import ScoringError
from .jobs import ANSWER_FILE, BLEND_COPY, FRAME_PATTERN, ORDER_FILE, Json, frame_file
from .versions import frames_of, move, write_jpegs

# The rate that the server listens for speech at, and one that keeps a temp track's cymbals.
SPEECH_RATE_HZ, MUSIC_RATE_HZ = 16_000, 44_100
# For scene strips. Denoised and this small, a few samples show the motion as well as thousands.
RENDER_SAMPLES = 4
# A mixdown writes 8 s of sound at a time; one whose file has not grown for this long has failed.
STALL_SECONDS = 120


def main(folder: Path) -> None:
    """Do the order in a scratch folder (see `jobs`), and answer with any problem."""
    order, problem = json.loads((folder / ORDER_FILE).read_bytes()), ""
    tasks = [_capture] * bool(order["frames"] or order["sound"])
    try:
        for task in tasks + [_mix_temp_track] * bool(order["temp_track_sound"]):
            copy = str(folder / BLEND_COPY)
            bpy.ops.wm.open_mainfile(filepath=copy, load_ui=False, use_scripts=False)
            scene = bpy.data.scenes[order["scene"], None]
            # Inside a meta strip, Blender renders that strip alone.
            scene.sequence_editor.display_stack(None)
            with bpy.context.temp_override(
                scene=scene, sequencer_scene=scene, view_layer=scene.view_layers[0]
            ):
                task(scene, order, folder)
    except (ScoringError, OSError) as error:
        problem = str(error)
    (folder / ANSWER_FILE).write_text(json.dumps(problem))


def _capture(scene: Any, order: Json, folder: Path) -> None:
    span, editor = range(*order["span"]), scene.sequence_editor
    _remove_music()
    if temp_track := editor.strips.get(order["temp_track"]):
        editor.strips.remove(temp_track)
    _check_media(list(strips.playing_in(editor, span)), span)
    _make_small(scene)
    targets = dict(order["frames"])
    for run in runs_of(targets, order["step"]):
        _set_range(scene, run)
        bpy.ops.render.render(animation=True, scene=scene.name)
        for frame in run:
            _keep(frame_file(folder, frame), Path(targets[frame]))
    if order["sound"]:
        _set_range(scene, span)
        _keep(_mix_down(folder / "sound.wav", SPEECH_RATE_HZ), Path(order["sound"]))


def _mix_temp_track(scene: Any, order: Json, folder: Path) -> None:
    """The strip alone, between its handles, whether or not the user has it muted."""
    editor = scene.sequence_editor
    scene.animation_data_clear()
    for each in editor.strips:
        each.mute = each.name != order["temp_track"]
    strip = editor.strips[order["temp_track"]]
    _check_media([strip], frames_of(strip))
    # Blender mixes nothing before frame 0.
    move(strip, max(-frames_of(strip).start, 0))
    editor.channels[strip.channel].mute = False
    strip.volume = scene.audio_volume = 1
    _set_range(scene, frames_of(strip))
    _keep(_mix_down(folder / "temp.wav", MUSIC_RATE_HZ), Path(order["temp_track_sound"]))


def _set_range(scene: Any, frames: range) -> None:
    scene.frame_start, scene.frame_end, scene.frame_step = frames[0], frames[-1], frames.step


def _keep(made: Path, target: Path) -> None:
    """A new file in the store is trusted, so it is never there in part, even after a power cut."""
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    with made.open("rb") as source, partial.open("wb") as copy:
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy.fileno())
    partial.replace(target)


def _remove_music() -> None:
    """From every scene, since a scene strip plays another's sound. Muting can be animated away."""
    for scene in bpy.data.scenes:
        if editor := scene.sequence_editor:
            for strip in [each for each in editor.strips_all if strips.is_music(each)]:
                (strip.parent_meta() or editor).strips.remove(strip)


def _check_media(playing: list[Any], span: range) -> None:
    """Blender would render a missing file as black or silence, and say nothing."""
    for strip in playing:
        for path in sorted(strips.files_needed(strip, span)):
            if not path.is_file():
                raise ScoringError(
                    f'The strip "{strip.name}" is missing its file {path}.'
                    " Use File > External Data > Find Missing Files, or mute the strip"
                )


def _make_small(scene: Any) -> None:
    for each in bpy.data.scenes:
        render = each.render
        # Changing the resolution itself would crop the edit.
        render.resolution_percentage = small_percentage(render.resolution_x, render.resolution_y)
        # The compositor's File Output nodes would write small frames over the user's own.
        render.use_compositing = render.use_render_cache = False
        each.eevee.taa_render_samples = RENDER_SAMPLES
        if render.engine == "CYCLES":
            each.cycles.samples = RENDER_SAMPLES
    render = scene.render
    write_jpegs(render)
    render.filepath = f"//{FRAME_PATTERN}"
    render.image_settings.color_mode = "RGB"
    render.image_settings.quality = 90
    render.image_settings.color_management = "FOLLOW_SCENE"
    render.use_sequencer = render.use_file_extension = True
    render.use_border = render.use_stamp = render.use_multiview = render.use_placeholder = False
    # AgX washes out the colour that the mood is read from. A studio's own colour configuration
    # may have no Standard.
    with suppress(TypeError):
        scene.view_settings.view_transform = "Standard"


def _mix_down(path: Path, rate_hz: int) -> Path:
    path.touch()
    bpy.ops.sound.mixdown(
        filepath=str(path),
        relative_path=False,
        container="WAV",
        codec="PCM",
        format="S16",
        channels="MONO",
        mixrate=rate_hz,
    )
    # Blender 5.2 returns at once and mixes in a thread, which it would cut short on leaving.
    while not _is_whole_wav(path):
        if time.time() - path.stat().st_mtime > STALL_SECONDS:
            raise ScoringError("Blender could not mix the sound; check Render > Render Audio")
        time.sleep(0.1)
    return path


def _is_whole_wav(path: Path) -> bool:
    """The size in the header is the last thing to be written."""
    with path.open("rb") as file:
        return int.from_bytes(file.read(8)[4:], "little") == path.stat().st_size - 8
