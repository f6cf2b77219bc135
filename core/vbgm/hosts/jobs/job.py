"""What a host asks for, and what it is told of the takes.

The job is a JSON object:

    folder, name     where the takes go, as for ``vbgm score``
    server           "HOST:PORT"; left out, a local server is found or started
    formats          as in the proto's Job
    options          {name: value}, as `vbgm.inputs.option_values` reads them; "auto" resets one.
                     With a `cue` they are those of ``vbgm revise``: only what is to change
    markers          [{"seconds", "name", "end_seconds"?}, ...], on this job's picture. They give
                     the hits and scenes, in place of those of earlier markers. With no list,
                     those follow their shots
    cue              a cue file to revise. With a picture, it is refitted to that
    range_seconds    [start, end]: the cue's bars that overlap it get the `range_action`,
                     which is "redo" (the default), "lock" or "unlock"
    whole_panel      with a redo: the options are all that a panel shows. Those that can hold for
                     some bars alone do so, where they differ from the cue's; `control` goes to
                     the whole cue, and the rest are ignored
    new_take         with a cue: compose everything again that is not locked

and its picture is one of:

    video            a video file, with `segments`, the stretches of it that the host shows:
                     [{"source_start_seconds", "seconds", "rate"}, ...]
    timeline         {"duration_seconds", "frame_rate", "cut_seconds"}, with `frames`,
                     [{"seconds", "path"}, ...], and a `sound` file if there is one. If those
                     files are in a `store` (see `store`), they are analysed only once

The answer is {"takes": [take, ...]}; `answers` describes a take. A job with `movies`
(see `movies`) only has its options checked and their frames read, and gives no takes.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from vbgm.client import Client
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.files import read_cue
from vbgm.cue.marker import Marker
from vbgm.cue.names import with_known_names
from vbgm.cue.options import OPTION_NAMED, OPTIONS, fields_that_redo
from vbgm.cue.score import Cue
from vbgm.cue.segments import Segment, retime
from vbgm.exporting.destination import Destination
from vbgm.hosts.jobs.answers import Json, described
from vbgm.hosts.jobs.store import check_stored, stored_analysis
from vbgm.inputs.briefs import with_markers
from vbgm.inputs.markers.marker import hits_and_scenes
from vbgm.inputs.option_values import Automatic, Values, read_values
from vbgm.inputs.requests import Request, revise_request, score_request
from vbgm.job import Picture
from vbgm.media.file import HostEdit, HostFrames, MediaFile
from vbgm.support.errors import InputError, choose
from vbgm.support.progress import Progress
from vbgm.vision.cache import remembered_analysis

# The option of ``vbgm revise`` that each action on a range stands for.
_RANGE_OPTIONS = {"redo": "bars", "lock": "lock", "unlock": "unlock"}


def do_job(job: Json, client: Client, progress: Progress) -> Json:
    """Have the server do it, put the takes in their folder, and describe them."""
    cue = read_cue(Path(job["cue"])) if job.get("cue") else None
    values = read_values(job.get("options") or {}, "revise" if cue else "score")
    values["formats"] = tuple(job.get("formats", ()))
    if cue and "range_seconds" in job:
        action = choose("action", job.get("range_action", "redo"), _RANGE_OPTIONS)
        values[_RANGE_OPTIONS[action]] = _bars_in(cue, *job["range_seconds"])
    marked, scenes = job.get("markers") is not None, tuple[Scene, ...]()
    if marked:
        values["hits"], scenes = hits_and_scenes(Marker(**each) for each in job["markers"])
    sight = _check_names(values, scenes, cue.brief if cue else Brief(), client)
    if "movies" in job:
        from vbgm.hosts.jobs.movies import read_movies

        read_movies(job["movies"], progress)
        return {"takes": []}
    if "store" in job and isinstance(values.get("like"), Path):
        check_stored(Path(job["store"]), [values["like"]])
    if cue and job.get("new_take"):
        values["parts"] = cue.sheet.instruments

    tracks = values.get("audio_track", cue.brief.audio_tracks if cue else ())
    picture = _picture(job, () if tracks is Automatic else tracks, client, progress, sight=sight)
    if cue and job.get("whole_panel"):
        request = _redo_from_panel(cue, values)
    else:
        request = revise_request(cue, values, picture) if cue else score_request(picture, values)
    if marked and (brief := request.job.brief):
        brief = with_markers(brief, brief.hits, scenes)
        placed = replace(request.job.placed, marked_scenes=True)
        request = replace(request, job=replace(request.job, brief=brief, placed=placed))
    destination = Destination(Path(job["folder"]).absolute(), job["name"])
    return {"takes": [described(take) for take in request.deliver(client, destination, progress)]}


def _redo_from_panel(cue: Cue, values: Values) -> Request:
    """Redo some bars with a panel's options.

    An option that is the same as the whole cue's takes back what an earlier redo set in those
    bars. Scenes that came from markers are left as they are.
    """
    local = {name: value for name, value in values.items() if not OPTION_NAMED[name].field}
    for option in OPTIONS:
        if option.name in values and option.field in fields_that_redo("scene"):
            value, own = values[option.name], getattr(cue.brief, option.field)
            if value is Automatic:
                same = True
            elif option.kind == "tempo":
                same = len(set(value)) > 1 or value[0] == own
            else:
                same = set(value) == set(own) if option.kind == "names" else value == own
            local[option.name] = Automatic if same else value
    local |= {name: values[name] for name in values.keys() & {"control"}}
    unmarked = with_markers(cue.brief, cue.brief.hits, ())
    request = revise_request(replace(cue, brief=unmarked), local)
    assert request.job.brief
    marked = [scene for scene in cue.brief.scenes if scene.from_marker]
    brief = with_markers(request.job.brief, cue.brief.hits, marked)
    return replace(request, job=replace(request.job, cue=cue, brief=brief))


def _check_names(values: Values, scenes: Sequence[Scene], earlier: Brief, client: Client) -> bool:
    """Find a typing mistake before a long video is analysed. Returns whether that takes sight."""
    names = {
        name: None if values[name] is Automatic else values[name]
        for name in ("model", "genre", "mood", "instruments", "key", "chords", "prompt", "sight")
        if name in values
    }
    brief = Brief(model=earlier.model, scenes=tuple(scenes)).with_given(**names)
    server = client.describe()
    models = {model.name: model for model in server.models}
    model = models[choose("model", brief.model, models)]
    with_known_names(brief, model.instruments, model.genres)
    return server.sight and earlier.with_given(**names).needs_sight


def _picture(
    job: Json, audio_tracks: tuple[int, ...], client: Client, progress: Progress, *, sight: bool
) -> Picture | None:
    if "timeline" in job:
        frames = ((frame["seconds"], Path(frame["path"]).read_bytes()) for frame in job["frames"])
        sound = MediaFile.at(Path(job["sound"])) if job.get("sound") else None
        edit = HostFrames(HostEdit(**job["timeline"]), frames, sound)
        if "store" not in job:
            return edit
        return stored_analysis(
            job, edit, partial(client.analyse, edit, progress, sight=sight), sight=sight
        )
    if "video" not in job:
        return None
    video = replace(MediaFile.at(Path(job["video"])), audio_tracks=audio_tracks)
    analysis = remembered_analysis(
        video, partial(client.analyse, video, progress, sight=sight), sight=sight
    )
    return retime(analysis, [Segment(**each) for each in job["segments"]])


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
