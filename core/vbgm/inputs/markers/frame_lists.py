"""Markers that are counted in frames from the start: Kdenlive's guides, and Avid's XML."""

import json
from typing import Any
from xml.etree.ElementTree import Element

from vbgm.inputs.markers.entries import spanning
from vbgm.inputs.markers.marker import Markers, telling_name
from vbgm.inputs.markers.times import Clock
from vbgm.support.errors import InputError


def read_guides(guides: list[dict[str, Any]], frame_rate: float) -> Markers:
    """The JSON that Kdenlive exports, and keeps in its projects."""
    markers = (
        spanning(
            guide["pos"] / frame_rate,
            str(guide.get("comment", "")),
            guide.get("duration", 0) / frame_rate,
        )
        for guide in guides
    )
    return Markers("Kdenlive guides", tuple(markers))


def read_kdenlive(root: Element, clock: Clock) -> Markers:
    """The guides of the sequence that was open when the project was saved."""

    def setting(holder: Element, name: str) -> str | None:
        return holder.findtext(f".//property[@name='kdenlive:{name}']")

    active = setting(root, "docproperties.activetimeline")
    sequences = [
        each for each in root.iter("tractor") if active and setting(each, "uuid") == active
    ]
    guides = setting(next(iter(sequences), root), "sequenceproperties.guides")
    if not (guides := guides or setting(root, "docproperties.guides")):
        raise InputError("this MLT project has no Kdenlive guides")
    profile = root.findall("profile")[0].attrib
    rate = int(profile["frame_rate_num"]) / int(profile["frame_rate_den"])
    return read_guides(json.loads(guides), rate)


def read_avid_xml(root: Element, clock: Clock) -> Markers:
    """Each marker is a list of named attributes."""
    rate, markers = clock.known_frame_rate("Avid's marker XML"), []
    for marker in root.iterfind(".//{*}AvClass"):
        facts = {
            each.findtext("{*}AvProp[@name='OMFI:ATTB:Name']"): each[-1].text
            for each in marker.iterfind("{*}List/{*}ListElem")
            if len(each)
        }
        if frame := facts.get("_ATN_CRM_TC"):
            name = telling_name(facts.get("_ATN_CRM_COM"), facts.get("_ATN_CRM_MARKNAME"))
            length = int(facts.get("_ATN_CRM_LENGTH") or 0)
            markers.append(spanning(int(frame) / rate, name, length / rate))
    return Markers("Avid marker XML", tuple(markers))
