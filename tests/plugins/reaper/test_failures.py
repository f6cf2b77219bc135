"""Whatever goes wrong, the user is told what to do and the project stays as it was."""

import sys
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from processes import free_port, running_server, wait_until
from vbgm.hosts.install.reaper import ACTION, install

from .checks import message_after, message_from
from .project import Item, Source, Track


def test_nothing_selected(reaper, action, video):
    reaper.project.add_item(video, 6, selected=False)
    assert "Select a video item" in message_from(reaper, action)


def test_sound_a_video_processor_and_an_empty_item_are_not_videos(reaper, action):
    for source in (Source("WAVE", "a.wav", 6), Source("VIDEOEFFECT"), Source("VIDEO")):
        reaper.project.add_item(source, 6)
    reaper.project.content.tracks.append(Track(items=[Item(values={"B_UISEL": 1})]))
    assert "Select a video item" in message_from(reaper, action)


def test_two_videos_selected(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.project.add_item(video, 6, at=6)
    assert "Select one" in message_from(reaper, action)


def test_missing_media(reaper, action, video):
    reaper.project.add_item(video, 6)
    Path(video.path).unlink()
    assert message_from(reaper, action).startswith(f"{video.path} is missing. Relink")


def test_offline_media(reaper, action, video):
    reaper.project.add_item(replace(video, seconds=0), 6)
    assert "Bring it online" in message_from(reaper, action)


def test_a_damaged_file(reaper, action, video):
    reaper.project.add_item(video, 6)
    Path(video.path).write_bytes(bytes(1000))
    assert f"{video.path} is not a video" in message_from(reaper, action)


@pytest.mark.parametrize("reverse", [True, False])
def test_a_reversed_or_stretched_item(reaper, action, video, reverse):
    item = reaper.project.add_item(Source("SECTION", "", 6, video, reverse=reverse), 6)
    item.take.stretch_markers = 0 if reverse else 2
    assert "Render it to a video" in message_from(reaper, action)


@pytest.mark.parametrize(
    ("field", "text", "advice"),
    [
        ("Intensity", "loud", "Intensity must be a number"),
        ("Gain", "1e999", "Gain must be a number"),
        ("Tempo", "1e999", "tempo must be from 40 to 240"),
        ("Seed", "-1", "Seed must be a whole number"),
        ("Seed", "4294967296", "Seed must be a whole number"),
        ("Write tempo map", "100%s", 'yes or no, not "100%s"'),
        ("Sync control", "2", "control must be from 0 to 1"),
        ("Genre", 'pol"ka', "choose from"),
    ],
)
def test_a_wrong_option(reaper, action, video, field, text, advice):
    reaper.project.add_item(video, 6)
    reaper.typed = {field: text}
    assert advice in message_from(reaper, action)


def test_cancelling_the_dialog_does_nothing(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.typed = None
    reaper.run(action)
    assert (reaper.alerts, reaper.processes, reaper.kept) == ([], [], {})


def test_an_absent_server(reaper, tmp_path, video):
    address = f"127.0.0.1:{free_port()}"
    install(tmp_path, address)
    reaper.project.add_item(video, 6)
    assert f"server at {address}; start vbgm-server" in message_from(reaper, tmp_path / ACTION)


def test_a_server_that_dies_at_work(reaper, tmp_path, video):
    reaper.project.add_item(video, 600)
    with running_server(tmp_path) as server:
        install(tmp_path, server.address)
        reaper.start(tmp_path / ACTION)
        reaper.run_until(lambda: "Composing" in "".join(reaper.statuses))
    assert "start vbgm-server" in message_after(reaper, reaper.finish)


def test_a_helper_that_dies(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.start(action)
    reaper.cycle()
    reaper.quit()
    reaper.cycle(seconds=8 * 3600)
    assert reaper.deferred, "a computer that slept is no reason to give up"
    assert "does not answer" in message_after(reaper, lambda: [reaper.cycle(1) for _ in range(70)])


def test_a_python_that_has_gone(reaper, tmp_path, video, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone" / "python"))
    install(tmp_path, None)
    reaper.project.add_item(video, 6)
    assert "vbgm install reaper" in message_from(reaper, tmp_path / ACTION)


def test_a_resource_folder_that_no_command_can_name(reaper, action, video):
    reaper.resources = reaper.folder / 'the "good" one'
    reaper.project.add_item(video, 6)
    assert "without quotation marks" in message_from(reaper, action)


def test_ending_the_script_stops_the_helper(reaper, action, video):
    reaper.project.add_item(video, 600)
    before = deepcopy(reaper.project.content)
    reaper.start(action)
    reaper.run_until(lambda: reaper.statuses)
    reaper.end_script()
    wait_until(lambda: reaper.processes[0].poll() is not None)
    assert not list(reaper.folder.rglob("*.wav"))
    assert (reaper.project.content, reaper.alerts) == (before, [])


@pytest.mark.parametrize("change", ["trim", "delete", "close"])
def test_an_item_that_changes_meanwhile_gets_no_music(reaper, action, video, change):
    item = reaper.project.add_item(video, 2)
    reaper.start(action)
    reaper.cycle()
    if change == "trim":
        item.take.values["D_STARTOFFS"] = 1
    elif change == "delete":
        reaper.project.content.tracks.clear()
    else:
        reaper.projects.clear()
        reaper.new_tab()
    message = message_after(reaper, reaper.finish)
    (wav,) = reaper.folder.rglob("*.wav")
    assert message.endswith(str(wav))


def test_a_failure_halfway_through_inserting_is_undone(reaper, action, video):
    def fail(track):
        raise MemoryError("no room")

    reaper.project.add_item(video, 2, at=1)
    reaper.typed = {"Write tempo map": "yes"}
    reaper.calls["AddMediaItemToTrack"] = fail
    assert "no room" in message_from(reaper, action)
