"""Open a video's music, or a cue, in MuseScore; or take a score that you edited there back."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from vbgm.cli import options as shared
from vbgm.cli.terminal import Parser, progress_bar, run_command, show_takes
from vbgm.client import connect
from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.errors import InputError, choose
from vbgm.job import FORMATS as JOB_FORMATS
from vbgm.job import Job
from vbgm.material.files import MUSESCORE_SUFFIXES
from vbgm.material.musescore import find_musescore, open_scores, plays_chord_symbols
from vbgm.media.file import MediaFile
from vbgm.requests.jobs import Request, destination_for, revise_request, score_request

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
    for name in ("notes", "video"):
        shared.add_option(parser, name)
    options = parser.parse_args(arguments)
    return run_command(lambda: _run(options))


def _run(options: Namespace) -> int:
    source, notes = options.source, options.notes and Path(options.notes)
    if source.suffix.lower() in _SCORE_SUFFIXES and not notes:
        source, notes = _cue_beside(source), source
    known = tuple(dict.fromkeys((*FORMATS, *JOB_FORMATS))) if notes else FORMATS
    formats = [choose("format", name, known) for name in options.formats or [MUSICXML]]
    pages = [name for name in formats if name in FORMATS]
    opens = not (options.formats or notes)
    is_cue = bool(notes) or source.suffix.lower() == ".json"
    request = (
        None if notes else _cue_request(source, options) if is_cue else _video_request(options)
    )

    musescore = None
    if opens or {*pages} - {MUSICXML} or (notes and notes.suffix.lower() in MUSESCORE_SUFFIXES):
        advice = "or export MusicXML from it" if notes else WITHOUT_MUSESCORE
        musescore = find_musescore(options.musescore, f"give its path with --musescore, {advice}")
    # Only MuseScore's own file can keep its chord symbols silent.
    pages += ["mscz"] * bool(opens and musescore and plays_chord_symbols(musescore))

    destination = destination_for(source, shared.given_values(options, "export"), cue=is_cue)
    if request is None:
        others = [name for name in formats if name not in FORMATS]
        request = _edit_request(source, notes, musescore, others, options)
        # The edited score has the user's layout too, so no take is ever written over it.
        beside = destination.folder.resolve() == notes.parent.resolve()
        destination = replace(destination, force=destination.force and not beside)
    takes = []
    with closing(connect(options.server)) as server, progress_bar() as progress:
        engraver = Engraver(server, destination.name, tuple(pages), musescore)
        for take in request.deliver(engraver, destination, progress):
            show_takes([take])
            takes.append(take)
    if opens and musescore:
        open_scores(musescore, [take.files[f".{pages[-1]}"] for take in takes])
    return 0


def _cue_beside(score: Path) -> Path:
    cue = score.with_name(score.stem + CUE_SUFFIX)
    if score.exists() and not cue.exists():
        raise InputError(
            f"there is no {cue.name} beside {score};"
            f" name its cue: vbgm-musescore CUE --notes {score}"
        )
    return cue


def _video_request(options: Namespace) -> Request:
    if options.video:
        raise InputError("--video is for an edited score")
    values = shared.given_values(options, "score") | {"formats": ()}
    return score_request(MediaFile.at(options.source), values)


def _cue_request(cue: Path, options: Namespace) -> Request:
    job = Job(cue=read_cue(cue))
    if shared.given_values(options, "revise").keys() - {"output", "formats", "force", "server"}:
        raise InputError("a cue is engraved as it is; change its music with vbgm revise first")
    return Request(job)


def _edit_request(
    cue: Path, notes: Path, musescore: Path | None, formats: list[str], options: Namespace
) -> Request:
    """As ``vbgm revise --notes``, with the audio whatever else is asked for."""
    values = shared.given_values(options, "revise") | {"notes": notes, "musescore": musescore}
    wanted = ("mid", "wav", *["video"] * bool(options.video), *formats)
    return revise_request(read_cue(cue), values | {"formats": tuple(dict.fromkeys(wanted))})
