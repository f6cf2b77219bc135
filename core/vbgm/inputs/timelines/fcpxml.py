"""Final Cut Pro's FCPXML. A clip has its own time, in which what is connected to it is placed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import Element

from vbgm.cue.marker import Marker
from vbgm.inputs.timelines.content import (
    Content,
    Reading,
    Slot,
    Span,
    factor_of,
    marker_at,
    product,
    steady,
)
from vbgm.media.timelines.fcpxml import (
    CLIPS,
    is_music,
    locations_of,
    projects_in,
    stem_ids,
    time_of,
)
from vbgm.media.timelines.timeline import Clip, Corners, Framing, Size, Timeline
from vbgm.support.errors import InputError
from vbgm.support.timecode import exact_rate, timecode_of

_Clock = Callable[[float], float]
"""From a clip's own time to that of what holds it."""

_Layers = list[tuple[int, Content]]
"""Each with its lane. Higher lanes cover lower ones, whichever clips they are connected to."""

# Final Cut plays a clip frame for frame if its rate is this near the project's, as 25 is to 23.976.
_CONFORMED_WITHIN = 0.05
# A transition states no start. In Final Cut's exports, its own time starts at one hour.
_TRANSITION_START_SECONDS = 3600.0
# For a sequence that states no format.
_USUAL_RATE = Fraction(25)
_UNSHOWN = {
    "adjust-crop": "Crop",
    "adjust-corners": "Distort",
    "adjust-stabilization": "Stabilization",
    "filter-video-mask": "Mask",
}


def read_fcpxml(root: Element) -> list[Timeline]:
    """Each project."""
    reader = _Reader(root)
    locations = frozenset(url for asset in root.iter("asset") for url in locations_of(asset))
    return [replace(reader.timeline(each), locations=locations) for each in projects_in(root)]


class _Reader:
    def __init__(self, root: Element) -> None:
        self._reading, self._stems = Reading(), stem_ids(root)
        self._resources = {each.get("id"): each for each in root.iterfind("resources/*")}
        self._rate, self._size = _USUAL_RATE, (1920, 1080)
        self._nesting = 0

    def timeline(self, project: Element) -> Timeline:
        """A project as the edit."""
        (sequence, *_), reading = project.iterfind("sequence"), self._reading
        form = self._resources.get(sequence.get("format"), Element("format"))
        frame, start = time_of(form, "frameDuration"), _seconds(sequence, "tcStart")
        self._rate = exact_rate(float(1 / frame)) if frame else _USUAL_RATE
        size: Size = (int(form.get("width", 0)), int(form.get("height", 0)))
        self._size = size if min(size) > 0 else self._size
        content = _stacked(self._story(sequence.findall("spine/*"), -start))
        if not self._stems:
            content.add(Content(end_seconds=_seconds(sequence, "duration")))
        drop = sequence.get("tcFormat") == "DF"
        timecode = timecode_of(max(round(start * self._rate), 0), self._rate, drop=drop)
        square = form.get("paspH") == form.get("paspV")
        return reading.timeline(
            project.get("name"), content, self._rate, timecode, size if square else None
        )

    def _story(self, items: list[Element], zero_seconds: float, lane: int = 0) -> _Layers:
        """Clips that follow one another. Their offsets count from `zero_seconds`."""
        layers: _Layers = []
        items = [each for each in items if each.tag in (*CLIPS, "audition", "transition")]
        seconds = zero_seconds + (_seconds(items[0], "offset") if items else 0)
        for index, item in enumerate(items):
            seconds = zero_seconds + _seconds(item, "offset") if item.get("offset") else seconds
            if item.tag == "transition":
                layers.append((lane, self._transition(item, seconds)))
                continue
            end = seconds + self._length(item)
            head, tail = (
                _transition_span(items[at], zero_seconds, edit) if 0 <= at < len(items) else None
                for at, edit in ((index - 1, seconds), (index + 1, end))
            )
            following = [e for e in items[index + 2 : index + 3] if e.get("enabled") != "0"]
            covered = any(each.tag not in ("gap", "title") for each in following)
            layers += self._clip(
                item, Slot(seconds, end, head=head, tail=tail, covered=covered), lane
            )
            seconds = end
        return layers

    def _transition(self, item: Element, seconds: float) -> Content:
        if (
            item.get("name", "Cross Dissolve") != "Cross Dissolve"
            and item.find("filter-video") is not None
        ):
            self._reading.cannot_show("transition", item.get("name"))
        markers = _markers(item)
        late = any(marker.seconds >= _TRANSITION_START_SECONDS for marker in markers)
        times = steady(seconds, _TRANSITION_START_SECONDS * late)
        slot = Slot(seconds, seconds + _seconds(item, "duration"), times)
        return Content(markers=self._reading.place(Content(markers=markers), slot).markers)

    def _length(self, item: Element) -> float:
        clip = _chosen(item)
        stated = clip if clip.get("duration") else self._resources.get(clip.get("ref"), clip)
        return _seconds(stated, "duration")

    def _clip(self, item: Element, slot: Slot, lane: int) -> _Layers:
        """A clip in its slot, and all that is connected to it."""
        clip, reading = _chosen(item), self._reading
        asset = self._resources.get(clip.get("ref")) if clip.tag == "asset-clip" else None
        first = _seconds(clip if asset is None or clip.get("start") else asset, "start")
        pace = self._pace(clip)

        def outer(own_seconds: float) -> float:
            return slot.start_seconds + (own_seconds - first) * pace

        plain = slot._replace(times=steady(slot.start_seconds, first, 1 / pace))
        own = Content(end_seconds=slot.end_seconds)
        if clip.get("enabled") != "0":
            points = clip.findall("timeMap/timept")
            times = tuple(
                (outer(_seconds(each, "time")), _seconds(each, "value")) for each in points
            )
            slot = plain._replace(times=times) if len(dict(times)) > 1 else plain
            inner, enabled = self._content(clip), clip.get("srcEnable", "all")
            seen = inner.only(picture=enabled != "audio", sound=False)
            heard = inner.only(picture=False, sound=enabled != "video" and _is_heard(clip))
            if seen.pictures:
                own.add(reading.place(seen, self._with_look(clip, slot, outer)))
            if clip.get("audioDuration"):
                start = outer(_seconds(clip, "audioStart"))
                end = start + _seconds(clip, "audioDuration")
                slot = slot._replace(start_seconds=start, end_seconds=end, head=None, tail=None)
            gain = _levels(clip.find("adjust-volume"), slot, outer)
            own.add(reading.place(heard, slot._replace(gain=gain)))
            if not seen.pictures and clip.tag in ("clip", "sync-clip"):
                own.markers = reading.place(Content(markers=inner.markers), plain).markers
            own.markers += reading.place(Content(markers=_markers(clip)), plain).markers
        layers = [(lane, own)]
        for child in clip:
            if int(child.get("lane", 0)) and child.tag in (*CLIPS, "audition", "spine"):
                layers += self._connected(child, outer(_seconds(child, "offset")), lane)
            elif child.tag == "caption":
                reading.cannot_show("captions")
        return layers

    def _connected(self, item: Element, seconds: float, parent_lane: int) -> _Layers:
        lane = parent_lane + int(item.get("lane", 0))
        if item.tag == "spine":
            layers = self._story(list(item), seconds, lane)
        else:
            layers = self._clip(item, Slot(seconds, seconds + self._length(item)), lane)
        if not is_music(item, self._stems):
            return layers
        if not self._nesting:
            self._reading.markers_on_music += _stacked(layers).markers
        return []

    def _content(self, clip: Element) -> Content:
        """What a clip plays, in its own time before any change of speed."""
        name, resource = clip.get("name", ""), self._resources.get(clip.get("ref"))
        if clip.tag in ("clip", "sync-clip"):
            return self._reading.nested(clip, name, lambda: self._contained(clip))
        if clip.tag == "gap" or clip.get("ref") in self._stems:
            return Content()
        if resource is not None and resource.tag == "media":
            return self._compound(clip, resource)
        if resource is None or resource.tag != "asset":
            if clip.tag != "audio":
                self._reading.cannot_show("title" if clip.tag == "title" else "generator", name)
            return Content([Clip(name)] * (clip.tag != "audio"))
        media = locations_of(resource) or (resource.get("name", name),)
        played = Clip(
            name or resource.get("name", ""), media, offset_seconds=-_seconds(resource, "start")
        )
        stated = {"hasVideo", "hasAudio"} & {*resource.attrib}
        seen, heard = (
            clip.tag != other and (resource.get(flag) == "1" or not stated)
            for other, flag in (("audio", "hasVideo"), ("video", "hasAudio"))
        )
        return Content([played] * seen, [played._replace(channels=_channels(clip))] * heard)

    def _contained(self, clip: Element) -> Content:
        inside = [each for each in clip if not int(each.get("lane", 0))]
        stories = [(list(each), _seconds(each, "offset")) for each in inside if each.tag == "spine"]
        return _stacked(
            [layer for each in [(inside, 0.0), *stories] for layer in self._story(*each)]
        )

    def _compound(self, clip: Element, media: Element) -> Content:
        """A compound clip's sequence, or the angles that a multicam clip has chosen."""

        def story(holder: Element) -> Content:
            def read() -> Content:
                self._nesting += 1
                layers = self._story(list(holder), 0.0)
                self._nesting -= 1
                return replace(_stacked(layers), markers=[])

            return self._reading.nested(holder, media.get("name", ""), read)

        if (spine := media.find("sequence/spine")) is not None:
            return story(spine)
        if not (angles := {each.get("angleID"): each for each in media.iter("mc-angle")}):
            raise InputError(f"the compound clip {media.get('name', '')[:40]!r} is not in the file")
        whole = Content()
        choices = {
            each.get("angleID"): each.get("srcEnable", "all") for each in clip.iterfind("mc-source")
        }
        for angle, enabled in (choices or {next(iter(angles)): "all"}).items():
            if angle in angles and enabled != "none":
                whole.add(
                    story(angles[angle]).only(picture=enabled != "audio", sound=enabled != "video")
                )
        return whole

    def _pace(self, clip: Element) -> float:
        """How long a second of its own time lasts."""
        for conform in clip.iterfind("conform-rate[@srcFrameRate]"):
            ratio = exact_rate(float(conform.attrib["srcFrameRate"].rstrip("pi"))) / self._rate
            if conform.get("scaleEnabled") != "0" and abs(ratio - 1) < _CONFORMED_WITHIN:
                return float(ratio)
        return 1.0

    def _with_look(self, clip: Element, slot: Slot, outer: _Clock) -> Slot:
        framing = Framing()
        slot = slot._replace(opacity=_levels(clip.find("adjust-blend"), slot, outer))
        for each in (child for child in clip if child.get("enabled") != "0"):
            if each.tag == "filter-video" or each.tag in _UNSHOWN:
                self._reading.cannot_show("effect", _UNSHOWN.get(each.tag) or each.get("name"))
            elif each.tag == "adjust-blend" and each.get("mode", "0").split()[0] != "0":
                slot = self._reading.blended(slot)
            elif each.tag == "adjust-transform":
                # A position is in hundredths of the frame's height.
                right, up = map(float, each.get("position", "0 0").split())
                zoom = abs(float(each.get("scale", "1 1").split()[0]))
                framing = Framing(zoom, right / 100 * self._size[1] / self._size[0], -up / 100)
                if len(each) or float(each.get("rotation", 0)):
                    self._reading.cannot_show("effect", "Transform")
        if clip.find("adjust-conform[@type='fill']") is not None:
            framing = framing._replace(zoom=framing.zoom * self._filling_zoom(clip))
        return slot._replace(framing=framing)

    def _filling_zoom(self, clip: Element) -> float:
        asset = self._resources.get(clip.get("ref"), clip)
        form = self._resources.get(clip.get("format") or asset.get("format"), clip)
        width, height = int(form.get("width", 0)), int(form.get("height", 0))
        ratio = width / height * self._size[1] / self._size[0] if width and height else 1.0
        return max(ratio, 1 / ratio)


def _stacked(layers: _Layers) -> Content:
    whole = Content()
    for lane, content in sorted(layers, key=lambda layer: layer[0]):
        whole.add(content, max(lane, 0))
    return whole


def _chosen(item: Element) -> Element:
    """An audition plays its first clip."""
    return item[0] if item.tag == "audition" and len(item) else item


def _transition_span(item: Element, zero_seconds: float, edit_seconds: float) -> Span | None:
    if item.tag != "transition":
        return None
    length = _seconds(item, "duration")
    start = (
        zero_seconds + _seconds(item, "offset") if item.get("offset") else edit_seconds - length / 2
    )
    return start, start + length


def _levels(adjustment: Element | None, slot: Slot, outer: _Clock) -> Corners:
    """An opacity or a volume, with its keyframes and fades."""
    if adjustment is None:
        return ()

    def level(text: str) -> float:
        loud = adjustment.tag == "adjust-volume"
        return factor_of(float(text.removesuffix("dB") or 0)) if loud else float(text or 1)

    keys = [
        (outer(_seconds(k, "time")), level(k.get("value", ""))) for k in adjustment.iter("keyframe")
    ]
    levels = tuple(sorted(keys)) or ((0.0, level(adjustment.get("amount", ""))),)
    for tag, edge, way in (("fadeIn", slot.start_seconds, 1), ("fadeOut", slot.end_seconds, -1)):
        for fade in adjustment.iter(tag):
            full = edge + way * _seconds(fade, "duration")
            levels = product(levels, tuple(sorted({edge: 0.0, full: 1.0}.items())))
    return levels


def _components(clip: Element) -> Iterator[Element]:
    sources = clip.iterfind("audio-channel-source")
    return (each for each in sources if "0" not in (each.get("enabled"), each.get("active")))


def _is_heard(clip: Element) -> bool:
    """What the editor has called music is no dialogue, even if it is sung."""
    role = clip.get("audioRole") or (clip.get("role", "") if clip.tag == "audio" else "")
    muted = clip.find("audio-channel-source") is not None and not [*_components(clip)]
    return not muted and role.lower().partition(".")[0] != "music"


def _channels(clip: Element) -> tuple[int, ...]:
    if clip.get("srcID", "1") != "1":
        return ()
    listed = ",".join(each.get("srcCh", "") for each in (clip, *_components(clip)))
    return tuple(sorted({max(int(each), 1) - 1 for each in listed.split(",") if each.strip()}))


def _markers(clip: Element) -> list[Marker]:
    found = []
    for each in clip:
        if each.tag in ("marker", "chapter-marker"):
            # Final Cut has a colour for each kind: plain, to do, done, and a chapter's.
            plain = {"0": "red", "1": "green"}.get(each.get("completed", ""), "blue")
            colour = plain if each.tag == "marker" else "orange"
            times = (_seconds(each, "start"), _seconds(each, "duration"))
            found += marker_at(*times, each.get("value"), each.get("note"), colour)
    return found


def _seconds(element: Element, attribute: str) -> float:
    return float(time_of(element, attribute))
