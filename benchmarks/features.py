"""Time each feature through each interface, beside another release.

    python -m benchmarks.features MIDI_FOLDER PICTURE... [--other PYTHON]

A PICTURE is a clip, or a number of seconds for music with none. PYTHON has the other release
installed. Each cell is wall seconds, then in brackets its ratio to the other release, where that
has the feature. Every row but the first finds the video as a second command would, so an analysis
that is kept counts. Only the second row, which revises the first's cue, finds any mixed sound kept.
`benchmarks.blender` times that host. Run it on an idle machine.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vbgm.job import UNTITLED

from .serving import local_server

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
        try:
            status = main(json.loads(line))
        except SystemExit as stopped:
            status = stopped.code
    print(status, flush=True)
"""

Interface = Callable[[list[str]], bool]
"""Runs a command, and says whether it worked."""


@contextmanager
def interfaces(python: str, folder: Path) -> Iterator[dict[str, Interface]]:
    """The ways to call one release, warmed up where they can be."""
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with (
        local_server(folder, python=python) as (_, address),
        subprocess.Popen(
            [python, "-c", _WARM], stdin=pipe, stdout=pipe, stderr=quiet, text=True, cwd=folder
        ) as process,
    ):

        def cold(words: list[str]) -> bool:
            command = [python, "-m", "vbgm", *words]
            return not subprocess.call(command, stdout=quiet, stderr=quiet, cwd=folder)

        def warm(words: list[str]) -> bool:
            assert process.stdin
            assert process.stdout
            print(json.dumps(words), file=process.stdin, flush=True)
            return bool(process.stdout.readline() == "0\n")

        def served(words: list[str]) -> bool:
            return warm([*words, "--server", address])

        for run in (warm, served):
            run(["score", "--duration", "4", "-o", "warming"])
        yield {"Command line": cold, "Python": warm, "Server": served}


def measure(python: str, picture: str, library: Path) -> dict[tuple[str, str], float]:
    """Seconds, by feature and interface."""
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = os.environ["VBGM_CACHE"] = f"{scratch}/cache"
        with interfaces(python, Path(scratch)) as ways:
            for way, run in ways.items():
                shutil.rmtree(f"{scratch}/cache", ignore_errors=True)
                clip, name = (
                    (f"--duration={picture}", UNTITLED)
                    if picture.isdigit()
                    else (Path(picture).absolute(), Path(picture).stem)
                )
                files = {"clip": clip, "cue": f"{way}/0/{name}.cue.json", "library": library}
                for number, (feature, command) in enumerate(FEATURES.items()):
                    words = [word.format(**files) for word in shlex.split(command)]
                    words += ["-o", f"{way}/{number}"] * (words[0] != "match")
                    for block in Path(scratch, "cache").glob("*.npy") if number > 1 else ():
                        block.unlink()
                    start = time.perf_counter()
                    if run(words):
                        seconds[feature, way] = time.perf_counter() - start
    return seconds


def main() -> None:
    """Print a table for each picture."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("library", type=lambda name: Path(name).absolute())
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--other", metavar="PYTHON")
    options = parser.parse_args()
    for picture in options.pictures:
        ours = measure(sys.executable, picture, options.library)
        other = measure(options.other, picture, options.library) if options.other else {}
        ways = list(dict.fromkeys(way for _, way in ours))
        print(f"\n| {Path(picture).name} | {' | '.join(ways)} |\n{'|---' * (len(ways) + 1)}|")
        for feature in FEATURES:
            cells = (_cell(ours.get((feature, way)), other.get((feature, way))) for way in ways)
            print(f"| {feature} | {' | '.join(cells)} |", flush=True)


def _cell(ours: float | None, other: float | None) -> str:
    if ours is None:
        return "-"
    return f"{ours:.1f}" + (f" ({ours / other:.2f})" if other else "")


if __name__ == "__main__":
    main()
