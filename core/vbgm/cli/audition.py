"""Write a page on which to compare takes against the picture."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from vbgm.cue.score import Cue
from vbgm.exporting.destination import Destination, staging
from vbgm.job import Job
from vbgm.support.errors import InputError
from vbgm.support.progress import progress_bar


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
    misfits = [entry for entry in entries if video and not video.fits(entry)]
    if video and misfits and options.blind:
        raise video.misfit(misfits[0])
    folder = options.output or entries[0].path.parent
    with staging(Destination(folder, "audition")) as scratch, progress_bar() as progress:

        def rendered(cue: Cue | None) -> Path:
            job = Job(cue=cue, formats=("wav",), cached=True)
            (take,) = pipeline.run(job, Path(mkdtemp(dir=scratch)), progress)
            return take.files[".wav"]

        for number, entry in enumerate(entries):
            can_mute = video and video.has_sound and video.fits(entry) and not options.blind
            entries[number] = replace(
                entry,
                audio=entry.audio or rendered(entry.cue),
                other_audio=rendered(entry.other_mix) if can_mute and entry.other_mix else None,
            )
        written = write_page(entries, video, folder, scratch, progress, blind=options.blind)
    print(f"Picture: {video.file.name if video else 'none; give one with --video'}")
    for entry in misfits:
        print(f"{entry.name} lasts {entry.seconds:.2f} s, so it plays without the picture")
    print("Wrote", *(f"  {path}" for path in written), sep="\n")
    print(f"Open {written[0].absolute().as_uri()}")


def _expanded(path: Path) -> list[Path]:
    """Windows's shells leave a wildcard to the program."""
    wild = "*" in path.name and not path.exists()
    return (wild and sorted(path.parent.glob(path.name.replace("[", "[[]")))) or [path]
