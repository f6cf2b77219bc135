"""Build a dataset of gameplay and NES music, or measure the nes model."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from vbgm.cli.extras import need_extra
from vbgm.cli.terminal import FAILED, complain
from vbgm.cue.brief import Brief
from vbgm.media.folders import VIDEO_SUFFIXES, files_under
from vbgm.support.errors import InputError, check_range
from vbgm.support.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the two commands."""
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    pair = commands.add_parser("pair", help=_pair.__doc__, description=_pair.__doc__)
    pair.set_defaults(nes_command=_pair)
    pair.add_argument("videos", nargs="+", type=Path, metavar="VIDEO", help="or a folder of them")
    pair.add_argument("midi", type=Path, metavar="MIDI", help="a folder of NES-MDB's files")
    pair.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("pairs"),
        metavar="DIR",
        help="gets pairs.csv and the clips; running again resumes (%(default)s)",
    )
    pair.add_argument("--game", help="its number or name; default: from each video's name")
    pair.add_argument("--no-clips", action="store_true", help="write the table alone")
    pair.add_argument("--jobs", type=int, metavar="N", help="processes; default: one for each core")
    pair.add_argument("--dask", metavar="HOST:PORT", help="let this scheduler's workers do it")

    evaluate = commands.add_parser(
        "evaluate", help=_evaluate.__doc__, description=_evaluate.__doc__
    )
    evaluate.set_defaults(nes_command=_evaluate)
    evaluate.add_argument(
        "videos", nargs="+", type=Path, metavar="CLIP", help="or a folder of them"
    )
    evaluate.add_argument("--corpus", type=Path, required=True, metavar="MIDI")
    evaluate.add_argument("--labels", type=Path, metavar="CSV", help="without it, no classifier")
    evaluate.add_argument(
        "--cache", type=Path, metavar="DIR", help="keeps the songs as read; a run's folder has them"
    )
    evaluate.add_argument("--genre", help="that of the clips' games, for the classifier to name")
    evaluate.add_argument("--pieces", type=int, default=140, metavar="N", help="for each row (140)")
    evaluate.add_argument("--model", default="nes", metavar="NAME|PATH")


def run(options: Namespace) -> int:
    """Run the command that was chosen."""
    return int(options.nes_command(options))


def _videos(paths: list[Path]) -> list[Path]:
    """The files named, and the videos in the folders named."""
    found = [path for path in paths if not path.is_dir()]
    for folder in filter(Path.is_dir, paths):
        found += files_under(folder, VIDEO_SUFFIXES)
    if not found:
        raise InputError(f"{paths[0]} holds no videos")
    return list(dict.fromkeys(found))


def _pair(options: Namespace) -> int:
    """Cut long-plays into 15 s clips, and find the piece that plays in each."""
    need_extra("evaluate", "joblib")
    from joblib import parallel_config

    from vbgm.lab.pairing.dataset import pair_videos
    from vbgm.lab.pairing.games import find_games, game_called, game_of
    from vbgm.lab.pairing.table import NO_MATCH, TABLE_NAME

    check_range("--jobs", options.jobs, 1, 1024)
    games, videos, errors = find_games(options.midi), {}, []
    if options.game:
        games = [game_called(options.game, games)]
    own_clips = (options.output / "clips").resolve()
    for video in _videos(options.videos):
        try:
            if own_clips not in video.resolve().parents:
                videos[video] = game_of(video, games)
                print(f"{video}: game {videos[video].number:03}, {videos[video].name}", flush=True)
        except InputError as error:
            errors.append(error)

    with ExitStack() as stack:
        if options.dask:
            need_extra("dask", "distributed")
            from distributed import Client

            stack.enter_context(Client(options.dask))
            stack.enter_context(parallel_config("dask"))
        pairs, failures = pair_videos(
            videos,
            options.output,
            jobs=options.jobs or -1,
            cut=not options.no_clips,
            progress=stack.enter_context(progress_bar()),
        )
    for failure in {str(each): each for each in (*errors, *failures)}.values():
        complain(failure)
    matched = sum(pair.piece != NO_MATCH for pair in pairs)
    print(f"Paired {matched} of {len(pairs)} clips; see {options.output / TABLE_NAME}")
    return FAILED if errors or failures else 0


def _evaluate(options: Namespace) -> int:
    """Print the NES-VMDB paper's tables for some gameplay clips."""
    need_extra("train,evaluate", "torch", "librosa", "sklearn")
    from vbgm import pipeline
    from vbgm.lab.corpus.corpus import load_corpus
    from vbgm.lab.papers.nes_tables import nes_tables
    from vbgm.media.file import MediaFile

    check_range("--pieces", options.pieces, 1, 100_000)
    brief, model = pipeline.resolve_brief(Brief(model=options.model, genre=options.genre))
    rhythms = [
        pipeline.analyse(MediaFile.at(path), sight=False) for path in _videos(options.videos)
    ]
    corpus = load_corpus(
        options.corpus, options.labels, model.vocabulary, cache_folder=options.cache
    )
    for line in nes_tables(rhythms, brief, corpus, options.pieces):
        print(line, flush=True)
    return 0
