import subprocess
from pathlib import Path

from vbgm.hosts.install.blender import ZIP_NAME, install


def test_blenders_own_validator_accepts_the_zip(bpy_python, tmp_path):
    install(tmp_path, None)
    (validator,) = Path(bpy_python).parents[1].glob("lib/*/*/bpy/*/*/*/bl_pkg/cli/blender_ext.py")
    said = subprocess.check_output([bpy_python, validator, "validate", tmp_path / ZIP_NAME])
    assert b"Success" in said
