"""Runs in a second Blender, on a copy of the file, so it is free to change any setting."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from . import strips
from .edit import Layer, cut_frames
from .errors import ScoringError
from .jobs import ANSWER_FILE, BLEND_COPY, FRAME_PATTERN, ORDER_FILE, SOUND_FILE, Json
from .versions import frames_of, write_jpegs

# The size that the server asks for, on the longer side.
FRAME_PIXELS = 320
# The rate that the server listens for speech at.
SOUND_RATE_HZ = 16_000
# For scene strips. Denoised and this small, a few samples show the motion as well as thousands.
RENDER_SAMPLES = 4
# A mixdown writes 8 s of sound at a time; one whose file has not grown for this long has failed.
STALL_SECONDS = 120


def main(folder: Path) -> None:
    """Do the order in a scratch folder, and leave the frames, the sound and an answer there."""
    order = json.loads((folder / ORDER_FILE).read_bytes())
    bpy.ops.wm.open_mainfile(filepath=str(folder / BLEND_COPY), load_ui=False, use_scripts=False)
    scene = bpy.data.scenes[order["scene"], None]
    try:
        with bpy.context.temp_override(
            scene=scene, sequencer_scene=scene, view_layer=scene.view_layers[0]
        ):
            answer = _capture(scene, range(*order["frames"]), folder)
    except ScoringError as error:
        answer = {"problem": str(error)}
    (folder / ANSWER_FILE).write_text(json.dumps(answer))


def _capture(scene: Any, frames: range, folder: Path) -> Json:
    span, editor = range(frames.start, frames.stop), scene.sequence_editor
    # Inside a meta strip, Blender renders that strip alone.
    editor.display_stack(None)
    _remove_music()
    playing = list(strips.playing_in(editor, span))
    _check_media(playing, span)
    scene.frame_start, scene.frame_end, scene.frame_step = span[0], span[-1], frames.step
    _render_small(scene)

    def layers_at(frame: int) -> Iterator[Layer]:
        scene.frame_set(frame)
        return strips.layers(editor, frame, scene.render)

    boundaries = [edge for each in map(frames_of, playing) for edge in (each.start, each.stop)]
    cuts = cut_frames(span, boundaries, layers_at)
    heard = any(strip.type in ("SOUND", "SCENE") for strip in playing)
    if heard:
        _mix_down(folder / SOUND_FILE)
    return {"cut_frames": cuts, "sound": heard}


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


def _render_small(scene: Any) -> None:
    for each in bpy.data.scenes:
        render = each.render
        # Changing the resolution itself would crop the edit.
        longer = max(render.resolution_x, render.resolution_y)
        render.resolution_percentage = min(max(round(100 * FRAME_PIXELS / longer), 1), 100)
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
    bpy.ops.render.render(animation=True, scene=scene.name)


def _mix_down(path: Path) -> None:
    path.touch()
    bpy.ops.sound.mixdown(
        filepath=str(path),
        relative_path=False,
        container="WAV",
        codec="PCM",
        format="S16",
        channels="MONO",
        mixrate=SOUND_RATE_HZ,
    )
    # Blender 5.2 returns at once and mixes in a thread, which it would cut short on leaving.
    while not _is_whole_wav(path):
        if time.time() - path.stat().st_mtime > STALL_SECONDS:
            raise ScoringError("Blender could not mix the sound; check Render > Render Audio")
        time.sleep(0.1)


def _is_whole_wav(path: Path) -> bool:
    """The size in the header is the last thing to be written."""
    with path.open("rb") as file:
        return int.from_bytes(file.read(8)[4:], "little") == path.stat().st_size - 8
