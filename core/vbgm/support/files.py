"""Reading a user's small files, with errors that are fit to show, and writing a file whole."""

import os
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from vbgm.support.errors import InputError, LimitError

UNFINISHED_PATTERN = "[0-9a-f]" * 16 + ".partial"
"""The names of the files that `whole_file` is still writing."""
# Fifty megabytes of a timeline or a score have fewer tags than this.
MAX_XML_DEPTH, MAX_XML_TAGS = 256, 4_000_000


def read_start(path: Path, size_bytes: int) -> bytes:
    """A file's first bytes."""
    try:
        with path.open("rb") as file:
            return file.read(size_bytes)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    """The whole of a file that is no larger than the limit."""
    data = read_start(path, limit_bytes + 1)
    if len(data) > limit_bytes:
        raise LimitError(f"{path} is past the limit of {limit_bytes / 1e6:.0f} MB")
    return data


def folded(name: str) -> str:
    """A file's name, to compare. Macs spell an accent their own way, and the case may differ."""
    return unicodedata.normalize("NFC", name).casefold()


def read_text(path: Path, limit_bytes: int) -> str:
    """The `text_of` a file that is no larger than the limit."""
    return text_of(read_bytes(path, limit_bytes), str(path))


def text_of(data: bytes, name: str) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(data, cp_isolation=encodings, threshold=1)
    if not found:
        raise InputError(f"cannot read {name} as text; save it as UTF-8")
    # On a few words the library's own ranking can prefer Windows-1252 to valid UTF-8.
    return str(min(found, key=lambda reading: reading.encoding == "cp1252"))


class _BoundedTree(TreeBuilder):
    depth = 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self.depth += 1
        if self.depth > MAX_XML_DEPTH:
            raise LimitError(f"its XML is nested over {MAX_XML_DEPTH} deep, the limit")
        return super().start(tag, attributes)

    def end(self, tag: Any, /) -> Element:
        self.depth -= 1
        return super().end(tag)


def parse_xml(data: bytes, *, comments: bool = False) -> Element:
    """The root. No entity is expanded, and nothing is fetched."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import XMLParser

    if data.count(b"<") > MAX_XML_TAGS:
        raise LimitError(f"its XML has over {MAX_XML_TAGS:,} tags, the limit")
    parser = XMLParser(target=_BoundedTree(insert_comments=comments, insert_pis=comments))
    try:
        parser.feed(data.lstrip())
        root: Element = parser.close()
        return root
    except LimitError:
        raise
    except DefusedXmlException as error:
        raise InputError("its XML declares entities, which are not read") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"its XML is damaged: {error}") from error


@contextmanager
def whole_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is finished.

    Several processes may write one path at once. No other user can ever open a private file.
    """
    unfinished = path.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        with open(
            unfinished, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)
        ) as file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
