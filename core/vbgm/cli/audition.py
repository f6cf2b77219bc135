"""Write a page on which to compare takes against the picture."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from vbgm.cli.terminal import progress_bar
from vbgm.exporting.destination import Destination, staging
from vbgm.job import Job
from vbgm.support.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument(
        "takes", nargs="+", type=Path, metavar="CUE", help="a NAME.cue.json, or any sound file"
    )
    parser.add_argument(
        "--video", type=Path, help="the picture; default: the one the cues are named for"
    )
    parser.add_argument(
        "--blind", action="store_true", help="a listening study: no names, and ratings saved as CSV"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="default: the first cue's folder"
    )


def run(options: Namespace) -> None:
    """Write the page, rendering the cues that have no audio."""
    from vbgm import pipeline
    from vbgm.exporting.audition.page import write_page
    from vbgm.exporting.audition.sources import find_video, read_entries

    entries = read_entries([path for word in options.takes for path in _expanded(word)])
    if options.blind and len(entries) < 2:
        raise InputError("--blind needs at least two takes to compare")
    video = find_video(entries, options.video)
    folder = options.output or entries[0].path.parent
    with staging(Destination(folder, "audition")) as scratch, progress_bar() as progress:
        for number, entry in enumerate(entries):
            if entry.audio is None:
                (work := scratch / str(number)).mkdir()
                (take,) = pipeline.run(Job(cue=entry.cue, formats=("wav",)), work, progress)
                entries[number] = replace(entry, audio=take.files[".wav"])
        written = write_page(entries, video, folder, scratch, progress, blind=options.blind)
    print(f"Picture: {video.file.name if video else 'none; give one with --video'}")
    print("Wrote", *(f"  {path}" for path in written), sep="\n")
    print(f"Open {written[0].absolute().as_uri()}")


def _expanded(path: Path) -> list[Path]:
    """Windows's shells leave a wildcard to the program."""
    wild = "*" in path.name and not path.exists()
    return (wild and sorted(path.parent.glob(path.name.replace("[", "[[]")))) or [path]
