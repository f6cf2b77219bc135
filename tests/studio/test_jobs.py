"""The studio's jobs, and the sound that it gives the page."""

import shutil
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

import vbgm
from footage import edit, write_video
from processes import wait_until
from studios import BAND, CUTS, SECONDS, TONE_HZ
from timelines import FILES, clip, read_number, simple_otio
from vbgm.cue.files import read_cue
from vbgm.media.file import MediaFile
from vbgm.media.sound import read_sound


@pytest.fixture
def scored(studio, film):
    studio.create(film, **BAND)
    return studio


def cue_of(studio, number=None):
    project, number = studio.state["project"], number or studio.current
    name = project["name"] + f".take{number}" * (number > 1)
    return read_cue(Path(project["folder"], f"{name}.cue.json"))


def exported(studio, formats):
    assert not studio.job("export", options={"formats": formats})
    return Path(studio.state["project"]["exports"][0]["path"])


def shown_picture(studio, tmp_path):
    studio.take()
    picture = studio.idle()["media"][str(studio.current)]["picture"]
    (path := tmp_path / "shown.mp4").write_bytes(
        studio.request("GET", f"/api/pictures/{picture}").body
    )
    return path


def test_the_first_takes_are_the_three_that_the_command_writes(studio, film, tmp_path):
    project = studio.create(film, seed=5, prompt="for a travel film")["project"]
    vbgm.score(film, seed=5, prompt="for a travel film", takes=3, formats="mid", output=tmp_path)
    assert (project["approaches"], project["current"]) == ([1, 2, 3], 1)
    assert len({take["character"] for take in project["takes"]}) == 3
    for number, name in enumerate(("film", "film.take2", "film.take3"), 1):
        assert cue_of(studio, number) == read_cue(tmp_path / f"{name}.cue.json")


def test_what_is_exported_is_what_was_heard(scored):
    assert not scored.change(level=["drums=9", "piano=mute", "video=-6"])
    lanes, folder = scored.heard(), exported(scored, "wav,video")
    gains = {"drums": 10 ** (9 / 20), "piano": 0}
    names = [part["name"] for part in scored.take()["parts"]]
    music = sum(gains.get(name, 1) * lane for name, lane in zip(names, lanes, strict=False))
    assert np.abs(soundfile.read(next(folder.glob("*.wav")))[0].T - music).max() < 2e-4

    video, samples = MediaFile.at(next(folder.glob("*.mp4"))), music.shape[1]
    (sound,) = read_sound(video, origin_seconds=0, rate=48_000, samples=samples, block=samples)
    tone = np.exp(2j * np.pi * TONE_HZ * np.arange(samples) / 48_000)
    heard, written = (2 * abs(each[0] @ tone) / samples for each in (lanes[-1], sound - music))
    assert (heard, written) == pytest.approx((0.05, 0.025), rel=0.05)


def test_a_mute_needs_no_new_sound(scored):
    scored.change(gain=-12)
    scored.heard()
    before = scored.take()["media"]
    scored.change(level="bass=mute")
    assert scored.take()["media"]["version"] == before["version"]
    assert not scored.take()["media"]["estimated"]


@pytest.mark.parametrize("genre", ["solo-piano", "rock"])
def test_a_take_is_not_too_loud_before_its_loudness_is_known(studio, film, genre):
    studio.create(film, genre=genre, mood="warm", seed=2)
    early = studio.lanes(1, 3)[:-1].sum(axis=0)
    final = studio.heard()[:-1].sum(axis=0)[:, 3 * early.shape[1] : 4 * early.shape[1]]
    assert -7 < 20 * np.log10(early.std() / final.std()) < 2
    assert np.abs(early).max() < 1


def test_a_new_take_has_new_notes_whether_or_not_it_was_ready(scored, folder):
    first = cue_of(scored)
    scored.change()
    scored.mark(1, current=True)
    scored.heard()
    wait_until(lambda: scored.state and list(folder.glob(".vbgm-*/take-*/0/*.cue.json")))
    scored.change()
    scores = [first.score, cue_of(scored, 4).score, cue_of(scored, 5).score]
    assert len(set(scores)) == 3
    assert cue_of(scored, 5).sheet.tempo_map == first.sheet.tempo_map
    assert [take["parent"] for take in scored.state["project"]["takes"][3:]] == [1, 1]


def test_a_prompt_gives_three_approaches_that_keep_the_users_work(studio, film):
    studio.create(film, seed=1)
    studio.job("change", hit={"was": None, "now": {"seconds": 6.5, "kind": "accent", "name": "Go"}})
    studio.change(level="bass=-4")
    assert not studio.job("change", options={"prompt": "sad, no drums"}, approaches=True)
    project = studio.state["project"]
    assert (project["approaches"], project["current"]) == ([6, 7, 8], 6)
    cues = [cue_of(studio, number) for number in project["approaches"]]
    assert len({cue.score for cue in cues}) == 3
    for cue in cues:
        assert (cue.sheet.mood, "drums" in cue.sheet.instruments) == ("sad", False)
        assert (cue.brief.hits[0].name, cue.brief.levels[0].gain_db) == ("Go", -4)


def test_moving_one_scene_leaves_the_others(scored):
    scored.change(scene=["2-6=calm,gain:-3", "12=silent"])
    calm, silent = scored.take()["scenes"]
    assert not scored.job("change", scene={"was": calm, "now": calm | {"start": 4, "end": 9}})
    assert scored.take()["scenes"] == [calm | {"start": 4, "end": 9}, silent]
    assert "not in this take" in scored.job("change", scene={"was": calm, "now": None})
    assert not scored.job("change", scene={"was": silent, "now": None})
    assert len(cue_of(scored).brief.scenes) == 1


def test_a_new_cut_refits_the_music_and_undo_has_the_old_picture(scored, film, tmp_path):
    scored.change(hit="16")
    frames = list(edit(SECONDS, CUTS))
    recut = write_video(tmp_path / "film.mp4", frames[: 4 * 24] + frames[9 * 24 :])
    assert not scored.job("change", picture=scored.drop(recut))
    assert scored.take()["seconds"] == pytest.approx(15)
    assert scored.take()["hits"][0]["seconds"] == pytest.approx(11, abs=0.05)
    assert shown_picture(scored, tmp_path).read_bytes() == recut.read_bytes()
    scored.mark(4, current=True)
    assert shown_picture(scored, tmp_path).read_bytes() == film.read_bytes()


def test_a_tune_a_temp_track_and_a_theme_can_be_dropped_in(scored, tmp_path):
    other = vbgm.score(duration=24, genre="funk", tempo=100, key="D", seed=2)
    files = vbgm.export(other, formats="mid,wav", output=tmp_path)
    for option, suffix in (("tune", ".mid"), ("like", ".wav"), ("theme", ".cue.json")):
        options = {option: {"drop": scored.drop(files[suffix])}}
        assert not scored.job("change", take=1, options=options)
        assert getattr(cue_of(scored).brief, option)
        assert scored.take()["given"][option] is True
    assert not scored.change(theme="auto")
    assert cue_of(scored).brief.theme is None


def test_every_format_can_be_exported(scored):
    scored.change(loop=True)
    formats = scored.ask("GET", "setup")["formats"]
    names = " ".join(path.name for path in exported(scored, formats).iterdir())
    endings = ".mid .wav .png .musicxml .ogg .flac .stem-bass.wav .layers.json .sting.wav"
    for ending in (*endings.split(), ".cuesheet.csv", ".mp4", ".otio", ".xml", ".fcpxml", ".mlt"):
        assert ending in names


def test_a_timeline_plays_from_the_media_that_are_dropped_with_it(studio, media, tmp_path):
    moved = Path("/elsewhere")
    shots = [clip(moved / FILES["a"], 10, 75), clip(moved / FILES["b"], 100, 75)]
    timeline = simple_otio(
        tmp_path / "cut.otio", shots, sounds=[[clip(moved / "voice.wav", 0, 50)]]
    )
    refusal = studio.ask("POST", "projects", {"picture": studio.drop(timeline)})["error"]
    assert refusal.startswith("cut.otio")
    assert "drop them with the timeline" in refusal

    studio.create(
        timeline, *(media / name for name in (FILES["a"], FILES["b"], "voice.wav")), **BAND
    )
    with av.open(shown_picture(studio, tmp_path)) as shown:
        frames = [(round(25 * frame.time), read_number(frame)) for frame in shown.decode(video=0)]
    wanted = [*(("a", n) for n in range(10, 85)), *(("b", n) for n in range(100, 175))]
    assert frames == list(enumerate(wanted))
    own = studio.heard()[-1]
    assert own[:, :96_000].std() > 0.1 > 100 * own[:, 100_000:].std()
    assert (exported(studio, "otio") / "cut.scored.otio").exists()


def test_a_timeline_whose_media_are_gone_plays_its_render(studio, film, tmp_path):
    shots = [clip(Path("/elsewhere/a.mov"), 0, 200), clip(Path("/elsewhere/b.mov"), 0, 200), 100]
    studio.create(simple_otio(tmp_path / "cut.otio", shots), film, **BAND)
    assert shown_picture(studio, tmp_path).read_bytes() == film.read_bytes()
    assert 8 in studio.take()["cuts"]


def test_a_video_that_browsers_cannot_show_is_copied_for_them(studio, tmp_path):
    studio.create(write_video(tmp_path / "a.avi", edit(3), codec="mpeg4"), **BAND)
    with av.open(shown_picture(studio, tmp_path)) as shown:
        assert shown.streams.video[0].codec_context.name == "h264"
        assert sum(1 for _ in shown.decode(video=0)) == 72
    assert not studio.take()["media"]["hasSound"]


def test_a_file_that_is_no_video_is_named_and_leaves_nothing(studio, folder, tmp_path):
    (path := tmp_path / "notes.mp4").write_bytes(b"\0" * 1000)
    refusal = studio.ask("POST", "projects", {"picture": studio.drop(path)})["error"]
    assert refusal.startswith("notes.mp4 is not a video")
    assert not list(folder.rglob("notes*"))


def test_a_change_that_fails_says_why_and_changes_nothing(scored):
    scored.change(lock="1-2")
    before = scored.state["project"]
    assert "locked" in scored.change(bars="1-2")
    assert "Tempo" in scored.change(tempo="fast")
    assert "Loop" in scored.job("export", options={"formats": "layers"})
    assert scored.state["project"] == before


def test_a_cancelled_job_says_so_and_leaves_nothing(studio, folder):
    studio.project = studio.ask("POST", "projects", {"options": {"duration": 3600}})["project"]
    (task,) = studio.state["tasks"]
    studio.ask("DELETE", f"tasks/{task['id']}")
    state = studio.idle()
    assert [notice["failed"] for notice in state["notices"]] == [False]
    assert [path.name for path in Path(state["project"]["folder"]).iterdir()] == ["history.json"]
    assert not studio.job("score", options={"duration": 8})
    assert len(studio.state["project"]["takes"]) == 3
    shutil.rmtree(state["project"]["folder"])
    assert "not in the studio" in studio.ask("GET", f"state?project={studio.project}")["error"]


def test_a_timelines_markers_can_be_chosen_and_its_export_says_what_it_left(
    studio, media, tmp_path
):
    shots, voice = [clip(media / FILES["a"], 0, 150)], [[clip(media / "voice.wav", 0, 50)]]
    timeline = simple_otio(
        tmp_path / "cut.otio", shots, markers=[(50, "gull", "RED")], sounds=voice
    )
    studio.create(timeline, media / FILES["a"], media / "voice.wav", **BAND)
    assert not studio.take()["hits"]
    assert not studio.change(markers="red", level="video=mute")
    assert [hit["name"] for hit in studio.take()["hits"]] == ["gull"]
    exported(studio, "otio")
    (remark,) = studio.state["project"]["exports"][0]["remarks"]
    assert "own tracks are left as they are" in remark


def test_the_row_of_approaches_is_all_from_one_request(studio):
    studio.project = studio.ask("POST", "projects", {"options": {"duration": 180}})["project"]
    wait_until(lambda: studio.current)
    asked = {"title": "Sad", "take": 1, "options": {"prompt": "sad"}, "approaches": True}
    studio.ask("POST", f"projects/{studio.project}/jobs/change", asked)
    project = studio.idle()["project"]
    assert [t["title"] for t in project["takes"] if t["number"] in project["approaches"]] == [
        "Sad"
    ] * 3


def test_a_sound_that_failed_is_not_called_absent_and_can_be_tried_again(studio, film):
    folder = Path(studio.create(film, **BAND)["project"]["folder"])
    # A file in the way of the folder makes the preview fail.
    (folder / "previews").touch()
    media = studio.take()["media"] and studio.idle()["media"]["1"]
    assert (media["hasSound"], media["soundFailed"]) == (True, True)
    (folder / "previews").unlink()
    studio.ask("POST", "pictures", {})
    assert studio.heard()[-1].any()
    assert not studio.take()["media"]["soundFailed"]


def test_new_takes_can_be_asked_for_while_the_next_is_still_being_composed(studio):
    studio.project = studio.ask("POST", "projects", {"options": {"duration": 120}})["project"]
    studio.idle()
    for _ in range(3):
        studio.lanes(studio.current, 0)
        assert not studio.change()
    assert len({cue_of(studio, number).score for number in (1, 4, 5, 6)}) == 4
