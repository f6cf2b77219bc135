"""The chart that the band plays under a tune: its score's chord symbols, or the user's own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from vbgm.cue.tune import Tune
from vbgm.music.chords import NO_CHORD, Chart, Chord
from vbgm.music.harmony import Key
from vbgm.music.metre import Metre
from vbgm.music.musicxml_symbols import ChordSymbol
from vbgm.music.tempo import PULSES_PER_TICK


class Charted(NamedTuple):
    """The chords from the first bar that has one, and what of the symbols they lack."""

    chart: Chart
    first_bar: int
    left_out: list[str]
    """Symbols that somewhere had no room."""
    simplified: dict[str, str]
    """What is played for each symbol that cannot be read in full."""


class _Span(NamedTuple):
    start_pulses: int
    end_pulses: int
    symbol: ChordSymbol


def chart_of(
    symbols: Sequence[tuple[int, ChordSymbol]], metre: Metre, bar_count: int
) -> Charted | None:
    """Each half of a bar gets the chord that sounds longest in it. A chord lasts until the next."""
    bar_pulses = metre.ticks * PULSES_PER_TICK
    end = bar_count * bar_pulses
    starts = [min(max(at, 0), end) for at, _ in symbols]
    spans = [
        _Span(start, until, symbol)
        for (start, until), (_, symbol) in zip(pairwise([*starts, end]), symbols, strict=True)
        if start < until
    ]
    first_bar = spans[0].start_pulses // bar_pulses if spans else bar_count
    bars, heard = list[list[Chord]](), set[_Span]()
    for start in range(first_bar * bar_pulses, end, bar_pulses):
        edges = (start, start + metre.second_chord_tick * PULSES_PER_TICK, start + bar_pulses)
        inside = [s for s in spans if s.start_pulses < edges[2] and s.end_pulses > start]
        in_bar, kept = _lasting(inside, start, edges[2]), list[Chord]()
        for half in pairwise(edges):
            in_half = _lasting(inside, *half)
            kept.append(max(in_bar, key=lambda c: (in_half[c], c not in kept, in_bar[c])))
        heard |= {span for span in inside if span.symbol.chord in kept}
        bars.append(kept)
    if all(chord == NO_CHORD for bar in bars for chord in bar):
        return None
    return Charted(
        _chart(bars, Key(0, False)),
        first_bar,
        list(dict.fromkeys(span.symbol.text for span in spans if span not in heard)),
        {symbol.text: symbol.plainer for _, _, symbol in spans if symbol.plainer},
    )


def moved_with(tune: Tune, typed: Chart, key: Key) -> Chart | None:
    """The user's chords in the key that they ask for, if they typed them in the tune's own."""
    tune = tune.for_cue_in(key)
    written = tune.pulses_on_chords(typed.at_home(tune.key), minor=tune.key.minor)
    readings = (tune, tune.taken_as(minor=key.minor))
    if typed.in_numerals or written <= max(
        t.pulses_on_chords(typed.at_home(key), minor=key.minor) for t in readings
    ):
        return None
    return _chart(replace(tune, chords=typed).home_chords(minor=key.minor).values(), key)


def _chart(home_bars: Iterable[Sequence[Chord]], key: Key) -> Chart:
    bars = (" ".join(chord.symbol(key) for chord in dict.fromkeys(bar)) for bar in home_bars)
    return Chart.parse(f"| {' | '.join(bars)} |")


def _lasting(spans: Sequence[_Span], start: int, end: int) -> Counter[Chord]:
    """How long each chord sounds between two positions."""
    pulses = Counter[Chord]()
    for onset, until, symbol in spans:
        pulses[symbol.chord] += max(min(until, end) - max(onset, start), 0)
    return pulses
