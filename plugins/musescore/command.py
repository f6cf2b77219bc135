"""Open a video's music, or a cue, in MuseScore; or take a score that you edited there back."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from vbgm.cli import options as shared
from vbgm.cli.terminal import Parser, run_command, show_takes
from vbgm.client import connect
from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.exporting.destination import Destination
from vbgm.inputs.option_values import Values
from vbgm.inputs.requests import Request, destination_for, revise_request, score_request
from vbgm.inputs.tunes.files import MUSESCORE_SUFFIXES
from vbgm.inputs.tunes.musescore import find_musescore, open_scores, plays_chord_symbols
from vbgm.job import FORMATS as JOB_FORMATS
from vbgm.job import Job, Take
from vbgm.media.file import MediaFile
from vbgm.support.errors import InputError, choose
from vbgm.support.files import read_start
from vbgm.support.progress import progress_bar

from .engraver import FORMATS, MUSICXML, WITHOUT_MUSESCORE, Engraver

_SCORE_SUFFIXES = (*MUSESCORE_SUFFIXES, ".musicxml", ".mxl", ".xml")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = Parser(prog="vbgm-musescore", description=__doc__)
    parser.add_argument(
        "source",
        type=Path,
        metavar="VIDEO|CUE|SCORE",
        help="a video, a NAME.cue.json, or the edited NAME.mscz or NAME.musicxml beside one",
    )
    output = parser.add_argument_group("output")
    output.add_argument(
        "--formats",
        type=shared.names,
        metavar="A,B",
        help=f"write any of {', '.join(FORMATS)}, and open nothing; for a SCORE, vbgm's own too",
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
    shared.add_option(parser, "notes")
    options = parser.parse_args(arguments)
    return run_command(lambda: _run(options))


def _run(options: Namespace) -> int:
    if options.notes:
        _take_back(options.source, Path(options.notes), options)
    elif options.source.suffix.lower() in _SCORE_SUFFIXES:
        _take_back(_cue_beside(options.source), options.source, options)
    else:
        _engrave(options.source, options)
    return 0


def _engrave(source: Path, options: Namespace) -> None:
    """Write the score of a video or a cue, and open it unless formats are asked for."""
    pages = [choose("format", name, FORMATS) for name in options.formats or [MUSICXML]]
    if options.video:
        raise InputError("--video is for an edited score")
    is_cue, values = source.suffix.lower() == ".json", shared.given_values(options, "score")
    request = _cue_request(source, values) if is_cue else _video_request(source, values)
    needed = not options.formats or {*pages} != {MUSICXML}
    musescore = _musescore(options, WITHOUT_MUSESCORE) if needed else None
    if musescore and not options.formats and plays_chord_symbols(musescore):
        # Only MuseScore's own file can keep them silent.
        pages.append("mscz")
    destination = destination_for(source, values, cue=is_cue)
    takes = _deliver(request, destination, pages, musescore, options.server)
    if musescore and not options.formats:
        open_scores(musescore, [take.files[f".{pages[-1]}"] for take in takes])


def _take_back(cue: Path, score: Path, options: Namespace) -> None:
    """As ``vbgm revise --notes``, with the audio whatever else is asked for."""
    known = tuple(dict.fromkeys((*FORMATS, *JOB_FORMATS)))
    formats = [choose("format", name, known) for name in options.formats or [MUSICXML]]
    pages = [name for name in formats if name in FORMATS]
    needed = score.suffix.lower() in MUSESCORE_SUFFIXES or bool({*pages} - {MUSICXML})
    musescore = _musescore(options, "or export MusicXML from it") if needed else None
    others = ("mid", "wav", *["video"] * bool(options.video), *formats)
    values = shared.given_values(options, "revise") | {
        "notes": score,
        "musescore": musescore,
        "formats": tuple(name for name in dict.fromkeys(others) if name not in FORMATS),
    }
    request = revise_request(read_cue(cue), values)
    _deliver(request, destination_for(cue, values, cue=True), pages, musescore, options.server)


def _musescore(options: Namespace, advice: str) -> Path:
    return find_musescore(options.musescore, f"give its path with --musescore, {advice}")


def _cue_beside(score: Path) -> Path:
    read_start(score, 1)
    if not (cue := score.with_name(score.stem + CUE_SUFFIX)).exists():
        raise InputError(
            f"there is no {cue.name} beside {score};"
            f" name its cue: vbgm-musescore CUE --notes {score}"
        )
    return cue


def _video_request(video: Path, values: Values) -> Request:
    return score_request(MediaFile.at(video), {**values, "formats": ()})


def _cue_request(cue: Path, values: Values) -> Request:
    job = Job(cue=read_cue(cue))
    if values.keys() - {"output", "formats", "force", "server"}:
        raise InputError("a cue is engraved as it is; change its music with vbgm revise first")
    return Request(job)


def _deliver(
    request: Request,
    destination: Destination,
    pages: Sequence[str],
    musescore: Path | None,
    address: str | None,
) -> list[Take]:
    takes = []
    with closing(connect(address)) as server, progress_bar() as progress:
        engraver = Engraver(server, destination.name, tuple(pages), musescore)
        for take in request.deliver(engraver, destination, progress):
            show_takes([take])
            takes.append(take)
    return takes
