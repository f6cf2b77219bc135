"""Final Cut Pro's FCPXML, and the older XML of Final Cut 7, which Premiere and Resolve export."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from vbgm.inputs.markers.entries import spanning
from vbgm.inputs.markers.marker import Marker, Markers, telling_name
from vbgm.inputs.markers.timelines import ROUNDING_SECONDS, Timeline, markers_of
from vbgm.inputs.markers.times import Clock

_CLIPS = frozenset(
    ("asset-clip", "clip", "ref-clip", "sync-clip", "mc-clip", "video", "audio", "title", "gap")
)
# Final Cut plays a clip frame for frame if its rate is this near the project's, as 25 is to 23.976.
_CONFORMED_WITHIN = 0.05
# A transition states no start. In Final Cut's exports, its own time starts at one hour.
_TRANSITION_START_SECONDS = 3600.0


def read_fcpxml(root: Element, clock: Clock) -> Markers:
    """Markers sit on clips, in each clip's own time."""
    frames = {each.get("id"): _time(each, "frameDuration") for each in root.iter("format")}
    timelines = []
    for project in root.iter("project"):
        for sequence in project.iterfind("sequence"):
            start, frame = _time(sequence, "tcStart"), frames.get(sequence.get("format"), 0.0)
            story = sequence.findall("spine/*")
            markers = [
                m
                for clip in story
                for m in _clip_markers(clip, _time(clip, "offset") - start, frame)
            ]
            cuts = [
                Marker(_time(clip, "offset") - start, clip.get("name", ""))
                for clip in story
                if clip.tag not in ("gap", "transition") and clip.get("enabled") != "0"
            ]
            length = _time(sequence, "duration")
            timelines.append(Timeline(project.get("name", ""), start, length, markers, cuts))
    return markers_of(timelines, "FCPXML", clock)


def _clip_markers(clip: Element, at_seconds: float, frame_seconds: float) -> Iterator[Marker]:
    """Those of a clip that starts at a time on the timeline, and of the clips connected to it."""
    if clip.tag == "audition" and len(clip):
        clip = clip[0]
    if clip.tag not in _CLIPS and clip.tag not in ("spine", "transition"):
        return
    start, length, pace = _time(clip, "start"), _time(clip, "duration"), 1.0
    if clip.tag == "transition" and any(
        _time(m, "start") >= _TRANSITION_START_SECONDS for m in clip
    ):
        start = _TRANSITION_START_SECONDS
    for conform in clip.iterfind("conform-rate[@srcFrameRate]"):
        rate = float(conform.attrib["srcFrameRate"].rstrip("pi"))
        ratio = (rate if rate.is_integer() else round(rate) / 1.001) * frame_seconds
        if conform.get("scaleEnabled") != "0" and abs(ratio - 1) < _CONFORMED_WITHIN:
            pace = ratio
    for child in clip:
        if child.tag not in ("marker", "chapter-marker"):
            into = (_time(child, "offset") - start) * pace
            yield from _clip_markers(child, at_seconds + into, frame_seconds)
            continue
        into = (_time(child, "start") - start) * pace
        # A clip keeps the markers of the parts that were trimmed off it.
        if 0 <= into + ROUNDING_SECONDS < length and clip.get("enabled") != "0":
            name = telling_name(child.get("value"), child.get("note"))
            yield spanning(at_seconds + into, name, _time(child, "duration"))


def _time(element: Element, attribute: str) -> float:
    """Written as ``5s`` or ``1001/30000s``."""
    count, _, unit = element.get(attribute, "0s").removesuffix("s").partition("/")
    return float(count) / float(unit or 1)


def read_xmeml(root: Element, clock: Clock) -> Markers:
    """Markers sit on the sequence or on clips, and times are frames."""
    nested = {each.get("id") for each in root.iterfind(".//clipitem/sequence")}
    timelines = [
        _sequence(sequence)
        for sequence in (*root.iterfind("sequence"), *root.iterfind(".//children/sequence"))
        if sequence.find("rate") is not None and sequence.get("id", "") not in nested
    ]
    return markers_of(timelines, "Premiere or Final Cut 7 XML", clock)


def _sequence(sequence: Element) -> Timeline:
    rate = _rate(sequence, 0.0)
    markers, cuts = [_marker(each, 0.0, rate) for each in sequence.iterfind("marker")], []
    for kind in ("video", "audio"):
        for track in filter(_enabled, sequence.iterfind(f"media/{kind}/track")):
            for clip, start, cut in _clips(track):
                own_rate = _rate(clip, rate)
                first, last = _frames(clip, "in"), _frames(clip, "out")
                markers += [
                    _marker(each, start / rate - first / own_rate, own_rate)
                    for each in clip.iterfind("marker")
                    if first <= _frames(each, "in") < last
                ]
                if kind == "video":
                    cuts.append(Marker(cut / rate, clip.findtext("name") or ""))
    start_seconds, length = (
        _frames(sequence, "timecode/frame") / rate,
        _frames(sequence, "duration"),
    )
    return Timeline(sequence.findtext("name") or "", start_seconds, length / rate, markers, cuts)


def _clips(track: Element) -> Iterator[tuple[Element, float, float]]:
    """Each clip in use, with the frames on which it first shows and on which its edit lies."""
    shows = edit = 0.0
    for item in track:
        start = _frames(item, "start")
        if item.tag == "transitionitem":
            share = {"start": 0, "end": 1}.get(
                item.findtext("alignment", "").partition("-")[0], 0.5
            )
            shows, edit = start, start + share * (_frames(item, "end") - start)
        elif item.tag in ("clipitem", "generatoritem") and _enabled(item):
            # After a transition, a clip's start is -1.
            yield (item, shows, edit) if start < 0 else (item, start, start)


def _marker(marker: Element, zero_seconds: float, rate: float) -> Marker:
    first, last = _frames(marker, "in"), _frames(marker, "out")
    name = telling_name(marker.findtext("name"), marker.findtext("comment"))
    return spanning(zero_seconds + first / rate, name, (last - first) / rate)


def _rate(element: Element, inherited: float) -> float:
    ntsc = element.findtext("rate/ntsc", "").strip().upper() == "TRUE"
    return _frames(element, "rate/timebase") / (1.001 if ntsc else 1) or inherited


def _frames(element: Element, path: str) -> float:
    return float(element.findtext(path) or 0)


def _enabled(element: Element) -> bool:
    return element.findtext("enabled", "").strip().upper() != "FALSE"
