"""What the sidebar draws in real Blender."""

import pytest

from vbgm.cue.options import OPTIONS


@pytest.fixture(scope="module")
def run(blender, server):
    result = blender("sidebar", server.address)
    assert result["errors"] == [None] * 3
    return result


def test_the_first_view_is_short(run):
    assert run["new"]["Background Music"] == [
        *("vbgm.score", "vbgm.new_take", "vbgm.redo_range", "scope", "prompt", "model", "genre"),
        *("mood", "intensity", "control", "seed", "loop", "stems"),
        *("Instruments: Auto", "instruments"),
    ]


def test_every_option_of_the_music_is_somewhere_once(run):
    drawn = [name for panel in run["new"].values() for name in panel]
    from_the_edit = {"hit", "hits", "scene", "start_timecode", "audio_track", "replace_audio"}
    from_the_edit.add("markers")
    for name in {option.name for option in OPTIONS if option.field} - from_the_edit:
        assert drawn.count("sound_piano" if name == "sound" else name) == 1, name


def test_it_shows_the_notice_scenes_and_locks(run):
    drawn = run["scored"]
    notice = "The music no longer matches the edit (markers)"
    assert {"vbgm.refit", notice, "game_genre", "voices"} <= set(drawn["Background Music"])
    assert drawn["Scenes"].count("vbgm.edit_scene") == 2
    assert any(line.startswith("Frames 1 to") for line in drawn["Locks"])


def test_no_two_choices_are_saved_as_the_same_number(run):
    assert all(len(set(numbers)) == len(numbers) for numbers in run["numbers"].values())
