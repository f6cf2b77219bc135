"""A host's store: a folder of small frames and sound, each named after all that decides it.

Since a name always stands for the same content, the same names give the same rhythm, which is kept
in vbgm's cache. Anything in the store can be made again.
"""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from vbgm.cue.analysis import Analysis
from vbgm.hosts.jobs.analyses import kept_analysis
from vbgm.hosts.jobs.answers import Json
from vbgm.support import cache

# About an hour of picture.
MAX_STORE_BYTES = 2 * 10**9


def stored_analysis(job: Json, analyse: Callable[[], Analysis]) -> Analysis:
    """The rhythm of a job's timeline, which is analysed only the first time."""
    store = Path(job["store"])

    def first_time() -> Analysis:
        analysis, like = analyse(), job.get("options", {}).get("like")
        files = [job.get("sound"), like, *(frame["path"] for frame in job["frames"])]
        make_room(store, {Path(each) for each in files if each}, MAX_STORE_BYTES)
        return analysis

    inputs = json.dumps([job.get(name) for name in ("timeline", "frames", "sound")])
    return kept_analysis(store / cache.digest(inputs), first_time)


def make_room(store: Path, used: Collection[Path], limit_bytes: int) -> None:
    """Remove the files that have gone unused for longest, until the rest are within the limit."""
    total, others = 0, []
    for path in store.iterdir():
        # Another Blender may be clearing the same store.
        with suppress(FileNotFoundError):
            status = path.stat()
            total += status.st_size
            if path in used:
                os.utime(path)
            else:
                others.append((status.st_mtime, status.st_size, path))
    for _, size, path in sorted(others):
        if total <= limit_bytes:
            break
        with suppress(OSError):
            path.unlink()
        total -= size
