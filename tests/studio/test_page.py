"""Doing the job on the studio's page, in real Chromium."""

import shutil
from pathlib import Path

import pytest
import soundfile
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

import vbgm
from footage import edit, write_video
from processes import wait_until
from studio.browser import FRAME, opened
from studios import CUTS, SECONDS, running_studio
from vbgm.cue.files import read_cue

HOSTILE = "<img src=x onerror=\"window.hacked=1\"> & 'é'"


def test_a_whole_job_from_the_drop_to_the_export(page, film, tmp_path):
    other = vbgm.export(vbgm.score(duration=20, seed=1), formats="mid", output=tmp_path)
    (work := tmp_path / "work").mkdir()
    with running_studio(work) as studio:
        page.open(studio.address)
        assert "token" not in page.browser.current_url
        page.click("#prompt")
        page.type("#prompt", "happy rock")
        page.drop(film)
        wait_until(lambda: page("player.playing && player.time > 0.5 && !picture.paused"))
        page.settled()
        assert len([card for card in page.all(".card") if card.is_enabled()]) == 3
        assert not any(each.is_displayed() for each in page.all("#timeline, #options, #history"))
        page.click(".card", 1)
        page.until("band.heard?.endsWith('/2')")
        page.click(".card", 0)
        page.click("#play")
        page.click("#unfold")

        page.drag("#scene-lane", 9.05, 14.05)
        (scene,) = page.made(page.press, "calm, no drums", Keys.ENTER).brief.scenes
        assert (scene.start_seconds, scene.end_seconds, scene.mood) == (*CUTS[1:], "calm")
        (scene,) = page.made(page.drag, "#scene-lane", 13.95, 16).brief.scenes
        assert (scene.start_seconds, scene.end_seconds) == pytest.approx((9, 16), abs=FRAME)
        page.made(page.drag, "#hit-lane", 6, 6)
        (hit,) = page.made(page.drag, "#hit-lane", 6, 7).brief.hits
        assert hit.seconds == pytest.approx(7, abs=FRAME)

        edges = page("session.take.barEdges")
        page.drag("#bar-lane", edges[0] + 0.3, edges[1] + 0.3)
        chorded = page.made(page.type, "#bar-chords", "Am F", Keys.ENTER)
        assert page("session.take.chords.slice(0, 2)") == ["Am", "F"]
        redone = page.made(page.click, "#redo-bars")
        assert redone.score != chorded.score
        assert page.made(page.click, "#lock-bars").brief.locks[0].end_seconds == edges[2]
        page.drag("#bar-lane", 17, 17)
        assert len(page.made(page.type, "#bar-words", "softer", Keys.ENTER).brief.scenes) == 2
        page.click("#deselect")

        sounds = Select(page.all("[data-part=bass] select")[0])
        assert page.made(sounds.select_by_value, "sub-bass").brief.sound_of("bass") == "sub-bass"
        muted = page.made(page.click, "[data-part=drums] .mute")
        assert [str(level) for level in muted.brief.levels] == ["drums muted"]
        assert page.made(page.drop, other[".mid"]).brief.tune
        page.click("#undo")
        page.until("session.entry.title == 'Mute drums'")
        page.click("#history-fold summary")
        page.click("#history .star", 1)
        page.until("session.entry.starred")

        frames = list(edit(SECONDS, CUTS))
        page.drop(write_video(tmp_path / "film 2.mp4", frames[: 14 * 24] + frames[16 * 24 :]))
        page.until("document.querySelector('#cut-dialog').open")
        final = page.made(page.click, "#cut-dialog .main")
        assert (final.rhythm.duration_seconds, final.brief.levels) == (18, muted.brief.levels)
        page.until("picture.duration == 18")

        page.click("#show-export")
        assert "Muted: drums" in page.text("#export-note")
        page.click("[value=stems]")
        page.click("#export")
        wait_until(lambda: page.all("#exports a[download='film.scored.mp4']"))
        link = page.all("#exports a[download='film.wav']")[0].get_dom_attribute("href")
        (folder,) = work.glob("film.studio/exports/*")
        assert studio.request("GET", link).body == (folder / "film.wav").read_bytes()
        assert read_cue(folder / "film.cue.json") == final
        assert not soundfile.read(folder / "film.stem-drums.wav")[0].any()

        page.press("n", Keys.ESCAPE)
        assert not page.all("dialog[open]")
        assert page.cue() == final

        takes = page("session.project")
        page.browser.refresh()
        page.name_modules()
        assert page("session.project") == takes
        studio.process.kill()
        page.until("!document.querySelector('#offline').hidden")
    with running_studio(work) as studio:
        page.open(studio.address)
        page.settled()
        assert page("session.project") == takes
        assert page("session.take.number") == takes["current"]


def test_it_works_from_the_keyboard(page, studio, film):
    opened(page, studio, film)
    page.press("]", ".", ".")
    assert page("picture.currentTime") == pytest.approx(4 + 2 * FRAME, abs=0.003)
    assert page.made(page.press, "h").brief.hits[0].seconds == pytest.approx(4 + 2 * FRAME)
    assert not page.made(page.press, Keys.DELETE).brief.hits
    page.press("]", "s")
    assert page.made(page.press, "sad", Keys.ENTER).brief.scenes[0].start_seconds == 9
    page.press(Keys.ESCAPE, Keys.HOME, "b")
    page.chord(Keys.SHIFT, Keys.LEFT)
    assert page.made(page.press, "l").brief.locks
    assert page("session.entry.title") == "Lock bars 1\u20133"
    page.chord(Keys.CONTROL, "z")
    page.until("!session.take.locks.length")
    page.chord(Keys.CONTROL, "y")
    page.until("session.take.locks.length")
    fader = "[data-part=bass] [type=range]"
    assert page.made(page.type, fader, Keys.LEFT * 4).brief.levels[0].gain_db < 0
    page.until("session.take.levels.bass.gain_db == -2")
    page.press(Keys.ESCAPE, "e", Keys.ENTER)
    wait_until(lambda: page.all("#exports a"))


def test_a_failure_is_shown_and_the_users_words_stay(page, studio, film):
    opened(page, studio, film)
    page.press("s", "blorp", Keys.ENTER)
    page.until("document.querySelector('.failed')")
    assert "blorp" in page.text(".failed p").partition("Not done")[2]
    assert page.all("#scene-words")[0].get_property("value") == "blorp"
    assert page("session.project.takes.length") == 3
    page.click(".failed button")
    page.until("!document.querySelector('.failed')")


def test_options_that_are_set_first_and_later_reach_the_cue(page, studio, film):
    page.open(f"{studio.address}#new")
    page.click("#options-fold summary")
    Select(page.all("#option-model")[0]).select_by_value("nes")
    page.type("#option-key", "F#m", Keys.ENTER)
    page.type("#file-input", str(film))
    page.settled()
    assert (page.cue().score.for_chip, str(page.cue().sheet.key)) == (True, "F# minor")
    assert page.made(page.type, "#option-tempo", "100", Keys.ENTER).brief.tempo_bpm == 100
    assert page.made(page.click, "#option-tempo + button").brief.tempo_bpm is None
    page.made(page.type, "#option-duration", "8", Keys.ENTER)
    assert "8 s of music alone" in page.text("#no-picture")


def test_names_and_prompts_stay_text(page, studio, film, tmp_path):
    name = HOSTILE.replace('"', "`").replace("<", "%3C").replace(">", "#")
    studio.create(Path(shutil.copy(film, tmp_path / f"{name}.mp4")), prompt=f"happy {HOSTILE}")
    hit = {"seconds": 5, "kind": "accent", "name": HOSTILE}
    studio.job("change", title=HOSTILE, hit={"was": None, "now": hit})
    studio.job("export", options={"formats": "mid"})
    studio.change(key=HOSTILE)
    page.open(f"{studio.address}#{studio.project}")
    page.settled()
    page.press("t")
    page.until("document.querySelector('.hit')")
    assert page.text("#project-name") == name
    assert HOSTILE in page.text("#history")
    assert HOSTILE in page.all("#prompt")[0].get_property("value")
    assert "<img" in page.text("#notices")
    assert studio.request("GET", page.all("#exports a")[0].get_dom_attribute("href")).status == 200
    assert not page("window.hacked || document.querySelector('img[src=x]')")


def test_every_control_has_a_name_and_a_place_on_a_laptops_screen(page, studio, film):
    opened(page, studio, film, instruments="drums,bass,piano,guitar,strings,lead", hit="5")
    metrics = {"width": 1280, "height": 640, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    page.press("b")
    for selector in ("#play", "#redo-bars", "#zoom-fit", "[data-part=lead] .solo", ".card"):
        assert page.in_view(selector), selector
    assert page("picture.clientHeight") > 180
    assert page("document.documentElement.scrollHeight <= innerHeight")
    assert page.fits_its_width()
    page("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    roles = {"button", "slider", "combobox", "textbox", "checkbox", "spinbutton", "link", "image"}
    for keys in ("", "s", Keys.ESCAPE + "e"):
        page.press(keys)
        nodes = page.browser.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
        controls = [n for n in nodes if not n["ignored"] and n["role"]["value"] in roles]
        assert len(controls) > 15
        assert not [node["role"] for node in controls if not node["name"]["value"].strip()]
