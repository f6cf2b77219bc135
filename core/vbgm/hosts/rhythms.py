"""What a server found in a host's picture, kept in the user's cache since a server keeps none."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from vbgm import cache
from vbgm.cue.messages import from_message, to_message
from vbgm.cue.rhythm import Rhythm
from vbgm.media.file import MediaFile
from vbgm.v1 import cue_pb2


def kept_rhythm(entry: Path, analyse: Callable[[], Rhythm]) -> Rhythm:
    """The rhythm that `entry` names, which is analysed only the first time."""
    if saved := cache.load(entry):
        return from_message(cue_pb2.Rhythm.FromString(saved["rhythm"].tobytes()), Rhythm)
    rhythm = analyse()
    content = to_message(rhythm, cue_pb2.Rhythm()).SerializeToString()
    cache.save({"rhythm": np.frombuffer(content, np.uint8)}, entry)
    return rhythm


def video_rhythm(video: MediaFile, analyse: Callable[[], Rhythm]) -> Rhythm:
    """A video's rhythm, which is analysed again only when the file or its chosen tracks change."""
    if (content := cache.content_stamp(video.path)) is None:
        return analyse()
    return kept_rhythm(video.path / cache.digest(content, str(video.audio_tracks)), analyse)
