import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlparse

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from browsers import PHONE, served
from exporting.audition.browser import AUDIBLE, FRAME
from footage import edit, write_video
from listening import level_db, read_sound
from processes import wait_until
from vbgm.cli.main import main
from vbgm.cue.analysis import Speech
from vbgm.cue.files import cue_to_json, read_cue
from vbgm.exporting.audition import commands


def heard_sound(page):
    return read_sound(Path(unquote(urlparse(page.heard()[0]).path)))


def test_switching_takes_keeps_the_place_and_the_sync(page, audition, cues, video):
    audition(*cues)
    page.open(video.with_name("audition.html"))
    page.press(Keys.SPACE)
    page.until("picture.currentTime > 1")
    sources = []
    for key in ("2", Keys.DOWN, "1"):
        _, before, _ = page.heard()
        page.press(key)
        assert page.heard()[1] > before - FRAME
        page.until(f"{AUDIBLE}[0].currentTime > {before + 0.5}")
        # A busy machine can stall either for a moment; the page has to bring them back.
        wait_until(lambda: abs(page.heard()[2]) < FRAME, 30)
        assert page("!picture.paused && picture.webkitDecodedFrameCount > 0")
        sources.append(page.heard()[0])
    assert len(set(sources)) == 3

    page.press(Keys.HOME)
    page.until("picture.currentTime > 0.3 && !picture.paused")
    page("picture.currentTime += 0.15")
    page.until("picture.playbackRate < 1")
    wait_until(lambda: abs(page.heard()[2]) < FRAME / 2, 30)
    assert page("!picture.paused")
    page.press(Keys.RIGHT, Keys.RIGHT)
    page.until("play.textContent == 'Play' && picture.currentTime > 9.9")


def test_in_firefox_the_picture_stays_within_a_frame_of_the_sound(
    firefox_page, audition, cues, video
):
    page = firefox_page
    audition(*cues[:2])
    page.open(video.with_name("audition.html"))
    # Firefox tells the time in steps of about a frame, so this is the mean of a second's readings.
    page(f"""window.gaps = [], setInterval(() => {{
        const [sound] = {AUDIBLE};
        if (sound.paused || picture.paused || picture.seeking) gaps = [];
        else gaps = [...gaps, Math.abs(picture.currentTime - sound.currentTime)].slice(-60);
    }}, 17)""")
    in_step = f"gaps.length == 60 && gaps.reduce((sum, gap) => sum + gap) / 60 < {FRAME}"
    # It loops, so that a busy machine has as long as it needs.
    page("setLoop(0, 9.5)")
    page.press(Keys.SPACE)
    wait_until(lambda: page(in_step))
    page.press("2")
    page("gaps = [], picture.currentTime += 0.2")
    wait_until(lambda: page(in_step))
    assert page.heard()[0].endswith("take2.wav")
    assert page("picture.getVideoPlaybackQuality().totalVideoFrames > 0")


def test_the_keys_reach_hits_frames_the_sound_and_a_loop(page, audition, cues, video):
    audition(*cues)
    page.open(video.with_name("audition.html"), width=360)
    assert page.fits_its_width()
    page.press("]", "i", "]", ".", ".", ",")
    assert page.heard()[1:] == pytest.approx((4 + FRAME, 0), abs=0.003)
    assert not page("picture.muted")
    page.press("o", "m", Keys.SPACE)
    assert page("picture.muted")
    page.until("picture.currentTime > 3")
    page.until("picture.currentTime < 3 && !picture.paused")


def test_names_stay_text_and_the_commands_run(page, audition, cues, video):
    audition(*cues)
    page.open(video.with_name("audition.html"))
    assert not page.all("img")
    assert page.text(".mark span") == "</script><b>Door</b>"
    lane = page.all(".lane")[1]
    drag = ActionChains(page.browser).move_to_element(lane).click_and_hold()
    drag.move_by_offset(60, 0).release().perform()
    assert page.text("#name") == f"{video.stem}.take2"
    assert "seed 1" in page.text("#headline")
    assert len(page.all(".chosen .scene")) == len(read_cue(cues[1]).sheet.scenes)
    use, _, revise = page.commands()
    assert "--bars" in revise
    assert (main(use), main([*revise, "--formats", "mid"])) == (0, 0)
    assert video.with_name(f"{video.stem}.take2.scored.mp4").exists()


def test_a_picture_that_browsers_cannot_play_is_copied_and_a_lost_file_is_named(
    page, audition, cues, tmp_path
):
    frames = edit(10, size=(64, 36))
    prores = write_video(tmp_path / "a.mov", frames, codec="prores_ks", pixels="yuv422p10le")
    audition(*cues, "--video", prores, "-o", tmp_path / "out")
    (tmp_path / "out/audition.media/take3.wav").unlink()
    page.open(tmp_path / "out/audition.html")
    page.press(Keys.SPACE)
    page.until("picture.currentTime > 0.3 && picture.videoWidth == 64")
    assert "take3.wav" in page.text("#problem")


def test_a_picture_that_is_out_of_step_changes_speed_at_most_once_a_second(
    page, audition, cues, video
):
    audition(cues[0])
    page.open(video.with_name("audition.html"))
    page.press(Keys.SPACE)
    page.until("picture.currentTime > 0.3")
    page("window.changes = [], picture.onratechange = (event) => changes.push(event.timeStamp)")
    page("picture.currentTime += 0.2")
    page.until("changes.length > 1")
    assert min(later - earlier for earlier, later in pairwise(page("changes"))) > 500


def test_from_a_server_with_no_ranges_it_goes_on_from_a_pause_and_seeks(
    page, audition, cues, video
):
    audition(*cues[:2])
    with served(video.parent) as address:
        page.open(f"{address}/audition.html")
        page.press(Keys.SPACE)
        page.until("picture.currentTime > 0.5")
        page.press(Keys.SPACE)
        paused = page("player.time")
        for keys, place in (((), paused), ((Keys.RIGHT, "2"), paused + 5), ((Keys.HOME, "]"), 2)):
            page.press(*keys)
            page.until("player.media.every((each) => !each.seeking)")
            assert page.heard()[1:] == pytest.approx((place, 0), abs=FRAME)
        page.press(Keys.SPACE)
        page.until(f"picture.currentTime > 2.3 && {AUDIBLE}[0].currentTime > 2.3")
        assert page("[picture, ...player.sounds].every((each) => !each.paused)")
        assert page("problem.hidden && byId('written-over').hidden")


@pytest.mark.parametrize("replaced", [False, True])
def test_the_picture_gets_the_mix_that_was_heard_under_the_takes_own_number(
    page, audition, cues, video, replaced
):
    cue = read_cue(cues[1])
    talk = replace(cue.rhythm, speech=(Speech(2, 7, -30),))
    brief = cue.brief.with_given(replace_audio=replaced)
    cues[1].write_bytes(cue_to_json(replace(cue, rhythm=talk, brief=brief)))
    video.with_name(f"{video.stem}.take2.scored.mp4").write_text("as vbgm score left it")
    audition(cues[1])
    page.open(video.with_name("audition.html"))
    assert page("picture.muted") == replaced
    music_db = {}
    for _ in range(2):
        muted, music, before = page("picture.muted"), heard_sound(page), {*video.parent.rglob("*")}
        assert main(page.commands()[0]) == 0
        (scored,) = {*video.parent.rglob("*.mp4")} - before
        assert scored.name == f"{video.stem}.take2.scored.mp4"
        heard = music if muted else music + read_sound(video)[:, :480_000] * 2**0.5
        assert level_db(read_sound(scored)[:, :480_000] - heard) < level_db(heard) - 18
        music_db[muted] = level_db(music, 3, 6) - level_db(music, 0, 1)
        page.press("m")
    # With no speech to be heard, the music no longer dips.
    assert music_db[True] > music_db[False] + 3


def test_compose_it_again_gives_other_notes(page, audition, cues, video):
    audition(cues[0])
    page.open(video.with_name("audition.html"))
    assert main([*page.commands()[2], "--formats", "mid"]) == 0
    assert (
        read_cue(video.with_name(f"{video.stem}.take4.cue.json")).score != read_cue(cues[0]).score
    )


@pytest.mark.parametrize("width", [PHONE, 1280])
def test_long_names_show_whole(page, audition, cues, video, width):
    name = "Harbour_documentary_episode_03_picture_lock_v12_FINAL_graded" * 2
    for take in ("", ".take2"):
        shutil.copy(cues[0], video.with_name(f"{name}{take}.cue.json"))
        shutil.copy(video.with_suffix(".wav"), video.with_name(f"{name}{take}.wav"))
    audition(*video.parent.glob(f"{name}*.json"))
    page.open(video.with_name("audition.html"), width)
    assert page.all(".take b")[1].text == f"{name}.take2"
    label = "document.querySelectorAll('.take b')[1]"
    assert page(f"{label}.scrollWidth <= {label}.clientWidth")
    assert page.fits_its_width()


@pytest.mark.parametrize("seconds", ["4", "12"])
def test_a_take_of_another_length_leaves_the_others_their_picture(
    page, audition, cues, video, seconds, capsys
):
    other = video.with_name("advert.cue.json")
    assert main(["revise", str(cues[0]), "--duration", seconds, "--formats", "mid"]) == 0
    video.with_name(f"{video.stem}.take4.cue.json").rename(other)
    assert audition(other, cues[0]) == 0
    assert f"advert lasts {seconds}.00 s, so it plays without" in capsys.readouterr().out
    page.open(video.with_name("audition.html"))
    assert f"lasts {seconds} s" in page("byId('screen').dataset.note")
    assert not page.in_view("#picture")
    assert page("picture.muted")
    assert not [command for command in page.commands() if "--video" in command]
    assert heard_sound(page).shape[1] >= int(seconds) * 48_000
    page.press("2", Keys.SPACE)
    page.until("picture.currentTime > 0.3 && !picture.muted")
    assert page.in_view("#picture")
    assert str(video) in page.commands()[0]


@pytest.mark.parametrize("how", ["forced", "deleted"])
def test_the_page_notices_a_take_that_was_written_over_and_still_plays_the_old_one(
    page, audition, cues, video, how
):
    audition(*cues[:2])
    page.open(video.with_name("audition.html"))
    before = heard_sound(page)
    assert not page.in_view("#written-over")
    if how == "deleted":
        cues[0].unlink()
        video.with_suffix(".wav").unlink()
    options = ["--seed", "9", "--formats", "wav", *["--force"] * (how == "forced")]
    assert main(["score", str(video), "-o", str(video.parent), *options]) == 0
    assert not np.allclose(read_sound(video.with_suffix(".wav")), before, atol=0.01)
    # The user either comes back to the page, or opens it again.
    page("dispatchEvent(new Event('focus'))" if how == "forced" else "location.reload()")
    wait_until(lambda: page.in_view("#written-over"), 30)
    assert page.commands() == []
    assert np.array_equal(heard_sound(page), before)
    page.press("2")
    assert page.commands()
    assert not page.in_view("#written-over")


def test_a_tap_on_another_take_keeps_the_place_and_a_second_tap_moves_it(
    page, audition, cues, video
):
    audition(*cues[:2])
    page.open(video.with_name("audition.html"), PHONE)
    page.press("]", "i", "]", "o")
    for place, looping in ((4, True), (5, False)):
        page.click(".lane", 1)
        assert page.text("#name").endswith(".take2")
        assert page.heard()[1] == pytest.approx(place, abs=0.05)
        assert page.text("#loop-text").startswith("Looping") == looping


def test_on_windows_the_user_chooses_the_shell_where_the_two_differ(
    page, audition, cues, video, monkeypatch
):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="win32"))
    audition(cues[0])
    page.open(video.with_name("audition.html"))
    assert page.text("code").startswith('vbgm export "/')
    Select(page.all("#shell")[0]).select_by_visible_text("PowerShell")
    assert page.text("code").startswith("vbgm export '/")


def test_the_videos_own_sound_is_at_each_takes_level(page, audition, cues, video):
    for level in ("-20", "6", "mute"):
        assert main(["revise", str(cues[0]), "--level", f"video={level}", "--formats", "mid"]) == 0
    assert audition(*sorted(video.parent.glob("*.take[456].cue.json"))) == 0
    page.open(video.with_name("audition.html"))
    music = "Math.max(...player.sounds.map((sound) => sound.volume))"
    for key, balance in zip("123", (0.1, 2, 0), strict=True):
        page.press(key)
        assert page(f"picture.volume / {music}") == pytest.approx(balance, rel=0.01)
