"""Compose music for videos or timelines."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbgm.cli.options import add_options, given_values
from vbgm.cli.terminal import FAILED, complain, show_takes
from vbgm.inputs.requests import destination_for, engine_for, fetch_sight, score_request
from vbgm.support.errors import InputError
from vbgm.support.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument(
        "videos",
        nargs="*",
        type=Path,
        metavar="VIDEO",
        help="or an .otio, .xml, .fcpxml, .kdenlive or .mlt",
    )
    add_options(parser, "score")


def run(options: Namespace) -> int:
    """Score each video. One that fails does not stop the rest."""
    values = given_values(options, "score")
    stems = [path.stem for path in options.videos]
    engine, told = engine_for(options.server), set()
    for index, path in enumerate(options.videos or [None]):
        # --force is for earlier runs' takes, not for another video of the same name in this one.
        force = options.force and (path is None or path.stem not in stems[:index])
        try:
            request = score_request(path, values)
            destination = destination_for(path, values | {"force": force}, cue=False)
            with progress_bar() as progress:
                fetch_sight(request.job, values, progress)
                show_takes(request.deliver(engine, destination, progress))
        except InputError as error:
            if str(error) not in told:
                complain(error)
            told.add(str(error))
    return FAILED if told else 0
