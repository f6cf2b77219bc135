"""CMX 3600 edit decision lists: their markers or, if they have none, their picture edits.

An EDL states no frame rate, so it takes the picture's. Only record times matter here.
"""

import re
from dataclasses import dataclass, replace

from vbgm.inputs.markers.entries import Entry, placed
from vbgm.inputs.markers.marker import Markers, telling_name
from vbgm.inputs.markers.times import TIMECODE, Clock
from vbgm.support.errors import InputError

# The reel may be empty or hold spaces, so the track is found from the transition after it.
_EVENT = re.compile(
    rf"\s*\d+\s.*?(?<!\S)(?P<track>\S+)\s+(?:C|D|W\d+|K ?[BO]?)\s+(?:\(F\)\s*)?(?:\d+\s+)?"
    rf"{TIMECODE}\s+{TIMECODE}\s+(?P<start>{TIMECODE})\s+(?P<end>{TIMECODE})"
)
_DAMAGED_EVENT = re.compile(rf"\s*\d{{3,}}\s.*{TIMECODE}\s+{TIMECODE}")
_PICTURE_TRACK = re.compile(r"B|.*V\d*")
_LOCATOR = re.compile(rf"\*\s*LOC:?\s*({TIMECODE})\s*(.*)")
_COLOUR = re.compile(
    r"(red|green|blue|cyan|magenta|yellow|black|white|pink|orange|purple|forest|denim|violet"
    r"|grey|sand|gold)\b\s*",
    re.IGNORECASE,
)
_RESOLVE = re.compile(r"(.*?)\|C:(?:ResolveColor)?(\w*)\s*\|M:(.*?)\s*\|D:(\d{1,9})")
_CLIP_NAME = re.compile(r"\*\s*(?:FROM|TO) CLIP NAME:(.*)")
_TABLE_TITLES = re.compile(r"\*\s*Number\s.*\sStart TC\s")
_TABLE_ROW = re.compile(rf"\*\s*\d+\s+(\w+)\s+(.*?)\s*({TIMECODE})(?:\s+({TIMECODE}))?(.*)")
_TABLE_COMMENT = re.compile(r"(?:\s+[\d:;]+)?\s+(?:[VAD]|TC|EC)\d*\b(.*)")
# A line is far shorter than this, and the patterns' time grows with its square.
_MAX_LINE_CHARACTERS = 1000


@dataclass(frozen=True)
class _List:
    edits: list[Entry]
    markers: list[Entry]
    format_name: str


def read_edl(text: str, clock: Clock) -> Markers | None:
    """None if the text has neither an event nor a locator."""
    lines = [line[:_MAX_LINE_CHARACTERS] for line in text.split("\n")]
    if not any(_EVENT.match(line) or _LOCATOR.match(line) for line in lines):
        return None
    rate = clock.known_frame_rate("an EDL")
    found = _parse(lines, rate)
    # Later FCM lines are about the sources.
    if (mode := re.search(r"^FCM:\s*(\w+)", text, re.MULTILINE)) and mode[1].upper() == "DROP":
        found = _List(_dropping(found.edits), _dropping(found.markers), found.format_name)
    if found.edits:
        clock = _with_timeline(clock, found.edits, rate)
    if found.markers:
        return Markers(found.format_name, tuple(dict.fromkeys(placed(found.markers, clock))))
    cuts = {edit.seconds: edit for edit in reversed(placed(found.edits, clock)) if edit.seconds > 0}
    return Markers("EDL's edits", tuple(cuts[seconds] for seconds in sorted(cuts)))


def _parse(lines: list[str], rate: float) -> _List:
    edits: list[Entry] = []
    markers, name = [], "EDL's markers"
    event, in_table = None, False
    for number, line in enumerate(lines, start=1):
        if found := _EVENT.match(line):
            event = found
            if _PICTURE_TRACK.fullmatch(found["track"]) and found["start"] != found["end"]:
                edits.append(Entry(number, found["start"], kind="accent", end=found["end"]))
        elif event and (found := _RESOLVE.match(line)):
            length = f"{int(found[4]) / rate:.6f}"
            title = telling_name(found[3], found[1])
            markers.append(Entry(number, event["start"], title, duration=length, colour=found[2]))
            # Resolve writes each marker as an event, which is no edit.
            edits, name = [], "Resolve marker EDL"
        elif found := _LOCATOR.match(line):
            colour = _COLOUR.match(found[2])
            title = found[2][colour.end() if colour else 0 :].strip()
            markers.append(Entry(number, found[1], title, colour=colour[1] if colour else ""))
        elif in_table and (found := _TABLE_ROW.match(line)):
            comment = rest[1] if (rest := _TABLE_COMMENT.match(found[5])) else found[5]
            title = telling_name(comment, found[2])
            markers.append(Entry(number, found[3], title, end=found[4] or "", colour=found[1]))
        elif (
            (found := _CLIP_NAME.match(line))
            and event
            and edits
            and edits[-1].time == event["start"]
        ):
            edits[-1] = replace(edits[-1], name=found[1].strip())
        elif _DAMAGED_EVENT.match(line):
            raise InputError(
                f"line {number}: this event lacks its track, transition or four timecodes"
            )
        in_table |= bool(_TABLE_TITLES.match(line))
    return _List(edits, markers, name)


def _dropping(entries: list[Entry]) -> list[Entry]:
    return [replace(e, time=e.time.replace(":", ";"), end=e.end.replace(":", ";")) for e in entries]


def _with_timeline(clock: Clock, edits: list[Entry], rate: float) -> Clock:
    """A picture that is as long as the edit starts with its first event, leader and all."""
    spans = placed(edits, replace(clock, start_timecode="00:00:00:00"))
    first = min(range(len(edits)), key=lambda at: spans[at].seconds)
    length = max(span.end_seconds or span.seconds for span in spans) - spans[first].seconds
    if not clock.start_timecode and abs(length - (clock.duration_seconds or -1)) < 2.5 / rate:
        return replace(clock, start_timecode=edits[first].time)
    return replace(clock, timeline_timecode=edits[first].time)
