"""What is added to a timeline, in its frames. It is the same for every format."""

import json
import re
import wave
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.marker import Marker
from vbgm.cue.parts import title_of
from vbgm.cue.score import Cue
from vbgm.media.timelines.names import DUCKING_SUFFIX, MARKER_ENDING, stem_suffix
from vbgm.media.timelines.timeline import Timeline
from vbgm.support.cache import digest

Keyframes = tuple[tuple[int, float], ...]
"""A frame from the start of a clip, and a gain in dB. One alone is a level that does not change."""

BAR_COLOUR, SCENE_COLOUR, HIT_COLOUR = "cyan", "purple", "yellow"
RGB = {
    "red": (218, 68, 83),
    "orange": (243, 156, 31),
    "yellow": (226, 214, 59),
    "green": (39, 174, 96),
    "cyan": (26, 188, 188),
    "blue": (61, 120, 233),
    "purple": (155, 89, 182),
    "pink": (233, 61, 150),
    "white": (255, 255, 255),
    "grey": (128, 128, 128),
    "black": (0, 0, 0),
}
_TITLE_ENDING = re.compile(r" \(vbgm take \d+, [\da-f]+\)$")


class Stem(NamedTuple):
    """One part's file."""

    title: str
    path: Path

    @property
    def track_name(self) -> str:
        """What its track is called."""
        return f"vbgm {self.title}"


class Mark(NamedTuple):
    """A marker to write."""

    frame: int
    name: str
    colour: str
    frames: int = 0
    """Its length, if it is a region."""
    note: str = ""


@dataclass(frozen=True)
class Music:
    """Each stem starts on the timeline's first frame, and has that frame's timecode."""

    title: str
    """What the timeline is now called. Resolve will not import one whose name is taken."""
    rate: Fraction
    start_frame: int
    frames: int
    stems: tuple[Stem, ...]
    ducking: Keyframes
    marks: tuple[Mark, ...]


def music_for(
    timeline: Timeline, files: Mapping[str, Path], targets: Mapping[str, Path], take: str
) -> Music:
    """From a take's `files`, which are about to be moved to their `targets`."""
    cue, rate = read_cue(files[CUE_SUFFIX]), timeline.frame_rate
    parts = [each.name for each in cue.score.tracks if stem_suffix(each.name) in files]
    with wave.open(str(files[stem_suffix(parts[0])])) as file:
        frames = min(int(file.getnframes() * rate / SAMPLE_RATE), timeline.frames)
    corners = json.loads(files[DUCKING_SUFFIX].read_bytes())
    ducking = {
        min(round(seconds * rate), frames - 1): round(db, 2) + 0.0 for seconds, db in corners
    }
    number = found[1] if (found := re.search(r"\.take(\d+)$", take)) else "1"
    mark = digest(repr(cue), take, repr(timeline.document and timeline.document.content))[:4]
    return Music(
        f"{_TITLE_ENDING.sub('', timeline.name)} (vbgm take {number}, {mark})".strip(),
        rate,
        timeline.start_frame,
        frames,
        tuple(Stem(title_of(part), targets[stem_suffix(part)].absolute()) for part in parts),
        tuple(ducking.items()),
        (
            *_own_marks(cue, timeline, frames),
            *(mark_of(m, rate) for m in timeline.markers_on_music),
        ),
    )


def mark_of(marker: Marker, rate: Fraction) -> Mark:
    """One of the editor's own markers."""
    first, last = (
        round(at * rate) for at in (marker.seconds, marker.end_seconds or marker.seconds)
    )
    return Mark(first, marker.name, marker.colour, last - first, marker.note)


def _own_marks(cue: Cue, timeline: Timeline, frames: int) -> Iterator[Mark]:
    """Resolve and Kdenlive keep one marker on a frame, so none goes where the editor has one."""
    sheet, rate = cue.sheet, timeline.frame_rate
    taken = {round(marker.seconds * rate) for marker in timeline.markers}
    bars = enumerate(sheet.tempo_map.played_seconds[:-1], sheet.tempo_map.lead_in_bars + 1)
    hits = (hit for hit in sheet.hits if not (hit.problem or hit.detected))
    events = [
        *((at, f"Bar {number}", BAR_COLOUR) for number, at in bars),
        *((s.start_seconds, f"Scene: {s.name}", SCENE_COLOUR) for s in sheet.scenes if s.name),
        *((hit.seconds, f"Hit: {hit.label}", HIT_COLOUR) for hit in hits),
    ]
    names: dict[int, list[str]] = {}
    colours = {}
    for seconds, name, colour in events:
        frame = round(seconds * rate)
        if frame in taken and colour == HIT_COLOUR:
            continue
        while frame in taken:
            frame += 1
        names.setdefault(frame, []).append(name)
        colours[frame] = colour
    for frame in sorted(each for each in names if each < frames):
        yield Mark(frame, ", ".join(names[frame]) + MARKER_ENDING, colours[frame])
