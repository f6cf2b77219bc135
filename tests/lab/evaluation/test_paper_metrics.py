"""Both papers' metrics, on pieces whose answer is known, and against MusPy."""

from dataclasses import astuple

import muspy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbgm.lab.evaluation.musdr import grooving_similarity, overall_ranks, pitch_entropy
from vbgm.lab.evaluation.pieces import Piece
from vbgm.lab.evaluation.structureness import best_fitness, piece_sound, structureness
from vbgm.lab.papers.nes_metrics import nes_metrics
from vbgm.models.tokens.vocabulary import DURATION_TICKS, NES, GridNote, Vocabulary

VOCABULARY = Vocabulary(NES, ())


def piece(bars, duration=0):
    """From (tick, pitch) pairs."""
    notes = [[GridNote(tick, 3, pitch, duration, 2) for tick, pitch in bar] for bar in bars]
    return Piece(VOCABULARY, notes, [16] * len(bars), 120)


def test_pitch_entropy_of_one_note_of_octaves_and_of_the_chromatic_scale():
    assert pitch_entropy(piece([[(0, 60)]] * 5), bins=12) == 0
    octaves = piece([[(0, 48), (4, 60), (8, 72), (12, 84)]] * 5)
    assert (pitch_entropy(octaves, bins=12), pitch_entropy(octaves, bins=128)) == (0, 2)
    scale = piece([[(tick, 60 + tick) for tick in range(12)]])
    assert pitch_entropy(scale, bins=12) == pytest.approx(np.log2(12))


def test_pitch_entropy_is_the_mean_over_every_four_bars_that_have_notes():
    bars = [[(0, 60)], [(0, 62)], [], [], [], []]
    assert pitch_entropy(piece(bars), bins=12) == (1 + 0) / 2


def test_grooving_similarity_compares_every_pair_of_bars_on_64_places():
    straight, pushed = [(0, 60), (8, 60)], [(0, 62), (6, 60), (6, 64)]
    assert grooving_similarity(piece([straight] * 3)) == 1
    assert grooving_similarity(piece([straight, pushed, straight])) == 1 - (2 + 0 + 2) / 3 / 64


@pytest.mark.parametrize("statements", [1, 2, 4])
def test_a_passage_heard_k_times_and_nothing_else_has_a_fitness_of_one_less_one_kth(statements):
    frames = np.arange(8 * statements) % 8
    similarity = np.where(frames[:, None] == frames, 1.0, -2.0)
    assert best_fitness(similarity, 6) == pytest.approx(1 - 1 / statements)


def test_music_that_comes_round_is_more_structured_than_music_that_wanders():
    rng = np.random.default_rng(0)
    bars = [
        [(0, int(p)) for p in rng.choice(np.arange(55, 79), 3, replace=False)] for _ in range(24)
    ]
    wandering, looping = (
        structureness(piece_sound(piece(each, duration=15))) for each in (bars, bars[:6] * 4)
    )
    assert looping > 0.55 > 0.35 > wandering


def test_the_overall_rank_is_that_of_the_papers_table_1():
    rows = np.transpose(
        [
            (3.634, 2.998, 3.667, 3.573, 3.617, 3.496, 4.044, 4.113),
            (0.677, 0.714, 0.647, 0.778, 0.810, 0.773, 0.678, 0.599),
            (0.219, 0.227, 0.215, 0.223, 0.241, 0.268, 0.211, 0.200),
        ]
    )
    published = (5.0, 5.0, 5.333, 4.0, 2.667, 3.667, 4.667, 5.667)
    assert overall_ranks(rows, (4.452, 0.968, 0.488)) == pytest.approx(published, abs=0.001)


notes = st.tuples(st.integers(0, 15), st.integers(0, 3), st.integers(40, 80), st.integers(0, 20))


@given(st.lists(st.lists(notes, max_size=8), min_size=1, max_size=6))
def test_the_nes_metrics_are_muspys(drawn):
    drawn = [*drawn, [(0, 1, 50, 3)]]
    tracks = [muspy.Track(is_drum=part.percussive) for part in NES]
    for index, bar in enumerate(drawn):
        for tick, part, pitch, duration in bar:
            tracks[part].append(muspy.Note(16 * index + tick, pitch, DURATION_TICKS[duration]))
    music = muspy.Music(resolution=4, tracks=tracks)
    bars = [[GridNote(t, p, pitch + NES[p].offset, d, 2) for t, p, pitch, d in b] for b in drawn]
    assert astuple(nes_metrics(Piece(VOCABULARY, bars, [16] * len(bars), 120))) == pytest.approx(
        (
            muspy.groove_consistency(music, 16),
            muspy.n_pitch_classes_used(music),
            muspy.pitch_class_entropy(music),
            muspy.pitch_range(music),
            muspy.polyphony(music),
        )
    )
