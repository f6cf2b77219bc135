"""The tempo map of a whole cue: its scenes' runs of bars, its silences, and the bars that stay."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from vbgm.cue.brief import Brief
from vbgm.cue.outline import Moment
from vbgm.cue.sheet import ScenePlan
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.music.tempo import TempoBar, TempoMap
from vbgm.spotting.tempo.bends import breathes
from vbgm.spotting.tempo.fit import MIN_RING_SECONDS, BarRun, fit_bars, full_bar
from vbgm.support.errors import InputError
from vbgm.support.progress import Progress

# How long the closing chord rings when the user ends the music before the picture ends.
EARLY_ENDING_RING_SECONDS = 3.0
# A hit nearer than this to the end could not be heard.
MIN_AUDIBLE_SECONDS = 0.02
# Times closer than this are one time. It is under a frame at any usual rate.
SAME_SECONDS = 0.015
# Up to this many bars, a gap beside a pin would need a tempo a quarter faster to hold a whole one.
_SHORT_GAP_BARS = 0.8
# A phrase bends by up to 4% from the base tempo, and a little more to make a hit exact.
_BEND = 0.05
# A loop's bars last its length to within this, which is what rounding beats to microseconds leaves.
_LOOP_SLACK_SECONDS = 0.0005


@dataclass(frozen=True)
class Pin:
    """A bar that a revision holds in its place."""

    start_seconds: float
    bar: TempoBar
    starts_phrase: bool
    final: bool
    late_seconds: float = 0.0
    """How long after its downbeat a closing chord is struck, to be on the user's hit."""

    @property
    def end_seconds(self) -> float:
        """When the next bar starts."""
        return self.start_seconds + self.bar.seconds


@dataclass(frozen=True)
class Stretch:
    """Scenes in a row that ask the same of the notes, and so share a run of bars."""

    scene: ScenePlan
    """The first of them, with the span of them all."""
    closes: bool
    """A silence or the end follows, so it has a closing chord."""
    closing_seconds: float | None
    """Where the user's hits put that chord."""


@dataclass(frozen=True)
class BarGrid:
    """The bars of a cue. They count from the first played one."""

    tempo_map: TempoMap
    stretches: tuple[Stretch, ...]
    stretch_of: tuple[int, ...]
    """For each bar."""
    phrase_starts: frozenset[int]
    finals: frozenset[int]
    """The bars that are closing chords."""
    end_seconds: float
    pinned: tuple[int, ...]
    """The bar that each pin became."""


def find_stretches(
    scenes: Sequence[ScenePlan], moments: Sequence[Moment], *, loop: bool
) -> tuple[Stretch, ...]:
    """Group the scenes, up to the user's first "end" hit, and settle where closing chords go."""
    spans = []
    for _, alike in groupby(scenes, key=lambda scene: scene.music):
        group = list(alike)
        spans.append(replace(group[0], end_seconds=group[-1].end_seconds))
    stretches: list[Stretch] = []
    for scene, following in zip(spans, [*spans[1:], None], strict=True):
        start, end = scene.start_seconds, scene.end_seconds
        # A hit in the last moment of one scene is on the first beat of the next.
        first = start - MIN_AUDIBLE_SECONDS * bool(stretches and not scene.silent)
        hits = [m for m in moments if m.asked and first <= m.seconds < end - MIN_AUDIBLE_SECONDS]
        ending = None if loop else next((m.seconds for m in hits if m.kind == "end"), None)
        if ending is not None:
            if scene.silent and not stretches:
                raise InputError(
                    f"nothing is left to score: all is silent up to the end hit at {ending:g} s"
                )
            gone = min(ending + EARLY_ENDING_RING_SECONDS, scenes[-1].end_seconds)
            gone = min(gone, end) if following and following.silent else gone
            stretches.append(Stretch(replace(scene, end_seconds=gone), not scene.silent, ending))
            break
        closes = not scene.silent and (following.silent if following else not loop)
        # A last hit that leaves no room to play on from takes the closing chord.
        room = MIN_RING_SECONDS + 75 / scene.tempo_range_bpm[0]
        last = closes and hits and hits[-1].seconds > max(end - room, (start + end) / 2)
        stretches.append(Stretch(scene, closes, hits[-1].seconds if last else None))
    return tuple(stretches)


def fit_bar_grid(
    stretches: Sequence[Stretch],
    moments: Sequence[Moment],
    brief: Brief,
    *,
    periodic: bool,
    ring_seconds: float,
    pins: Sequence[Pin],
    earlier_bpm: Sequence[float],
    progress: Progress,
) -> BarGrid:
    """Fit bars around the pins. A scene takes an `earlier_bpm` if one lies in its range."""
    builder = _Builder(
        moments, brief, pins, earlier_bpm, progress, periodic=periodic, ring_seconds=ring_seconds
    )
    sounding = [index for index, each in enumerate(stretches) if not each.scene.silent]
    last = len(stretches) - 1 if brief.loop or not sounding else sounding[-1]
    played = list(stretches)
    for index in range(min(sounding, default=0), last + 1):
        played[index] = builder.add(index, stretches[index])
    return builder.bar_grid(played, stretches[last].scene.end_seconds)


class _Builder:
    def __init__(
        self,
        moments: Sequence[Moment],
        brief: Brief,
        pins: Sequence[Pin],
        earlier_bpm: Sequence[float],
        progress: Progress,
        *,
        periodic: bool,
        ring_seconds: float,
    ) -> None:
        self._moments, self._brief, self._progress = moments, brief, progress
        self._pins, self._periodic = list(reversed(pins)), periodic
        self._tempos, self._ring_seconds = list(earlier_bpm), ring_seconds
        self._bars: list[TempoBar] = []
        self._stretch_of: list[int] = []
        self._phrase_starts: set[int] = set()
        self._finals: set[int] = set()
        self._pinned: list[int] = []
        self._start = self._now = 0.0
        self._base_bpm: float | None = None

    def add(self, index: int, stretch: Stretch) -> Stretch:
        """Fit a stretch's bars. It comes back without a closing hit that pins have kept it from."""
        scene = stretch.scene
        if not self._bars:
            self._start = self._now = scene.start_seconds
        if scene.silent:
            self._rest_until(scene.end_seconds, index)
            return stretch
        self._phrase_starts.add(len(self._bars))
        pins = []
        while self._pins and self._pins[-1].start_seconds < scene.end_seconds - SAME_SECONDS:
            pins.append(self._pins.pop())
        near = None
        dance = self._periodic and not self._brief.loop
        if pins and not self._bars and dance and pins[0].start_seconds - self._now < 1:
            # A dance had started a little late, to be in phase.
            self._start = self._now = pins[0].start_seconds
        # Rubato goes back to the scene's own tempo, and not to that of whichever bar is beside it.
        usual = median(pin.bar.bpm for pin in pins) if pins and breathes(scene) else None
        for pin in pins:
            between = ((near or pin.bar.bpm) + pin.bar.bpm) / 2
            self._fill_until(pin.start_seconds, scene, usual or between, pin.bar.bpm)
            self._phrase_starts |= {len(self._bars)} if pin.starts_phrase else set()
            self._finals |= {len(self._bars)} if pin.final else set()
            self._pinned.append(len(self._bars))
            self._append([pin.bar])
            near = usual or pin.bar.bpm
        # Locked bars may run on from an earlier scene, even through the whole of a short one.
        after_pin = self._pinned[-1:] == [len(self._bars) - 1]
        overrun = after_pin and self._now > scene.start_seconds + SAME_SECONDS
        closed = bool(pins) and pins[-1].final
        if overrun and (closing := stretch.closing_seconds) is not None:
            struck = pins[-1].start_seconds + pins[-1].late_seconds if closed else self._now
            late = abs(struck - closing) if closed else struck - closing
            if late > 30 / self._bars[-1].bpm + SAME_SECONDS:
                stretch = replace(stretch, closing_seconds=None)
        slowest, fastest = scene.tempo_range_bpm
        near = near or next((bpm for bpm in self._tempos if slowest <= bpm <= fastest), None)
        if overrun and not stretch.closes:
            self._fill_until(scene.end_seconds, scene, near or (slowest + fastest) / 2)
        elif not closed:
            if self._now > scene.end_seconds:
                raise InputError(
                    f"locked bars leave no room to end by {scene.end_seconds:g} s; unlock first"
                )
            ending = stretch.closes, stretch.closing_seconds
            self._fit(BarRun(self._now, scene.end_seconds, scene, *ending, near_bpm=near))
        self._stretch_of += [index] * (len(self._bars) - len(self._stretch_of))
        return stretch

    def bar_grid(self, stretches: Sequence[Stretch], end_seconds: float) -> BarGrid:
        if self._brief.loop and abs(end_seconds - self._now) > _LOOP_SLACK_SECONDS:
            self._stretch_until(end_seconds)
        lead_in = _bars_lasting(self._start, self._bars[0], short_first=True)
        # An earlier take's base tempo holds for as long as some bar is near it.
        still_near = (
            bpm for bpm in self._tempos[:1] for bar in self._bars if abs(bar.bpm / bpm - 1) < _BEND
        )
        base_bpm = round(self._base_bpm or next(still_near, self._bars[0].bpm), 3)
        return BarGrid(
            TempoMap((*lead_in, *self._bars), len(lead_in), base_bpm),
            tuple(stretches),
            tuple(self._stretch_of),
            frozenset(self._phrase_starts),
            frozenset(self._finals),
            end_seconds,
            tuple(self._pinned),
        )

    def _fill_until(
        self, seconds: float, scene: ScenePlan, near_bpm: float, after_bpm: float | None = None
    ) -> None:
        """Fill the gap beside a pin. One too short for a run of bars keeps to the tempo there."""
        gap, bar = seconds - self._now, full_bar(scene, near_bpm)
        if gap < SAME_SECONDS:
            return
        if gap > _SHORT_GAP_BARS * bar.seconds:
            self._fit(BarRun(self._now, seconds, scene, near_bpm=near_bpm, after_bpm=after_bpm))
        elif self._is_playing(scene) and gap < bar.seconds / bar.ticks / 2:
            self._stretch_until(seconds)
        else:
            self._append(_bars_lasting(gap, bar))

    def _is_playing(self, scene: ScenePlan) -> bool:
        return bool(self._bars) and self._now > scene.start_seconds + SAME_SECONDS

    def _stretch_until(self, seconds: float) -> None:
        """Have the last bar take up a few milliseconds."""
        last = self._bars.pop()
        self._now -= last.seconds
        beat = round(last.beat_microseconds * (seconds - self._now) / last.seconds)
        self._append([replace(last, beat_microseconds=beat)])

    def _fit(self, run: BarRun) -> None:
        start, end, brief = run.start_seconds, run.end_seconds, self._brief
        last = end if run.closing_seconds is None else run.closing_seconds + SAME_SECONDS
        inside = slice(
            *(bisect_left(self._moments, at, key=lambda m: m.seconds) for at in (start, last))
        )
        whole_loop = brief.loop and not brief.scenes
        run = replace(
            run,
            before_bpm=self._bars[-1].bpm if self._is_playing(run.scene) else None,
            periodic=self._periodic,
            ring_seconds=self._ring_seconds,
            may_start_late=self._periodic and run.closes and not (self._bars or brief.bar_count),
            loops=brief.loop,
            whole_bars=whole_loop or bool(brief.bar_count and not brief.scenes),
            whole_phrases=brief.tune is not None or brief.chords is not None,
        )
        if brief.bar_count and run.closes and run.closing_seconds is None:
            last_bar = full_bar(run.scene, run.scene.tempo_range_bpm[0])
            run = replace(run, closing_seconds=max(end - last_bar.seconds, start))
        fit = fit_bars(self._moments[inside], run, self._progress)
        self._start += fit.lead_in_seconds
        self._now += fit.lead_in_seconds
        self._phrase_starts |= {len(self._bars) + bar for bar in fit.phrase_starts}
        self._append(fit.bars)
        if run.near_bpm is None:
            self._tempos.append(fit.base_bpm)
            self._base_bpm = self._base_bpm or fit.base_bpm
        if run.closes:
            self._finals.add(len(self._bars))
            self._append([full_bar(run.scene, fit.bars[-1].bpm if fit.bars else fit.base_bpm)])

    def _append(self, bars: Sequence[TempoBar]) -> None:
        self._bars += bars
        self._now += sum(bar.seconds for bar in bars)

    def _rest_until(self, seconds: float, index: int) -> None:
        """Count silent bars up to a downbeat. A short silence comes out of the closing bar."""
        final = self._bars[-1]
        if seconds - self._now < final.seconds / 4:
            self._now -= self._bars.pop().seconds
        self._append(_bars_lasting(seconds - self._now, final))
        self._now = seconds
        self._stretch_of += [index] * (len(self._bars) - len(self._stretch_of))


def _bars_lasting(seconds: float, like: TempoBar, *, short_first: bool = False) -> list[TempoBar]:
    """Bars that last `seconds`, at nearly the tempo of another."""
    if seconds < 0.001:
        return []
    metre = METRES[like.grouping]
    ticks = max(round(seconds * like.ticks / like.seconds), 1)
    if ticks > 2 * metre.beat_ticks:
        ticks = round(ticks / metre.beat_ticks) * metre.beat_ticks
    whole, rest = divmod(ticks, metre.ticks)
    sizes = [metre.ticks] * whole + [rest] * (rest > 0)
    microseconds = round(seconds * 1e6 * TICKS_PER_BEAT / ticks)
    bars = [replace(like, ticks=size, beat_microseconds=microseconds) for size in sizes]
    return bars[::-1] if short_first else bars
