"""A timeline's shots and cuts, as its clips give them.

Each frame belongs to the topmost clip that covers most of it. So a title, a logo or a picture in
a picture starts no shot, and nor does an edit that the footage runs straight through.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vbgm.cue.analysis import Shot
from vbgm.media.file import HostEdit
from vbgm.media.timelines.locations import spellings
from vbgm.media.timelines.timeline import SHOWN_LEVEL, Clip, Timeline
from vbgm.support.cache import digest
from vbgm.support.errors import LimitError
from vbgm.support.files import folded
from vbgm.support.limits import MAX_SHOTS

# A picture this much smaller than the frame covers half of it.
MIN_COVERING_ZOOM = 0.7
# Footage that is out by less than this across an edit has not jumped.
THROUGH_EDIT_FRAMES = 1.5
# Where such a file is missing, it is taken for a logo.
_SEE_THROUGH_SUFFIXES = (".png", ".psd", ".tga", ".tif", ".tiff", ".gif", ".webp")
_BLACK = Clip(colour=(0, 0, 0))
_DIGEST_CHARACTERS = 10


def edit_of(timeline: Timeline) -> HostEdit:
    """All that is known of the picture without looking at it."""
    rate, clips, owners = (
        float(timeline.frame_rate),
        (*timeline.pictures, _BLACK),
        _owners(timeline),
    )
    edges = [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), timeline.frames]
    cuts, dissolves, shots = list[float](), list[float](), list[Shot]()
    for first, stop in pairwise(edges):
        clip, start, end = clips[owners[first]], round(first / rate, 6), round(stop / rate, 6)
        shot = _shot(clip, start, end, shots[-1].source if shots else "")
        before = clips[owners[first - 1]]
        runs_on = bool(first) and _runs_on(before, clip, first / rate, rate)
        if runs_on and before.speed == clip.speed:
            shots[-1] = replace(shots[-1], end_seconds=end)
        else:
            shots.append(shot)
        if not first or (runs_on and before.framing == clip.framing):
            continue
        if not (_fades(before, first, timeline) or _fades(clip, first, timeline)):
            cuts.append(start)
        # Whether a fade to black ends a shot is left to the picture, as it is in a video.
        elif _BLACK.colour not in (before.colour, clip.colour):
            dissolves.append(start)
    if len(shots) > MAX_SHOTS:
        raise LimitError(f"its {len(shots):,} shots are past the limit of {MAX_SHOTS:,}")
    return HostEdit(
        timeline.duration_seconds, rate, (*cuts,), (*dissolves,), timeline.timecode, (*shots,)
    )


def _owners(timeline: Timeline) -> np.ndarray:
    """For each frame, the index of its clip, or -1."""
    owners = np.full(timeline.frames, -1)
    for index, clip in sorted(enumerate(timeline.pictures), key=lambda c: _cover(c[1], timeline)):
        span = clip.frames(timeline.frame_rate)
        frames = np.arange(span.start, span.stop)
        owners[frames[_is_shown(clip, frames, timeline)]] = index
    return owners


def _is_shown(clip: Clip, frames: np.ndarray, timeline: Timeline) -> np.ndarray:
    return clip.levels_at(frames / float(timeline.frame_rate)) >= SHOWN_LEVEL - 1e-6


def _cover(clip: Clip, timeline: Timeline) -> int:
    """2 if it hides what is under it, 1 if it is laid over that, and 0 for a title."""
    if source := timeline.sources.get(clip.media):
        solid = source.solid
    elif clip.media:
        solid = not clip.media[0].lower().endswith(_SEE_THROUGH_SUFFIXES)
    elif not (solid := clip.colour is not None):
        return 0
    zoom, right, down = clip.framing
    centred = max(abs(right), abs(down)) < zoom / 2 - (1 - MIN_COVERING_ZOOM) / 2
    return 1 + (solid and zoom >= MIN_COVERING_ZOOM and centred)


def _fades(clip: Clip, frame: int, timeline: Timeline) -> bool:
    """Whether it comes or goes at a frame by its level, and not by its edge."""
    if not clip.levels or frame not in clip.frames(timeline.frame_rate)[1:]:
        return False
    before, after = _is_shown(clip, np.array([frame - 1, frame]), timeline)
    return bool(before != after)


def _runs_on(before: Clip, after: Clip, seconds: float, rate: float) -> bool:
    if before.media != after.media or before.colour != after.colour:
        return False
    if not after.media:
        return after.colour is not None or before.name == after.name
    jump = abs(before.source_seconds(seconds) - after.source_seconds(seconds))
    return jump * rate < THROUGH_EDIT_FRAMES * max(abs(before.speed), abs(after.speed), 1)


def _shot(clip: Clip, start: float, end: float, earlier_source: str) -> Shot:
    """What has no file goes by its name, and a gap by the shot before it."""
    if clip.media:
        path = folded(spellings(clip.media[0])[0])
        *_, folder, name = "", *path.split("/")
    else:
        folder, name = "", earlier_source if clip is _BLACK else f"{clip.name} {clip.colour}"
    source, folder = (digest(each)[:_DIGEST_CHARACTERS] for each in (name, folder))
    if clip.media and clip.speed:
        return Shot(start, end, source, folder, round(clip.source_seconds(start), 6), clip.speed)
    # A still is the same all through, so each use of it starts at its start.
    return Shot(start, end, source, folder, 0.0, 1.0)
