"""One edit, and footage whose every frame says which it is.

V2          c                 (disabled)                                   (title)
V1    a ........... (gap) b, twice as fast   still   nested: c, a     b
A1                               voice
A2    (muted voice)
"""

import shutil
import subprocess
from contextlib import suppress
from fractions import Fraction

import numpy as np
import opentimelineio as otio
import PIL.Image
import pytest
import soundfile

from footage import panned, scene, write_video
from vbgm.inputs.timelines.opening import open_timeline
from vbgm.media.timelines.pictures import played_frames

NAME = "Café <\"A\" & 'B'>"
FILES = {"a": "a & <b>.mp4", "b": "b é 'x'.mov", "c": "c 100%.mkv", "still": "still.png"}
FRAMES, MEDIA_FRAMES, VOICE_START, VOICE_FRAMES = 225, 200, 100, 50
NOTE, HIT = "fix the colour", 'hit: door <&> "é"'
SHOWN = [
    *(("a", n) for n in range(10, 30)),
    *(("c", n) for n in range(100, 120)),
    *(("a", n) for n in range(50, 60)),
    *[None] * 10,
    *(("b", n) for n in range(20, 120, 2)),
    *[("still", 0)] * 25,
    *(("c", n) for n in range(15, 40)),
    *(("a", n) for n in range(100, 125)),
    *(("b", n) for n in range(150, 190)),
]
CUT_FRAMES = [20, 40, 50, 60, 110, 135, 160, 185]
PAL, FILM, NTSC = Fraction(25), Fraction(24000, 1001), Fraction(30000, 1001)
HOUR = {PAL: 90_000, FILM: 86_400, NTSC: 107_892}
_BITS = 11


def numbered(name, number):
    """A slowly panning shot. The blocks along its foot give its file and its number."""
    index = [*FILES].index(name) + 1
    picture = panned(scene(index), 0.002 * number).copy()
    bits = [(256 * index + number) >> place & 1 for place in range(_BITS)]
    picture[-6:, : 12 * _BITS] = 255 * np.repeat(bits, 12)[:, None]
    return picture


def read_number(frame):
    """The file and number of a frame, or None for black."""
    picture = frame.reformat(320, 180, "gray").to_ndarray()
    code = sum(int(picture[-3, 12 * place + 6] > 128) << place for place in range(_BITS))
    return ([*FILES][code // 256 - 1], code % 256) if code else None


def write_media(folder, rate=PAL):
    folder.mkdir(parents=True, exist_ok=True)
    for name in "abc":
        frames = (numbered(name, number) for number in range(MEDIA_FRAMES))
        write_video(
            folder / FILES[name], frames, fps=rate, options={"g": "30", "preset": "veryfast"}
        )
    PIL.Image.fromarray(numbered("still", 0)).save(folder / FILES["still"])
    # Each second has its own pitch.
    seconds = np.arange(4 * 48_000) / 48_000
    soundfile.write(folder / "voice.wav", 0.2 * np.sin(2e3 * (1 + seconds // 1) * seconds), 48_000)
    return folder


def melt(path, *consumer):
    if not shutil.which("melt"):
        pytest.skip("needs melt")
    command = ["melt", "-quiet", path, "-consumer", *consumer, "real_time=0"]
    quiet = {"capture_output": True, "stdin": subprocess.DEVNULL}
    # On a busy machine, melt 7.12's own threads lock up or crash it in about one run of fifty.
    for _ in range(3):
        with suppress(subprocess.SubprocessError):
            return subprocess.run(command, check=True, timeout=30, **quiet)
    return subprocess.run(command, check=True, timeout=300, **quiet)


def span(first, frames, rate=PAL):
    return otio.opentime.TimeRange(
        *(otio.opentime.RationalTime(n, float(rate)) for n in (first, frames))
    )


def clip(path, first, frames, rate=PAL, timecode=0, **settings):
    media = otio.schema.ExternalReference(str(path), span(timecode, MEDIA_FRAMES, rate))
    made = otio.schema.Clip(path.name, media, span(timecode + first, frames, rate))
    for name, value in settings.items():
        setattr(made, name, value)
    return made


def simple_otio(path, *tracks, markers=(), rate=PAL, sounds=()):
    """Each track is a list of items. A number is a gap of that many frames."""
    timeline = otio.schema.Timeline(NAME, global_start_time=span(HOUR[rate], 0, rate).start_time)
    for kind, listed in (("Video", tracks), ("Audio", sounds)):
        for items in listed:
            timeline.tracks.append(track := otio.schema.Track(kind=kind))
            track.extend(
                otio.schema.Gap(source_range=span(0, i, rate)) if isinstance(i, int) else i
                for i in items
            )
    for frame, name, *more in markers:
        colour, frames = (*more, *("GREEN", 1)[len(more) :])
        timeline.tracks.markers.append(otio.schema.Marker(name, span(frame, frames, rate), colour))
    otio.adapters.write_to_file(timeline, str(path))
    return path


def opened(path):
    return open_timeline(path, None)[1]


def shown(path):
    return [read_number(frame) for frame in played_frames(opened(path))]


def frames_of(seconds, rate=25):
    return [round(each * rate) for each in seconds]


def changed(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    return path
