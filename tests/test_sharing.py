import os
import subprocess
import sys
import threading
import time

import pytest

from vbgm import pipeline, sharing
from vbgm.cue.brief import Brief
from vbgm.cue.rhythm import Rhythm
from vbgm.errors import InputError
from vbgm.job import Job
from vbgm.progress import no_progress


@pytest.fixture(autouse=True)
def _one_spare_core(monkeypatch):
    monkeypatch.setattr(sharing, "_SPARE_CORES", threading.Semaphore(1))


def test_a_take_from_a_helper_has_the_bytes_that_its_seed_gives_alone(tmp_path):
    def takes(seed, count):
        (folder := tmp_path / str(seed)).mkdir()
        job = Job(Brief(seed=seed), Rhythm(12), formats=("mid", "wav"), takes=count)
        return [
            {suffix: path.read_bytes() for suffix, path in take.files.items()}
            for take in pipeline.run(job, folder)
        ]

    batch = takes(0, 4)
    assert batch[3:] == takes(3, 1)
    assert len({take[".mid"] for take in batch}) == 4


def test_results_come_in_order_from_two_processes_up_to_a_helpers_error():
    def work(number, _):
        if number == 3:
            raise InputError("the fourth")
        return number, os.getpid()

    results = sharing.shared(work, 5, no_progress)
    numbers, processes = zip(*(next(results) for _ in range(3)), strict=True)
    assert numbers == (0, 1, 2)
    assert processes[0] == processes[2] != processes[1]
    with pytest.raises(InputError, match="the fourth"):
        next(results)


def test_stopping_ends_a_busy_helper_and_frees_its_core():
    def work(number, _):
        time.sleep(600 * (number > 1 and number % 2))
        return os.getpid()

    results = sharing.shared(work, 4, no_progress)
    _, helper = next(results), next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)
    assert len(set(sharing.shared(work, 2, no_progress))) == 2


def test_a_script_with_no_main_guard_is_run_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import vbgm\nprint('run')\nvbgm.score(duration=20, takes=3, seed=0, output='out')"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"run\n", b"")
    assert len(list(tmp_path.glob("out/*.wav"))) == 3
