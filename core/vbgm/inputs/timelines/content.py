"""What every format's reader builds with: a clip or a sequence, and its place in another."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import compress, pairwise
from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from vbgm.cue.marker import Marker
from vbgm.inputs.markers.entries import spanning
from vbgm.media.timelines.names import is_own_marker
from vbgm.media.timelines.timeline import Clip, Corners, Framing, Size, Timeline
from vbgm.support.errors import InputError, LimitError, check_range
from vbgm.support.limits import MAX_CLIPS, MAX_DURATION_SECONDS, MAX_NESTING

Span = tuple[float, float]

# Times that differ by less than this differ only by rounding.
ROUNDING_SECONDS = 1e-6
# A nested sequence is looked through for each use of it. That costs this share of placing a clip.
_GLANCE = 0.02
_FOREVER_SECONDS = 1e9
_BLENDED_OPACITY = 0.3
# A channel that stays 20 dB under another of its clip is a microphone that the editor is not using.
_HEARD_SHARE = 0.1
_MAX_FRAME_RATE, _MAX_SIDE_PIXELS = 1000, 2**15


@dataclass
class Content:
    """What a clip, a track or a sequence plays, in its own time."""

    pictures: list[Clip] = field(default_factory=list)
    """From the bottom up."""
    sounds: list[Clip] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    end_seconds: float = 0.0

    def add(self, other: "Content", track: int | None = None) -> None:
        """Lay another over it, as the `track` of that number if it is one."""
        for own, added in ((self.pictures, other.pictures), (self.sounds, other.sounds)):
            own += added if track is None else (clip._replace(track=track) for clip in added)
        self.markers += other.markers
        self.end_seconds = max(self.end_seconds, other.end_seconds)

    def later(self, seconds: float) -> "Content":
        """Its markers alone, moved by this much. None is left out."""
        moved = (
            replace(
                m,
                seconds=m.seconds + seconds,
                end_seconds=m.end_seconds and m.end_seconds + seconds,
            )
            for m in self.markers
        )
        return Content(markers=[*moved])

    def only(self, *, picture: bool, sound: bool) -> "Content":
        """With its pictures or its sounds switched off."""
        return replace(self, pictures=self.pictures * picture, sounds=self.sounds * sound)


class Slot(NamedTuple):
    """Where something plays, and how. All times are those of what holds it."""

    start_seconds: float = -_FOREVER_SECONDS
    end_seconds: float = _FOREVER_SECONDS
    times: Corners = ((0.0, 0.0), (1.0, 1.0))
    """Its own time at two or more moments. It keeps its first and last speed beyond those."""
    head: Span | None = None
    tail: Span | None = None
    """The transitions by which it comes and goes."""
    covered: bool = False
    """What follows fades in over it, so it need not fade out."""
    opacity: Corners = ()
    gain: Corners = ()
    framing: Framing = Framing()


def steady(seconds: float, own_seconds: float, speed: float = 1.0) -> Corners:
    """The `Slot.times` of what plays at one speed."""
    return ((seconds, own_seconds), (seconds + 1, own_seconds + speed))


def constant(level: float) -> Corners:
    """A level that does not change."""
    return () if level == 1 else ((0.0, level),)


def factor_of(decibels: float) -> float:
    """A gain as a factor."""
    return float(10 ** (min(decibels, 60) / 20))


def product(first: Corners, second: Corners) -> Corners:
    """Two levels, one after the other."""
    if not (first and second):
        return first or second
    changing = [corners for corners in (first, second) if len(corners) > 1] or [first]
    times = sorted({at for corners in changing for at, _ in corners})
    levels = np.interp(times, *np.array(first).T) * np.interp(times, *np.array(second).T)
    return tuple(zip(times, levels.tolist(), strict=True))


def marker_at(
    seconds: float, length_seconds: float, name: object, note: object, colour: str
) -> list[Marker]:
    """An editor's marker, or none for one that vbgm wrote."""
    name, note = (str(text or "").strip() for text in (name, note))
    marker = replace(spanning(seconds, name, length_seconds), colour=colour.lower(), note=note)
    return [] if is_own_marker(name, note) else [marker]


class Reading:
    """One file as it is being read. It refuses one that would take too long."""

    def __init__(self) -> None:
        self.unshown: dict[str, None] = {}
        self.markers_on_music: list[Marker] = []
        self._nested: dict[Hashable, Content] = {}
        self._open: dict[Hashable, bool] = {}
        self._clips = 0.0

    def cannot_show(self, kind: str, name: object = "") -> None:
        """Note a title, an effect or the like."""
        words = " ".join(str(name or "").split())[:40]
        self.unshown[f"{kind} {words!r}" if words else kind] = None

    def blended(self, slot: Slot) -> Slot:
        """For a clip with a blend mode, such as a light leak. It tints the shot, and is not one."""
        self.cannot_show("blend modes")
        return slot._replace(opacity=product(slot.opacity, constant(_BLENDED_OPACITY)))

    def nested(
        self, key: Hashable, name: object, read: Callable[[], Content], *, is_sequence: bool = True
    ) -> Content:
        """A sequence or a track inside another. It is read once, however often it is used."""
        if key not in self._nested:
            if key in self._open:
                raise InputError(f"the sequence {str(name)[:40]!r} contains itself")
            if sum(self._open.values()) > MAX_NESTING:
                raise LimitError(f"its sequences are nested over {MAX_NESTING} deep, the limit")
            self._open[key] = is_sequence
            self._nested[key] = read()
            del self._open[key]
        return self._nested[key]

    def count(self, clips: float) -> None:
        """Add to the work done, in clips."""
        self._clips += clips
        if self._clips > MAX_CLIPS:
            raise LimitError(
                f"it has over {MAX_CLIPS:,} clips, counting each use of a nested sequence,"
                " which is the limit"
            )

    def place(self, inner: Content, slot: Slot) -> Content:
        """What is left of some content in a slot, in the time of what holds that."""
        first = min(slot.start_seconds, slot.head[0]) if slot.head else slot.start_seconds
        last = max(slot.end_seconds, slot.tail[1]) if slot.tail else slot.end_seconds
        fades = product(_ramp(slot.head, 0, 1), () if slot.covered else _ramp(slot.tail, 1, 0))
        placed = Content(end_seconds=slot.end_seconds)
        lists = (
            (inner.pictures, placed.pictures, product(slot.opacity, fades)),
            (inner.sounds, placed.sounds, product(slot.gain, fades)),
        )
        for piece in _pieces(slot.times, first, last):
            self.count(_GLANCE * (len(inner.pictures) + len(inner.sounds) + len(inner.markers)))
            for clips, shown, levels in lists:
                for clip in filter(None, (piece.shows(each, slot, levels) for each in clips)):
                    self.count(1 + _GLANCE * len(clip.levels))
                    shown.append(clip)
            for marker in filter(None, (piece.marks(each, slot) for each in inner.markers)):
                self.count(1)
                placed.markers.append(marker)
        return placed

    def timeline(
        self,
        name: object,
        content: Content,
        rate: Fraction,
        timecode: str | None,
        size: Size | None,
    ) -> Timeline:
        """A whole sequence, with what has been noted since the last."""
        check_range("its frame rate", round(float(rate), 3), 1, _MAX_FRAME_RATE)
        for side in size or ():
            check_range("a side of its frame", side, 0, _MAX_SIDE_PIXELS)
        frames = round(content.end_seconds * rate)
        end = float(frames / rate)
        pictures, sounds = (
            [clip for clip in (_within(each, end) for each in clips) if clip.frames(rate)]
            for clips in (content.pictures, content.sounds)
        )
        # A clip's picture and sound each carry its markers.
        markers, on_music = (
            tuple(sorted(dict.fromkeys(map(_rounded, found)), key=lambda marker: marker.seconds))
            for found in ([*content.markers, *self.markers_on_music], self.markers_on_music)
        )
        unshown, self.unshown, self.markers_on_music = tuple(self.unshown), {}, []
        return Timeline(
            str(name or ""),
            rate,
            frames,
            timecode,
            size if size and min(size) > 0 else None,
            tuple(pictures),
            tuple(_joined_channels(sounds)),
            markers,
            on_music,
            unshown,
        )


class _Piece(NamedTuple):
    """A part of a slot that has one speed. Its own time is `offset_seconds + speed * seconds`."""

    start_seconds: float
    end_seconds: float
    offset_seconds: float
    speed: float

    def outer(self, own_seconds: float) -> float:
        """When a moment of its own time plays. A freeze has been passing all earlier ones."""
        if self.speed:
            return (own_seconds - self.offset_seconds) / self.speed
        return -inf if own_seconds <= self.offset_seconds + ROUNDING_SECONDS else inf

    def shows(self, clip: Clip, slot: Slot, levels: Corners) -> Clip | None:
        """What it plays of a clip."""
        start, end = sorted(map(self.outer, (clip.start_seconds, clip.end_seconds)))
        start, end = max(start, self.start_seconds), min(end, self.end_seconds)
        if not end - start > ROUNDING_SECONDS:
            return None
        bare = clip.without_handles()
        edit_in, edit_out = sorted(map(self.outer, (bare.start_seconds, bare.end_seconds)))
        edit_in, edit_out = max(edit_in, slot.start_seconds), min(edit_out, slot.end_seconds)
        if len(clip.levels) < 2:
            own = clip.levels
        elif self.speed:
            own = tuple(sorted((self.outer(at), level) for at, level in clip.levels))
        else:
            own = constant(float(clip.levels_at(np.array(self.offset_seconds))))
        return clip._replace(
            start_seconds=start,
            end_seconds=end,
            handle_seconds=(max(edit_in - start, 0.0), max(end - edit_out, 0.0)),
            offset_seconds=clip.source_seconds(self.offset_seconds),
            speed=round(clip.speed * self.speed, 9),
            levels=product(own, levels),
            framing=clip.framing.inside(slot.framing),
        )

    def marks(self, marker: Marker, slot: Slot) -> Marker | None:
        """A clip keeps the markers of the parts that were trimmed off it, and those are left."""
        first, last = max(self.start_seconds, slot.start_seconds), min(self[1], slot.end_seconds)
        seconds = self.outer(marker.seconds)
        if not first <= seconds + ROUNDING_SECONDS < last:
            return None
        length = (marker.end_seconds or marker.seconds) - marker.seconds
        end = seconds + length / abs(self.speed) if length else None
        return replace(marker, seconds=seconds, end_seconds=end)


def _pieces(times: Corners, start_seconds: float, end_seconds: float) -> Iterator[_Piece]:
    steps = [(a, b) for a, b in pairwise(times) if b[0] > a[0]]
    for index, ((at, own), (later, own_later)) in enumerate(steps):
        first = max(at, start_seconds) if index else start_seconds
        last = min(later, end_seconds) if index + 1 < len(steps) else end_seconds
        speed = round((own_later - own) / (later - at), 9)
        if first < last:
            yield _Piece(first, last, own - speed * at, speed)


def _ramp(span: Span | None, first: float, last: float) -> Corners:
    return ((span[0], first), (span[1], last)) if span and span[1] > span[0] else ()


def _within(clip: Clip, end_seconds: float) -> Clip:
    numbers = (clip.offset_seconds, clip.speed, *clip.framing, *sum(clip.levels[:99], ()))
    if not all(isfinite(each) and abs(each) < 1000 * _FOREVER_SECONDS for each in numbers):
        raise InputError(f"the clip {clip.name[:40]!r} has a time or a size that is no number")
    last = min(end_seconds, 2 * MAX_DURATION_SECONDS)
    start, end = (min(max(at, 0.0), last) for at in (clip.start_seconds, clip.end_seconds))
    head, tail = clip.handle_seconds
    handles = (max(head - start + clip.start_seconds, 0.0), max(tail + end - clip.end_seconds, 0.0))
    return clip._replace(start_seconds=start, end_seconds=end, handle_seconds=handles)


def _rounded(marker: Marker) -> Marker:
    end = marker.end_seconds and round(marker.end_seconds, 6)
    return replace(marker, seconds=round(marker.seconds, 6), end_seconds=end)


def _joined_channels(sounds: Sequence[Clip]) -> Iterator[Clip]:
    """Premiere and Final Cut 7 write each channel of a sound as a clip of its own."""
    groups: dict[Hashable, list[Clip]] = {}
    for clip in sounds:
        times = (round(at, 4) for at in (clip.start_seconds, clip.end_seconds, clip.offset_seconds))
        groups.setdefault((clip.media, *times, clip.speed, clip.stream), []).append(clip)
    for first, *others in groups.values():
        yield _as_one([first, *others]) if others else first


def _as_one(clips: list[Clip]) -> Clip:
    """At each moment as loud as the loudest, and without the channels that are turned down."""
    times = sorted({at for clip in clips for at, _ in clip.levels})
    levels = np.array([clip.levels_at(np.array(times or [0.0])) for clip in clips])
    heard = levels.max(axis=1) >= _HEARD_SHARE * levels.max()
    channels = {each for clip in compress(clips, heard) for each in clip.channels or [0]}
    loudest = levels.max(axis=0).tolist()
    return clips[0]._replace(
        channels=tuple(sorted(channels)) * any(clip.channels for clip in clips),
        levels=tuple(zip(times, loudest, strict=False))
        if len({*loudest}) > 1
        else constant(loudest[0]),
    )
