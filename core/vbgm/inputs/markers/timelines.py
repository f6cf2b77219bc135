"""A timeline as a list of markers, for a picture that is a render of it."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.marker import Marker
from vbgm.inputs.markers.marker import Markers, telling_name
from vbgm.inputs.markers.times import Clock
from vbgm.inputs.timelines.content import ROUNDING_SECONDS
from vbgm.inputs.timelines.files import the_one
from vbgm.media.timelines.names import FORMAT_TITLES
from vbgm.media.timelines.timeline import Timeline


def markers_of(timelines: Sequence[Timeline], clock: Clock) -> Markers:
    """The markers of the picture's timeline or, if it has none, its edits."""
    timeline = the_one(timelines, clock.duration_seconds)
    assert timeline.document
    start_seconds = float(timeline.start_frame / timeline.frame_rate)
    skipped = clock.seconds_into(start_seconds, timeline.duration_seconds)
    named = [replace(m, name=telling_name(m.name, m.note)) for m in timeline.markers]
    found = named or [edit for edit in _edits(timeline) if edit.seconds > skipped]
    markers = (
        replace(
            marker,
            seconds=round(marker.seconds - skipped, 6),
            end_seconds=marker.end_seconds and round(marker.end_seconds - skipped, 6),
        )
        for marker in found
    )
    title = f"{FORMAT_TITLES[timeline.document.format]} {'markers' if named else 'edits'}"
    return Markers(title, tuple(dict.fromkeys(markers)))


def _edits(timeline: Timeline) -> list[Marker]:
    """The start of each clip, but not of each change of speed in one."""
    clips = [clip.without_handles() for clip in timeline.pictures]
    starts: dict[float, Marker] = {}
    for before, clip in zip([None, *clips], clips, strict=False):
        at = clip.start_seconds
        goes_on = (
            before
            and (before.media, before.name) == (clip.media, clip.name)
            and before.speed != clip.speed
            and abs(before.source_seconds(at) - clip.source_seconds(at)) < ROUNDING_SECONDS
        )
        if not goes_on:
            starts.setdefault(round(at, 6), Marker(round(at, 6), clip.name, kind="accent"))
    return [starts[seconds] for seconds in sorted(starts)]
