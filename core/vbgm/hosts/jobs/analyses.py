"""What a server found in a host's picture, kept in the user's cache since a server keeps none."""

from collections.abc import Callable
from pathlib import Path

from vbgm.cue.analysis import Analysis
from vbgm.cue.messages import packed_analysis, unpacked_analysis
from vbgm.media.file import MediaFile
from vbgm.support import cache


def kept_analysis(entry: Path, analyse: Callable[[], Analysis]) -> Analysis:
    """The rhythm that `entry` names, which is analysed only the first time."""
    if saved := cache.load(entry):
        return unpacked_analysis(saved["rhythm"])
    analysis = analyse()
    cache.save({"rhythm": packed_analysis(analysis)}, entry)
    return analysis


def video_analysis(video: MediaFile, analyse: Callable[[], Analysis]) -> Analysis:
    """A video's rhythm, which is analysed again only when the file or its chosen tracks change."""
    if (content := cache.content_stamp(video.path)) is None:
        return analyse()
    return kept_analysis(video.path / cache.digest(content, str(video.audio_tracks)), analyse)
