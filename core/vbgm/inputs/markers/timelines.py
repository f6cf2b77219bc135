"""What the readers of whole timelines share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vbgm.inputs.markers.marker import Marker, Markers
from vbgm.inputs.markers.times import Clock
from vbgm.support.errors import InputError

# Exports round a picture's length to frames, and its sound may outlast it a little.
_SAME_LENGTH_SECONDS = 0.2
# Added to a marker's time, so that rounding cannot put it on the wrong side of a clip's edge.
ROUNDING_SECONDS = 1e-6


@dataclass(frozen=True)
class Timeline:
    """An edit. Its markers and cuts count from its own start."""

    name: str
    start_seconds: float
    """The timecode of its first frame."""
    length_seconds: float
    markers: Sequence[Marker]
    cuts: Sequence[Marker]


def markers_of(timelines: Sequence[Timeline], source: str, clock: Clock) -> Markers:
    """The markers of the picture's timeline or, if it has none, its cuts."""
    timeline = _the_pictures(timelines, clock)
    skipped = clock.seconds_into(timeline.start_seconds, timeline.length_seconds)
    cuts = {round(cut.seconds, 6): cut for cut in reversed(timeline.cuts) if cut.seconds > skipped}
    found = timeline.markers or [replace(cut, kind="accent") for cut in cuts.values()]
    # A clip's picture and sound each carry its markers.
    markers = dict.fromkeys(
        replace(
            marker,
            seconds=round(marker.seconds - skipped, 6),
            end_seconds=marker.end_seconds and round(marker.end_seconds - skipped, 6),
        )
        for marker in sorted(found, key=lambda marker: marker.seconds)
    )
    return Markers(f"{source} {'markers' if timeline.markers else 'edits'}", tuple(markers))


def _the_pictures(timelines: Sequence[Timeline], clock: Clock) -> Timeline:
    if not timelines:
        raise InputError("it holds no timeline; export the project or sequence, not its clips")
    as_long = [
        timeline
        for timeline in timelines
        if abs(timeline.length_seconds - (clock.duration_seconds or -1)) < _SAME_LENGTH_SECONDS
    ]
    likely = as_long or timelines
    if len(likely) > 1:
        names = ", ".join(repr(timeline.name[:30]) for timeline in likely[:3])
        raise InputError(f"it holds {len(likely)} timelines, such as {names}; export only one")
    return likely[0]
