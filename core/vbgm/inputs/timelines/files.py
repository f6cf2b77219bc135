"""Reading a file of timelines. Which format it is in is known by its structure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from vbgm.inputs.timelines.content import Reading
from vbgm.inputs.timelines.fcpxml import read_fcpxml
from vbgm.inputs.timelines.mlt import read_mlt
from vbgm.inputs.timelines.otio import read_otio
from vbgm.inputs.timelines.xmeml import read_xmeml
from vbgm.media.timelines import otio
from vbgm.media.timelines.damage import explained
from vbgm.media.timelines.timeline import Document, Timeline
from vbgm.support.errors import InputError
from vbgm.support.files import parse_xml, read_bytes
from vbgm.support.limits import MAX_TIMELINE_BYTES

# Exports round a picture's length to frames, and its sound may outlast it a little.
_SAME_LENGTH_SECONDS = 0.2
_CLIP_TAGS = (b"<entry ", b"<clipitem", b"<asset-clip ", b"<clip ", b'"Clip.')
_XML_FORMATS = {"xmeml": "xml", "fcpxml": "fcpxml", "mlt": "mlt"}


def file_in(path: Path) -> Path:
    """Final Cut saves a folder, which macOS shows as a file."""
    return path / "Info.fcpxml" if path.suffix.lower() == ".fcpxmld" else path


def read_timeline(path: Path, duration_seconds: float | None = None) -> Timeline:
    """The file's timeline or, if it has several, the one of this length. No media are opened."""
    file = file_in(path)
    content = read_bytes(file, MAX_TIMELINE_BYTES)
    with explained(path):
        # Counting is far quicker than parsing.
        Reading().count(sum(map(content.count, _CLIP_TAGS)))
        is_json = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[{\[]", content)
        root = otio.parse(content) if is_json else parse_xml(content)
        if (timelines := timelines_of(root, file, content)) is None:
            raise InputError(
                "it is not a timeline; export OpenTimelineIO, Final Cut Pro XML or FCPXML,"
                " or give a project of Kdenlive or Shotcut"
            )
        return the_one(timelines, duration_seconds)


def timelines_of(root: Any, file: Path, content: bytes = b"") -> list[Timeline] | None:
    """Those in parsed XML or JSON. None if that is of another kind."""
    if isinstance(root, dict) and "OTIO_SCHEMA" in root:
        kind, found = "otio", read_otio(root)
    elif not isinstance(root, Element) or not (kind := _XML_FORMATS.get(root.tag, "")):
        return None
    elif kind == "mlt":
        found = read_mlt(root, file)
    else:
        found = read_xmeml(root) if kind == "xml" else read_fcpxml(root)
    documents = (Document(file.absolute(), kind, content, number) for number in range(len(found)))
    # Resolve's OpenTimelineIO has no name but that of its file.
    return [
        replace(each, name=each.name or file.stem, document=one)
        for each, one in zip(found, documents, strict=True)
    ]


def the_one(timelines: Sequence[Timeline], duration_seconds: float | None) -> Timeline:
    """The only timeline, or the only one of this length."""
    if not timelines:
        raise InputError("it holds no timeline; export the project or sequence, not its clips")
    as_long = [
        timeline
        for timeline in timelines
        if abs(timeline.duration_seconds - (duration_seconds or -1)) < _SAME_LENGTH_SECONDS
    ]
    likely = as_long or [each for each in timelines if each.frames] or timelines[:1]
    if len(likely) > 1:
        names = ", ".join(repr(timeline.name[:30]) for timeline in likely[:3])
        raise InputError(f"it holds {len(likely)} timelines, such as {names}; export only one")
    return likely[0]
