"""What MusicXML cannot tell MuseScore: that chord symbols are silent, and how far to swing."""

import zipfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from vbgm.cue.score import Cue
from vbgm.exporting.notation.marks import swings
from vbgm.support.files import parse_xml


def set_playback(mscz: Path, cue: Cue) -> None:
    """Rewrite a file that MuseScore has just made from the cue's MusicXML."""
    with zipfile.ZipFile(mscz) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(mscz, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            if name.endswith(".mscx"):
                root = parse_xml(content)
                for symbol in root.iter("Harmony"):
                    _set(symbol, "play").text = "0"
                _set_swing(root, cue)
                content = tostring(root, "UTF-8", xml_declaration=True)
            archive.writestr(name, content)


def _set_swing(root: Element, cue: Cue) -> None:
    """A system's text swings every staff. Its ratio is the first note's percentage of a pair."""
    measures, lines = root.findall("Score/Staff[1]/Measure"), cue.sheet.tempo_map.bar_pulses
    for pulses, bar, words in swings(cue.sheet):
        for text in measures[lines.index(pulses)].iterfind("voice/*[text]"):
            if "".join(text.findall("text")[0].itertext()) == words:
                unit = "" if not bar.swing else "16th" if bar.swing_ticks == 1 else "eighth"
                text.tag = "SystemText"
                _set(text, "swing").attrib = {
                    "unit": unit,
                    "ratio": f"{50 + bar.swing * 50 / 3:.0f}",
                }


def _set(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found
