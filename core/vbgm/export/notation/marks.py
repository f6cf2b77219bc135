"""What is written round the notes: tempo, rehearsal marks, chords, hit points and dynamics."""

import textwrap
from bisect import bisect_right
from collections.abc import Iterator
from string import ascii_uppercase
from typing import cast

from music21.base import Music21Object
from music21.dynamics import Dynamic
from music21.expressions import RehearsalMark, TextExpression
from music21.style import Enclosure, TextStyle
from music21.tempo import MetronomeMark

from vbgm.cue.score import Cue, Track
from vbgm.cue.sheet import CueSheet
from vbgm.export.notation.drums import KIT, drum_of
from vbgm.export.notation.grid import Grid
from vbgm.export.notation.spelling import chord_symbol
from vbgm.export.notation.values import BEAT, THIRTY_SECOND
from vbgm.export.report import clock
from vbgm.music.metre import TICKS_PER_BAR

Mark = tuple[int, Music21Object]
"""A position in pulses, and what is written there."""

# About one step of a metronome. Smaller changes are played, and not printed.
PRINTED_TEMPO_CHANGE = 0.04
DYNAMICS = ("p", "mp", "mf", "f", "ff")
# In steps of `DYNAMICS`. Over a half, so that a level on the edge of two does not flicker.
DYNAMICS_CHANGE = 0.75
# Characters. About as wide as a timecode, so that a name in a line's last bar stays on the page.
LABEL_WIDTH = 16
LABEL_LINES = 4
SMALL_POINTS = 8


def tempo_marks(grid: Grid) -> Iterator[Mark]:
    """A mark for every change, so that playback stays on picture. Few have a number to print."""
    bars, printed, last = grid.bars, {}, 0.0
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
            played[after] = bars.bars[grid.bar_at(after)].bpm
    for pulses, bpm in sorted(played.items()):
        if pulses in printed or pulses == 0 or bpm != last:
            number = round(printed.get(pulses, bpm))
            mark = MetronomeMark(number=number, numberSounding=round(bpm, 4))
            mark.numberImplicit = pulses not in printed
            mark.placement = "above"  # type: ignore[assignment]
            yield pulses, mark
        last = bpm


def section_starts(sheet: CueSheet) -> list[int]:
    """Where each section starts."""
    starts = zip(sheet.tempo_map.played_pulses, sheet.bars, strict=False)
    return [pulses for pulses, plan in starts if plan.starts_section]


def rehearsal_marks(sheet: CueSheet) -> Iterator[Mark]:
    """A to Z, then A2 and so on."""
    for index, pulses in enumerate(section_starts(sheet)):
        lap, letter = divmod(index, len(ascii_uppercase))
        mark = RehearsalMark(f"{ascii_uppercase[letter]}{lap + 1 if lap else ''}")
        mark.style.enclosure = Enclosure.RECTANGLE
        mark.style.placement = "above"  # type: ignore[attr-defined]
        yield pulses, mark


def chord_symbols(sheet: CueSheet) -> Iterator[Mark]:
    """A symbol where the chord changes or a section starts, and none during a stop."""
    stops, last = [rest.start_seconds for rest in sheet.rests], None
    for bar, plan in enumerate(sheet.bars):
        for tick in range(0, 1 if plan.final else plan.ticks, TICKS_PER_BAR // 2):
            pulses = sheet.tempo_map.place_pulses(bar, tick)
            stop = bisect_right(stops, sheet.tempo_map.seconds_at(pulses - 1)) - 1
            # A symbol stays if the band comes back before the next one.
            later = sheet.tempo_map.place_pulses(bar, min(tick + TICKS_PER_BAR // 2, plan.ticks))
            seconds = sheet.tempo_map.seconds_at(later - 1)
            if stop >= 0 and seconds < sheet.rests[stop].end_seconds and not plan.final:
                last = None
            elif plan.chord_at(tick) != last or (plan.starts_section and tick == 0):
                last = plan.chord_at(tick)
                yield pulses, chord_symbol(last, sheet.key)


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
        lines = textwrap.wrap(label, LABEL_WIDTH, max_lines=LABEL_LINES, placeholder="…")
        lines.append(timecode(seconds, cue.rhythm.frame_rate))
        yield grid.place(pulses), small_text("\n".join(lines))


def dynamic_marks(track: Track, sheet: CueSheet) -> Iterator[Mark]:
    """The level at a part's first note, and at its first note after each change."""
    starts, level = sheet.tempo_map.played_pulses[:-1], None
    for note in track.notes:
        plan = sheet.bars[max(bisect_right(starts, note.onset_pulses) - 1, 0)]
        wanted = plan.dynamics * (len(DYNAMICS) - 1)
        if level is None or abs(wanted - level) > DYNAMICS_CHANGE:
            level = round(wanted)
            mark = Dynamic(DYNAMICS[level])
            mark.placement = "below"
            yield note.onset_pulses, mark


def drum_names(track: Track) -> Iterator[Mark]:
    """The name of each drum from outside the usual kit, where it first plays."""
    named = set(KIT)
    for note in track.notes:
        if note.pitch not in named:
            named.add(note.pitch)
            yield note.onset_pulses, small_text(drum_of(note.pitch).name)


def small_text(text: str) -> TextExpression:
    """Words above a staff."""
    words = TextExpression(text)
    cast(TextStyle, words.style).fontSize, words.placement = SMALL_POINTS, "above"
    return words


def plain_text(text: str) -> str:
    """A user's text on one line, without the control characters that XML cannot hold."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def timecode(seconds: float, frame_rate: float) -> str:
    """Non-drop timecode from the first frame, or a plain time where there are no frames."""
    if not frame_rate:
        return clock(seconds)
    whole, frames = divmod(round(seconds * frame_rate), max(round(frame_rate), 1))
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}:{frames:02}"
