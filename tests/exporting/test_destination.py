import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from processes import wait_until
from vbgm import InputError
from vbgm.cli.terminal import run_command
from vbgm.exporting.destination import Destination, deliver, is_take_suffix, staging
from vbgm.inputs.requests import destination_for
from vbgm.job import FORMATS, Job, Take
from vbgm.support import scratch

SUFFIXES = (".cue.json", ".mid", ".stem-bass.wav", ".wav")
HOLD_A_FOLDER = """
import pathlib, sys, time
from vbgm.cli.terminal import run_command
from vbgm.exporting.destination import Destination, staging
def hold():
    with staging(Destination(pathlib.Path(), "clip")) as folder:
        (folder / "half.wav").touch()
        time.sleep(600)
sys.exit(run_command(hold))
"""


class Writer:
    """An engine whose files all hold one word."""

    def __init__(self, word, suffixes=SUFFIXES):
        self.word, self.suffixes = word, suffixes

    def run(self, job, folder, progress):
        for suffix in self.suffixes:
            (folder / f"0{suffix}").write_text(self.word)
        yield Take({suffix: folder / f"0{suffix}" for suffix in self.suffixes}, "")


def write(folder, *arguments, force=False):
    job = Job(brief=object(), picture=object())
    (take,) = deliver(Writer(*arguments), job, Destination(folder, "clip [1]", force), print)
    return take


def contents(folder):
    return {path.name.removeprefix("clip [1]"): path.read_text() for path in folder.iterdir()}


def test_every_format_has_its_suffixes():
    assert not is_take_suffix(".exe", FORMATS)
    for suffix in (".layer-calm.wav", ".stinger.wav", ".layers.json"):
        assert is_take_suffix(suffix, ["layers"])


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.EIO, "I/O error")])
@pytest.mark.parametrize("failing_move", range(2 * len(SUFFIXES)))
def test_force_that_fails_at_any_point_leaves_the_old_take_whole(
    failure, failing_move, tmp_path, monkeypatch
):
    write(tmp_path, "old")
    moves, replace = [], Path.replace

    def failing(source, target):
        # A kill could come at any of these moments.
        assert len({path.read_text() for path in tmp_path.glob("clip*")}) <= 1
        moves.append(source)
        if len(moves) == failing_move + 1:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(type(failure)):
        write(tmp_path, "new", force=True)
    assert contents(tmp_path) == dict.fromkeys(SUFFIXES, "old")


def test_force_over_a_file_that_a_player_holds_keeps_both_takes(tmp_path, monkeypatch):
    held, replace = write(tmp_path, "old").files[".wav"], Path.replace

    def as_on_windows(source, target):
        if held in (source, target):
            raise PermissionError(errno.EACCES, "in use", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert f"{held} is in use" in write(tmp_path, "new", force=True).summary
    second = {f".take2{suffix}": "new" for suffix in SUFFIXES}
    assert contents(tmp_path) == dict.fromkeys(SUFFIXES, "old") | second


def test_force_replaces_the_stems_as_a_set_and_names_what_may_be_the_users(tmp_path):
    write(tmp_path, "old")
    take = write(tmp_path, "new", (".cue.json", ".mid", ".stem-lead.wav"), force=True)
    assert contents(tmp_path) == dict.fromkeys(take.files, "new") | {".wav": "old"}
    assert take.summary.strip() == f"{tmp_path / 'clip [1].wav'} is not of this take"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, capsys):
    with pytest.raises(InputError, match="is full") as failure, staging(Destination(tmp_path, "a")):
        Path("/dev/full").write_text("music")
    assert str(tmp_path) in str(failure.value)
    assert not list(tmp_path.iterdir())
    assert run_command(lambda: Path("/dev/full").write_text("music")) == 1
    assert capsys.readouterr().err == "vbgm: the disk is full; make room, and try again\n"


def holding(folder):
    process = subprocess.Popen([sys.executable, "-c", HOLD_A_FOLDER], cwd=folder)
    wait_until(lambda: list(folder.glob(".*/half.wav")))
    return process


def test_the_next_run_clears_a_killed_runs_folder_but_not_a_live_ones(tmp_path):
    (tmp_path / ".vbgm-settings").mkdir()
    with holding(tmp_path) as process:
        write(tmp_path, "first")
        left_alone = list(tmp_path.glob(".*/half.wav"))
        process.kill()
    assert left_alone
    write(tmp_path, "second")
    assert [path.name for path in tmp_path.glob(".*")] == [".vbgm-settings"]


def test_a_closed_terminal_leaves_nothing(tmp_path):
    # The tests themselves may be running under nohup.
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with holding(tmp_path) as process:
        signal.signal(signal.SIGHUP, previous)
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


@pytest.mark.parametrize("signature", ["another machine\n", ""])
def test_a_folder_whose_lock_proves_nothing_is_kept_until_it_is_old(signature, tmp_path):
    lock = tmp_path / f".vbgm-{'0' * 16}" / ".lock"
    lock.parent.mkdir()
    lock.write_text(signature)
    write(tmp_path, "first")
    assert lock.exists()
    os.utime(lock, (0, time.time() - scratch.ABANDONED_SECONDS - 1))
    write(tmp_path, "second")
    assert not lock.parent.exists()


def test_when_the_reader_of_a_pipe_leaves_every_take_is_still_written(tmp_path):
    options = ["--duration", "2", "--takes", "3", "--formats", "mid"]
    with subprocess.Popen(
        [sys.executable, "-m", "vbgm", "score", *options],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert (process.returncode, len(list(tmp_path.glob("*.mid")))) == (0, 3)


def test_force_never_writes_over_a_file_that_the_job_was_read_from(tmp_path):
    (tune := tmp_path / "music.mid").write_text("the user's")
    destination = destination_for(
        None, {"tune": tune, "output": tmp_path, "force": True}, cue=False
    )
    job = Job(brief=object(), picture=object())
    (take,) = deliver(Writer("new"), job, destination, print)
    assert (tune.read_text(), take.files[".mid"].name) == ("the user's", "music.take2.mid")
