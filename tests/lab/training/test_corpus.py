import json
import shutil
import zipfile

import numpy as np
import pytest
from mido import MetaMessage
from scipy.sparse import csc_matrix

from songs import song_tracks, write_midi_song
from vbgm.cue.plan import Closeness
from vbgm.lab.corpus.corpus import load_corpus, read_songs
from vbgm.lab.corpus.crops import draw_crop
from vbgm.lab.corpus.parts import BASS, LEAD, PIANO
from vbgm.lab.training.batches import song_weights
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import swung
from vbgm.support.errors import InputError


@pytest.mark.parametrize(
    ("tonic", "minor", "late_ticks"), [(0, False, 0), (3, False, 4), (2, True, 8)]
)
def test_a_song_is_moved_to_the_home_key_and_its_real_bar_lines(tonic, minor, late_ticks, tmp_path):
    path = write_midi_song(
        tmp_path / "a.mid", song_tracks(0, tonic=tonic, minor=minor, late_ticks=late_ticks)
    )
    [song] = read_songs(path, "a.mid")
    assert song.minor == minor
    assert [chord.triad for chord in song.harmony[:8]] == [
        chord for chord in ((21, 14, 16, 21) if minor else (0, 5, 7, 0)) for _ in range(2)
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
        read_songs(path, "a")[0]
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
        folder / "rubato.mid",
        [("", 0, False, [(n * 2.13, 1, 60) for n in range(199)])],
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


def notes_of(song):
    return {track.part: track.notes[:, :3].tolist() for track in song.tracks}


@pytest.mark.parametrize("unit_ticks", [1, 2])
def test_a_swung_song_is_read_as_the_straight_one(unit_ticks, tmp_path):
    hats = [(tick, 1, 42) for tick in range(0, 256, unit_ticks)]
    tracks = [*song_tracks(0), ("Hats", 0, True, hats)]
    played = [
        (*track[:3], [(swung(tick, 1, unit_ticks), 0.5, pitch) for tick, _, pitch in track[3]])
        for track in tracks
    ]
    [straight], [song] = (
        read_songs(write_midi_song(tmp_path / "a.mid", each), "a") for each in (tracks, played)
    )
    assert (straight.swing_ticks, song.swing_ticks) == (0, unit_ticks)
    assert [t.notes[:, 0].tolist() for t in song.tracks] == [
        t.notes[:, 0].tolist() for t in straight.tracks
    ]


@pytest.mark.parametrize(("beats", "unit", "metre"), [(3, 4, "3/4"), (6, 8, "6/8"), (12, 8, "6/8")])
def test_a_piano_piece_keeps_its_metre_and_becomes_tune_accompaniment_and_bass(
    beats, unit, metre, tmp_path
):
    chords = [(36, 55, 64), (41, 57, 60), (43, 59, 62), (36, 55, 64)] * 4
    bass = [(12 * bar, 2, chord[0]) for bar, chord in enumerate(chords)]
    inner = [(12 * b + t, 2, p) for b, c in enumerate(chords) for t in (2, 8) for p in c[1:]]
    tune = [(12 * b + t, 6, c[1 + t // 6] + 12) for b, c in enumerate(chords) for t in (0, 6)]
    tune = [(tick, ticks, pitch + 12 * (pitch < 72)) for tick, ticks, pitch in tune]
    signature = MetaMessage("time_signature", numerator=beats, denominator=unit)
    path = write_midi_song(
        tmp_path / "a.mid", [("Piano", 0, False, bass + inner + tune)], [(0, signature)]
    )
    [song] = read_songs(path, "a")
    assert (song.metre, song.bar_count) == (metre, 16)
    for part, written in ((BASS, bass), (PIANO, inner), (LEAD, tune)):
        assert sorted((n[0], n[2]) for n in notes_of(song)[part]) == [(n[0], n[2]) for n in written]


def test_sevenths_suspensions_and_inversions_are_found(tmp_path):
    written = {
        (0, "", 0): (36, 60, 64, 67),
        (2, "m7", 2): (38, 60, 62, 65, 69),
        (7, "sus4", 7): (43, 60, 62, 67),
        (7, "7", 7): (43, 59, 62, 65, 67),
        (0, "", 4): (40, 60, 64, 67),
        (5, "maj7", 5): (41, 60, 64, 65, 69),
    }
    bars = list(enumerate([*written.values()] * 2))
    tracks = [
        ("Bass", 33, False, [(16 * bar, 16, notes[0]) for bar, notes in bars]),
        ("Piano", 0, False, [(16 * bar, 16, p) for bar, notes in bars for p in notes[1:]]),
    ]
    [song] = read_songs(write_midi_song(tmp_path / "a.mid", tracks), "a")
    assert [(chord.root, chord.quality, chord.bass) for chord in song.harmony[:12:2]] == [*written]


def test_a_recipe_names_genres_and_a_cached_corpus_is_the_same_until_a_file_changes(
    song_folder, tmp_path
):
    folder, recipe = shutil.copytree(song_folder, tmp_path / "songs"), tmp_path / "recipe.toml"
    recipe.write_text(
        '[[source]]\nfolder = "songs"\nlabels = "songs/labels.csv"\nskip = "artist 7"\n'
        '[[genre]]\nname = "lofi"\nwhere.genre = "rock"\nmax_bpm = 80\n'
        '[[genre]]\nname = "Ambient"\nwhere.genre = "rock"\nneeds = ["piano"]\n'
    )

    def songs():
        corpus = load_corpus(tmp_path, recipe_file=recipe, cache_folder=tmp_path / "run")
        assert corpus.vocabulary.genres == ("ambient", "pop")
        return [
            (s.name, s.genre, s.harmony, s.section_starts, [t.notes.tolist() for t in s.tracks])
            for s in (*corpus.training, *corpus.validation)
        ]

    first = songs()
    assert len(first) == 7
    assert songs() == first
    write_midi_song(folder / "artist 0" / "song.mid", song_tracks(9))
    assert songs() != first
    recipe.write_text("[[source]]\nfolders = 1")
    with pytest.raises(InputError, match="not a recipe"):
        songs()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('skip = ["a", "b"]', "one path"),
        ('[[genre]]\nname = "a"\nmax_bpm = "80"', "max_bpm must be"),
        ('[[genre]]\nname = "a"\nweight = 0', "weight must be"),
        ('[[genre]]\nname = "a"\nswung = "yes"', "true or false"),
        ('[[genre]]\nname = "a"\nneeds = "piano"', "must be lists"),
        ('[[genre]]\nname = "a"\nlacks = ["keys"]', "unknown part 'keys'"),
    ],
)
def test_a_slip_in_a_recipe_is_named(lines, cause, song_folder, tmp_path):
    (tmp_path / "recipe.toml").write_text(f'[[source]]\nfolder = "."\n{lines}')
    with pytest.raises(InputError, match=cause):
        load_corpus(song_folder, recipe_file=tmp_path / "recipe.toml")


def test_a_run_kept_among_the_songs_is_not_read_as_songs(song_folder, tmp_path):
    folder = shutil.copytree(song_folder, tmp_path / "songs")
    load_corpus(folder, cache_folder=folder / "run")
    (folder / "run" / "arranger.npz").touch()
    assert not load_corpus(folder, cache_folder=folder / "run").skipped
    assert len(list(folder.glob("run/songs-*"))) == 1


def test_each_part_is_planned_as_following_the_bar_that_it_repeats(corpus):
    song, rng = corpus.training[0], np.random.default_rng(0)
    crops = (draw_crop(song, corpus.vocabulary, rng, 12) for _ in range(20))
    exact = 0
    for crop in filter(None, crops):
        for plan, bar in zip(crop.plans, crop.bars, strict=True):
            for own in plan.part_plans:
                part = corpus.vocabulary.part_names.index(own.name)
                notes = [(n.tick, n.pitch) for n in bar if n.part == part]
                assert own.density == len({tick for tick, _ in notes})
                if own.closeness == Closeness.EXACT:
                    exact += 1
                    assert notes == [
                        (n.tick, n.pitch) for n in crop.bars[own.source] if n.part == part
                    ]
    assert exact > 100
