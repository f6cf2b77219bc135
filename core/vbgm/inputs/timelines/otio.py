"""OpenTimelineIO, with what Resolve and Premiere add to it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from vbgm.cue.marker import Marker, colour_name
from vbgm.inputs.timelines.content import (
    Content,
    Reading,
    Slot,
    Span,
    marker_at,
    steady,
)
from vbgm.inputs.timelines.otio_effects import ramp_of, with_effects
from vbgm.media.timelines.locations import is_file_name
from vbgm.media.timelines.names import is_stem
from vbgm.media.timelines.otio import (
    PREMIERE,
    Json,
    has_stems,
    is_music,
    is_padded,
    metadata_of,
    note_of,
    objects_in,
    reference_of,
    schema_of,
    timelines_in,
    url_of,
)
from vbgm.media.timelines.timeline import Clip, Corners, Timeline
from vbgm.support.timecode import can_drop, exact_rate, timecode_of

_MATTE = re.compile(r"(?i)solid|colou?r|black|slug|bars")
# A rate above this is that of sound.
_MAX_PICTURE_RATE = 240


def read_otio(root: Json) -> list[Timeline]:
    """A timeline, or those of a collection."""
    reading, urls = Reading(), (each.get("target_url") for each in objects_in(root))
    locations = frozenset(url for url in urls if isinstance(url, str))
    return [
        replace(_Reader(reading, t).timeline(), locations=locations) for t in timelines_in(root)
    ]


class _Reader:
    def __init__(self, reading: Reading, timeline: Json) -> None:
        self._reading, self._timeline, self._stack = reading, timeline, timeline["tracks"]
        self._rate, self._padded = _frame_rate(timeline), is_padded(timeline)
        # A timeline that was converted from an EDL keeps its first timecode as a trim before zero.
        trims = (_range(track) for track in self._stack["children"])
        self._lead_seconds = min((max(-trim[0], 0) if trim else 0 for trim in trims), default=0.0)
        self._locators: list[Marker] = []

    def timeline(self) -> Timeline:
        """The edit."""
        whole, trim = self._stack_content(self._stack, ""), _range(self._stack)
        if trim:
            whole = self._reading.place(whole, Slot(0.0, trim[1], steady(0.0, trim[0])))
        whole.add(Content(markers=self._markers(self._stack)).later(-trim[0] if trim else 0.0))
        whole.markers += self._locators
        stated = self._timeline.get("global_start_time")
        start = max(round((_seconds(stated) if stated else self._lead_seconds) * self._rate), 0)
        # The file does not say whether frames are dropped, but timelines start on a round time.
        plain, dropping = (timecode_of(start, self._rate, drop=each) for each in (False, True))
        drops = can_drop(self._rate) and dropping.endswith(";00") and not plain.endswith("00:00")
        size = metadata_of(self._stack, PREMIERE).get("VideoResolution")
        return self._reading.timeline(
            self._timeline.get("name"),
            whole,
            self._rate,
            dropping if drops else plain,
            (int(size["width"]), int(size["height"])) if size else None,
        )

    def _stack_content(self, stack: Json, kind: str) -> Content:
        """A sequence that is nested in a track of some `kind` gives only that kind."""
        whole, counts = Content(), {"Video": 0, "Audio": 0}
        for child in stack.get("children") or ():
            stated = child.get("kind") if schema_of(child) == "Track" else None
            own_kind = str(stated or kind or "Video").capitalize()
            if own_kind not in counts:
                self._reading.cannot_show("track", child.get("name") or stated)
            elif own_kind == (kind or own_kind):
                early = max(-(_range(child) or (0.0,))[0] - self._lead_seconds, 0.0)
                slot = Slot(early if schema_of(child) == "Track" else 0.0)
                whole.add(self._item(child, own_kind, slot, top=not kind), counts[own_kind])
                counts[own_kind] += 1
        return whole

    def _track_content(self, track: Json, kind: str, *, top: bool) -> Content:
        whole, children, seconds, used = Content(), track.get("children") or [], 0.0, 0.0
        for index, child in enumerate(children):
            if schema_of(child) == "Transition":
                if kind == "Video" and child.get("transition_type") not in ("", "SMPTE_Dissolve"):
                    self._reading.cannot_show("transition", child.get("name"))
                continue
            before, after, following = (
                children[at] if 0 <= at < len(children) else None
                for at in (index - 1, index + 1, index + 2)
            )
            head, tail = _transition(before, seconds), _transition(after, 0.0)
            slot = Slot(seconds, head=head, tail=tail, covered=_has_picture(following))
            placed = self._item(child, kind, slot, top=False)
            seconds = placed.end_seconds
            if top and is_music(child):
                self._reading.markers_on_music += placed.markers
            else:
                whole.add(placed)
                used = used if schema_of(child) == "Gap" else seconds
        return replace(whole, end_seconds=used if top and self._is_lengthened(track) else seconds)

    def _is_lengthened(self, track: Json) -> bool:
        """Whether earlier stems may have made it longer than its own clips are."""
        return has_stems(track) or (self._padded and schema_of(track) == "Track")

    def _item(self, item: Json, kind: str, slot: Slot, *, top: bool) -> Content:
        """An item in a slot that has yet to be given its end, from which its `tail` counts."""
        schema, reading, noted = schema_of(item), self._reading, self._reading.unshown
        enabled = item.get("enabled") is not False
        reading.unshown = noted if enabled else {}
        if schema == "Stack":
            inner = reading.nested(id(item), "", lambda: self._stack_content(item, kind))
        elif schema == "Track":
            inner = self._track_content(item, kind, top=top)
        else:
            plays = schema == "Clip" and not is_stem(url_of(item))
            inner = self._clip(item, kind) if plays else Content()
        trim = _range(item) or _available(item)
        untrimmed = trim is None or (schema == "Track" and trim[0] < 0)
        first, length = (0.0, inner.end_seconds) if untrimmed or not trim else trim
        if top and self._is_lengthened(item):
            length = min(length, inner.end_seconds - first)
        start = slot.start_seconds
        end = start + max(length, 0.0)
        tail = slot.tail and (end + slot.tail[0], end + slot.tail[1])
        slot = slot._replace(end_seconds=end, times=_times(item, start, first, length), tail=tail)
        slot = with_effects(item, slot, self._rate, reading if kind == "Video" else None)
        reading.unshown = noted
        if not enabled:
            return Content(end_seconds=end)
        marked = Content(markers=self._markers(item))
        if schema == "Track" and untrimmed:
            placed = inner if slot == Slot(0.0, end) else reading.place(inner, slot)
            placed.add(marked.later(start))
            return placed
        inner = replace(inner, markers=[*inner.markers, *marked.markers])
        return reading.place(inner, slot)

    def _clip(self, item: Json, kind: str) -> Content:
        reference, name = reference_of(item), str(item.get("name") or "")
        generator = str(reference.get("generator_kind") or "")
        files = [n for n in (reference.get("name"), name) if is_file_name(str(n or ""))]
        first = (_available(item) or (0.0,))[0]
        if url := url_of(item):
            clip = Clip(name, (url,), offset_seconds=-first)
        elif "target_url_base" in reference:
            numbered = f"{reference.get('name_prefix', '')}#{reference.get('name_suffix', '')}"
            clip = Clip(name, (f"{reference['target_url_base'].rstrip('/')}/{numbered}",))
        elif files and not generator:
            clip = Clip(name, (str(files[0]),), offset_seconds=-first)
        elif kind == "Audio":
            return Content()
        elif _MATTE.search(generator):
            clip = Clip(name, colour=_matte_colour(reference))
        else:
            self._reading.cannot_show("title or graphic", name or generator)
            clip = Clip(name)
        return Content(sounds=[clip]) if kind == "Audio" else Content([clip])

    def _markers(self, item: Json) -> list[Marker]:
        found: list[Marker] = []
        for marker in item.get("markers") or ():
            time, length = _span(marker["marked_range"])
            # An EDL's locators keep the timeline's timecode, whichever clip they are on.
            locator = "cmx_3600" in (marker.get("metadata") or {})
            time -= self._lead_seconds * locator
            made = marker_at(
                time, length, marker.get("name"), note_of(marker), _colour(marker.get("color"))
            )
            (self._locators if locator else found).extend(made)
        return found


def _times(item: Json, seconds: float, first: float, length: float) -> Corners:
    """A change of speed leaves an item's length on the timeline as its range gives it."""
    speed = 1.0
    for effect in item.get("effects") or ():
        if effect.get("enabled") is not False:
            if ramp := ramp_of(effect):
                # The range counts the retimed clip's frames, from its file's timecode.
                zero = (_available(item) or (0.0,))[0]
                return tuple((seconds + zero - first + at, zero + own) for at, own in ramp)
            speed *= float(effect.get("time_scalar", schema_of(effect) != "FreezeFrame"))
    # Backwards, the range starts on the first frame shown, unless there is no room before that.
    if speed < 0 and first + speed * length < (_available(item) or (0.0,))[0] - abs(speed) / 20:
        first -= speed * length
    return steady(seconds, first, speed)


def _transition(item: Json | None, seconds: float) -> Span | None:
    if not item or schema_of(item) != "Transition":
        return None
    return seconds - _seconds(item["in_offset"]), seconds + _seconds(item["out_offset"])


def _has_picture(item: Json | None) -> bool:
    return bool(
        item and item.get("enabled") is not False and (url_of(item) or item.get("children"))
    )


def _frame_rate(timeline: Json) -> Fraction:
    """The file states none for the timeline, so it is that of its start, or of its lengths."""

    def rates() -> Iterator[Any]:
        yield metadata_of(timeline["tracks"], PREMIERE).get("VideoFrameRate")
        yield (timeline.get("global_start_time") or {}).get("rate")
        tracks = sorted(timeline["tracks"]["children"], key=lambda t: t.get("kind") == "Audio")
        items = [item for track in tracks for item in track.get("children") or [track]]
        # A clip's range may be at its file's rate, and a gap has none of its own.
        for item in sorted(items, key=lambda item: schema_of(item) != "Gap" or not _is_long(item)):
            ranges = (item.get("source_range"), reference_of(item).get("available_range"))
            yield from (each["duration"]["rate"] for each in ranges if each)
        yield from (each.get("rate") for each in objects_in(timeline["tracks"]))

    return exact_rate(next((r for r in rates() if r and 1 < r <= _MAX_PICTURE_RATE), 24))


def _is_long(item: Json) -> bool:
    return (_range(item) or (0, 0))[1] > 0


def _matte_colour(reference: Json) -> tuple[int, int, int]:
    settings = (setting for each in objects_in(reference) for setting in each.items())
    # Resolve gives a setting's default before its value.
    texts = (v for name, v in settings if isinstance(v, str) and not name.startswith("Default"))
    digits = next(
        filter(None, (re.fullmatch(r"(?i)(?:#|0x)([\da-f]{6})(..)?", t) for t in texts)), None
    )
    red, green, blue = bytes.fromhex(digits[1] if digits else "000000")
    return red, green, blue


def _colour(colour: Any) -> str:
    """A name or, from version 0.19, an object."""
    if not isinstance(colour, dict):
        return str(colour or "")
    return str(colour.get("name") or colour_name(colour["r"], colour["g"], colour["b"]))


def _range(item: Json) -> Span | None:
    """The start and length of the part of an item that is used."""
    return _span(item["source_range"]) if item.get("source_range") else None


def _available(item: Json) -> Span | None:
    """Kdenlive gives a sound file's range at a rate of 0."""
    whole = reference_of(item).get("available_range")
    return _span(whole) if whole and whole["duration"]["rate"] else None


def _span(time_range: Json) -> Span:
    return _seconds(time_range["start_time"]), _seconds(time_range["duration"])


def _seconds(time: Json) -> float:
    return float(time["value"] / exact_rate(time["rate"]))
