"""Which bars keep their place and tempo, so that a change is taken up by the bars beside it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from vbgm.cue.brief import Brief
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet, ScenePlan, strikes_cuts
from vbgm.music.tempo import TempoBar
from vbgm.revision.bar_spans import pulses_into
from vbgm.revision.recut.times import Recut
from vbgm.spotting.placements import CUT_REACH_SECONDS
from vbgm.spotting.spot import Direction
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS, Pin, Stretch
from vbgm.spotting.tempo.bends import PHRASE_BARS, breathes
from vbgm.spotting.tempo.fit import MIN_RING_SECONDS, full_bar

# This many bars either side of a change may move. Four bars can take up any length within 4%.
ELBOW_BARS = 2


def fitting_bars(
    cue: Cue, direction: Direction, recut: Recut, *, chosen: Collection[int], cut_down: bool
) -> dict[int, Pin]:
    """The old bars that could stay where they are, by their index."""
    sheet = cue.sheet
    if not (chosen or same_timing(cue, direction)):
        pins = {} if cut_down else dict(_still_fitting(sheet, direction, recut))
    else:
        pins = dict(_where_they_were(sheet, direction, chosen))
    return {
        bar: pin
        for bar, pin in pins.items()
        if chosen or not _takes_up_a_pulse(sheet, direction, bar)
    }


def _where_they_were(
    sheet: CueSheet, direction: Direction, chosen: Collection[int]
) -> Iterator[tuple[int, Pin]]:
    """Chosen bars keep their tempo, whatever their new mood, unless they are given one."""
    for bar in range(len(sheet.bars)):
        scene = stretch_at(direction.stretches, sum(span_of_bar(sheet, bar)) / 2).scene
        old, played = sheet.scene_of(bar), sheet.tempo_map.played[bar]
        given = (scene.held or "tempo_range_bpm" in scene.asked) and not _same_pace(old, scene)
        retimed = bar in chosen and given and not suits(played, old, scene)
        if not retimed and not old.silent:
            yield bar, pin_at(sheet.tempo_map.played_seconds[bar], played, sheet, bar)


def _takes_up_a_pulse(sheet: CueSheet, direction: Direction, bar: int) -> bool:
    """Whether a bar that was free to breathe goes to a band of another genre, which is not.

    Drums that are only added follow the players whose notes are kept.
    """
    old = sheet.scene_of(bar)
    new = stretch_at(direction.stretches, sum(span_of_bar(sheet, bar)) / 2).scene
    return bool(sheet.hits) and old.genre != new.genre and breathes(old) and not breathes(new)


def without_old_ending(sheet: CueSheet, pins: dict[int, Pin], *, changed: bool) -> dict[int, Pin]:
    """A `changed` ending is fitted afresh. So are slowed bars that no longer end the music."""
    final = len(sheet.bars) - 1
    if changed or (sheet.ending == "slowing" and final not in pins):
        return {bar: pin for bar, pin in pins.items() if bar < final - PHRASE_BARS}
    return pins


def with_elbow_room(
    cue: Cue, direction: Direction, recut: Recut, free: Mapping[int, Pin], held: Mapping[int, Pin]
) -> dict[int, Pin]:
    """The `held` pins, and those of the `free` ones that are not beside a change."""
    pins = {**free, **held}
    if not free or same_timing(cue, direction):
        return pins
    ordered = sorted(pins, key=lambda bar: pins[bar].start_seconds)
    starts = [pins[bar].start_seconds for bar in ordered]
    for seconds in _disturbances(cue, direction, recut, pins):
        at = bisect_right(starts, seconds + SAME_SECONDS)
        for bar in ordered[max(at - ELBOW_BARS - 1, 0) : at + ELBOW_BARS]:
            pin = pins.get(bar)
            reach = ELBOW_BARS * pin.bar.seconds if pin else 0
            near = pin and pin.start_seconds - reach < seconds < pin.end_seconds + reach - 0.1
            if near and bar not in held:
                del pins[bar]
    return pins


def same_timing(cue: Cue, direction: Direction) -> bool:
    """Whether nothing that bars are fitted to has changed, as for a lock, a seed or a key."""

    def timing(scenes: Sequence[ScenePlan], brief: Brief) -> object:
        paces = [
            (s.start_seconds, s.end_seconds, s.silent, s.tempo_range_bpm, s.held, s.metre, s.swing)
            for s in scenes
        ]
        return paces, [strikes_cuts(s) for s in scenes], brief.hits, brief.loop, brief.bar_count

    energy = direction.energy
    same = timing(cue.sheet.scenes, cue.brief) == timing(direction.scenes, energy.brief)
    return same and cue.rhythm == energy.analysis


def pin_at(start_seconds: float, bar: TempoBar, sheet: CueSheet, index: int) -> Pin:
    """A pin for one of the sheet's bars, at a new time and tempo."""
    plan = sheet.bars[index]
    exact = [a.exact_seconds for a in plan.accents if plan.final and a.exact_seconds is not None]
    late = pulses_into(sheet, index, exact[0]) * bar.pulse_seconds if exact else 0.0
    return Pin(start_seconds, bar, plan.theme_bar == 0, plan.final, late)


def span_of_bar(sheet: CueSheet, bar: int) -> tuple[float, float]:
    """When a bar starts and ends. A closing chord ends with its scene."""
    start, end = sheet.tempo_map.played_seconds[bar : bar + 2]
    return start, min(end, sheet.scene_of(bar).end_seconds) if sheet.bars[bar].final else end


def stretch_at(stretches: Sequence[Stretch], seconds: float) -> Stretch:
    """The stretch that holds a time, or else the nearest."""
    at = bisect_right(stretches, seconds, key=lambda each: each.scene.start_seconds)
    return stretches[max(at - 1, 0)]


def _same_pace(old: ScenePlan, new: ScenePlan) -> bool:
    return (old.tempo_range_bpm, old.held) == (new.tempo_range_bpm, new.held)


def suits(bar: TempoBar, old: ScenePlan, new: ScenePlan) -> bool:
    """Whether the metre and tempo of a bar of one scene will do in another."""
    slowest, fastest = new.tempo_range_bpm
    in_range = not new.held and slowest <= bar.bpm <= fastest
    return bar.grouping == new.metre and (_same_pace(old, new) or in_range)


def _in_scene(bar: TempoBar, old: ScenePlan, new: ScenePlan) -> TempoBar | None:
    """The bar with the new scene's swing; None if it does not suit the scene."""
    if not suits(bar, old, new):
        return None
    if (old.swing, old.swing_ticks) == (new.swing, new.swing_ticks):
        return bar
    return replace(full_bar(new, bar.bpm), ticks=bar.ticks, beat_microseconds=bar.beat_microseconds)


def _still_fitting(
    sheet: CueSheet, direction: Direction, recut: Recut
) -> Iterator[tuple[int, Pin]]:
    """The bars whose footage is whole, in one stretch of music that can still use them."""
    closings = iter(sheet.closings)
    for index, (plan, played) in enumerate(zip(sheet.bars, sheet.tempo_map.played, strict=True)):
        start, end = span_of_bar(sheet, index)
        struck, gone = next(closings) if plan.final else (start, end)
        shift = recut.shift_over(start, start + MIN_RING_SECONDS if plan.final else end)
        if shift is None or sheet.scene_of(index).silent:
            continue
        stretch = stretch_at(direction.stretches, start + shift + 2 * SAME_SECONDS)
        scene, closing = stretch.scene, stretch.closing_seconds
        if plan.final:
            asked = closing is None or abs(closing - struck - shift) < SAME_SECONDS
            fits = stretch.closes and asked and abs(scene.end_seconds - gone - shift) < 0.25
        else:
            last = scene.end_seconds - 0.28 * stretch.closes if closing is None else closing + 0.2
            fits = end + shift <= last + SAME_SECONDS
        bar = _in_scene(played, sheet.scene_of(index), scene)
        if bar and fits and not scene.silent and start + shift > scene.start_seconds - SAME_SECONDS:
            yield index, pin_at(max(start + shift, 0), bar, sheet, index)


def _disturbances(
    cue: Cue, direction: Direction, recut: Recut, pins: dict[int, Pin]
) -> list[float]:
    """The times around which bars have to move: the edges of gaps, and new moments off the beat."""
    ordered = sorted(pins.values(), key=lambda pin: pin.start_seconds)
    starts = [pin.start_seconds for pin in ordered]
    ends = [pin.end_seconds for pin in ordered]
    edges = [each.scene.start_seconds for each in direction.stretches]
    edges += [each.scene.end_seconds for each in direction.stretches if not each.closes]
    # A dance may have started a little late, to be in phase.
    dance = direction.energy.periodic and not direction.energy.brief.loop
    if 0 in pins and dance and starts[0] - edges[0] < 1:
        edges[0] = starts[0]

    def among(times: Sequence[float], seconds: float) -> bool:
        at = bisect_left(times, seconds - SAME_SECONDS)
        return at < len(times) and times[at] <= seconds + SAME_SECONDS

    edges.sort()
    found = [at for at in starts if not (among(ends, at) or among(edges, at))]
    found += [
        pin.end_seconds
        for pin in ordered
        if not (pin.final or among(starts, pin.end_seconds) or among(edges, pin.end_seconds))
    ]
    known = {
        (fit.kind, round(fit.seconds + shift, 2))
        for fit in cue.sheet.hits
        if (shift := recut.shift_over(fit.seconds, fit.seconds)) is not None
    }
    for moment in direction.moments:
        pin = ordered[max(bisect_right(starts, moment.seconds + CUT_REACH_SECONDS) - 1, 0)]
        nearby = {(moment.kind, round(moment.seconds + step / 100, 2)) for step in (-1, 0, 1)}
        strikes = strikes_cuts(stretch_at(direction.stretches, moment.seconds).scene)
        marked = moment.asked or moment.is_clear_cut or (moment.kind == "cut" and strikes)
        if marked and known.isdisjoint(nearby):
            ticks = range(0, 1 if moment.kind == "section" else pin.bar.ticks, 2)
            places = (pin.bar.pulses_into(tick) * pin.bar.pulse_seconds for tick in ticks)
            missed = min(abs(pin.start_seconds + at - moment.seconds) for at in places)
            if missed > (SAME_SECONDS if moment.asked else CUT_REACH_SECONDS):
                found.append(moment.seconds)
    return found
