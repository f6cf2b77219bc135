"""The installed action, with the real helper and server."""

from copy import deepcopy
from pathlib import Path

import pytest

from vbgm.hosts.install.reaper import ACTION, SELF_TEST, install

from .checks import assert_notes_on_picture, cue_of, job_of
from .project import Marker, Source, Tempo, Track

FRAME_SECONDS = 1 / 24


def test_the_music_lands_on_picture_in_one_undo_step(reaper, action, video):
    project = reaper.project
    project.content.tempos += [Tempo(0, 90, 3, 4), Tempo(12, 150)]
    project.add_item(video, 4, at=10.3, offset=1, rate=1.25)
    project.add_item(Source("WAVE", "dialogue.wav", 4), 4, at=10.3)
    name = 'Zoë\'s "100%s" $HOME \\ ]]'
    project.content.markers += [
        Marker(2, "before"),
        Marker(10.5, "a region", region=True, end_seconds=12),
        Marker(13, name),
        Marker(20, "after"),
    ]
    before = deepcopy(project.content)
    reaper.typed = {"Genre": "Rock", "Instruments": "drums, bass piano", "Seed": "7"}
    reaper.run(action)

    assert reaper.alerts == []
    cue = cue_of(reaper)
    assert (cue.sheet.genre, cue.brief.seed, cue.rhythm.duration_seconds) == ("rock", 7, 4)
    assert cue.rhythm.hard_cut_seconds == pytest.approx([0.8, 2], abs=FRAME_SECONDS)
    assert [(hit.seconds, hit.name) for hit in cue.brief.hits] == [(pytest.approx(2.7), name)]
    assert name in reaper.console[-1]
    assert any("%" in status for status in reaper.statuses)

    stem = Path(video.path).stem
    _, *parts, audio = ours = project.content.tracks[2:]
    names = [f"vbgm: {stem} (seed 7)", "Drums", "Bass", "Piano", "Rendered audio"]
    assert [track.name for track in ours] == names
    assert [track.values["I_FOLDERDEPTH"] for track in ours] == [1, 0, 0, 0, -1]
    assert [track.items[0].take.name for track in parts] == names[1:4]
    assert [t.items[0].take.events[0].message[1] for t in parts] == [
        t.program for t in cue.score.tracks
    ]
    wav = project.folder / "vbgm" / f"{stem}.wav"
    assert audio.items[0].take.source == Source("WAVE", str(wav), pytest.approx(4))
    assert_notes_on_picture(project.content, parts, wav.with_suffix(".mid"), 10.3)
    assert project.content.tracks[:2] == before.tracks
    assert (project.content.tempos, project.content.markers) == (before.tempos, before.markers)
    assert not list(reaper.resources.rglob("job-*"))

    project.content.edit_tempo(None, Tempo(5, 61))
    assert_notes_on_picture(project.content, parts, wav.with_suffix(".mid"), 10.3)
    for item in (track.items[0] for track in (*parts, audio)):
        assert (item.values["D_POSITION"], item.values["D_LENGTH"]) == (10.3, 4)

    assert len(project.undo_steps) == 1
    project.undo()
    assert project.content == before


def test_the_nes_model_writes_a_loop_on_tracks_named_for_its_voices(reaper, action, video):
    reaper.project.add_item(video, 4)
    reaper.typed = {"Model": "NES", "Genre": "Shooters", "Instruments": "p1 tr", "Loop": "yes"}
    reaper.run(action)
    assert reaper.alerts == []
    assert (cue_of(reaper).sheet.genre, cue_of(reaper).brief.loop) == ("shooters", True)
    assert [track.name for track in reaper.project.content.tracks[2:4]] == ["TR", "P1"]


def test_a_looped_item_is_scored_on_every_pass(reaper, action, video):
    reaper.project.add_item(video, 5, offset=3, rate=2)
    reaper.run(action)
    cuts = cue_of(reaper).rhythm.hard_cut_seconds
    assert cuts == pytest.approx([0.25, 1.5, 2.5, 3.25, 4.5], abs=FRAME_SECONDS)


@pytest.mark.parametrize(
    ("section", "placing", "expected"),
    [
        (None, {"seconds": 6.004}, [(0, 6.004)]),
        (None, {"seconds": 8, "loop": False}, [(0, 6), (7, 2)]),
        (None, {"seconds": 3, "offset": -1}, [(5, 1), (0, 2)]),
        (None, {"seconds": 3, "offset": -1, "loop": False}, [(7, 1), (0, 2)]),
        (None, {"seconds": 2, "offset": 13}, [(1, 2)]),
        ((1, 2), {"seconds": 4, "offset": 0.5}, [(1.5, 1.5), (1, 2), (1, 0.5)]),
        ((1, 2), {"seconds": 3, "loop": False}, [(1, 2), (7, 1)]),
    ],
)
def test_the_job_holds_what_the_item_shows(reaper, action, video, section, placing, expected):
    """A segment that starts at 7 s, past the file's end, shows nothing."""
    source = Source("SECTION", "", section[1], video, section[0]) if section else video
    reaper.project.add_item(source, **placing)
    job = job_of(reaper, action)
    assert job["video"] == video.path
    assert [(each["source_start_seconds"], each["seconds"]) for each in job["segments"]] == expected


def test_options_are_remembered(reaper, action, video):
    reaper.project.add_item(video, 6)
    typed = {"Mood": "calm", "Instruments": "bass, piano", "Intensity": "0,8", "Key": "F#m"}
    reaper.typed = typed | {"Sync control": "1", "Tempo": "96", "Duck for speech": "No"}
    brief = job_of(reaper, action)["options"]
    assert brief == {
        "mood": "calm",
        "instruments": "bass, piano",
        "intensity": 0.8,
        "control": 1,
        "key": "F#m",
        "tempo": "96",
        "duck": False,
    }
    reaper.end_script()
    first, reaper.typed = reaper.dialog | reaper.typed | {"More options": "yes"}, {}
    assert job_of(reaper, action)["options"] == brief
    assert reaper.dialog == first


def test_the_tempo_map_is_written_without_moving_anything(reaper, action, video):
    project, content = reaper.project, reaper.project.content
    content.tempos += [Tempo(0, 100, 4, 4), Tempo(5, 80), Tempo(14, 140), Tempo(20, 70, 3, 4)]
    content.tempos[0].pattern, content.tempos[-1].pattern = "ACBC", "ABA"
    project.add_item(video, 6, at=3.3)
    project.add_item(Source("WAVE", "later.wav", 2), 2, at=15).values["C_BEATATTACHMODE"] = 1
    project.add_item(Source("MIDI", seconds=4), 2, at=1, selected=False)
    content.tracks[1].envelope_seconds = content.master.envelope_seconds = [4, 16]
    content.markers += [Marker(6.1, "hit"), Marker(11, "verse", True, 17, 2), Marker(12, "")]
    before = deepcopy(content)
    reaper.typed = {"Write tempo map": "yes", "Instruments": "drums bass", "Seed": "1"}
    reaper.run(action)

    assert reaper.alerts == []
    assert (content.master, content.tracks[:3]) == (before.master, before.tracks)
    assert content.markers == before.markers
    tempo_map = cue_of(reaper).sheet.tempo_map
    first_bar, _ = content.bar_at(3.3)
    for index, bar in enumerate(tempo_map.bars):
        seconds = 3.3 + tempo_map.bar_seconds[index] + 1e-6
        assert content.bar_at(seconds) == pytest.approx((first_bar + index, 0), abs=1e-4)
        assert content.tempo_at(seconds) == (*bar.metre, bar.bpm)
    for seconds in (0, 3.29, 9.31, 13.99, 14, 19.99, 20):
        assert content.tempo_at(seconds) == before.tempo_at(seconds)
    assert [content.metre_marker_at(at).pattern for at in (3.2, 9.4, 20)] == ["ACBC", "ACBC", "ABA"]
    (midi,) = project.folder.rglob("*.mid")
    assert_notes_on_picture(content, content.tracks[4:6], midi, 3.3)
    project.undo()
    assert (project.content, project.undo_steps) == (before, [])


def test_a_second_take_replaces_the_tempo_map_and_leaves_the_first_take(reaper, action, video):
    content = reaper.project.content
    reaper.project.add_item(video, 3)
    reaper.typed = {"Write tempo map": "yes", "Tempo": "90"}
    reaper.run(action)
    first_take = deepcopy(content.tracks)
    reaper.typed = {"Tempo": "140"}
    reaper.run(action)
    assert reaper.alerts == []
    assert content.tracks[: len(first_take)] == first_take
    assert content.tracks[-1].items[0].take.source.path.endswith(".take2.wav")
    assert {round(tempo.bpm) for tempo in content.tempos[:-1]} == {140}
    assert content.tempo_at(3) == (4, 4, 120)


@pytest.mark.parametrize("obstacle", ["MIDI items", "gradual tempo", "Update REAPER"])
def test_a_tempo_map_that_could_do_harm_is_left_out(reaper, action, video, obstacle):
    content = reaper.project.content
    reaper.project.add_item(video, 2)
    if obstacle == "MIDI items":
        reaper.project.add_item(Source("MIDI", seconds=4), 2, at=30, selected=False)
    elif obstacle == "gradual tempo":
        content.tempos += [Tempo(0, 100, ramps=True), Tempo(8, 120)]
    else:
        reaper.lacks.add("GetSetTempoTimeSigMarkerFlag")
    tempos = deepcopy(content.tempos)
    reaper.typed = {"Write tempo map": "y"}
    reaper.run(action)
    (alert,) = reaper.alerts
    assert obstacle in alert
    assert (content.tempos, content.tracks[-1].name) == (tempos, "Rendered audio")


def test_the_music_follows_a_moved_item_and_waits_for_its_project(reaper, action, video):
    project = reaper.project
    item = project.add_item(video, 2, at=1)
    reaper.start(action)
    reaper.cycle()
    item.values["D_POSITION"] = 40
    reaper.new_tab()
    reaper.project.content.tracks.append(Track("Another song"))
    reaper.run_until(lambda: "project tab" in "".join(reaper.statuses))
    assert reaper.project.content.tracks == [Track("Another song")]
    reaper.project = project
    reaper.finish()
    assert {item.values["D_POSITION"] for item in project.content.items} == {40}
    assert project.content.tracks[-1].name == "Rendered audio"


def test_with_no_address_the_local_server_is_used(reaper, tmp_path, server, video):
    install(tmp_path, None)
    reaper.environment["VBGM_PORT"] = server.address.rpartition(":")[2]
    reaper.project.add_item(video, 2)
    reaper.run(tmp_path / ACTION)
    assert (reaper.alerts, len(reaper.project.undo_steps)) == ([], 1)


def test_the_self_test_passes_and_leaves_the_users_project_alone(reaper, action, video):
    project = reaper.project
    project.add_item(video, 6)
    before = deepcopy(project.content)
    reaper.run(action.with_name(SELF_TEST))
    assert [line[:4] for line in reaper.console if line[:4] in ("PASS", "FAIL")] == ["PASS"] * 19
    assert reaper.alerts == ["The self-test passed. Close its project tab without saving."]
    assert project.content == before


def test_the_self_test_notices_a_reaper_that_behaves_otherwise(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.calls["SetProjectMarkerByIndex2"] = lambda *arguments: False
    reaper.run(action.with_name(SELF_TEST))
    assert "FAIL  the marker has not moved\n" in reaper.console
    assert "failed" in reaper.alerts[0]
