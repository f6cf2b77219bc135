"""Score a video in your browser."""

import threading
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

# A signal that reaches another thread does not wake this one, which alone can act on it.
_SIGNAL_SECONDS = 0.2


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a video, a timeline or a cue to open"
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the folder that holds the projects; default: this one",
    )


def run(options: Namespace) -> None:
    """Serve the page until the user stops it."""
    from vbgm.studio.server import serving
    from vbgm.studio.studio import open_studio

    with open_studio(options.output) as studio, serving(studio, options.port) as guard:
        if options.file:
            studio.open_file(options.file)
        with suppress(KeyboardInterrupt):
            print(f"The studio is at {guard.address()}")
            print(f"Your work is saved as you go, in {studio.projects.folder}")
            print("Leave this window open. To stop, press Ctrl+C.", flush=True)
            if not options.no_browser:
                # Some browsers do not return until they are closed.
                address = guard.address(single_use=True)
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            while True:
                time.sleep(_SIGNAL_SECONDS)
