"""A take, as a host is told of it. All times are seconds from the picture's start.

{"summary", "files": {suffix: path}, "seed", "duration_seconds",
 "bars": [{"seconds", "bpm", "numerator", "denominator"}, ...],
 "scenes": [{"start_seconds", "end_seconds", "name"}, ...],     those that have a name
 "locks": [{"start_seconds", "end_seconds", "parts"}, ...],     no parts means every part
 "sounds": {part: sound},
 "tracks": [{"name", "title", "program", "percussive", "sound",
             "notes": [[start, end, pitch, velocity], ...],
             "controls": [[seconds, number, value], ...]}, ...]}
"""

from dataclasses import asdict
from typing import Any

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.parts import title_of
from vbgm.job import Take

Json = dict[str, Any]


def described(take: Take) -> Json:
    """The take, with what its cue file holds."""
    cue = read_cue(take.files[CUE_SUFFIX])
    tempo_map = cue.sheet.tempo_map

    def at(pulses: int) -> float:
        return round(tempo_map.seconds_at(pulses), 6)

    return {
        "summary": take.summary,
        "files": {suffix: str(path) for suffix, path in take.files.items()},
        "seed": cue.brief.seed,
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
        "sounds": {track.name: track.sound for track in cue.score.tracks},
        "tracks": [
            {
                "name": track.name,
                "title": title_of(track.name),
                "program": track.program,
                "percussive": track.percussive,
                "sound": track.sound,
                "notes": [
                    [at(note.onset_pulses), at(note.end_pulses), note.pitch, note.velocity]
                    for note in track.notes
                ],
                "controls": [[at(each.pulses), each.number, each.value] for each in track.controls],
            }
            for track in cue.score.tracks
        ],
    }
