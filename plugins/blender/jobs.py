"""What the two child processes are asked: Blender for the picture, then vbgm for the music."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# What passes between Blender and its child, in their scratch folder.
BLEND_COPY = "edit.blend"
ORDER_FILE, ANSWER_FILE = "order.json", "answer.json"
SOUND_FILE = "sound.wav"
FRAME_PATTERN = "frame-#######"


@dataclass(frozen=True)
class Capture:
    """A stretch of a scene to render small."""

    scene: str
    span: range
    frame_rate: Fraction
    markers: tuple[tuple[int, str], ...]

    def seconds(self, frame: int) -> float:
        """The time of a frame, from the start of the stretch."""
        return float((frame - self.span.start) / self.frame_rate)


def frame_file(folder: Path, frame: int) -> Path:
    """Where Blender writes a frame, given `FRAME_PATTERN`."""
    return folder / f"frame-{frame:07}.jpg"


def formats(*, stems: bool) -> list[str]:
    """The files to ask for. The cue always comes."""
    return ["wav", "mid", *(["stems"] if stems else [])]


def picture_fields(capture: Capture, frames: Iterable[int], answer: Json, folder: Path) -> Json:
    """The part of the helper's job that describes the edit."""
    return {
        "timeline": {
            "duration_seconds": capture.seconds(capture.span.stop),
            "frame_rate": float(capture.frame_rate),
            "cut_seconds": [capture.seconds(frame) for frame in answer["cut_frames"]],
        },
        "frames": [
            {"seconds": capture.seconds(frame), "path": str(frame_file(folder, frame))}
            for frame in frames
        ],
        "sound": str(folder / SOUND_FILE) if answer["sound"] else None,
        "markers": [
            {"seconds": capture.seconds(frame), "name": name}
            for frame, name in sorted(capture.markers)
            if frame in capture.span
        ],
    }
