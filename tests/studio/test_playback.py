"""What the studio's page plays, in real Chromium and Firefox."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from selenium.webdriver import Keys

from browsers import without_errors
from processes import wait_until
from studio.browser import FRAME, StudioPage, opened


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
