"""Adding to XML, so that any name stays text and the rest of the file stays as it was."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

# XML has no way to write these at all.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, /, **attributes: object) -> Element:
    """Attributes that are None are left out."""
    return Element(tag, {name: str(v) for name, v in attributes.items() if v is not None})


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """A new last child."""
    parent.append(child := element(tag, **attributes))
    return child


def add_texts(parent: Element, /, **texts: object) -> Element:
    """Give an element a child for each text, and return it."""
    for tag, text in texts.items():
        SubElement(parent, tag).text = str(text).upper() if isinstance(text, bool) else str(text)
    return parent


def child_of(parent: Element, tag: str) -> Element:
    """The child with this tag, which is added if there is none."""
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def insert_before(parent: Element, tags: Iterable[str], *children: Element) -> None:
    """Put children before the first that has one of these tags, or else last."""
    later = frozenset(tags)
    place = next((at for at, child in enumerate(parent) if child.tag in later), len(parent))
    parent[place:place] = children


def free_ids(root: Element, prefix: str) -> Iterator[str]:
    """Numbered ids that nothing in the file has."""
    used = {each.get("id") for each in root.iter()}
    return (name for name in (f"{prefix}{number}" for number in count(1)) if name not in used)


def xml_bytes(root: Element, *, doctype: bool, space: str) -> bytes:
    """The whole file. Only the space between elements is laid out afresh."""
    # In a title, the space between two runs of text is text too.
    texts = {e: (e.text, e.tail) for title in root.iter("text") for e in title.iter()}
    indent(root, space)
    for each, (text, tail) in texts.items():
        each.text, each.tail = text, each.tail if each.tag == "text" else tail
    body = _FORBIDDEN.sub("\ufffd", tostring(root, "unicode")).replace("\r", "&#13;")
    head = '<?xml version="1.0" encoding="UTF-8"?>\n' + f"<!DOCTYPE {root.tag}>\n" * doctype
    return f"{head}{body}\n".encode()
