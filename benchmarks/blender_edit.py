"""The part of `benchmarks.blender` that runs in Blender: blender_edit.py VIDEO SOUND SERVER_PID."""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

FILES, SHOTS_IN_FILE, SHOT_FRAMES = 4, 6, 150


def build_edit(video: Path, sound: str) -> list[Any]:
    """No frame is used twice, and each shot needs a seek. Returns the movie strips."""
    scene = bpy.context.scene
    if bpy.app.version >= (5, 0):
        bpy.context.workspace.sequencer_scene = scene
    scene.render.fps, scene.frame_end = 30, FILES * SHOTS_IN_FILE * SHOT_FRAMES
    editor, movies = scene.sequence_editor_create(), []
    files = [shutil.copy(video, Path(f"{number}.mp4").absolute()) for number in range(FILES)]
    for shot in range(FILES * SHOTS_IN_FILE):
        start = 1 + shot * SHOT_FRAMES
        first = start - (shot // FILES + 2 * (shot % FILES)) % SHOTS_IN_FILE * SHOT_FRAMES
        movies.append(editor.strips.new_movie("Shot", str(files[shot % FILES]), 9, first))
        for channel, strip in enumerate([editor.strips.new_sound("", sound, 8, first), movies[-1]]):
            strip.frame_final_start, strip.frame_final_end = start, start + SHOT_FRAMES
            strip.channel = channel + 1
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("edit.blend").absolute()))
    return movies


def timed(button: Callable[[], set[str]], server: str) -> list[float]:
    """Seconds on the clock, and of CPU in this process, its children and the server."""

    def now() -> list[float]:
        ticks = Path("/proc", server, "stat").read_text().rpartition(")")[2].split()[11:15]
        cpu = sum(os.times()[:4]) + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return [time.perf_counter(), cpu]

    before = now()
    assert button() == {"FINISHED"}
    return [end - start for start, end in zip(before, now(), strict=True)]


def main(video: str, sound: str, server: str) -> None:
    """Write the times in times.json."""
    archive = str(Path("vbgm-blender.zip").absolute())
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    movies, buttons = build_edit(Path(video), sound), bpy.ops.vbgm
    times = {
        "Score Edit": timed(buttons.score, server),
        "New Take": timed(buttons.new_take, server),
    }
    if "refit" in dir(buttons):
        movies[10].frame_final_start += 12
        movies[9].frame_final_end += 12
        times["Refit, after a cut moves by 12 frames"] = timed(buttons.refit, server)
    Path("times.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
