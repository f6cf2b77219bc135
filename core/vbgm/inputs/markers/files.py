"""Reading a file of markers. Its format is known by its structure, never by its name."""

import codecs
import json
import re
from pathlib import Path

from vbgm.inputs.markers.edl import read_edl
from vbgm.inputs.markers.entries import spanning
from vbgm.inputs.markers.final_cut import read_fcpxml, read_xmeml
from vbgm.inputs.markers.frame_lists import read_avid_xml, read_guides, read_kdenlive
from vbgm.inputs.markers.listings import read_avid, read_premiere, read_pro_tools
from vbgm.inputs.markers.lists import read_list
from vbgm.inputs.markers.marker import Marker, Markers, hits_and_scenes
from vbgm.inputs.markers.otio import read_otio
from vbgm.inputs.markers.sheets import read_sheet
from vbgm.inputs.markers.times import Clock
from vbgm.support.errors import InputError, LimitError
from vbgm.support.files import parse_xml, read_bytes, read_start, read_text
from vbgm.support.limits import MAX_HITS

# A feature's whole timeline, as XML, is some tens of megabytes.
MAX_FILE_BYTES = 50_000_000
_XML_READERS = {
    "fcpxml": read_fcpxml,
    "xmeml": read_xmeml,
    "mlt": read_kdenlive,
    "StreamItems": read_avid_xml,
}
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{\]])')
# Lines that only frame a list: Markdown's fences and rules, and Excel's hint of its delimiter.
_FRAMING = re.compile(r"^(```\w*|[|: ]*---[-|: ]*|sep=.)$", re.MULTILINE)
# What a reader meets in a timeline whose fields are missing or of another type.
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


def read_markers(path: Path, clock: Clock) -> Markers:
    """The markers of an editor's export, a list, a MIDI file, or a video with chapters."""
    # Final Cut saves a folder, which macOS shows as a file.
    file = path / "Info.fcpxml" if path.suffix.lower() == ".fcpxmld" else path
    start = read_start(file, 4096)
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError(
            f"{path} is a workbook or a project; export its markers as CSV, EDL or XML"
        )
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    binary = not wide and bool(re.search(rb"\0\0\0|[\1-\7]", start))
    if binary:
        found = _midi_markers(file) if b"MThd" in start else _chapters(file)
    else:
        text = re.sub("\r\n?", "\n", read_text(file, MAX_FILE_BYTES).replace("\0", ""))
    try:
        if not binary:
            found = _parse(file, text, clock)
        if len(found.markers) > MAX_HITS:
            raise LimitError(f"{len(found.markers)} markers are past the limit of {MAX_HITS}")
        usable = any(hits_and_scenes(found.markers))
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    if not usable:
        raise InputError(f"{path} holds no hit points ({found.format_name})")
    return found


def _parse(path: Path, text: str, clock: Clock) -> Markers:
    if re.match(r"\s*<[?!\w]", text) or _JSON.match(text):
        try:
            return _json(text, clock) if _JSON.match(text) else _xml(path, clock)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"it is damaged, or is no timeline ({str(error)[:80]})") from error
    text = _FRAMING.sub("", text)
    readers = (read_pro_tools, read_edl, read_avid, read_premiere, read_sheet)
    return next(filter(None, (read(text, clock) for read in readers)), None) or read_list(
        text, clock
    )


def _xml(path: Path, clock: Clock) -> Markers:
    root = parse_xml(read_bytes(path, MAX_FILE_BYTES))
    if not (read := _XML_READERS.get(root.tag.rpartition("}")[2])):
        raise InputError("this XML is not from Final Cut, Premiere, Resolve, Avid or Kdenlive")
    return read(root, clock)


def _json(text: str, clock: Clock) -> Markers:
    content = json.loads(text)
    if isinstance(content, dict) and "OTIO_SCHEMA" in content:
        return read_otio(content, clock)
    if isinstance(content, list) and all("pos" in guide for guide in content):
        return read_guides(content, clock.known_frame_rate("a list of Kdenlive guides"))
    raise InputError("this JSON is neither OpenTimelineIO nor Kdenlive's guides")


def _chapters(path: Path) -> Markers:
    from vbgm.media.file import MediaFile
    from vbgm.media.source import open_media

    with open_media(MediaFile.at(path)) as container:
        chapters = container.chapters()
    markers = []
    for chapter in chapters:
        start, end = (
            float(t * (chapter["time_base"] or 0)) for t in (chapter["start"], chapter["end"])
        )
        markers.append(spanning(start, chapter["metadata"].get("title", ""), end - start))
    return Markers("video's chapters", tuple(markers))


def _midi_markers(path: Path) -> Markers:
    from vbgm.music.midi import MidiPiece

    midi = MidiPiece.read(path)
    markers = (Marker(float(midi.tempos.seconds(pulses)), name) for pulses, name in midi.markers)
    return Markers("MIDI markers", tuple(markers))
