"""Time each stage beside its baseline, on 1080p30 H.264 made from a clip that you give.

    python -m benchmarks.speed CLIP [STAGE...] [--other PYTHON]

The clip should have 900 frames. It is used as it is if it is 1080p, or if no stage times its
decoding. Run it on an idle machine. Only ratios from one run mean anything.
"""

import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
import torch

from vbgm import pipeline
from vbgm.client import Client
from vbgm.composer.compose import compose
from vbgm.cue.brief import Brief
from vbgm.cue.segments import Segment, retime
from vbgm.job import Job
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.lab.network.network import MusicTransformer
from vbgm.lab.training.checkpoints import load_weights
from vbgm.media.file import MediaFile
from vbgm.models.model import load_model
from vbgm.models.tokens.columns import CHUNK_TOKENS
from vbgm.models.tokens.stream import encode
from vbgm.models.tokens.vocabulary import Conditions
from vbgm.pipeline import plan_cue
from vbgm.vision.sight.installation import is_installed
from vbgm.vision.watcher import Watcher

from .serving import local_server

FRAME_RATE, SECONDS = 30, 30
# Takes differ widely in their number of notes, so a figure is the median of this many.
SEEDS = 5
# One for each of those seeds. The orchestra takes longest to play, and jazz is among the quickest.
GENRES = ("pop", "rock", "cinematic", "jazz", "dance")
LONG = "score --duration 180 --genre rock"
WEIGHTS = Path(__file__).parent.parent / "weights/band.safetensors"


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The least time, in seconds, that `work` takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def frames_of(video: Path) -> Iterator[av.VideoFrame]:
    """A bare threaded decode."""
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from container.decode(video=0)


def make_video(clip: Path, path: Path, height: int, seconds: int) -> Path:
    """The clip's first frames, scaled up, with a camera's grain and bit rate: 10 Mb/s at 1080p."""
    size = (height * 16 // 9, height)
    grain = np.random.default_rng(0).integers(0, 6, (height * 3 // 2 + 8, size[0]), np.uint8)
    options = {"preset": "veryfast", "b": str(round(10e6 * (height / 1080) ** 2))}
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", FRAME_RATE, options)
        stream.width, stream.height = size
        for index, frame in enumerate(islice(frames_of(clip), seconds * FRAME_RATE)):
            planes = frame.reformat(*size, "yuv420p").to_ndarray()
            grainy = np.asarray(cv2.add(planes, grain[index % 8 :][: len(planes)]), np.uint8)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(grainy, format="yuv420p")))
        output.mux(stream.encode(None))
    return path


def repeated(video: Path, times: int) -> Path:
    """The video, end to end with itself."""
    path = video.with_stem(f"{video.stem}-{times}")
    with av.open(str(video)) as source, av.open(str(path), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        length = source.streams.video[0].duration or 0
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(video=0):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + turn * length, packet.dts + turn * length
                    packet.stream = stream
                    output.mux(packet)
    return path


def command(
    words: str, *paths: Path, folder: Path, python: str = sys.executable
) -> tuple[float, float]:
    """The seconds and peak megabytes of a command in a new process, with its cache in `folder`."""
    # A child's peak memory starts from its parent's, so a small process stands between.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    line = [python, "-m", "vbgm", *words.split(), *map(str, paths), "-o", str(folder)]
    seconds, kilobytes = subprocess.check_output(
        [sys.executable, "-c", watcher, *line], env=os.environ | {"VBGM_CACHE": str(folder)}
    ).split()
    return float(seconds), int(kilobytes) / 1000


def cold(words: str, *paths: Path, python: str = sys.executable) -> tuple[float, float]:
    """A `command` with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        return command(words, *paths, folder=Path(folder), python=python)


def analysis(video: Path) -> None:
    """Against a bare decode, and against Farneback flow at 360p on every frame."""
    decode = timed(lambda: sum(1 for _ in frames_of(video)), 3)
    ours = timed(lambda: pipeline.analyse(MediaFile(video, video.name)), 3)
    print(f"Analysis: {ours / decode:.2f} times a bare decode ({ours:.2f} s, {decode:.2f} s)")
    frames, watcher = list(islice(frames_of(video), 90)), Watcher()
    start = time.perf_counter()
    for index, frame in enumerate(frames):
        watcher.see(index / FRAME_RATE, frame)
    ours = time.perf_counter() - start
    cv2.setNumThreads(os.cpu_count() or 1)
    start, flow = time.perf_counter(), np.zeros((360, 640, 2), np.float32)
    greys = [frame.reformat(640, 360, "gray").to_ndarray() for frame in frames]
    for index in range(1, len(greys)):
        cv2.calcOpticalFlowFarneback(greys[index - 1], greys[index], flow, 0.5, 3, 15, 3, 5, 1.2, 0)
    print(
        f"Analysis without decoding: {(time.perf_counter() - start) / ours:.0f} times"
        " as fast as the paper's"
    )


def score(video: Path) -> None:
    """The whole command against a bare decode: cold, told the music or not, and then again."""
    ratios = []
    for seed, genre in enumerate(GENRES):
        decode = timed(lambda: sum(1 for _ in frames_of(video)))
        told, _ = cold(f"score --seed {seed} --genre {genre} --mood happy", video)
        with tempfile.TemporaryDirectory() as folder:
            runs = (f"score --seed {seed} {options}" for options in ("", "--mood happy"))
            others = [command(run, video, folder=Path(folder))[0] for run in runs]
        ratios.append(np.divide([told, *others], decode))
    rows = (
        f"with genre and mood ({', '.join(GENRES)})",
        f"with no options, {'with' if is_installed() else 'but WITHOUT'} sight",
        "again, with other options",
    )
    print(f"vbgm score, as times a bare decode ({decode:.1f} s):")
    for row, each in zip(rows, np.transpose(ratios), strict=True):
        print(f"  {row}: {np.median(each):.2f}, the median of {each.round(2)}")


def takes(video: Path) -> None:
    """Eight takes at once, against the mean of eight seeds one at a time."""
    subjects = {"the clip": ("score --genre rock", [video]), "3 minutes": (LONG, [])}
    for what, (start, paths) in subjects.items():
        for how, words in (("default outputs", start), ("MIDI", f"{start} --formats mid")):
            one = np.mean([cold(f"{words} --seed {seed}", *paths)[0] for seed in range(8)])
            eight, _ = cold(f"{words} --seed 0 --takes 8", *paths)
            print(f"8 takes of {what}, {how}: {eight / one:.2f} times one ({one:.1f} s)")


def redo(video: Path) -> None:
    """Four bars of three minutes again, with the WAV, against making the whole."""
    times = []
    for seed in range(SEEDS):
        with tempfile.TemporaryDirectory() as name:
            options, folder = f"--seed {seed} --formats mid,wav", Path(name)
            whole, _ = command(f"{LONG} {options}", folder=folder)
            (cue,) = folder.glob("*.cue.json")
            part, _ = command(f"revise --bars 41-44 {options}", cue, folder=folder)
            times.append((part / whole, part))
    share, seconds = np.median(times, axis=0)
    print(f"Four bars again: {share:.0%} of making the whole ({seconds:.1f} s)")


def composing(video: Path) -> None:
    """Against PyTorch reading the whole prefix for each token, estimated from ten prefixes."""
    model, weights = load_model("band"), load_weights(WEIGHTS)
    rhythm = retime(pipeline.analyse(MediaFile.at(video)), [Segment(0, SECONDS)] * 6)
    sheet = plan_cue(rhythm, Brief(), model, seed=0)
    ours = timed(lambda: compose(sheet, model, Brief(seed=0)))
    bars = cue_piece(pipeline.score(rhythm, Brief(seed=0)), model.vocabulary).bars
    rows = torch.tensor(
        [[*encode(model.vocabulary, Conditions(None, 120, False), sheet.bars, bars)]]
    )
    network = MusicTransformer(weights.architecture).eval()
    lengths = (
        np.linspace(CHUNK_TOKENS, rows.shape[1], 10).astype(int) // CHUNK_TOKENS * CHUNK_TOKENS
    )
    with torch.no_grad():
        each = [timed(lambda n=n: network(rows[:, :n]), 2) for n in lengths]  # type: ignore[misc]
    faster = np.mean(each) * rows.shape[1] / ours
    print(f"Composing 3 minutes: {faster:.0f} times as fast as the paper's ({ours:.1f} s)")


def take(video: Path) -> None:
    """A new take with audio from a warm server, against the music's own length."""
    rhythm = retime(pipeline.analyse(MediaFile.at(video)), [Segment(0, SECONDS)] * 2)
    with local_server(video.parent) as (_, address):
        client = Client(address)

        def one(seed: int) -> float:
            job = Job(Brief(seed=seed), rhythm, formats=("mid", "wav"))
            return timed(lambda: list(client.run(job, video.parent)))

        times = [one(seed) for seed in range(6)][1:]
    print(
        f"A new take of 60 s: {60 / np.median(times):.0f} times real time (median of {len(times)})"
    )


def length(video: Path) -> None:
    """4K, and an hour against six minutes. The hour needs 11 GB in the temporary folder."""
    _, megabytes = cold("score --seed 0", make_video(video, video.with_stem("4k"), 2160, 2))
    print(f"4K: peak {megabytes:.0f} MB", flush=True)
    (short, _), (long, megabytes) = (cold("score --seed 0", repeated(video, n)) for n in (12, 120))
    print(
        f"60 minutes against 6: {long / short:.1f} times the time ({long:.0f} s);"
        f" peak {megabytes:.0f} MB"
    )


def against(other: str) -> None:
    """Three minutes of music here and in another release, each the mean of eight seeds."""
    for words in (f"{LONG} --formats mid", "score --duration 180 --model nes --formats mid,wav"):
        runs = [f"{words} --seed {seed}" for seed in range(8)]
        times = [[cold(run, python=each)[0] for each in (sys.executable, other)] for run in runs]
        ours, theirs = np.mean(times, axis=0)
        print(f"{words}: {theirs / ours:.1f} times as fast as the other release ({ours:.1f} s)")


def main() -> None:
    """Print a line or two for each stage."""
    every = (analysis, score, takes, redo, composing, take, length)
    stages = {stage.__name__: stage for stage in every}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("stages", nargs="*", default=list(stages), help=", ".join(stages))
    parser.add_argument("--other", metavar="PYTHON", help="one that has another release installed")
    options = parser.parse_args()
    # An installed vbgm has its bytecode. Without that, every command would compile it again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        subject = Path(scratch, "clip.mp4")
        with av.open(str(options.clip)) as probe:
            ready = probe.streams.video[0].height == 1080
        if ready or {"analysis", "score", "takes", "length"}.isdisjoint(options.stages):
            subject.symlink_to(options.clip.absolute())
        else:
            make_video(options.clip, subject, 1080, SECONDS)
        for name in options.stages:
            stages[name](subject)
            sys.stdout.flush()
    if options.other:
        against(options.other)


if __name__ == "__main__":
    main()
