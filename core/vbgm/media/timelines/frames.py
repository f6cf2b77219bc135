"""A timeline as the small frames and the sound that a server is sent."""

import tempfile
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from av.video.reformatter import VideoReformatter

from vbgm.media.file import HostFrames, MediaFile
from vbgm.media.stills import jpeg_of, small_frame
from vbgm.media.timelines.pictures import drawn_size, played_frames
from vbgm.media.timelines.shots import edit_of
from vbgm.media.timelines.sound import mixed_sound
from vbgm.media.timelines.timeline import Timeline

# The rate at which speech is looked for.
_SOUND_RATE = 16_000


@contextmanager
def sent_frames(timeline: Timeline) -> Iterator[HostFrames]:
    """The frames are decoded as they are read. The sound waits in a file."""
    with tempfile.TemporaryDirectory(prefix="vbgm-") as folder:
        sound = MediaFile(Path(folder, "sound.wav"), "the timeline's sound")
        with wave.open(str(sound.path), "wb") as file:
            file.setparams((2, 2, _SOUND_RATE, 0, "NONE", ""))
            for block in (
                mixed_sound(timeline, _SOUND_RATE, 8 * _SOUND_RATE) if timeline.sounds else ()
            ):
                file.writeframesraw((32767 * block.T.clip(-1, 1)).astype(np.int16).tobytes())
        yield HostFrames(edit_of(timeline), _jpegs(timeline), sound if timeline.sounds else None)


def _jpegs(timeline: Timeline) -> Iterator[tuple[float, bytes]]:
    size, reformatter = drawn_size(timeline), VideoReformatter()
    for number, frame in enumerate(played_frames(timeline)):
        image = small_frame(frame, reformatter, size, size)
        yield float(number / timeline.frame_rate), jpeg_of(image)
