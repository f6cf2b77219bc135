"""The search that gives each block of locked bars its cheapest place, leaving room for the rest."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from vbgm.composer.note_ends import END_MARGIN_SECONDS
from vbgm.cue.sheet import CueSheet, ScenePlan
from vbgm.music.metre import METRES
from vbgm.music.tempo import PULSES_PER_TICK, TempoBar
from vbgm.revision.pins import pin_at, stretch_at
from vbgm.spotting.spot import Direction
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS, Pin, Stretch
from vbgm.spotting.tempo.fit import full_bar, shortest_ring_seconds

# A place costs its distance from the block's footage, in seconds. These are on top of that: about
# two bars for each of the user's hits that it covers, and for a closing chord that closes nothing.
_HIT_COST_SECONDS, _NO_CLOSE_COST_SECONDS = 4.0, 4.0
# Pushing the next block off its footage costs this many times as much as moving oneself.
_PUSH_COST = 3.0
# The bars after a locked one may be this much slower than their scene's range, as a ratio.
_MAX_BEND = 1.1
# A block that is this near its footage is under the hits that it had before.
_IN_PLACE_SECONDS = 0.2

Pace = Callable[[int, ScenePlan, ScenePlan], TempoBar]
"""An old bar at its new tempo, given its scene and that of its block's first bar."""
_Passage = Sequence[Stretch]
"""The stretches from one silence to the next."""


@dataclass(frozen=True)
class Block:
    """Neighbouring locked bars, and where their footage now starts."""

    bars: range
    wanted_seconds: float
    on_footage: bool
    """It may start at exactly that time, even off the bars before it."""
    own: list[Pin]
    """Its pins, if all its bars can stay as they are."""


def in_key(sheet: CueSheet, bar: int, scene: ScenePlan) -> bool:
    """Whether an old bar has the same pitches in a new scene."""
    return sheet.scene_of(bar).key.semitones_from_home == scene.key.semitones_from_home


def ends_cue(sheet: CueSheet, block: Block) -> bool:
    """Whether it has the old cue's last closing chord."""
    return block.bars.stop == len(sheet.bars) and sheet.bars[-1].final


@dataclass(frozen=True)
class Placer:
    """Places blocks at one pace."""

    sheet: CueSheet
    direction: Direction
    sounded: Mapping[int, range]
    """For each locked bar, the pulses from its start over which its locked notes sound."""
    pace: Pace
    new_key: bool
    meets_hits: bool
    """A closing chord has to be where the user's hit puts it."""

    def place(self, blocks: Sequence[Block]) -> dict[int, Pin]:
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
        self, blocks: Sequence[Block], index: int, now: float
    ) -> Iterator[tuple[list[Pin], float]]:
        """A block's places from `now` on, cheapest first, each with when the next may start."""
        block, later = blocks[index], [b for b in blocks[index + 1 : index + 2] if b.on_footage]
        groups = groupby(self.direction.stretches, key=lambda each: each.scene.silent)
        passages = [list(group) for silent, group in groups if not silent]

        def with_end(pins: list[Pin], passage: _Passage) -> tuple[list[Pin], float]:
            return pins, passage[-1].scene.end_seconds if pins[-1].final else pins[-1].end_seconds

        if block.own and (start := block.own[0].start_seconds) > now - SAME_SECONDS:
            home = next((p for p in passages if start < p[-1].scene.end_seconds), passages[-1])
            if self._all_in_key(block, block.own, home) and (
                self._ends_as_before(block, home) or self._rings_out(block, block.own, home)
            ):
                yield with_end(block.own, home)

        hits = [moment.seconds for moment in self.direction.moments if moment.asked]
        length = sum(self.sheet.tempo_map.played[bar].seconds for bar in block.bars)
        is_ending = ends_cue(self.sheet, block)

        def cost(option: tuple[float, bool, _Passage]) -> tuple[bool, float]:
            start, closes, passage = option
            seconds = abs(start - block.wanted_seconds)
            if seconds > _IN_PLACE_SECONDS and not closes:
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

    def _starts(self, block: Block, passage: _Passage, now: float) -> Iterator[float]:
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

    def _closing_starts(self, block: Block, passage: _Passage, now: float) -> Iterator[float]:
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
            late = pin_at(0, self.pace(last, scene, scene), sheet, last).late_seconds
            asked = stretch.closing_seconds - late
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

    def _bar_seconds(self, block: Block, scene: ScenePlan) -> float:
        first = self.pace(block.bars[0], scene, scene)
        return replace(first, ticks=METRES[first.grouping].ticks).seconds

    def _laid(
        self, block: Block, start: float, passage: _Passage, *, closes: bool = False
    ) -> list[Pin]:
        """The block's pins from a time on, or none if it cannot be there."""
        pins, last = [], passage[-1]
        first = stretch_at(passage, start + SAME_SECONDS).scene
        for bar in block.bars:
            played = self.pace(bar, stretch_at(passage, start + SAME_SECONDS).scene, first)
            pin = pin_at(start, played, self.sheet, bar)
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
            fits
            and self._all_in_key(block, pins, passage)
            and self._rings_out(block, pins, passage)
        )
        return pins if holds else []

    def _all_in_key(self, block: Block, pins: Sequence[Pin], passage: _Passage) -> bool:
        return self.new_key or all(
            in_key(self.sheet, bar, stretch_at(passage, pin.start_seconds + SAME_SECONDS).scene)
            for bar, pin in zip(block.bars, pins, strict=True)
        )

    def _rings_out(self, block: Block, pins: Sequence[Pin], passage: _Passage) -> bool:
        """Whether every locked note has time to end, however slow the bars after its own are."""
        last, over = passage[-1].scene, 0.0
        for bar, pin in zip(block.bars, pins, strict=True):
            over = max(over, self.sounded[bar].stop - 0.5) - pin.bar.ticks * PULSES_PER_TICK
        pulse_seconds = pins[-1].bar.pulse_seconds
        if over > 0 and not pins[-1].final:
            slowest = full_bar(last, last.tempo_range_bpm[0])
            pulse_seconds = max(pulse_seconds, slowest.pulse_seconds) * _MAX_BEND
        return pins[-1].end_seconds + over * pulse_seconds <= last.end_seconds

    def _ends_as_before(self, block: Block, passage: _Passage) -> bool:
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
