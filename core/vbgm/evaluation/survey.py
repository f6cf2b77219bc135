"""Scoring a folder of clips in many ways, and the tables that come of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from vbgm import pipeline
from vbgm.cue.brief import Brief
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.score import Cue
from vbgm.evaluation.control import control_errors, phrase_motions_and_densities
from vbgm.evaluation.genres import GenreClassifier
from vbgm.evaluation.measures import MEASURED_BARS, measure
from vbgm.evaluation.originality import TuneIndex
from vbgm.evaluation.pieces import Piece, cue_piece, song_piece
from vbgm.evaluation.sync import cuts_heard
from vbgm.tokens.vocabulary import Vocabulary
from vbgm.training.corpus import Corpus
from vbgm.training.song import Song

PAPER_GENRES = ("country", "dance", "electronic", "metal", "pop", "rock")
MIN_MUSIC_SECONDS = 20.0
CONTROL_DEGREES = (0.0, 0.3, 0.7, 1.0)
# The classifier sees this many excerpts of each song, the rarer genres' more often.
_EXCERPTS_PER_GENRE = 800

Rhythms = Mapping[str, Rhythm]


def music_table(
    rhythms: Rhythms, brief: Brief, vocabulary: Vocabulary, corpus: Corpus | None, seeds: int
) -> Iterator[str]:
    """The measures of each genre's cues, beside songs by unseen artists if there is a corpus."""
    genres = [genre for genre in PAPER_GENRES if genre in vocabulary.genres]
    long = [rhythm for rhythm in rhythms.values() if rhythm.duration_seconds >= MIN_MUSIC_SECONDS]
    if not long:
        yield f"Music: no clip lasts {MIN_MUSIC_SECONDS:g} s"
        return
    choices: Sequence[str | None] = genres if genres else (None,)
    asked = [(rhythm, genre) for genre in choices for rhythm in long for _ in range(seeds)]
    cues = [
        pipeline.score(rhythm, replace(brief, genre=genre, seed=seed))
        for seed, (rhythm, genre) in enumerate(asked)
    ]
    pieces = [cue_piece(cue, vocabulary) for cue in cues]
    yield "Music          pieces  in key  repeat  groove   clash  faulty"
    for genre in genres:
        yield _measures_row(
            genre, [p for p, cue in zip(pieces, cues, strict=True) if cue.sheet.genre == genre]
        )
    yield _measures_row("all cues", pieces)
    rng = np.random.default_rng(0)
    real = (
        [song_piece(song, vocabulary, MEASURED_BARS, rng) for song in corpus.validation]
        if corpus
        else []
    )
    if real:
        yield _measures_row("unseen songs", real)
    phrases = np.array(
        [pair for cue in cues for pair in phrase_motions_and_densities(cue, vocabulary)]
    )
    correlation = spearmanr(phrases).statistic
    yield f"Density against motion, {len(phrases)} phrases: rank correlation {correlation:.2f}"
    if corpus:
        if len(genres) > 1:
            yield from _genre_lines(cues, pieces, corpus, genres)
        index = TuneIndex(corpus.training, vocabulary)
        for name, group in (("cues", pieces), ("unseen songs", real)):
            shared = [
                n for piece in group if (n := index.longest_shared(piece.opening(MEASURED_BARS)))
            ] or [0]
            yield (
                f"Longest tune shared with a training song, {name}:"
                f" median {np.median(shared):g} notes,"
                f" 95th percentile {np.quantile(shared, 0.95):.0f}, most {max(shared)}"
            )


def control_table(rhythms: Rhythms, brief: Brief, vocabulary: Vocabulary) -> Iterator[str]:
    """The paper's control errors over all the clips, at each control degree."""
    yield f"{'Control':<14}{'density':>9}{'strength':>9}{'time':>9}"
    for control in CONTROL_DEGREES:
        cues = [
            pipeline.score(rhythm, replace(brief, control=control, seed=seed))
            for seed, rhythm in enumerate(rhythms.values())
        ]
        errors = control_errors(cues, vocabulary)
        yield f"C = {control:<10g}{errors.density:9.3f}{errors.strength:9.3f}{errors.time:9.3f}"


def sync_table(
    rhythms: Rhythms,
    labels: Mapping[str, Sequence[float]],
    brief: Brief,
    soundfont: Path,
    seeds: int,
) -> Iterator[str]:
    """Cuts heard, without ducking, for each clip that has any."""
    everything = []
    yield f"Cuts heard, with {soundfont.name}"
    for name, rhythm in rhythms.items():
        if cuts := labels.get(name):
            cues = [
                pipeline.score(rhythm, replace(brief, duck=False, seed=seed))
                for seed in range(seeds)
            ]
            heard = [each for cue in cues for each in cuts_heard(cue, cuts, soundfont)]
            everything += heard
            yield f"  {name:<32}{sum(heard):4} of {len(heard)}"
    share = sum(everything) / max(len(everything), 1)
    yield f"  {'all':<32}{sum(everything):4} of {len(everything)}, {share:.0%}"


def _measures_row(name: str, pieces: Sequence[Piece]) -> str:
    measured = [measure(piece) for piece in pieces]
    means = np.mean([(m.in_key, m.repeat, m.groove, m.clash) for m in measured], axis=0)
    cells = "".join(f"{mean:8.2f}" for mean in means)
    return f"{name:<14}{len(pieces):7}{cells}{sum(m.faulty for m in measured):8}"


def _genre_lines(
    cues: Sequence[Cue], pieces: Sequence[Piece], corpus: Corpus, genres: Sequence[str]
) -> Iterator[str]:
    rng = np.random.default_rng(1)

    def excerpts(songs: Sequence[Song], count: int) -> tuple[list[Piece], list[str]]:
        by_genre = {genre: [song for song in songs if song.genre == genre] for genre in genres}
        drawn = [
            (own[i % len(own)], genre)
            for genre, own in by_genre.items()
            if own
            for i in range(max(count, len(own)))
        ]
        return [song_piece(song, corpus.vocabulary, MEASURED_BARS, rng) for song, _ in drawn], [
            genre for _, genre in drawn
        ]

    classifier = GenreClassifier(*excerpts(corpus.training, _EXCERPTS_PER_GENRE))
    for name, recalls in (
        (
            "cues",
            classifier.recalls(
                [p.opening(MEASURED_BARS) for p in pieces], [cue.sheet.genre for cue in cues]
            ),
        ),
        (
            "unseen songs",
            classifier.recalls(*excerpts(corpus.validation, _EXCERPTS_PER_GENRE // 8)),
        ),
    ):
        each = ", ".join(f"{genre} {recall:.0%}" for genre, recall in recalls.items())
        yield f"Genre named from the notes, {name}: {np.mean(list(recalls.values())):.0%} ({each})"
