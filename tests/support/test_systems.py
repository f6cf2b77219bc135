"""What Windows and macOS need of vbgm, as far as any system can show it."""

import os
import subprocess
import sys

import pytest

# macOS starts a process by forking, which `preexec_fn` forces on any system.
STARTS_PROCESSES = """
import subprocess, sys
from vbgm.client import Client
client = Client(sys.argv[1])
for _ in range(100):
    client.describe()
    subprocess.run(["true"], preexec_fn=lambda: None, check=True)
"""


def python(script, *arguments, **environment):
    fresh = {name: value for name, value in os.environ.items() if not name.startswith("GRPC_")}
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, env=fresh | environment, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
def test_a_process_can_be_started_while_a_server_is_being_called(server):
    done = python(STARTS_PROCESSES, server.address)
    assert (done.returncode, done.stderr) == (0, "")


def test_telemetry_is_off_before_a_model_is_opened_even_where_the_variable_is_ignored():
    done = python(
        "import vbgm, onnxruntime as ort; session = ort.InferenceSession\n"
        "ort.disable_telemetry_events = lambda: print('off')\n"
        "ort.InferenceSession = lambda *a, **k: print('opened') or session(*a, **k)\n"
        "from vbgm.models.model import load_model; load_model('band')"
    )
    assert done.stdout.split()[:2] == ["off", "opened"], done.stderr


@pytest.mark.parametrize(("system", "printed"), [("darwin", "ours"), ("linux", "twice twice ours")])
def test_macos_prints_no_warning_of_two_copies_of_ffmpeg(tmp_path, system, printed):
    for name in ("av", "cv2"):
        (tmp_path / f"{name}.py").write_text("import os; os.write(2, b'twice ')")
    script = f"import numpy, sys; sys.platform = {system!r}\n"
    script += "import vbgm, av, cv2; sys.stderr.write('ours')"
    assert python(script, PYTHONPATH=str(tmp_path)).stderr == printed
