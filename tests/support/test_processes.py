import os
import subprocess
import sys
import threading
import time
from functools import partial
from itertools import islice

import pytest

from processes import failing_from, own_process, wait_until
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


def results_with(second, count=5, progress=no_progress):
    """The second piece is always a helper's."""
    return processes.shared(partial(own_process, second), count, progress)


@pytest.mark.parametrize("count", [2, 5, 300])
def test_results_come_in_order_from_two_processes(count):
    numbers, workers = zip(*results_with(int, count), strict=True)
    assert numbers == tuple(range(count))
    assert workers[0] == os.getpid()
    assert len(set(workers)) == 2


@pytest.mark.parametrize(
    ("second", "error", "words"),
    [
        (partial(check_range, "it", 2, 0, 1), InputError, "from 0 to 1"),
        (partial(os._exit, 1), OSError, "was ended"),
    ],
)
def test_results_come_up_to_a_helpers_failure(second, error, words):
    results = results_with(second)
    assert next(results)[0] == 0
    with pytest.raises(error, match=words):
        next(results)


def test_a_failure_here_comes_after_the_result_that_a_helper_still_owes():
    results = processes.shared(partial(failing_from, 2), 5, no_progress)
    assert list(islice(results, 2)) == [0, 1]
    with pytest.raises(InputError, match="not 2"):
        next(results)


def test_a_helper_that_is_slow_is_given_no_more(tmp_path):
    last_is_begun = tmp_path / "begun"

    def progress(stage, number):
        if (stage, number) == ("Piece", 4):
            last_is_begun.touch()

    results = results_with(partial(wait_until, last_is_begun.exists), progress=progress)
    assert [worker == os.getpid() for _, worker in results] == [True, False, True, True, True]


@pytest.mark.parametrize("when", ["Piece", "Composing"])
def test_stopping_ends_a_busy_helper_and_frees_its_core(when, monkeypatch):
    helpers, start = [], subprocess.Popen

    def started(*arguments, **options):
        helpers.append(start(*arguments, **options))
        return helpers[-1]

    def progress(stage, number):
        if stage == when and number:
            raise InterruptedError

    monkeypatch.setattr(subprocess, "Popen", started)
    with pytest.raises(InterruptedError):
        list(results_with(partial(time.sleep, 600), progress=progress))
    assert helpers[0].poll() is not None
    assert len({process for _, process in results_with(int)}) == 2


def test_closing_the_results_ends_the_helper():
    results = results_with(int)
    _, (_, helper) = islice(results, 2)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)


def test_a_script_with_no_main_guard_is_run_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import vbgm\nprint('run')\nvbgm.score(duration=20, takes=3, seed=0, output='out')"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"run\n", b"")
    assert len(list(tmp_path.glob("out/*.wav"))) == 3
