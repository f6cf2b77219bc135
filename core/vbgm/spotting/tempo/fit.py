"""One run of bars: the steadiest tempo that puts the moments that matter on beats.

1. Give each hit, cut and visual beat a reward (`targets`). It is earned by a beat or an eighth that
   comes within a frame, and more is earned by a place where a chord or a section can start.
2. Choose how time is kept (`bends`). A band stays within 4% of one base tempo, and can ease towards
   a cut only every second bar. Music with no drums breathes, by up to 8% from bar to bar. Every
   change has a cost, so the tempo moves only where that earns something.
3. For each of several base tempos across the scene's range, find the bars that earn most, less
   their costs, in the run's first minute (`bar_search`). Keep the best.
4. Go on around that base tempo a minute at a time, so that time and memory grow no faster than the
   picture.
5. Stretch by the last few milliseconds, until the user's hits and the run's end are exact
   (`exact_fit`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.cue.outline import Moment
from vbgm.cue.sheet import ScenePlan, strikes_cuts
from vbgm.music.metre import METRES, TICKS_PER_BEAT, swung
from vbgm.music.tempo import TempoBar
from vbgm.spotting.tempo.bar_search import Barring, SearchLimits, best_barring
from vbgm.spotting.tempo.bends import BASE_CELLS, PHRASE_BARS, RUBATO, STEADY, breathes
from vbgm.spotting.tempo.exact_fit import ending_on, meet_exactly
from vbgm.spotting.tempo.targets import USER_REWARD, USER_TOLERANCE_SECONDS, Marking, targets_for
from vbgm.support.arrays import Floats
from vbgm.support.progress import Progress

# Base tempos are tried this far apart, as a ratio.
BASE_SPACING = 1.02
# Rubato reaches further from its base, so under the user's hits, where it is slow, it tries fewer.
RUBATO_HITS_SPACING = 1.06
# The search takes this much at a time. Its last window may be up to twice as long.
WINDOW_SECONDS = 60.0
# For the ends of the mood's range, against its middle.
RANGE_EDGE_COST = 0.35
# What an eighth between beats earns, as a share of a beat.
OFF_BEAT_SHARE = 0.92
# For a phrase of one, two or three bars, in place of four.
_SHORT_PHRASE_COSTS = {1: 3.0, 2: 0.45, 3: 1.6, 4: 0.0}
# One bar in this many may be short, at this cost each.
SHORT_BAR_ONE_IN, SHORT_BAR_COST = 24, 1.6
# Otherwise a short bar costs this, which only one of the user's hits can pay.
SHORT_BAR_BAN = 20.0
# The closing chord's shortest ring, which is less in a short clip, and the cost of another length.
MIN_RING_SECONDS, RING_COST_PER_SECOND = 0.7, 0.3
# Under this, there is no time for a chord before the closing one.
MIN_CADENCE_SECONDS = 1.9
# Beats are stored in whole microseconds, so a downbeat this near the end might come after it.
ROUNDING_SECONDS = 0.005


@dataclass(frozen=True)
class BarRun:
    """A span that one run of bars has to fill. It starts on a downbeat."""

    start_seconds: float
    end_seconds: float
    scene: ScenePlan
    closes: bool = False
    """It ends with a closing chord that rings to its end. Otherwise a downbeat comes there."""
    closing_seconds: float | None = None
    """Where the user's hits put the closing chord."""
    near_bpm: float | None = None
    """The tempo of the music around it."""
    before_bpm: float | None = None
    after_bpm: float | None = None
    """Those of the bars that stay on either side, which it has to join smoothly."""
    ring_seconds: float = MIN_RING_SECONDS
    """How long its closing chord should ring."""
    periodic: bool = False
    may_start_late: bool = False
    loops: bool = False
    whole_bars: bool = False
    """No bar may be short, as in a loop."""
    whole_phrases: bool = False
    """Short bars and phrases are only for the user's hits, as under the user's own tune."""


@dataclass(frozen=True)
class Fit:
    """A run's bars, up to the downbeat that ends it."""

    lead_in_seconds: float
    bars: list[TempoBar]
    phrase_starts: list[int]
    base_bpm: float


def full_bar(scene: ScenePlan, bpm: float) -> TempoBar:
    """A bar of the scene's metre and swing."""
    metre = METRES[scene.metre]
    # In 6/8 the eighths already go in threes, so only sixteenths can swing.
    unit = 1 if metre.compound else scene.swing_ticks
    return TempoBar(metre.ticks, round(60e6 / bpm), scene.metre, scene.swing, unit)


def shortest_ring_seconds(run_seconds: float) -> float:
    """How long the closing chord of a run has to ring."""
    return min(MIN_RING_SECONDS, 0.28 * run_seconds)


def fit_bars(moments: Sequence[Moment], run: BarRun, progress: Progress) -> Fit:
    """Fit bars to a run's span, given the moments inside it, by the steps above."""
    fitter = _Fitter([moment for moment in moments if moment.kept], run, progress)
    best = fitter.first_window()
    spans, start = list(best.spans), run.start_seconds + best.lead_in_seconds
    at, done = start, run.end_seconds - run.start_seconds <= 2 * WINDOW_SECONDS
    window = best
    while not done:
        at += sum(span.beats * span.beat_seconds for span in window.spans)
        done = run.end_seconds - at <= 2 * WINDOW_SECONDS
        window = fitter.steady_window([best.beat_seconds], at, spans[-1].beat_seconds)
        spans += window.spans

    scene, metre = run.scene, METRES[run.scene.metre]
    if not scene.held:
        tolerance = fitter.hit_tolerance_seconds(best.beat_seconds)
        spans = meet_exactly(spans, start, fitter.asked, metre, 2 * tolerance)
    quarters = metre.beat_ticks / TICKS_PER_BEAT
    bars: list[TempoBar] = []
    phrase_starts = []
    for span in spans:
        phrase_starts += [len(bars)] * span.starts_phrase
        bar = full_bar(scene, 60 * quarters / span.beat_seconds)
        whole, rest = divmod(span.beats, metre.beats)
        bars += [bar] * whole + [replace(bar, ticks=rest * metre.beat_ticks)] * (rest > 0)
    base_bpm = 60 * quarters / best.beat_seconds
    if not run.closes:
        bars, held = bars or [full_bar(scene, base_bpm)], scene.held and not run.whole_bars
        bars = ending_on(bars, run.end_seconds - start, held=held)
    return Fit(best.lead_in_seconds, bars, phrase_starts or [0], base_bpm)


class _Fitter:
    def __init__(self, moments: Sequence[Moment], run: BarRun, progress: Progress) -> None:
        self._moments, self._run, self._progress = moments, run, progress
        self._metre = METRES[run.scene.metre]
        self._minute = 60 * self._metre.beat_ticks / TICKS_PER_BEAT
        """A tempo times the length of its felt beat, so either can be had from the other."""
        self.asked = [moment.seconds for moment in moments if moment.asked]
        marks = any(moment.kind != "beat" for moment in moments)
        # A loop is played round and round, where any rubato would be heard as a limp.
        self._rubato = marks and breathes(run.scene) and not (run.loops or run.periodic)

    def hit_tolerance_seconds(self, beat: float) -> float:
        """How near a beat has to come to a user's hit. Rubato's bar lines are 8 cells apart."""
        return max(USER_TOLERANCE_SECONDS, 8 * beat / BASE_CELLS * self._rubato)

    def first_window(self) -> Barring:
        run = self._run
        before = self._minute / run.before_bpm if run.before_bpm else None
        return self.steady_window(self._bases(), run.start_seconds, before)

    def steady_window(self, bases: list[float], start: float, before: float | None) -> Barring:
        """The best barring from `start` that has no more short bars than its share.

        `bases` and `before`, the beat that it goes on from, are lengths in seconds.
        """
        run, beats = self._run, self._metre.beats
        middle = float(np.sqrt(bases[0] * bases[-1]))
        reach = max(abs(float(np.log(bases[-1] / middle))), 0.05)

        def merit(found: Barring) -> float:
            off_middle = float(np.log(found.beat_seconds / middle)) / reach
            return found.value - RANGE_EDGE_COST * off_middle**2

        best = max((self._search(base, start, before, SHORT_BAR_BAN) for base in bases), key=merit)
        bars = sum(span.beats for span in best.spans) // beats
        if bars >= SHORT_BAR_ONE_IN and not (run.whole_bars or run.whole_phrases or self._rubato):
            freer = self._search(best.beat_seconds, start, before, SHORT_BAR_COST)
            if sum(span.beats % beats > 0 for span in freer.spans) <= bars // SHORT_BAR_ONE_IN:
                return freer
        return best

    def _bases(self) -> list[float]:
        """The beat lengths to try. Where a downbeat ends the run, whole beats fill it."""
        run, beats = self._run, self._metre.beats
        slowest, fastest = run.scene.tempo_range_bpm
        if run.near_bpm and not run.scene.held:
            slowest = fastest = run.near_bpm
        spacing = RUBATO_HITS_SPACING if self._rubato and self.asked else BASE_SPACING
        count = 1 + int(np.log(fastest / slowest) / np.log(spacing))
        tempos = np.geomspace(slowest, fastest, 2 * count + 1)[1::2]
        bases: list[float] = (self._minute / tempos).tolist()
        if run.closes or (run.scene.held and not run.whole_bars):
            return bases
        length = run.end_seconds - run.start_seconds

        def counts(step: int) -> list[int]:
            return sorted({max(round(length / base / step), 1) * step for base in bases})

        # Whole phrases come round most naturally, then whole bars. One tempo may be left by 4%.
        slack = 1.04 if slowest == fastest else 1.0
        steps = [4 * beats, 2 * beats] * (run.whole_bars and not run.scene.held) + [beats]
        for step in steps + [1] * (not run.whole_bars):
            tempos_bpm = {n: self._minute * n / length for n in counts(step)}
            if fits := [
                n for n, t in tempos_bpm.items() if slowest / slack <= t <= fastest * slack
            ]:
                return [length / n for n in fits]
        return [length / n for n in counts(beats if run.whole_bars else 1)]

    def _search(
        self, beat: float, start: float, before: float | None, short_cost: float
    ) -> Barring:
        run = self._run
        self._progress("Spotting", 0.0)
        last = run.end_seconds - start <= 2 * WINDOW_SECONDS
        seconds = run.end_seconds - start if last else WINDOW_SECONDS
        cell = beat / BASE_CELLS
        overrun = beat if run.scene.held and not run.closes else 0
        times = np.arange(int((seconds + overrun) / cell + 1.5), dtype=np.float64) * cell
        phrase = 1.2 * PHRASE_BARS * self._metre.beats * beat
        stop = (
            self._stop_values(start + times)
            if last
            else np.where(times < seconds - phrase, -np.inf, 0)
        )
        heard = [m for m in self._moments if start <= m.seconds < start + seconds + 1]
        # A conductor bends for a cut, and not for every movement in a shot.
        heard = [moment for moment in heard if not (self._rubato and moment.kind == "beat")]
        marking = Marking(
            beat,
            self.hit_tolerance_seconds(beat),
            on_chords=self._rubato or not strikes_cuts(run.scene),
            periodic=run.periodic,
        )
        targets = [target for moment in heard for target in targets_for(moment, start, marking)]
        limits = self._limits(beat, short_cost, hits=any(moment.asked for moment in heard))
        if before is not None:
            limits = replace(limits, cells_before=round(before / cell), lead_in=False)
        at_base = limits.cells_before in (None, BASE_CELLS)
        if at_base and not targets and run.closes and run.closing_seconds is None:
            # With nothing to meet there is no reason to bend.
            limits = replace(limits, beat_cells=[BASE_CELLS])
        if not last:
            limits = replace(limits, last_phrase_costs=limits.phrase_costs)
        elif run.after_bpm:
            limits = replace(limits, cells_after=round(self._minute / run.after_bpm / cell))
        return best_barring(targets, beat, stop, limits)

    def _limits(self, beat: float, short_cost: float, *, hits: bool) -> SearchLimits:
        run, scene, metre = self._run, self._run.scene, self._metre
        bends = RUBATO if self._rubato else STEADY
        cells = bends.wide_cells if hits else bends.cells
        slowest, fastest = scene.tempo_range_bpm
        bpm = self._minute / beat
        if "tempo_range_bpm" in scene.asked or (slowest < bpm < fastest and not hits):
            # Where whole beats have taken the base outside the user's range, no bar goes further.
            cells = [
                n for n in cells if n == BASE_CELLS or slowest <= bpm * BASE_CELLS / n <= fastest
            ]

        costs, last_costs = {}, {}
        brief = run.end_seconds - run.start_seconds < 2 * metre.beats * beat
        for count in range(1, PHRASE_BARS * metre.beats + 1):
            bars, rest = -(-count // metre.beats), count % metre.beats
            short = short_cost * (1 + (rest == 1 < metre.beats - 1)) if rest else 0.0
            if rest and run.whole_bars:
                continue
            if not rest or hits or short_cost < SHORT_BAR_BAN or not run.closes or brief:
                last_costs[count] = short + 0.3 * (bars % 2) * (not run.closes)
            # Leaving out what only a hit could pay for makes the search several times faster.
            if hits or (bars % 2 == 0 and short < SHORT_BAR_BAN and (rest != 1 or bars == 4)):
                costs[count] = short + _SHORT_PHRASE_COSTS[bars] * (1 + 9 * run.whole_phrases)

        bar = full_bar(scene, bpm)
        eighths = range(2, metre.beat_ticks, 2)
        places = {swung(t, bar.swing, bar.swing_ticks) / metre.beat_ticks for t in eighths}
        return SearchLimits(
            metre=metre,
            bends=bends,
            beat_cells=[BASE_CELLS] if scene.held else cells,
            phrase_costs=costs,
            last_phrase_costs=last_costs,
            places={0.0: 1.0} | dict.fromkeys(places, OFF_BEAT_SHARE),
            lead_in=run.may_start_late,
        )

    def _stop_values(self, times: Floats) -> Floats:
        """What it is worth to put the last downbeat at each of these times."""
        run = self._run
        length, ring = run.end_seconds - run.start_seconds, run.end_seconds - times
        if not run.closes:
            return -20 * USER_REWARD * np.abs(ring)
        if run.closing_seconds is not None:
            values = -10 * USER_REWARD * np.abs(times - run.closing_seconds)
            return np.where(ring > ROUNDING_SECONDS, values, -np.inf)
        values = -RING_COST_PER_SECOND * (ring - min(run.ring_seconds, 0.35 * length)) ** 2
        values -= 10 * USER_REWARD * (times < max(self.asked, default=0) - USER_TOLERANCE_SECONDS)
        too_soon = (times < run.start_seconds + 0.5) & (length >= MIN_CADENCE_SECONDS)
        values -= 2 * USER_REWARD * too_soon
        return np.where(ring >= shortest_ring_seconds(length), values, -np.inf)
