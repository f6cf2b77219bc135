"""What is kept on disk, and opening it again."""

import json
import shutil
from pathlib import Path

import pytest

import vbgm
from footage import edit, write_video
from studios import running_studio
from vbgm.studio.project import Projects
from vbgm.support.errors import InputError

STORED = Path(__file__).parents[1] / "stored" / "history1.json"


@pytest.fixture(scope="module")
def left(tmp_path_factory, clip):
    """The folder of a studio that was killed, and its last state."""
    folder = tmp_path_factory.mktemp("left")
    with running_studio(folder) as studio:
        studio.create(clip, genre="pop", mood="happy")
        studio.change(level="bass=-3")
        studio.mark(2, starred=True)
        return folder, studio.state["project"]


@pytest.fixture
def copy(left, tmp_path):
    return shutil.copytree(left[0] / "clip.studio", tmp_path / "clip.studio")


def history_in(project):
    return Projects(project.parent).at(project).history


def test_all_is_there_after_the_studio_is_killed(left):
    folder, project = left
    with running_studio(folder) as studio:
        assert studio.state["project"] == project
        assert studio.take()["levels"]["bass"]["gain_db"] == -3
        assert len(list(folder.glob(".vbgm-*"))) == 1
        studio.process.terminate()
        assert studio.process.wait(60) == 0
    assert [path.name for path in folder.iterdir()] == ["clip.studio"]


def test_a_project_can_be_moved_and_renamed(copy, tmp_path):
    copy.rename(tmp_path / "Advert.studio")
    with running_studio(tmp_path) as studio:
        assert not studio.change(bars="1")
        assert (studio.current, studio.state["project"]["name"]) == (5, "Advert")
        assert not studio.job("export", options={"formats": "video"})


def test_a_take_is_an_ordinary_cue_and_a_commands_revision_joins_the_history(copy):
    vbgm.revise(copy / "clip.take4.cue.json", key="D", output=copy, formats="mid")
    (copy / "clip.take6.cue.json").touch()
    (copy / "clip.take3.cue.json").unlink()
    history = history_in(copy)
    assert [entry.number for entry in history.entries] == [1, 2, 4, 5]
    assert "D major" in history.entry(5).facts
    assert (history.approaches, history.entry(5).picture) == ((1, 2), history.picture)


@pytest.mark.parametrize("damage", ["", "[]", '{"format_version": 1}', "\0" * 100])
def test_the_takes_outlive_a_damaged_history(copy, damage):
    (copy / "history.json").write_text(damage)
    assert [entry.number for entry in history_in(copy).entries] == [1, 2, 3, 4]
    assert (copy / "history.damaged").read_text() == damage


def test_a_newer_history_is_left_alone(copy):
    (copy / "history.json").write_text(newer := json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="newer vbgm"):
        history_in(copy)
    assert (copy / "history.json").read_text() == newer


def test_a_stored_history_opens_whole(copy):
    shutil.copy(STORED, copy / "history.json")
    history = history_in(copy)
    assert (history.current, history.approaches) == (4, (1, 2, 3))
    assert (history.entry(2).starred, history.entry(4).parent) == (True, 1)
    assert history.entry(4).picture.paths == ("sources/clip/clip.mp4",)


def test_two_studios_on_one_folder_lose_none_of_each_others_takes(copy, tmp_path):
    with running_studio(tmp_path) as one, running_studio(tmp_path) as other:
        for studio, key in ((one, "D"), (other, "E"), (one, "F")):
            assert not studio.change(key=key)
        assert [take["parent"] for take in other.state["project"]["takes"][4:]] == [4, 5, 6]


def test_a_file_is_opened_where_it_is_and_its_new_version_can_be_refitted(tmp_path):
    video = write_video(tmp_path / "cut.take2.mp4", edit(6, [2, 3.5]))
    with running_studio(tmp_path, video.name) as studio:
        assert len(studio.idle()["project"]["takes"]) == 3
    write_video(video, edit(8, [2, 3.5]))
    with running_studio(tmp_path, video) as studio:
        assert len(studio.state["projects"]) == 1
        assert studio.take()["media"]["trouble"] == "changed"
        assert not studio.job("change", refit=True)
        assert (studio.take()["seconds"], studio.take()["media"]["trouble"]) == (8, "")
        video.unlink()
        assert studio.take()["media"]["trouble"] == "missing"
        assert not studio.job("export", options={"formats": "wav"})
    assert not list(tmp_path.rglob("*.mp4"))


def test_a_cue_of_an_earlier_run_opens_with_its_video(clip, tmp_path):
    video = shutil.copy(clip, tmp_path)
    cue = vbgm.score(video, genre="pop", mood="calm", formats="mid", output=tmp_path)
    with running_studio(tmp_path, "clip.cue.json") as studio:
        assert studio.take()["given"]["seed"] == str(cue.brief.seed)
        assert studio.idle()["media"]["1"]["picture"]


def test_a_project_from_elsewhere_is_not_taken_for_one_of_the_same_name(copy, tmp_path):
    backup = shutil.copytree(copy, tmp_path / "backup" / copy.name)
    with running_studio(tmp_path, backup) as studio:
        assert not studio.change(key="D")
    assert [len(history_in(each).entries) for each in (copy, backup)] == [4, 5]


def test_a_duplicate_of_a_cue_file_takes_no_takes_place(copy, tmp_path):
    duplicate = shutil.copy(copy / "clip.take3.cue.json", copy / "clip.take3 copy.cue.json")
    assert Projects(tmp_path).at(copy).cue_path(1).name == "clip.cue.json"
    with running_studio(tmp_path, duplicate) as studio:
        assert studio.state["project"]["name"] == "clip.take3 copy"


def test_a_commands_revision_joins_the_history_of_a_studio_that_is_running(copy, tmp_path):
    with running_studio(tmp_path) as studio:
        vbgm.revise(copy / "clip.take4.cue.json", key="D", output=copy, formats="mid")
        assert not studio.change(key="E")
        assert [take["number"] for take in studio.state["project"]["takes"]] == [1, 2, 3, 4, 5, 6]


def test_a_video_that_is_found_again_goes_back_to_all_of_its_takes(clip, tmp_path):
    video = Path(shutil.copy(clip, tmp_path))
    with running_studio(tmp_path, video) as studio:
        studio.idle()
        moved = video.rename(tmp_path / "moved.mp4")
        assert studio.take(2)["media"]["trouble"] == "missing"
        assert not studio.job("change", picture=studio.drop(moved))
        assert [studio.take(number)["media"]["trouble"] for number in (1, 2, 3, 4)] == [""] * 4
