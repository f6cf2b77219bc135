"""Compose some of a cue again, change its options, or refit it to a re-cut picture."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from vbgm.cli import options as shared
from vbgm.cli.terminal import progress_bar, show_takes
from vbgm.cue.files import read_cue
from vbgm.job import Job, default_formats
from vbgm.markers.times import Clock
from vbgm.media.file import MediaFile
from vbgm.takes import Destination, deliver


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("cue", type=Path, metavar="CUE", help="a NAME.cue.json")
    parser.add_argument(
        "--bars", type=_bar_numbers, default=(), metavar="5-8,12", help="compose these bars again"
    )
    parser.add_argument(
        "--parts", type=shared.names, default=(), metavar="A,B", help="compose these parts again"
    )
    parser.add_argument(
        "--video", type=Path, help="the picture, re-cut or not; a scored video is written too"
    )
    shared.add_music_options(parser)
    shared.add_output_options(parser, default_folder="the cue's folder")


def run(options: Namespace) -> None:
    """Write the revision as the cue's next take."""
    cue = read_cue(options.cue)
    video = MediaFile.at(options.video) if options.video else None
    clock = shared.clock_for(
        video,
        options,
        Clock(
            cue.rhythm.frame_rate,
            cue.rhythm.duration_seconds,
            cue.brief.start_timecode,
            cue.rhythm.timecode,
        ),
    )
    given = shared.given_options(options, clock)
    # With nothing else asked for, a revision is a new take on the same plan.
    bare = not (video or options.bars or given.keys() - {"seed"})
    job = Job(
        brief=replace(replace(cue.brief, seed=None), **given),
        picture=video,
        cue=cue,
        formats=options.formats or default_formats(video),
        takes=options.takes,
        bars=options.bars,
        parts=options.parts or (cue.sheet.instruments if bare else ()),
        soundfont=options.soundfont,
    )
    destination = Destination.for_cue(options.cue, options.output, force=options.force)
    with progress_bar() as progress:
        show_takes(deliver(shared.engine_for(options), job, destination, progress))


def _bar_numbers(text: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for item in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,5})\s*(?:[-\u2013]\s*(\d{1,5})\s*)?", item)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise ArgumentTypeError(f"{text!r} is not a list of bars such as 5-8,12")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return tuple(numbers)
