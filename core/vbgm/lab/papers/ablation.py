"""The CMT paper's Table 1 and Figure 5 on small models, with rows for what vbgm adds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np

from vbgm import pipeline
from vbgm.composer.compose import compose
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.score import Cue, Score
from vbgm.cue.sheet import CueSheet
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.evaluation.musdr import metrics, overall_ranks
from vbgm.lab.evaluation.pieces import Piece, cue_piece, song_piece
from vbgm.lab.evaluation.survey import long_clips, paper_genres
from vbgm.lab.evaluation.tables import means, row
from vbgm.lab.papers.algorithm1 import paper_piece
from vbgm.lab.papers.variants import VARIANTS, plot_losses, plotted_loss, train_variant
from vbgm.models.model import load_model

# Each row's model, and what the picture controls in it. The numbers are the paper's.
ROWS: dict[str, tuple[str, tuple[str, ...]]] = {
    "1 baseline": ("baseline", ()),
    "2 density": ("density", ()),
    "3 strength": ("strength", ()),
    "4 beat timing": ("timing", ()),
    "5 all three": ("cmt", ()),
    "6 density controlled": ("cmt", ("density",)),
    "7 strength controlled": ("cmt", ("strength",)),
    "8 both controlled": ("cmt", ("density", "strength")),
    "9 + chained heads, grammar": ("chained", ()),
    "10 + echo": ("echo", ()),
    "11 + plan": ("plan", ()),
}
PAPER_ROWS, SEEDS, TAKES_PER_CLIP, MAX_PIECE_SECONDS = 8, (0, 1), 2, 30.0
# The columns of `Metrics` that the paper ranks by.
_RANKED = [1, 2, 3]


def ablation_table(
    rhythms: Sequence[Analysis], brief: Brief, corpus: Corpus, folder: Path, tokens: int
) -> Iterator[str]:
    """Train every variant under `folder`, or go on doing so, then measure them all alike."""
    brief, shipped = pipeline.resolve_brief(
        replace(brief, control=1.0, metre="4/4", end_seconds=MAX_PIECE_SECONDS)
    )
    pictures = [analysis for analysis in long_clips(rhythms) for _ in range(TAKES_PER_CLIP)]
    histories = {
        name: [
            train_variant(
                name,
                corpus,
                shipped.statistics,
                folder / f"{name}-{seed}",
                tokens=tokens,
                seed=seed,
            )
            for seed in SEEDS
        ]
        for name in VARIANTS
    }
    plot_losses(
        {name: histories[name] for name in ("baseline", "cmt", "plan")}, folder / "loss.png"
    )

    genres: list[str | None] = [*paper_genres(corpus.vocabulary)] or [None]
    cues = []
    for seed, (analysis, genre) in enumerate(zip(pictures, cycle(genres))):
        asked = replace(brief, genre=genre, seed=seed)
        sheet = pipeline.plan_cue(analysis, asked, replace(shipped, bar_by_bar=True), seed=seed)
        cues.append(Cue(shipped.hash, analysis, asked, sheet, Score(())))
    rng = np.random.default_rng(0)
    real = means(
        metrics(song_piece(song, corpus.vocabulary, len(cue.sheet.bars), rng))
        for song, cue in zip(corpus.validation, cycle(cues))
    )
    measured = {
        name: np.array(
            [
                means(map(metrics, _pieces(folder / f"{variant}-{seed}", variant, cues, forced)))
                for seed in SEEDS
            ]
        )
        for name, (variant, forced) in ROWS.items()
    }
    ranked = [values.mean(axis=0)[_RANKED] for values in measured.values()]
    ranks = overall_ranks(ranked, real[_RANKED])
    paper_ranks = overall_ranks(ranked[:PAPER_ROWS], real[_RANKED])
    titles = ("class entropy", "pitch entropy", "grooving", "structureness", "loss")
    yield row(f"Ablation, {len(cues)} pieces a model", (*titles, "rank in 1-8", "rank"), width=15)
    yield row(f"{len(corpus.validation)} unseen songs", real, width=15)
    for index, (name, values) in enumerate(measured.items()):
        losses = [plotted_loss(history) for history in histories[ROWS[name][0]]]
        cells = [f"{np.mean(each):.3f} ±{np.ptp(each) / 2:.3f}" for each in (*values.T, losses)]
        among_eight = f"{paper_ranks[index]:.1f}" if index < PAPER_ROWS else ""
        yield row(name, (*cells, among_eight, f"{ranks[index]:.1f}"), width=15)
    yield f"± is half the gap between the seeds. The loss curves are in {folder / 'loss.png'}"


def _pieces(
    folder: Path, variant: str, cues: Sequence[Cue], controlled: tuple[str, ...]
) -> Iterator[Piece]:
    model = replace(load_model(str(folder)), bar_by_bar=True)
    for seed, cue in enumerate(cues):
        if model.paper:
            yield paper_piece(model, cue.sheet, controlled, np.random.default_rng(seed))
        else:
            sheet = cue.sheet if variant == "plan" else _unarranged(cue.sheet)
            score = compose(sheet, model, Brief(seed=seed, control=1.0))
            yield cue_piece(replace(cue, score=score), model.vocabulary)


def _unarranged(sheet: CueSheet) -> CueSheet:
    """With no bar that restates another, which the composer would copy whatever the model saw."""
    bars = (replace(bar, part_plans=(), reprise=None) for bar in sheet.bars)
    return replace(sheet, bars=tuple(bars))
