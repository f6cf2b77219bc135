"""The user's video, plus music. All else is carried over, or named in the summary."""

import heapq
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from vbgm.exporting.video.containers import Wrapping, choose_wrapping, open_output
from vbgm.exporting.video.extras import (
    add_picture,
    carry_labels,
    copied_extras,
    extra_streams,
    is_moving,
    left_out,
    lost_tags,
)
from vbgm.exporting.video.reencode import encoded_picture, encoding_for
from vbgm.exporting.video.soundtrack import Soundtrack, describe_sound
from vbgm.exporting.video.speakers import field_layout
from vbgm.media.boxes import add_records, is_spherical, read_tracks
from vbgm.media.file import MediaFile
from vbgm.media.packets import copied_packets
from vbgm.media.source import open_media, picture_stream
from vbgm.media.tracks import Programme, chosen_tracks, programmes
from vbgm.support.errors import InputError
from vbgm.support.progress import Progress


def write_video(
    sound: Soundtrack, stem: Path, progress: Progress, *, replace_audio: bool = False
) -> tuple[Path, list[str]]:
    """Write `stem` plus the extension that suits what it holds.

    Returns that path, and a line for the summary about each thing that is not as it was.
    """
    video, origin = sound.video, sound.origin_seconds
    with open_media(video) as source:
        tracks = [] if replace_audio else chosen_tracks(source, video)
        groups = programmes(video, tracks, origin, sound.duration_seconds) or [Programme(())]
        notes = [] if replace_audio else describe_sound(source, groups, origin)
        picture = picture_stream(source, video.name)
        codec = picture.codec_context.codec.canonical_name
        ways = (choose_wrapping(video, source, picture), encoding_for(video, source, picture))
        for tried, wrapping in enumerate(filter(None, ways)):
            path = stem.with_name(f"{stem.name}.{wrapping.extension}")
            try:
                # An attempt that failed has used up some of the packets.
                with open_media(video) if tried else nullcontext(source) as unread:
                    _mux(unread, wrapping, sound, groups, path, progress)
                return path, [*notes, *_changes(source, picture, path, wrapping)]
            except (av.FFmpegError, ValueError) as error:
                if isinstance(error, InputError | OSError):
                    raise
                path.unlink(missing_ok=True)
                failure = error
    raise InputError(
        f"the {codec} picture of {video.name} cannot be put into a new file;"
        " leave video out of --formats"
    ) from failure


def _mux(
    source: InputContainer,
    wrapping: Wrapping,
    sound: Soundtrack,
    groups: Sequence[Programme],
    path: Path,
    progress: Progress,
) -> None:
    video, origin, duration = sound.video, sound.origin_seconds, sound.duration_seconds
    with ExitStack() as stack:
        picture = picture_stream(source, video.name)
        spheres = _spherical_tracks(video, source, picture, wrapping)
        fields = [layout.nb_channels if layout else 0 for layout in map(field_layout, groups)]
        spatial = wrapping.extension in ("mp4", "mov") and any([*spheres, *fields])
        # The index can be added to only where no picture or sound comes after it.
        output = stack.enter_context(
            open_output(f"file:{path}", wrapping.extension, source, index_first=not spatial)
        )
        if wrapping.encoder:
            copy, frames = encoded_picture(video, source, output, wrapping)
        else:
            copy = add_picture(output, picture, wrapping.tag)
            frames = _into(copy, copied_packets(video, source, picture, origin, duration))
        feeds, encoder = [frames], stack.enter_context(ThreadPoolExecutor(1))
        for group in groups:
            main = group is groups[0]
            feeds.append(sound.add_to(output, source, group, encoder, main=main, as_field=True))
        if extras := [(source.streams[index], tag) for index, tag in wrapping.extras.items()]:
            feeds.append(copied_extras(video, extras, output, origin))
        carry_labels(source, picture, output, copy, origin)
        output.start_encoding()
        for packet in heapq.merge(*feeds, key=_seconds):
            progress("Writing video", min(max(_seconds(packet) / duration, 0.0), 1.0))
            output.mux(packet)
    if spatial:
        add_records(path, spheres, fields)


def _spherical_tracks(
    video: MediaFile, source: InputContainer, picture: Stream, wrapping: Wrapping
) -> list[bytes]:
    """The box of each picture, if any of them is of a sphere."""
    if "mov" not in source.format.name:
        return []
    boxes = read_tracks(video.path)
    streams = [picture, *(source.streams[index] for index in wrapping.extras)]
    tracks = [boxes.get(stream.id, b"") for stream in streams if is_moving(stream)]
    return tracks if any(map(is_spherical, tracks)) else []


def _changes(
    source: InputContainer, picture: Stream, scored: Path, wrapping: Wrapping
) -> list[str]:
    with open_media(MediaFile(scored, "the scored video"), tags_only=True) as result:
        others = extra_streams(source, picture.index)
        streams = [stream for stream in others if stream.index not in wrapping.extras]
        return [*filter(None, [wrapping.note]), *left_out(streams, lost_tags(source, result))]


def _into(stream: Stream, packets: Iterator["av.Packet[Stream]"]) -> Iterator["av.Packet[Stream]"]:
    for packet in packets:
        packet.stream = stream
        yield packet


def _seconds(packet: "av.Packet[Stream]") -> float:
    return (packet.dts or 0) * float(packet.time_base)
