"""What ``score``, ``revise`` and ``export`` ask for, in any interface."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.options import fields_that_redo
from vbgm.cue.placed import Placed
from vbgm.cue.score import Cue
from vbgm.exporting.destination import Destination, deliver
from vbgm.inputs.briefs import Changes, bar_count, chosen_markers, read_changes
from vbgm.inputs.markers.times import Clock
from vbgm.inputs.option_values import Values
from vbgm.inputs.pictures import Given, given_picture
from vbgm.job import UNTITLED, Engine, Job, Picture, Take, default_formats, known_formats
from vbgm.media.file import HostFrames, MediaFile
from vbgm.media.timelines.names import TIMELINE_FORMATS, is_timeline
from vbgm.media.timelines.timeline import Timeline
from vbgm.revision.bar_spans import played_bars, relocked, with_scene_on
from vbgm.support.errors import InputError, choose
from vbgm.support.progress import Progress, no_progress

# A length in bars is in seconds only once the tempo is known.
_LENGTH_TO_COME = Analysis(1.0)


@dataclass(frozen=True)
class Request:
    """A job, and what the user is told of the files that went into it."""

    job: Job
    remarks: Sequence[str] = ()

    def deliver(
        self, engine: Engine, destination: Destination, progress: Progress
    ) -> Iterator[Take]:
        """Do the job, and put each take in its place."""
        for take in deliver(engine, self.job, destination, progress):
            yield replace(take, summary="\n".join([*self.remarks, take.summary]))


def engine_for(server: str | None) -> Engine:
    """The server that the user named, or this process."""
    if server:
        from vbgm.client import Client

        return Client(server)
    from vbgm import pipeline

    return pipeline


def fetch_sight(job: Job, values: Values, progress: Progress = no_progress) -> None:
    """Fetch sight's model, if this process is about to score a video with it for the first time."""
    needed = job.brief and job.brief.needs_sight and isinstance(job.picture, MediaFile | Timeline)
    if needed and "server" not in values:
        from vbgm.vision.sight.installation import fetch_if_possible

        fetch_if_possible(progress)


def score_request(picture: Picture | Path | None, values: Values) -> Request:
    """Score a picture, the path of a video or a timeline, or the ``duration`` among the values."""
    if (picture is None) == ("duration" not in values):
        raise InputError("give either a video or a duration")
    if "video" in values and not (isinstance(picture, Path) and is_timeline(picture)):
        raise InputError("score takes --video only with a timeline, as a render of that")
    given = (
        given_picture([picture, *values.get("video", ())])
        if isinstance(picture, Path)
        else Given(picture)
    )
    changes = _changes(given, values, Brief(), _clock(given, values))
    picture, brief = _with_length(given.picture, Brief().with_given(**changes.fields), values)
    job = Job(brief, picture, takes=values.get("takes", 1), **_output(given, values))
    return Request(job, changes.remarks)


def revise_request(cue: Cue, values: Values, picture: Picture | None = None) -> Request:
    """Revise a cue. The picture is the ``video`` among the values, unless a host gives another."""
    if "video" in values and "duration" in values:
        raise InputError("give either --video or --duration")
    given = given_picture(values["video"]) if "video" in values else Given(picture)
    picture = given.picture
    parts, remarks = values.get("parts", ()), list[str]()
    if "notes" in values:
        from vbgm.inputs.tunes.files import read_music
        from vbgm.revision.edits.cue import with_edits

        edited = read_music(values["notes"], values.get("musescore"))
        cue, remarks = with_edits(cue, edited, values["notes"])
    lock, unlock, bars = (_numbers(cue, values, name) for name in ("lock", "unlock", "bars"))
    if lock or unlock:
        names = [choose("part", name, cue.sheet.instruments) for name in parts]
        lock_bars, unlock_bars = played_bars(cue.sheet, lock), played_bars(cue.sheet, unlock)
        cue = relocked(cue, lock=lock_bars, unlock=unlock_bars, parts=names)
        parts = parts if bars else ()

    recut = picture is not None and not bars
    changes = _changes(given, values, cue.brief, _clock(given, values, cue), recut=recut)
    fields, brief = changes.fields, replace(cue.brief, seed=None)
    if bars:
        own = {n: fields.pop(n) for n in fields_that_redo("scene") if n in fields}
        if "tempo_bpm" in own and not fields["tempo_range_bpm"]:
            del fields["tempo_range_bpm"]
        brief = brief.with_given(scenes=fields.pop("scenes", brief.scenes))
        brief = with_scene_on(brief, cue.sheet, played_bars(cue.sheet, bars), own)
        # A level is no reason to compose anything again.
        bars = () if own.keys() == {"gain_db"} and not parts and "seed" not in values else bars
    elif not (picture or parts) and fields.keys() <= {"seed"} and "duration" not in values:
        # With nothing else asked for, a revision is a new take on the same plan.
        bookkeeping = bool(lock or unlock or "notes" in values)
        if not bookkeeping or "seed" in values or "takes" in values:
            parts = cue.sheet.instruments
    placed = Placed(
        hits=bool(values.keys() & {"hit", "hits"}),
        marked_scenes=isinstance(values.get("hits"), Path),
        last_scenes=len(changes.typed_scenes) if recut else 0,
        start="start_seconds" in fields,
        end="end_seconds" in fields,
        timeline=given.timeline is not None,
    )
    picture, brief = _with_length(picture, brief.with_given(**fields), values)
    job = Job(
        brief,
        picture,
        cue,
        takes=values.get("takes", 1),
        bars=bars,
        parts=parts,
        placed=placed,
        **_output(given, values),
    )
    return Request(job, [*remarks, *changes.remarks])


def export_request(cue: Cue, values: Values) -> Request:
    """Write a cue in more formats."""
    given = given_picture(values.get("video", ()), cue.rhythm.duration_seconds)
    output = _output(given, values)
    if "video" in output["formats"] and not given.picture:
        raise InputError("the format video needs --video")
    if "replace_audio" in values:
        changes = read_changes({"replace_audio": values["replace_audio"]}, cue.brief, Clock())
        cue = replace(cue, brief=cue.brief.with_given(**changes.fields))
    return Request(Job(cue=cue, picture=given.picture, **output))


def destination_for(source: Path | None, values: Values, *, cue: bool) -> Destination:
    """Where the takes of a video, or of a `cue` file, go."""
    folder, force = values.get("output"), values.get("force", False)
    if source and cue:
        destination = Destination.for_cue(source, folder, force=force)
    else:
        destination = Destination(folder or Path(), source.stem if source else UNTITLED, force)
    inputs = (value for value in values.values() if isinstance(value, Path) and value.is_file())
    return replace(destination, inputs=tuple(inputs))


def _output(given: Given, values: Values) -> dict[str, Any]:
    """The fields of a job that say what it writes."""
    formats = known_formats(values.get("formats", default_formats(given.picture, given.timeline)))
    for name in (each for each in formats if each in TIMELINE_FORMATS):
        if not isinstance(given.picture, MediaFile | Timeline):
            raise InputError(
                f"the format {name} needs the timeline or the video; give it with --video"
            )
    return {
        "formats": formats,
        "soundfont": values.get("soundfont"),
        "bit_depth": values.get("bit_depth", 16),
        "timeline": given.timeline,
        "cached": True,
    }


def _changes(
    given: Given, values: Values, brief: Brief, clock: Clock, *, recut: bool = False
) -> Changes:
    """What the options change, and the markers of a timeline in place of its last version's."""
    choice = chosen_markers(values, brief)
    if not given.timeline:
        if choice and "markers" in values and not isinstance(values.get("hits"), Path):
            raise InputError("--markers chooses among those of a timeline, or of --hits FILE")
        return read_changes(values, brief, clock, recut=recut)
    from vbgm.inputs.timelines.directions import directions_of

    if "audio_track" in values and given.picture is given.timeline:
        raise InputError("--audio-track is for a video; in a timeline, mute tracks in your editor")
    hits, scenes, line = directions_of(given.timeline, choice)
    kept = replace(
        brief,
        hits=tuple(hit for hit in brief.hits if not hit.from_timeline),
        scenes=(*scenes, *(scene for scene in brief.scenes if not scene.from_timeline)),
    )
    changes = read_changes(values, kept, clock, recut=recut)
    others = changes.fields.get("hits", kept.hits) or ()
    changes.fields["hits"] = (*(hit for hit in others if hit not in hits), *hits)
    changes.fields.setdefault("scenes", kept.scenes)
    changes.remarks[:0] = [line, *given.remarks]
    return changes


def _numbers(cue: Cue, values: Values, name: str) -> tuple[int, ...]:
    first = cue.sheet.tempo_map.lead_in_bars + 1
    numbers = values.get(name, ())
    return tuple(range(first, first + len(cue.sheet.bars)) if numbers == "all" else numbers)


def _with_length(
    picture: Picture | None, brief: Brief, values: Values
) -> tuple[Picture | None, Brief]:
    if "duration" not in values:
        return picture, replace(brief, bar_count=None) if picture else brief
    length = values["duration"]
    if (bars := bar_count(length)) is not None:
        return _LENGTH_TO_COME, replace(brief, bar_count=bars)
    seconds = Clock().seconds(length) if isinstance(length, str) else float(length)
    return Analysis(seconds), replace(brief, bar_count=None)


def _clock(given: Given, values: Values, cue: Cue | None = None) -> Clock:
    """How to read the user's times on this picture. It also finds out early whether it is one."""
    stated = values.get("start_timecode", cue.brief.start_timecode if cue else None)
    start, picture = stated if isinstance(stated, str) else None, given.picture
    if timeline := given.timeline:
        return Clock(
            float(timeline.frame_rate), timeline.duration_seconds, start, timeline.timecode
        )
    assert not isinstance(picture, Timeline)
    if isinstance(picture, MediaFile):
        from vbgm.media.source import probe

        header = probe(picture)
        return Clock(header.frame_rate, header.duration_seconds, start, header.timecode)
    if isinstance(picture, HostFrames):
        return Clock(picture.timeline.frame_rate, picture.timeline.duration_seconds, start)
    if analysis := picture or (cue.rhythm if cue else None):
        return Clock(analysis.frame_rate, analysis.duration_seconds, start, analysis.timecode)
    return Clock(start_timecode=start)
