"""The action "Revise score", on a take that the user has worked on."""

import shutil
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from footage import edit, write_video
from processes import wait_until
from vbgm.cue.files import read_cue
from vbgm.hosts.reaper import ACTION, REVISE, install

from .checks import assert_notes_on_picture, job_of, message_after, message_from
from .project import Event, Marker, Note, Source, Take, Tempo, Track
from .standin import Reaper

START, SECONDS, CUTS = 10.3, 20, [4, 8, 12, 16]
ODD_PITCH = 103


@pytest.fixture(scope="module")
def scored(tmp_path_factory, server):
    """A project with one take, and the scripts that made it."""
    folder = tmp_path_factory.mktemp("scored")
    install(folder, server.address)
    path = write_video(folder / """the "edit" 100%'s `é`.mp4""", edit(SECONDS, CUTS))
    reaper = Reaper(folder)
    reaper.project.content.tempos.append(Tempo(0, 97, 4, 4))
    reaper.project.add_item(Source("VIDEO", str(path), SECONDS), SECONDS, at=START)
    reaper.typed = {"Genre": "pop", "Instruments": "drums bass piano", "Seed": "2"}
    reaper.run(folder / ACTION)
    assert reaper.alerts == []
    return reaper.project.content, folder


class Session:
    def __init__(self, reaper, content, folder):
        self.reaper, self.project, self.script = reaper, reaper.project, folder / REVISE
        self.project.content = deepcopy(content)
        self.video, reaper.typed = self.content.items[0], {"Seed": "9"}

    @property
    def content(self):
        return self.project.content

    def track(self, name):
        return next(track for track in self.content.tracks if track.name.startswith(name))

    def take(self, name):
        return self.track(name).items[-1].take

    def wav(self):
        return Path(self.take("Rendered audio").source.path)

    def cue(self):
        return read_cue(self.wav().with_suffix(".cue.json"))

    def select(self, *names, seconds=None):
        for track in self.content.tracks:
            track.selected = track.name.startswith(names)
        self.project.time_selection = tuple(START + each for each in seconds or (0, 0))

    def pulses(self, name, seconds):
        return round(self.content.pulses_in(self.take(name), START + seconds))

    def add_note(self, name, seconds, **more):
        channel = self.take(name).notes[0].channel
        note = Note(
            self.pulses(name, seconds), self.pulses(name, seconds + 0.2), channel, ODD_PITCH, 77
        )
        self.take(name).notes.append(note._replace(**more))

    def notes(self, name, first=-1, last=99):
        """Each one's pitch, onset on the picture as it first was, and velocity."""
        found = (
            (note.pitch, self.content.seconds_in(item.take, note.start) - START, note.velocity)
            for item in self.track(name).items
            for note in item.take.notes
        )
        return sorted(note for note in found if first <= note[1] < last)

    def odd_onsets(self, name):
        return [seconds for pitch, seconds, _ in self.notes(name) if pitch == ODD_PITCH]

    def lane(self, name, number):
        take = self.take(name)
        return [
            (self.content.seconds_in(take, pulses) - START, message[2], flags)
            for pulses, message, flags in take.events
            if message[0] >> 4 == 0xB and message[1] == number
        ]

    def revise(self, **typed):
        self.reaper.typed = {name.replace("_", " "): text for name, text in typed.items()}
        # A seed beside a lock would ask for a new take.
        if "Selection" not in typed:
            self.reaper.typed["Seed"] = str(10 + len(self.reaper.processes))
        self.reaper.run(self.script)
        assert self.reaper.alerts == []
        return self.reaper.console[-1]

    def assert_items_hold_the_cue(self, start=START):
        tracks = [self.track(name) for name in ("Drums", "Bass", "Piano")]
        assert_notes_on_picture(self.content, tracks, self.wav().with_suffix(".mid"), start)
        end = start + self.cue().rhythm.duration_seconds
        for track in (*tracks, self.track("Rendered audio")):
            assert [item.span for item in track.items] == [pytest.approx((start, end))]


@pytest.fixture
def session(reaper, scored):
    return Session(reaper, *scored)


def same(notes):
    return [pytest.approx(note, abs=0.002) for note in notes]


def test_it_redoes_the_time_selection_on_the_selected_part_in_one_undo_step(session):
    bars = session.cue().sheet.tempo_map.played_seconds
    bass, audio = session.track("Bass"), session.track("Rendered audio").items[0]
    bass.effects, bass.name, bass.envelope_seconds = ["ReaSynth", "ReaEQ"], "Bass (mine)", [12]
    bass.items[0].values |= {"D_VOL": 0.5, "I_CUSTOMCOLOR": 77}
    audio.values |= {"D_VOL": 0.3, "B_MUTE": 1, "D_FADEINLEN": 2}
    session.select("Bass", seconds=(bars[2], bars[5]))
    before, old_wav = deepcopy(session.content), session.wav()
    head, middle, tail = (
        session.notes("Bass", *span)
        for span in ((-1, bars[2] - 0.05), (bars[2], bars[5] - 0.05), (bars[5], 99))
    )
    session.revise()

    assert session.reaper.titles[0].startswith("Revise score: bass from 0:1")
    assert session.notes("Bass", -1, bars[2] - 0.05) == same(head)
    assert session.notes("Bass", bars[2], bars[5] - 0.05) != same(middle)
    assert session.notes("Bass", bars[5]) == same(tail)
    session.assert_items_hold_the_cue()
    assert (session.wav() != old_wav, old_wav.exists(), session.cue().brief.locks) == (
        True,
        True,
        (),
    )
    for now, then in zip(session.content.tracks, before.tracks, strict=True):
        assert replace(now, items=[], stored={}) == replace(then, items=[], stored={})
        assert [item.values for item in now.items] == [item.values for item in then.items]
        replaced = [item.guid for item in now.items] != [item.guid for item in then.items]
        assert replaced == (now is bass)
    assert [name for name, _ in session.project.undo_steps] == ["Revise score"]
    session.project.undo()
    assert session.content == before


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


@pytest.mark.parametrize("change", ["trim", "ripple", "ripple, untrimmed", "new file"])
def test_it_refits_to_a_changed_video_and_edits_follow_their_shots(session, tmp_path, change):
    session.add_note("Piano", 14.123)
    session.take("Piano").events.append(Event(session.pulses("Piano", 14), b"\xb1\x01\x20"))
    old, frames = session.cue(), list(edit(SECONDS, CUTS))
    session.select("Piano")
    if change == "trim":
        session.video.values["D_LENGTH"] -= 1.5
        session.video.take.values["D_STARTOFFS"] = 1.5
    elif change == "new file":
        path = write_video(tmp_path / "cut 2.mp4", frames[:108] + frames[144:])
        session.video.values["B_UISEL"] = 0
        session.project.add_item(Source("VIDEO", str(path), 18.5), 18.5, at=START)
    else:
        session.content.ripple_delete(START + 4.5, START + 6, trim=change == "ripple")
    session.revise()

    assert "refit to" in session.reaper.titles[0]
    cue = session.cue()
    assert cue.rhythm.duration_seconds == pytest.approx(18.5)
    session.assert_items_hold_the_cue()
    assert [lock.parts for lock in cue.brief.locks] == [("piano",)]
    assert session.odd_onsets("Piano") == [pytest.approx(12.623, abs=0.005)]
    assert session.lane("Piano", 1) == [pytest.approx((12.5, 0x20, 0), abs=0.005)]
    assert session.take("Piano").events[0].message[0] == 0xC1
    pitches = [[note.pitch for note in each.score.tracks[1].notes[-8:]] for each in (old, cue)]
    assert pitches[0] == pitches[1]
    assert "video" not in job_of(session.reaper, session.script)


def test_a_refit_a_new_marker_and_a_redo_go_together(session):
    session.video.values["D_LENGTH"] = 18
    session.content.markers.append(Marker(START + 9.9, "door"))
    session.select("Bass", seconds=(1, 3))
    bass, piano = session.notes("Bass", 0, 3), session.notes("Piano", 0, 3)
    session.revise(Write_tempo_map="yes")
    assert [hit.name for hit in session.cue().brief.hits] == ["door"]
    assert session.notes("Bass", 0, 3) != same(bass)
    assert session.notes("Piano", 0, 3) == same(piano)
    session.assert_items_hold_the_cue()
    assert len(list(session.project.folder.rglob("*.cue.json"))) == 1


def test_a_new_region_and_options_for_a_time_selection_both_last(session):
    session.content.markers.append(Marker(START + 8, "scene: sad", True, START + 16))
    opening = session.notes("Piano", 0, 3)
    session.revise()
    assert session.notes("Piano", 0, 3) == same(opening)
    session.select(seconds=(12.2, 15.8))
    session.revise(Mood="epic")
    session.select()
    notes = session.notes("Piano")
    session.revise(Gain="-2")
    assert session.notes("Piano") == same(notes)
    cue = session.cue()
    moods = [
        s.mood for at in (9, 14) for s in cue.sheet.scenes if s.start_seconds <= at < s.end_seconds
    ]
    assert (moods, cue.brief.mood, cue.brief.gain_db) == (["sad", "epic"], None, -2)
    session.assert_items_hold_the_cue()


def test_a_selected_midi_item_becomes_the_tune_only_when_asked(session):
    tune = session.project.add_item(Source("MIDI", seconds=8), 4, loop=False).take
    tune.notes = [Note(720 * n, 720 * n + 700, 0, 60 + 2 * (n % 3), 90) for n in range(6)]
    session.track("Piano").items[0].values["B_UISEL"] = 1
    session.revise()
    assert session.cue().brief.tune is None
    session.revise(Tune_from_MIDI_item="yes")
    assert [note.pitch for note in session.cue().brief.tune.notes] == [60, 62, 64] * 2


def test_the_music_and_its_tempo_map_go_to_a_video_that_has_moved(session):
    session.revise(Write_tempo_map="yes")
    notes = session.notes("Bass")
    session.video.values["D_POSITION"] = START + 30
    session.content.split(session.video, START + 35).values["B_UISEL"] = 0
    assert "Nothing was composed again" in session.revise()
    assert session.reaper.titles[-1] == "Revise score"
    session.assert_items_hold_the_cue(START + 30)
    assert session.notes("Bass") == same([(p, at + 30, v) for p, at, v in notes])
    bpm = session.cue().sheet.tempo_map.bars[0].bpm
    tempos = [session.content.tempo_at(START + seconds)[2] for seconds in (0.01, 25, 30.01, 51)]
    assert tempos == [97, 97, bpm, 97]


def test_a_part_that_is_added_gets_a_track_and_one_that_is_dropped_keeps_its_own(session):
    session.track("Drums").effects = ["A sampler"]
    session.content.tracks.remove(session.track("Bass"))
    session.revise(Instruments="bass piano strings")
    folder, *tracks = session.content.tracks[1:]
    assert [(track.name, len(track.items)) for track in tracks] == [
        ("Drums", 0),
        ("Piano", 1),
        ("Strings", 1),
        ("Rendered audio", 1),
    ]
    assert all(session.content.parent_of(track) is folder for track in tracks)
    session.revise(Instruments="drums bass piano strings")
    assert (session.track("Drums").effects, len(session.content.tracks)) == (["A sampler"], 6)
    assert session.notes("Drums")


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
    assert [(item is worked_on, item.values["B_MUTE"]) for item in piano] == [(True, 1), (False, 0)]
    session.select()
    session.revise()
    assert session.cue().brief.locks == ()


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


def test_a_video_that_was_exported_again_under_its_name_is_a_recut(session, tmp_path):
    source = session.video.take.source
    source.path = shutil.copy(source.path, tmp_path)
    assert "video" not in job_of(session.reaper, session.script)
    session.reaper.end_script()
    write_video(Path(source.path), edit(SECONDS, [5]))
    assert job_of(session.reaper, session.script)["video"] == source.path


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
