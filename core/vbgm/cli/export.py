"""Write a cue in more formats."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbgm.cli import options as shared
from vbgm.cli.terminal import progress_bar, show_takes
from vbgm.cue.files import read_cue
from vbgm.errors import InputError
from vbgm.job import Job, default_formats, known_formats
from vbgm.media.file import MediaFile
from vbgm.takes import Destination, deliver


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("cue", type=Path, metavar="CUE", help="a NAME.cue.json")
    parser.add_argument(
        "--video", type=Path, help="the cue's picture, for the scored video and thumbnails"
    )
    shared.add_output_options(parser, default_folder="the cue's folder")


def run(options: Namespace) -> None:
    """Export without composing."""
    video = MediaFile.at(options.video) if options.video else None
    formats = known_formats(options.formats or default_formats(video))
    if "video" in formats and not video:
        raise InputError("the format video needs --video")
    job = Job(
        cue=read_cue(options.cue), picture=video, formats=formats, soundfont=options.soundfont
    )
    destination = Destination.for_cue(options.cue, options.output, force=options.force)
    with progress_bar() as progress:
        show_takes(deliver(shared.engine_for(options), job, destination, progress))
