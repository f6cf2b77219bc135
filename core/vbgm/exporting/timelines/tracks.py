"""The clips of a new file: a timeline that came in another format, or a video by itself."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import log10
from typing import NamedTuple

from vbgm.cue.levels import video_gain
from vbgm.cue.score import Cue
from vbgm.exporting.timelines.music import Keyframes
from vbgm.media.file import MediaFile
from vbgm.media.source import DEFAULT_FRAME_RATE
from vbgm.media.timelines.sources import source_at
from vbgm.media.timelines.timeline import Clip, Source, Timeline
from vbgm.support.errors import InputError
from vbgm.support.timecode import standard_rate, stated_frame, timecode_of

_SILENT_DB = -96.0


class Piece(NamedTuple):
    """A clip of a file, from edit point to edit point."""

    name: str
    source: Source
    frames: range
    source_seconds: float
    """The time in its file at which it starts."""
    speed: float
    gain: Keyframes = ()
    linked: bool = False
    """The same file has a picture and a sound here, which are in step."""

    @property
    def footage(self) -> tuple[Source, range, float, float]:
        """What it plays, and when. A picture and a sound that agree in this are in step."""
        return self.source, self.frames, self.source_seconds, self.speed

    def retimed_start(self, rate: Fraction) -> int:
        """The frame on which it starts, were all of its file played at its speed."""
        first = self.source_seconds * rate
        played = media_frames(self.source, rate) - first if self.speed < 0 else first
        return max(round(played / (abs(self.speed) or 1)), 0)

    def retimed_frames(self, rate: Fraction) -> int:
        """And how long that would be."""
        whole = round(media_frames(self.source, rate) / (abs(self.speed) or 1))
        return max(whole, self.retimed_start(rate) + len(self.frames))


Track = list[Piece]


def timeline_of_video(video: MediaFile, cue: Cue, rendered: Timeline | None) -> Timeline:
    """One clip, with its sound unless the cue replaces that. It may be `rendered` from another."""
    if not ((source := source_at(video.path.absolute())) and source.size):
        raise InputError(f"{video.name} has no picture to put in a timeline")
    rate = (
        rendered.frame_rate if rendered else standard_rate(source.frame_rate or DEFAULT_FRAME_RATE)
    )
    stated = rendered.timecode if rendered else cue.brief.start_timecode or source.timecode
    frames, media = max(round(cue.rhythm.duration_seconds * rate), 1), (str(source.path),)
    clip = Clip(video.path.name, media, start_seconds=0, end_seconds=float(frames / rate))
    heard = clip._replace(levels=((0.0, video_gain(cue.brief.levels)),))
    return Timeline(
        rendered.name if rendered else video.path.stem,
        rate,
        frames,
        timecode_of(stated_frame(stated, rate), rate, drop=";" in (stated or "")),
        source.size,
        pictures=(clip,),
        sounds=(heard,) * bool(source.channels and not cue.brief.replace_audio),
        markers=rendered.markers if rendered else (),
        sources={media: replace(source, seconds=clip.end_seconds)},
    )


def tracks_of(timeline: Timeline) -> tuple[list[Track], list[Track]]:
    """Those of picture, from the bottom up, and those of sound."""
    pictures, sounds = (
        [(clip.track, piece) for clip in clips if (piece := _piece(clip, timeline))]
        for clips in (timeline.pictures, timeline.sounds)
    )
    both = {piece.footage for _, piece in pictures} & {piece.footage for _, piece in sounds}
    gains = {piece.footage: piece.gain for _, piece in sounds}
    seen, heard = (
        _stacked(
            (n, p._replace(linked=p.footage in both, gain=gains.get(p.footage, ())))
            for n, p in pieces
        )
        for pieces in (pictures, sounds)
    )
    return seen, heard


def black_tail(timeline: Timeline, *tracks: Track) -> range:
    """The frames after the last clip, as where a title was. Editors drop a gap there."""
    last = max((track[-1].frames.stop for track in tracks if track), default=0)
    return range(last, timeline.frames)


def media_frames(source: Source, rate: Fraction) -> int:
    """How long a file is. A still lasts for as long as any timeline."""
    return max(round((12 * 3600 if source.is_still else source.seconds) * rate), 1)


def media_start_seconds(source: Source) -> Fraction:
    """Its own timecode, without which Resolve and Final Cut do not find its frames."""
    rate = standard_rate(source.frame_rate or 1)
    return stated_frame(source.timecode, rate) / rate


def _piece(clip: Clip, timeline: Timeline) -> Piece | None:
    bare, source, rate = (
        clip.without_handles(),
        timeline.sources.get(clip.media),
        timeline.frame_rate,
    )
    if not (source and (frames := bare.frames(rate))):
        return None
    level = max((level for _, level in clip.levels), default=1.0)
    gain = () if level == 1 else ((0, round(20 * log10(level), 2) if level > 0 else _SILENT_DB),)
    first = max(round(clip.source_seconds(float(frames.start / rate)), 6), 0.0)
    speed = 1.0 if source.is_still else clip.speed
    return Piece(clip.name, source, frames, first, speed, gain)


def _stacked(pieces: Iterable[tuple[int, Piece]]) -> list[Track]:
    """Each goes on its own track, or above whatever is in its way, as in a nested sequence."""
    tracks: dict[int, Track] = {}
    for number, piece in pieces:
        over = (each + 1 for each, track in tracks.items() if _overlaps(track, piece))
        track = tracks.setdefault(max([number, *over]), [])
        track.insert(_place(track, piece), piece)
    return [tracks[number] for number in sorted(tracks)]


def _place(track: Sequence[Piece], piece: Piece) -> int:
    return bisect_left(track, piece.frames.stop, key=lambda each: each.frames.start)


def _overlaps(track: Sequence[Piece], piece: Piece) -> bool:
    place = _place(track, piece)
    return place > 0 and track[place - 1].frames.stop > piece.frames.start
