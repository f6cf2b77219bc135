"""Time the Blender extension on a two-minute 1080p edit of movies, beside a bare decode of them.

    python -m benchmarks.blender CLIP BPY_PYTHON

The clip should have sound and 900 frames. It is made into four 1080p30 H.264 files, which are cut
into 24 strips with their sound. BPY_PYTHON has the bpy module; see ``.ci/blender.sh``. A server is
started beforehand, and its CPU time is counted. It needs Linux. Run it on an idle machine.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from .serving import local_server
from .speed import frames_of, make_video, timed

_INSIDE = Path(__file__).with_name("blender_edit.py")
# That script uses every frame of this many copies of the video. It can be imported only in Blender.
_COPIES = 4


def measure(python: str, video: Path, sound: Path) -> dict[str, list[float]]:
    """By button, the seconds on the clock and of CPU."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        settings = {"BLENDER_USER_RESOURCES": name, "VBGM_CACHE": str(home / "cache")}
        with mock.patch.dict(os.environ, settings), local_server(home) as (server, address):
            install = ["install", "blender", "--to", name, "--server", address]
            for command in (
                [sys.executable, "-m", "vbgm", *install],
                [python, str(_INSIDE), str(video), str(sound), str(server)],
            ):
                subprocess.run(command, cwd=home, check=True, stdout=subprocess.DEVNULL)
        return dict(json.loads((home / "times.json").read_bytes()))


def main(clip: Path, python: str) -> None:
    """Print a line for each button."""
    with tempfile.TemporaryDirectory() as folder:
        video = make_video(clip, Path(folder, "movie.mp4"), 1080, 30)
        decode = _COPIES * timed(lambda: sum(1 for _ in frames_of(video)), 3)
        print(f"A bare decode of the edit's movies: {decode:.1f} s", flush=True)
        for button, (clock, cpu) in measure(python, video, clip).items():
            print(f"{button}: {clock:.1f} s, {clock / decode:.2f} times that; {cpu:.1f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2])
