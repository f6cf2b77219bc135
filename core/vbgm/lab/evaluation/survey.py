"""The music that a model writes for a folder of clips, beside real songs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np
from scipy.stats import spearmanr

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.evaluation.control import phrase_motions_and_densities
from vbgm.lab.evaluation.genres import genre_lines
from vbgm.lab.evaluation.measures import MEASURE_TITLES, MEASURED_BARS, measure_cells
from vbgm.lab.evaluation.musdr import METRIC_TITLES, metrics
from vbgm.lab.evaluation.originality import TuneIndex, originality_lines
from vbgm.lab.evaluation.pieces import cue_piece, song_piece
from vbgm.lab.evaluation.tables import means, row
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.styles.style import genres as styled_genres
from vbgm.support.errors import InputError

PAPER_GENRES = ("country", "dance", "electronic", "metal", "pop", "rock")
MIN_MUSIC_SECONDS = 20.0
# The paper's metrics are taken over this many bars at most, and real songs are cut to match.
METRIC_BARS = 32


def paper_genres(vocabulary: Vocabulary) -> list[str]:
    """Those of the paper's genres that a model has."""
    return [genre for genre in PAPER_GENRES if genre in vocabulary.genres]


def long_clips(rhythms: Iterable[Analysis]) -> list[Analysis]:
    """Those that are long enough for music to be judged on."""
    if long := [analysis for analysis in rhythms if analysis.duration_seconds >= MIN_MUSIC_SECONDS]:
        return long
    raise InputError(f"no clip lasts {MIN_MUSIC_SECONDS:g} s")


def music_table(
    rhythms: Iterable[Analysis], brief: Brief, corpus: Corpus | None, seeds: int
) -> Iterator[str]:
    """The measures of each genre's cues, beside songs by unseen artists if there is a corpus."""
    vocabulary = pipeline.resolve_brief(brief)[1].vocabulary
    genres = [genre for genre in vocabulary.genres if genre in styled_genres()]
    try:
        long = long_clips(rhythms)
    except InputError as reason:
        yield f"Music: {reason}"
        return
    choices: Sequence[str | None] = genres if genres else (None,)
    asked = [(analysis, genre) for genre in choices for analysis in long for _ in range(seeds)]
    cues = [
        pipeline.score(analysis, replace(brief, genre=genre, seed=seed))
        for seed, (analysis, genre) in enumerate(asked)
    ]
    pieces, rng = [cue_piece(cue, vocabulary) for cue in cues], np.random.default_rng(0)
    unseen = corpus.validation if corpus else ()
    real = [song_piece(song, vocabulary, MEASURED_BARS, rng) for song in unseen]
    groups = {
        genre: [p for p, cue in zip(pieces, cues, strict=True) if cue.sheet.genre == genre]
        for genre in genres
    }
    yield row("Music", ("pieces", *MEASURE_TITLES))
    for name, group in (groups | {"all cues": pieces, "unseen songs": real}).items():
        if group:
            yield row(name, (len(group), *measure_cells(group)))
    phrases = np.array([p for cue in cues for p in phrase_motions_and_densities(cue, vocabulary)])
    correlation = spearmanr(phrases).statistic
    yield f"Density against motion, {len(phrases)} phrases: rank correlation {correlation:.2f}"
    if corpus and len(genres) > 1:
        yield from genre_lines(groups, corpus)
    if corpus:
        yield from originality_lines(TuneIndex(corpus.training, [vocabulary.lead]), pieces, real)

    openings = [piece.opening(METRIC_BARS) for piece in pieces]
    ours = means(map(metrics, openings))
    yield row("The paper's metrics", ("pieces", *METRIC_TITLES))
    yield row("all cues", (len(pieces), *ours))
    if unseen:
        theirs = means(
            metrics(song_piece(song, vocabulary, len(like.bars), rng))
            for song, like in zip(unseen, cycle(openings))
        )
        yield row("unseen songs, as many bars", (len(unseen), *theirs))
        yield row("relative distance", ("", *(f"{d:.1%}" for d in np.abs(ours / theirs - 1))))
