"""Finding and running MuseScore."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vbgm.errors import InputError

# Newest first: the names on a PATH, then where the macOS and Windows installers put it.
_USUAL_PLACES = (
    *("mscore4portable", "mscore4", "musescore4", "MuseScore4", "org.musescore.MuseScore"),
    "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 4\bin\MuseScore4.exe",
    *("mscore", "musescore", "mscore3", "musescore3", "MuseScore3"),
    "/Applications/MuseScore 3.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 3\bin\MuseScore3.exe",
)
# A MuseScore that cannot show its window has left by then.
OPENING_SECONDS = 3


def find_musescore(named: str | None = None) -> Path:
    """The program that the user names, or else the newest that is installed."""
    for place in [named] if named else _USUAL_PLACES:
        if found := shutil.which(place):
            return Path(found).absolute()
    if named:
        raise InputError(f"{named} is not a program; give --musescore the path of MuseScore's own")
    raise InputError(
        "MuseScore was not found; install MuseScore 3 or 4, give its path with --musescore,"
        " or write the score without it with --formats musicxml"
    )


def convert(musescore: Path, source: Path, target: Path) -> None:
    """Have MuseScore write a score in the format of `target`'s suffix, with no window."""
    # Only the Linux builds need a display otherwise, and only they come with this Qt plug-in.
    windowless = {"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {}
    done = subprocess.run(
        [musescore, "-o", target.absolute(), source.absolute()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | windowless,
    )
    if done.returncode or not target.is_file():
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise InputError(
            f"{musescore} could not write the {target.suffix[1:]} file"
            f" ({said[-1] if said else f'exit status {done.returncode}'});"
            " use --formats musicxml, and open that file in MuseScore"
        )


def open_scores(musescore: Path, scores: Sequence[Path]) -> None:
    """Open MuseScore's window, which outlives this process."""
    window = subprocess.Popen(
        [musescore, *(score.absolute() for score in scores)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with suppress(subprocess.TimeoutExpired):
        if window.wait(OPENING_SECONDS):
            raise InputError(
                f"{musescore} could not open a window; open {scores[0]} in MuseScore yourself,"
                " or use --formats pdf where there is no display"
            )
