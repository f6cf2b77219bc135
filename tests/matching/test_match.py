import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage

from listening import RATE, level_db, read_sound
from songs import song_tracks, write_midi_song
from vbgm import pipeline
from vbgm.cli.main import main
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.exporting.midi import write_midi
from vbgm.matching import outlines
from vbgm.matching.outlines import Outline, outline_of
from vbgm.matching.scores import Wanted, matching_score
from vbgm.music.midi import MidiPiece


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VBGM_CACHE", str(tmp_path / "cache"))


def ranked(video, folder, capsys, *options):
    assert main(["match", str(video), str(folder), "--json", *map(str, options)]) == 0
    return [Path(entry["path"]).name for entry in json.loads(capsys.readouterr().out)]


def test_an_outline_follows_the_files_own_tempo_and_metre(tmp_path):
    chords = [(0, 4, pitch) for pitch in (60, 64, 67)] + [(16, 2, 60), (20, 8, 62)]
    changes = MetaMessage("set_tempo", tempo=10**6), MetaMessage("time_signature", numerator=2)
    tracks = [("", 0, False, chords), ("", 0, True, [(4, 1, 38)])]
    path = write_midi_song(tmp_path / "a.mid", tracks, [(1920, change) for change in changes])
    outline = outline_of(MidiPiece.read(path))
    assert outline.bars.tolist() == [[0, 2, 2], [2, 5, 4]]
    assert outline.onsets.tolist() == [[0, 3], [0.5, 1], [2, 1], [3, 1]]


def test_the_score_is_equation_16_worked_by_hand():
    wanted = Wanted(*map(np.array, ([0, 10.0], [0, 60.0], [1.0, 3.0], [3.0, 2.0], [1.0, 1.0])))
    bars = np.array([[0, 5, 4], [5, 10, 7]], np.float32)
    onsets = np.array([[0, 5], [1.02, 2], [3.2, 2]], np.float32)
    outline = Outline(bars, onsets, np.array([10, 10], np.float32))
    assert matching_score(outline, wanted) == 1 / ((4 + 1) / 2 + (1 + 4) / 2)
    bars[:, 2], onsets[1:] = 6, [[1, 3], [3, 2]]
    assert np.isfinite(matching_score(outline, wanted))


@given(st.lists(st.integers(1, 16), min_size=13, max_size=13), st.floats(1, 24.95), st.booleans())
def test_a_piece_gains_nothing_by_stopping_before_the_picture(
    rhythm, model, densities, kept, still
):
    wanted = Wanted.by(Analysis(25.0, motion=(0.0,)) if still else rhythm, model.statistics)
    bars = np.array([(2 * at, 2 * at + 2, d) for at, d in enumerate(densities)], np.float32)
    onsets = np.array([(2 * at, 2) for at in range(13)], np.float32)
    count = int(np.ceil(kept / 2))
    shorter = np.minimum(bars[:count], np.float32([kept, kept, 16]))
    cut = Outline(shorter, onsets[:count], np.array([kept, 2 * count]))
    whole = Outline(bars, onsets, np.array([26, 26]))
    assert matching_score(cut, wanted) <= matching_score(whole, wanted) * (1 + 1e-6)


def test_a_large_library_is_read_on_several_cores_and_in_order(tmp_path):
    chords = [[(0, 4, 60 + n) for n in range(size)] for size in (1, 2, 3)]
    paths = [
        write_midi_song(tmp_path / f"{n}.mid", [("", 0, False, chords[n % 3])]) for n in range(330)
    ]
    paths[7].write_bytes(b"MThd")
    read = outlines.library_outlines(tmp_path, paths, list(map(str, paths)), lambda *_: None)
    strengths = [each.onsets[:, 1].sum() for each in read]
    assert strengths == [0 if n == 7 else 1 + n % 3 for n in range(330)]


def test_a_clips_own_cue_ranks_first(example, cue, song_folder, tmp_path, capsys):
    library = shutil.copytree(song_folder, tmp_path / "library")
    write_midi(cue, library / "own.MID")
    for seed in range(3):
        other = pipeline.score(Analysis(cue.rhythm.duration_seconds), Brief(seed=seed))
        write_midi(other, library / f"as long {seed}.mid")
    (library / "broken.mid").write_bytes(b"MThd")
    names = ranked(example, library, capsys)
    assert (names[0], len(names)) == ("own.MID", 12)


def test_a_second_search_reads_only_what_has_changed(clip, tmp_path, capsys, monkeypatch):
    library, read = tmp_path / "library", []
    for seed in range(3):
        write_midi_song(library / f"{seed}.mid", song_tracks(seed)[seed:])
    monkeypatch.setattr(outlines, "outline_of", lambda midi: read.append(1) or outline_of(midi))
    first = ranked(clip, library, capsys)
    assert (ranked(clip, library, capsys), len(read)) == (first, 3)
    write_midi_song(library / first[0], [("", 0, False, [(0, 1, 60)])])
    assert (ranked(clip, library, capsys), len(read)) == ([*first[1:], first[0]], 4)
    assert sorted(path.name for path in library.iterdir()) == sorted(first)


def test_the_best_match_is_rendered_to_the_pictures_length_and_overwrites_nothing(
    clip, song_folder, tmp_path, capsys
):
    for _ in range(2):
        ranked(clip, song_folder, capsys, "--render", "-o", tmp_path / "out")
    names = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert names == ["clip.matched.mp4", "clip.take2.matched.mp4"]
    sound = read_sound(tmp_path / "out" / names[0])
    assert sound.shape[1] / RATE == pytest.approx(6, abs=0.04)
    assert level_db(sound, 0, 4) > -25 > level_db(sound, 5.8) + 25


def test_every_file_is_ranked_or_counted(clip, tmp_path, capsys):
    names = ["...Baby.mid", "a.KAR", "b.rmi", "c.mid"]
    for name in (*names[:3], ".38 Special/c.mid"):
        write_midi_song(tmp_path / "songs" / name, song_tracks(0, bars=4))
    (tmp_path / "songs" / "._a.mid").write_bytes(b"\0\5\x16\7 Mac OS X")
    assert main(["match", str(clip), str(tmp_path / "songs"), "--json"]) == 0
    out, err = capsys.readouterr()
    assert sorted(Path(entry["path"]).name for entry in json.loads(out)) == names
    assert "Left out 1 " in err


def test_a_folder_with_no_midi_is_refused(clip, tmp_path, capsys):
    assert main(["match", str(clip), str(tmp_path)]) == 1
    assert "holds no MIDI files" in capsys.readouterr().err
