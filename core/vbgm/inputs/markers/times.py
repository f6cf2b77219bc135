"""Times as users write them: seconds, ``m:ss.mmm``, ``h:mm:ss.mmm`` or SMPTE timecode."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.support.errors import InputError
from vbgm.support.timecode import frame_of, is_timecode

TIMECODE = r"\d\d?[:;]\d\d[:;]\d\d[:;]\d{2,3}"
_CLOCK = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:[Ee][+-]\d\d)?|[.,]\d+)\s*(?:s|sec)?"
)
HOUR_SECONDS = 3600


@dataclass(frozen=True)
class Clock:
    """What is needed to place a time on one picture."""

    frame_rate: float | None = None
    duration_seconds: float | None = None
    start_timecode: str | None = None
    """As the user gives it. It is believed, whatever it implies."""
    file_timecode: str | None = None
    """As the video states it. Cameras write the time of day here, so it is only used if it fits."""
    timeline_timecode: str | None = None
    """Where the exported timeline or session starts: the last resort, as it may have a leader."""

    def known_frame_rate(self, needed_by: str) -> float:
        """The frame rate, for a file that states none."""
        if not self.frame_rate:
            raise InputError(f"{needed_by} needs a picture's frame rate")
        return self.frame_rate

    def shows(self, seconds: float) -> bool:
        """Whether a time from the first frame lies within the picture."""
        return 0 <= seconds <= (self.duration_seconds or HOUR_SECONDS)

    def seconds_into(self, start_seconds: float, length_seconds: float) -> float:
        """How far into a timeline the picture starts, where its timecode says that it is a part."""
        stamp = self.start_timecode or self.file_timecode
        if not (stamp and self.frame_rate and is_timecode(stamp)):
            return 0.0
        into = self.seconds(stamp) - start_seconds
        fits = into + (self.duration_seconds or 0) / 2 < length_seconds
        return into if into > 0.5 / self.frame_rate and fits else 0.0

    def seconds(self, text: str) -> float:
        """A time as it is written, with no start taken off."""
        text = text.strip()
        if is_timecode(text):
            return self._timecode_seconds(text)
        if not (match := _CLOCK.fullmatch(text)):
            raise InputError(f"{text[:40]!r} is not a time; write 12.5, 1:02.500 or 00:01:02:12")
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
        if (match[2] and seconds >= 60) or (match[1] and minutes >= 60):
            raise InputError(f"{text!r} is not a time: minutes and seconds go up to 59")
        return HOUR_SECONDS * hours + 60 * minutes + seconds

    def from_first_frame(self, texts: Sequence[str]) -> list[float]:
        """Times in seconds from the picture's first frame. Timecodes share one start."""
        stamps = {text.strip() for text in texts if is_timecode(text)}
        start = self._start_seconds(sorted(stamps, key=self.seconds)) if stamps else 0.0
        return [self.seconds(text) - start * (text.strip() in stamps) for text in texts]

    def _start_seconds(self, stamps: Sequence[str]) -> float:
        earliest = stamps[0]
        if self.start_timecode:
            # The start is counted the way the list is, however the user typed its separator.
            drops = ";" in earliest and is_timecode(self.start_timecode)
            return self.seconds(
                self.start_timecode.replace(":", ";") if drops else self.start_timecode
            )
        times = [self.seconds(stamp) for stamp in stamps]

        def shown(start: float) -> int:
            return sum(self.shows(time - start) for time in times)

        hours = int(re.split("[:;]", earliest)[0])
        # A leader's markers come just before the hour on which the picture starts.
        starts = [
            self.seconds(f"{hour:02}:00:00{';' if ';' in earliest else ':'}00")
            for hour in (hours, hours + 1)
        ]
        best = max(starts, key=shown)
        if self.file_timecode and is_timecode(self.file_timecode):
            stated = self.seconds(self.file_timecode)
            if self.shows(times[0] - stated) or shown(stated) >= max(shown(best), 1):
                return stated
        if hours and self.shows(times[0]):
            raise InputError(
                f"the picture is over an hour long, so {earliest} may count from 00:00:00:00 or"
                " from 01:00:00:00; give --start-timecode"
            )
        if self.timeline_timecode and not shown(best):
            return self.seconds(self.timeline_timecode)
        return best

    def _timecode_seconds(self, text: str) -> float:
        if not self.frame_rate:
            raise InputError(
                f"the timecode {text} needs a picture's frame rate; write it in seconds"
            )
        rate = round(self.frame_rate) / 1.001 if ";" in text else self.frame_rate
        return frame_of(text, self.frame_rate) / rate
