"""A WAV file as Ogg Vorbis or FLAC, of exactly its length, with a loop's points in its tags."""

import tempfile
from pathlib import Path

import av
import soundfile

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.wav import WavFormat

# Quality 7 of 10 in Vorbis, up to about 220 kbit/s. For FLAC it is only the effort.
_COMPRESSION = 0.3
# FFmpeg drops samples from a file that has all its sound on one Ogg page, so pages are kept short.
_OPTIONS = {"fflags": "+bitexact", "page_duration": "250000"}


def encode(wav: Path, path: Path, loop: range | None, form: WavFormat) -> None:
    """Write the format that `path`'s suffix names. `loop` is in samples."""
    kind = path.suffix.removeprefix(".")
    subtype = f"PCM_{form.bit_depth}" if kind == "flac" else None
    # PyAV's wheels have no libvorbis, and libsndfile writes only tags that it knows. So
    # libsndfile encodes, and PyAV copies its packets into a file that has the loop's tags.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        untagged = Path(folder, path.name)
        with soundfile.SoundFile(
            untagged, "w", SAMPLE_RATE, 2, subtype, compression_level=_COMPRESSION
        ) as file:
            for block in soundfile.blocks(wav, SAMPLE_RATE, dtype="int32"):
                file.write(block)
        with (
            av.open(f"file:{untagged}") as source,
            av.open(f"file:{path}", "w", kind, container_options=_OPTIONS) as output,
        ):
            stream = output.add_stream_from_template(source.streams.audio[0], opaque=True)
            if loop is not None:
                output.metadata.update(LOOPSTART=str(loop.start), LOOPLENGTH=str(len(loop)))
            for packet in source.demux():
                if packet.size:
                    packet.stream = stream
                    output.mux(packet)
