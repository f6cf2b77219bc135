import json
import shutil
import zipfile

import numpy as np
import pytest
from scipy.sparse import csc_matrix

from songs import song_tracks, write_midi_song
from vbgm.lab.corpus.corpus import load_corpus, read_song
from vbgm.lab.corpus.crops import draw_crop
from vbgm.lab.corpus.labels import Label
from vbgm.lab.training.batches import song_weights
from vbgm.music.harmony import home_tonic


@pytest.mark.parametrize(
    ("tonic", "minor", "late_ticks"), [(0, False, 0), (3, False, 4), (2, True, 8)]
)
def test_a_song_is_moved_to_the_home_key_and_its_real_bar_lines(tonic, minor, late_ticks, tmp_path):
    path = write_midi_song(
        tmp_path / "a.mid", song_tracks(0, tonic=tonic, minor=minor, late_ticks=late_ticks)
    )
    song = read_song(path, "a.mid", Label())
    assert song.minor == minor
    assert song.chords[:4].tolist() == [
        [chord] * 2 for chord in ((21, 14, 16, 21) if minor else (0, 5, 7, 0))
    ]
    assert {track.program: track.part for track in song.tracks if track.part} == {
        33: 1,
        0: 2,
        73: 5,
    }


def test_an_lpd_file_gives_the_same_song_as_its_midi(tmp_path):
    tracks = song_tracks(0)
    arrays, info = {"tempo": np.full(1536, 120.0)}, {"beat_resolution": 24, "name": "a"}
    for index, (name, program, is_drum, notes) in enumerate(tracks):
        roll = np.zeros((1536, 128), np.uint8)
        for tick, ticks, pitch in notes:
            roll[6 * tick : 6 * (tick + ticks), pitch] = 90
        arrays |= {
            f"pianoroll_{index}_csc_{key}": getattr(csc_matrix(roll), key)
            for key in ("data", "indices", "indptr", "shape")
        }
        info[str(index)] = {"name": name, "program": program, "is_drum": is_drum}
    np.savez(tmp_path / "a.npz", **arrays)
    with zipfile.ZipFile(tmp_path / "a.npz", "a") as archive:
        archive.writestr("info.json", json.dumps(info))
    lpd, midi = (
        read_song(path, "a", Label())
        for path in (tmp_path / "a.npz", write_midi_song(tmp_path / "a.mid", tracks))
    )
    assert [track.notes.tolist() for track in lpd.tracks] == [
        track.notes.tolist() for track in midi.tracks
    ]


def test_bad_files_are_skipped_and_counted_and_no_artist_is_on_both_sides(song_folder, tmp_path):
    folder = shutil.copytree(song_folder, tmp_path / "songs")
    for artist in range(8):
        write_midi_song(folder / f"artist {artist}" / "b-side.mid", song_tracks(artist + 10))
    (folder / "junk.mid").write_bytes(b"MThd junk")
    (folder / "junk.npz").write_bytes(b"junk")
    write_midi_song(folder / "jingle.mid", song_tracks(0, bars=4))
    write_midi_song(
        folder / "shuffle.mid",
        [("", 0, False, [(4 * n + late, 1, 60) for n in range(99) for late in (0, 8 / 3)])],
    )
    corpus = load_corpus(folder)
    assert corpus.skipped == {"unreadable": 2, "too short": 1, "off the sixteenth grid": 1}
    assert len(corpus.training) + len(corpus.validation) == 16
    assert corpus.validation
    assert {song.group for song in corpus.training}.isdisjoint(
        song.group for song in corpus.validation
    )


def test_crops_teach_endings_and_short_bars(corpus):
    rng = np.random.default_rng(0)
    song = corpus.training[0]
    crops = [crop for _ in range(100) if (crop := draw_crop(song, corpus.vocabulary, rng))]
    endings = [crop for crop in crops if crop.plans[-1].final]
    assert len(endings) > 30
    assert {(crop.plans[-1].chords[0], crop.plans[-1].density) for crop in endings} == {
        (home_tonic(minor=song.minor), 1)
    }
    assert any(plan.ticks < 16 for crop in crops for plan in crop.plans)
    assert all(
        n.tick < plan.ticks
        for crop in crops
        for plan, bar in zip(crop.plans, crop.bars, strict=True)
        for n in bar
    )


def test_genres_are_drawn_by_the_square_root_of_their_size(corpus):
    pop, rock = (
        next(song for song in corpus.training if song.genre == genre) for genre in ("pop", "rock")
    )
    weights = song_weights([pop, *[rock] * 9], total_tokens=1000)
    assert weights[1:].sum() / weights[0] == pytest.approx(3)
