"""The user's hits give way to locks: none adds a note to a locked bar, or silences one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from vbgm.cue.fit import LOCKED
from vbgm.cue.outline import BarSlot, Moment
from vbgm.cue.sheet import CueSheet, Rest
from vbgm.revision.bar_spans import ALL_PARTS, pulses_into, stops_in
from vbgm.spotting.spot import Layout
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS


def with_hits_around(
    layout: Layout,
    old: CueSheet,
    locks: Mapping[int, Collection[str]],
    sources: Sequence[int | None],
) -> Layout:
    """The layout, in which a hit that a lock keeps out is reported as not met."""
    slots, moved = _out_of_locked_bars(layout, old, locks, sources)
    rests, unheard = _rests_around(layout, old, locks, sources)
    unmet = {*moved, *unheard}
    report = tuple(
        replace(fit, problem=LOCKED) if fit.seconds in unmet and not fit.detected else fit
        for fit in layout.placing.report
    )
    return replace(layout, slots=slots, placing=replace(layout.placing, rests=rests, report=report))


def _out_of_locked_bars(
    layout: Layout, old: CueSheet, locks: Collection[int], sources: Sequence[int | None]
) -> tuple[list[BarSlot], list[float]]:
    """A hit just across a bar line from its tick is played on the tick, if that bar is locked."""
    tempo_map, moved = layout.bar_grid.tempo_map, []

    def was_there(bar: int, pulses: int) -> bool:
        source = sources[bar]
        return source is not None and any(
            accent.exact_seconds is not None
            and pulses_into(old, source, accent.exact_seconds) == pulses
            for accent in old.bars[source].accents
        )

    def kept_out(bar: int, tick: int, moment: Moment) -> Moment:
        pulses = round(tempo_map.pulses_at(moment.seconds))
        sounds_in, _ = tempo_map.nearest_place(pulses)
        intrudes = moment.asked and sounds_in != bar and sounds_in in locks
        if not intrudes or was_there(bar, pulses - tempo_map.played_pulses[bar]):
            return moment
        moved.append(moment.seconds)
        return replace(moment, seconds=tempo_map.seconds_at(tempo_map.place_pulses(bar, tick)))

    slots = [
        replace(slot, moments=tuple((t, kept_out(bar, t, each)) for t, each in slot.moments))
        for bar, slot in enumerate(layout.slots)
    ]
    return slots, moved


def _rests_around(
    layout: Layout,
    old: CueSheet,
    locks: Mapping[int, Collection[str]],
    sources: Sequence[int | None],
) -> tuple[tuple[Rest, ...], list[float]]:
    """A stop ends where a wholly locked bar starts, and is not met in one, unless that had one."""
    downbeats = layout.bar_grid.tempo_map.played_seconds
    playing = [
        (downbeats[bar], downbeats[bar + 1])
        for bar, source in enumerate(sources)
        if ALL_PARTS in locks.get(bar, ()) and source is not None and not stops_in(old, source)
    ]
    rests, unheard = [], []
    for rest in layout.placing.rests:
        begun = rest.start_seconds + SAME_SECONDS
        resumes = next((start for start, end in playing if end > begun), rest.end_seconds)
        if resumes > begun:
            rests.append(replace(rest, end_seconds=min(rest.end_seconds, resumes)))
        else:
            unheard.append(rest.start_seconds)
    return tuple(rests), unheard
