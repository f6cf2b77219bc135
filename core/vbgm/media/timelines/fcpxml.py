"""The shape of Final Cut Pro's FCPXML."""

from fractions import Fraction
from xml.etree.ElementTree import Element

from vbgm.media.timelines.names import is_stem

CLIPS = frozenset(
    ("asset-clip", "clip", "ref-clip", "sync-clip", "mc-clip", "video", "audio", "title", "gap")
)


def projects_in(root: Element) -> list[Element]:
    """Those that have a sequence."""
    return [each for each in root.iter("project") if each.find("sequence") is not None]


def time_of(element: Element, attribute: str) -> Fraction:
    """In seconds. It is written as ``5s`` or ``1001/30000s``."""
    count, _, unit = element.get(attribute, "0s").strip().removesuffix("s").partition("/")
    # Fraction would work out any power of ten that it was given as text.
    whole = int(count) if count.lstrip("-").isdigit() else Fraction(float(count))
    return Fraction(whole, int(unit or 1))


def locations_of(asset: Element) -> tuple[str, ...]:
    """Its original, and then any proxy. Before version 1.9, the asset itself has the URL."""
    kinds = sorted(asset.iterfind("media-rep"), key=lambda each: each.get("kind") == "proxy-media")
    return tuple(each.attrib["src"] for each in (asset, *kinds) if each.get("src"))


def stem_ids(root: Element) -> set[str | None]:
    """Those of the assets that are vbgm's stems, and of the compound clips of nothing else."""
    stems = {each.get("id") for each in root.iter("asset") if any(map(is_stem, locations_of(each)))}
    compounds = root.iterfind("resources/media")
    return stems | {each.get("id") for each in compounds if _plays_only(each, stems)}


def is_music(element: Element, stems: set[str | None]) -> bool:
    """Whether it is a connected clip or storyline that plays nothing but stems."""
    return bool(stems and element.get("lane")) and _plays_only(element, stems)


def _plays_only(element: Element, stems: set[str | None]) -> bool:
    played = {each.get("ref") for each in element.iter() if each.tag in CLIPS} - {None}
    return bool(played) and played <= stems
