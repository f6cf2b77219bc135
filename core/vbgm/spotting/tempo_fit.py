"""The tempo map: the steadiest tempo that puts the moments that matter on beats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vbgm.arrays import Floats
from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.music.tempo import TempoBar, TempoMap
from vbgm.progress import Progress
from vbgm.spotting import barring
from vbgm.spotting.barring import Barring, Freedom, Target
from vbgm.spotting.moments import FLURRY_WEIGHT, Moment

# Under a frame at 30 a second, and what motion measured 12 to 16 times a second can tell.
CUT_TOLERANCE_SECONDS, BEAT_TOLERANCE_SECONDS = 0.028, 0.04
DISSOLVE_TOLERANCE_SECONDS = 0.3
USER_TOLERANCE_SECONDS, USER_REWARD = 0.012, 60.0
# For a downbeat on a major hit, and more from the weight at which the whole picture turns. An
# ordinary cut on a beat earns 1.3. Steps, not a slope, so that small differences change nothing.
MAJOR_REWARD, TURNING_WEIGHT = 1.3, 0.93
# Fainter visual beats differ from one encoding of a picture to the next, so they get no say.
FAINT_WEIGHT = 0.15
# Base tempos are tried this far apart, on at most this much of the picture.
BASE_SPACING, AUDITION_SECONDS = 1.022, 120.0
# For the ends of the mood's range, against its middle.
RANGE_EDGE_COST = 0.35
# One bar in this many may be short. Their cost is raised until that holds, or is all but a ban.
SHORT_BAR_ONE_IN, SHORT_BAR_COSTS = 8, (0.7, 1.6, 4.0, 20.0)
# The closing chord rings for about this long, and never under the least. Short clips scale both.
RING_SECONDS, MIN_RING_SECONDS, RING_COST_PER_SECOND = 2.0, 0.7, 0.3
# Under this, there is no time for a chord before the closing one.
MIN_CADENCE_SECONDS = 1.9


@dataclass(frozen=True)
class Timing:
    """What a tempo map has to fit."""

    start_seconds: float
    end_seconds: float
    tempo_range_bpm: tuple[float, float]
    constant: bool = False
    periodic: bool = False
    loop: bool = False
    closing_seconds: float | None = None
    """Where the user's hits put the closing chord."""


def fit_tempo_map(moments: Sequence[Moment], timing: Timing, progress: Progress) -> TempoMap:
    """Fit bars from the start to the closing chord, or to the end of a loop."""
    length = timing.end_seconds - timing.start_seconds
    targets = [target for moment in moments if moment.kept for target in _targets(moment, timing)]
    asked = [moment.seconds for moment in moments if moment.asked]
    cells = range(barring.BASE_CELLS, barring.BASE_CELLS + 1)
    if not timing.constant:
        cells = barring.WIDE_CELLS if asked else barring.GENTLE_CELLS
    freedom = Freedom(
        beat_cells=cells,
        short_bar_cost=SHORT_BAR_COSTS[0],
        bar_beats=(4,) if timing.loop else (4, 3, 2, 1) if asked else (4, 3, 2),
        lead_in=timing.periodic and not timing.loop,
    )
    bases = _bases(timing)
    middle = float(np.sqrt(bases[0] * bases[-1]))
    reach = max(float(np.log(bases[-1] / middle)), 0.05)

    def search(base_bpm: float, freedom: Freedom, seconds: float) -> Barring:
        progress("Spotting", 0.0)
        cell = barring.cell_seconds(base_bpm)
        times = np.arange(int(seconds / cell + 1.5), dtype=np.float64) * cell
        audition = np.where(times < seconds - 60 * 4 / base_bpm, -np.inf, 0.0)
        stop = _stopping_values(times, timing, asked) if seconds == length else audition
        heard = [target for target in targets if target.seconds < seconds + 1]
        return barring.best_barring(heard, base_bpm, stop, freedom)

    def merit(found: Barring) -> float:
        return found.value - RANGE_EDGE_COST * float(np.log(found.base_bpm / middle) / reach) ** 2

    def best_of(bases: Sequence[float], freedom: Freedom, seconds: float) -> Barring:
        best = max((search(base, freedom, seconds) for base in bases), key=merit)
        # The mean of its tempos lies between the bases, and may need no bend at all.
        mean_bpm = 60 / float(np.mean([beat for _, beat in best.bars] or [1]))
        if timing.loop or not bases[0] < mean_bpm < bases[-1]:
            return best
        return max(best, search(mean_bpm, freedom, seconds), key=merit)

    if length > AUDITION_SECONDS and len(bases) > 1:
        bases = [best_of(bases, freedom, AUDITION_SECONDS).base_bpm]
    for cost in SHORT_BAR_COSTS:
        best = best_of(bases, replace(freedom, short_bar_cost=cost), length)
        if sum(beats < 4 for beats, _ in best.bars) <= len(best.bars) // SHORT_BAR_ONE_IN:
            break
    return _tempo_map(best, timing, [] if timing.constant else asked)


def _bases(timing: Timing) -> list[float]:
    slowest, fastest = timing.tempo_range_bpm
    count = 1 + int(np.log(fastest / slowest) / np.log(BASE_SPACING))
    bases: list[float] = np.geomspace(slowest, fastest, count).tolist()
    if timing.loop:
        one_bar_bpm = 240 / (timing.end_seconds - timing.start_seconds)
        counts = {max(round(base / one_bar_bpm), 1) for base in bases}
        # A loop of whole phrases comes round most naturally.
        whole = next(filter(None, ([n for n in counts if n % bars == 0] for bars in (4, 2, 1))))
        return [bars * one_bar_bpm for bars in sorted(whole)]
    return bases


def _targets(moment: Moment, timing: Timing) -> list[Target]:
    seconds = moment.seconds - timing.start_seconds
    if moment.asked:
        downbeat = USER_REWARD if moment.kind in ("section", "end") else 1.5
        # Where it cannot be met, as at a held tempo, the nearest downbeat is still the best.
        half_beat = 30 / timing.tempo_range_bpm[0]
        return [
            Target(seconds, USER_TOLERANCE_SECONDS, USER_REWARD, downbeat),
            Target(seconds, half_beat, 0, downbeat / 2),
        ]
    if moment.kind == "dissolve":
        return [
            Target(
                seconds,
                DISSOLVE_TOLERANCE_SECONDS,
                0,
                0.6 if moment.weight >= MAJOR_WEIGHT else 0.1,
            )
        ]
    if moment.kind == "cut":
        reward = 0.5 if moment.weight <= FLURRY_WEIGHT else 1.3
        return [
            Target(
                seconds,
                CUT_TOLERANCE_SECONDS,
                reward,
                MAJOR_REWARD * (1.6 if moment.weight >= TURNING_WEIGHT else 1)
                if moment.weight >= MAJOR_WEIGHT
                else 0.05,
            )
        ]
    reward = 0.4 + moment.weight if timing.periodic else 0.4 * max(moment.weight - FAINT_WEIGHT, 0)
    return [Target(seconds, BEAT_TOLERANCE_SECONDS, reward)]


def _stopping_values(times: Floats, timing: Timing, asked: Sequence[float]) -> Floats:
    """What it is worth to put the last downbeat at each of `times`, counted from the start."""
    length = timing.end_seconds - timing.start_seconds
    if timing.loop:
        return np.where(np.arange(len(times)) == len(times) - 1, 0, -np.inf)
    ring = length - times
    if timing.closing_seconds is not None:
        values = -10 * USER_REWARD * np.abs(times + timing.start_seconds - timing.closing_seconds)
        return np.where(ring > 0, values, -np.inf)
    values = -RING_COST_PER_SECOND * (ring - min(RING_SECONDS, 0.35 * length)) ** 2
    values -= (
        10
        * USER_REWARD
        * (times + timing.start_seconds < max(asked, default=0) - USER_TOLERANCE_SECONDS)
    )
    values -= 2 * USER_REWARD * (times < 0.5) * (length >= MIN_CADENCE_SECONDS)
    return np.where(ring >= min(MIN_RING_SECONDS, 0.28 * length), values, -np.inf)


def _tempo_map(best: Barring, timing: Timing, exact_seconds: Sequence[float]) -> TempoMap:
    base_beat = 60 / best.base_bpm
    start = timing.start_seconds + best.lead_in_ticks * base_beat / TICKS_PER_BEAT
    bars = _met_exactly(
        best.bars, start, exact_seconds, timing.end_seconds if timing.loop else None
    )
    if not timing.loop:
        bars.append((4, bars[-1][1] if bars else base_beat))
    lead_in = _lead_in(start, base_beat)
    played = [TempoBar(beats * TICKS_PER_BEAT, round(seconds * 1e6)) for beats, seconds in bars]
    return TempoMap((*lead_in, *played), len(lead_in), round(best.base_bpm, 3))


def _lead_in(seconds: float, beat_seconds: float) -> list[TempoBar]:
    """Silent bars that last `seconds`, at nearly the music's tempo, so that files start at 0."""
    if seconds < 0.001:
        return []
    ticks = max(round(seconds / beat_seconds * TICKS_PER_BEAT), 1)
    if ticks > 2 * TICKS_PER_BEAT:
        ticks = round(ticks / TICKS_PER_BEAT) * TICKS_PER_BEAT
    microseconds = round(seconds * 1e6 * TICKS_PER_BEAT / ticks)
    whole, rest = divmod(ticks, TICKS_PER_BAR)
    return [TempoBar(size, microseconds) for size in [rest] * (rest > 0) + [TICKS_PER_BAR] * whole]


def _met_exactly(
    bars: Sequence[tuple[int, float]], start: float, hits: Sequence[float], loop_end: float | None
) -> list[tuple[int, float]]:
    """Stretch the bars before each hit that is all but on an eighth note, until it is on it."""
    if not bars:
        return []
    beats, beat_seconds = np.array([b for b, _ in bars]), np.array([s for _, s in bars])
    settled = 0
    for hit in [*hits, *([] if loop_end is None else [loop_end])]:
        starts = start + np.append(0, np.cumsum(beats * beat_seconds))
        bar = min(max(int(np.searchsorted(starts, hit)) - 1, 0), len(bars) - 1)
        into = round(2 * (hit - starts[bar]) / beat_seconds[bar]) / 2
        nearest = starts[bar] + into * beat_seconds[bar]
        # A loop's last bar stays free, to bring it round on time.
        last = bar + (into > 0)
        free = loop_end is None or hit == loop_end or last < len(bars)
        if free and settled < last and abs(hit - nearest) <= 2 * USER_TOLERANCE_SECONDS:
            first = max(settled, last - 2)
            beat_seconds[first:last] *= (hit - starts[first]) / (nearest - starts[first])
            if last < len(bars):
                # The next bar takes up the difference, so that later cuts stay on their beats.
                moved = start + np.sum((beats * beat_seconds)[:last]) - starts[last]
                beat_seconds[last] -= moved / beats[last]
            settled = last
    return list(zip(beats.tolist(), beat_seconds.tolist(), strict=True))
