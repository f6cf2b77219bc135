"""Timelines that are cut from real clips: against their render by ``melt``, and against the clock.

python -m benchmarks.timelines render CLIP...    each clip is cut into shots, which are shuffled
python -m benchmarks.timelines speed SHOTS CLIP  that many shots of two seconds, from anywhere in it
"""

import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element, ElementTree, SubElement

import vbgm
from vbgm.inputs.timelines.opening import open_timeline
from vbgm.media.timelines.pictures import played_frames
from vbgm.media.timelines.sources import source_at

FPS = 25
SHOTS = 4


def write_timeline(clip: Path, shots: Sequence[range], path: Path) -> Path:
    """A project of one track, in the clip's own shape."""
    source = source_at(clip)
    assert source
    assert source.size
    width, height = (2 * (side // 2) for side in source.size)
    numbers = {"width": width, "height": height, "progressive": 1}
    for name, pair in (("frame_rate", (FPS, 1)), ("sample_aspect", (1, 1))):
        numbers |= {f"{name}_num": pair[0], f"{name}_den": pair[1]}
    numbers |= {"display_aspect_num": width, "display_aspect_den": height}
    root = Element("mlt")
    SubElement(root, "profile", {name: str(number) for name, number in numbers.items()})
    SubElement(root, "producer", id="clip", resource=str(clip.absolute()))
    playlist = SubElement(root, "playlist")
    for shot in shots:
        SubElement(playlist, "entry", {"in": str(shot[0]), "out": str(shot[-1])}, producer="clip")
    ElementTree(root).write(path)
    return path


def frames_of(clip: Path) -> int:
    """Its length on the timeline."""
    source = source_at(clip)
    assert source
    return int(source.seconds * FPS)


def compare(clips: Sequence[Path], folder: Path) -> None:
    """Print how far each timeline and its render agree."""
    same = shared = edited = rendered = 0
    for clip in clips:
        step = min(frames_of(clip), 24 * FPS) // SHOTS
        shots = [range(place * step, place * step + 4 * step // 5) for place in (2, 0, 3, 1)]
        path, render = write_timeline(clip, shots, folder / "a.mlt"), folder / f"{clip.stem}.mp4"
        encoder = [f"avformat:{render}", "vcodec=libx264", "crf=18", "preset=veryfast"]
        subprocess.run(["melt", "-quiet", path, "-consumer", *encoder, "real_time=-1"], check=True)
        cues = [vbgm.score(each, seed=1) for each in (path, render)]
        kinds = [f"{cue.sheet.mood} {cue.sheet.genre}" for cue in cues]
        ours, theirs = ({round(cut.seconds * FPS) for cut in cue.rhythm.cuts} for cue in cues)
        print(clip.name, *kinds, sorted(ours - theirs), sorted(theirs - ours), sep="\t", flush=True)
        same, shared = same + (kinds[0] == kinds[1]), shared + len(ours & theirs)
        edited, rendered = edited + len(ours), rendered + len(theirs)
    print(f"The same genre and mood: {same} of {len(clips)}")
    print(
        f"Cuts on the same frame: {shared}, of the timelines' {edited} and the renders' {rendered}"
    )


def clock(count: int, clip: Path, folder: Path) -> None:
    """Print how long a timeline takes to decode, and to score."""
    random, last = Random(0), frames_of(clip) - 2 * FPS
    firsts = (random.randrange(last) for _ in range(count))
    path = write_timeline(clip, [range(at, at + 2 * FPS) for at in firsts], folder / "a.mlt")
    score = [sys.executable, "-m", "vbgm", "score", path, "-o", folder, "--seed", "1"]
    loops = ["-stream_loop", "-1", "-i", clip, "-t", str(2 * count)]
    steps = {
        "FFmpeg decodes as long a stretch": ["ffmpeg", "-v", "error", *loops, "-f", "null", "-"],
        "vbgm decodes the shots": None,
        "vbgm score": score,
        "Another take": score,
    }
    for name, command in steps.items():
        started = time.perf_counter()
        if command:
            subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)
        else:
            deque(played_frames(open_timeline(path, None)[1]), maxlen=0)
        print(f"{name}: {time.perf_counter() - started:.1f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "speed":
            clock(int(sys.argv[2]), Path(sys.argv[3]), Path(scratch))
        else:
            compare([*map(Path, sys.argv[2:])], Path(scratch))
