"""The video with the music under its own sound. The picture is copied, not re-encoded."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.stream import Stream
from av.video.stream import VideoStream

from vbgm.audio import loudness
from vbgm.audio.files import read_blocks
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.plan import sample_at
from vbgm.errors import InputError
from vbgm.media.copying import copied_packets
from vbgm.media.file import MediaFile
from vbgm.media.frames import first_frame_seconds
from vbgm.media.sound import Samples, read_sound
from vbgm.media.source import open_media, picture_stream
from vbgm.progress import Progress

# The container that players and editors expect for each codec. Matroska holds nearly all others.
_EXTENSIONS = {
    **dict.fromkeys(("h264", "hevc", "av1", "vp9", "mpeg4", "mpeg2video", "mpeg1video"), "mp4"),
    **dict.fromkeys(
        ("prores", "dnxhd", "cfhd", "mjpeg", "png", "qtrle", "dvvideo", "h263", "cinepak", "gif"),
        "mov",
    ),
    "vp8": "webm",
}
_SOUND_BITS_PER_SECOND = 256_000
_BLOCK_SAMPLES = SAMPLE_RATE // 2
# The video's own sound may already be louder than the music's ceiling; it is left as it is.
_MIX_CEILING = 0.97


def write_video(
    video: MediaFile,
    music: Path,
    stem: Path,
    progress: Progress,
    duration_seconds: float,
    *,
    replace_audio: bool = False,
) -> Path:
    """Write `stem` plus the extension that suits the codec, and return that path."""
    origin, samples = first_frame_seconds(video), max(sample_at(duration_seconds), 1)
    with open_media(video) as source:
        picture = picture_stream(source, video.name)
        codec = picture.codec_context.codec.canonical_name
        # VP9 keeps its alpha channel beside the packets, where only WebM has a place for it.
        alpha = any(key.lower() == "alpha_mode" for key in picture.metadata)
        extension = "webm" if alpha else _EXTENSIONS.get(codec, "mkv")
        path = stem.with_name(f"{stem.name}.{extension}")
        try:
            packets = copied_packets(video, source, picture, origin, duration_seconds)
            sound = (
                read_blocks(music, _BLOCK_SAMPLES)
                if replace_audio
                else _mixed(video, origin, music, samples)
            )
            _mux(picture, packets, sound, path, samples, progress)
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, InputError | OSError):
                raise
            raise InputError(
                f"the {codec} picture of {video.name} cannot be copied into a new file;"
                " leave video out of --formats"
            ) from error
    return path


def _mux(
    picture: VideoStream,
    packets: Iterator["av.Packet[Stream]"],
    blocks: Iterator[Samples],
    path: Path,
    samples: int,
    progress: Progress,
) -> None:
    quicktime = path.suffix in (".mp4", ".mov")
    with av.open(
        f"file:{path}", "w", options={"movflags": "+faststart"} if quicktime else {}
    ) as output:
        copy = output.add_stream_from_template(picture, opaque=True)
        copy.time_base = picture.time_base
        if picture.codec_context.codec.canonical_name == "hevc":
            # Apple's players refuse HEVC under the other tag, which is FFmpeg's default.
            copy.codec_context.codec_tag = "hvc1"
        if quicktime and (timecode := picture.metadata.get("timecode")):
            copy.metadata["timecode"] = timecode
        if path.suffix == ".webm":
            sound = output.add_stream("libopus", SAMPLE_RATE, layout="stereo")
        else:
            sound = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        sound.bit_rate = _SOUND_BITS_PER_SECOND
        written = 0

        def sound_until(seconds: float) -> None:
            nonlocal written
            while written <= seconds * SAMPLE_RATE and (block := next(blocks, None)) is not None:
                progress("Writing video", written / samples)
                frame = AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
                frame.sample_rate, frame.time_base, frame.pts = (
                    SAMPLE_RATE,
                    Fraction(1, SAMPLE_RATE),
                    written,
                )
                output.mux(sound.encode(frame))
                written += block.shape[1]

        for packet in packets:
            sound_until(float((packet.dts or 0) * packet.time_base))
            packet.stream = copy
            output.mux(packet)
        sound_until(float("inf"))
        output.mux(sound.encode(None))


def _mixed(video: MediaFile, origin_seconds: float, music: Path, samples: int) -> Iterator[Samples]:
    """The music plus the video's own sound, limited where the two together would clip."""

    def summed() -> Iterator[Samples]:
        own = read_sound(
            video,
            origin_seconds=origin_seconds,
            rate=SAMPLE_RATE,
            samples=samples,
            block=_BLOCK_SAMPLES,
        )
        return map(np.add, read_blocks(music, _BLOCK_SAMPLES), own)

    gains = loudness.limiter_gains(
        np.concatenate([loudness.step_peaks(block) for block in summed()]), _MIX_CEILING
    )
    for index, block in enumerate(summed()):
        yield block * loudness.sample_gains(gains, index * _BLOCK_SAMPLES, block.shape[1])
