"""What the tests ask of a project, and of the files that an action wrote."""

import json
from copy import deepcopy

import mido
import pytest

from vbgm.cue.files import read_cue


def cue_of(reaper):
    """The cue of the project's only take, which was scored without a message."""
    assert reaper.alerts == []
    (path,) = (reaper.project.folder / "vbgm").glob("*.cue.json")
    return read_cue(path)


def job_of(reaper, action):
    """The job that the action hands to the helper."""
    reaper.calls["ExecProcess"] = lambda command, timeout: ""
    reaper.start(action)
    reaper.cycle()
    (path,) = reaper.resources.rglob("job.json")
    return json.loads(path.read_bytes())


def message_after(reaper, finish):
    """The one message shown by the time `finish` returns, having checked that nothing changed."""
    project = reaper.project
    before = deepcopy(project.content)
    finish()
    assert (project.content, project.undo_steps) == (before, [])
    assert not list(reaper.resources.rglob("job-*"))
    (alert,) = reaper.alerts
    return alert


def message_from(reaper, script):
    return message_after(reaper, lambda: reaper.run(script))


def messages_in_file(path, *kinds):
    """Each channel's messages of some kinds, with their seconds, as another reader sees them."""
    now, found = 0, {}
    for message in mido.MidiFile(path, charset="utf-8"):
        now += message.time
        if message.type in kinds:
            found.setdefault(message.channel, []).append((now, message))
    return found


def assert_notes_on_picture(content, tracks, midi_path, start_seconds):
    expected = messages_in_file(midi_path, "note_on")
    assert expected
    for track in tracks:
        take = track.items[0].take
        channel = take.events[0].message[0] & 15
        inserted = sorted(
            (n.pitch, content.seconds_in(take, n.start) - start_seconds, n.velocity, n.channel)
            for n in take.notes
        )
        written = sorted((m.note, at, m.velocity, channel) for at, m in expected.pop(channel, []))
        assert inserted == [pytest.approx(note, abs=0.001) for note in written]
    assert not expected
