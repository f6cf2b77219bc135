"""What passes between Blender and the second Blender, in their scratch folder.

The order is a JSON object. Its paths are in the store, and None where nothing is wanted:

    scene               the scene's name
    span, step          [start, stop] of the frames being scored, and how far apart those sent are
    frames              [[frame, path], ...] to render
    sound               where to put the mix of the span
    temp_track          the name of a strip that is no part of that mix
    temp_track_sound    where to put that strip's own sound

`vbgm.hosts.jobs.job` describes what the helper is asked.
"""

from pathlib import Path
from typing import Any

Json = dict[str, Any]

BLEND_COPY = "edit.blend"
ORDER_FILE, ANSWER_FILE = "order.json", "answer.json"
FRAME_PATTERN = "frame-#######"


def frame_file(folder: Path, frame: int) -> Path:
    """Where Blender writes a frame, given `FRAME_PATTERN`."""
    return folder / f"frame-{frame:07}.jpg"
