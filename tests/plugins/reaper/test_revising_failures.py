"""A revision that fails, is cancelled or is overtaken by an edit changes nothing."""

import shutil
from copy import deepcopy

import pytest

from processes import wait_until

from .checks import job_of, message_after, message_from
from .session import SECONDS


def test_a_project_that_has_moved_finds_its_cue_in_the_media_folder(session, scored):
    (cue,) = scored[1].rglob("*.cue.json")
    moved = session.project.folder / "vbgm" / cue.name
    hidden = cue.rename(cue.with_suffix(".hidden"))
    try:
        assert f"Put it at {moved}" in message_from(session.reaper, session.script)
        moved.parent.mkdir(parents=True)
        shutil.copy(hidden, moved)
        job = job_of(session.reaper, session.script)
    finally:
        hidden.rename(cue)
    assert job["cue"] == str(moved)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("no take", 'Run "Score selected video" first'),
        ("no video", "Select the video to fit it to"),
        ("range", "no music in that range"),
        ("action", "one of redo/lock/unlock/ignore"),
        ("whole cue", "set the Selection to ignore"),
        ("note", "Piano has a note outside the music"),
        ("halfway", "no room"),
    ],
)
def test_a_failure_leaves_the_project_as_it_was(session, fault, advice):
    def fail(*arguments):
        raise MemoryError("no room")

    reaper = session.reaper
    session.select("Bass", seconds=(50, 60) if fault == "range" else (2, 6))
    reaper.typed = {"action": {"Selection": "again"}, "whole cue": {"Metre": "3/4"}}.get(fault, {})
    if fault == "no take":
        del session.content.tracks[1:]
    elif fault == "no video":
        del session.content.tracks[0]
    elif fault == "note":
        session.track("Piano").items[0].values["D_LENGTH"] += 2
        session.add_note("Piano", SECONDS + 1)
    elif fault == "halfway":
        reaper.typed, reaper.calls["PCM_Source_Destroy"] = {"Write tempo map": "yes"}, fail
    assert advice in message_from(reaper, session.script)


@pytest.mark.parametrize("change", ["note", "video"])
def test_what_is_edited_meanwhile_is_not_lost(session, change):
    session.select("Bass")
    session.reaper.start(session.script)
    session.reaper.cycle()
    if change == "note":
        session.add_note("Bass", 3)
    else:
        session.video.values["D_POSITION"] += 1
    assert "changed or removed meanwhile" in message_after(session.reaper, session.reaper.finish)


def test_a_cancel_in_the_dialog_or_at_work_changes_nothing(session):
    reaper = session.reaper
    session.select("vbgm")
    before, reaper.typed = deepcopy(session.content), None
    reaper.run(session.script)
    assert reaper.processes == []
    reaper.typed = {}
    reaper.start(session.script)
    reaper.run_until(lambda: reaper.statuses)
    reaper.end_script()
    wait_until(lambda: reaper.processes[0].poll() is not None)
    assert (session.content, session.project.undo_steps, reaper.alerts) == (before, [], [])
    assert not list(reaper.folder.rglob("*.wav"))
