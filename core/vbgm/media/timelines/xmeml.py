"""The shape of Final Cut 7's XML, which Premiere and Resolve export."""

from xml.etree.ElementTree import Element

from vbgm.media.timelines.names import is_stem


def sequences_in(root: Element) -> list[Element]:
    """Those that are not nested in another, unless all of them are."""
    nested = {each.get("id") for each in root.iterfind(".//clipitem/sequence")}
    listed = (*root.iterfind("sequence"), *root.iterfind(".//children/sequence"))
    defined = definitions(root)
    whole = (defined.get(("sequence", each.get("id")), each) for each in listed)
    timed = [each for each in whole if each.find("rate") is not None]
    return [each for each in timed if each.get("id", "") not in nested] or timed


def definitions(root: Element) -> dict[tuple[str, str | None], Element]:
    """A file or a sequence is described where it is first used, and after that has only its id."""
    described = (
        e for tag in ("file", "sequence") for e in root.iter(tag) if len(e) and e.get("id")
    )
    return {(each.tag, each.get("id")): each for each in reversed([*described])}


def part_of(
    clip: Element, tag: str, defined: dict[tuple[str, str | None], Element]
) -> Element | None:
    """The description of a clip's ``file`` or ``sequence``."""
    part = clip.find(tag)
    return part if part is None or len(part) else defined.get((tag, part.get("id")), part)


def is_music(clip: Element, defined: dict[tuple[str, str | None], Element]) -> bool:
    """Whether it plays one of vbgm's stems, or a nested sequence of nothing else."""
    nested, found = part_of(clip, "sequence", defined), False
    for item in (clip,) if nested is None else nested.iterfind("media/*/track/*"):
        if item.tag in ("clipitem", "generatoritem"):
            file = part_of(item, "file", defined)
            if file is None or not is_stem(file.findtext("pathurl", "")):
                return False
            found = True
    return found
