"""Making a timeline ready to be scored, or saying why it cannot be."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vbgm.inputs.timelines.files import read_timeline
from vbgm.inputs.timelines.relink import find_files, with_sources
from vbgm.media.file import MediaFile
from vbgm.media.source import probe
from vbgm.media.timelines.damage import explained
from vbgm.media.timelines.shots import edit_of
from vbgm.media.timelines.timeline import Clip, Timeline
from vbgm.support.errors import InputError, LimitError
from vbgm.support.limits import MAX_CLIPS_AT_ONCE, MAX_DURATION_DRIFT_SECONDS, check_duration

# The summary names this many titles and effects, and counts the rest.
MAX_NAMED = 12


def open_timeline(
    path: Path, video: MediaFile | None, seconds: float | None = None
) -> tuple[Timeline | MediaFile, Timeline, list[str]]:
    """What to watch, which is its render if there is a `video` of that; itself; and remarks."""
    rendered = probe(video).duration_seconds if video else None
    timeline = read_timeline(path, rendered or seconds)
    with explained(path):
        check_duration(timeline.duration_seconds)
        if not timeline.frames:
            raise InputError("the timeline is empty")
        _check_crowding(timeline.pictures)
        _check_crowding(timeline.sounds)
        files, moved = find_files(timeline)
        timeline = with_sources(timeline, files, needed=not video)
        edit = edit_of(timeline)
        if video:
            if rendered and abs(rendered - edit.duration_seconds) > MAX_DURATION_DRIFT_SECONDS:
                raise InputError(
                    f"it lasts {edit.duration_seconds:.2f} s, and {video.name} lasts"
                    f" {rendered:.2f} s; render all of the timeline, and nothing more"
                )
            return replace(video, edit=edit), timeline, []
        if not any(clip.media or clip.colour for clip in timeline.pictures):
            raise InputError(
                "it has no picture that vbgm can show; give a render of the timeline with --video"
            )
    remarks = [f"Found {moved} of its media files beside the timeline"] * bool(moved)
    if unshown := timeline.unshown:
        more = f", and {len(unshown) - MAX_NAMED} more" * (len(unshown) > MAX_NAMED)
        remarks.append(
            f"Scored without what vbgm cannot show: {', '.join(unshown[:MAX_NAMED])}{more}."
            " To include that, give a render with --video"
        )
    return timeline, timeline, remarks


def _check_crowding(clips: Sequence[Clip]) -> None:
    edges = [e for c in clips for e in ((c.start_seconds + 1e-6, 1), (c.end_seconds, -1))]
    playing = 0
    for seconds, change in sorted(edges):
        if (playing := playing + change) > MAX_CLIPS_AT_ONCE:
            raise LimitError(
                f"over {MAX_CLIPS_AT_ONCE} clips play at once at {seconds:.1f} s, the limit"
            )
