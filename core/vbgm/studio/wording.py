"""The command line's words, as the page says them."""

import re
from pathlib import Path

from vbgm.cue.options import OPTIONS

TITLES = {option.name: option.title for option in OPTIONS} | {
    # Out of a command line, these need more than their names.
    "control": "Follow the picture",
    "sight": "See the subject",
    "duration": "Length, no picture",
    "hits": "Markers file",
    "markers": "Which markers",
    "like": "Temp track",
    "gain": "Music level",
    "duck": "Duck for speech",
    "notes": "Your edited MIDI",
}
"""By each option's name."""


def in_plain_words(text: str, folder: Path) -> str:
    """A line that was written for a terminal, for the page of a studio in this folder."""
    copies = r"[\\/](\.vbgm-\w+[\\/]\w+|[^\\/]+[\\/]sources[\\/][^\\/]+)[\\/]"
    text = re.sub(re.escape(str(folder)) + copies, "", text)
    text = text.replace("put them in the timeline's folder", "drop them with the timeline")
    text = re.sub(r" with (vbgm revise )?--video", ", by dropping it on the page", text)
    return re.sub(r"(?:vbgm revise )?(?<!\S)--(\w[\w-]*)(?: FILE)?", _titled, text)


def _titled(flag: re.Match[str]) -> str:
    title = TITLES.get(flag[1].replace("-", "_"), flag[1].replace("-", " ").capitalize())
    return f"the option “{title}”"
