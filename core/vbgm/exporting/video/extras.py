"""All that a video has besides its picture and sound: tags, chapters and other streams."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TypeGuard

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from vbgm.media.clock import continuous_packets
from vbgm.media.file import MediaFile
from vbgm.media.source import DEFAULT_FRAME_RATE, open_media, picture_stream, read_header

# These describe the old file's making, and would be false of the new one.
_STALE_TAGS = (
    *("major_brand", "minor_version", "compatible_brands", "encoder", "vendor_id", "duration"),
    *("bps", "number_of_", "_statistics", "file_package_umid"),
)
# MP4 and QuickTime have a box for each of these. Others need the newer list of keys, which fewer
# players read, and FFmpeg writes one form or the other.
_USUAL_TAGS = {
    *("title", "artist", "album", "comment", "description", "copyright", "genre", "date"),
    *("creation_time", "timecode", "location", "location-eng"),
}
# Muxers add these unasked.
_HOUSEKEEPING_TAGS = {"handler_name", "language", "variant_bitrate"}


def tags_of(holder: InputContainer | Stream) -> dict[str, str]:
    """The tags that stay true, under the names that every container knows."""
    tags = {
        key.lower() if key.lower() in _USUAL_TAGS else key: value
        for key, value in holder.metadata.items()
        if not key.lower().startswith(_STALE_TAGS)
    }
    # FFmpeg reads an MP4 track's title as its name.
    if isinstance(holder, Stream) and "name" in tags:
        tags.setdefault("title", tags.pop("name"))
    return tags


def has_unusual_tags(source: InputContainer) -> bool:
    """Whether the file has tags of a camera's or a program's own."""
    return not tags_of(source).keys() <= _USUAL_TAGS


def carry_labels(
    source: InputContainer,
    picture: VideoStream,
    output: OutputContainer,
    copy: Stream,
    origin_seconds: float,
) -> None:
    """Give the new file the old one's tags, timecode and chapters."""
    output.metadata.update(tags_of(source))
    copy.metadata.update(tags_of(picture))
    copy.disposition = picture.disposition | Disposition.default
    if timecode := read_header(source, picture).timecode:
        copy.metadata["timecode"] = timecode
    chapters = []
    for chapter in source.chapters():
        origin = round(origin_seconds / (chapter["time_base"] or 1))
        if chapter["end"] >= origin:
            chapter["start"], chapter["end"] = (
                max(chapter["start"] - origin, 0),
                chapter["end"] - origin,
            )
            chapters.append(chapter)
    output.set_chapters(chapters)


def extra_streams(source: InputContainer, picture_index: int) -> list[Stream]:
    """Subtitles, fonts, cover art, other pictures and data."""
    # FFmpeg shows QuickTime's timecode and chapters as data streams too. Both are written afresh.
    has_chapters = "mov" in source.format.name and bool(source.chapters())

    def is_label(stream: Stream) -> bool:
        chapters = has_chapters and stream.name == "bin_data"
        return stream.type == "data" and (chapters or "timecode" in stream.metadata)

    return [
        stream
        for stream in source.streams
        if stream.type != "audio" and stream.index != picture_index and not is_label(stream)
    ]


def is_moving(stream: Stream) -> TypeGuard[VideoStream]:
    """Whether it is a picture in a known codec, and not cover art."""
    cover = stream.disposition & Disposition.attached_pic
    return isinstance(stream, VideoStream) and stream.codec_context is not None and not cover


def add_picture(output: OutputContainer, picture: VideoStream, tag: str | None) -> VideoStream:
    """A stream for a picture's own packets. With no `tag`, the container chooses the codec's."""
    copy = output.add_stream_from_template(picture, opaque=True)
    if tag:
        copy.codec_context.codec_tag = tag
    # ProRes and others state no rate of their own, and a timecode needs one.
    copy.codec_context.framerate = picture.guessed_rate or Fraction(DEFAULT_FRAME_RATE)
    if picture.sample_aspect_ratio:
        # The shape may have been in the old container alone.
        copy.codec_context.sample_aspect_ratio = picture.sample_aspect_ratio
    return copy


def add_extra(output: OutputContainer, stream: Stream, tag: str | None) -> Stream:
    """A stream for another's packets. Raises ValueError if the container has no place for it."""
    if stream.disposition & Disposition.attached_pic and output.format.name != "mp4":
        raise ValueError("it would become a second picture")
    copy: Stream
    if is_moving(stream):
        copy = add_picture(output, stream, tag)
    else:
        copy = output.add_stream_from_template(stream, opaque=True)
    copy.metadata.update(tags_of(stream))
    others = ~Disposition.default if stream.type == "video" else ~Disposition(0)
    copy.disposition = stream.disposition & others
    return copy


def copied_extras(
    video: MediaFile,
    streams: Iterable[tuple[Stream, str | None]],
    output: OutputContainer,
    origin_seconds: float,
) -> Iterator["av.Packet[Stream]"]:
    """Add the streams to `output` under their tags, and return their packets, timed from 0."""
    copies = {stream.index: add_extra(output, stream, tag) for stream, tag in streams}

    def packets() -> Iterator["av.Packet[Stream]"]:
        with open_media(video) as source:
            picture, wanted = (
                picture_stream(source, video.name),
                [source.streams[i] for i in copies],
            )
            for packet in continuous_packets(source, picture, *wanted):
                if packet.stream.index in copies and _retime(packet, origin_seconds):
                    packet.stream = copies[packet.stream.index]
                    yield packet

    return packets()


def _retime(packet: "av.Packet[Stream]", origin_seconds: float) -> bool:
    """Count from the first frame. False for a subtitle that is over by then."""
    origin = round(origin_seconds / packet.time_base)
    packet.pts, packet.dts = (
        None if at is None else at - origin for at in (packet.pts, packet.dts)
    )
    if packet.stream.type == "subtitle" and packet.pts is not None and packet.pts < 0:
        packet.duration = max((packet.duration or 0) + packet.pts, 0)
        packet.pts = packet.dts = 0
        return bool(packet.duration)
    return True


def lost_tags(source: InputContainer, scored: InputContainer) -> list[str]:
    """The tags that the new container had no place for."""

    def names(container: InputContainer) -> set[str]:
        holders = (container, picture_stream(container, "the video"))
        return {key.lower() for holder in holders for key in tags_of(holder)}

    return sorted(names(source) - names(scored) - _HOUSEKEEPING_TAGS)


def left_out(streams: Sequence[Stream], tags: Sequence[str]) -> list[str]:
    """A line that names the streams and tags, if there are any."""

    def kind(stream: Stream) -> str:
        if stream.disposition & Disposition.attached_pic:
            return "cover art"
        name = stream.codec_context.name if stream.codec_context else None
        return " ".join(filter(None, [name, stream.type, "track"]))

    kinds = [name + f" ({n})" * (n > 1) for name, n in Counter(map(kind, streams)).items()]
    if tags:
        kinds.append(f"the tag{'s' * (len(tags) > 1)} {', '.join(tags)}")
    return [f"Not in the scored video: {', '.join(kinds)}"] if kinds else []
