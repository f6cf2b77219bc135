"""Compose music for videos."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbgm.cli import options as shared
from vbgm.cli.terminal import FAILED, complain, progress_bar, show_takes
from vbgm.cue.brief import Brief
from vbgm.cue.rhythm import Rhythm
from vbgm.errors import InputError
from vbgm.job import Engine, Job, default_formats
from vbgm.markers.times import Clock
from vbgm.media.file import MediaFile
from vbgm.takes import UNTITLED, Destination, deliver


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("videos", nargs="*", type=Path, metavar="VIDEO")
    parser.add_argument("--duration", metavar="TIME", help="compose this much music, with no video")
    shared.add_music_options(parser)
    shared.add_output_options(parser, default_folder="the current folder")


def run(options: Namespace) -> int:
    """Score each video. One that fails does not stop the rest."""
    if bool(options.videos) == (options.duration is not None):
        raise InputError("give either videos or --duration")
    stems = [path.stem for path in options.videos]
    engine, told = shared.engine_for(options), set()
    for index, path in enumerate(options.videos or [None]):
        # --force is for earlier runs' takes, not for another video of the same name in this one.
        force = options.force and (path is None or path.stem not in stems[:index])
        try:
            _score(path, options, engine, force=force)
        except InputError as error:
            if str(error) not in told:
                complain(error)
            told.add(str(error))
    return FAILED if told else 0


def _score(path: Path | None, options: Namespace, engine: Engine, *, force: bool) -> None:
    video = MediaFile.at(path) if path else None
    picture = video or Rhythm(Clock().seconds(options.duration))
    job = Job(
        brief=Brief(**shared.given_options(options, shared.clock_for(video, options))),
        picture=picture,
        formats=options.formats or default_formats(picture),
        takes=options.takes,
        soundfont=options.soundfont,
    )
    destination = Destination(options.output or Path(), path.stem if path else UNTITLED, force)
    with progress_bar() as progress:
        show_takes(deliver(engine, job, destination, progress))
