"""The studio's page, in real Chromium and Firefox."""

import base64
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import vbgm
from browsers import Page, without_errors
from footage import edit, write_video
from processes import wait_until
from studios import BAND, CUTS, SECONDS, running_studio
from vbgm.cue.files import read_cue

FRAME = 1 / 24
HOSTILE = "<img src=x onerror=\"window.hacked=1\"> & 'é'"


class StudioPage(Page):
    def open(self, address, width=1280):
        """The page's modules are the browser's own, so these names are the page's own objects."""
        self.browser.get("about:blank")
        super().open(address, width)
        self.name_modules()
        # A tab remembers whether an earlier test left the timeline open.
        self("unfold(false)")

    def name_modules(self):
        names = "['session', 'playback', 'timeline/view', 'timeline/timeline']"
        imported = f"Promise.all({names}.map((name) => import(`/web/${{name}}.js`)))"
        self(f"{imported}.then((all) => void Object.assign(window, ...all))")
        self.until("session.state")

    def settled(self):
        wait_until(lambda: self("session.take && !session.state.tasks.length"))

    def made(self, action, *arguments):
        """Do something that makes a take, and return its cue."""
        self.settled()
        last = self("session.project.takes.length")
        action(*arguments)
        wait_until(lambda: self(f"session.take.number > {last}") or self.all(".failed"))
        assert not self.text("#notices")
        self.settled()
        return self.cue()

    def cue(self):
        folder, number = Path(self("session.project.folder")), self("session.take.number")
        return read_cue(folder / f"{folder.stem}{f'.take{number}' * (number > 1)}.cue.json")

    def drag(self, lane, start, end):
        element = self.all(lane)[0]
        x0, x1 = (round(self(f"view.x({at}) - view.width / 2")) for at in (start, end))
        chain = ActionChains(self.browser, 0).move_to_element_with_offset(element, x0, 0)
        chain.click_and_hold().move_to_element_with_offset(element, x1, 0).release().perform()

    def drop(self, path):
        self.browser.execute_script(
            "const dataTransfer = new DataTransfer();"
            "const bytes = Uint8Array.from(atob(arguments[1]), (each) => each.charCodeAt());"
            "dataTransfer.items.add(new File([bytes], arguments[0]));"
            "dispatchEvent(new DragEvent('drop', { dataTransfer }))",
            path.name,
            base64.b64encode(path.read_bytes()).decode(),
        )

    def type(self, selector, *keys):
        self.all(selector)[0].send_keys(*keys)

    def chord(self, modifier, key):
        ActionChains(self.browser).key_down(modifier).send_keys(key).key_up(modifier).perform()

    def sound(self):
        """The last two thirds of a second that reached the speakers, in mono."""
        self("void (window.ear ??= band.output.connect(new AnalyserNode(band.context)))")
        self("ear.fftSize = 32768")
        read = "(ear.getFloatTimeDomainData(window.last = new Float32Array(32768)), [...last])"
        return np.array(self(read))


@pytest.fixture
def page(chromium):
    with without_errors(chromium):
        yield StudioPage(chromium)


def opened(page, studio, film, **options):
    studio.create(film, **BAND | options)
    page.open(f"{studio.address}#{studio.project}")
    page.settled()
    return page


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


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_it_plays_the_exports_samples_with_the_picture_within_a_frame(request, name, studio, film):
    browser = request.getfixturevalue(name)
    with without_errors(browser):
        page = opened(StudioPage(browser), studio, film)
        studio.change(level=["piano=5", "drums=mute", "video=mute"])
        studio.job("export", options={"formats": "wav"})
        wav = Path(studio.state["project"]["exports"][0]["path"]).glob("*.wav")
        export = soundfile.read(next(wav))[0].mean(axis=1)
        # It loops, so that a busy machine has as long as it needs.
        page("player.loop = { start: 0, end: 17 }")
        page.press(Keys.SPACE)

        def is_the_export_across_a_join():
            heard = page.sound()
            if heard.std() < 0.01:
                return False
            fit = np.fft.irfft(np.fft.rfft(export) * np.fft.rfft(heard, len(export)).conj())
            at = int(fit.argmax())
            same = np.abs(np.roll(export, -at)[: len(heard)] - heard).max() < 1e-3
            return same and at // 96_000 < (at + len(heard)) % len(export) // 96_000

        wait_until(is_the_export_across_a_join)
        # Firefox tells the time in steps of about a frame, so this is a second's mean.
        page("""window.gaps = [], setInterval(() => {
            if (band.paused || picture.paused || picture.seeking) gaps = [];
            else gaps = [...gaps, Math.abs(picture.currentTime - band.currentTime)].slice(-60);
        }, 17)""")
        in_step = f"gaps.length == 60 && gaps.reduce((sum, gap) => sum + gap) / 60 < {FRAME}"
        wait_until(lambda: page(in_step))
        page.press(Keys.UP, Keys.DOWN, Keys.RIGHT)
        page("gaps = [], picture.currentTime += 0.2")
        wait_until(lambda: page(in_step))
        assert page("picture.muted && picture.getVideoPlaybackQuality().totalVideoFrames > 0")


def test_a_mute_and_a_comparison_are_heard_with_no_word_from_the_server(page, studio, film):
    opened(page, studio, film, instruments="piano")
    page.press("t", "2")
    wait_until(lambda: page("[1, 2].every((take) => session.state.media[take]?.exact)"))
    page("player.loop = { start: 0, end: 1.5 }, player.seek(0)")
    for take in "121":
        page.press(take)
        wait_until(lambda take=take: page(f"band.heard?.endsWith('/{take}')"))
    page("void (window.fetch = () => new Promise(() => {}))")
    page.press("a")
    page.until("band.heard?.endsWith('/2') && player.playing")
    wait_until(lambda: page.sound().std() > 0.01)
    page.click("[data-part=piano] .mute")
    page.click("[data-part=video] .mute")
    wait_until(lambda: np.abs(page.sound()).max() < 1e-6)
    page.click("[data-part=video] .mute")
    wait_until(lambda: page.sound().std() == pytest.approx(0.05 / 2**0.5, rel=0.05))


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


def test_quick_changes_add_up_and_a_second_tab_follows(page, studio, film):
    opened(page, studio, film)
    first = page.browser.current_window_handle
    page.press("t")
    page(
        "['drums', 'bass'].forEach((p) => document.querySelector(`[data-part=${p}] .mute`).click())"
    )
    page.until("session.take.levels.drums.mute && session.take.levels.bass.mute")
    page.browser.switch_to.new_window("tab")
    page.open(studio.address.partition("?")[0])
    page.until("session.take?.number == 5")
    page.made(page.click, "#new-take")
    page.browser.close()
    page.browser.switch_to.window(first)
    page.until("session.take.number == 6")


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


def test_a_long_take_can_be_zoomed_to_a_frame_and_played_from_its_middle(page, studio):
    options = {"duration": 900, "model": "nes"}
    studio.project = studio.ask("POST", "projects", {"options": options})["project"]
    page.open(f"{studio.address}#{studio.project}")
    wait_until(lambda: page("session.take"), 300)
    page.press("t")
    page.drag("#ruler-lane", 600, 600)
    page.press("+" * 12)
    assert page("view.span") < 3
    assert page("view.start") < page("player.time") < page("view.end")
    start = page("view.start")
    page("player.play()")
    wait_until(lambda: page("view.start") > start + 1 and page.sound().any())
    page.press("0")
    assert page("view.span") == 900


def held(page):
    """From now on the page's changes wait on their way, as for a slow job, until `release()`."""
    page("""void (window.fetch = ((real, gate) => async (path, init) => {
        if (path.includes('/jobs/change')) await gate;
        return real(path, init);
    })(fetch.bind(window), new Promise((open) => (window.release = open))))""")


def test_what_is_done_behind_a_slow_change_is_shown_and_then_done_in_order(page, studio, film):
    opened(page, studio, film, hit="5")
    page.press("t")
    page.until("document.querySelector('.hit')")
    held(page)
    page.drag("#hit-lane", 5, 7)
    page.drag("#hit-lane", 7, 11)
    page.click("[data-part=piano] .mute")
    page.chord(Keys.CONTROL, "z")
    page.click("[data-part=drums] .mute")
    page.click("#tasks [aria-label='Cancel: Mute drums']")
    page.type("[data-part=bass] [type=range]", Keys.LEFT * 2)
    page.click("#show-export")
    page.click("#export")
    assert page.text("#tasks").count("Waiting") == 5
    leaving = "new Event('beforeunload', { cancelable: true })"
    assert not page(f"dispatchEvent({leaving})")
    page("release()")
    wait_until(lambda: page.all("#exports a"))
    cue = read_cue(next(Path(page("session.project.exports[0].path")).glob("*.cue.json")))
    assert cue == page.cue()
    assert [hit.seconds for hit in cue.brief.hits] == pytest.approx([11], abs=2 * FRAME)
    assert [str(level) for level in cue.brief.levels] == ["bass -1 dB"]
    assert page.text("#export-title") == f"Export take {page('session.take.number')}"
    assert not page.text("#notices")
    assert page(f"dispatchEvent({leaving})")


def test_a_fader_stays_with_its_take_when_another_is_chosen_at_once(page, studio, film):
    opened(page, studio, film)
    page.press("t")
    page.type("[data-part=bass] [type=range]", Keys.LEFT, "2")
    page.until("session.project.takes[3]?.parent == 1")


def test_an_option_that_is_set_while_the_first_takes_are_made_is_applied(page, studio):
    page.open(f"{studio.address}#new")
    page.click("#options-fold summary")
    page.type("#option-duration", "300", Keys.ENTER)
    page("""import('/web/options.js').then(({ setOption }) => session.on(['state'], () => {
        if (session.state.tasks.length) window.asked ??= [!session.take, setOption('key', 'F#m')];
    }))""")
    page.click("#compose")
    wait_until(lambda: page("session.take?.given.key"))
    assert (page("asked[0]"), str(page.cue().sheet.key)) == (True, "F# minor")


def test_a_tab_that_outlives_its_studio_starts_afresh_with_the_next(page, film, tmp_path):
    with running_studio(tmp_path) as studio:
        opened(page, studio, film)("window.old = true")
    with running_studio(tmp_path, "--port", studio.port) as studio:
        page(f"void fetch('{studio.address}')")
        page.until("!window.old && document.body.classList.contains('has-take')")
