"""The helper that speaks gRPC for hosts that cannot: a job file in, a status file out.

``status.json``, beside the job, is replaced at least once a second while the helper lives:

    {"state": "running", "stage", "fraction", "beat"}      `beat` counts the writes
    {"state": "failed", "message"}  or  {"state": "cancelled"}
    {"state": "done", "takes"}

`vbgm.hosts.jobs.job` describes the job and the takes.
Removing the job file stops the work.
"""

import json
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from vbgm.client import Client, connect
from vbgm.hosts.jobs.answers import Json
from vbgm.hosts.jobs.job import do_job
from vbgm.support.errors import InputError
from vbgm.support.files import whole_file

REPORT_SECONDS = 0.2


class _CancelledError(Exception):
    pass


def run_job_file(path: Path) -> int:
    """Do the job, and return an exit status. Whatever happens, the status file says so."""
    running: Json = {"state": "running", "stage": "Starting", "fraction": 0.0}
    clients: list[Client] = []
    finished = threading.Event()

    def cancelled() -> bool:
        return not path.exists()

    def progress(stage: str, fraction: float) -> None:
        running.update(stage=stage, fraction=fraction)
        if cancelled():
            raise _CancelledError

    def report() -> None:
        for beat in count():
            # Windows cannot replace the file while the host reads it; the next write will do.
            with suppress(OSError):
                _write_status(path, running | {"beat": beat})
            if cancelled():
                for client in clients:
                    client.close()
            if finished.wait(REPORT_SECONDS):
                return

    reporter = threading.Thread(target=report)
    reporter.start()
    status: Json = {"state": "failed", "message": "vbgm stopped unexpectedly; try again"}
    try:
        request = json.loads(path.read_bytes())
        clients.append(connect(request.get("server")))
        work = do_job
        if request.get("daw"):
            from vbgm.hosts.jobs.daw.job import do_daw_job as work
        status = {"state": "done"} | work(request, clients[0], progress)
    except (_CancelledError, KeyboardInterrupt):
        status = {"state": "cancelled"}
    except (InputError, OSError) as error:
        status = (
            {"state": "cancelled"} if cancelled() else {"state": "failed", "message": str(error)}
        )
    finally:
        finished.set()
        reporter.join()
        for _ in range(10):
            with suppress(OSError):
                _write_status(path, status)
                break
            time.sleep(REPORT_SECONDS)
    return int(status["state"] != "done")


def _write_status(job: Path, status: Json) -> None:
    with whole_file(job.with_name("status.json")) as file:
        file.write(json.dumps(status, ensure_ascii=False).encode(errors="replace"))
