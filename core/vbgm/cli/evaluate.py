"""Measure a model on a folder of clips, or a folder of MIDI or of listeners' ratings."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from vbgm.cli.extras import need_extra
from vbgm.cli.options import names
from vbgm.cue.brief import Brief
from vbgm.media.file import MediaFile
from vbgm.media.folders import VIDEO_SUFFIXES, files_under
from vbgm.music.midi import MIDI_SUFFIXES
from vbgm.support.errors import InputError, check_range, choose
from vbgm.support.progress import progress_bar

USUAL_TABLES = ("music", "control", "sync")
TABLES = (*USUAL_TABLES, "told-apart", "tunes", "ablation")


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help="of ratings from a blind audition, or of videos, or of MIDI",
    )
    clips = parser.add_argument_group("for videos")
    clips.add_argument(
        "--cuts",
        type=Path,
        metavar="TSV",
        help="true cuts (columns file, cut_seconds); default: those detected",
    )
    clips.add_argument(
        "--corpus", type=Path, metavar="FOLDER", help="the model's songs, to compare with"
    )
    clips.add_argument("--labels", type=Path, metavar="CSV", help="the corpus's labels")
    clips.add_argument("--recipe", type=Path, metavar="TOML", help="or its recipe, as in training")
    clips.add_argument(
        "--cache", type=Path, metavar="DIR", help="keeps the songs as read; a run's folder has them"
    )
    clips.add_argument(
        "--tables",
        type=names,
        default=USUAL_TABLES,
        metavar="A,B",
        help=f"{', '.join(USUAL_TABLES)} (the default), told-apart, tunes, and ablation,"
        " which trains 16 small models",
    )
    clips.add_argument("--seeds", type=int, default=3, metavar="N", help="takes of each clip (3)")
    clips.add_argument(
        "--pieces", type=int, default=150, metavar="N", help="for told-apart and tunes (150)"
    )
    clips.add_argument("--model", default=Brief().model, metavar="NAME|PATH")
    clips.add_argument("--soundfont", type=Path, metavar="FILE")
    ablation = parser.add_argument_group("for the ablation")
    ablation.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("runs/ablation"),
        metavar="DIR",
        help="its models and loss curves; running again resumes (%(default)s)",
    )
    ablation.add_argument("--tokens", type=float, default=3e6, metavar="N", help="for each (3e6)")


def run(options: Namespace) -> None:
    """Print the tables."""
    from vbgm.lab.papers.listening import holds_ratings, listening_tables

    folder = options.folder
    tables = files_under(folder, (".csv",))
    for_videos = options.corpus or options.cuts or options.tables != USUAL_TABLES
    if not for_videos and any(map(holds_ratings, tables)):
        print(*listening_tables(tables), sep="\n")
        return
    need_extra("evaluate", "librosa", "sklearn", "tqdm")
    from vbgm.lab.evaluation.folders import midi_table

    videos = files_under(folder, VIDEO_SUFFIXES)
    songs = files_under(folder, MIDI_SUFFIXES, hidden=True)
    of_midi = songs and not videos
    if of_midi and for_videos:
        raise InputError(f"those options are for videos, and {folder} holds only MIDI")
    for line in midi_table(songs, folder) if of_midi else _clip_tables(videos, options):
        print(line, flush=True)


def _clip_tables(videos: list[Path], options: Namespace) -> Iterator[str]:
    from vbgm import pipeline
    from vbgm.audio.soundfonts import find_soundfont
    from vbgm.lab.corpus.corpus import load_corpus
    from vbgm.lab.evaluation.accompaniment import accompaniment_table
    from vbgm.lab.evaluation.fit_tables import control_table, sync_table
    from vbgm.lab.evaluation.survey import long_clips, music_table
    from vbgm.lab.evaluation.sync import read_cut_labels
    from vbgm.lab.evaluation.told_apart import told_apart_table

    wanted = [choose("table", name, TABLES) for name in options.tables]
    check_range("--seeds", options.seeds, 1, 1000)
    check_range("--tokens", options.tokens, 1, 1e13)
    check_range("--pieces", options.pieces, 10, 100_000)
    if {"told-apart", "tunes"} & set(wanted) and not options.corpus:
        raise InputError("told-apart and tunes need a --corpus of real songs")
    if "ablation" in wanted:
        need_extra("train", "torch", "onnx", "matplotlib", "safetensors")
        if not options.corpus:
            raise InputError("the ablation needs a --corpus to train on")
    brief, model = pipeline.resolve_brief(Brief(model=options.model))
    soundfont = find_soundfont(options.soundfont)
    labels = read_cut_labels(options.cuts) if options.cuts else None
    if labels and wanted == ["sync"]:
        videos = [path for path in videos if path.name in labels]
    if not videos:
        raise InputError(f"{options.folder} holds no videos, MIDI files or ratings to measure")
    with progress_bar() as progress:
        watched = {
            path: pipeline.analyse(MediaFile.at(path), progress, sight=False) for path in videos
        }
    rhythms = {str(path.relative_to(options.folder)): each for path, each in watched.items()}
    labels = {
        name: labels.get(Path(name).name, []) if labels else rhythm.hard_cut_seconds
        for name, rhythm in rhythms.items()
    }
    corpus = None
    if options.corpus and not {"control", "sync"}.issuperset(wanted):
        corpus = load_corpus(
            options.corpus,
            options.labels,
            model.vocabulary,
            recipe_file=options.recipe,
            cache_folder=options.cache,
        )

    for name in wanted:
        if name == "music":
            yield from music_table(rhythms.values(), brief, corpus, options.seeds)
        elif name == "control":
            yield from control_table(rhythms, labels, brief, soundfont)
        elif name == "sync":
            yield from sync_table(rhythms, labels, brief, soundfont, options.seeds)
        elif corpus and name == "told-apart":
            yield from told_apart_table(long_clips(rhythms.values()), brief, corpus, options.pieces)
        elif corpus and name == "tunes":
            yield from accompaniment_table(brief, corpus, options.pieces)
        elif corpus:
            from vbgm.lab.papers.ablation import ablation_table

            pictures, tokens = list(rhythms.values()), int(options.tokens)
            yield from ablation_table(pictures, brief, corpus, options.output, tokens)
