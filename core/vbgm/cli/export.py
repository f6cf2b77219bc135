"""Write a cue in more formats."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbgm.cli.options import add_options, given_values
from vbgm.cli.terminal import show_takes
from vbgm.cue.files import read_cue
from vbgm.inputs.requests import destination_for, engine_for, export_request
from vbgm.support.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("cue", type=Path, metavar="CUE", help="a NAME.cue.json")
    add_options(parser, "export")


def run(options: Namespace) -> None:
    """Export without composing."""
    values = given_values(options, "export")
    request = export_request(read_cue(options.cue), values)
    destination = destination_for(options.cue, values, cue=True)
    with progress_bar() as progress:
        show_takes(request.deliver(engine_for(options.server), destination, progress))
