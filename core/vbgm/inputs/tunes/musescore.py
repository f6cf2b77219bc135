"""Finding and running MuseScore."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from vbgm.support.errors import InputError
from vbgm.support.scratch import scratch_folder

_FLATPAK = "org.musescore.MuseScore"
# Newest first: the names on a PATH, then where Flatpak, macOS and Windows put it.
_USUAL_PLACES = (
    *("mscore4portable", "mscore4", "musescore4", "MuseScore4", _FLATPAK),
    *(f"{folder}/flatpak/exports/bin/{_FLATPAK}" for folder in ("~/.local/share", "/var/lib")),
    "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 4\bin\MuseScore4.exe",
    *("mscore", "musescore", "mscore3", "musescore3", "MuseScore3"),
    "/Applications/MuseScore 3.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 3\bin\MuseScore3.exe",
)
# A MuseScore that cannot show its window has left by then.
OPENING_SECONDS = 3
# An hour's full score takes a few minutes.
CONVERTING_SECONDS, ASKING_SECONDS = 900, 20
_PLATFORM_VARIABLES = ("QT_QPA_PLATFORM", "MU_QT_QPA_PLATFORM")
_ENDINGS = {".pdf": b"%%EOF", ".musicxml": b"</score-partwise>"}


def find_musescore(named: str | None, advice: str) -> Path:
    """The program that the user names, or else the newest that is installed.

    `advice` ends the message if there is none: what the user can do without it.
    """
    for place in [named] if named else _USUAL_PLACES:
        if found := shutil.which(named or str(Path(place).expanduser())):
            return Path(found).absolute()
    if named:
        raise InputError(f"{named} is not a program; give --musescore the path of MuseScore's own")
    raise InputError(f"MuseScore was not found; install MuseScore 3 or 4, {advice}")


def convert(musescore: Path, source: Path, target: Path, advice: str) -> None:
    """Have MuseScore write a score in the format of `target`'s suffix, with no window."""
    try:
        with _within_reach(musescore, source, target) as (given, written):
            done = _run([musescore, "-o", written, given], CONVERTING_SECONDS)
        said = [f"exit status {done.returncode}", *done.stderr.decode(errors="replace").split("\n")]
    except subprocess.TimeoutExpired:
        said = [f"no answer in {CONVERTING_SECONDS} s"]
    except OSError as error:
        said = [str(error.strerror)]
    # MuseScore 4 on macOS can write the file and then abort, so its exit status tells nothing.
    if not _is_whole(target):
        reason = next(line.strip() for line in reversed(said) if line.strip())[:200]
        raise InputError(
            f"{musescore} could not write the {target.suffix[1:]} file of {source.name} ({reason});"
            f" try that file in its window, {advice}"
        )


@contextmanager
def _within_reach(musescore: Path, source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    """The paths to give MuseScore. A Flatpak sees no /tmp or other disk, so it works on copies."""
    if musescore.name != _FLATPAK:
        yield source.absolute(), target.absolute()
        return
    own = Path.home() / ".var" / "app" / _FLATPAK / "cache"
    own.mkdir(parents=True, exist_ok=True)
    with scratch_folder(own, "vbgm-", private=True) as folder:
        written = folder / f"written{target.suffix}"
        yield shutil.copyfile(source, folder / f"given{source.suffix}"), written
        if written.exists():
            shutil.copyfile(written, target)


def _is_whole(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix == ".mscz":
        return zipfile.is_zipfile(path)
    return _ENDINGS.get(path.suffix, b"") in path.read_bytes()[-64:]


def plays_chord_symbols(musescore: Path) -> bool:
    """From 3.5 on, MuseScore plays the chord symbols of a MusicXML file as a piano part."""
    with suppress(OSError, subprocess.TimeoutExpired):
        said = _run([musescore, "--version"], ASKING_SECONDS).stdout.decode(errors="replace")
        if version := re.search(r"(\d+)\.(\d+)\.\d", said):
            return (int(version[1]), int(version[2])) >= (3, 5)
    # On Windows it prints nothing, and its file is named for its version.
    return "4" in musescore.name


def _run(command: Sequence[str | Path], seconds: float) -> subprocess.CompletedProcess[bytes]:
    # Only the Linux builds need a display otherwise, and only they come with this Qt plug-in.
    windowless = dict.fromkeys(_PLATFORM_VARIABLES, "offscreen") if sys.platform == "linux" else {}
    environment = os.environ | windowless
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=seconds
    )


def open_scores(musescore: Path, scores: Sequence[Path]) -> None:
    """Open a window for each, since MuseScore 4 takes only one. They outlive this process."""
    windows = [
        subprocess.Popen(
            [musescore, score.absolute()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        for score in scores
    ]
    with suppress(subprocess.TimeoutExpired):
        if windows[0].wait(OPENING_SECONDS):
            raise InputError(
                f"{musescore} could not open a window; open {scores[0]} in MuseScore yourself,"
                " or use --formats pdf where there is no display"
            )
