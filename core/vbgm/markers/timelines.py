"""Hit points from an EDL or ``.otio`` timeline: its markers or, if it has none, its edits."""

import re
from dataclasses import replace
from typing import Any

import opentimelineio as otio

from vbgm.cue.brief import Hit
from vbgm.errors import InputError
from vbgm.markers.lists import hit_named
from vbgm.markers.times import HOUR_SECONDS, Clock

_TIMECODE = r"\d\d:\d\d:\d\d:\d\d"
_EVENT_TIMES = re.compile(rf"{_TIMECODE}[ \t]+{_TIMECODE}[ \t]+({_TIMECODE}[ \t]+{_TIMECODE})")


def parse_otio(text: str) -> list[Hit]:
    """Positions in an ``.otio`` file count from its start, whatever its start timecode is."""
    try:
        timeline = otio.adapters.read_from_string(text, "otio_json")
    except (ValueError, KeyError, otio.exceptions.OTIOError) as error:
        raise InputError(f"it is not an OpenTimelineIO file: {error}") from error
    if not isinstance(timeline, otio.schema.Timeline):
        raise InputError("it holds no single timeline")
    return [hit_named(time.to_seconds(), name) for time, name in _moments(timeline)]


def parse_edl(text: str, clock: Clock) -> list[Hit]:
    """An EDL has no frame rate, so it takes the picture's."""
    if not clock.frame_rate:
        raise InputError("an EDL needs a picture's frame rate")
    rate = round(clock.frame_rate)
    drops = bool(re.search(r"^FCM:\s*DROP|\d;\d\d\b", text, re.MULTILINE))
    # The adapter takes every timecode for non-drop, and rejects retimed clips. Only record times
    # matter here, so it is given those twice, as plain labels, and the clock then reads the labels.
    labels = _EVENT_TIMES.sub(r"\1 \1", re.sub(r"(?<=\d);(?=\d\d)", ":", text))
    try:
        timeline = otio.adapters.read_from_string(
            re.sub(r"^M2.*$", "", labels, flags=re.MULTILINE),
            "cmx_3600",
            rate=rate,
            ignore_timecode_mismatch=True,
        )
    except (ValueError, IndexError, otio.exceptions.OTIOError) as error:
        raise InputError(
            f"it cannot be read as an EDL at {clock.frame_rate:.5g} frames a second: {error}"
        ) from error

    def timecode(time: Any) -> str:
        seconds, frames = divmod(round(time.value), rate)
        whole = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{whole}{';' if drops else ':'}{frames:02}"

    clips = [
        clip
        for track in timeline.video_tracks()
        for clip in track.find_clips()
        if clip.duration().value
    ]
    edits = [(timecode(clip.source_range.start_time), _event_name(clip)) for clip in clips]
    marks = [
        (timecode(m.marked_range.start_time), m.name)
        for clip in timeline.find_clips()
        for m in clip.markers
    ]
    if not edits:
        return []
    # A timeline that starts far from the hour, as with a leader, starts with its first event.
    first = edits[0][0]
    if clock.seconds(first) - clock.seconds(f"{first[:2]}:00:00:00") > (
        clock.duration_seconds or HOUR_SECONDS
    ):
        clock = replace(clock, file_timecode=first)
    points = marks or edits
    times = clock.from_first_frame([first, *(time for time, _ in points)])[1:]
    return [
        hit_named(at, name) for at, (_, name) in zip(times, points, strict=True) if marks or at > 0
    ]


def _event_name(clip: Any) -> str:
    """DaVinci Resolve exports each marker as an event, with its name in a comment."""
    comments = " ".join(clip.metadata.get("cmx_3600", {}).get("comments", []))
    return match[1].strip() if (match := re.search(r"M:([^|]*)\|D:", comments)) else str(clip.name)


def _moments(timeline: Any) -> list[tuple[Any, str]]:
    stack = timeline.tracks
    items = [stack, *stack.find_children(descended_from_type=otio.core.Item)]
    marked = [
        (item.transformed_time(marker.marked_range.start_time, stack), marker.name)
        for item in items
        for marker in item.markers
        if item.enabled and _shown(item, marker.marked_range.start_time)
    ]
    clips = [
        clip for track in timeline.video_tracks() for clip in track.find_clips() if clip.enabled
    ]
    edits = [
        (clip.transformed_time(clip.trimmed_range().start_time, stack), clip.name) for clip in clips
    ]
    return marked or [(time, name) for time, name in edits if time.value > 0]


def _shown(item: Any, time: Any) -> bool:
    """A clip keeps the markers of the parts that were trimmed off it."""
    return not isinstance(item, otio.schema.Clip) or bool(item.trimmed_range().contains(time))
