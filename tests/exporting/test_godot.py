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
# It records the demo, and presses buttons at the times that it is given.
RECORDER = """extends SceneTree
var capture := AudioEffectCapture.new()
var demo: Node = load("res://demo.tscn").instantiate()
var presses := %s

func _initialize():
	capture.buffer_length = 60
	AudioServer.add_bus_effect(0, capture)
	demo.get_node("Music").play_intro = %s
	demo.get_node("Music").layer = "%s"
	root.add_child(demo)

func _process(_delta):
	var frames := capture.get_frames_available()
	for seconds in presses.keys():
		if frames > seconds * 48000:
			demo.get_node(presses[seconds]).pressed.emit()
			presses.erase(seconds)
	if frames > %d * 48000:
		var file := FileAccess.open("res://heard.f32", FileAccess.WRITE)
		file.store_buffer(capture.get_buffer(frames).to_byte_array())
		return true
"""


def example(folder, *music):
    project = shutil.copytree(EXAMPLE, folder / "game", ignore=shutil.ignore_patterns(".godot"))
    music += ("--duration", "2bars", "--tempo", "240", "--seed", "1", "--force")
    assert main(["score", *music, "--formats", "layers", "-o", str(project)]) == 0
    return project


def recorded(project, presses, seconds, *, intro=False, layer="calm"):
    (project / "record.gd").write_text(RECORDER % (presses, str(intro).lower(), layer, seconds))
    godot(project, "--import")
    godot(project, "--script", "record.gd")
    return np.fromfile(project / "heard.f32", np.float32)[::2]


def sounds(project, *names):
    return (read_sound(project / f"music.{name}.wav")[0] for name in names)


def godot(project, *arguments):
    command = [GODOT, "--headless", "--path", project, *arguments]
    said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stderr
    assert "SCRIPT ERROR" not in said


@pytest.mark.parametrize(
    ("settings", "error_db"), [("the example's", -70), ("Godot's own, which compress", -30)]
)
def test_the_layers_loop_to_the_sample_and_stay_in_step(tmp_path, settings, error_db):
    project = example(tmp_path, "--genre", "pop")
    if settings != "the example's":
        (project / "project.godot").write_text("config_version=5\n[audio]\ndriver/mix_rate=48000\n")
    # These are in the loop's second, fifth and eighth turns.
    heard = recorded(project, {2.2: "intense", 8.2: "medium", 14.2: "stinger"}, 17)
    calm, medium, intense, stinger = sounds(
        project, "layer-calm", "layer-medium", "layer-intense", "stinger"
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


@pytest.mark.parametrize(
    ("music", "layer", "pressed", "bars"),
    [(("--genre", "acoustic"), "calm", 6.4, 3), (("--model", "nes"), "intense", 7.9, 5)],
    ids=["band", "nes, across the seam"],
)
def test_the_intro_runs_into_the_loop_and_the_outro_leaves_it_on_a_bar_line(
    tmp_path, music, layer, pressed, bars
):
    project = example(tmp_path, *music)
    heard = recorded(project, {pressed: "outro"}, 13, intro=True, layer=layer)
    intro, loop, outro = sounds(project, "intro", f"layer-{layer}", "outro")
    heard = heard[correlate(heard[: 2 * RATE], intro[:RATE], "valid").argmax() :]
    join, fade, cut = round(0.04 * RATE), round(0.02 * RATE), len(intro) + bars * RATE
    meant = np.concatenate([intro, np.tile(loop, 4)])
    meant[len(intro) - join : len(intro)] += (
        np.linspace(0, 1, join) * (loop - intro[-LOOP:])[-join:]
    )
    meant[cut : cut + fade] *= np.linspace(1, 0, fade)
    meant[cut + fade :] = 0
    meant = meant[: cut + 2 * RATE]
    meant[cut:] += outro[: 2 * RATE]
    # Not a sample is gained or lost, and there is nothing at either join but the two crossfades.
    assert abs(heard[: len(meant)] - meant)[RATE // 10 :].max() < 0.002


def test_a_win_stops_the_loop_and_plays_at_once(tmp_path):
    project = example(tmp_path, "--genre", "pop")
    heard, (win,) = recorded(project, {1.3: "win"}, 4), sounds(project, "win")
    start = correlate(heard, win[:RATE], "valid").argmax()
    assert 1.3 < start / RATE < 1.5
    alone = slice(RATE // 3, 2 * RATE)
    assert level_db(heard[start:][alone] - win[alone]) < level_db(win[alone]) - 60
