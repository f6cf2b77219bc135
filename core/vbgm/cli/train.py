"""Train a model on a folder of MIDI or LPD-5 files."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from vbgm.cli.extras import need_extra
from vbgm.cue.brief import MAX_SEED, Brief
from vbgm.cue.parts import is_chip
from vbgm.lab.network.presets import PRESETS
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.support.errors import InputError, check_range

if TYPE_CHECKING:
    from vbgm.lab.corpus.corpus import Corpus


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("corpus", type=Path, metavar="FOLDER")
    parser.add_argument("--labels", type=Path, metavar="CSV", help="columns path, genre and group")
    parser.add_argument(
        "--recipe", type=Path, metavar="TOML", help="subfolders to read, and rules for their genres"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("runs/model"),
        metavar="DIR",
        help="the run's folder; running again resumes it (%(default)s)",
    )
    parser.add_argument("--preset", choices=PRESETS, help="default: band, or nes for such weights")
    parser.add_argument(
        "--tokens",
        type=float,
        metavar="N",
        help="how many this run trains on, such as 40e6; 0 keeps the note model as it is",
    )
    parser.add_argument(
        "--bars", type=float, metavar="N", help="how many the arranger trains on; 0 for none"
    )
    parser.add_argument(
        "--new-arranger", action="store_true", help="start the arranger afresh, even with --from"
    )
    parser.add_argument(
        "--themes", type=float, metavar="N", help="how many the theme model trains on; 0 for none"
    )
    parser.add_argument("--new-themes", action="store_true", help="start the theme model afresh")
    parser.add_argument("--stop-after", type=float, metavar="N", help="pause at this many tokens")
    parser.add_argument(
        "--from",
        type=Path,
        dest="start_from",
        metavar="WEIGHTS",
        help="go on from a .safetensors file",
    )
    parser.add_argument(
        "--batch", type=int, metavar="N", help="sequences a step, over all processes"
    )
    parser.add_argument("--learning-rate", type=float, metavar="X")
    parser.add_argument(
        "--attention", choices=("torch", "fast-transformers"), help="default: the device's fastest"
    )
    parser.add_argument(
        "--clips",
        type=Path,
        metavar="DIR",
        help="videos to scale motion by; default: the shipped model's scale",
    )
    parser.add_argument("--seed", type=int, default=0)


def run(options: Namespace) -> None:
    """Train or resume, then export the model into the run's folder."""
    need_extra("train", "torch", "onnx", "matplotlib", "numba", "safetensors", "tqdm")
    from vbgm.lab.corpus.corpus import load_corpus
    from vbgm.lab.corpus.statistics import corpus_statistics, measure_motion_quantiles
    from vbgm.lab.training.checkpoints import load_weights
    from vbgm.lab.training.export import export_model
    from vbgm.lab.training.loop import Run, Trainer
    from vbgm.models.model import load_model

    check_range("--tokens", options.tokens, 0, 1e13)
    check_range("--bars", options.bars, 0, 1e7)
    check_range("--themes", options.themes, 0, 1e8)
    if options.tokens is not None and options.tokens < 1 and not options.start_from:
        raise InputError("--tokens 0 needs weights to keep; give them with --from")
    check_range("--stop-after", options.stop_after, 1, 1e13)
    check_range("--batch", options.batch, 1, 4096)
    check_range("--learning-rate", options.learning_rate, 1e-7, 1)
    check_range("--seed", options.seed, 0, MAX_SEED)
    start_from = load_weights(options.start_from) if options.start_from else None
    for_chip = start_from and is_chip(start_from.vocabulary.part_names)
    preset = PRESETS[options.preset or ("nes" if for_chip else "band")]
    preset = replace(
        preset,
        architecture=start_from.architecture if start_from else preset.architecture,
        tokens=preset.tokens if options.tokens is None else int(options.tokens),
        arranger_bars=preset.arranger_bars if options.bars is None else int(options.bars),
        themes=preset.themes if options.themes is None else int(options.themes),
        sequences_per_step=options.batch or preset.sequences_per_step,
        learning_rate=options.learning_rate or preset.learning_rate,
    )
    motion = (
        measure_motion_quantiles(options.clips)
        if options.clips
        else load_model(Brief().model).statistics.motion_quantiles
    )
    known = start_from.vocabulary if start_from else Vocabulary(preset.parts, ())
    corpus = load_corpus(
        options.corpus,
        options.labels,
        known,
        recipe_file=options.recipe,
        cache_folder=options.output,
    )
    pause = int(options.stop_after) if options.stop_after else None
    trainer = Trainer(
        corpus, Run(options.output, preset, options.seed, start_from, options.attention, pause)
    )
    if trainer.rank == 0:
        print(corpus.summary(), flush=True)
    weights = trainer.train()
    if trainer.rank == 0:
        export_model(weights, corpus_statistics(corpus, motion), options.output)
        _add_arranger(corpus, preset.arranger_bars, options)
        _add_themes(corpus, preset.themes, options)
        print(
            f"Trained on {weights.tokens_seen:,} tokens."
            f" Use it with: vbgm score VIDEO --model {options.output}"
        )


def _add_arranger(corpus: "Corpus", bars: int, options: Namespace) -> None:
    """With ``--from``, go on from the arranger beside those weights, or else the shipped one."""
    from vbgm.lab.training.arranger import train_arranger
    from vbgm.models.arranger.network import ARRANGER_FILE, Arranger
    from vbgm.models.model import shipped_arranger

    if not bars or (options.output / ARRANGER_FILE).exists():
        return
    start = None
    if options.start_from and not options.new_arranger:
        beside = options.start_from.with_name(ARRANGER_FILE)
        start = (
            Arranger.load(beside) if beside.exists() else shipped_arranger(corpus.vocabulary.parts)
        )
    arranger, losses = train_arranger(corpus, bars, seed=options.seed, start_from=start)
    arranger.save(options.output / ARRANGER_FILE)
    each = ", ".join(f"{question} {loss:.3f}" for question, loss in losses.items())
    print(f"Arranger, {arranger.bars_seen:,} bars: validation loss in nats a question ({each})")


def _add_themes(corpus: "Corpus", count: int, options: Namespace) -> None:
    """Index the corpus's tunes, and go on from the nearest theme model, or else the shipped one."""
    from vbgm.lab.corpus.lead_sheets import training_tunes
    from vbgm.lab.training.themes import train_themes
    from vbgm.models.model import shipped_themes
    from vbgm.models.themes.known_tunes import KNOWN_TUNES_FILE, KnownTunes
    from vbgm.models.themes.network import THEMES_FILE, ThemeModel

    folder, vocabulary = options.output, corpus.vocabulary
    KnownTunes.of(training_tunes(corpus.training, vocabulary.lead)).save(folder / KNOWN_TUNES_FILE)
    if not count or (folder / THEMES_FILE).exists():
        return
    # A run that was stopped goes on from the weights that it saved last.
    unfinished = folder / f"unfinished-{THEMES_FILE}"
    beside = [options.start_from.with_name(THEMES_FILE)] if options.start_from else []
    start: ThemeModel | None
    if found := [
        path for path in [unfinished, *beside * (not options.new_themes)] if path.exists()
    ]:
        start = ThemeModel.load(found[0])
    else:
        start = None if options.new_themes else shipped_themes(vocabulary.parts)
    losses = train_themes(
        corpus,
        count,
        seed=options.seed,
        start_from=start,
        save=lambda model: model.save(unfinished),
    )
    if not unfinished.exists():
        print("No song has eight bars of tune, so the model borrows the shipped theme model")
        return
    unfinished.replace(folder / THEMES_FILE)
    print(
        f"Themes: validation loss in nats ({', '.join(f'{n} {x:.3f}' for n, x in losses.items())})"
    )
