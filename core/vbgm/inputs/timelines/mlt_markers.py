"""Kdenlive's guides and clip markers, which are JSON, and Shotcut's markers."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from vbgm.cue.marker import Marker
from vbgm.inputs.timelines.content import marker_at
from vbgm.media.timelines.mlt import CATEGORY_COLOURS, Project, named_colour, properties_of


def guides_of(
    guides: list[dict[str, Any]], frame_rate: float, colours: Mapping[int, str] = CATEGORY_COLOURS
) -> list[Marker]:
    """From the list that Kdenlive exports, and keeps in its projects."""
    return [
        marker
        for guide in guides
        for marker in marker_at(
            guide["pos"] / frame_rate,
            guide.get("duration", 0) / frame_rate,
            guide.get("comment"),
            "",
            colours.get(guide.get("type", 0), ""),
        )
    ]


def timeline_markers(project: Project) -> list[Marker]:
    """Those on the ruler of the sequence that plays."""
    found = guides_of(project.guides(), float(project.frame_rate), project.category_colours)
    return found + _shotcut_markers(project, project.main)


def _shotcut_markers(project: Project, tractor: Element) -> list[Marker]:
    found, rate = [], float(project.frame_rate)
    for marker in map(properties_of, tractor.iterfind("properties[@name='shotcut:markers']/*")):
        first = project.frame(marker["start"])
        frames = project.frame(marker.get("end") or marker["start"]) - first
        length = (frames + 1) / rate if frames else 0.0
        found += marker_at(
            first / rate, length, marker.get("text"), "", named_colour(marker.get("color"))
        )
    return found
