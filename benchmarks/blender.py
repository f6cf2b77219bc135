"""Time the Blender extension beside an earlier release's, on a two-minute 1080p edit of movies.

    python -m benchmarks.blender CLIP OLD_CHECKOUT BPY_PYTHON

The clip should have sound and 900 frames. It is made into four 1080p30 H.264 files, which are cut
into 24 strips with their sound. BPY_PYTHON has the bpy module; see ``.ci/blender.sh``. Each release
has its own server, started beforehand, whose CPU time is counted. It needs Linux.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from .serving import local_server
from .speed import make_video

_INSIDE = Path(__file__).with_name("blender_edit.py")


def as_installed(checkout: Path, folder: Path) -> Path:
    """A folder for PYTHONPATH, with the package laid out as its wheel would be."""
    shutil.copytree(checkout / "core/vbgm", folder / "vbgm")
    shutil.copytree(checkout / "plugins", folder / "vbgm/plugins")
    return folder


def measure(checkout: Path, python: str, video: Path, sound: Path) -> dict[str, list[float]]:
    """By button, the seconds on the clock and of CPU."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        settings = {"BLENDER_USER_RESOURCES": name, "VBGM_CACHE": str(home / "cache")}
        settings["PYTHONPATH"] = str(as_installed(checkout, home / "packages"))
        with mock.patch.dict(os.environ, settings), local_server(home) as (server, address):
            install = ["install", "blender", "--to", name, "--server", address]
            for command in (
                [sys.executable, "-m", "vbgm", *install],
                [python, str(_INSIDE), str(video), str(sound), str(server)],
            ):
                subprocess.run(command, cwd=home, check=True, stdout=subprocess.DEVNULL)
        return dict(json.loads((home / "times.json").read_bytes()))


def main(clip: Path, old_checkout: Path, python: str) -> None:
    """Print a line for each button."""
    with tempfile.TemporaryDirectory() as folder:
        video = make_video(clip, Path(folder, "movie.mp4"), 1080, 30)
        new, old = (
            measure(checkout, python, video, clip)
            for checkout in (Path(__file__).parent.parent, old_checkout)
        )
    for button, (clock, cpu) in new.items():
        line = f"{button}: {clock:.1f} s, {cpu:.1f} s of CPU"
        if button in old:
            was_clock, was_cpu = old[button]
            line += f"; before {was_clock:.1f} s, {was_cpu:.1f} s of CPU"
            line += f"; {was_clock / clock:.1f} and {was_cpu / cpu:.1f} times as fast"
        print(line)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]), sys.argv[3])
