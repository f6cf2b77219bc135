"""A series' package, and the cue sheet."""

import csv
from dataclasses import replace

import pytest

import vbgm
from listening import RATE, level_db, read_sound
from vbgm import pipeline
from vbgm.cue.analysis import Analysis, Speech
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.parts import role_of
from vbgm.exporting.cue_sheet import write_cue_sheet
from vbgm.models.themes.known_tunes import KnownTunes
from vbgm.revision.edits.cue import with_notes


def tune(cue):
    notes = ((track, note) for track in cue.score.tracks for note in track.notes)
    return [note.pitch for track, note in notes if role_of(note.role or track.name) == "lead"]


@pytest.mark.parametrize(
    "options",
    [
        {"genre": "corporate"},
        {"genre": "solo-piano", "mood": "sad"},
        {"genre": "rock", "tempo": 170},
        {"genre": "acoustic", "metre": "3/4"},
        {"model": "nes"},
    ],
    ids=str,
)
def test_each_piece_of_a_package_is_finished_music_on_the_theme(options):
    cue = vbgm.score(duration=32, seed=4, **options)
    pieces = pipeline.score_pieces(cue, ["package"])
    sounds = {track.name: track.sound for track in cue.score.tracks}
    for piece in pieces.values():
        assert piece.sheet.key == cue.sheet.key
        assert {(track.name, track.sound) for track in piece.score.tracks} <= sounds.items()
    assert pieces["sting"].rhythm.duration_seconds == pytest.approx(3, abs=0.6)
    assert pieces["bumper"].rhythm.duration_seconds == pytest.approx(6, abs=0.6)
    for name in ("sting", "bumper", "outro"):
        assert pieces[name].sheet.bars[-1].final
        assert tune(pieces[name])[-1] % 12 == cue.sheet.key.tonic
    assert tune(pieces["sting"])[:2] == tune(pieces["bumper"])[:2] == tune(cue)[:2]
    assert (pieces["bed"].brief.loop, tune(pieces["bed"])) == (True, [])


def test_a_cue_that_is_talked_over_throughout_has_one_tune_for_all_its_pieces():
    talk = Analysis(20, speech=(Speech(0, 20, -20),))
    cue = pipeline.score(talk, Brief(genre="pop", mood="happy", seed=1))
    pieces = pipeline.score_pieces(cue, ["package"])
    assert not tune(cue)
    assert tune(pieces["sting"])[:2] == tune(pieces["bumper"])[:2] != []


def test_a_package_is_written_beside_the_layers_and_takes_none_of_them_away(tmp_path):
    cue = vbgm.score(
        duration="2bars", tempo=160, genre="pop", seed=1, formats="layers", output=tmp_path
    )
    files = vbgm.export(cue, formats="package", output=tmp_path, force=True)
    assert files.keys() == {".cue.json", ".sting.wav", ".bumper.wav", ".bed.wav", ".outro.wav"}
    assert (tmp_path / "music.layer-calm.wav").exists()
    for name in ("sting", "bumper", "outro"):
        sound = read_sound(files[f".{name}.wav"])
        assert level_db(sound, 0, 1) > -25 > -60 > level_db(sound[:, -500:])
    bed = read_sound(files[".bed.wav"])
    assert min(level_db(bed[:, : RATE // 4]), level_db(bed[:, -RATE // 4 :])) > -35


def rows_of(cue, folder, title="ad"):
    write_cue_sheet(cue, title, folder / "sheet.csv")
    with (folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_cue_sheet_has_a_row_for_each_stretch_of_music_in_the_pictures_timecode(tmp_path):
    analysis = Analysis(70.07, 30000 / 1001, timecode="01:00:00;00")
    brief = Brief(start_seconds=2.002, scenes=(Scene(20.02, 60.06, silent=True),), seed=1)
    rows = rows_of(pipeline.score(analysis, brief), tmp_path)
    assert [
        [row[name] for name in ("Title", "In", "Out", "Length", "Seconds")] for row in rows
    ] == [
        ["ad, cue 1", "01:00:02;00", "01:00:20;00", "00:00:18;00", "18.02"],
        ["ad, cue 2", "01:01:00;02", "01:01:10;02", "00:00:10;00", "10.01"],
    ]
    assert {(row["Use"], row["Tune"]) for row in rows} == {
        ("Background instrumental", "Written by the model.")
    }
    assert "commercial songs" in rows[0]["The model learned from"]


@pytest.mark.parametrize(
    "title", ["=1+1", "@SUM(A1)", "-2+3", "\t+cmd|' /C calc'!A0", '\r\n=a","=b']
)
def test_no_cell_of_a_cue_sheet_is_a_formula(title, tmp_path):
    (row,) = rows_of(vbgm.score(duration=3, seed=1), tmp_path, title)
    assert row["Title"] == f"'{title.strip()}, cue 1"
    assert all(cell[0] not in "=+-@" for cell in row.values())


def test_the_cue_sheet_is_named_for_its_take_through_a_server_too(server, tmp_path):
    vbgm.score(duration=3, seed=1, output=tmp_path, formats="mid")
    (tmp_path / "music.cue.json").rename(tmp_path / "Été, 2.cue.json")
    files = vbgm.export(tmp_path / "Été, 2.cue.json", formats="cuesheet", server=server.address)
    assert '"Été, 2, cue 1"' in files[".cuesheet.csv"].read_text("utf-8-sig")


def test_the_cue_sheet_checks_the_notes_as_they_are_and_says_whose_they_are(
    tmp_path, model, monkeypatch
):
    cue = vbgm.score(duration=20, genre="pop", mood="happy", seed=1)
    (before,) = rows_of(cue, tmp_path)
    longest = cue.score.longest_shared_run
    figure = before["Longest run shared with a training tune"]
    assert figure == (f"{longest} notes" if longest else "Under 6 notes")
    lead = cue.score.tracks[-1].notes
    edited, _ = with_notes(
        cue, {"lead": [replace(n, pitch=60 + at % 5) for at, n in enumerate(lead)]}, ""
    )
    ticks = (cue.sheet.tempo_map.nearest_place(note.onset_pulses) for note in lead)
    line = [(16 * bar + tick, 60 + at % 5) for at, (bar, tick) in enumerate(ticks)]
    monkeypatch.setitem(model.__dict__, "known_tunes", (KnownTunes.of([line]),))
    (after,) = rows_of(edited, tmp_path)
    assert after["Longest run shared with a training tune"] == "12 notes or more"
    assert "The user has changed some of its notes" in after["Tune"]
    (themed,) = rows_of(vbgm.score(duration=12, theme=edited, seed=2), tmp_path)
    assert themed["Tune"].endswith("an earlier cue. The user has changed some of its notes.")


def test_the_cue_sheet_claims_no_check_that_it_could_not_make(tmp_path):
    cue = vbgm.score(duration=8, seed=1)
    moved = replace(cue, brief=replace(cue.brief, model=str(tmp_path / "gone")))
    tuneless = vbgm.score(duration=8, prompt="no melody", seed=1)
    rows = [rows_of(each, tmp_path)[0] for each in (moved, tuneless)]
    assert {row["Longest run shared with a training tune"] for row in rows} == {"Not checked"}
    assert (str(tmp_path) in str(rows[0]), rows[1]["Tune"]) == (False, "None.")
