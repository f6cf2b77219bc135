"""Bars that the user names, as spans of time: scenes and locks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from vbgm.cue.brief import Brief, Lock, Scene
from vbgm.cue.scenes import directions_of, with_ends, without
from vbgm.cue.score import Cue, Track
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.scores import notes_by_bar
from vbgm.music.notes import Note
from vbgm.support.errors import InputError

ALL_PARTS = "*"
"""Stands for every instrument in a locked bar, so that none can be added there either."""


def played_bars(sheet: CueSheet, numbers: Sequence[int]) -> set[int]:
    """Bar numbers, as the fit report and the MIDI file count them, as indices into the sheet."""
    first = sheet.tempo_map.lead_in_bars + 1
    played = range(first, first + len(sheet.bars))
    if outside := [number for number in numbers if number not in played]:
        raise InputError(
            f"there is no bar {outside[0]}: the music has bars {played[0]} to {played[-1]}"
        )
    return {number - first for number in numbers}


def runs_of(bars: Iterable[int]) -> list[range]:
    """The bars, as runs of neighbours."""
    runs = groupby(enumerate(sorted(bars)), key=lambda pair: pair[1] - pair[0])
    return [range(run[0][1], run[-1][1] + 1) for run in (list(group) for _, group in runs)]


def bar_numbers(sheet: CueSheet, bars: Iterable[int]) -> str:
    """Played bars as the user writes them, such as ``bars 5-8, 12``."""
    first, runs = sheet.tempo_map.lead_in_bars + 1, runs_of(bars)
    listed = (f"{run[0] + first}" + f"-{run[-1] + first}" * (len(run) > 1) for run in runs)
    return f"bar{'s' * (sum(map(len, runs)) > 1)} {', '.join(listed)}"


def pulses_into(sheet: CueSheet, bar: int, seconds: float) -> int:
    """How many pulses into a bar a time is."""
    return round(sheet.tempo_map.pulses_at(seconds)) - sheet.tempo_map.played_pulses[bar]


def stops_in(sheet: CueSheet, bar: int) -> list[tuple[int, int]]:
    """From and to which pulse of a bar each of the user's stops silences it."""
    start, end = sheet.tempo_map.played_seconds[bar : bar + 2]
    return [
        (
            pulses_into(sheet, bar, max(rest.start_seconds, start)),
            pulses_into(sheet, bar, min(rest.end_seconds, end)),
        )
        for rest in sheet.rests
        if rest.start_seconds < end - 0.01 and rest.end_seconds > start + 0.01
    ]


def _span(sheet: CueSheet, run: range) -> tuple[float, float]:
    seconds = sheet.tempo_map.played_seconds
    start, end = seconds[run.start], seconds[run.stop]
    return start, max(sheet.end_seconds, end) if run.stop == len(sheet.bars) else end


def with_scene_on(
    brief: Brief, sheet: CueSheet, bars: Collection[int], options: Mapping[str, Any]
) -> Brief:
    """The brief with a scene on the bars. An option that is None goes back to the cue's own."""
    scenes = with_ends(brief.scenes)
    for run in runs_of(bars) if options else ():
        start, end = _span(sheet, run)
        scenes = without(scenes, start, end, options)
        scene = Scene(start, end, **{name: v for name, v in options.items() if v is not None})
        scenes += (scene,) * bool(directions_of(scene))
    return replace(brief, scenes=scenes)


def locked_parts(cue: Cue, *, silent: bool = False) -> dict[int, frozenset[str]]:
    """By played bar, the instruments that are locked in it: in the music, or in its silences."""
    seconds, locked = cue.sheet.tempo_map.played_seconds, {}
    for bar in range(len(cue.sheet.bars)):
        inside = seconds[bar] + min(0.05, (seconds[bar + 1] - seconds[bar]) / 2)
        locks = [
            lock for lock in cue.brief.locks if lock.start_seconds <= inside < lock.end_seconds
        ]
        if locks and cue.sheet.scene_of(bar).silent == silent:
            locked[bar] = frozenset(n for lock in locks for n in lock.parts or (ALL_PARTS,))
    return locked


def notes_in_bars(track: Track, sheet: CueSheet) -> list[list[Note]]:
    """A track's notes by played bar. Those on a hit go with its bar, even from ahead of it."""
    tempo_map = sheet.tempo_map
    struck = {
        round(tempo_map.pulses_at(accent.exact_seconds)): bar
        for bar, plan in enumerate(sheet.bars)
        for accent in plan.accents
        if accent.exact_seconds is not None
    }
    bars: list[list[Note]] = [[] for _ in sheet.bars]
    for nearest, notes in enumerate(notes_by_bar(track, tempo_map)):
        for note in notes:
            bars[struck.get(note.onset_pulses, nearest)].append(note)
    return bars


def locked_notes(
    cue: Cue, locked: Mapping[int, Collection[str]]
) -> dict[int, dict[str, list[Note]]]:
    """By bar, the notes of each locked part that plays there, with pulses from the bar's start."""
    tempo_map = cue.sheet.tempo_map
    found: dict[int, dict[str, list[Note]]] = {bar: {} for bar in locked}
    for track in cue.score.tracks if locked else ():
        by_bar = notes_in_bars(track, cue.sheet)
        for bar, parts in locked.items():
            if by_bar[bar] and (ALL_PARTS in parts or track.name in parts):
                start = tempo_map.played_pulses[bar]
                found[bar][track.name] = [
                    replace(note, onset_pulses=note.onset_pulses - start) for note in by_bar[bar]
                ]
    return found


def locks_on(sheet: CueSheet, locked: Mapping[int, Collection[str]]) -> tuple[Lock, ...]:
    """The reverse of `locked_parts`."""
    by_parts: dict[tuple[str, ...], list[int]] = {}
    for bar, parts in locked.items():
        if parts:
            by_parts.setdefault(() if ALL_PARTS in parts else tuple(sorted(parts)), []).append(bar)
    locks = (
        Lock(*_span(sheet, run), parts) for parts, bars in by_parts.items() for run in runs_of(bars)
    )
    return tuple(sorted(locks, key=lambda lock: lock.start_seconds))


def relocked(
    cue: Cue, *, lock: Collection[int] = (), unlock: Collection[int] = (), parts: Sequence[str] = ()
) -> Cue:
    """The cue with `parts`, or every part, locked in some played bars and unlocked in others."""
    locked = locked_parts(cue)
    for bar in set(unlock) & set(locked):
        held = frozenset(cue.sheet.instruments) if ALL_PARTS in locked[bar] else locked[bar]
        locked[bar] = held - set(parts) if parts else frozenset()
    for bar in lock:
        locked[bar] = locked.get(bar, frozenset()) | set(parts or [ALL_PARTS])
    return replace(cue, brief=replace(cue.brief, locks=locks_on(cue.sheet, locked)))
