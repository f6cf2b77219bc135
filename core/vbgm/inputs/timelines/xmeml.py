"""Final Cut 7's XML, as Premiere and Resolve export it. Its times are counts of frames."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import Element

from vbgm.cue.marker import Marker, colour_name
from vbgm.inputs.timelines.content import Content, Reading, Slot, Span, marker_at, steady
from vbgm.media.timelines.locations import is_file_name
from vbgm.media.timelines.timeline import Clip, Corners, Framing, Size, Timeline
from vbgm.media.timelines.xmeml import definitions, is_music, part_of, sequences_in
from vbgm.support.timecode import stated_frame, timecode_of

_ITEMS = ("clipitem", "generatoritem", "transitionitem")
_MATTES = ("color", "slug", "black video", "color matte", "solid color")
_PREMIERE_TICKS = 254_016_000_000


def read_xmeml(root: Element) -> list[Timeline]:
    """Each sequence that is not nested in another."""
    reader = _Reader(root)
    locations = frozenset((each.text or "").strip() for each in root.iter("pathurl"))
    return [replace(reader.timeline(each), locations=locations) for each in sequences_in(root)]


class _Reader:
    def __init__(self, root: Element) -> None:
        self._reading, self._defined = Reading(), definitions(root)

    def timeline(self, sequence: Element) -> Timeline:
        """A sequence as the edit."""
        rate, name = _rate(sequence, Fraction(0)), sequence.findtext("name")
        content = self._reading.nested(sequence, name, lambda: self._sequence(sequence, rate, True))
        content = replace(content, markers=[*content.markers, *_markers(sequence, rate)])
        written = sequence.findtext("timecode/string", "").strip()
        drop = _text(sequence, "timecode/displayformat") == "df" or ";" in written
        start = round(_number(sequence, "timecode/frame")) or stated_frame(
            written.replace(":", ";") if drop else written, rate
        )
        timecode = timecode_of(max(start, 0), rate, drop=drop)
        return self._reading.timeline(name, content, rate, timecode, _size(sequence, "format/"))

    def _sequence(self, sequence: Element, rate: Fraction, top: bool) -> Content:
        whole = Content()
        for kind in ("video", "audio"):
            for number, track in enumerate(sequence.iterfind(f"media/{kind}/track")):
                for item, slot in self._slots(track, rate):
                    stem = is_music(item, self._defined)
                    if not (_enabled(track) and _enabled(item)):
                        whole.add(Content(end_seconds=0 if stem else slot.end_seconds))
                    elif not stem:
                        whole.add(self._item(item, kind, slot, sequence, rate), number)
                    elif top:
                        marked = self._item(item, "", slot, sequence, rate)
                        self._reading.markers_on_music += marked.markers
        return whole

    def _slots(self, track: Element, rate: Fraction) -> Iterator[tuple[Element, Slot]]:
        """Beside a transition a start or an end is -1, and the transition gives it."""
        items, frame = [each for each in track if each.tag in _ITEMS], float(1 / rate)
        for index, item in enumerate(items):
            if item.tag == "transitionitem":
                name = item.findtext("effect/name", "")
                if (
                    _text(item, "effect/mediatype") == "video"
                    and "cross dissolve" not in name.lower()
                ):
                    self._reading.cannot_show("transition", name)
                continue
            start, end = (_number(item, side) * frame for side in ("start", "end"))
            before, after = (
                _transition(items[at], frame) if 0 <= at < len(items) else None
                for at in (index - 1, index + 1)
            )
            head = tail = None
            if before and (start < 0 or before[0][0] < start + frame / 2 < before[0][1]):
                head, start = before[0], before[1] if start < 0 else start
            if after and (end < 0 or after[0][0] < end - frame / 2 < after[0][1]):
                tail, end = after[0], after[1] if end < 0 else end
            length = (_number(item, "out") - _number(item, "in")) * frame
            start = end - length if start < 0 else start
            end = start + length if end < 0 else end
            joins = tail and "black" not in _text(items[index + 1], "alignment")
            yield item, Slot(start, end, head=head, tail=tail, covered=bool(joins))

    def _item(
        self, item: Element, kind: str, slot: Slot, sequence: Element, rate: Fraction
    ) -> Content:
        first = slot.head[0] if slot.head and _number(item, "start") < 0 else slot.start_seconds
        last = slot.tail[1] if slot.tail and _number(item, "end") < 0 else slot.end_seconds
        counted = _number(item, "out") - _number(item, "in")
        # Premiere's in and out points take in the transitions, and Resolve's are the edit points.
        if abs(counted - (slot.end_seconds - slot.start_seconds) * rate) < 0.5:
            first, last = slot.start_seconds, slot.end_seconds
        effects = [
            each for f in item.iterfind("filter") if _enabled(f) for each in f.iterfind("effect")
        ]
        remap = next((each for each in effects if _text(each, "effectid") == "timeremap"), None)
        # Where a clip's rate is not its sequence's, its frames may be counted in either.
        own_rate = rate if abs(counted - (last - first) * rate) < 1.5 else _rate(item, rate)
        own_first = float(_number(item, "in") / own_rate)
        ticks = _number(item, "pproTicksIn") / _PREMIERE_TICKS
        if remap is None and abs(ticks - own_first) < 1 / own_rate:
            own_first = ticks or own_first
        plain = slot._replace(times=steady(first, own_first))
        marked = self._reading.place(Content(markers=_markers(item, own_rate)), plain)
        if not kind:
            return marked
        file, zero = part_of(item, "file", self._defined), first - own_first
        if remap is None:
            offset = float(_number(item, "subclipinfo/startoffset") / own_rate)
            slot = slot._replace(times=steady(first, own_first + offset))
        else:
            stretch = float(counted / own_rate) / max(last - first, 1e-9)
            times = _remapped(remap, item, file, own_rate, own_first, stretch)
            slot = slot._replace(times=tuple((zero + at, own) for at, own in times))
        for effect in effects:
            slot = self._with_effect(effect, kind, slot, zero, own_rate)
            if _text(effect, "effectid") == "basic":
                slot = slot._replace(framing=_framing(effect, item, file, sequence))
        if kind == "video" and _text(item, "compositemode") not in ("", "normal"):
            slot = self._reading.blended(slot)
        placed = self._reading.place(self._content(item, file, kind, rate), slot)
        return replace(placed, markers=marked.markers)

    def _content(self, item: Element, file: Element | None, kind: str, rate: Fraction) -> Content:
        name = item.findtext("name") or ""
        if (nested := part_of(item, "sequence", self._defined)) is not None:
            own_rate, name = _rate(nested, rate), nested.findtext("name") or name
            inner = self._reading.nested(
                nested, name, lambda: self._sequence(nested, own_rate, False)
            )
            return replace(inner, markers=[]).only(picture=kind == "video", sound=kind == "audio")
        location = "" if file is None else file.findtext("pathurl", "").strip()
        made = file is None or file.find("mediaSource") is not None
        file_name = "" if file is None or made else file.findtext("name", "").strip()
        location = location or file_name * is_file_name(file_name)
        if kind == "audio":
            if not (location or made):
                self._reading.cannot_show("sound", name)
            # Resolve gives a stereo clip as its first channel alone.
            channel = round(_number(item, "sourcetrack/trackindex")) - 1
            alone = channel > 0 or (channel == 0 and item.get("premiereChannelType") == "mono")
            return Content(
                sounds=[Clip(name, (location,), channels=(channel,) * alone)] * bool(location)
            )
        if location:
            return Content([Clip(name, (location,))])
        names = (_text(item, "effect/effectid"), _text(item, "effect/name"), name.lower())
        if any(each in _MATTES for each in names):
            fill = "effect/parameter/value/"
            red, green, blue = (
                int(_number(item, fill + c)) % 256 for c in ("red", "green", "blue")
            )
            return Content([Clip(name, colour=(red, green, blue))])
        # Resolve exports a compound clip as a file with no path, and leaves out what is in it.
        self._reading.cannot_show("title or graphic" if made else "title or compound clip", name)
        return Content([Clip(name)])

    def _with_effect(
        self, effect: Element, kind: str, slot: Slot, zero: float, rate: Fraction
    ) -> Slot:
        """A keyframe's time is counted as the clip's in point is, from `zero` on the timeline."""

        def levels(name: str, full: float) -> Corners:
            keys = _keyframes(effect, name) or [(0.0, _setting(effect, name, full))]
            return tuple((zero + float(at / rate), value / full) for at, value in keys)

        match _text(effect, "effectid"):
            case "opacity":
                return slot._replace(opacity=levels("opacity", 100))
            case "audiolevels":
                return slot._replace(gain=levels("level", 1))
            case "timeremap" | "graphicandtype":
                pass
            case "basic" if effect.find(".//keyframe") is None and not _setting(
                effect, "rotation", 0
            ):
                pass
            # Resolve gives every clip a crop of nothing.
            case "crop" if not any(_number(each, "value") for each in effect.iterfind("parameter")):
                pass
            case _ if kind == "video":
                self._reading.cannot_show("effect", effect.findtext("name"))
        return slot


def _transition(item: Element, frame_seconds: float) -> tuple[Span, float] | None:
    """Its span, and the edit point in it."""
    if item.tag != "transitionitem":
        return None
    start, end = _number(item, "start"), _number(item, "end")
    share = {"start": 0, "end": 1}.get(_text(item, "alignment").partition("-")[0], 0.5)
    edit = start + int(share * (end - start))
    return (start * frame_seconds, end * frame_seconds), edit * frame_seconds


def _remapped(
    effect: Element,
    item: Element,
    file: Element | None,
    rate: Fraction,
    first: float,
    stretch: float,
) -> Corners:
    """The file's time against that of the retimed clip, in which its in point, `first`, lies."""
    speed, graph = _setting(effect, "speed", 100) / 100, _keyframes(effect, "graphdict")
    backwards = _text(effect, "parameter[parameterid='reverse']/value") == "true" or speed < 0
    # Premiere's graph for a clip that plays backwards at one speed is not to be relied on.
    if len(dict(graph)) > 1 and (_setting(effect, "variablespeed", 0) or not backwards):
        return tuple((float(at / rate), float(own / rate)) for at, own in graph)
    speed = abs(speed)
    # Some programs give the in and out points in the file's own frames.
    own_first = first if abs(stretch - speed) < abs(stretch - 1) else first * speed
    if not backwards:
        return steady(first, own_first, speed)
    whole = 0.0 if file is None else float(_number(file, "duration") / _rate(file, rate))
    whole = whole or float(_number(item, "duration") / rate) * speed
    return steady(first, whole - own_first, -speed)


def _framing(effect: Element, item: Element, file: Element | None, sequence: Element) -> Framing:
    centre = "parameter[parameterid='center']/value/"
    right, down = _number(effect, centre + "horiz"), _number(effect, centre + "vert")
    zoom = next(iter(_keyframes(effect, "scale")), (0, _setting(effect, "scale", 100)))[1] / 100
    own, frame = None if file is None else _size(file, ""), _size(sequence, "format/")
    if not (own and frame and item.find("pproTicksIn") is not None):
        return Framing(zoom, right, down)
    # Premiere measures by the file's own pixels, but does not export "Scale to Frame Size".
    wide, high = own[0] / frame[0], own[1] / frame[1]
    return Framing(zoom * (1 if zoom == 1 else max(wide, high)), right * wide, down * high)


def _markers(holder: Element, rate: Fraction) -> list[Marker]:
    found = []
    for marker in holder.iterfind("marker"):
        first, last = (float(_number(marker, side) / rate) for side in ("in", "out"))
        texts = (marker.findtext("name"), marker.findtext("comment"))
        found += marker_at(first, last - first, *texts, _colour(marker))
    return found


def _colour(marker: Element) -> str:
    """Premiere states none for its default."""
    if packed := int(_number(marker, "pproColor")):
        return colour_name(*(part / 255 for part in (packed % 2**24).to_bytes(3, "little")))
    if marker.find("color/red") is not None:
        return colour_name(*(_number(marker, f"color/{c}") / 255 for c in ("red", "green", "blue")))
    return "green"


def _size(holder: Element, within: str) -> Size | None:
    traits = f"media/video/{within}samplecharacteristics/"
    width, height = (round(_number(holder, traits + side)) for side in ("width", "height"))
    square = _text(holder, traits + "pixelaspectratio") in ("", "square")
    return (width, height) if width > 0 and height > 0 and square else None


def _setting(effect: Element, name: str, default: float) -> float:
    return float(
        _text(effect, f"parameter[parameterid='{name}']/value").replace(",", ".") or default
    )


def _keyframes(effect: Element, name: str) -> list[tuple[float, float]]:
    keys = effect.iterfind(f"parameter[parameterid='{name}']/keyframe")
    return sorted((_number(key, "when"), _number(key, "value")) for key in keys)


def _rate(element: Element, inherited: Fraction) -> Fraction:
    whole = Fraction(round(_number(element, "rate/timebase")))
    return (whole * 1000 / 1001 if _text(element, "rate/ntsc") == "true" else whole) or inherited


def _number(element: Element, path: str) -> float:
    """Some programs write decimals as their user's language does."""
    return float(_text(element, path).replace(",", ".") or 0)


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip().lower()


def _enabled(element: Element) -> bool:
    return _text(element, "enabled") != "false"
