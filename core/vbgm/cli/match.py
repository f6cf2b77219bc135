"""Rank a folder of your own MIDI by how well each piece fits a video."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from vbgm.audio.soundfonts import find_soundfont
from vbgm.media.file import MediaFile
from vbgm.support.errors import check_range
from vbgm.support.progress import progress_bar

LISTED_MATCHES = 10


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="searched at any depth")
    parser.add_argument("--json", action="store_true", help="a list of path and score, best first")
    parser.add_argument(
        "--top", type=int, metavar="N", help=f"list this many ({LISTED_MATCHES}; with --json, all)"
    )
    rendering = parser.add_argument_group("rendering")
    rendering.add_argument(
        "--render", action="store_true", help="write VIDEO.matched.mp4 with the best piece"
    )
    rendering.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="render there, not in the current folder"
    )
    rendering.add_argument("--soundfont", type=Path, metavar="FILE")
    rendering.add_argument("--force", action="store_true", help="write over an earlier one")


def run(options: Namespace) -> None:
    """Print the ranking. Anything else goes to standard error, so that JSON stays whole."""
    from vbgm.matching.search import search

    check_range("--top", options.top, 1, sys.maxsize)
    video = MediaFile.at(options.video)
    renders = options.render or options.output
    soundfont = find_soundfont(options.soundfont) if renders else None
    with progress_bar() as progress:
        ranking = search(video, options.folder, progress)
    if options.json:
        listed = ranking.matches[: options.top]
        print(json.dumps([{"path": str(path), "score": score} for path, score in listed]))
    else:
        for path, score in ranking.matches[: options.top or LISTED_MATCHES]:
            print(f"{score:8.4f}  {path}")
    if skipped := ranking.unreadable:
        print(f"Left out {len(skipped)} unreadable or empty, such as {skipped[0]}", file=sys.stderr)
    if renders:
        from vbgm.exporting.destination import Destination
        from vbgm.matching.render import render_match

        destination = Destination(options.output or Path(), options.video.stem, options.force)
        with progress_bar() as progress:
            best = ranking.matches[0][0]
            path, changes = render_match(video, best, destination, soundfont, progress)
        print(*changes, f"Wrote {path}", sep="\n", file=sys.stderr if options.json else sys.stdout)
