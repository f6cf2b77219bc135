"""A take, as a host is told of it. All times are seconds from the picture's start.

{"summary", "files": {suffix: path}, "seed", "model", "duration_seconds",
 "bars": [{"seconds", "bpm", "numerator", "denominator"}, ...],
 "scenes": [{"start_seconds", "end_seconds", "name"}, ...],     those that have a name
 "locks": [{"start_seconds", "end_seconds", "parts"}, ...]}     no parts means every part

`vbgm.hosts.jobs.daw.job` adds the notes for a DAW.
"""

from dataclasses import asdict
from typing import Any

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.job import Take

Json = dict[str, Any]


def described(take: Take) -> Json:
    """The take, with what its cue file holds."""
    cue = read_cue(take.files[CUE_SUFFIX])
    tempo_map = cue.sheet.tempo_map
    return {
        "summary": take.summary,
        "files": {suffix: str(path) for suffix, path in take.files.items()},
        "seed": cue.brief.seed,
        "model": cue.brief.model,
        "duration_seconds": cue.rhythm.duration_seconds,
        "bars": [
            {
                "seconds": seconds,
                "bpm": bar.bpm,
                "numerator": bar.metre[0],
                "denominator": bar.metre[1],
            }
            for seconds, bar in zip(tempo_map.bar_seconds, tempo_map.bars, strict=False)
        ],
        "scenes": [
            {"start_seconds": s.start_seconds, "end_seconds": s.end_seconds, "name": s.name}
            for s in cue.sheet.scenes
            if s.name
        ],
        "locks": [asdict(lock) for lock in cue.brief.locks],
    }
