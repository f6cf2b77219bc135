"""200 good and bad requests from 8 clients at once, with health checks among them. Linux only.

python -m benchmarks.load SHORT_CLIP
"""

import sys
import tempfile
import time
import wave
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
from grpc_health.v1 import health_pb2, health_pb2_grpc

from vbgm import pipeline
from vbgm.client import Client
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.job import Job
from vbgm.media.file import MediaFile
from vbgm.v1 import cue_pb2, service_pb2, service_pb2_grpc
from vbgm.v1.service_pb2 import Frame, Request

from .serving import local_server

REQUESTS, CLIENTS, SEEDS = 200, 8, 7


def _job(seconds: float | None = None, brief: cue_pb2.Brief | None = None) -> Request:
    rhythm = cue_pb2.Rhythm(duration_seconds=seconds) if seconds else None
    return Request(job=service_pb2.Job(brief=brief, rhythm=rhythm, formats=["mid", "wav"]))


_TIMELINE = Request(
    job=service_pb2.Job(timeline=service_pb2.Timeline(duration_seconds=5, frame_rate=24))
)
# Each with words that its refusal has to contain.
BAD = {
    "not a video": [_job(), Request(video=np.random.default_rng(0).bytes(300_000))],
    "out of order": [_TIMELINE, Request(frame=Frame(seconds=2)), Request(frame=Frame(seconds=1))],
    "must be a number": [_job(5, cue_pb2.Brief(control=float("nan")))],
    "tempo must be": [_job(5, cue_pb2.Brief(tempo_bpm=1e12))],
}


def _ask(address: str, number: int, video: bytes, expected: list[bytes]) -> str:
    """Make one request, and say how it went. Anything in capitals is a fault."""
    kind, seed = ("good", "cancel", "good", *BAD)[number % 7], number // 7 % SEEDS
    good = [_job(brief=cue_pb2.Brief(seed=seed)), Request(video=video)]
    with grpc.insecure_channel(address) as channel:
        requests = {"good": good, "cancel": [_job(600)], **BAD}[kind]
        call = service_pb2_grpc.VbgmStub(channel).Score(iter(requests))
        try:
            if kind == "cancel":
                next(response for response in call if response.progress.stage != "Waiting")
                call.cancel()
                return "cancelled"
            midi = b"".join(
                response.file.data for response in call if response.file.suffix == ".mid"
            )
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
                time.sleep(1)
                return "busy"
            return "refused with its cause" if kind in (error.details() or "") else "WRONG ERROR"
    return "right answer" if kind == "good" and midi == expected[seed] else "WRONG ANSWER"


def _resident_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 // 10**6


def main(clip: Path, scratch: Path) -> None:
    """Run the load, then fetch a ten-minute cue."""
    local = Job(Brief(seed=0, approach=1), MediaFile.at(clip), formats=("mid",), takes=SEEDS)
    expected = [take.files[".mid"].read_bytes() for take in pipeline.run(local, scratch)]
    with (
        local_server(scratch, "--queue", "5") as (pid, address),
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        health = health_pb2_grpc.HealthStub(grpc.insecure_channel(address))
        asked = [
            pool.submit(_ask, address, n, clip.read_bytes(), expected) for n in range(REQUESTS)
        ]
        delays, memory = [], []
        while not all(future.done() for future in asked):
            start = time.perf_counter()
            health.Check(health_pb2.HealthCheckRequest())
            delays.append(1000 * (time.perf_counter() - start))
            memory.append(_resident_megabytes(pid))
            time.sleep(0.05)
        print(dict(Counter(future.result() for future in asked)))
        print(
            f"Health, {len(delays)} checks:"
            f" median {np.median(delays):.1f} ms, worst {max(delays):.0f} ms"
        )
        print(
            "Median memory in each quarter, MB:",
            [int(np.median(q)) for q in np.array_split(memory, 4)],
        )
        (take,) = Client(address).run(Job(Brief(), Analysis(600), formats=("wav",)), scratch)
        with wave.open(str(take.files[".wav"])) as sound:
            print(f"A 600 s cue's WAV holds {len(sound.readframes(10**9)) / 4 / 48_000} s")
        time.sleep(1)
        print("Temporary files left:", len(list(scratch.glob("vbgm-*"))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
