"""A DAW's job: one of `vbgm.hosts.jobs.job`, with ``"daw": true``, one take, and these too.

    tune_item    {"metre": [3, 4], "notes"}, timed in quarter notes from a bar line
    like_item    {"path", "source_start_seconds", "seconds", "rate", "semitones"}

With a `cue`, times are the project's, but for the markers':

    parts            {part: [{"start_seconds", "end_seconds", "step_seconds", "notes", "events"}]},
                     the items on the track of each part that still has one
    start_seconds    where the picture starts. `video` is there only if that has changed
    markers_changed  whether the markers are other than the cue's
    selection        {"action": "redo", "lock" or "unlock", "range_seconds"?, "parts"?}

A note is [start, end, pitch, velocity, channel, muted], and an event [seconds, hex, flags].
The take's "tracks" are what to put in the items, in seconds from the picture's start:

    [{"name", "title", "notes", "events",
      "is_new"       the earlier cue had no such part
      "replaces"     the items that it stands for, counted from 1
      "same"         they hold it already, and can stay}, ...]

A part that was dropped is there with no notes. A revised take has "moved_seconds": how far the
picture is from where the music was.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from vbgm.client import Client
from vbgm.cue.files import CUE_SUFFIX, cue_to_json, read_cue
from vbgm.cue.parts import title_of
from vbgm.cue.score import Cue, Track
from vbgm.exporting.midi import channels_of
from vbgm.exporting.report import summary
from vbgm.hosts.jobs.answers import Json
from vbgm.hosts.jobs.daw.contents import Carrier, own_events, usual_channel
from vbgm.hosts.jobs.daw.items import Item, Parts, edited_notes, on_cue_time, played_notes
from vbgm.hosts.jobs.daw.material import write_temp_track, write_tune
from vbgm.hosts.jobs.job import do_job
from vbgm.revision.edits.cue import with_notes
from vbgm.support.errors import InputError
from vbgm.support.progress import Progress

# Music that is closer than this to the picture is on it.
_ON_PICTURE_SECONDS = 0.001


def do_daw_job(job: Json, client: Client, progress: Progress) -> Json:
    """Score or revise, and say what to put in the project."""
    with TemporaryDirectory(prefix="vbgm-") as name:
        scratch = Path(name)
        try:
            job = job | {"options": _with_material(job, scratch)}
            if "cue" in job:
                return {"takes": [_revised(job, scratch, client, progress)]}
            (take,) = do_job(job, client, progress)["takes"]
        except InputError as error:
            raise InputError(str(error).replace(f"{scratch}{os.sep}", "")) from error
    cue = _cue_of(take)
    return {"takes": [take | {"tracks": [_new_part(cue, track) for track in cue.score.tracks]}]}


def _with_material(job: Json, scratch: Path) -> Json:
    """The files are named for the messages that tell of them."""
    options = dict(job.get("options") or {})
    if "tune_item" in job:
        options["tune"] = scratch / "the MIDI item"
        write_tune(job["tune_item"], options["tune"])
    if "like_item" in job:
        options["like"] = scratch / "the audio item"
        write_temp_track(job["like_item"], options["like"])
    return options


def _revised(job: Json, scratch: Path, client: Client, progress: Progress) -> Json:
    """Take the user's edits, then follow the picture and the markers, then act on the selection."""
    old, start, recut = read_cue(Path(job["cue"])), job["start_seconds"], "video" in job
    seconds = sum(segment["seconds"] for segment in job["segments"]) if recut else None
    items = {
        name: [Item.read(number, item) for number, item in enumerate(each, 1)]
        for name, each in (job["parts"] or {}).items()
    }
    origin, parts = on_cue_time(old, items, start, seconds)
    edited, remarks = with_notes(old, edited_notes(old, parts, recut=recut), "the project")
    job = job | {"cue": scratch / f"edited{CUE_SUFFIX}"}
    job["cue"].write_bytes(cue_to_json(edited))

    if selection := job.get("selection"):
        if recut or job["markers_changed"]:
            first = job | {"folder": scratch, "name": "fitted", "formats": (), "options": {}}
            (fitted,) = do_job(first, client, progress)["takes"]
            remarks.append(fitted["summary"].removeprefix(summary(_cue_of(fitted))).strip())
            job["cue"] = fitted["files"][CUE_SUFFIX]
        job = _on_selection(job, selection, start if recut else origin)
    (take,) = do_job(job, client, progress)["takes"]

    moved = 0.0 if abs(start - origin) < _ON_PICTURE_SECONDS else start - origin
    tracks = _revised_parts(edited, _cue_of(take), parts, in_place=not (recut or moved))
    lines = "\n".join([*remarks, take["summary"]])
    return dict(take, summary=lines, tracks=tracks, moved_seconds=moved)


def _on_selection(job: Json, selection: Json, origin_seconds: float) -> Json:
    """The job for the selection alone, on a cue that fits its picture."""
    cue, options = read_cue(Path(job["cue"])), dict(job["options"])
    job = {name: job[name] for name in ("cue", "folder", "name", "formats")}
    if "parts" in selection:
        options["parts"] = [name for name in selection["parts"] if name in cue.sheet.instruments]
        if not options["parts"]:
            raise InputError(
                "the selected tracks' parts are no longer in the music; name them under Instruments"
            )
    if "range_seconds" in selection:
        job["range_seconds"] = [each - origin_seconds for each in selection["range_seconds"]]
    elif selection["action"] != "redo":
        job["range_seconds"] = [0, cue.rhythm.duration_seconds]
    else:
        options.setdefault("parts", cue.sheet.instruments)
    return job | {"options": options, "range_action": selection["action"]}


def _cue_of(take: Json) -> Cue:
    return read_cue(Path(take["files"][CUE_SUFFIX]))


def _new_part(cue: Cue, track: Track) -> Json:
    channel = channels_of(cue.score)[track.name]
    notes, events = played_notes(cue, track, channel), own_events(cue, track, channel)
    return _part(track.name, notes=notes, events=events, is_new=True)


def _part(name: str, **contents: object) -> Json:
    return {
        "name": name,
        "title": title_of(name),
        "notes": [],
        "events": [],
        "replaces": [],
    } | contents


def _revised_parts(old: Cue, new: Cue, parts: Parts, *, in_place: bool) -> list[Json]:
    carrier, earlier = Carrier(old, new), {track.name: track for track in old.score.tracks}
    numbers = {name: [item.number for item in items] for name, items in parts.items()}
    revised = []
    for track in new.score.tracks:
        if not (before := earlier.pop(track.name, None)):
            revised.append(_new_part(new, track))
        elif track.name in parts:
            items = parts[track.name]
            channel = usual_channel(items, channels_of(new.score)[track.name])
            then = played_notes(old, before), own_events(old, before, channel)
            now = played_notes(new, track), own_events(new, track, channel)
            part = _part(
                track.name,
                notes=carrier.notes(track, items, channel),
                events=carrier.events(before, track, items, channel),
                replaces=numbers[track.name],
                same=in_place and then == now,
            )
            revised.append(part)
    return revised + [_part(name, replaces=numbers[name]) for name in earlier if name in parts]
