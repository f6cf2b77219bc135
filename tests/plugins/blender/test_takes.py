"""Selected strips, stems, New Take and Redo This Range, in real Blender."""

from pathlib import Path

import pytest

from vbgm.cue.files import read_cue


@pytest.fixture(scope="module")
def run(blender, server):
    result = blender("takes", server.address)
    assert result["errors"] == [None] * 3
    return result


def music_in(state):
    return {name: strip for name, strip in state["strips"].items() if name.startswith("Music")}


def cue_of(strip):
    return read_cue(Path(strip["file"]).with_suffix(".cue.json"))


def test_selected_strips_get_stems_on_channels_of_their_own(run):
    stems = music_in(run["stems"])
    assert set(stems) == {"Music: drums", "Music: piano"}
    assert [strip["span"] for strip in stems.values()] == [[61, 151]] * 2
    assert {strip["channel"] for strip in stems.values()} == {1, 3}


def test_the_takes_of_an_unsaved_file_outlive_blender(run):
    files = [Path(strip["file"]) for strip in music_in(run["redo"]).values()]
    assert {file.parent for file in files} == {run["home"] / "Music" / "vbgm"}
    assert all(file.is_file() for file in files)


def test_a_new_take_mutes_the_old_one_and_shows_its_seed(run):
    music = music_in(run["new take"])
    assert [name for name, strip in music.items() if not strip["mute"]] == ["Music"]
    assert len(music) == 3
    assert cue_of(music["Music"]).brief.seed == run["seed"]


def test_redo_keeps_the_strip_as_the_user_left_it(run):
    before, after = (dict(run[when]["strips"]["Music"]) for when in ("before redo", "redo"))
    assert before.pop("file") != after.pop("file")
    assert before == after


def test_redo_changes_only_the_bar_under_the_range_of_moved_music(run):
    cues = [cue_of(run[when]["strips"]["Music"]) for when in ("before redo", "redo")]
    before, after = (
        {
            (track.name, cue.sheet.tempo_map.seconds_at(note.onset_pulses), note.pitch)
            for track in cue.score.tracks
            for note in track.notes
        }
        for cue in cues
    )
    # The range is the music's first half second.
    bar_end = next(edge for edge in cues[0].sheet.tempo_map.bar_seconds if edge > 0.45)
    assert before != after
    assert max(seconds for _, seconds, _ in before ^ after) < bar_end + 0.05


def test_an_instrument_that_joins_in_a_redo_gets_a_stem(blender, server):
    result = blender("stem_joins", server.address)
    assert result["errors"] == [None] * 2
    stems = music_in(result["after"])
    assert set(stems) == {"Music: piano", "Music: bass"}
    assert all(
        ".take2.stem-" in each["file"] and each["span"] == [1, 151] for each in stems.values()
    )


def test_the_nes_model_writes_a_loop_with_its_own_genre_and_voices(blender, server):
    result = blender("chiptune", server.address)
    assert result["error"] is None
    cue = cue_of(music_in(result["after"])["Music"])
    assert (cue.sheet.genre, cue.sheet.instruments, cue.brief.loop) == (
        "puzzle",
        ("tr", "p1"),
        True,
    )


def test_the_first_take_draws_its_seed_and_a_prompt_and_an_approach_hold(blender, server):
    run = blender("prompted", server.address)
    assert run["errors"] == [None] * 4
    first, again, prompted, applied = (text.splitlines()[0] for text in run["summaries"])
    seeds = [int(line.rpartition(" ")[2]) for line in (first, again, prompted)]
    assert seeds[:2] != [1, 1]
    assert seeds[2] == seeds[1]
    assert "chiptune" in prompted
    assert "Your options win" not in run["summaries"][2]
    assert "approach 2" in applied
    assert applied.partition(", seed")[0] == run["second take"].partition(", seed")[0]
