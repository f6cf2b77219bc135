"""The shape of MLT's XML, in which Kdenlive and Shotcut save their projects."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import floor
from typing import Any
from xml.etree.ElementTree import Element

from PIL import ImageColor

from vbgm.cue.marker import colour_name
from vbgm.support.errors import InputError
from vbgm.support.timecode import frame_of

PRODUCERS = ("producer", "chain")
SERVICES = (*PRODUCERS, "playlist", "tractor", "multitrack")
CATEGORY_COLOURS = dict(
    enumerate(("purple", "blue", "cyan", "green", "yellow", "orange", "orange", "red", "red"))
)
"""Those of Kdenlive's own nine categories of marker."""
# What MLT takes with no profile.
_DEFAULT_RATE = Fraction(25)


def properties_of(element: Element) -> dict[str, str]:
    """MLT reads an element's attributes as properties too."""
    listed = {each.get("name", ""): each.text or "" for each in element.iterfind("property")}
    return element.attrib | listed


def tracks_of_tractor(tractor: Element) -> list[Element]:
    """From the bottom up. Each is a ``track`` that names a service, or is that service."""
    holders = (tractor, *tractor.iterfind("multitrack"))
    kinds = ("track", *PRODUCERS, "playlist", "tractor")
    return [each for holder in holders for each in holder if each.tag in kinds]


def joined_tracks(transition: dict[str, str]) -> tuple[int, int]:
    """The places of a transition's lower and upper track."""
    return int(transition.get("a_track") or 0), int(transition.get("b_track") or 1)


def producers_in(root: Element) -> Iterator[Element]:
    """Every one in a file, at any depth."""
    return (each for tag in PRODUCERS for each in root.iter(tag))


def file_of(settings: dict[str, str]) -> str:
    """The path of a producer's file. A change of speed is written before it."""
    resource = settings.get("resource", "")
    if settings.get("mlt_service") == "timewarp":
        return settings.get("warp_resource") or resource.partition(":")[2]
    return resource


def named_colour(text: str | None) -> str:
    """The name of a colour such as ``#00ff00``."""
    return colour_name(*(part / 255 for part in ImageColor.getrgb(text)[:3])) if text else ""


class Project:
    """One file."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.profile = next((each.attrib for each in root.iterfind("profile")), {})
        count, unit = (int(self.profile.get(f"frame_rate_{end}", 0)) for end in ("num", "den"))
        self.frame_rate = Fraction(count, unit or 1) or _DEFAULT_RATE
        self._services = {e.get("id"): e for tag in SERVICES for e in root.iter(tag) if e.get("id")}

    @cached_property
    def bin(self) -> Element | None:
        """Kdenlive's list of clips, which also holds the project's settings."""
        for playlist in self.root.iterfind("playlist"):
            if any(name.startswith("kdenlive:docproperties.") for name in properties_of(playlist)):
                return playlist
        return None

    @cached_property
    def main(self) -> Element:
        """What plays: the last service or, in Kdenlive, the sequence that was open."""
        services = [each for each in self.root if each.tag in SERVICES]
        played = [each for each in services if properties_of(each).get("xml_retain") != "1"]
        if not services:
            raise InputError("it holds no timeline")
        last = (played or services)[-1]
        if self.plays_main(last):
            return self.service_of(tracks_of_tractor(last)[0])
        return last

    @property
    def sequence_settings(self) -> tuple[Element, str]:
        """What holds Kdenlive's guides and groups, and how their names start.

        Before 23.04 a project had one sequence, and those were the bin's.
        """
        if self.bin is None or "kdenlive:uuid" in properties_of(self.main):
            return self.main, "kdenlive:sequenceproperties."
        return self.bin, "kdenlive:docproperties."

    def guides(self) -> list[dict[str, Any]]:
        """Kdenlive's, on the ruler of the sequence that plays."""
        holder, prefix = self.sequence_settings
        listed: list[dict[str, Any]] = json.loads(
            properties_of(holder).get(prefix + "guides") or "[]"
        )
        return listed

    @cached_property
    def category_colours(self) -> dict[int, str]:
        """The colour of each category of Kdenlive's markers."""
        settings = {} if self.bin is None else properties_of(self.bin)
        listed = json.loads(settings.get("kdenlive:docproperties.guidesCategories") or "[]")
        return {each["index"]: named_colour(each["color"]) for each in listed} or CATEGORY_COLOURS

    def plays_main(self, tractor: Element) -> bool:
        """Whether it is the tractor that Kdenlive puts last, to play the open sequence."""
        return "kdenlive:projectTractor" in properties_of(tractor)

    def service_of(self, holder: Element) -> Element:
        """What an entry or a track plays."""
        if holder.tag in SERVICES:
            return holder
        inline = (each for each in holder if each.tag in SERVICES)
        service = self._services.get(holder.get("producer"), next(inline, None))
        if service is None:
            raise InputError(f"it uses {holder.get('producer', '')[:40]!r}, which it does not hold")
        return service

    def is_background(self, track: Element) -> bool:
        """The black under all the tracks, which is longer than the edit."""
        service = self.service_of(track)
        names = (service.get("id"), properties_of(service).get("kdenlive:playlistid"))
        return "background" in names or "black_track" in names

    def frame(self, text: str) -> int:
        """A position: a count of frames, ``00:00:01.500`` or a timecode."""
        text = text.strip()
        if text.count(":") + text.count(";") == 3:
            return frame_of(text, self.frame_rate)
        if ":" not in text:
            return int(float(text))
        *larger, seconds = map(float, text.replace(",", ".").lstrip("-").split(":"))
        hours, minutes = (0.0, *larger)[-2:]
        rate = float(self.frame_rate)
        # MLT rounds the hours and the minutes down to a frame, each by itself.
        whole = floor(rate * hours * 3600) + floor(rate * minutes * 60) + round(rate * seconds)
        return -whole if text.startswith("-") else whole

    def clock(self, frame: int) -> str:
        """The time that MLT reads as this frame."""
        minutes = int(frame / self.frame_rate // 60)
        whole = f"{minutes // 60:02}:{minutes % 60:02}:"
        return f"{whole}{float((frame - self.frame(whole + '0')) / self.frame_rate):06.3f}"

    def keyframes(self, text: str, length: int) -> list[tuple[int, str]]:
        """The values of an animated property. A negative frame counts from the end."""
        found = []
        for item in filter(None, text.strip().split(";")):
            time, _, value = item.rpartition("=")
            frame = self.frame(re.sub(r"\D$", "", time.strip()) or "0")
            found.append((frame + length if frame < 0 else frame, value))
        return sorted(found, key=lambda keyframe: keyframe[0])
