"""A page in real Chromium."""

import shlex
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from selenium.webdriver import ActionChains

from processes import wait_until

FRAME = 1 / 24
PHONE = 390
AUDIBLE = "[...document.querySelectorAll('audio')].filter((each) => each.volume > 1e-5)"


@contextmanager
def served(folder):
    """The address of a folder, as `python -m http.server` serves it: with no Range."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, path, width=1280):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.get(path.as_uri() if isinstance(path, Path) else path)
        self.until("loading.hidden")
        self.until("player.media.every((each) => each.readyState || each.error)")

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

    def click(self, selector, number=0):
        """Scroll just far enough to see it, as a user does, and click."""
        element = self.all(selector)[number]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'end'})", element)
        element.click()

    def in_view(self, selector, number=0):
        """Whether the middle of an element is on the screen, with nothing over it."""
        return self.browser.execute_script(
            "const {x, y, width, height} = arguments[0].getBoundingClientRect();"
            "const top = document.elementFromPoint(x + width / 2, y + height / 2);"
            "return arguments[0].contains(top)",
            self.all(selector)[number],
        )

    def commands(self):
        """The arguments of each vbgm command that the page offers."""
        return [shlex.split(code.get_property("textContent"))[1:] for code in self.all("code")]
