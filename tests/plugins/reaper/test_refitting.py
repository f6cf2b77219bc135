"""The action "Revise score" follows a video that has been cut, replaced or moved."""

import shutil
from pathlib import Path

import pytest

from footage import edit, write_video

from .checks import job_of
from .project import Event, Marker, Source
from .session import CUTS, SECONDS, START, same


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


def test_a_video_that_was_exported_again_under_its_name_is_a_recut(session, tmp_path):
    source = session.video.take.source
    source.path = shutil.copy(source.path, tmp_path)
    assert "video" not in job_of(session.reaper, session.script)
    session.reaper.end_script()
    write_video(Path(source.path), edit(SECONDS, [5]))
    assert job_of(session.reaper, session.script)["video"] == source.path
