"""The chart that the band plays under a tune: its score's chord symbols, or the user's own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from vbgm.cue.tune import Tune
from vbgm.music.chords import Chart
from vbgm.music.harmony import Key
from vbgm.music.metre import Metre
from vbgm.music.musicxml_symbols import ChordSymbol
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support.errors import InputError


class Charted(NamedTuple):
    """The chords from the first bar that has one, and what of the symbols they lack."""

    chart: Chart
    first_bar: int
    left_out: list[str]
    """Symbols that had no room, each time that they occur."""
    simplified: dict[str, str]
    """What is played for each symbol that cannot be read in full."""


def chart_of(
    symbols: Sequence[tuple[int, ChordSymbol]], metre: Metre, bar_count: int
) -> Charted | None:
    """Each half of a bar gets the chord that sounds longest in it. A chord lasts until the next."""
    bar_pulses = metre.ticks * PULSES_PER_TICK
    end = bar_count * bar_pulses
    names = {forms: _readable(forms) for forms in {forms for _, forms in symbols}}
    changes = [(at, name) for at, forms in symbols if at < end and (name := names[forms])]
    spans = [
        (max(at, 0), until, name) for (at, name), (until, _) in pairwise([*changes, (end, "")])
    ]
    if not (spans := [span for span in spans if span[0] < span[1]]):
        return None
    first_bar, bars, heard = spans[0][0] // bar_pulses, [], set()
    for start in range(first_bar * bar_pulses, end, bar_pulses):
        edges = (start, start + metre.second_chord_tick * PULSES_PER_TICK, start + bar_pulses)
        inside = [span for span in spans if span[0] < edges[2] and span[1] > start]
        in_bar, kept = _lasting(inside, start, edges[2]), list[str]()
        for half in pairwise(edges):
            in_half = _lasting(inside, *half)
            kept.append(max(in_bar, key=lambda n: (in_half[n], n not in kept, in_bar[n])))
        heard |= {span for span in inside if span[2] in kept}
        bars.append(" ".join(dict.fromkeys(kept)))
    used = {name for _, _, name in spans}
    return Charted(
        _chart(bars),
        first_bar,
        [span[2] for span in spans if span not in heard],
        {forms[0]: name for forms, name in sorted(names.items()) if forms[0] != name in used},
    )


def moved_with(tune: Tune, typed: Chart, key: Key) -> Chart | None:
    """The user's chords in the key that they ask for, if they typed them in the tune's own."""
    tune = tune.for_cue_in(key)
    written = tune.pulses_on_chords(typed.at_home(tune.key), minor=tune.key.minor)
    readings = (tune, tune.taken_as(minor=key.minor))
    if written <= max(t.pulses_on_chords(typed.at_home(key), minor=key.minor) for t in readings):
        return None
    own = replace(tune, chords=typed).home_chords(minor=key.minor).values()
    return _chart([" ".join(chord.symbol(key) for chord in bar) for bar in own])


def _chart(bars: Sequence[str]) -> Chart:
    return Chart.parse(f"| {' | '.join(bars)} |")


def _lasting(spans: Sequence[tuple[int, int, str]], start: int, end: int) -> Counter[str]:
    """How long each chord sounds between two positions."""
    pulses = Counter[str]()
    for onset, until, name in spans:
        pulses[name] += max(min(until, end) - max(onset, start), 0)
    return pulses


def _readable(forms: ChordSymbol) -> str:
    """The fullest form of a symbol that is one chord; nothing if none is."""
    for form in forms:
        try:
            bars = Chart.parse(form).bars
        except InputError:
            continue
        if len(bars) == len(set(bars[0])) == 1:
            return form
    return ""
