"""Time each feature through each interface, beside a bare decode of the clip.

    python -m benchmarks.features MIDI_FOLDER CLIP...

A clip should last 20 s or more. Each cell is wall seconds, then in brackets its ratio to a bare
threaded decode of that clip in the same run. Every row but the first finds the video as a second
command would, so an analysis that is kept counts. Only the second row, which revises the first's
cue, finds any mixed sound kept. `benchmarks.blender` times that host. Run it on an idle machine.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .serving import local_server
from .speed import frames_of, timed

_SCORE = "score {clip} --seed 1 --genre rock"
FEATURES = {
    "Score": _SCORE,
    "Four bars again, with the WAV": "revise {cue} --seed 2 --bars 5-8 --formats mid,wav",
    "Again, with other options": _SCORE + " --mood dark",
    "MIDI alone": _SCORE + " --formats mid",
    "With its WAV": _SCORE + " --formats mid,wav",
    "Eight takes, MIDI": _SCORE + " --formats mid --takes 8",
    "Scenes": _SCORE + " --formats mid,wav --scene 0=sad --scene 8=build --scene 16=energetic",
    "Cut-down to 15 s": "revise {cue} --seed 2 --duration 15 --formats mid,wav",
    "Layers": _SCORE + " --formats layers",
    "MusicXML": "export {cue} --formats musicxml",
    "Stems": "export {cue} --formats stems",
    "NES, with its WAV": "score {clip} --seed 1 --model nes --formats mid,wav",
    "Match": "match {clip} {library}",
}
# It runs commands one after another in one process, as a Python program that calls vbgm does.
_WARM = """
import contextlib, io, json, sys
from vbgm.cli.main import main
for line in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()):
        status = main(json.loads(line))
    print(status, flush=True)
"""

Interface = Callable[[list[str]], None]
"""Runs a command, and raises an error if it fails."""


@contextmanager
def interfaces(folder: Path) -> Iterator[dict[str, Interface]]:
    """The ways to call vbgm, warmed up where they can be."""
    pipe = subprocess.PIPE
    with (
        local_server(folder) as (_, address),
        subprocess.Popen(
            [sys.executable, "-c", _WARM], stdin=pipe, stdout=pipe, text=True, cwd=folder
        ) as process,
    ):

        def cold(words: list[str]) -> None:
            command = [sys.executable, "-m", "vbgm", *words]
            subprocess.run(command, stdout=subprocess.DEVNULL, cwd=folder, check=True)

        def warm(words: list[str]) -> None:
            assert process.stdin
            assert process.stdout
            print(json.dumps(words), file=process.stdin, flush=True)
            if process.stdout.readline() != "0\n":
                raise RuntimeError(f"vbgm {shlex.join(words)} failed")

        def served(words: list[str]) -> None:
            warm([*words, "--server", address])

        for run in (warm, served):
            run(["score", "--duration", "4", "-o", "warming"])
        yield {"Command line": cold, "Python": warm, "Server": served}


def measure(clip: Path, library: Path) -> dict[tuple[str, str], float]:
    """Seconds, by feature and interface."""
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        os.environ["VBGM_CACHE"] = str(cache)
        with interfaces(Path(scratch)) as ways:
            for way, run in ways.items():
                shutil.rmtree(cache, ignore_errors=True)
                files = {"clip": clip, "cue": f"{way}/0/{clip.stem}.cue.json", "library": library}
                for number, (feature, command) in enumerate(FEATURES.items()):
                    words = [word.format(**files) for word in shlex.split(command)]
                    if words[0] != "match":
                        words += ["-o", f"{way}/{number}"]
                    elif way == "Server":
                        # The server does not search libraries.
                        continue
                    for block in cache.glob("*.npy") if number > 1 else ():
                        block.unlink()
                    seconds[feature, way] = timed(partial(run, words))
    return seconds


def print_table(clip: Path, library: Path) -> None:
    """One row for each feature, and one column for each interface."""
    decode = timed(lambda: sum(1 for _ in frames_of(clip)), 3)
    seconds = measure(clip, library)
    ways = list(dict.fromkeys(way for _, way in seconds))
    print(f"\n{clip.name}: a bare decode takes {decode:.2f} s\n")
    print(f"| | {' | '.join(ways)} |\n{'|---' * (len(ways) + 1)}|")
    for feature in FEATURES:
        times = (seconds.get((feature, way)) for way in ways)
        cells = (f"{each:.1f} ({each / decode:.2f})" if each else "-" for each in times)
        print(f"| {feature} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Print a table for each clip."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("clips", nargs="+", type=Path)
    options = parser.parse_args()
    for clip in options.clips:
        print_table(clip.absolute(), options.library.absolute())


if __name__ == "__main__":
    main()
