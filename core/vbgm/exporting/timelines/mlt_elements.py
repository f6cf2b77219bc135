"""What projects of Kdenlive and of Shotcut are both made of."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from vbgm.exporting.timelines.elements import add, element
from vbgm.exporting.timelines.music import Keyframes

# What each program calls its filter for a volume with keyframes.
_VOLUME_NAMES = {"shotcut:filter": "audioGain", "kdenlive_id": "volume"}


def add_properties(holder: Element, settings: Mapping[str, object]) -> Element:
    """Give an element these properties, and return it."""
    for name, value in settings.items():
        add(holder, "property", name=name).text = str(value)
    return holder


def set_property(holder: Element, name: str, value: object) -> None:
    """Change a property, or add it before the element's other children."""
    if name in holder.attrib:
        holder.set(name, str(value))
        return
    found = next((each for each in holder.iterfind("property") if each.get("name") == name), None)
    if found is None:
        holder.insert(0, found := element("property", name=name))
    found.text = str(value)


def volume_filters(
    keyframes: Keyframes, frames: range, ids: Iterator[str], key: str
) -> list[Element]:
    """For a clip that plays these frames. `key` is the property by which its program knows it."""
    if not keyframes:
        return []
    # MLT reaches a frame's level at the end of that frame.
    levels = {0: keyframes[0][1]} | {max(frame - 1, 0): db for frame, db in keyframes}
    level = ";".join(f"{frame}={db:g}" for frame, db in levels.items())
    volume = element("filter", id=next(ids), **{"in": frames.start, "out": frames[-1]})
    settings = {"mlt_service": "volume", key: _VOLUME_NAMES[key]}
    return [add_properties(volume, settings | {"level": level if len(levels) > 1 else level[2:]})]
