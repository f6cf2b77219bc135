"""What is written round the notes: tempo, swing, scenes, hit points, dynamics and pedal."""

import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from string import ascii_uppercase
from xml.etree.ElementTree import Element

from vbgm.cue.score import Cue, Track
from vbgm.cue.sheet import CueSheet
from vbgm.exporting.notation.drums import KIT, drum_of
from vbgm.exporting.notation.elements import direction, plain_text, small_text, tempo
from vbgm.exporting.notation.grid import Grid
from vbgm.exporting.notation.values import BEAT, EIGHTH, THIRTY_SECOND
from vbgm.exporting.report import clock
from vbgm.music.metre import METRES
from vbgm.music.notes import SUSTAIN
from vbgm.music.tempo import TempoBar
from vbgm.styles.sounds import SOUNDS

Mark = tuple[int, Element]
"""A written position, and what is written there."""

# About one step of a metronome. Smaller changes are played, and not printed.
PRINTED_TEMPO_CHANGE = 0.04
DYNAMICS = ("p", "mp", "mf", "f", "ff")
# In steps of `DYNAMICS`. Over a half, so that a level on the edge of two does not flicker.
DYNAMICS_CHANGE = 0.75
# Characters. About as wide as a timecode, so that a name in a line's last bar stays on the page.
LABEL_WIDTH = 16
LABEL_LINES = 4
# From halfway to a triplet's feel, a swing is no longer called light.
FULL_SWING = 0.5
SWING_WORDS = ("Straight", "Light swing", "Swing")


def tempo_marks(grid: Grid) -> Iterator[Mark]:
    """A mark for every change, so that playback stays on picture. Few have a number to print."""
    bars, printed, last = grid.bars.tempo_map, {}, 0.0
    for pulses, bar in zip(bars.played_pulses, bars.bars[bars.lead_in_bars :], strict=False):
        if abs(bar.bpm - last) > PRINTED_TEMPO_CHANGE * last:
            printed[pulses] = last = bar.bpm
    played = {pulses: bar.bpm for pulses, bar in zip(bars.bar_pulses, bars.bars, strict=False)}
    for place, onset in grid.bends.items():
        before, after = place - THIRTY_SECOND, place + THIRTY_SECOND
        for pulses, start, end in ((before, before, onset), (place, onset, after)):
            seconds = bars.seconds_at(end) - bars.seconds_at(start)
            played[pulses] = 60 * THIRTY_SECOND / BEAT / seconds
        if after < bars.bar_pulses[-1]:
            played[after] = bars.bars[grid.bars.index(after)].bpm
    for pulses, bpm in sorted(played.items()):
        if pulses in printed or pulses == 0 or bpm != last:
            compound = METRES[bars.bars[grid.bars.index(pulses)].grouping].compound
            yield pulses, tempo(bpm, printed.get(pulses), compound=compound)
        last = bpm


def swings(sheet: CueSheet) -> Iterator[tuple[int, TempoBar, str]]:
    """Where the swing changes: the position, the bar, and the words that say how it is played."""
    last, tempo_map = SWING_WORDS[0], sheet.tempo_map
    for index, (bar, plan) in enumerate(zip(tempo_map.played, sheet.bars, strict=True)):
        words = SWING_WORDS[(bar.swing > 0) + (bar.swing >= FULL_SWING)]
        words += f" {'16ths' if bar.swing_ticks == 1 else '8ths'}" * (bar.swing > 0)
        if words != last and plan.parts and not plan.final:
            last = words
            yield tempo_map.played_pulses[index], bar, words


def swing_marks(sheet: CueSheet) -> Iterator[Mark]:
    """Swung notes are written straight, under words."""
    for pulses, _, words in swings(sheet):
        yield pulses, direction("words", words, font_weight="bold")


def scene_names(sheet: CueSheet) -> Iterator[Mark]:
    """Over each scene's first bar. Settings such as ``key:Bb`` have marks of their own."""
    last = None
    for bar, plan in enumerate(sheet.bars):
        said = plain_text(sheet.scene_of(bar).name).split(", ")
        if plan.scene != last and (name := ", ".join(word for word in said if ":" not in word)):
            words = direction("words", _label(name), font_style="italic", font_weight="bold")
            yield sheet.tempo_map.played_pulses[bar], words
        last = plan.scene


def section_starts(sheet: CueSheet) -> list[int]:
    """Where each section starts."""
    starts = zip(sheet.tempo_map.played_pulses, sheet.bars, strict=False)
    return [pulses for pulses, plan in starts if plan.starts_section and plan.parts]


def rehearsal_marks(sheet: CueSheet) -> Iterator[Mark]:
    """A to Z, then A2 and so on."""
    for index, pulses in enumerate(section_starts(sheet)):
        lap, letter = divmod(index, len(ascii_uppercase))
        name = f"{ascii_uppercase[letter]}{lap + 1 if lap else ''}"
        yield pulses, direction("rehearsal", name, enclosure="rectangle")


def hit_points(cue: Cue, grid: Grid) -> Iterator[Mark]:
    """The name and timecode of each hit and cut that the music meets, and of a late start."""
    tempo_map = cue.sheet.tempo_map
    points = [
        (
            tempo_map.pulses_at(hit.seconds + hit.late_seconds),
            hit.seconds,
            plain_text(hit.name) or hit.kind,
        )
        for hit in cue.sheet.hits
        if not hit.problem
    ]
    start = tempo_map.played_pulses[0]
    if start and all(abs(pulses - start) > 1 for pulses, _, _ in points):
        points.append((start, tempo_map.played_seconds[0], "start"))
    for pulses, seconds, label in points:
        words = f"{_label(label)}\n{timecode(seconds, cue.rhythm.frame_rate)}"
        yield grid.place(pulses), small_text(words)


def _label(text: str) -> str:
    return "\n".join(textwrap.wrap(text, LABEL_WIDTH, max_lines=LABEL_LINES, placeholder="…"))


def dynamic_marks(track: Track, sheet: CueSheet, grid: Grid) -> Iterator[Mark]:
    """The level at a part's first note, and at its first note after each change."""
    starts, levels, last = sheet.tempo_map.played_pulses[:-1], _levels(sheet), None
    for note in grid.notes[track.name]:
        if (level := levels[max(bisect_right(starts, note.start) - 1, 0)]) != last:
            last = level
            yield note.start, direction(f"dynamics/{DYNAMICS[level]}", placement="below")


def _levels(sheet: CueSheet) -> list[int]:
    """Each bar's, for the whole band, so that a part which enters late is marked like the rest."""
    levels: list[int] = []
    for plan in sheet.bars:
        wanted = plan.dynamics * (len(DYNAMICS) - 1)
        held = levels and abs(wanted - levels[-1]) <= DYNAMICS_CHANGE
        levels.append(levels[-1] if held else round(wanted))
    return levels


def sound_names(track: Track, grid: Grid) -> Iterator[Mark]:
    """Where a part first plays another instrument."""
    changes, sound = [change.pulses for change in track.sound_changes], track.sound
    for note in grid.notes[track.name]:
        index = bisect_right(changes, note.start)
        if index and (now := track.sound_changes[index - 1].sound) != sound:
            sound = now
            yield note.start, small_text(SOUNDS[sound].title)


def drum_names(track: Track, grid: Grid) -> Iterator[Mark]:
    """Where each drum from outside the usual kit first plays."""
    named = set(KIT)
    for note in grid.notes[track.name] if track.percussive else ():
        if note.pitch not in named:
            named.add(note.pitch)
            yield note.start, small_text(drum_of(note.pitch).name)


def pedal_marks(track: Track, grid: Grid) -> Iterator[Mark]:
    """A line under each press. A press just after a chord is written with the chord."""
    notes = grid.notes[track.name]
    onsets, pressed, lifted = [note.start for note in notes], None, 0
    changes = [(c.pulses, c.value >= 64) for c in track.controls if c.number == SUSTAIN]
    for pulses, down in [*changes, (grid.bars.lines[-1], False)] if notes else ():
        place = min(grid.bars.sixteenth(pulses), grid.bars.lines[-1])
        if down and pressed is None:
            at = bisect_left(onsets, max(place - EIGHTH + 1, lifted))
            pressed = onsets[at] if at < len(onsets) else None
        elif not down and pressed is not None:
            last = onsets[max(bisect_left(onsets, place) - 1, 0)]
            following = onsets[(after := bisect_right(onsets, last)) : after + 1]
            held = max(note.end for note in notes[bisect_left(onsets, last) : after])
            if pressed < place:
                lifted = min([held, *following])
                yield (
                    pressed,
                    direction("pedal", None, "below", type="start", line="yes", sign="no"),
                )
                yield lifted, direction("pedal", None, "below", type="stop", line="yes", sign="no")
            pressed = None


def timecode(seconds: float, frame_rate: float) -> str:
    """Non-drop timecode from the first frame, or a plain time where there are no frames."""
    if not frame_rate:
        return clock(seconds)
    whole, frames = divmod(round(seconds * frame_rate), max(round(frame_rate), 1))
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}:{frames:02}"
