"""Time the studio in real Chromium, from a click until its result is being played.

    python -m benchmarks.studio CLIP

The clip should last three minutes. Each round scores it with another genre and a new seed, and
times ``vbgm score`` on the same brief. It needs chromedriver. Run it on an idle machine.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from selenium import webdriver

from .speed import GENRES, command, frames_of, timed

# Each is timed inside the page. A take is being played once its first samples are on the sound
# card's clock, which they are 30 ms before they sound.
_HELPERS = """
const modules = ["session", "playback"].map((m) => import(`/web/${m}.js`));
Object.assign(window, ...(await Promise.all(modules)));
window.pause = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));
window.until = async (test) => { while (!test()) await pause(0.002); };
window.atRest = () => until(() => session.take && !session.state.tasks.length
  && session.mediaOf(session.take).exact);
window.heardAfter = async (selector) => {
  const [was, start] = [band.src, performance.now()];
  document.querySelector(selector).click();
  await until(() => band.src !== was && band.heard === band.src);
  return (performance.now() - start) / 1000;
};
"""
# The user listens for this long before asking for a change.
_LISTENING = "await atRest(); await pause(8);"
_ROWS = {
    "A new take, after listening": f"{_LISTENING} return heardAfter('#new-take')",
    "Another new take straight away": "return heardAfter('#new-take')",
    "Four bars rewritten": f"""{_LISTENING}
        player.seek(session.take.barEdges[Math.floor(session.take.barEdges.length / 2)] + 0.01);
        document.querySelector('#select-bars').click();
        await pause(1);
        return heardAfter('#redo-bars')""",
    "A/B": "await pause(2); return heardAfter('#compare')",
}


@contextmanager
def _studio(folder: Path, cue: Path) -> Iterator[str]:
    """The address of a new studio that has a cue open."""
    line = [sys.executable, "-m", "vbgm", "studio", "--no-browser", str(cue), "-o", str(folder)]
    environment = os.environ | {"VBGM_CACHE": str(folder / "cache")}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


def _round(browser: webdriver.Chrome, clip: Path, genre: str) -> list[float]:
    """Seconds for the command, first and with the analysis kept, and then for each row."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        video = Path(shutil.copy(clip, folder))
        words = f"score --genre {genre} --mood happy --formats wav --seed"
        seeds = (secrets.randbelow(10**6) for _ in range(2))
        commands = [command(f"{words} {seed}", video, folder=folder)[0] for seed in seeds]
        with _studio(folder, folder / f"{clip.stem}.take2.cue.json") as address:
            browser.get(address)
            browser.execute_script(_HELPERS + "await until(() => session.take); player.play();")
            times = [browser.execute_script(script) for script in _ROWS.values()]
            browser.get("about:blank")
    return [*commands, *times]


def main(clip: Path) -> None:
    """Print each row's median, and its share of the command's time when the analysis is kept."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "autoplay-policy=no-user-gesture-required"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.set_script_timeout(300)
        first, whole, *rows = np.transpose([_round(browser, clip, genre) for genre in GENRES])
    print(f"A bare decode: {timed(lambda: sum(1 for _ in frames_of(clip))):.1f} s")
    print(f"vbgm score --formats wav: {np.median(first):.1f} s, then {np.median(whole):.1f} s")
    for row, seconds in zip(_ROWS, rows, strict=True):
        shares = seconds / whole
        print(f"{row}: {np.median(seconds):.2f} s, {np.median(shares):.0%}, of {shares.round(2)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
