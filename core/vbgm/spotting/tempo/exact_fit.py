"""The last few milliseconds: stretching a search's result until hits and ends are exact."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.music.metre import METRES, TICKS_PER_BEAT, Metre
from vbgm.music.tempo import TempoBar
from vbgm.spotting.tempo.bar_search import Span


def meet_exactly(
    spans: Sequence[Span], start: float, hits: Sequence[float], metre: Metre, reach_seconds: float
) -> list[Span]:
    """Stretch each span in which a hit is all but on a beat, or at its end, until it is on it."""
    beats = np.array([span.beats for span in spans])
    beat_seconds = np.array([span.beat_seconds for span in spans])
    settled = 0
    for hit in hits if spans else ():
        starts = start + np.append(0, np.cumsum(beats * beat_seconds))
        at = int(np.searchsorted(starts, hit - reach_seconds)) - 1
        if not settled <= at < len(beats):
            continue
        eighths = metre.beat_ticks // 2
        into = round(eighths * (hit - starts[at]) / beat_seconds[at]) / eighths
        missed = hit - starts[at] - into * beat_seconds[at]
        # Early in a span, the stretch would carry its later beats too far.
        if 3 * into >= beats[at] and abs(missed) <= reach_seconds:
            beat_seconds[at] += missed / into
            if at + 1 < len(beats):
                # The next span takes up the difference, so that later cuts stay on their beats.
                beat_seconds[at + 1] -= missed / into * beats[at] / beats[at + 1]
            settled = at + 1
    stretched = zip(spans, beat_seconds.tolist(), strict=True)
    return [span._replace(beat_seconds=seconds) for span, seconds in stretched]


def ending_on(bars: list[TempoBar], seconds: float, *, held: bool) -> list[TempoBar]:
    """The bars, made to last `seconds`. At a `held` tempo, the last is cut to the nearest tick."""
    if held:
        tick_seconds = bars[0].seconds / bars[0].ticks
        ticks = max(round(seconds / tick_seconds), 1)
        while sum(bar.ticks for bar in bars[:-1]) >= ticks:
            bars = bars[:-1]
        full = METRES[bars[0].grouping].ticks
        whole, rest = divmod(ticks - sum(bar.ticks for bar in bars[:-1]), full)
        sizes = [full] * whole + [rest] * (rest > 0)
        bars = bars[:-1] + [replace(bars[-1], ticks=size) for size in sizes]
        first = len(bars) - 1 - (len(bars) > 1 and bars[-1].ticks < full / 2)
    else:
        first = next(
            (at + 1 for at in reversed(range(len(bars))) if not _same_tempo(bars[at], bars[-1])), 0
        )
    left = seconds - sum(bar.seconds for bar in bars[:first])
    beats = sum(bar.ticks for bar in bars[first:]) / TICKS_PER_BEAT
    microseconds = round(1e6 * left / beats)
    return bars[:first] + [replace(bar, beat_microseconds=microseconds) for bar in bars[first:]]


def _same_tempo(first: TempoBar, second: TempoBar) -> bool:
    return first.beat_microseconds == second.beat_microseconds
