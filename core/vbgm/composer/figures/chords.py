"""Figures for the parts that have the chords, from the CMT."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from vbgm.composer.bar_notes import BarNote, pulse_ticks
from vbgm.composer.figures.sampler import FigureRequest, FigureSampler
from vbgm.composer.settings import Setting
from vbgm.music.metre import METRES

# Broken chords are written on these notes of C major, which stand for a voicing's from the lowest.
RUNGS = (55, 60, 64, 67)
TRIES = 5

Figure = Sequence[BarNote]
"""A note's pitch is the rung of a broken chord, or the top note of a struck one."""


def choose_broken(
    sampler: FigureSampler,
    name: str,
    setting: Setting,
    density: int,
    reach: int,
    rng: np.random.Generator,
) -> list[Figure]:
    """Two broken chords of this density. The model writes half a bar, and each goes on from it.

    A note is at most `reach` rungs from the last.
    """
    metre = METRES[setting.bar.grouping]
    halves = 1 if metre.beats == 3 or density < 4 else 2
    ticks, step = metre.ticks // halves, pulse_ticks(setting.bar.grouping, density)
    pulse = [*range(0, ticks, step)] if density >= metre.beats else [0]
    # Too few notes for even eighths run up, and then ring.
    pulse += [2] * (step > 2 and density // halves > len(pulse))

    def rungs(tick: int, notes: Sequence[BarNote]) -> list[int]:
        if not notes:
            return [RUNGS[0]]
        at = RUNGS.index(notes[-1].pitch)
        near = [pitch for rung, pitch in enumerate(RUNGS) if 0 < abs(rung - at) <= reach]
        trills = len(notes) > 2 and notes[-1].pitch == notes[-3].pitch
        return [pitch for pitch in near if not trills or pitch != notes[-2].pitch] or near

    def cost(notes: Figure) -> float:
        pitches = [note.pitch for note in notes]
        missing = min(len(notes), len(RUNGS)) - len(set(pitches))
        stumbles = sum(a.tick % 2 for a, b in pairwise(notes) if b.tick - a.tick > 1)
        return missing + stumbles + 2 * (len(notes) > 1 and pitches[-1] == RUNGS[0])

    # Of the sixteenths, those that lead to a beat come first.
    grid = [t for t in range(ticks) if not t % 2 or (step < 4 and (t % 4 == 3 or density > 12))]
    request = FigureRequest(name, density // halves, grid, pulse, rungs)
    cells = [
        [note._replace(pitch=RUNGS.index(note.pitch)) for note in notes]
        for notes in sampler.best(request, setting, cost, TRIES)[:2]
    ]
    if halves == 1:
        return [*cells]
    notes = [*cells[0], *(note._replace(tick=note.tick + ticks) for note in cells[0])]
    ways = _continued([note.pitch for note in cells[0]], threes=setting.writing.syncopation > 0.15)
    ways.sort(key=lambda way: _awkwardness(way) + rng.random())
    return [[n._replace(pitch=p) for n, p in zip(notes, way, strict=True)] for way in ways[:2]]


def _continued(cell: list[int], *, threes: bool) -> list[list[int]]:
    """A half bar's rungs, and then the same again, or higher, or back down."""
    higher = [min(rung + 1, len(RUNGS) - 1) for rung in cell]
    seconds = [cell, higher, higher[::-1], *([rung, *cell[1:]] for rung in (1, 2, 3))]
    ways = [[*cell, *second] for second in seconds]
    if threes and len(cell) in (4, 8) and len(set(cell[:3])) == 3:
        ways.append([*cell[:3] * 2, *cell[:2]] * (len(cell) // 4))
    return list(map(list, dict.fromkeys(map(tuple, ways))))


def _awkwardness(rungs: list[int]) -> float:
    repeats = sum(a == b for a, b in pairwise([*rungs, rungs[0]]))
    trills = sum(rungs[at : at + 2] == rungs[at + 2 : at + 4] for at in range(len(rungs) - 3))
    return 3 * repeats + 0.7 * trills + 0.5 * (len(RUNGS) - len(set(rungs)))


def choose_struck(
    sampler: FigureSampler,
    name: str,
    setting: Setting,
    density: int,
    step: int,
    hook: Sequence[int],
) -> list[Figure]:
    """Two rhythms for whole chords, the better first. They push where the tune's `hook` does."""
    metre = METRES[setting.bar.grouping]
    pushes = setting.writing.syncopation > 0.15

    def cost(notes: Figure) -> float:
        ticks = sorted({note.tick for note in notes})
        gaps = [b - a for a, b in pairwise([*ticks, metre.ticks + ticks[0]])]
        off = sum(tick % metre.beat_ticks > 0 for tick in ticks)
        square = pushes and step < metre.beat_ticks and not off
        # A figure is easier to follow if its halves are alike, or if it runs in threes.
        halves = {tick % (metre.ticks // 2) for tick in ticks}
        lumpy = 0.5 * (len(set(gaps)) > 2) + 0.5 * (
            len(ticks) > 4 and 2 * len(halves) > len(ticks) + 2
        )
        # A rhythm with gaps in it has no room for a run of eighths, least of all at its start.
        runs = sum(a == b == 2 for a, b in pairwise(gaps)) + (ticks[:2] == [0, 2] and 2 not in hook)
        return (
            1.5 * runs * (len(ticks) < 6)
            + 2 * square
            + 2 * (max(gaps) > 8 and len(ticks) > 2)
            + lumpy
            + 0.5 * sum(t % 2 for t in ticks[1:])
        )

    first = [] if setting.writing.beat == "ride" else [0]
    shared = [tick for tick in hook[:1] if density > 1 and step < metre.beat_ticks]
    grid = [
        tick
        for tick in range(0, metre.ticks, step)
        if all(not 0 < tick - at < 3 and tick + 1 != at for at in shared)
    ]
    if setting.writing.bass == "alternating" and density > 1:
        # The chords take their turn between the bass's notes.
        first, shared = (
            [*range(metre.beat_ticks, metre.ticks, metre.beat_ticks)][:: 1 + (metre.beats == 4)],
            [],
        )
        grid = [t for t in grid if t % (metre.ticks if metre.beats == 3 else metre.ticks // 2) > 2]
    request = FigureRequest(
        name, density, grid, [*first, *shared], lambda *_: RUNGS, range(3, 4), 0.62
    )
    figures = sampler.best(request, setting, cost, TRIES)[:2]
    return [[max(group) for _, group in groupby(f, key=lambda note: note.tick)] for f in figures]


def varied(figures: Sequence[Figure], half_tick: int) -> Figure:
    """The first figure, ending as the second does."""
    start = [note for note in figures[0] if note.tick < half_tick]
    return [*start, *(note for note in figures[-1] if note.tick >= half_tick)] or figures[0]
