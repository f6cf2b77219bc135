"""Train a model on a folder of MIDI or LPD-5 files."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from vbgm.cli.extras import need_extra
from vbgm.cue.brief import MAX_SEED, Brief
from vbgm.errors import InputError, check_range
from vbgm.lab.network.presets import PRESETS
from vbgm.models.tokens.vocabulary import Vocabulary


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the options."""
    parser.add_argument("corpus", type=Path, metavar="FOLDER")
    parser.add_argument("--labels", type=Path, metavar="CSV", help="columns path, genre and group")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("runs/model"),
        metavar="DIR",
        help="the run's folder; running again resumes it (%(default)s)",
    )
    parser.add_argument("--preset", choices=PRESETS, default="band")
    parser.add_argument(
        "--tokens",
        type=float,
        metavar="N",
        help="train until the model has seen this many, such as 40e6",
    )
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

    check_range("--tokens", options.tokens, 1, 1e13)
    check_range("--stop-after", options.stop_after, 1, 1e13)
    check_range("--batch", options.batch, 1, 4096)
    check_range("--learning-rate", options.learning_rate, 1e-7, 1)
    check_range("--seed", options.seed, 0, MAX_SEED)
    start_from = load_weights(options.start_from) if options.start_from else None
    preset = PRESETS[options.preset]
    preset = replace(
        preset,
        architecture=start_from.architecture if start_from else preset.architecture,
        tokens=int(options.tokens or preset.tokens),
        sequences_per_step=options.batch or preset.sequences_per_step,
        learning_rate=options.learning_rate or preset.learning_rate,
    )
    if start_from and preset.tokens <= start_from.tokens_seen:
        raise InputError(
            f"those weights have seen {start_from.tokens_seen:,} tokens; --tokens must be more"
        )
    motion = (
        measure_motion_quantiles(options.clips)
        if options.clips
        else load_model(Brief.model).statistics.motion_quantiles
    )
    known = start_from.vocabulary if start_from else Vocabulary(preset.parts, ())
    corpus = load_corpus(options.corpus, options.labels, known)
    pause = int(options.stop_after) if options.stop_after else None
    trainer = Trainer(
        corpus, Run(options.output, preset, options.seed, start_from, options.attention, pause)
    )
    if trainer.rank == 0:
        print(corpus.summary(), flush=True)
    weights = trainer.train()
    if trainer.rank == 0:
        export_model(weights, corpus_statistics(corpus, motion), options.output)
        print(
            f"Trained on {weights.tokens_seen:,} tokens."
            f" Use it with: vbgm score VIDEO --model {options.output}"
        )
