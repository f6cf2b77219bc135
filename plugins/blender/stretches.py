"""What an edit shows and plays, in names that stay the same when strips are trimmed or moved.

Between two strip boundaries the same clips are on screen. Their settings, and where each one's
content lies against the first that moves, make the stretch's key. A frame is that key and its place
in that first content, so it is the same frame after any change that leaves it looking the same.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise
from math import floor

from .clips import Clip, Size, digest
from .edit import overlap

# With the same settings and inputs, these show the same picture on every frame.
_STILLS = {"COLOR", "TEXT", "ADJUSTMENT", "TRANSFORM", "GLOW", "GAUSSIAN_BLUR", "MULTICAM", "META"}
# What these show on a frame does not depend on where their handles are.
_FOOTAGE = {"MOVIE", "IMAGE", "SCENE", "MOVIECLIP", "MASK"}
# A movie that has these values shows its file's own pixels.
_PLAIN = {
    **dict.fromkeys(("blend_alpha", "color_multiply", "color_saturation"), 1),
    **dict.fromkeys(("transform.origin[0]", "transform.origin[1]"), 0.5),
    **dict.fromkeys(("transform.rotation", "use_flip_x", "use_flip_y"), 0),
    **dict.fromkeys(("stream_index", "use_multiview", "modifiers"), 0),
    "colorspace_settings.name": "sRGB",
}


@dataclass(frozen=True)
class Stretch:
    """Frames that show the same clips, with the same settings."""

    span: range
    key: str
    origin: int | None
    """The frame that the others are counted from; None if they are all one picture."""
    clips: tuple[Clip, ...]

    def place(self, frame: int) -> int:
        """What tells a frame from the others that have this key."""
        return 0 if self.origin is None else frame - self.origin


@dataclass(frozen=True)
class Edit:
    """A span of a scene, as it was at one moment."""

    span: range
    frame_rate: Fraction
    resolution: Size
    pictures: tuple[Clip, ...]
    sounds: tuple[Clip, ...]
    """All but vbgm's own music and the temp track."""
    markers: tuple[tuple[int, str], ...]
    grade: str = ""
    """The scene's own change to the colours, if it makes one."""

    def seconds(self, frame: int) -> float:
        """The time of a frame, from the start of the span."""
        return float((frame - self.span.start) / self.frame_rate)

    @cached_property
    def stretches(self) -> list[Stretch]:
        """End to end, over the span."""
        spans = (span for clip in self.pictures for each in clip.family() for span in _spans(each))
        inner = {edge for each in spans for edge in (each.start, each.stop) if edge in self.span}
        edges = sorted({self.span.start, self.span.stop, *inner})
        stacks: list[list[Clip]] = [[] for _ in edges[1:]]
        for clip in self.pictures:
            for stack in stacks[
                bisect_left(edges, clip.span.start) : bisect_left(edges, clip.span.stop)
            ]:
                stack.append(clip)
        return [
            stretch
            for (start, stop), stack in zip(pairwise(edges), stacks, strict=True)
            for stretch in self._divided(range(start, stop), stack)
        ]

    @property
    def picture_key(self) -> str:
        """It changes whenever a frame does, but for what `Clip.versions` stand for."""
        runs = groupby(self.stretches, lambda each: (each.key, each.place(self.span.start)))
        return digest(
            len(self.span), [(k, next(run).span.start - self.span.start) for k, run in runs]
        )

    @property
    def sound_key(self) -> str:
        """The same, for the sound."""
        return mix_key(self.sounds, self.span, self.frame_rate)

    def plain_movie(self, stretch: Stretch) -> Clip | None:
        """The movie whose file holds just what a stretch shows, if there is one."""
        clips, frame = stretch.clips, stretch.span.start
        if self.grade or not clips or (top := clips[0]).kind != "MOVIE":
            return None
        plain = all(top.value(path, frame, value) == value for path, value in _PLAIN.items())
        whole = stretch.origin == top.start and 0 <= frame - top.start < top.length
        alone = len(clips) == 1 or min(top.shares(frame, self.resolution)) > 0.99
        shown = top.is_solid(frame) and min(top.scale(frame)) > 0 and not top.versions
        return top if plain and whole and alone and shown and not _bends_time(top) else None

    def _divided(self, span: range, stack: Sequence[Clip]) -> Iterator[Stretch]:
        """A new stretch starts wherever an animated setting has a new value."""
        curves = [
            curve for clip in stack for each in clip.family() for curve in each.curves.values()
        ]
        runs = groupby(span, lambda frame: [curve(frame) for curve in curves]) if curves else ()
        starts = [next(frames) for _, frames in runs] or [span.start]
        for start, stop in pairwise([*starts, span.stop]):
            clips = tuple(clip for clip in stack if clip.plays(start))
            moving = next(_moving(clips, start), None)
            origin = floor(moving.start) if moving else None
            shown = [_shown(clip, start, origin or 0) for clip in clips]
            key = digest(self.frame_rate, self.resolution, self.grade, shown)
            yield Stretch(range(start, stop), key, origin, clips)


def mix_key(sounds: Iterable[Clip], span: range, frame_rate: Fraction) -> str:
    """A name for what some clips play in a span."""
    heard = (digest(_whole(clip, span.start)) for clip in sounds if overlap(clip.span, span))
    return digest(len(span), frame_rate, sorted(heard))


def _spans(clip: Clip) -> list[range]:
    """Outside its content, a movie holds its first or last frame."""
    content = range(floor(clip.start), floor(clip.start) + clip.length)
    return [clip.span, *[overlap(content, clip.span)] * (clip.kind == "MOVIE")]


def _bends_time(clip: Clip) -> bool:
    """Whether what it shows on a frame can depend on what it is made of on other frames."""
    bent = ("use_reverse_frames", "retiming")
    return (
        clip.kind == "SPEED"
        or any(clip.settings.get(path) or path in clip.curves for path in bent)
        or clip.settings.get("strobe", 0) > 1
        or "strobe" in clip.curves
    )


def _moves(clip: Clip) -> bool:
    one_image = clip.kind == "IMAGE" and len(clip.files) == 1
    return bool(clip.versions) or _bends_time(clip) or not (clip.kind in _STILLS or one_image)


def _moving(clips: Iterable[Clip], frame: int) -> Iterator[Clip]:
    for clip in clips:
        if _moves(clip):
            yield clip
        yield from _moving([*clip.inputs, *(c for c in clip.children if c.plays(frame))], frame)


def _shown(clip: Clip, frame: int, origin: int) -> object:
    if _bends_time(clip):
        return _whole(clip, origin)
    handles = () if clip.kind in _FOOTAGE else (clip.span.start - origin, len(clip.span))
    return (
        clip.identity,
        (clip.start - origin, clip.length, handles) if _moves(clip) else None,
        [(path, curve(frame)) for path, curve in sorted(clip.curves.items())],
        [(frame in each.span, _shown(each, frame, origin)) for each in clip.inputs],
        [_shown(each, frame, origin) for each in clip.children if each.plays(frame)],
    )


def _whole(clip: Clip, origin: int) -> object:
    return (
        clip.identity,
        (clip.start - origin, clip.length, clip.span.start - origin, len(clip.span)),
        [(path, digest(*map(curve, clip.span))) for path, curve in sorted(clip.curves.items())],
        [_whole(each, origin) for each in (*clip.inputs, *clip.children)],
    )
