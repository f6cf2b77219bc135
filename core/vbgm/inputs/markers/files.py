"""Reading a file of markers. Its format is known by its structure, never by its name."""

import codecs
import json
import re
from dataclasses import replace
from pathlib import Path

from vbgm.cue.marker import Marker
from vbgm.inputs.markers.avid_xml import read_avid_xml
from vbgm.inputs.markers.edl import read_edl
from vbgm.inputs.markers.entries import spanning
from vbgm.inputs.markers.listings import read_avid, read_premiere, read_pro_tools
from vbgm.inputs.markers.lists import read_list
from vbgm.inputs.markers.marker import Markers, hits_and_scenes, of_colour
from vbgm.inputs.markers.sheets import read_sheet
from vbgm.inputs.markers.timelines import markers_of
from vbgm.inputs.markers.times import Clock
from vbgm.inputs.timelines.files import file_in, timelines_of
from vbgm.inputs.timelines.mlt_markers import guides_of
from vbgm.media.timelines.damage import explained
from vbgm.support.errors import InputError, LimitError
from vbgm.support.files import parse_xml, read_bytes, read_start, read_text
from vbgm.support.limits import MAX_HITS, MAX_TIMELINE_BYTES

_JSON = re.compile(r'\s*(\{\s*"|\[\s*[{\]])')
# Lines that only frame a list: Markdown's fences and rules, and Excel's hint of its delimiter.
_FRAMING = re.compile(r"^(```\w*|[|: ]*---[-|: ]*|sep=.)$", re.MULTILINE)


def read_markers(path: Path, clock: Clock, choice: str | None = None) -> Markers:
    """The markers of an editor's export, a list, a MIDI file, or a video with chapters.

    With a colour as the `choice`, only those that have it.
    """
    file = file_in(path)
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
        text = re.sub("\r\n?", "\n", read_text(file, MAX_TIMELINE_BYTES).replace("\0", ""))
    with explained(path):
        if not binary:
            found = _parse(file, text, clock)
        if len(found.markers) > MAX_HITS:
            raise LimitError(f"{len(found.markers)} markers are past the limit of {MAX_HITS}")
        found = _chosen(found, choice)
        usable = any(hits_and_scenes(found.markers))
    if not usable:
        raise InputError(f"{path} holds no hit points ({found.format_name})")
    return found


def _chosen(found: Markers, choice: str | None) -> Markers:
    markers = tuple(of_colour(found.markers, choice))
    if found.markers and not markers:
        colours = ", ".join(sorted({marker.colour for marker in found.markers} - {""}))
        has = f"they are {colours}" if colours else "this kind of file gives them no colours"
        raise InputError(f"--markers {choice} takes none of its markers: {has}; give --markers all")
    others = len(found.markers) - len(markers)
    left_out = [f"{others} of {'other colours' if others > 1 else 'another colour'}"] * bool(others)
    return replace(found, markers=markers, left_out=(*found.left_out, *left_out))


def _parse(path: Path, text: str, clock: Clock) -> Markers:
    if re.match(r"\s*<[?!\w]", text):
        return _xml(path, clock)
    if _JSON.match(text):
        return _json(path, text, clock)
    text = _FRAMING.sub("", text)
    readers = (read_pro_tools, read_edl, read_avid, read_premiere, read_sheet)
    return next(filter(None, (read(text, clock) for read in readers)), None) or read_list(
        text, clock
    )


def _xml(path: Path, clock: Clock) -> Markers:
    root = parse_xml(read_bytes(path, MAX_TIMELINE_BYTES))
    if root.tag.rpartition("}")[2] == "StreamItems":
        return read_avid_xml(root, clock)
    if (timelines := timelines_of(root, path)) is None:
        raise InputError(
            "this XML is not from Final Cut, Premiere, Resolve, Avid, Kdenlive or Shotcut"
        )
    return markers_of(timelines, clock)


def _json(path: Path, text: str, clock: Clock) -> Markers:
    content = json.loads(text)
    if (timelines := timelines_of(content, path)) is not None:
        return markers_of(timelines, clock)
    if isinstance(content, list) and all("pos" in guide for guide in content):
        rate = clock.known_frame_rate("a list of Kdenlive guides")
        return Markers("Kdenlive guides", tuple(guides_of(content, rate)))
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
