"""48 kHz stereo WAV files: plain at 16 bits, and Broadcast WAV (EBU Tech 3285) at 24."""

import struct
import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.media.sound import Samples

FULL_SCALE = 32767
_FULL_SCALE_24 = 256 * FULL_SCALE
_MIDDLE_C = 60


@dataclass(frozen=True)
class WavFormat:
    """How a sound is stored."""

    bit_depth: int = 16
    start_samples: int = 0
    """The timecode of its first sample, as samples since midnight. Only 24-bit files hold it."""


PLAIN = WavFormat()


@contextmanager
def wav_writer(
    path: Path, samples: int, form: WavFormat, loop: range | None = None
) -> Iterator[Callable[[Samples], object]]:
    """A function that takes the file's blocks in turn. Silence makes them up to `samples`."""
    width = form.bit_depth // 8
    layout = struct.pack(
        "<2H2I2H", 1, 2, SAMPLE_RATE, 2 * width * SAMPLE_RATE, 2 * width, 8 * width
    )
    head = _chunk(b"fmt ", layout)
    if form.bit_depth == 24:
        head += _chunk(b"bext", struct.pack("<256x32s50xQH254x", b"vbgm", form.start_samples, 1))
    size, tail = 2 * width * samples, _loop_chunk(loop) if loop else b""
    head = b"WAVE" + head + b"data" + struct.pack("<I", size)
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", len(head) + size + len(tail)) + head)
        end = file.tell() + size
        yield lambda block: file.write(_packed(block, width))
        file.writelines([bytes(end - file.tell()), tail])


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body


def _loop_chunk(loop: range) -> bytes:
    """One endless forward loop, whose end is its last sample."""
    sampler = (0, 0, round(1e9 / SAMPLE_RATE), _MIDDLE_C, 0, 0, 0, 1, 0)
    return _chunk(b"smpl", struct.pack("<15I", *sampler, 0, 0, loop[0], loop[-1], 0, 0))


def _packed(block: Samples, width: int) -> memoryview:
    if width == 2:
        # This rounds and clips, in one pass.
        return cv2.transpose(cv2.addWeighted(block, FULL_SCALE, block, 0, 0, dtype=cv2.CV_16S)).data
    held = block.clip(-1, 1)
    whole = cv2.transpose(cv2.addWeighted(held, _FULL_SCALE_24, held, 0, 0, dtype=cv2.CV_32S))
    # Dropping each fourth byte is what OpenCV does to a picture with alpha, and it is quick at it.
    return cv2.cvtColor(whole.view(np.uint8).reshape(1, -1, 4), cv2.COLOR_BGRA2BGR).data


def read_blocks(path: Path, samples: int, start: int = 0) -> Iterator[Samples]:
    """Read back a file that `wav_writer` wrote, from a sample."""
    with wave.open(str(path)) as file:
        width = file.getsampwidth()
        file.setpos(min(start, file.getnframes()))
        while content := file.readframes(samples):
            if width == 2:
                whole, scale = np.frombuffer(content, np.int16), FULL_SCALE
            else:
                threes = np.frombuffer(content, np.uint8).reshape(-1, 3)
                whole, scale = np.pad(threes, ((0, 0), (1, 0))).view("<i4"), 256 * _FULL_SCALE_24
            yield np.divide(whole.reshape(-1, 2).T, scale, dtype=np.float32)
