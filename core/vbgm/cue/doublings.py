"""The instruments that join a part as the music rises. The mix and the MIDI file both have them."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from vbgm.cue.score import Track
from vbgm.cue.sheet import CueSheet
from vbgm.music.notes import Note
from vbgm.styles.style import ChannelStrip, Mix


class DoubledLine(NamedTuple):
    """What one of them plays, and where it is in the mix."""

    sound: str
    strip: ChannelStrip
    mix: Mix
    notes: tuple[Note, ...]


def doubled_lines(track: Track, sheet: CueSheet) -> list[DoubledLine]:
    """Those of a part. Where the user has named the parts, or this one's sound, it plays alone."""
    lines: dict[tuple[str, ChannelStrip, Mix], list[Note]] = defaultdict(list)
    place_of = sheet.tempo_map.nearest_place
    for (bar, _), together in groupby(track.notes, key=lambda note: place_of(note.onset_pulses)):
        scene, chord = sheet.scene_of(bar), list(together)
        strip, pulses = scene.style.strip_of(track.name), chord[0].onset_pulses
        if "instruments" in scene.asked or track.sound_at(pulses) not in strip.sounds:
            continue
        for each in strip.doublings:
            if track.lift_at(pulses) < each.lift or each.sound in scene.barred_sounds:
                continue
            own = replace(strip, level_db=strip.level_db + each.level_db, pan=each.pan)
            notes = [max(chord, key=lambda note: note.pitch)] if each.top else chord
            moved = (replace(note, pitch=note.pitch + 12 * each.octaves) for note in notes)
            lines[each.sound, own, scene.style.mix] += (n for n in moved if 0 <= n.pitch < 128)
    return [DoubledLine(*key, tuple(notes)) for key, notes in lines.items() if notes]
