"""A cue's full score as a MusicXML 3.1 file, at concert pitch."""

import hashlib
from dataclasses import astuple
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

from vbgm.cue.parts import role_of
from vbgm.cue.plan import CUT_WEIGHT
from vbgm.cue.score import Cue, Score, Track
from vbgm.cue.sheet import CueSheet
from vbgm.exporting.midi import channels_of
from vbgm.exporting.notation import marks
from vbgm.exporting.notation.drums import KIT, drum_of
from vbgm.exporting.notation.elements import add, add_all, plain_text, small_text
from vbgm.exporting.notation.grid import Grid, grid_of
from vbgm.exporting.notation.measures import Frame, add_measures
from vbgm.exporting.notation.names import short_name, staff_name, standard_sound
from vbgm.exporting.notation.staves import staves_of
from vbgm.exporting.notation.symbols import chord_symbols
from vbgm.exporting.notation.values import SIXTEENTH
from vbgm.exporting.report import character, headline
from vbgm.music.harmony import Key
from vbgm.styles.sounds import SOUNDS

ORIGIN_PREFIX = "vbgm take "
# A band's score order. A part that is not listed goes above them.
_ORDER = ("lead", "strings", "guitar", "piano", "bass", "drums")
# A4, with staves small enough for a whole band to fit it twice, or full-sized for one player.
PAGE_MM, MARGIN_MM, BAND_STAFF_MM, SOLO_STAFF_MM = (210, 297), 14, 5.0, 6.5
_STAFF_TENTHS = 40
_HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE score-partwise PUBLIC'
    ' "-//Recordare//DTD MusicXML 3.1 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">\n'
)


def write_musicxml(cue: Cue, path: Path, *, title: str = "") -> None:
    """Write the full score. With no title, it is called by its mood and genre."""
    root, grid = Element("score-partwise", version="3.1"), grid_of(cue)
    _add_front(root, cue, plain_text(title or character(cue).capitalize()))
    bar_lines = dict.fromkeys(marks.section_starts(cue.sheet), "light-light")
    bar_lines[grid.bars.lines[-1]] = "light-light" if cue.brief.loop else "light-heavy"
    frame = Frame(cue.sheet, grid, _keys(cue.sheet, grid), _accents(cue.sheet, grid), bar_lines)
    order = {name: index for index, name in enumerate(_ORDER)}
    tracks = sorted(cue.score.tracks, key=lambda track: order.get(role_of(track.name), -1))
    entries = add(root, "part-list")
    channels = channels_of(Score(tuple(tracks)))
    for number, track in enumerate(tracks, 1):
        entry = add(entries, "score-part", id=f"P{number}")
        add(entry, "part-name", staff_name(track))
        add(entry, "part-abbreviation", short_name(track, tracks))
        _add_instrument(entry, track, channels[track.name])
        staves = staves_of(track, grid)
        found = [_system_marks(cue, grid) if number == 1 else [], *([] for _ in staves[1:])]
        found[0] += [*marks.dynamic_marks(track, cue.sheet, grid), *marks.sound_names(track, grid)]
        found[-1] += [*marks.pedal_marks(track, grid), *marks.drum_names(track, grid)]
        add_measures(add(root, "part", id=f"P{number}"), staves, found, frame)
    indent(root)
    path.write_bytes(f"{_HEADER}{tostring(root, encoding='unicode')}\n".encode())


def origin_of(cue: Cue) -> str:
    """A line that notation programs keep, by which an edited score is known for this take's."""
    notes = [(track.name, [astuple(note) for note in track.notes]) for track in cue.score.tracks]
    return ORIGIN_PREFIX + hashlib.sha256(repr(notes).encode()).hexdigest()[:12]


def _keys(sheet: CueSheet, grid: Grid) -> list[Key]:
    """A silent bar changes no signature."""
    heard = [sheet.scene_of(bar).key if plan.parts else None for bar, plan in enumerate(sheet.bars)]
    keys = [next(filter(None, heard), sheet.key)] * (sheet.tempo_map.lead_in_bars + 1)
    for key in heard:
        keys.append(key or keys[-1])
    return keys[1:] + keys[-1:] * (len(grid.bars.lines) - len(keys))


def _accents(sheet: CueSheet, grid: Grid) -> set[int]:
    tempo_map = sheet.tempo_map
    return {
        tempo_map.played_pulses[bar] + accent.tick * SIXTEENTH
        if accent.exact_seconds is None
        else grid.place(tempo_map.pulses_at(accent.exact_seconds))
        for bar, plan in enumerate(sheet.bars)
        for accent in plan.accents
        if accent.forced and accent.weight >= CUT_WEIGHT
    }


def _system_marks(cue: Cue, grid: Grid) -> list[marks.Mark]:
    found = [
        *marks.tempo_marks(grid),
        *marks.swing_marks(cue.sheet),
        *marks.rehearsal_marks(cue.sheet),
        *marks.hit_points(cue, grid),
        *marks.scene_names(cue.sheet),
    ]
    if not all(track.percussive for track in cue.score.tracks):
        found += chord_symbols(cue, grid)
    if cue.brief.loop:
        # A repeat sign would make a notation program play the cue twice.
        found.append((grid.bars.lines[-2], small_text("then loop to bar 1")))
    return found


def _add_instrument(entry: Element, track: Track, channel: int) -> None:
    # With the whole kit, the user can add drums that the cue does not play.
    drums = sorted({*KIT, *(note.pitch for note in track.notes)})
    sounds = {
        f"{entry.get('id')}-I{pitch}": pitch for pitch in (drums if track.percussive else [0])
    }
    for name, pitch in sounds.items():
        title = drum_of(pitch).name if track.percussive else SOUNDS[track.sound].title
        add_all(
            entry, "score-instrument", instrument_name=title, instrument_sound=standard_sound(track)
        ).set("id", name)
    for name, pitch in sounds.items():
        sound = add_all(
            entry, "midi-instrument", midi_channel=channel + 1, midi_program=track.program + 1
        )
        sound.set("id", name)
        if track.percussive:
            add(sound, "midi-unpitched", pitch + 1)


def _add_front(root: Element, cue: Cue, title: str) -> None:
    add(root, "work/work-title", title)
    identification = add(root, "identification")
    add(identification, "encoding/software", "vbgm")
    add(identification, "source", origin_of(cue))
    staff_mm = BAND_STAFF_MM if len(cue.score.tracks) > 1 else SOLO_STAFF_MM
    width, height, margin = (round(mm * _STAFF_TENTHS / staff_mm) for mm in (*PAGE_MM, MARGIN_MM))
    defaults = add(root, "defaults")
    add_all(defaults, "scaling", millimeters=staff_mm, tenths=_STAFF_TENTHS)
    page = add_all(defaults, "page-layout", page_height=height, page_width=width)
    margins = {f"{side}_margin": margin for side in ("left", "right", "top", "bottom")}
    add_all(page, "page-margins", **margins)
    # MuseScore tells a title from a composer's line by their places alone.
    for words, points, x, y, side, edge in (
        (title, 20, width // 2, height - margin, "center", "top"),
        (plain_text(headline(cue)), 9, width - margin, height - 2 * margin, "right", "bottom"),
    ):
        place = {"default_x": x, "default_y": y, "justify": side, "halign": side, "valign": edge}
        add(add(root, "credit", page=1), "credit-words", words, font_size=points, **place)
