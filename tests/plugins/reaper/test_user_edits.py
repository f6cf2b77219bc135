"""The action "Revise score" keeps what the user has done to a take's notes, items and tracks."""

from copy import deepcopy

import pytest

from vbgm.hosts.install.reaper import REVISE

from .checks import message_from
from .project import Event, Marker, Source, Take, Track
from .session import ODD_PITCH, START, same


def test_edits_are_kept_through_new_takes_until_they_are_unlocked(session):
    session.add_note("Piano", 6.123)
    gone = session.take("Bass").notes.pop(0)
    drums = session.notes("Drums")
    session.select("vbgm")
    assert "Took and locked your piano" in session.revise()
    assert session.notes("Drums") != same(drums)
    session.assert_items_hold_the_cue()
    assert "Took and locked" not in session.revise()
    assert session.odd_onsets("Piano") == [pytest.approx(6.123, abs=0.002)]
    assert gone not in session.take("Bass").notes

    session.select("Piano", seconds=(6.1, 6.2))
    session.project.undo_steps.clear()
    assert "Selection set to unlock" in message_from(session.reaper, session.script)
    session.reaper.alerts.clear()
    session.revise(Selection="unlock")
    session.revise()
    assert session.odd_onsets("Piano") == []


def test_controllers_channels_and_muted_notes_are_kept_too(session):
    piano, bass = session.take("Piano"), session.take("Bass")
    curve = b"\xff\x0fCCBZ \0\0\0\0\x3f"
    at = session.pulses("Piano", 5)
    piano.events += [Event(at, b"\xb1\x01\x20", 0x50), Event(at, curve), Event(at, b"\xff\x01hi")]
    piano.events = [
        e._replace(message=b"\xb1\x07\x11") if e.message[1] == 7 else e for e in piano.events
    ]
    session.add_note("Piano", 3, muted=True)
    bass.events = [event for event in bass.events if event.message[0] >> 4 != 0xC]
    bass.notes = [note._replace(channel=5) for note in bass.notes]
    session.add_note("Bass", 9, channel=12)
    session.select("vbgm")
    session.revise()

    assert session.take("Piano") is not piano
    assert session.lane("Piano", 1) == same([(5, 0x20, 0x50)])
    assert session.lane("Piano", 7) == same([(0, 0x11, 0)])
    messages = [event.message for event in session.take("Piano").events]
    assert messages[messages.index(b"\xb1\x01\x20") + 1] == curve
    assert b"\xff\x01hi" in messages
    assert [note.pitch for note in session.take("Piano").notes if note.muted] == [ODD_PITCH]
    bass = session.take("Bass")
    assert {(n.channel, n.pitch == ODD_PITCH) for n in bass.notes} == {(5, False), (12, True)}
    assert {event.message[0] for event in bass.events} == {0xB5}
    assert [lock.parts for lock in session.cue().brief.locks] == [("bass",)]


def test_with_nothing_selected_only_the_audio_follows_the_edits(session):
    session.add_note("Piano", 6.123)
    session.content.split(session.track("Bass").items[0], START + 7.07)
    parts = deepcopy([item.take for item in session.content.items[1:-1]])
    session.revise()
    assert [item.take for item in session.content.items[1:-1]] == parts
    assert [lock.parts for lock in session.cue().brief.locks] == [("piano",)]
    assert ODD_PITCH in [note.pitch for note in session.cue().score.tracks[2].notes]


def test_items_that_were_moved_glued_or_given_effects(session):
    mine = Track("My sampler", session.track("Bass").items, effects=["Sampler"])
    session.track("Bass").items = []
    session.content.tracks.insert(1, mine)
    session.track("Drums").items[0].stored = {}
    far = deepcopy(session.track("Drums").items[0])
    far.values["D_POSITION"] = 100
    session.track("Drums").items.append(far)
    worked_on = session.track("Piano").items[0]
    worked_on.take.effects, worked_on.other_takes = ["Arpeggiator"], [Take(Source("MIDI"))]
    notes = session.notes("My sampler")
    session.select("vbgm")
    session.reaper.run(session.script)

    assert session.reaper.alerts.pop().startswith("1 of the old items had other takes")
    assert (len(mine.items), session.track("Bass").items) == (1, [])
    assert session.notes("My sampler") != same(notes)
    assert [item is far for item in session.track("Drums").items] == [True, False]
    piano = session.track("Piano").items
    assert [(item is worked_on, item.values["B_MUTE_ACTUAL"]) for item in piano] == [
        (True, 1),
        (False, 0),
    ]
    session.select()
    session.revise()
    assert session.cue().brief.locks == ()


def test_soloing_an_item_to_listen_to_it_takes_no_notes_away_and_mutes_nothing(session):
    session.content.split(session.track("Bass").items[0], START + 7.07)
    for item in session.content.items:
        item.values["C_MUTE_SOLO"] = 1
    session.track("Bass").items[0].values["C_MUTE_SOLO"] = -1
    before = session.cue().score
    session.revise()
    assert (session.cue().score, session.cue().brief.locks) == (before, ())
    session.select("Piano")
    session.revise()
    (piano,) = session.track("Piano").items
    assert (piano.values["B_MUTE_ACTUAL"], piano.values["C_MUTE_SOLO"]) == (0, 1)


def test_a_lane_that_does_not_play_is_left_alone(session):
    bass = session.track("Bass")
    idle, bass.values["I_FREEMODE"] = deepcopy(bass.items[0]), 2
    idle.take.notes = [note._replace(pitch=ODD_PITCH) for note in idle.take.notes]
    bass.items[0].values |= {"C_LANEPLAYS": 1, "I_FIXEDLANE": 1}
    bass.items.insert(0, idle)
    before = deepcopy(idle)
    session.select("Bass")
    session.revise()
    assert (bass.items[0], bass.items[1].values["I_FIXEDLANE"]) == (before, 1)
    assert session.cue().brief.locks == ()


def test_a_duplicated_folder_is_another_take(session):
    copies = deepcopy(session.content.tracks[1:])
    for number, track in enumerate(copies):
        track.guid = f"{{copy {number}}}"
    session.content.tracks += copies
    assert "2 takes could be meant" in message_from(session.reaper, session.script)
    session.reaper.alerts.clear()
    copies[2].selected = True
    first = deepcopy(session.content.tracks[:6])
    session.revise()
    assert session.content.tracks[:6] == first
    assert copies[2].items[0].take.notes != first[3].items[0].take.notes


@pytest.mark.parametrize(
    "typed",
    [
        {"Model": "nes", "Loop": "yes"},
        {"Genre": "jazz", "Start": "0.8", "End": "0:09"},
        {"Genre": "cinematic", "Metre": "6/8", "Write tempo map": "yes"},
    ],
)
def test_a_take_that_nobody_touched_comes_back_as_it_is(reaper, action, video, typed):
    reaper.project.add_item(video, 10, at=1 / 3)
    reaper.project.content.markers.append(Marker(5, "door"))
    reaper.typed = typed | {"Seed": "4"}
    reaper.run(action)
    takes = deepcopy([item.take for item in reaper.project.content.items[:-1]])
    reaper.typed = {}
    reaper.run(action.with_name(REVISE))
    assert reaper.alerts == []
    assert "Nothing was composed again" in reaper.console[-1]
    assert "locked" not in reaper.console[-1]
    assert [item.take for item in reaper.project.content.items[:-1]] == takes
