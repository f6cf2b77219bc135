import os
import subprocess
import sys
import threading
import time
from functools import partial
from itertools import islice

import pytest

from processes import own_process
from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.job import Job
from vbgm.support import processes
from vbgm.support.errors import InputError, check_range
from vbgm.support.progress import no_progress


@pytest.fixture(autouse=True)
def _one_spare_core(monkeypatch):
    monkeypatch.setattr(processes, "_SPARE_CORES", threading.Semaphore(1))


def test_a_take_from_a_helper_has_the_bytes_that_its_seed_and_approach_give_alone(tmp_path):
    def takes(seed, count, approach=None):
        (folder := tmp_path / str(seed)).mkdir()
        job = Job(
            Brief(seed=seed, approach=approach), Analysis(12), formats=("mid", "wav"), takes=count
        )
        return [
            {suffix: path.read_bytes() for suffix, path in take.files.items()}
            for take in pipeline.run(job, folder)
        ]

    batch = takes(0, 4)
    assert batch[3:] == takes(3, 1, approach=4)
    assert len({take[".mid"] for take in batch}) == 4


def results_with(fourth):
    return processes.shared(partial(own_process, fourth), 5, no_progress)


@pytest.mark.parametrize(
    ("fourth", "error", "words"),
    [
        (partial(check_range, "it", 2, 0, 1), InputError, "from 0 to 1"),
        (partial(os._exit, 1), OSError, "was ended"),
    ],
)
def test_results_come_in_order_from_two_processes_up_to_a_helpers_failure(fourth, error, words):
    results = results_with(fourth)
    numbers, processes = zip(*islice(results, 3), strict=True)
    assert numbers == (0, 1, 2)
    assert processes[0] == processes[2] != processes[1]
    with pytest.raises(error, match=words):
        next(results)


def test_stopping_ends_a_busy_helper_and_frees_its_core():
    results = results_with(partial(time.sleep, 600))
    _, (_, helper) = islice(results, 2)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)
    assert len({process for _, process in results_with(int)}) == 2


def test_a_script_with_no_main_guard_is_run_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import vbgm\nprint('run')\nvbgm.score(duration=20, takes=3, seed=0, output='out')"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"run\n", b"")
    assert len(list(tmp_path.glob("out/*.wav"))) == 3
