import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from listening import midi_notes
from processes import wait_until
from vbgm.cli.main import main
from vbgm.cue.files import read_cue


def vbgm(*arguments):
    return main([str(argument) for argument in arguments])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_score_writes_five_files_tells_the_seed_and_leaves_the_input_alone(clip, tmp_path, capsys):
    before = clip.read_bytes()
    assert vbgm("score", clip, "-o", tmp_path, "--genre", "ROCK") == 0
    assert names(tmp_path) == [
        "clip.cue.json",
        "clip.mid",
        "clip.png",
        "clip.scored.mp4",
        "clip.wav",
    ]
    output = capsys.readouterr().out
    assert f"seed {read_cue(tmp_path / 'clip.cue.json').brief.seed}" in output
    assert "0:02.000  cut" in output
    assert clip.read_bytes() == before


def test_a_second_run_is_the_next_take_and_only_force_overwrites(clip, tmp_path):
    for options in (["--seed", 1], ["--seed", 1], ["--seed", 2, "--force"]):
        vbgm("score", clip, "-o", tmp_path, "--formats", "mid", *options)
        if "--force" not in options:
            first = (tmp_path / "clip.mid").read_bytes()
    assert names(tmp_path) == ["clip.cue.json", "clip.mid", "clip.take2.cue.json", "clip.take2.mid"]
    assert (
        (tmp_path / "clip.take2.mid").read_bytes() == first != (tmp_path / "clip.mid").read_bytes()
    )


def test_a_users_file_with_an_outputs_name_is_kept(clip, tmp_path):
    (tmp_path / "clip.wav").write_text("location sound")
    vbgm("score", clip, "-o", tmp_path, "--formats", "wav")
    assert (tmp_path / "clip.wav").read_text() == "location sound"
    assert (tmp_path / "clip.take2.wav").exists()


def test_force_never_writes_over_the_input(tmp_path):
    from PIL import Image

    Image.new("RGB", (64, 64), "teal").save(tmp_path / "still.png")
    before = (tmp_path / "still.png").read_bytes()
    assert vbgm("score", tmp_path / "still.png", "-o", tmp_path, "--formats", "png", "--force") == 0
    assert (tmp_path / "still.png").read_bytes() == before


def test_a_later_take_sounds_the_same_as_when_it_is_exported_alone(tmp_path):
    words = "score --duration 6 --genre rock --key E --seed 1 --takes 2 --formats wav -o"
    assert main([*words.split(), str(tmp_path)]) == 0
    cue, alone = tmp_path / "music.take2.cue.json", tmp_path / "alone"
    assert main(["export", str(cue), "--formats", "wav", "-o", str(alone)]) == 0
    assert next(alone.glob("*.wav")).read_bytes() == (tmp_path / "music.take2.wav").read_bytes()


def test_takes_have_consecutive_seeds(tmp_path):
    vbgm("score", "--duration", 4, "--takes", 3, "--seed", 7, "--formats", "mid", "-o", tmp_path)
    assert [read_cue(path).brief.seed for path in sorted(tmp_path.glob("*.json"))] == [7, 8, 9]


def test_export_adds_to_its_take_and_revise_makes_the_next(clip, tmp_path):
    vbgm("score", clip, "-o", tmp_path, "--formats", "mid", "--hit", "00:00:01:06")
    assert min(abs(note.start - 1.25) for note in midi_notes(tmp_path / "clip.mid")) < 0.002
    assert vbgm("export", tmp_path / "clip.cue.json", "--formats", "video", "--video", clip) == 0
    assert vbgm("revise", tmp_path / "clip.cue.json", "--bars", "1-2", "--formats", "mid") == 0
    assert names(tmp_path) == [
        "clip.cue.json",
        "clip.mid",
        "clip.scored.mp4",
        "clip.take2.cue.json",
        "clip.take2.mid",
    ]


def test_revise_remembers_the_start_timecode_and_can_drop_the_hits(clip, server, tmp_path):
    common = ["--formats", "mid", "--server", server.address]
    vbgm("score", clip, "-o", tmp_path, "--start-timecode", "00:59:58:00", "--seed", 1, *common)
    vbgm("revise", tmp_path / "clip.cue.json", "--hit", "01:00:01:00", *common)
    vbgm("revise", tmp_path / "clip.take2.cue.json", "--hit", "none", *common)
    vbgm("revise", tmp_path / "clip.take3.cue.json", *common)
    second, third, fourth = (read_cue(tmp_path / f"clip.take{n}.cue.json") for n in (2, 3, 4))
    assert ([hit.seconds for hit in second.brief.hits], third.brief.hits) == ([3], ())
    assert (fourth.sheet.tempo_map, fourth.sheet.key) == (third.sheet.tempo_map, third.sheet.key)
    assert fourth.score != third.score


def test_force_names_the_files_that_it_leaves_from_the_old_take(tmp_path, capsys):
    vbgm("score", "--duration", 2, "-o", tmp_path, "--formats", "mid,png")
    vbgm("score", "--duration", 2, "-o", tmp_path, "--formats", "mid", "--force")
    assert capsys.readouterr().out.count("music.png is not of this take") == 1


def test_export_refuses_a_video_of_another_length(clip, tmp_path, capsys):
    vbgm("score", "--duration", 3, "-o", tmp_path, "--formats", "mid")
    assert vbgm("export", tmp_path / "music.cue.json", "--video", clip) == 1
    assert "revise --video" in capsys.readouterr().err


def test_analyze_prints_duration_and_cuts_as_json(clip, capsys):
    vbgm("analyze", clip, "--json")
    result = json.loads(capsys.readouterr().out)
    assert (result["duration"], result["cuts"]) == (6, [2, 3.5])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--genre", "polka"], "choose from acoustic, ambient"),
        (["--instruments", "piano,kazoo"], "choose from drums, bass"),
        (["--mood", "purple"], "choose from calm"),
        (["--formats", "mp3"], "choose from mid"),
        (["--control", "2"], "from 0 to 1"),
        (["--model", "nowhere"], "unknown model"),
        (["--start", "60"], "nothing is left"),
        (["--hits", "missing.csv"], "No such file"),
    ],
)
def test_a_bad_option_is_one_line_with_the_choices_and_no_file(
    options, cause, clip, tmp_path, capsys
):
    assert vbgm("score", clip, "-o", tmp_path, *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert names(tmp_path) == []


def test_bad_videos_are_each_named_and_do_not_stop_the_good_one(clip, tmp_path, capfd):
    (tmp_path / "junk.mp4").write_bytes(bytes(range(256)) * 50)
    (tmp_path / "empty.mov").touch()
    (tmp_path / "notes.txt").write_text("Dear editor,\n" * 200)
    bad = [tmp_path / name for name in ("missing.mp4", "junk.mp4", "empty.mov", "notes.txt", "")]
    assert vbgm("score", *bad, clip, "-o", tmp_path / "out", "--formats", "mid") == 1
    lines = capfd.readouterr().err.splitlines()
    assert [str(path) in line for path, line in zip(bad, lines, strict=True)] == [True] * 5
    assert names(tmp_path / "out") == ["clip.cue.json", "clip.mid"]


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_file(interrupt, example, tmp_path):
    command = [sys.executable, "-m", "vbgm", "score", example, "-o", tmp_path]
    # A shell's background jobs inherit SIGINT as ignored; a terminal's commands do not.
    as_in_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_terminal
    ) as process:
        wait_until(lambda: list(tmp_path.glob(".*/*/*.mid")))
        process.send_signal(interrupt)
        assert (process.communicate()[1], process.returncode) == ("vbgm: interrupted\n", 130)
    assert names(tmp_path) == []


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_during_an_import_has_the_same_exit_status(name, tmp_path):
    (tmp_path / "interrupted.py").write_text(
        "import signal\n"
        "from vbgm.cli.terminal import run_command\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"raise SystemExit(run_command(lambda: exec('signal.raise_signal(signal.{name})')))\n"
    )
    assert subprocess.run([sys.executable, "-m", "interrupted"], cwd=tmp_path).returncode == 130


def test_scoring_never_imports_pytorch_and_another_process_gives_the_same_bytes(clip, tmp_path):
    script = "import sys, vbgm; vbgm.score(sys.argv[1], output=sys.argv[2], seed=4);"
    script += "sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, clip, tmp_path], check=True)
    vbgm("score", clip, "-o", tmp_path, "--seed", 4, "--formats", "mid")
    assert (tmp_path / "clip.mid").read_bytes() == (tmp_path / "clip.take2.mid").read_bytes()


def test_scoring_leaves_nothing_in_the_home_folder_and_so_queues_no_telemetry(clip, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    fresh = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    fresh |= {"HOME": str(home), "VBGM_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-m", "vbgm", "score", clip, "-o", tmp_path]
    subprocess.run(command, env=fresh, check=True)
    assert names(home) == []


def test_a_model_that_lacks_a_cues_instruments_is_named_as_the_cause(tmp_path, capsys):
    vbgm("score", "--duration", 4, "--genre", "pop", "--formats", "mid", "-o", tmp_path)
    assert vbgm("revise", tmp_path / "music.cue.json", "--model", "nes") == 1
    assert "does not have this cue's instruments" in capsys.readouterr().err
