"""Tab-separated text from Avid, Pro Tools and Premiere, in which a quote is only a character."""

import re
from dataclasses import replace

from vbgm.inputs.markers.entries import Entry, placed
from vbgm.inputs.markers.marker import Markers, telling_name
from vbgm.inputs.markers.times import TIMECODE, Clock
from vbgm.support.errors import InputError
from vbgm.support.timecode import is_timecode

_AVID = re.compile(rf"[^\t]*\t({TIMECODE}|\d+)\t(?:[VAD]|TC|EC)\d*\t[^\t]*(\t|$)")
# Its titles are in the program's language, and a description may run over several lines.
_PREMIERE = re.compile(
    rf"([^\t\n]*)\t([^\t]*)\t({TIMECODE})\t({TIMECODE})\t{TIMECODE}\t[^\d\n]*(?:\n|$)"
)
_PRO_TOOLS_MARKERS = re.compile(r"^M A R K E R S +L I S T I N G.*\n", re.MULTILINE)
_PRO_TOOLS_HEADING = re.compile(r"(\S ){4}")
_NTSC_RATES = {"23.976": 24, "23.98": 24, "29.97": 30, "47.952": 48, "59.94": 60, "119.88": 120}


def read_avid(text: str, clock: Clock) -> Markers | None:
    """Rows of user, timecode, track, colour, comment and length in frames."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), start=1) if line.strip()]
    if not lines or not _AVID.match(lines[0][1]):
        return None
    rate = clock.known_frame_rate("an Avid marker list")
    entries = []
    for number, line in lines:
        if not _AVID.match(line):
            raise InputError(f"line {number}: it is not an Avid marker like the lines above it")
        user, time, _, colour, comment, frames, name, shade, *_ = *line.split("\t"), *[""] * 4
        length = f"{float(frames) / rate:.6f}" if frames.isdecimal() else ""
        time = f"{float(time) / rate:.6f}" if time.isdecimal() else time
        title = telling_name(comment, name, user)
        entries.append(Entry(number, time, title, duration=length, colour=shade or colour))
    return Markers("Avid marker list", placed(entries, clock))


def read_premiere(text: str, clock: Clock) -> Markers | None:
    """Under a row of titles: name, description, in, out, duration and type."""
    titles, _, body = text.rstrip("\n").partition("\n")
    entries, position, line = [], 0, 2
    while found := _PREMIERE.match(body, position):
        entries.append(Entry(line, found[3], telling_name(found[1], found[2]), end=found[4]))
        position, line = found.end(), line + found[0].count("\n")
    if not entries or position < len(body) or re.search(r"\d|kind", titles.lower()):
        return None
    return Markers("Premiere markers", placed(entries, clock))


def read_pro_tools(text: str, clock: Clock) -> Markers | None:
    """The markers of "Export Session Info as Text", with the ruler in any unit."""
    facts = dict(re.findall(r"^([A-Z ]+):[ \t]+(.*)", text[:2000], re.MULTILINE))
    if not (heading := _PRO_TOOLS_MARKERS.search(text)):
        if {"SESSION NAME", "SAMPLE RATE"} <= facts.keys():
            raise InputError(
                "this Pro Tools session text lists no markers; export with Include Markers"
            )
        return None
    if rate := re.match(r"[1-9][\d.]*\d", facts.get("TIMECODE FORMAT", "")):
        nominal = _NTSC_RATES.get(rate[0])
        clock = replace(clock, frame_rate=nominal / 1.001 if nominal else float(rate[0]))
    drops = bool(re.search(r"\d Drop", facts.get("TIMECODE FORMAT", "")))

    def timecode(written: str) -> str:
        """Without subframes, which are finer than a picture can show."""
        whole = written.strip().partition(".")[0]
        return (whole.replace(":", ";") if drops else whole) if is_timecode(whole) else ""

    start = timecode(facts.get("SESSION START TIMECODE", ""))
    clock = replace(clock, timeline_timecode=start or None)
    sample_rate = re.match(r"[1-9]\d*", facts.get("SAMPLE RATE", ""))
    header, *lines = text[heading.end() :].split("\n")
    titles, entries = [title.strip() for title in header.split("\t")], []
    for number, line in enumerate(lines, start=text.count("\n", 0, heading.end()) + 2):
        if _PRO_TOOLS_HEADING.match(line):
            break
        row = dict(zip(titles, map(str.strip, line.split("\t")), strict=False))
        # A long comment goes on over rows that have no number.
        if not row.get("#"):
            continue
        time, samples = row.get("LOCATION", ""), row.get("TIME REFERENCE", "")
        if timecode(time):
            time = timecode(time)
        elif sample_rate and row.get("UNITS") == "Samples" and samples.isdecimal():
            time = f"{float(samples) / int(sample_rate[0]):.6f}"
        elif ":" not in time and "|" not in time:
            raise InputError(f"line {number}: export with the time format set to Timecode")
        entries.append(Entry(number, time, telling_name(row.get("NAME"), row.get("COMMENTS"))))
    return Markers("Pro Tools session text", placed(entries, clock))
