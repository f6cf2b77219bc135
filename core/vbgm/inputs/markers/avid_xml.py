"""Avid's markers as XML, which are counted in frames from the start."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from vbgm.inputs.markers.entries import spanning
from vbgm.inputs.markers.marker import Markers, telling_name
from vbgm.inputs.markers.times import Clock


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
            colour = facts.get("_ATN_CRM_COLOR_EXTENDED") or facts.get("_ATN_CRM_COLOR") or ""
            found = spanning(int(frame) / rate, name, length / rate)
            markers.append(replace(found, colour=colour.lower()))
    return Markers("Avid marker XML", tuple(markers))
