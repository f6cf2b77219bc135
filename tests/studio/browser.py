"""The studio's page, as a test drives it."""

import base64
from pathlib import Path

import numpy as np
from selenium.webdriver import ActionChains

from browsers import Page
from processes import wait_until
from studios import BAND
from vbgm.cue.files import read_cue

FRAME = 1 / 24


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


def opened(page, studio, film, **options):
    studio.create(film, **BAND | options)
    page.open(f"{studio.address}#{studio.project}")
    page.settled()
    return page
