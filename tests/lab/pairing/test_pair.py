import csv
import shutil
import tarfile
from pathlib import Path

import av
import numpy as np
import pytest

from footage import edit, write_video
from listening import RATE, read_sound
from vbgm.audio.chip.hardware import Chip
from vbgm.cli.main import main
from vbgm.lab.corpus.nesmdb import read_nesmdb
from vbgm.lab.pairing.games import Game, game_of
from vbgm.support.errors import InputError

CLIP = 15 * RATE


def rows_in(folder):
    with (folder / "pairs.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pair(*arguments):
    return main(["nes", "pair", *map(str, arguments)])


@pytest.fixture(scope="module")
def long_play(game_folder, tmp_path_factory):
    """Hop's second piece from 4 s under effects, effects alone, silence, and another game."""

    def played(name, start):
        (path,) = game_folder.glob(f"{name}*")
        return Chip(read_nesmdb(path), RATE).render(start * RATE, CLIP)[0]

    effects, ramp = np.zeros(CLIP), np.arange(RATE // 4) / RATE
    for start in np.random.default_rng(0).integers(CLIP - len(ramp), size=12):
        effects[start:][: len(ramp)] += 0.08 * np.sign(
            np.sin(2 * np.pi * (400 + 2000 * ramp) * ramp)
        )
    clips = [played("000_Hop_01", 4) + effects, effects, np.zeros(CLIP), played("001_Hop2_00", 0)]
    path = tmp_path_factory.mktemp("plays") / "=Hop (NES) longplay.mp4"
    return write_video(path, edit(63, fps=2, size=(64, 48)), fps=2, sound=np.concatenate(clips))


@pytest.fixture(scope="module")
def paired(long_play, game_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    assert pair(long_play.parent, game_folder, "-o", folder, "--jobs", 2) == 0
    return folder


def test_music_under_effects_is_paired_and_nothing_else_is(paired):
    rows = rows_in(paired)
    assert [row["piece"] for row in rows] == ["000_Hop_01_02Stage", *["no match"] * 3]
    assert float(rows[0]["offset"]) == pytest.approx(4, abs=0.05)
    assert float(rows[0]["confidence"]) > max(float(row["confidence"]) for row in rows[1:])
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_each_clip_holds_its_own_15_seconds(paired, long_play):
    clip = paired / rows_in(paired)[3]["clip"]
    with av.open(str(clip)) as file:
        assert [frame.time for frame in file.decode(video=0)] == [n / 2 for n in range(30)]
    ours, whole = read_sound(clip)[0, : CLIP - 999], read_sound(long_play)[0, 3 * CLIP :]
    assert np.corrcoef(ours, whole[: len(ours)])[0, 1] > 0.95


def test_a_second_run_does_only_what_is_missing(paired, long_play, game_folder):
    rows = rows_in(paired)
    (paired / rows[1]["clip"]).unlink()
    kept = {path: path.stat().st_mtime_ns for path in paired.glob("*/**/*.*")}
    assert pair(long_play, game_folder, "-o", paired, "--jobs", 1) == 0
    assert rows_in(paired) == rows
    assert (paired / rows[1]["clip"]).exists()
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


def test_a_bad_video_is_named_and_does_not_stop_the_rest(long_play, game_folder, tmp_path, capsys):
    (tmp_path / "Hop.mp4").write_text("no video")
    shutil.copy(long_play, tmp_path / "holiday.mp4")
    videos = (tmp_path / "Hop.mp4", tmp_path / "holiday.mp4", long_play)
    assert pair(*videos, game_folder, "-o", tmp_path / "out", "--no-clips", "--jobs", 1) == 1
    errors = capsys.readouterr().err
    assert "Hop.mp4 is not a video" in errors
    assert "cannot tell which game" in errors
    assert len(rows_in(tmp_path / "out")) == 4


GAMES = [
    Game(number, name, ())
    for number, name in enumerate(("1942", "Hop", "Hop2", "RoadRun", "Blocks", "Blocks", "MazeIII"))
]


@pytest.mark.parametrize(
    ("path", "number"),
    [
        ("NES Longplay [003] Hop 2 (US).mp4", 2),
        ("Hop II.mp4", 2),
        ("road_run-part1.mp4", 3),
        ("Maze 3/001.mp4", 6),
        ("005 Blocks.mp4", 5),
        ("004_segment_3.mp4", 4),
    ],
)
def test_a_game_is_known_by_its_name_or_its_number(path, number):
    assert game_of(Path("/", path), GAMES).number == number


@pytest.mark.parametrize(
    ("name", "message"),
    [*((n, "cannot tell") for n in ("Shopping", "Hop 3", "1 of 3")), ("Blocks", "004 or 005")],
)
def test_a_game_is_never_guessed(name, message):
    with pytest.raises(InputError, match=message):
        game_of(Path("/", f"{name}.mp4"), GAMES)


def test_later_runs_add_to_the_table(paired, game_folder, tmp_path, capsys):
    out, earlier = shutil.copytree(paired, tmp_path / "out"), rows_in(paired)
    midi = shutil.copytree(game_folder, tmp_path / "midi")
    (midi / "002_Zip_09_10Empty.mid").touch()
    frames, hum = list(edit(2, fps=2, size=(64, 48))), np.full(3 * CLIP, 1e-3)
    paused = write_video(tmp_path / "paused.mp4", frames, times=[0, 14, 31, 45], sound=hum)
    mute = write_video(tmp_path / "mute.mp4", frames, times=[0, 14, 31, 45])
    assert pair(paused, mute, midi, "--game", 2, "-o", out, "--jobs", 1) == 1
    errors = capsys.readouterr().err
    assert "Empty.mid: it is not" in errors
    assert "mute.mp4 has no sound" in errors
    rows = rows_in(out)
    assert rows[:4] == earlier
    assert [row["start"] for row in rows[4:7]] == ["0", "15", "30"]
    assert all((out / row["clip"]).exists() for row in rows)


def test_the_published_clip_finds_its_published_piece(test_data, tmp_path):
    with tarfile.open(test_data / "music" / "nes.tar.xz") as archive:
        for member in archive:
            if (name := Path(member.name).name).startswith("224_"):
                (tmp_path / name).write_bytes(archive.extractfile(member).read())
    clip = test_data / "video" / "clips" / "nes_vmdb_sample.mp4"
    assert pair(clip, tmp_path, "-o", tmp_path / "out", "--no-clips", "--jobs", 1) == 0
    assert [row["piece"] for row in rows_in(tmp_path / "out")] == ["224_MegaMan_05_06BombmanStage"]
