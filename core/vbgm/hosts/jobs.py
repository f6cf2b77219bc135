"""What a host asks for, and what it is told of the take.

The job is a JSON object:

    folder, name     where the take goes, as for ``vbgm score``
    server           "HOST:PORT"; left out, a local server is found or started
    brief            a Brief as protobuf JSON; in a revision, only what changes
    formats          as in the proto's Job
    video            a video file, with `segments` if the host trims, speeds up or loops it:
                     [{"source_start_seconds", "seconds", "rate"}, ...]
    timeline         in place of a video: {"duration_seconds", "frame_rate", "cut_seconds"}, with
                     `frames`, [{"seconds", "path"}, ...], and a `sound` file if there is one
    markers          [{"seconds", "name", "end_seconds" of a region}, ...]: hits and scenes
    cue              a cue file to revise, in all bars that overlap `range_seconds`, [start, end]

The take is another:

    {"summary", "files": {suffix: path}, "seed", "duration_seconds",
     "bars": [{"seconds", "bpm", "numerator", "denominator"}, ...],
     "tracks": [{"name", "title", "program", "percussive",
                 "notes": [[start, end, pitch, velocity], ...]}, ...]}
"""

from pathlib import Path
from typing import Any

from google.protobuf import json_format

from vbgm.client import Client
from vbgm.cue.brief import Brief
from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.messages import revised_brief
from vbgm.cue.parts import title_of
from vbgm.cue.retiming import Segment, retime
from vbgm.cue.score import Cue
from vbgm.errors import InputError, choose
from vbgm.job import Job, Picture, Take
from vbgm.markers.marker import Marker, hits_and_scenes
from vbgm.media.file import HostFrames, MediaFile, Timeline
from vbgm.progress import Progress
from vbgm.requests.briefs import with_markers
from vbgm.takes import Destination, deliver
from vbgm.v1 import cue_pb2

Json = dict[str, Any]


def do_job(request: Json, client: Client, progress: Progress) -> Json:
    """Have the server do it, put the take in its folder, and describe that take."""
    cue = read_cue(Path(request["cue"])) if request.get("cue") else None
    changes = json_format.ParseDict(request.get("brief") or {}, cue_pb2.Brief())
    brief = revised_brief(cue.brief if cue else Brief(), changes)
    if markers := request.get("markers"):
        given = (Marker(m["seconds"], m.get("name", ""), m.get("end_seconds")) for m in markers)
        brief = with_markers(brief, *hits_and_scenes(given))
    _check_names(brief, client)
    job = Job(
        brief=brief,
        picture=_picture(request, client, progress),
        cue=cue,
        formats=tuple(request.get("formats", ())),
        bars=_bars_in(cue, *request["range_seconds"]) if cue and "range_seconds" in request else (),
    )
    (take,) = deliver(
        client, job, Destination(Path(request["folder"]).absolute(), request["name"]), progress
    )
    return _described(take)


def _check_names(brief: Brief, client: Client) -> None:
    """A typing mistake is found before a long video is analysed, not after."""
    offered = client.describe()
    models = {model.name: model for model in offered.models}
    model = models[choose("model", brief.model, models)]
    for what, words, choices in (
        ("genre", [brief.genre], model.genres),
        ("mood", [brief.mood], offered.moods),
        ("instrument", brief.instruments, model.instruments),
    ):
        for word in filter(None, words):
            choose(what, word, choices)


def _picture(request: Json, client: Client, progress: Progress) -> Picture | None:
    if "timeline" in request:
        frames = (
            (frame["seconds"], Path(frame["path"]).read_bytes()) for frame in request["frames"]
        )
        sound = MediaFile.at(Path(request["sound"])) if request.get("sound") else None
        return HostFrames(Timeline(**request["timeline"]), frames, sound)
    if "video" not in request:
        return None
    video = MediaFile.at(Path(request["video"]))
    if "segments" not in request:
        return video
    return retime(
        client.analyse(video, progress), [Segment(**each) for each in request["segments"]]
    )


def _bars_in(cue: Cue, start_seconds: float, end_seconds: float) -> tuple[int, ...]:
    tempo_map = cue.sheet.tempo_map
    edges = [*tempo_map.bar_seconds[:-1], cue.sheet.end_seconds]
    # A range that ends on a cut should not take in the bar that starts a few milliseconds earlier.
    slack = min(0.05, (end_seconds - start_seconds) / 4)
    numbers = tuple(
        bar + 1
        for bar in range(tempo_map.lead_in_bars, len(tempo_map.bars))
        if edges[bar] < end_seconds - slack and edges[bar + 1] > start_seconds + slack
    )
    if not numbers:
        raise InputError("there is no music in that range")
    return numbers


def _described(take: Take) -> Json:
    cue = read_cue(take.files[CUE_SUFFIX])
    tempo_map = cue.sheet.tempo_map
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
        "tracks": [
            {
                "name": track.name,
                "title": title_of(track.name),
                "program": track.program,
                "percussive": track.percussive,
                "notes": [
                    [
                        *(
                            round(tempo_map.seconds_at(p), 6)
                            for p in (n.onset_pulses, n.end_pulses)
                        ),
                        n.pitch,
                        n.velocity,
                    ]
                    for n in track.notes
                ],
            }
            for track in cue.score.tracks
        ],
    }
