import numpy as np
import pytest

from songs import write_corpus
from vbgm import InputError
from vbgm.lab.corpus.corpus import load_corpus
from vbgm.lab.evaluation.genres import GenreClassifier, genre_lines
from vbgm.lab.evaluation.measures import Measures, measure
from vbgm.lab.evaluation.originality import TuneIndex
from vbgm.lab.evaluation.pieces import Piece, song_piece
from vbgm.lab.evaluation.sync import RATE, read_cut_labels, strong_onset_seconds
from vbgm.models.tokens.vocabulary import BAND, GridNote, Vocabulary

VOCABULARY = Vocabulary(BAND, ())


def piece(*bars, part=2):
    """Quarter notes, from (tick, pitch) pairs."""
    return Piece(
        VOCABULARY,
        [[GridNote(t, part, p, 3, 2) for t, p in bar] for bar in bars],
        [16] * len(bars),
        120,
    )


def test_the_measures_of_a_piece_worked_by_hand():
    first, second = [(0, 60), (4, 64)], [(0, 60), (8, 65), (8, 66), (12, 71)]
    assert measure(piece(first, second, first, [])) == Measures(
        in_key=7 / 8,
        repeat=pytest.approx((1 / 5 + 1 + 0) / 3),
        groove=pytest.approx((1 / 4 + 1 / 4 + 0) / 3),
        clash=1 / 7,
        silent_bars=1,
    )


def test_only_the_strongest_two_onsets_a_second_count():
    sound, rng = np.random.default_rng(0).normal(0, 1e-3, 3 * RATE), np.random.default_rng(1)
    for index in range(1, 12):
        sound[index * RATE // 4 :][:400] += rng.normal(0, 0.5 if index % 2 else 0.01, 400)
    assert sorted(strong_onset_seconds(sound.astype(np.float32))) == pytest.approx(
        np.arange(6) / 2 + 0.25, abs=0.03
    )


def test_a_borrowed_tune_is_found_in_any_key_and_a_new_one_is_not(tmp_path):
    songs = load_corpus(write_corpus(tmp_path)).training
    index, borrowed = (
        TuneIndex(songs, [VOCABULARY.lead]),
        song_piece(songs[0], VOCABULARY, 8, np.random.default_rng(0)),
    )
    moved = Piece(
        VOCABULARY,
        [[n._replace(pitch=n.pitch + 3) for n in bar] for bar in borrowed.bars],
        borrowed.ticks,
        120,
    )
    assert index.longest_shared(moved) == 32
    tune = [[(n.tick, n.pitch) for n in bar if n.part == VOCABULARY.lead] for bar in moved.bars]
    assert index.longest_shared(piece(*([(0, 36), *bar] for bar in tune))) == 32
    assert index.longest_shared(piece([(0, 60), (3, 71), (9, 62)], part=5)) == 1


def test_the_classifier_tells_genres_by_their_rhythm():
    straight, off_beat = piece([(0, 60), (8, 60)]), piece([(2, 60), (10, 60)])
    classifier = GenreClassifier([straight, off_beat] * 5, ["rock", "ska"] * 5)
    assert classifier.recalls([straight, off_beat, straight], ["rock", "ska", "ska"]) == {
        "rock": 1,
        "ska": 0.5,
    }


def test_a_corpus_with_no_labels_says_why_no_genre_is_named(song_folder):
    cues = {"pop": [piece([(0, 60)])], "rock": [piece([(2, 60)])]}
    (line,) = genre_lines(cues, load_corpus(song_folder))
    assert "under two" in line


def test_cut_labels_take_titles_as_typed_and_an_empty_table_is_refused(tmp_path):
    path = tmp_path / "cuts.tsv"
    path.write_bytes(b"File\tCut Seconds\r\na.mp4\t1.5,2~3\r\n")
    assert read_cut_labels(path) == {"a.mp4": [1.5]}
    path.write_text('"file"\t"cut_seconds"\n"a.mp4"\t"1.5"\n')
    assert read_cut_labels(path) == {"a.mp4": [1.5]}
    path.write_text("file\tcut_seconds\n")
    with pytest.raises(InputError, match="no cuts"):
        read_cut_labels(path)
