"""Real Chromium and Firefox, and a page in either."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import pytest
from selenium import webdriver
from selenium.common import JavascriptException
from selenium.webdriver import ActionChains

from processes import wait_until

PHONE = 390
HEIGHT = 800
FIREFOX_PREFERENCES = {
    "media.autoplay.default": 0,
    "media.autoplay.block-webaudio": False,
    # No name is looked up, which leaves it the tests' own servers at 127.0.0.1.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}


def _program(name, browser):
    if not (path := shutil.which(name)):
        pytest.skip(f"needs real {browser}: source .ci/{browser.lower()}.sh")
    return path


@contextmanager
def running_chromium():
    """As for a user, it makes no sound until the page has had a click or a key."""
    service = webdriver.ChromeService(_program("chromedriver", "Chromium"))
    options = webdriver.ChromeOptions()
    offline = "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    for flag in ("headless", "no-sandbox", "disable-gpu", offline):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, service) as browser:
        yield browser


@contextmanager
def running_firefox():
    """It may play without a click, and plays into a sound server of its own."""
    firefox, driver, pulseaudio = (
        _program(name, "Firefox") for name in ("firefox", "geckodriver", "pulseaudio")
    )
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(firefox)
    options.add_argument("--headless")
    # Only WebDriver BiDi can read Firefox's console, or make its page as narrow as a phone.
    options.enable_bidi = True
    # BiDi would otherwise dismiss a dialog before a test could answer it.
    options.unhandled_prompt_behavior = "ignore"
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    with _sound_server(pulseaudio) as environment:
        service = webdriver.FirefoxService(driver, env=environment)
        with webdriver.Firefox(options, service) as browser:
            yield browser


@contextmanager
def _sound_server(pulseaudio):
    """The environment of a private PulseAudio, which throws its sound away in real time."""
    # The path of a socket must be shorter than those of pytest's folders.
    with TemporaryDirectory() as folder:
        socket, log = Path(folder, "socket"), Path(folder, "log")
        environment = os.environ | {
            "HOME": folder,
            "XDG_RUNTIME_DIR": folder,
            "PULSE_SERVER": f"unix:{socket}",
        }
        command = [pulseaudio, "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += ["--realtime=no", "--high-priority=no"]
        # A sink that can rewind runs two seconds ahead when idle, and a new sound waits for it.
        command += ["--load=module-null-sink rate=48000 norewinds=1"]
        command += [f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1"]
        with log.open("w") as output:
            process = subprocess.Popen(command, stderr=output, env=environment)
        try:
            wait_until(lambda: socket.exists() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield environment
        finally:
            process.kill()
            process.wait()


@contextmanager
def without_errors(browser):
    """Fail on an error that a page throws or logs meanwhile, and then leave the page."""
    if browser.name == "firefox":
        entries, script = [], browser.script
        thrown = script.add_javascript_error_handler(entries.append)
        logged = script.add_console_message_handler(entries.append)
        try:
            yield
        finally:
            browser.get("about:blank")
            script.remove_javascript_error_handler(thrown)
            script.remove_console_message_handler(logged)
        errors = [each.text for each in entries if each.level == "error"]
    else:
        try:
            yield
        finally:
            entries = browser.get_log("browser")
            browser.get("about:blank")
        errors = [each["message"] for each in entries if each["source"] != "network"]
    assert not errors, "\n".join(errors)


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
        """Go to a file or an address."""
        size = {"width": width, "height": HEIGHT}
        if self.browser.name == "firefox":
            tab = self.browser.current_window_handle
            self.browser.browsing_context.set_viewport(context=tab, viewport=size)
        else:
            metrics = size | {"deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.get(path.as_uri() if isinstance(path, Path) else path)

    def __call__(self, expression):
        """The value of some JavaScript. A promise is waited for."""
        if self.browser.name != "firefox":
            return self.browser.execute_script(f"return {expression}")
        # Firefox runs `execute_script` apart, where the page's `const` names are not seen. BiDi
        # sees them, but has its own form for values, so it leaves this one to be fetched.
        outcome = self.browser.script.evaluate(
            expression=f"void (window.valueForTest = ({expression}))",
            target={"context": self.browser.current_window_handle},
            await_promise=False,
        )
        if outcome["type"] != "success":
            raise JavascriptException(outcome["exceptionDetails"]["text"])
        return self.browser.execute_script("return window.valueForTest")

    def until(self, expression):
        wait_until(lambda: self(expression), 30)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, selector):
        return self.all(selector)[0].get_property("textContent")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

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
