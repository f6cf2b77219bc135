import csv
import shlex
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from footage import edit, write_video
from processes import wait_until
from vbgm.cli.main import main
from vbgm.cue.files import read_cue

FRAME = 1 / 24
AUDIBLE = "[...document.querySelectorAll('audio')].filter((each) => each.volume > 1e-5)"


@pytest.fixture(scope="module")
def chromium():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs real Chromium: source .ci/chromium.sh")
    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "disable-gpu", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, path, width=1280):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.get(path.as_uri())
        self.until("[...document.querySelectorAll('[src]')].every((e) => e.readyState || e.error)")

    def __call__(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def until(self, expression):
        wait_until(lambda: self(expression), 30)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, selector):
        return self.all(selector)[0].get_property("textContent")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def heard(self):
        """The audible take's file and time, and how far the picture is ahead of it."""
        ((source, seconds, picture),) = self(
            f"{AUDIBLE}.map((take) => [take.src, take.currentTime, picture.currentTime])"
        )
        return source, seconds, picture - seconds

    def fits_its_width(self):
        return self("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def page(chromium):
    yield Page(chromium)
    errors = [entry for entry in chromium.get_log("browser") if entry["source"] != "network"]
    chromium.get("about:blank")
    assert errors == []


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


def test_the_keys_reach_hits_frames_the_sound_and_a_loop(page, audition, cues, video):
    audition(*cues)
    page.open(video.with_name("audition.html"), width=360)
    assert page.fits_its_width()
    page.press("]", "i", "]", ".", ".", ",")
    assert page.heard()[1:] == pytest.approx((4 + FRAME, 0), abs=0.003)
    assert page("picture.volume * !picture.muted") == 1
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
    use, _, revise = (shlex.split(code.get_property("textContent")) for code in page.all("code"))
    assert "--bars" in revise
    assert (main(use[1:]), main([*revise[1:], "--formats", "mid"])) == (0, 0)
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


def test_a_blind_study_names_nothing_and_its_ratings_become_the_tables(
    page, audition, cues, video, tmp_path, capsys
):
    rival = shutil.copy(video.with_suffix(".wav"), tmp_path / "clip.matched.wav")
    audition(*cues, rival, "--blind", "-o", tmp_path / "study")
    names = {rival.name, *(cue.name.removesuffix(".cue.json") for cue in cues)}
    handed_out = shutil.move(tmp_path / "study", tmp_path / "elsewhere") / "audition.html"
    shutil.rmtree(video.parent)
    shown = handed_out.read_text() + str(list(handed_out.parent.rglob("*")))
    assert not [word for word in ("onerror", "matched", "take2", "seed") if word in shown]

    orders = set()
    while len(orders) < 2:
        page.open(handed_out, width=360)
        orders.add(tuple(page("[...document.querySelectorAll('audio')].map((each) => each.src)")))
    assert page.fits_its_width()
    page.open(handed_out)
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path / "ratings")}
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    page.press(Keys.SPACE)
    page.until("picture.currentTime > 0.3")
    page.press(Keys.SPACE)
    page.all("#save")[0].click()
    assert "Still to rate: A, B, C, D" in page.text("#status")
    heard = []
    for piece in range(4):
        page.press(str(piece + 1))
        heard.append(page.heard()[0])
        page(f"questions.querySelectorAll('[value=\"{piece + 2}\"]').forEach((r) => r.click())")
        page.all(f"[name=rank{piece}]")[3 - piece].click()
    # The first two swap places, from the keyboard.
    page.all("[name=rank0]")[3].send_keys(Keys.LEFT)
    page.browser.refresh()
    page.all("#save")[0].send_keys(Keys.ENTER)
    wait_until(lambda: list(tmp_path.glob("ratings/*.csv")), 30)

    (saved,) = tmp_path.glob("ratings/*.csv")
    rows = list(csv.DictReader(saved.read_text("utf-8-sig").splitlines()))
    assert {row["take"].removeprefix("'") for row in rows} == names
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert [row["richness"] + row["rank"] for row in rows] == ["23", "34", "42", "51"]
    # The rival is the first cue's own audio, so those two rows were heard as the same bytes.
    twins = [n for n, row in enumerate(rows) if row["control"] in ("", "0")]
    media = [handed_out.parent / "audition.media" / heard[n].rpartition("/")[2] for n in twins]
    assert media[0].read_bytes() == media[1].read_bytes()
    capsys.readouterr()
    assert main(["evaluate", str(saved.parent)]) == 0
    _, titles, melodiousness, *_ = capsys.readouterr().out.splitlines()
    assert titles.strip().split("   ") == ["band, C = 0", "band, C = 0.7", "band, C = 1", "matched"]
    assert melodiousness.endswith(next(r["richness"] for r in rows if not r["model"]) + ".00")
