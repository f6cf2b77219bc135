"""A place in the revised cue for every locked bar, or a refusal.

Neighbouring locked bars move as one block. A block stays under its footage if it can, and
otherwise takes the nearest place that is a whole number of bars into a scene. A place must be in
the block's key, and leave room for its last notes to ring and for the music to close. A locked
closing chord closes the music again where it can, and is an ordinary bar where it cannot.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet, ScenePlan
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.music.notes import Note
from vbgm.music.tempo import TempoBar
from vbgm.revision.bar_spans import bar_numbers, locked_notes, runs_of
from vbgm.revision.locks.search import Block, Pace, Placer, ends_cue, in_key
from vbgm.revision.pins import span_of_bar, stretch_at, suits
from vbgm.revision.recut.times import Recut
from vbgm.spotting.spot import Direction
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS, Pin, Stretch
from vbgm.spotting.tempo.fit import full_bar
from vbgm.support.errors import InputError

# A loop may be this much faster than it would be, as a ratio, to hold one more bar.
_MAX_LOOP_HASTE = 1.15
# Footage is looked for in steps of this long, which is under a beat.
_SEARCH_SECONDS = 0.2


def place_locks(
    cue: Cue,
    direction: Direction,
    recut: Recut,
    fitting: Mapping[int, Pin],
    locked: Mapping[int, Collection[str]],
    *,
    cut_down: bool,
    new_key: bool,
) -> tuple[dict[int, Pin], dict[int, Pin]]:
    """Pins for the locked bars, and those of the `fitting` bars that can stay beside them.

    Locked bars change their key only if the user has asked for a `new_key`.

    Raises:
        InputError: They have no place.
    """
    if not locked:
        return {}, dict(fitting)
    _refuse_the_impossible(cue, direction, locked, new_key=new_key)
    paces: Sequence[Pace] = _paces(cue.sheet)
    one_loop = direction.energy.brief.loop and len(direction.stretches) == 1
    # A new loop has one tempo, so all its bars move a little.
    if steady := one_loop and len(fitting) < len(cue.sheet.bars):
        fitting, paces = {}, _loop_paces(cue.sheet, direction.stretches[0].scene)
    blocks = _blocks(cue, direction, recut, fitting, locked, cut_down=cut_down, steady=steady)
    notes = locked_notes(cue, locked)
    spans = {bar: _pulses_sounded(parts.values()) for bar, parts in notes.items()}
    for meets_hits in (True, False):
        for pace in paces:
            placer = Placer(cue.sheet, direction, spans, pace, new_key, meets_hits)
            if held := placer.place(blocks):
                return held, _clear_of(held, fitting, direction.stretches)
    numbers = bar_numbers(cue.sheet, locked)
    raise InputError(f"there is no room for locked {numbers}; unlock first, or allow more time")


def _pulses_sounded(parts: Iterable[Sequence[Note]]) -> range:
    notes = [note for part in parts for note in part]
    first = min((note.onset_pulses for note in notes), default=0)
    return range(first, max((note.end_pulses for note in notes), default=0))


def _refuse_the_impossible(
    cue: Cue, direction: Direction, locked: Collection[int], *, new_key: bool
) -> None:
    sheet = cue.sheet
    sounding = [each.scene for each in direction.stretches if not each.scene.silent]
    # On another picture, or at another length, they move out of a silence's way.
    silences = [s for s in direction.scenes if s.silent and cue.rhythm == direction.energy.analysis]

    def silenced(bar: int) -> bool:
        start, end = span_of_bar(sheet, bar)
        seconds = start + SAME_SECONDS if sheet.bars[bar].final else (start + end) / 2
        return any(each.start_seconds <= seconds < each.end_seconds for each in silences)

    def in_other_metre(bar: int) -> bool:
        return sheet.bars[bar].metre != direction.whole.metre

    def without_key(bar: int) -> bool:
        return not (new_key or any(in_key(sheet, bar, scene) for scene in sounding))

    for is_stuck, why in (
        (silenced, "cannot be silent"),
        (in_other_metre, f"cannot change to {direction.whole.metre}"),
        (without_key, "would have to change key, as no scene in that key is left"),
    ):
        if stuck := list(filter(is_stuck, locked)):
            raise InputError(f"locked {bar_numbers(sheet, stuck)} {why}; unlock first")


def _paces(sheet: CueSheet) -> list[Pace]:
    """A tempo that suits the new scene; and, should that leave no room, the bar's own."""

    def suited(bar: int, scene: ScenePlan, first: ScenePlan) -> TempoBar:
        old, was = sheet.tempo_map.played[bar], sheet.scene_of(bar)
        if suits(old, was, scene) or (not scene.held and suits(old, was, first)):
            return old
        middle = full_bar(scene, sum(scene.tempo_range_bpm) / 2)
        return replace(old, beat_microseconds=middle.beat_microseconds)

    def own(bar: int, scene: ScenePlan, first: ScenePlan) -> TempoBar:
        asked = scene.held or "tempo_range_bpm" in scene.asked
        return suited(bar, scene, scene) if asked else sheet.tempo_map.played[bar]

    return [suited, own]


def _loop_paces(sheet: CueSheet, scene: ScenePlan) -> list[Pace]:
    """The tempos at which whole bars fill a loop, from the nearest up."""
    played = (
        bar for bar, plan in zip(sheet.tempo_map.played, sheet.bars, strict=True) if plan.parts
    )
    base = full_bar(scene, median(bar.bpm for bar in played))
    if not suits(base, sheet.whole or sheet.scenes[0], scene):
        base = full_bar(scene, sum(scene.tempo_range_bpm) / 2)
    seconds = scene.end_seconds - scene.start_seconds
    nearest = max(round(seconds / base.seconds), 1)

    def pace(bar_count: int) -> Pace:
        beat = round(1e6 * seconds * TICKS_PER_BEAT / (bar_count * base.ticks))
        return lambda bar, *_: replace(sheet.tempo_map.played[bar], beat_microseconds=beat)

    hasty = (nearest + 1) * base.seconds / seconds > _MAX_LOOP_HASTE
    return [pace(nearest)] if hasty else [pace(nearest), pace(nearest + 1)]


def _blocks(
    cue: Cue,
    direction: Direction,
    recut: Recut,
    fitting: Mapping[int, Pin],
    locked: Collection[int],
    *,
    cut_down: bool,
    steady: bool,
) -> list[Block]:
    """The runs of locked bars, parted at closing chords and changes of key, in their new order."""
    sheet, blocks = cue.sheet, []
    for run in runs_of(locked):
        edges = [
            bar
            for bar in run[1:]
            if sheet.bars[bar - 1].final or not in_key(sheet, bar - 1, sheet.scene_of(bar))
        ]
        for first, stop in pairwise([run.start, *edges, run.stop]):
            start, end = span_of_bar(sheet, first)[0], span_of_bar(sheet, stop - 1)[1]
            wanted, shown = _followed(start, end, recut, sheet.end_seconds)
            if cut_down and not (shown and recut.shots_moved):
                wanted = start * direction.whole.end_seconds / sheet.end_seconds
            own = [
                # A locked bar keeps its swing, which is in its notes.
                replace(fitting[bar], bar=sheet.tempo_map.played[bar])
                for bar in range(first, stop)
                if bar in fitting
            ]
            joined = all(
                abs(a.end_seconds - b.start_seconds) < SAME_SECONDS for a, b in pairwise(own)
            )
            own = own if joined and len(own) == stop - first else []
            blocks.append(
                Block(range(first, stop), wanted, shown and not (cut_down or steady), own)
            )
    return sorted(blocks, key=lambda block: (ends_cue(sheet, block), block.wanted_seconds))


def _followed(start: float, end: float, recut: Recut, old_end: float) -> tuple[float, bool]:
    """Where a span starts now, by the nearest footage that is left, and whether that is its own."""
    steps = (step * _SEARCH_SECONDS for step in range(int(old_end / _SEARCH_SECONDS) + 1))
    inside = (start + step * (end - start) / 64 for step in range(64))
    around = (at for step in steps for at in (start - step, end + step) if 0 <= at < old_end)
    for times in (inside, around):
        for seconds in times:
            if (shift := recut.shift_over(seconds, seconds + 3 * SAME_SECONDS)) is not None:
                return start + shift, times is inside
    return start, False


def _clear_of(
    held: Mapping[int, Pin], fitting: Mapping[int, Pin], stretches: Sequence[Stretch]
) -> dict[int, Pin]:
    """The other bars' pins, but for those that a locked bar has taken the place of."""
    ordered = sorted(held.values(), key=lambda pin: pin.start_seconds)

    def end_of(pin: Pin) -> float:
        """Nothing follows a closing chord in its stretch, and it gives way to the next."""
        stretch = stretch_at(stretches, pin.start_seconds + SAME_SECONDS)
        return stretch.scene.end_seconds if pin.final else pin.end_seconds

    def is_clear(pin: Pin) -> bool:
        at = bisect_left(ordered, end_of(pin) - SAME_SECONDS, key=lambda p: p.start_seconds)
        return not at or end_of(ordered[at - 1]) < pin.start_seconds + SAME_SECONDS

    return {bar: pin for bar, pin in fitting.items() if bar not in held and is_clear(pin)}
