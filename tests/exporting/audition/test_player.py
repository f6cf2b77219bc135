"""The player with only dom.js beside it, and a sound that is no media element."""

import shutil
from importlib.resources import files

import pytest

from exporting.audition.browser import FRAME

# The sound is only a clock. It seeks at once, and sends no events.
PAGE = """<!doctype html>
<video id="first" src="clip.mp4"></video><video id="second" src="clip.mp4"></video>
<button id="start" onclick="player.play()">Play</button>
<script src="dom.js"></script><script src="player.js"></script>
<script>
const now = () => performance.now() / 1000;
class Clock extends EventTarget {
  src = "clock"; duration = 60; paused = true; #from = 0; #since = 0;
  get currentTime() { return this.#from + (this.paused ? 0 : now() - this.#since); }
  set currentTime(seconds) { this.#from = seconds; this.#since = now(); }
  async play() { this.currentTime += 0; this.paused = false; }
  pause() { this.currentTime += 0; this.paused = true; }
}
const sound = new Clock();
const player = new Player(null, [{ sound, mutedSound: sound }], 60);
</script>
"""


@pytest.fixture
def bare(page, example, tmp_path):
    for name in ("dom.js", "player.js"):
        shutil.copy(files("vbgm.exporting.audition") / "web" / name, tmp_path)
    shutil.copy(example, tmp_path / "clip.mp4")
    (tmp_path / "bare.html").write_text(PAGE)
    page.browser.get((tmp_path / "bare.html").as_uri())
    return page


def in_step(video):
    gap = f"Math.abs({video}.currentTime - sound.currentTime)"
    return f"!sound.paused && !{video}.paused && !{video}.seeking && {gap} < {FRAME}"


def test_a_picture_can_be_added_changed_and_removed_while_it_plays(bare):
    bare("player.seek(2)")
    bare.click("#start")
    bare("player.setPicture(first, 25)")
    bare.until(in_step("first"))
    bare("player.setOwnSound(false), player.setPicture(second, 25)")
    bare.until(in_step("second"))
    assert bare("first.paused && second.muted")
    bare("second.src = 'clip.mp4?again', player.setPicture(second, 25)")
    bare.until(in_step("second"))
    bare("player.setPicture(null, 60)")
    bare("first.dispatchEvent(new Event('pause'))")
    assert bare("second.paused && player.playing && !sound.paused && player.time > 2")


def test_a_new_picture_keeps_a_paused_place_as_far_as_its_length_allows(bare):
    bare("player.seek(4), player.setPicture(first, 25)")
    assert bare("[player.time, first.currentTime]") == pytest.approx([4, 4], abs=0.002)
    bare("player.setPicture(second, 3)")
    assert bare("player.time") == 3
    assert bare("!player.playing && player.media.every((each) => each.paused)")


def test_a_picture_that_is_slow_to_seek_still_catches_up(bare):
    bare("""window.slow = new (class extends Clock {
        get currentTime() { return super.currentTime; }
        set currentTime(seconds) {
            this.seeking = true;
            setTimeout(() => { super.currentTime = seconds; this.seeking = false; }, 500);
        }
    })(), player.setPicture(slow, 60), player.play()""")
    bare.until("sound.currentTime > 1")
    bare("slow.currentTime = 20")
    bare.until("!slow.seeking && Math.abs(slow.currentTime - sound.currentTime) < 0.25")
