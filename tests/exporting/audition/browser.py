"""The audition page in a real browser."""

import shlex

from browsers import Page

FRAME = 1 / 24
AUDIBLE = "[...document.querySelectorAll('audio')].filter((each) => each.volume > 1e-5)"


class AuditionPage(Page):
    def open(self, path, width=1280):
        super().open(path, width)
        self.until("loading.hidden")
        self.until("player.media.every((each) => each.readyState || each.error)")

    def heard(self):
        """The audible take's file and time, and how far the picture is ahead of it."""
        ((source, seconds, picture),) = self(
            f"{AUDIBLE}.map((take) => [take.src, take.currentTime, picture.currentTime])"
        )
        return source, seconds, picture - seconds

    def commands(self):
        """The arguments of each vbgm command that the page offers."""
        return [shlex.split(code.get_property("textContent"))[1:] for code in self.all("code")]
