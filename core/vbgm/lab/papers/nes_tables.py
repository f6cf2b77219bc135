"""The NES-VMDB paper's evidence: its Table 2, its genre classifier, and our originality check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.evaluation.originality import TuneIndex, originality_lines
from vbgm.lab.evaluation.pieces import Piece, cue_piece, song_piece
from vbgm.lab.evaluation.tables import means, row
from vbgm.lab.papers.game_genres import game_genre_table
from vbgm.lab.papers.nes_metrics import nes_metrics
from vbgm.music.metre import TICKS_PER_BAR

# The paper's Table 2, in the order of `NesMetrics`.
PAPER_CONDITIONED = (0.821, 9.840, 2.703, 41.160, 1.311)
PAPER_HUMAN = (0.999, 10.755, 2.970, 50.085, 2.055)


def nes_tables(
    rhythms: Sequence[Analysis], brief: Brief, corpus: Corpus, count: int
) -> Iterator[str]:
    """`count` pieces a row, the clips taking turns. The brief's genre is their games'."""
    vocabulary, rng = corpus.vocabulary, np.random.default_rng(0)
    yield corpus.summary()

    def composed(pictures: Sequence[Analysis], genres: Sequence[str | None]) -> list[Piece]:
        return [
            cue_piece(pipeline.score(picture, replace(brief, genre=genre, seed=seed)), vocabulary)
            for seed, picture, genre in zip(range(count), cycle(pictures), cycle(genres))
        ]

    conditioned = composed(rhythms, [None])
    unconditioned = composed([Analysis(each.duration_seconds) for each in rhythms], [None])
    songs = (*corpus.training, *corpus.validation)
    human = [song_piece(song, vocabulary, song.bar_count, rng) for song in songs]
    excerpts = [
        song_piece(song, vocabulary, len(like.bars), rng)
        for song, like in zip(songs, cycle(conditioned))
    ]
    yield f"Table 2, from {len(rhythms)} clips"
    yield row("", ("pieces", "groove", "classes", "entropy", "range", "at once"))
    table = {}
    for name, pieces in (
        ("conditioned", conditioned),
        ("unconditioned", unconditioned),
        ("human, whole", human),
        ("human, as long as ours", excerpts),
    ):
        playing = [
            p for p in pieces if sum(p.ticks) > TICKS_PER_BAR and any(map(p.pitched, p.bars))
        ]
        table[name] = means(map(nes_metrics, playing))
        yield row(name, (len(playing), *table[name]))
    ours = np.abs(table["conditioned"] - table["human, whole"])
    papers = np.abs(np.subtract(PAPER_CONDITIONED, PAPER_HUMAN))
    yield row("conditioned, from whole human", ("", *ours))
    yield row("the same in the paper", ("", *papers))
    yield f"Closer to human than the paper on {(ours < papers).sum()} of 5"

    pitched = [index for index, part in enumerate(vocabulary.parts) if not part.percussive]
    unseen = excerpts[len(corpus.training) :]
    for title, parts in (("The tune alone", [vocabulary.lead]), ("Any pitched voice", pitched)):
        yield title
        index = TuneIndex(corpus.training, parts)
        yield from originality_lines(index, [*conditioned, *unconditioned], unseen)
    if vocabulary.genres and any(song.genre for song in songs):
        asked = [genre for genre, _ in zip(cycle(vocabulary.genres), range(count))]
        generated = {"generated, genre asked for": (composed(rhythms, asked), asked)}
        if brief.genre:
            generated[f"generated for {brief.genre}, not asked"] = (
                conditioned,
                [brief.genre] * count,
            )
        yield from game_genre_table(songs, human, corpus, generated)
