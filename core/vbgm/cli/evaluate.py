"""Measure a model's music, control and sync on a folder of clips."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from vbgm.cli.options import names
from vbgm.cli.terminal import progress_bar
from vbgm.cue.brief import Brief, check_range, choose
from vbgm.cue.errors import InputError
from vbgm.media.file import MediaFile

TABLES = ("music", "control", "sync")


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("clips", type=Path, metavar="CLIPS", help="a folder of videos")
    parser.add_argument(
        "--cuts",
        type=Path,
        metavar="TSV",
        help="true cuts (columns file, cut_seconds); default: those detected",
    )
    parser.add_argument(
        "--corpus", type=Path, metavar="FOLDER", help="the model's songs, to compare with"
    )
    parser.add_argument("--labels", type=Path, metavar="CSV", help="the corpus's labels")
    parser.add_argument(
        "--tables", type=names, default=TABLES, metavar="A,B", help=", ".join(TABLES)
    )
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="takes of each clip (3)")
    parser.add_argument("--model", default=Brief.model, metavar="NAME|PATH")
    parser.add_argument("--soundfont", type=Path, metavar="FILE")


def run(options: Namespace) -> None:
    """Print the tables."""
    if not all(map(find_spec, ("librosa", "sklearn", "tqdm"))):
        raise InputError(
            "this needs the evaluate extra: pip install '.[evaluate]' in the repository"
        )
    from vbgm import pipeline
    from vbgm.evaluation import survey
    from vbgm.evaluation.sync import read_cut_labels
    from vbgm.export.soundfonts import find_soundfont
    from vbgm.training.corpus import load_corpus

    wanted = [choose("table", name, TABLES) for name in options.tables]
    check_range("--seeds", options.seeds, 1, 1000)
    brief, model = pipeline.settle(Brief(model=options.model))
    soundfont = find_soundfont(options.soundfont)
    labels = read_cut_labels(options.cuts) if options.cuts else None
    videos = [
        path for path in sorted(options.clips.iterdir()) if path.is_file() and path.name[0] != "."
    ]
    if labels and wanted == ["sync"]:
        videos = [path for path in videos if path.name in labels]
    if not videos:
        raise InputError(f"{options.clips} holds no videos to measure")
    with progress_bar() as progress:
        rhythms = {path.name: pipeline.analyse(MediaFile.at(path), progress) for path in videos}
    labels = labels or {name: rhythm.hard_cut_seconds for name, rhythm in rhythms.items()}
    compared = options.corpus and "music" in wanted
    corpus = (
        load_corpus(options.corpus, options.labels, model.vocabulary.genres) if compared else None
    )
    tables = {
        "music": survey.music_table(rhythms, brief, model.vocabulary, corpus, options.seeds),
        "control": survey.control_table(rhythms, brief, model.vocabulary),
        "sync": survey.sync_table(rhythms, labels, brief, soundfont, options.seeds),
    }
    for line in chain.from_iterable(tables[name] for name in wanted):
        print(line, flush=True)
