"""A host's store: a folder of small frames and sound, each named after all that decides it.

Since a name always stands for the same content, the same names give the same analysis, which is
kept in vbgm's cache. Anything in the store can be made again. A file gets the cache's seal when it
is first used, and is checked against that whenever it is used again.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from vbgm.cue.analysis import Analysis
from vbgm.hosts.jobs.answers import Json
from vbgm.media.file import HostFrames
from vbgm.support import cache
from vbgm.support.errors import InputError
from vbgm.vision.cache import remembered_analysis

# About an hour of picture.
MAX_STORE_BYTES = 2 * 10**9


def stored_analysis(
    job: Json, edit: HostFrames, ask_server: Callable[[], Analysis], *, sight: bool
) -> Analysis:
    """The analysis of a job's timeline, which is sent to the server only the first time."""
    store = Path(job["store"])

    def first_time() -> Analysis:
        like = job.get("options", {}).get("like")
        files = [job.get("sound"), like, *(frame["path"] for frame in job["frames"])]
        used = {Path(each) for each in files if each}
        check_stored(store, used)
        analysis = ask_server()
        cache.make_room(store.iterdir(), MAX_STORE_BYTES, used)
        return analysis

    names = cache.digest(json.dumps([job["frames"], job.get("sound")]))
    return remembered_analysis(replace(edit, content_id=names), first_time, sight=sight)


def check_stored(store: Path, paths: Iterable[Path]) -> None:
    """Seal the store's new files. Damaged ones are removed, so that the host makes them again."""
    damaged = []
    for path in paths:
        if path.parent != store or cache.unsealed(path):
            continue
        if _is_as_written(content := path.read_bytes()):
            with path.open("ab") as file:
                file.write(cache.seal(content, path.name))
        else:
            path.unlink()
            damaged.append(path)
    if damaged:
        raise InputError(
            "some frames or sound that were kept from this edit were damaged, and have been"
            " removed; try again"
        )


def _is_as_written(content: bytes) -> bool:
    """Whether a WAV or JPEG file ends where it should, which one with a broken seal does not."""
    if content.startswith(b"RIFF"):
        return int.from_bytes(content[4:8], "little") == len(content) - 8
    return content.startswith(b"\xff\xd8") and content.endswith(b"\xff\xd9")
