import json
import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from footage import edit, scene, write_video
from vbgm.hosts.install.blender import ZIP_NAME, install

PYTHONS = [path for path in os.environ.get("VBGM_TEST_BPY", "").split(os.pathsep) if path]
SIZE = (160, 90)


@pytest.fixture(
    scope="session",
    params=PYTHONS or [None],
    ids=lambda path: Path(path).parts[-3] if path else "no-bpy",
)
def bpy_python(request):
    if not request.param:
        pytest.skip("needs real Blender: source .ci/blender.sh, which sets VBGM_TEST_BPY")
    return request.param


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """A movie that cuts at its frame 24, another that does not, a reel of four shots of 200
    frames, 20 images, and a 1 s tone.
    """
    folder = tmp_path_factory.mktemp("media") / "rushes é 100% $HOME 'a' \"b\""
    folder.mkdir()
    write_video(folder / "two shots.mp4", edit(4, [1], speed=0, size=SIZE))
    write_video(folder / "one shot.mp4", [scene(5, SIZE)] * 96)
    write_video(folder / "reel.mp4", edit(80, [20, 40, 60], fps=10, size=SIZE), fps=30)
    for number in range(20):
        PIL.Image.fromarray(scene(7, SIZE)).save(folder / f"still{number:02}.png")
    with wave.open(str(folder / "voice.wav"), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes((8000 * np.sin(np.arange(48000) * 0.06)).astype(np.int16).tobytes())
    return folder


@pytest.fixture(scope="session")
def blender(bpy_python, media, tmp_path_factory):
    """Installs the built zip in a new Blender, and returns what a function of scenarios.py does."""

    def run(scenario, address, *arguments):
        home = tmp_path_factory.mktemp(scenario)
        install(home, address)
        for name in ("tmp", "blender"):
            (home / name).mkdir()
        script = Path(__file__).parent / "inside" / "scenarios.py"
        finished = subprocess.run(
            [bpy_python, script, home / ZIP_NAME, scenario, media, *map(str, arguments)],
            cwd=home,
            env=os.environ
            | {
                "HOME": str(home),
                "TMPDIR": str(home / "tmp"),
                "BLENDER_USER_RESOURCES": str(home / "blender"),
            },
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert (home / "result.json").exists(), finished.stdout[-3000:] + finished.stderr
        return json.loads((home / "result.json").read_text()) | {"home": home}

    return run
