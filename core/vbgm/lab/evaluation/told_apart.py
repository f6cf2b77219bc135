"""How often a classifier can tell cues from real pieces that the model never saw."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.corpus.parts import main_parts
from vbgm.lab.corpus.song import Song
from vbgm.lab.evaluation.measures import MEASURED_BARS
from vbgm.lab.evaluation.pieces import SOLO_GENRE, Piece, cue_piece, song_piece
from vbgm.lab.evaluation.traits import traits
from vbgm.music.metre import COMMON_TIME

BAND_GENRES = ("country", "dance", "electronic", "jazz", "metal", "pop", "rnb", "rock")
FOLDS, REPORTED_TRAITS = 5, 8


def told_apart_table(
    rhythms: Sequence[Analysis], brief: Brief, corpus: Corpus, count: int
) -> Iterator[str]:
    """Of each kind, `count` excerpts of unseen songs, each beside a cue of its genre and length.

    Where there are fewer songs than that, some give a second excerpt.
    """
    rng = np.random.default_rng(0)
    for title, genres in (("Band genres", BAND_GENRES), ("Solo piano", (SOLO_GENRE,))):
        songs = unseen_songs(corpus, genres, count, rng)
        if len({song.group for song in songs}) < FOLDS:
            yield f"{title}: the corpus holds out songs by under {FOLDS} artists"
            continue
        ours, theirs, songs = [], [], list(islice(cycle(songs), count))
        for seed, (song, analysis) in enumerate(zip(songs, cycle(rhythms))):
            cue = pipeline.score(analysis, replace(brief, genre=song.genre, seed=seed))
            # A real excerpt has no closing chord.
            bars = min(len(cue.sheet.bars) - 1, MEASURED_BARS)
            ours.append(cue_piece(cue, corpus.vocabulary).opening(bars))
            theirs.append(cut_down(song_piece(song, corpus.vocabulary, bars, rng)))
        yield from told_apart_lines(title, ours, theirs, [song.group for song in songs])


def cut_down(piece: Piece) -> Piece:
    """The piece with only its main parts."""
    kept = main_parts(Counter(part for bar in piece.bars for part in {note.part for note in bar}))
    return replace(piece, bars=[[note for note in bar if note.part in kept] for bar in piece.bars])


def unseen_songs(
    corpus: Corpus, genres: Sequence[str], count: int, rng: np.random.Generator
) -> list[Song]:
    """Held-out songs in 4/4, in a random order."""
    fitting = [
        song
        for song in corpus.validation
        if song.genre in genres and song.metre == COMMON_TIME and song.bar_count >= MEASURED_BARS
    ]
    return [fitting[index] for index in rng.permutation(len(fitting))[:count]]


def told_apart_lines(
    title: str, ours: Sequence[Piece], theirs: Sequence[Piece], artists: Sequence[str]
) -> Iterator[str]:
    """Boosted trees' accuracy on artists that they have not met, and the most telling traits."""
    described = [traits(piece) for piece in (*ours, *theirs)]
    table = np.array([list(each.values()) for each in described])
    real = np.repeat([False, True], len(ours))
    known = ~np.isnan(table)
    usable = np.minimum(known[real].sum(axis=0), known[~real].sum(axis=0)) >= len(ours) / 4
    names, table = np.array(list(described[0]))[usable], table[:, usable]
    classifier = HistGradientBoostingClassifier(max_depth=4, random_state=0)
    said = cross_val_predict(classifier, table, real, groups=[*artists] * 2, cv=GroupKFold(FOLDS))
    yield (
        f"{title}: told apart {np.mean(said == real):.0%} of the time, where chance is 50%"
        f" ({len(ours)} pieces a side, {len(names)} traits)"
    )
    areas = [roc_auc_score(real[~np.isnan(each)], each[~np.isnan(each)]) for each in table.T]
    for at in np.argsort(-np.abs(np.subtract(areas, 0.5)))[:REPORTED_TRAITS]:
        cues, songs = (np.nanmedian(table[side, at]) for side in (~real, real))
        area = max(areas[at], 1 - areas[at])
        yield f"  {names[at]:<30}median {cues:.2f} against {songs:.2f}; alone, ROC area {area:.2f}"
