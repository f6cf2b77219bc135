"""How much our accompaniment clashes with real tunes, beside those tunes' own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.tune import Tune
from vbgm.lab.corpus.corpus import Corpus
from vbgm.lab.evaluation.pieces import Piece, cue_piece, song_piece
from vbgm.lab.evaluation.told_apart import BAND_GENRES, unseen_songs
from vbgm.models.tokens.vocabulary import DURATION_TICKS
from vbgm.music.harmony import Key
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

TUNE_BARS = 8
# Room for an opening, one statement and a closing chord.
CUE_BARS = TUNE_BARS + 5


def accompaniment_table(brief: Brief, corpus: Corpus, count: int) -> Iterator[str]:
    """Up to `count` unseen songs' tunes, each given to a cue of its song's genre and tempo."""
    rng, vocabulary = np.random.default_rng(0), corpus.vocabulary
    pairs: list[tuple[float, float]] = []
    for seed, song in enumerate(unseen_songs(corpus, BAND_GENRES, len(corpus.validation), rng)):
        real = song_piece(song, vocabulary, TUNE_BARS, rng)
        sung = [any(note.part == vocabulary.lead for note in bar) for bar in real.bars]
        if len(pairs) == count or not (sung[0] and sum(sung) >= TUNE_BARS - 2):
            continue
        asked = replace(
            brief,
            genre=song.genre,
            tempo_bpm=float(np.clip(round(song.tempo_bpm), 60, 180)),
            tune=_tune_of(real, Key.parse("Am" if song.minor else "C")),
            bar_count=CUE_BARS,
            seed=seed,
        )
        cue = pipeline.score(Analysis(1.0), asked)
        stated = [index for index, plan in enumerate(cue.sheet.bars) if plan.tune_bars]
        pairs.append(
            (tune_clash(cue_piece(cue, vocabulary), stated), tune_clash(real, range(TUNE_BARS)))
        )
    if not pairs:
        yield "Tunes: the corpus holds out no band's song with a tune"
        return
    ours, theirs = np.mean(pairs, axis=0)
    yield (
        f"Share of a real tune that lies a semitone from its accompaniment, {len(pairs)} tunes:"
        f" ours {ours:.3f}, their own {theirs:.3f}"
    )


def tune_clash(piece: Piece, bars: Sequence[int]) -> float:
    """The share of the lead's ticks, in those bars, on which another part is a semitone from it."""
    starts = [0, *accumulate(piece.ticks)]
    sounding = np.zeros((2, starts[-1], 12), bool)
    for onset, note in piece.placed():
        if piece.is_pitched(note):
            held = sounding[int(note.part == piece.vocabulary.lead), onset:]
            held[: DURATION_TICKS[note.duration], note.pitch % 12] = True
    others, tune = sounding[:, [t for bar in bars for t in range(starts[bar], starts[bar + 1])]]
    clashing = (tune & (np.roll(others, 1, axis=1) | np.roll(others, -1, axis=1))).any(axis=1)
    return float(clashing.sum() / max(tune.any(axis=1).sum(), 1))


def _tune_of(piece: Piece, key: Key) -> Tune:
    notes = [
        Note(
            onset * PULSES_PER_TICK,
            min(DURATION_TICKS[note.duration], sum(piece.ticks) - onset) * PULSES_PER_TICK,
            note.pitch,
            80,
        )
        for onset, note in piece.placed()
        if note.part == piece.vocabulary.lead
    ]
    return Tune(tuple(notes), key)
