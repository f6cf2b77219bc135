"""What the tests of the pages take for granted in both browsers."""

import shutil

import pytest

from browsers import PHONE, Page, served, without_errors
from processes import wait_until

PAGE = """<!doctype html>
<button onclick="start()">Start</button><video id="picture" src="clip.mp4"></video>
<script>
const context = new AudioContext({ sampleRate: 48000 });
function start() {
  const tone = new OscillatorNode(context);
  tone.connect(context.destination);
  tone.start();
  picture.play();
}
</script>
"""


@pytest.fixture(params=["chromium", "firefox"])
def page(request, clip, tmp_path):
    page = Page(request.getfixturevalue(request.param))
    shutil.copy(clip, tmp_path / "clip.mp4")
    (tmp_path / "index.html").write_text(PAGE)
    with served(tmp_path) as address:
        page.open(address, PHONE)
        yield page
        page.browser.get("about:blank")


def test_web_audio_runs_in_real_time_and_h264_plays(page):
    def keeps_time():
        clocks = "[context.currentTime, performance.now() / 1000]"
        sound, wall = page(clocks)
        page.until(f"performance.now() / 1000 > {wall + 1}")
        later_sound, later_wall = page(clocks)
        return later_sound - sound == pytest.approx(later_wall - wall, rel=0.05)

    assert page("[context.sampleRate, innerWidth]") == [48_000, PHONE]
    page.click("button")
    page.until("picture.currentTime > 0.5 && picture.getVideoPlaybackQuality().totalVideoFrames")
    # A busy machine can stall the sound, so one good second is enough.
    wait_until(keeps_time, 60)


@pytest.mark.parametrize(
    "mistake", ["throw Error('oops')", "Promise.reject(Error('oops'))", "console.error('oops')"]
)
def test_a_mistake_in_a_page_fails_its_test(page, mistake, tmp_path):
    (tmp_path / "wrong.html").write_text(f"<script>{mistake}</script>")
    with pytest.raises(AssertionError, match="oops"), without_errors(page.browser):
        page.open(tmp_path / "wrong.html")
