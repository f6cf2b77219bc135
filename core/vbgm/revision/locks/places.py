"""A place in the revised cue for every locked bar, or a refusal.

Neighbouring locked bars move as one block. A block stays under its footage if it can, and
otherwise takes the nearest place that is a whole number of bars into a scene. A place must be in
the block's key, and leave room for its last notes to ring and for the music to close. A locked
closing chord closes the music again where it can, and is an ordinary bar where it cannot.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile
from statistics import median

from vbgm.composer.note_ends import END_MARGIN_SECONDS
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet, ScenePlan
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK, TempoBar
from vbgm.revision.bar_spans import bar_numbers, locked_notes, pulses_into, runs_of
from vbgm.revision.pins import pin_at, span_of_bar, stretch_at, suits
from vbgm.revision.recut.times import Recut
from vbgm.spotting.spot import Direction
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS, Pin, Stretch
from vbgm.spotting.tempo.fit import full_bar, shortest_ring_seconds
from vbgm.support.errors import InputError

# A place costs its distance from the block's footage, in seconds. These are on top of that: about
# two bars for each of the user's hits that it covers, and for a closing chord that closes nothing.
_HIT_COST_SECONDS, _NO_CLOSE_COST_SECONDS = 4.0, 4.0
# Pushing the next block off its footage costs this many times as much as moving oneself.
_PUSH_COST = 3.0
# A loop may be this much faster than it would be, as a ratio, to hold one more bar.
_MAX_LOOP_HASTE = 1.15
# The bars after a locked one may be this much slower than their scene's range, as a ratio.
_MAX_BEND = 1.1
# Footage is looked for in steps of this long, which is under a beat.
_SEARCH_SECONDS = 0.2

_Pace = Callable[[int, ScenePlan, ScenePlan], TempoBar]
"""An old bar at its new tempo, given its scene and that of its block's first bar."""
_Passage = Sequence[Stretch]
"""The stretches from one silence to the next."""


@dataclass(frozen=True)
class _Block:
    bars: range
    wanted_seconds: float
    on_footage: bool
    """It may start at exactly that time, even off the bars before it."""
    own: list[Pin]
    """Its pins, if all its bars can stay as they are."""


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
    paces: Sequence[_Pace] = _paces(cue.sheet)
    one_loop = direction.energy.brief.loop and len(direction.stretches) == 1
    # A new loop has one tempo, so all its bars move a little.
    if steady := one_loop and len(fitting) < len(cue.sheet.bars):
        fitting, paces = {}, _loop_paces(cue.sheet, direction.stretches[0].scene)
    blocks = _blocks(cue, direction, recut, fitting, locked, cut_down=cut_down, steady=steady)
    notes = locked_notes(cue, locked)
    spans = {bar: _pulses_sounded(parts.values()) for bar, parts in notes.items()}
    for meets_hits in (True, False):
        for pace in paces:
            placer = _Placer(cue.sheet, direction, spans, pace, new_key, meets_hits)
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
        return not (new_key or any(_in_key(sheet, bar, scene) for scene in sounding))

    for is_stuck, why in (
        (silenced, "cannot be silent"),
        (in_other_metre, f"cannot change to {direction.whole.metre}"),
        (without_key, "would have to change key, as no scene in that key is left"),
    ):
        if stuck := list(filter(is_stuck, locked)):
            raise InputError(f"locked {bar_numbers(sheet, stuck)} {why}; unlock first")


def _in_key(sheet: CueSheet, bar: int, scene: ScenePlan) -> bool:
    return sheet.scene_of(bar).key.semitones_from_home == scene.key.semitones_from_home


def _paces(sheet: CueSheet) -> list[_Pace]:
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


def _loop_paces(sheet: CueSheet, scene: ScenePlan) -> list[_Pace]:
    """The tempos at which whole bars fill a loop, from the nearest up."""
    played = (
        bar for bar, plan in zip(sheet.tempo_map.played, sheet.bars, strict=True) if plan.parts
    )
    base = full_bar(scene, median(bar.bpm for bar in played))
    if not suits(base, sheet.whole or sheet.scenes[0], scene):
        base = full_bar(scene, sum(scene.tempo_range_bpm) / 2)
    seconds = scene.end_seconds - scene.start_seconds
    nearest = max(round(seconds / base.seconds), 1)

    def pace(bar_count: int) -> _Pace:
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
) -> list[_Block]:
    """The runs of locked bars, parted at closing chords and changes of key, in their new order."""
    sheet, blocks = cue.sheet, []
    for run in runs_of(locked):
        edges = [
            bar
            for bar in run[1:]
            if sheet.bars[bar - 1].final or not _in_key(sheet, bar - 1, sheet.scene_of(bar))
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
                _Block(range(first, stop), wanted, shown and not (cut_down or steady), own)
            )
    return sorted(blocks, key=lambda block: (_ends_cue(sheet, block), block.wanted_seconds))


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


def _ends_cue(sheet: CueSheet, block: _Block) -> bool:
    return block.bars.stop == len(sheet.bars) and sheet.bars[-1].final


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


@dataclass(frozen=True)
class _Placer:
    sheet: CueSheet
    direction: Direction
    sounded: Mapping[int, range]
    """For each locked bar, the pulses from its start over which its locked notes sound."""
    pace: _Pace
    new_key: bool
    meets_hits: bool
    """A closing chord has to be where the user's hit puts it."""

    def place(self, blocks: Sequence[_Block]) -> dict[int, Pin]:
        """Give each block the cheapest place that leaves one for the rest. Empty if none does."""
        too_late = [float("inf")] * (len(blocks) + 1)
        trials, chosen = [(0.0, self._places(blocks, 0, 0.0))], list[list[Pin]]()
        while trials:
            index, (now, places) = len(trials) - 1, trials[-1]
            found = ((pins, end) for pins, end in places if end < too_late[index + 1])
            pins, end = next(found, ([], 0.0))
            chosen[index:] = [pins]
            if not pins:
                too_late[index] = now
                trials.pop()
            elif len(chosen) < len(blocks):
                trials.append((end, self._places(blocks, index + 1, end)))
            else:
                bars = (bar for block in blocks for bar in block.bars)
                return dict(zip(bars, (pin for pins in chosen for pin in pins), strict=True))
        return {}

    def _places(
        self, blocks: Sequence[_Block], index: int, now: float
    ) -> Iterator[tuple[list[Pin], float]]:
        """A block's places from `now` on, cheapest first, each with when the next may start."""
        block, later = blocks[index], [b for b in blocks[index + 1 : index + 2] if b.on_footage]
        groups = groupby(self.direction.stretches, key=lambda each: each.scene.silent)
        passages = [list(group) for silent, group in groups if not silent]

        def with_end(pins: list[Pin], passage: _Passage) -> tuple[list[Pin], float]:
            return pins, passage[-1].scene.end_seconds if pins[-1].final else pins[-1].end_seconds

        if block.own and (start := block.own[0].start_seconds) > now - SAME_SECONDS:
            home = next((p for p in passages if start < p[-1].scene.end_seconds), passages[-1])
            if self._in_key(block, block.own, home) and (
                self._ends_as_before(block, home) or self._rings_out(block, block.own, home)
            ):
                yield with_end(block.own, home)

        hits = [moment.seconds for moment in self.direction.moments if moment.asked]
        length = sum(self.sheet.tempo_map.played[bar].seconds for bar in block.bars)
        is_ending = _ends_cue(self.sheet, block)

        def cost(option: tuple[float, bool, _Passage]) -> tuple[bool, float]:
            start, closes, passage = option
            seconds = abs(start - block.wanted_seconds)
            if seconds > _SEARCH_SECONDS and not closes:
                covered = bisect_left(hits, start + length) - bisect_left(hits, start)
                seconds += _HIT_COST_SECONDS * covered
            seconds += sum(_PUSH_COST * max(start + length - b.wanted_seconds, 0) for b in later)
            seconds += _NO_CLOSE_COST_SECONDS * (
                self.sheet.bars[block.bars[-1]].final and not closes
            )
            return is_ending and not (closes and passage is passages[-1]), seconds

        # A hit that is struck ahead of its bar needs music before it.
        ahead = self.sounded[block.bars[0]].start < -PULSES_PER_TICK // 2
        options = [
            (start, closes, passage)
            for passage in passages
            for closes, starts in ((False, self._starts), (True, self._closing_starts))
            for start in starts(block, passage, now)
            if not ahead or start > passage[0].scene.start_seconds + SAME_SECONDS
        ]
        for start, closes, passage in sorted(options, key=cost):
            if pins := self._laid(block, start, passage, closes=closes):
                yield with_end(pins, passage)

    def _starts(self, block: _Block, passage: _Passage, now: float) -> Iterator[float]:
        """Under its footage if its tempo stays, and after whole bars, so that the pulse holds."""
        first = block.bars[0]
        for stretch in passage:
            scene = stretch.scene
            origin, end = max(now, scene.start_seconds), scene.end_seconds - SAME_SECONDS
            same_tempo = self.pace(first, scene, scene) == self.sheet.tempo_map.played[first]
            if (
                block.on_footage
                and same_tempo
                and origin - SAME_SECONDS < block.wanted_seconds < end
            ):
                yield block.wanted_seconds
            step = self._bar_seconds(block, scene)
            starts = [origin + step * count for count in range(-int((origin - end) // step))]
            yield from starts[
                : bisect_left(starts, True, key=lambda at: not self._laid(block, at, passage))
            ]

    def _closing_starts(self, block: _Block, passage: _Passage, now: float) -> Iterator[float]:
        """Where a block starts for its closing chord to be on the user's hit, or to ring out."""
        last, sheet, stretch = block.bars[-1], self.sheet, passage[-1]
        if not (sheet.bars[last].final and stretch.closes):
            return
        scene = stretch.scene
        pulse_seconds = self.pace(last, scene, scene).pulse_seconds
        ring = self.sounded[last].stop * pulse_seconds + END_MARGIN_SECONDS
        downbeat = scene.end_seconds - max(ring, _shortest_ring(stretch))
        on_hit = False
        if stretch.closing_seconds is not None:
            struck, _ = sheet.closings[sum(plan.final for plan in sheet.bars[:last])]
            off_beat = pulses_into(sheet, last, struck)
            asked = stretch.closing_seconds - off_beat * pulse_seconds
            on_hit = asked + ring < scene.end_seconds + END_MARGIN_SECONDS
            downbeat = asked if on_hit else downbeat
        start = downbeat
        for bar in reversed(block.bars[:-1]):
            around = stretch_at(passage, start - 2 * SAME_SECONDS).scene
            start -= self.pace(bar, around, around).seconds
        first = stretch_at(passage, start + SAME_SECONDS).scene
        origin, step = max(now, first.start_seconds), self._bar_seconds(block, first)
        on_grid = origin + step * max(int((start - origin + SAME_SECONDS) / step), 0)
        # At a held tempo that takes a short bar, which only the user's hit is worth.
        worth_it = not first.held or stretch.closing_seconds is not None
        if start > origin - SAME_SECONDS and (on_hit or (start > origin + step and worth_it)):
            yield start
        if not (on_hit and self.meets_hits):
            yield on_grid

    def _bar_seconds(self, block: _Block, scene: ScenePlan) -> float:
        first = self.pace(block.bars[0], scene, scene)
        return replace(first, ticks=METRES[first.grouping].ticks).seconds

    def _laid(
        self, block: _Block, start: float, passage: _Passage, *, closes: bool = False
    ) -> list[Pin]:
        """The block's pins from a time on, or none if it cannot be there."""
        pins, last = [], passage[-1]
        first = stretch_at(passage, start + SAME_SECONDS).scene
        for bar in block.bars:
            played = self.pace(bar, stretch_at(passage, start + SAME_SECONDS).scene, first)
            pin = pin_at(start, played, self.sheet.bars[bar])
            pins.append(replace(pin, final=pin.final and closes))
            start = pin.end_seconds
        if closes:
            downbeat = pins[-1].start_seconds + SAME_SECONDS
            fits = last.scene.start_seconds < downbeat < last.scene.end_seconds - SAME_SECONDS
        elif last.closing_seconds is not None and self.meets_hits:
            fits = start < last.closing_seconds + SAME_SECONDS
        else:
            fits = start < last.scene.end_seconds - _shortest_ring(last) + SAME_SECONDS
        holds = (
            fits and self._in_key(block, pins, passage) and self._rings_out(block, pins, passage)
        )
        return pins if holds else []

    def _in_key(self, block: _Block, pins: Sequence[Pin], passage: _Passage) -> bool:
        return self.new_key or all(
            _in_key(self.sheet, bar, stretch_at(passage, pin.start_seconds + SAME_SECONDS).scene)
            for bar, pin in zip(block.bars, pins, strict=True)
        )

    def _rings_out(self, block: _Block, pins: Sequence[Pin], passage: _Passage) -> bool:
        """Whether every locked note has time to end, however slow the bars after its own are."""
        last, over = passage[-1].scene, 0.0
        for bar, pin in zip(block.bars, pins, strict=True):
            over = max(over, self.sounded[bar].stop - 0.5) - pin.bar.ticks * PULSES_PER_TICK
        pulse_seconds = pins[-1].bar.pulse_seconds
        if over > 0 and not pins[-1].final:
            slowest = full_bar(last, last.tempo_range_bpm[0])
            pulse_seconds = max(pulse_seconds, slowest.pulse_seconds) * _MAX_BEND
        return pins[-1].end_seconds + over * pulse_seconds <= last.end_seconds

    def _ends_as_before(self, block: _Block, passage: _Passage) -> bool:
        """Whether the music goes on after the block's own place just as long as it did."""
        sheet, first, last = self.sheet, block.bars[0], passage[-1].scene
        later = sheet.scenes[sheet.bars[first].scene :]
        *_, was = takewhile(lambda s: not s.silent and s.start_seconds < sheet.end_seconds, later)
        before = min(was.end_seconds, sheet.end_seconds) - sheet.tempo_map.played_seconds[first]
        same_length = abs(last.end_seconds - block.own[0].start_seconds - before) < 0.001
        same_end = passage[-1].closes == (
            was.end_seconds < sheet.end_seconds or sheet.bars[-1].final
        )
        return same_length and same_end and was.tempo_range_bpm == last.tempo_range_bpm


def _shortest_ring(stretch: Stretch) -> float:
    scene = stretch.scene
    return shortest_ring_seconds(scene.end_seconds - scene.start_seconds) * stretch.closes
