import os
import subprocess
import sys
from pathlib import Path

import pytest

from exporting.notation.cues import BEAT, make_cue
from vbgm.cue.files import cue_to_json


@pytest.fixture
def folder(tmp_path):
    """The user's folder, with one cue in it."""
    (tmp_path / "work").mkdir()
    cue = make_cue({"piano": [(0, BEAT, 60)], "drums": [(BEAT, BEAT, 38)]})
    (tmp_path / "work" / "tune.cue.json").write_bytes(cue_to_json(cue))
    return tmp_path / "work"


@pytest.fixture
def run(folder, server):
    def command(*arguments, program="vbgm-musescore", **environment):
        # The test's own server stands where the command looks for the local one.
        port = {"VBGM_PORT": server.address.rpartition(":")[2]}
        return subprocess.run(
            [Path(sys.executable).with_name(program), *arguments],
            cwd=folder,
            env=os.environ | port | environment,
            capture_output=True,
            text=True,
        )

    return command
