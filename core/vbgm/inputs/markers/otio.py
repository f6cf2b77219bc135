"""OpenTimelineIO's JSON. Schemas' versions are ignored, as the fields read here stay the same."""

from collections.abc import Iterator
from typing import Any

from vbgm.inputs.markers.entries import spanning
from vbgm.inputs.markers.marker import Marker, Markers, telling_name
from vbgm.inputs.markers.timelines import ROUNDING_SECONDS, Timeline, markers_of
from vbgm.inputs.markers.times import Clock

Json = dict[str, Any]


def read_otio(root: Json, clock: Clock) -> Markers:
    """A timeline, or a collection that holds one."""
    return markers_of(list(_timelines(root)), "OpenTimelineIO", clock)


def _timelines(item: Json) -> Iterator[Timeline]:
    if _schema(item) != "Timeline":
        for child in item.get("children", ()):
            yield from _timelines(child)
        return
    stack = item["tracks"]
    # A timeline that was converted from an EDL keeps its first timecode as a trim before zero.
    lead = min((max(-_range(track)[0], 0) for track in stack["children"]), default=0.0)
    start = _seconds(item["global_start_time"]) if item.get("global_start_time") else lead
    markers, cuts = [], []
    for each, zero, first, last in _items(stack, -lead, 0.0, float("inf")):
        if _schema(each) == "Clip":
            cuts.append((each, Marker(first, each.get("name") or "")))
        for marker in each.get("markers") or ():
            time, length = _span(marker["marked_range"])
            name = telling_name(marker.get("name"), marker.get("comment"))
            if "cmx_3600" in (marker.get("metadata") or {}):
                markers.append(spanning(time - lead, name, length))
            elif each is stack:
                markers.append(spanning(time - _range(stack)[0], name, length))
            # A clip keeps the markers of the parts that were trimmed off it.
            elif _schema(each) == "Track" or first <= zero + time + ROUNDING_SECONDS < last:
                markers.append(spanning(zero + time, name, length))
    heard = {
        id(clip)
        for t in stack["children"]
        if t.get("kind") == "Audio"
        for clip, *_ in _items(t, 0, 0, float("inf"))
    }
    seen = [cut for clip, cut in cuts if id(clip) not in heard]
    yield Timeline(item.get("name") or "", start, _range(stack)[1], markers, seen)


def _items(
    item: Json, at: float, first: float, last: float
) -> Iterator[tuple[Json, float, float, float]]:
    """Each item in use, the time of its own zero, and the span for which it shows."""
    start, length = _range(item)
    if item.get("enabled") is False:
        return
    if _schema(item) in ("Clip", "Gap") or (item.get("source_range") and start >= 0):
        first, last = max(first, at), min(last, at + length)
    if first >= last:
        return
    yield item, at - start, first, last
    place = at - start
    for child in _children(item):
        yield from _items(child, place, first, last)
        place += _range(child)[1] if _schema(item) == "Track" else 0


def _range(item: Json) -> tuple[float, float]:
    """The start and length of the part of an item that is used."""
    if item.get("source_range"):
        return _span(item["source_range"])
    if _schema(item) == "Clip":
        media = (
            item.get("media_reference")
            or item["media_references"][item["active_media_reference_key"]]
        )
        return _span(media["available_range"])
    lengths = [_range(child)[1] for child in _children(item)]
    return 0.0, sum(lengths) if _schema(item) == "Track" else max(lengths, default=0.0)


def _children(item: Json) -> list[Json]:
    return [child for child in item.get("children", ()) if _schema(child) != "Transition"]


def _span(time_range: Json) -> tuple[float, float]:
    return _seconds(time_range["start_time"]), _seconds(time_range["duration"])


def _seconds(time: Json) -> float:
    return float(time["value"] / time["rate"])


def _schema(item: Json) -> str:
    name = str(item["OTIO_SCHEMA"]).partition(".")[0]
    return "Track" if name == "Sequence" else name
