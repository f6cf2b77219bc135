"""The MusicXML file: music21's export, amended where MuseScore would misread it."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from music21.musicxml.m21ToXml import ScoreExporter

from vbgm.cue.score import Cue
from vbgm.export.midi import DRUM_CHANNEL
from vbgm.export.notation.drums import KIT, drum_of
from vbgm.export.notation.marks import plain_text
from vbgm.export.notation.measures import DRUM_ID
from vbgm.export.notation.score import build_score
from vbgm.export.report import character

_BLANK = "\N{NO-BREAK SPACE}"


def write_musicxml(cue: Cue, path: Path, *, title: str = "") -> None:
    """Write the full score. With no title, it is called by its mood and genre."""
    title = plain_text(title or character(cue).capitalize())
    exporter = ScoreExporter(build_score(cue, title), makeNotation=False)
    root = exporter.parse()
    _drop_defaults(root)
    for part, entry in zip(root.findall("part"), root.iter("score-part"), strict=True):
        _name_drums(part, entry)
        for measure in part.iter("measure"):
            _anchor_directions(measure)
    _hide_unprinted_tempos(root)
    indent(root)
    path.write_bytes(exporter.xmlHeader() + tostring(root, encoding="unicode").encode() + b"\n")


def _drop_defaults(root: Element) -> None:
    """music21 names itself as the composer, repeats the title, and dates the file."""
    for tag in ("creator", "movement-title", "encoding-date"):
        for parent in root.findall(f".//{tag}/.."):
            parent[:] = [child for child in parent if child.tag != tag]


def _name_drums(part: Element, entry: Element) -> None:
    """A drum note plays the right sound only if it names an instrument that has its MIDI pitch."""
    played = set()
    for note in part.findall("measure/note[unpitched]"):
        pitch = int(note.attrib.pop("id").removeprefix(DRUM_ID))
        played.add(pitch)
        after_duration = [child.tag for child in note].index("duration") + 1
        note.insert(after_duration, Element("instrument", id=f"{part.get('id')}-I{pitch}"))
    if entry.findtext("midi-instrument/midi-channel") != str(DRUM_CHANNEL + 1):
        return
    program = entry.findtext("midi-instrument/midi-program")
    entry[:] = [child for child in entry if not child.tag.endswith("-instrument")]
    # With the whole kit, the user can add drums that the cue does not play.
    ids = {pitch: f"{part.get('id')}-I{pitch}" for pitch in sorted(played | set(KIT))}
    for pitch, name in ids.items():
        instrument = SubElement(entry, "score-instrument", id=name)
        SubElement(instrument, "instrument-name").text = drum_of(pitch).name
    for pitch, name in ids.items():
        sound = SubElement(entry, "midi-instrument", id=name)
        SubElement(sound, "midi-channel").text = str(DRUM_CHANNEL + 1)
        SubElement(sound, "midi-program").text = program
        SubElement(sound, "midi-unpitched").text = str(pitch + 1)


def _anchor_directions(measure: Element) -> None:
    """MuseScore 3 ignores a direction's offset, so step to its place and back instead."""
    children = []
    for child in measure:
        offset = child.find("offset") if child.tag == "direction" else None
        if offset is None:
            children.append(child)
            continue
        child.remove(offset)
        there, back = Element("forward"), Element("backup")
        for step in (there, back):
            SubElement(step, "duration").text = offset.text
        children += [there, child, back]
    measure[:] = children


def _hide_unprinted_tempos(root: Element) -> None:
    """MuseScore 3 prints a number of its own for a tempo that has no text."""
    for direction in root.findall("part/measure/direction/sound[@tempo]/.."):
        for words in direction.iter("words"):
            words.text = _BLANK
