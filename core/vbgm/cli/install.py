"""Set up the adapter for Blender or REAPER, or the model that recognises what a picture shows."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from vbgm.support.errors import InputError
from vbgm.support.progress import progress_bar
from vbgm.vision.sight.installation import fetch_if_possible, install


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("what", type=str.lower, choices=("blender", "reaper", "sight"))
    parser.add_argument(
        "--to", type=Path, metavar="DIR", help="write the extension or script here instead"
    )
    parser.add_argument(
        "--server",
        metavar="HOST:PORT",
        help="the server to use, whose VBGM_TOKEN and VBGM_CA are saved if they are set;"
        " by default a local one starts when needed",
    )
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DIR",
        help="take sight's model from the model.safetensors in this folder, not from its hub",
    )


def run(options: Namespace) -> None:
    """Install, and say what to do next."""
    if options.what == "sight" and (options.to or options.server):
        raise InputError("--to and --server are for a host; VBGM_DATA moves sight's model")
    if options.what != "sight":
        _install_host(options)
    if options.what == "sight" or options.source:
        with progress_bar() as progress:
            model = install(options.source, progress)
        print(f"Sight is installed: {model}")
    elif not options.server:
        with progress_bar() as progress:
            fetch_if_possible(progress)


def _install_host(options: Namespace) -> None:
    from vbgm.rpc.access.named import save_key

    if options.server and (saved := save_key(options.server)):
        print(saved)
    print(import_module(f"vbgm.hosts.install.{options.what}").install(options.to, options.server))
