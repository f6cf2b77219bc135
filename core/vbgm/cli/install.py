"""Set up the adapter for Blender or REAPER."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("host", type=str.lower, choices=("blender", "reaper"))
    parser.add_argument(
        "--to", type=Path, metavar="DIR", help="write the extension or script here instead"
    )
    parser.add_argument(
        "--server",
        metavar="HOST:PORT",
        help="the server to use, whose VBGM_TOKEN and VBGM_CA are saved if they are set;"
        " by default a local one starts when needed",
    )


def run(options: Namespace) -> None:
    """Install, and say what to do next."""
    from vbgm.rpc.access.named import save_key

    if options.server and (saved := save_key(options.server)):
        print(saved)
    print(import_module(f"vbgm.hosts.install.{options.host}").install(options.to, options.server))
