"""The example project, in real Godot 4, playing what `--formats layers` writes."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate

from listening import RATE, level_db, read_sound
from vbgm.cli.main import main

GODOT = shutil.which("godot")
pytestmark = pytest.mark.skipif(not GODOT, reason="needs Godot 4.3 or later as godot")
EXAMPLE = Path(__file__).parents[2] / "examples" / "godot"
LOOP = 2 * RATE
# It records the demo, and presses a button in each of the loop's second, fifth and eighth turns.
RECORDER = """extends SceneTree
var capture := AudioEffectCapture.new()
var demo: Node = load("res://demo.tscn").instantiate()
var presses := {2.2: "intense", 8.2: "medium", 14.2: "stinger"}

func _initialize():
	capture.buffer_length = 60
	AudioServer.add_bus_effect(0, capture)
	root.add_child(demo)

func _process(_delta):
	var frames := capture.get_frames_available()
	for seconds in presses.keys():
		if frames > seconds * 48000:
			demo.get_node(presses[seconds]).pressed.emit()
			presses.erase(seconds)
	if frames > 17 * 48000:
		var file := FileAccess.open("res://heard.f32", FileAccess.WRITE)
		file.store_buffer(capture.get_buffer(frames).to_byte_array())
		return true
"""


def godot(project, *arguments):
    command = [GODOT, "--headless", "--path", project, *arguments]
    said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stderr
    assert "SCRIPT ERROR" not in said


@pytest.mark.parametrize(
    ("settings", "error_db"), [("the example's", -70), ("Godot's own, which compress", -30)]
)
def test_the_layers_loop_to_the_sample_and_stay_in_step(tmp_path, settings, error_db):
    project = shutil.copytree(EXAMPLE, tmp_path / "game", ignore=shutil.ignore_patterns(".godot"))
    if settings != "the example's":
        (project / "project.godot").write_text("config_version=5\n[audio]\ndriver/mix_rate=48000\n")
    music = ["--duration", "2bars", "--tempo", "240", "--genre", "pop", "--seed", "1", "--force"]
    assert main(["score", *music, "--formats", "layers", "-o", str(project)]) == 0
    (project / "record.gd").write_text(RECORDER)
    godot(project, "--import")
    godot(project, "--script", "record.gd")

    heard = np.fromfile(project / "heard.f32", np.float32)[::2]
    calm, medium, intense, stinger = (
        read_sound(project / f"music.{name}.wav")[0]
        for name in ("layer-calm", "layer-medium", "layer-intense", "stinger")
    )
    assert len(calm) == LOOP
    start = correlate(heard[: LOOP + RATE // 2], calm[: LOOP // 2], "valid").argmax()
    turns = heard[start : start + 8 * LOOP].reshape(8, LOOP)
    # Each whole turn, with its seam, is the file itself, so no sample has been gained or lost.
    for turn, layer in ((3, intense), (6, medium)):
        assert level_db(turns[turn] - layer) < level_db(layer) + error_db
        assert abs(turns[turn] - layer)[[0, 1, -2, -1]].max() < 10 ** (error_db / 20)
    # Half-way through a fade, the two layers are in phase, and their shares add up to one.
    fade = slice(LOOP // 2, LOOP // 2 + RATE // 20)
    both = np.stack([calm[fade], intense[fade]], axis=1)
    shares = np.linalg.lstsq(both, turns[1, fade])[0]
    assert shares.sum() == pytest.approx(1, abs=0.05)
    assert shares.min() > 0.05
    assert level_db(turns[1, fade] - both @ shares) < level_db(turns[1, fade]) - 25
    added = correlate(turns[7] - medium, stinger[:RATE], "valid").max()
    assert added == pytest.approx(stinger[:RATE] @ stinger[:RATE], rel=0.05)
