"""Compose some of a cue again, change its options, or refit it to a re-cut picture."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbgm.cli.options import add_options, given_values
from vbgm.cli.terminal import show_takes
from vbgm.cue.files import read_cue
from vbgm.inputs.requests import destination_for, engine_for, revise_request
from vbgm.support.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("cue", type=Path, metavar="CUE", help="a NAME.cue.json")
    add_options(parser, "revise")


def run(options: Namespace) -> None:
    """Write the revision as the cue's next take."""
    values = given_values(options, "revise")
    request = revise_request(read_cue(options.cue), values)
    destination = destination_for(options.cue, values, cue=True)
    with progress_bar() as progress:
        show_takes(request.deliver(engine_for(options.server), destination, progress))
