"""Sections that change where the picture does, and the theme that each plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.cue.tune import Tune
from vbgm.music.metre import METRES
from vbgm.spotting.energy import EnergyScale
from vbgm.spotting.placements import Placement
from vbgm.spotting.tempo.bar_grid import BarGrid
from vbgm.spotting.tempo.bends import PHRASE_BARS
from vbgm.spotting.tempo.targets import TURNING_WEIGHT

# What a section of each length costs, against the gains below: whole phrases are all but free.
_LENGTH_COSTS = {8: 0.0, 4: 0.5, 12: 0.5, 16: 0.6, 6: 1.2, 10: 1.3, 2: 2.2, 14: 1.5, 1: 4.0, 3: 2.2}
_ODD_LENGTH_COST, _LONGEST_SECTION_BARS = 1.7, 16
_USER_GAIN, _MAJOR_GAIN, _CUT_GAIN, _ENERGY_GAIN = 100.0, 2.6, 0.3, 3.0
# A cue this short has time for one theme only.
ONE_THEME_BARS = 11
# A first scene this long has time for a phrase before the tune.
MIN_BARS_FOR_INTRODUCTION = 40


@dataclass(frozen=True)
class Section:
    """A run of phrases on one theme."""

    phrases: tuple[range, ...]
    theme: int
    tune_bars: int = 0
    """If it states the user's tune, how many bars one statement takes."""
    introduction: bool = False
    """It sets up the first theme's accompaniment, and the tune waits."""

    @property
    def bars(self) -> range:
        """All its bars."""
        return range(self.phrases[0].start, self.phrases[-1].stop)


def section_hit_bars(placements: Sequence[Placement]) -> set[int]:
    """The bars on which the user's "section" hits start a new theme."""
    return {each.bar + (each.tick > 8) for each in placements if each.moment.kind == "section"}


def find_sections(
    bar_grid: BarGrid, placements: Sequence[Placement], energy: EnergyScale, *, introduce: bool
) -> list[Section]:
    """Divide the bars of each stretch, but for closing chords and silences."""
    asked, tune = section_hit_bars(placements), energy.brief.tune
    gains = dict.fromkeys(asked, _USER_GAIN)
    turning = set()
    for each in placements:
        if each.moment.kept and each.tick == 0 and each.moment.kind != "beat":
            major = each.moment.weight >= MAJOR_WEIGHT
            gains.setdefault(each.bar, _MAJOR_GAIN if major else _CUT_GAIN)
            turning |= {each.bar} if each.moment.weight >= TURNING_WEIGHT else set()

    arrivals = asked | {bar for bar in turning if bar - 1 not in bar_grid.phrase_starts}
    sections: list[Section] = []
    played = (bar for bar in range(len(bar_grid.stretch_of)) if bar not in bar_grid.finals)
    rondo = _Rondo(several=len(bar_grid.stretch_of) > ONE_THEME_BARS + 1)
    for index, run in groupby(played, key=bar_grid.stretch_of.__getitem__):
        bars, scene = list(run), bar_grid.stretches[index].scene
        if scene.silent:
            continue
        span = range(bars[0], bars[-1] + 1)
        rondo.open_scene(minor=scene.key.minor)
        if tune:
            sections += _tune_sections(span, tune, asked, bar_grid, rondo)
            continue
        starts = [bar for bar in span if bar in bar_grid.phrase_starts or bar in arrivals]
        long = len(span) >= MIN_BARS_FOR_INTRODUCTION and not (sections or energy.brief.loop)
        if introduce and long and starts[1] <= span.start + PHRASE_BARS and starts[1] not in asked:
            sections.append(Section((range(*starts[:2]),), 0, introduction=True))
            del starts[0]
        for phrases in _grouped([*starts, span.stop], gains, bar_grid, energy):
            stated = phrases[0].start >= starts[0] + PHRASE_BARS
            moves_on = stated and phrases[-1].stop - phrases[0].start > 2
            theme = rondo.theme(moves_on=moves_on, asked=phrases[0].start in asked)
            sections.append(Section(phrases, theme))
    # The first theme comes back to finish, unless the user asked for a new one there.
    if len(sections) > 2 and not tune and sections[-1].bars.start not in asked:
        sections[-1] = Section(sections[-1].phrases, 0)
    return sections


class _Rondo:
    """A B A C B, with a new B and C each time round. A scene opens with A."""

    def __init__(self, *, several: bool) -> None:
        self._several = several
        self._step, self._themes = 0, 1
        self._lap: dict[str, int] = {"A": 0}
        self._last: int | None = None
        self._minor: bool | None = None

    def open_scene(self, *, minor: bool) -> None:
        # Straight after itself and in the same mode, the first theme would not be news.
        again = self._last == 0 and minor == self._minor
        self._step, self._last, self._minor = int(again), None, minor

    def theme(self, *, moves_on: bool, asked: bool) -> int:
        if asked and (self._last is not None or self._themes > 1):
            self._step, self._last = 1, self.new_theme()
        elif self._last is None or (moves_on and self._several):
            self._step += self._last is not None
            if self._step == len("ABACB"):
                self._step, self._lap = 0, {"A": 0}
            letter = "ABACB"[self._step]
            if letter not in self._lap:
                self._lap[letter] = self.new_theme()
            self._last = self._lap[letter]
        return self._last

    def new_theme(self) -> int:
        self._themes += 1
        return self._themes - 1


def _grouped(
    edges: Sequence[int], gains: dict[int, float], bar_grid: BarGrid, energy: EnergyScale
) -> list[tuple[range, ...]]:
    """The phrases between `edges`, in the sections that gain most."""
    seconds = bar_grid.tempo_map.played_seconds
    best: list[tuple[float, int]] = [(0.0, 0)]
    for at, end in enumerate(edges[1:], start=1):
        around = [seconds[min(max(end + step, edges[0]), edges[-1])] for step in (-2, 0, 2)]
        change = abs(energy.between(*around[1:]) - energy.between(*around[:2]))
        gain = gains.get(end, 0) + _ENERGY_GAIN * change - 0.2
        # The last section runs into the ending, where an odd length is hardly noticed.
        strictness = 0.6 if end == edges[-1] else 1.0
        lengths = {start: end - edges[start] for start in range(max(at - 16, 0), at)}
        best.append(
            max(
                (best[start][0] + gain - strictness * _LENGTH_COSTS.get(n, _ODD_LENGTH_COST), start)
                for start, n in lengths.items()
                if n <= _LONGEST_SECTION_BARS or start == at - 1
            )
        )
    bounds = [len(edges) - 1]
    while bounds[-1]:
        bounds.append(best[bounds[-1]][1])
    return [
        tuple(range(*pair) for pair in pairwise(edges[first : last + 1]))
        for last, first in pairwise(bounds)
    ][::-1]


def _tune_sections(
    span: range, tune: Tune, asked: set[int], bar_grid: BarGrid, rondo: _Rondo
) -> list[Section]:
    """The user's tune, whole, wherever it fits, with a contrast between statements."""
    length = max(len(tune.bars) - tune.pickup, 1)
    bars = bar_grid.tempo_map.played

    def fits(start: int) -> bool:
        inside = range(start, start + length)
        full = all(bars[at].ticks == METRES[bars[at].grouping].ticks for at in inside if at in span)
        return inside.stop <= span.stop and full and asked.isdisjoint(inside)

    def phrases(start: int, stop: int) -> tuple[range, ...]:
        return tuple(
            range(at, min(at + PHRASE_BARS, stop)) for at in range(start, stop, PHRASE_BARS)
        )

    # A pickup needs a bar to be played in, and a long cue has time for an opening.
    opening = 2 if len(span) >= 2 * length + 6 and span.start == 0 else int(tune.pickup)
    starts = [at for at in span[opening:] if fits(at)] or list(span[opening:][:1]) or [span.start]
    contrast, sections, now = rondo.new_theme(), [], span.start
    while starts:
        start = starts[0]
        # A short tune is stated and then answered by itself.
        twice = length <= PHRASE_BARS and start + length in starts
        stop = min(start + length * (1 + twice), span.stop)
        if now < start:
            sections.append(Section(phrases(now, start), contrast))
        sections.append(Section(phrases(start, stop), 0, length))
        room = span.stop - stop - length
        pause = 2 * PHRASE_BARS if room >= 2 * PHRASE_BARS else PHRASE_BARS * (room >= PHRASE_BARS)
        now, starts = stop, [at for at in starts if at >= stop + pause]
    return sections + [Section(phrases(now, span.stop), contrast)] * (now < span.stop)
