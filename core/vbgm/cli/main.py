"""``vbgm``."""

import atexit
import gc
from collections.abc import Sequence
from importlib.metadata import version

from vbgm.cli import (
    analyze,
    audition,
    evaluate,
    export,
    host,
    install,
    match,
    nes,
    revise,
    score,
    sounds,
    studio,
    train,
)
from vbgm.cli.terminal import Parser, run_command


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = Parser(
        prog="vbgm", description="Background music for a video, composed on your own CPU."
    )
    parser.add_argument("--version", action="version", version=f"vbgm {version('vbgm')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (
        studio,
        score,
        revise,
        export,
        audition,
        sounds,
        analyze,
        match,
        install,
        train,
        evaluate,
        nes,
        host,
    ):
        purpose = (module.__doc__ or "").splitlines()[0]
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=purpose, description=purpose
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    # As it exits, Python would search all the libraries' objects for cycles, several times over.
    # That takes a sixth of a second, and frees only what the system is about to.
    atexit.register(gc.freeze)
    return run_command(lambda: int(options.run(options) or 0))
