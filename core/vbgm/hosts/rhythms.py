"""What a server found in a host's picture, kept in the user's cache since a server keeps none."""

from collections.abc import Callable
from pathlib import Path

from vbgm import cache
from vbgm.cue.messages import packed_rhythm, unpacked_rhythm
from vbgm.cue.rhythm import Rhythm
from vbgm.media.file import MediaFile


def kept_rhythm(entry: Path, analyse: Callable[[], Rhythm]) -> Rhythm:
    """The rhythm that `entry` names, which is analysed only the first time."""
    if saved := cache.load(entry):
        return unpacked_rhythm(saved["rhythm"])
    rhythm = analyse()
    cache.save({"rhythm": packed_rhythm(rhythm)}, entry)
    return rhythm


def video_rhythm(video: MediaFile, analyse: Callable[[], Rhythm]) -> Rhythm:
    """A video's rhythm, which is analysed again only when the file or its chosen tracks change."""
    if (content := cache.content_stamp(video.path)) is None:
        return analyse()
    return kept_rhythm(video.path / cache.digest(content, str(video.audio_tracks)), analyse)
