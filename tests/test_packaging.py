import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_all_that_users_need_and_scores_from_another_folder(clip, tmp_path):
    source = tmp_path / "source"
    for name in ("core", "plugins", "proto"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [
        "wheel",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--wheel-dir",
        tmp_path,
        source,
    ]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    (wheel,) = tmp_path.glob("vbgm-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        sizes = {info.filename: info.file_size for info in archive.infolist()}
        archive.extractall(tmp_path / "site")
    assert "vbgm/proto/v1/service.proto" in sizes
    assert "vbgm/studio/web/timeline/drawing.js" in sizes
    assert any(name.endswith(".lua") for name in sizes)
    assert not [name for name in sizes if name.endswith((".pyc", ".safetensors"))]
    assert sum(size for name, size in sizes.items() if "models/band/" in name) < 15e6

    script = "import sys, vbgm; vbgm.score(sys.argv[1], output='.'); print(vbgm.__file__)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    origin = subprocess.check_output(
        [sys.executable, "-c", script, clip], cwd=tmp_path, env=environment, text=True
    )
    assert origin.startswith(str(tmp_path / "site"))
    assert (tmp_path / "clip.scored.mp4").exists()
