"""What it costs to play, mix and write a cue's WAV file, on one core.

python -m benchmarks.rendering [GENRE...]    three minutes of each, against real time
python -m benchmarks.rendering --hour GENRE  the same notes twenty times over, for the memory

Each is the first render of a new process. Nothing is cached on disk, so that is also a machine's
first run.
"""

import os
import resource
import tempfile
import time
from argparse import ArgumentParser
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from vbgm.audio.cue_plan import plan_of
from vbgm.audio.files import write_audio
from vbgm.audio.plan import MixPlan, Passage
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.styles.style import genres
from vbgm.support.arrays import reuse_freed_memory
from vbgm.support.progress import no_progress

SECONDS = 180.0


def repeated(plan: MixPlan, times: int) -> MixPlan:
    """A plan's notes and swells, end to end."""
    starts, end = [turn * SECONDS for turn in range(times)], times * SECONDS
    channels = tuple(
        replace(
            channel,
            notes=tuple(
                note._replace(onset_seconds=note.onset_seconds + start)
                for start in starts
                for note in channel.notes
            ),
            expression=tuple(
                (at + start, value) for start in starts for at, value in channel.expression
            ),
        )
        for channel in plan.channels
    )
    whole = (Passage(0, end - 1, end),)
    return replace(plan, channels=channels, passages=whole, duration_seconds=end, end_seconds=end)


def scored(genre: str) -> MixPlan:
    """Three minutes of a genre. Only the process that calls this loads the model."""
    from vbgm import pipeline

    return plan_of(pipeline.score(Analysis(SECONDS), Brief(genre=genre, seed=0)))


def cost(plan: MixPlan) -> tuple[float, float]:
    """The CPU seconds of writing a plan, and the peak megabytes of the process."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    # As a job does, before all else.
    reuse_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        write_audio(plan, Path(folder, "cue.wav"), (), None, no_progress)
        seconds = time.process_time() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main() -> None:
    """Print a row for each genre."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("genres", nargs="*", default=genres(), metavar="GENRE")
    parser.add_argument("--hour", action="store_true")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with get_context("spawn").Pool(1, maxtasksperchild=1) as new_process:
        for genre in options.genres:
            plan = new_process.apply(scored, (genre,))
            plan = repeated(plan, 20) if options.hour else plan
            seconds, megabytes = new_process.apply(cost, (plan,))
            print(
                f"{genre:<12}{sum(len(channel.notes) for channel in plan.channels):7} notes"
                f"{plan.duration_seconds / seconds:6.0f} times real time{megabytes:6.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
