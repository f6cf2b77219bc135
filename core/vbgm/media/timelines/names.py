"""The names of timelines' files, and those by which vbgm knows its own work in one.

An editor's import and export keep no mark of ours, but they keep the name of a clip's file and
the text of a marker.
"""

import re
from pathlib import Path

TIMELINE_FORMATS = ("otio", "xml", "fcpxml", "mlt")
FORMAT_TITLES = {
    "otio": "OpenTimelineIO",
    "xml": "Premiere or Final Cut 7 XML",
    "fcpxml": "FCPXML",
    "mlt": "Kdenlive or Shotcut project",
}
STEM_SUFFIX_PATTERN = r"\.vbgm-(\w{1,64})\.wav"
SUBTITLES_PATTERN = r"(\{[\w-]{36}\})?(-\d{1,4})?\.(ass|srt)"
"""What follows the name of a Kdenlive project in those of its subtitles' files."""
DUCKING_SUFFIX = ".ducking.json"
MARKER_ENDING = " (vbgm)"
TIMELINE_SUFFIXES = (*(f".{name}" for name in TIMELINE_FORMATS), ".fcpxmld", ".kdenlive")


def is_timeline(path: Path) -> bool:
    """Whether a file is named as a timeline is, and not as a video."""
    return path.suffix.lower() in TIMELINE_SUFFIXES


def stem_suffix(part: str) -> str:
    """What follows a take's name in that of a timeline's stem."""
    return f".vbgm-{part}.wav"


def is_stem(location: str) -> bool:
    """Whether a clip's path or URL is that of a stem that vbgm put in a timeline."""
    return bool(re.search(f"{STEM_SUFFIX_PATTERN}$", location.strip()[-100:]))


def is_own_marker(*texts: object) -> bool:
    """Whether vbgm wrote all of a marker's name and note. Kdenlive takes a note for the name."""
    written = [str(text).strip() for text in texts if text and str(text).strip()]
    return bool(written) and all(text.endswith(MARKER_ENDING) for text in written)
