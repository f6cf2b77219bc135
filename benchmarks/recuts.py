"""How much of a re-cut is found again, in versions of real clips that FFmpeg's command makes.

python -m benchmarks.recuts CLIP...
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from vbgm.cue.analysis import Analysis
from vbgm.media.file import MediaFile
from vbgm.revision.recut.moves import find_moves
from vbgm.support.progress import no_progress
from vbgm.vision.footage import watch_video

FPS = 25
CAPTION = (
    r"drawtext=text='CAPTION %{eif\:floor(t/1.3)*7919\:d} here':fontsize=w/11:fontcolor=white"
    ":box=1:boxcolor=black@0.8:boxborderw=6:x=(w-tw)/2:y=h*0.72"
)
GRADE = "eq=contrast=1.3:brightness=0.05:gamma=1.25:saturation=1.6,colorbalance=rs=.2:bs=-.2"
BLUR = "split[a][b];[a]scale=18:32,scale=180:320[c];[b]scale=180:-2[d];[c][d]overlay=0:(H-h)/2"
VERSIONS = {
    "Only cut": "null",
    "9:16": "crop=ih*9/16:ih",
    "9:16 to one side, captioned": f"crop=ih*9/16:ih:(iw-ow)*0.85:0,{CAPTION}",
    "Square to one side, graded": f"crop=ih:ih:(iw-ow)*0.2:0,{GRADE}",
    "Punched in by 35%": "crop=iw/1.35:ih/1.35:iw*0.2:ih*0.05",
    "Black bars, captioned": f"scale=180:-2,pad=180:320:0:(oh-ih)/2,{CAPTION}",
    "Blurred fill, graded": f"{BLUR},{GRADE}",
    "Square, graded, blurred fill, captioned": f"crop=ih*0.9:ih*0.9,{GRADE},{BLUR},{CAPTION}",
}
# What each version keeps, in shares of the clip: it is trimmed, loses its middle, or is reordered.
EDITS = ([(0.12, 1)], [(0, 0.35), (0.5, 1)], [(0.75, 1), (0.12, 0.35), (0.5, 0.72)])


def encoded(source: Path, graph: str, target: Path) -> Analysis:
    """Put the first 30 s of a video through a filter, and analyse the result."""
    options = ["-filter_complex", graph, "-an", "-r", str(FPS), "-preset", "ultrafast"]
    command = ["ffmpeg", "-v", "error", "-y", "-t", "30", "-i", str(source), *options, str(target)]
    subprocess.run(command, check=True)
    return watch_video(MediaFile.at(target), no_progress).analysis


def version(source: Path, kept: list[tuple[int, int]], filters: str) -> Analysis:
    """Those runs of a video's frames, one after another, through the filters."""
    trims = "".join(
        f"[0]trim=start_frame={first}:end_frame={last},setpts=PTS-STARTPTS[s{number}];"
        for number, (first, last) in enumerate(kept)
    )
    joined = "".join(f"[s{number}]" for number in range(len(kept))) + f"concat=n={len(kept)}"
    even = "scale=trunc(iw/2)*2:trunc(ih/2)*2,setsar=1,format=yuv420p"
    return encoded(source, f"{trims}{joined},{filters},{even}", source.with_name("new.mp4"))


def shares(old: Analysis, new: Analysis, kept: list[tuple[int, int]]) -> tuple[float, float]:
    """The shares of new frames that are found within a frame, and over three frames out."""
    sources = np.concatenate([np.arange(*run) for run in kept])
    errors = np.full(len(sources), np.nan)
    for move in find_moves(old, new):
        found = np.arange(len(sources)) - move.shift_seconds * FPS
        moved = (move.start_seconds * FPS <= found + 0.5) & (found + 0.5 < move.end_seconds * FPS)
        errors[moved] = np.abs(found - sources)[moved]
    return float(np.mean(errors < 1.5)), float(np.mean(errors > 3.5))


def main() -> None:
    """Print the table, and how often another clip's version was taken for a clip's own."""
    results, mistaken, before = defaultdict(list), [], None
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "old.mp4"
        for number, clip in enumerate(sys.argv[1:]):
            old = encoded(Path(clip), f"fps={FPS},scale=-2:180,setsar=1", source)
            # What a cue of formats 3, 2 and 1 holds.
            cues = [old, replace(old, detail=b""), replace(old, detail=b"", fingerprint=b"")]
            frames = old.duration_seconds * FPS
            for turn, (name, filters) in enumerate(VERSIONS.items(), number):
                kept = [(round(a * frames), round(b * frames)) for a, b in EDITS[turn % len(EDITS)]]
                new = version(source, kept, filters)
                results[name].append([shares(cue, new, kept) for cue in cues])
                if before and turn % 2:
                    mistaken += [bool(find_moves(cue, new)) for cue in before]
            before = cues
    for name, each in results.items():
        cells = (f"{right:.0%} ({wrong:.0%})" for right, wrong in np.mean(each, axis=0))
        print("|", " | ".join([name, *cells]), "|")
    print(f"Other footage was matched in {sum(mistaken)} of {len(mistaken)} tries")


if __name__ == "__main__":
    main()
