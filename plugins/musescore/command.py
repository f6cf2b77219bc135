"""Score a video, or take a cue, and open it in MuseScore."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from vbgm.cli import options as shared
from vbgm.cli.terminal import Parser, progress_bar, run_command, show_takes
from vbgm.client import connect
from vbgm.cue.files import read_cue
from vbgm.errors import InputError, choose
from vbgm.job import Job
from vbgm.material.musescore import find_musescore, open_scores
from vbgm.media.file import MediaFile
from vbgm.requests.jobs import score_request
from vbgm.takes import Destination, deliver

from .engraver import FORMATS, MUSICXML, WITHOUT_MUSESCORE, Engraver


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = Parser(prog="vbgm-musescore", description=__doc__)
    parser.add_argument("source", type=Path, metavar="VIDEO|CUE", help="a video or a NAME.cue.json")
    output = parser.add_argument_group("output")
    output.add_argument(
        "--formats",
        type=shared.names,
        metavar="A,B",
        help=f"write any of {', '.join(FORMATS)}, and open nothing",
    )
    output.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="default: the current folder, or a cue's own",
    )
    output.add_argument("--force", action="store_true", help="write over an earlier take")
    output.add_argument("--musescore", metavar="PROGRAM", help="default: the newest installed")
    shared.add_options(
        parser, "score", without=("duration", "output", "formats", "soundfont", "force")
    )
    options = parser.parse_args(arguments)
    return run_command(lambda: _run(options))


def _run(options: Namespace) -> int:
    formats = tuple(choose("format", name, FORMATS) for name in options.formats or [MUSICXML])
    is_cue = options.source.suffix.lower() == ".json"
    job, destination = _cue_job(options) if is_cue else _video_job(options)
    needs_none = options.formats and set(formats) == {MUSICXML}
    musescore = (
        None
        if needs_none
        else find_musescore(
            options.musescore, f"give its path with --musescore, {WITHOUT_MUSESCORE}"
        )
    )
    takes = []
    with closing(connect(options.server)) as server, progress_bar() as progress:
        engraver = Engraver(server, destination.name, formats, musescore)
        for take in deliver(engraver, job, destination, progress):
            show_takes([take])
            takes.append(take)
    if musescore and not options.formats:
        open_scores(musescore, [take.files[f".{MUSICXML}"] for take in takes])
    return 0


def _video_job(options: Namespace) -> tuple[Job, Destination]:
    video = MediaFile.at(options.source)
    job = score_request(video, shared.given_values(options, "score") | {"formats": ()}).job
    destination = Destination(options.output or Path(), video.path.stem, options.force)
    return job, destination


def _cue_job(options: Namespace) -> tuple[Job, Destination]:
    cue = read_cue(options.source)
    if shared.given_values(options, "score").keys() - {"output", "formats", "force", "server"}:
        raise InputError("a cue is engraved as it is; change its music with vbgm revise first")
    return Job(cue=cue), Destination.for_cue(options.source, options.output, force=options.force)
