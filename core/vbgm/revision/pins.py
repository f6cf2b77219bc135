"""Which bars keep their place and tempo, so that a change is taken up by the bars beside it."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vbgm.cue.plan import BarPlan
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet, ScenePlan, strikes_cuts
from vbgm.music.tempo import PULSES_PER_TICK, TempoBar
from vbgm.revision.bar_spans import bar_numbers, runs_of
from vbgm.revision.recut.times import Recut
from vbgm.spotting.placements import CUT_REACH_SECONDS
from vbgm.spotting.spot import Direction
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS, Pin, Stretch
from vbgm.spotting.tempo.fit import MIN_RING_SECONDS, full_bar
from vbgm.support.errors import InputError

# This many bars either side of a change may move. Four bars can take up any length within 4%.
ELBOW_BARS = 2


def pin_bars(
    cue: Cue,
    direction: Direction,
    recut: Recut,
    *,
    locked: Collection[int],
    chosen: Collection[int],
    cut_down: bool,
) -> dict[int, Pin]:
    """The old bars that stay, by their index. Locked ones do, unless their footage is gone."""
    sheet = cue.sheet
    pins = {} if cut_down else dict(_still_fitting(sheet, direction, recut))
    if chosen:
        # Chosen bars keep their tempo, whatever their new mood, unless they are given one.
        for bar in range(len(sheet.bars)):
            scene = _stretch_at(direction.stretches, sum(_span(sheet, bar)) / 2).scene
            retimed = bar in chosen and scene.held and not _same_pace(sheet.scene_of(bar), scene)
            if not retimed and not sheet.scene_of(bar).silent:
                start = sheet.tempo_map.played_seconds[bar]
                pins[bar] = _pin(start, sheet.tempo_map.played[bar], sheet.bars[bar])
    elif pins:
        ordered = sorted(pins, key=lambda bar: pins[bar].start_seconds)
        starts = [pins[bar].start_seconds for bar in ordered]
        for seconds in _disturbances(cue, direction, recut, pins):
            at = bisect_right(starts, seconds + SAME_SECONDS)
            for bar in ordered[max(at - ELBOW_BARS - 1, 0) : at + ELBOW_BARS]:
                pin = pins.get(bar)
                reach = ELBOW_BARS * pin.bar.seconds if pin else 0
                near = pin and pin.start_seconds - reach < seconds < pin.end_seconds + reach - 0.1
                if near and bar not in locked:
                    del pins[bar]
    for run in runs_of(locked):
        if not all(bar in pins or sheet.scene_of(bar).silent for bar in run):
            _pin_locked(run, pins, sheet, direction, recut, locked, cut_down=cut_down)
    return pins


def _pin(start_seconds: float, bar: TempoBar, plan: BarPlan) -> Pin:
    return Pin(start_seconds, bar, plan.theme_bar == 0, plan.final)


def _span(sheet: CueSheet, bar: int) -> tuple[float, float]:
    start, end = sheet.tempo_map.played_seconds[bar : bar + 2]
    return start, min(end, sheet.scene_of(bar).end_seconds) if sheet.bars[bar].final else end


def _stretch_at(stretches: Sequence[Stretch], seconds: float) -> Stretch:
    at = bisect_right(stretches, seconds, key=lambda each: each.scene.start_seconds)
    return stretches[max(at - 1, 0)]


def _same_pace(old: ScenePlan, new: ScenePlan) -> bool:
    return (old.tempo_range_bpm, old.held) == (new.tempo_range_bpm, new.held)


def _in_scene(bar: TempoBar, old: ScenePlan, new: ScenePlan) -> TempoBar | None:
    """The bar with the new scene's swing; None if its metre or tempo will not do there."""
    slowest, fastest = new.tempo_range_bpm
    in_range = not new.held and slowest <= bar.bpm <= fastest
    if bar.grouping != new.metre or not (_same_pace(old, new) or in_range):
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
        start, end = _span(sheet, index)
        struck, gone = next(closings) if plan.final else (start, end)
        shift = recut.shift_over(start, start + MIN_RING_SECONDS if plan.final else end)
        if shift is None or sheet.scene_of(index).silent:
            continue
        stretch = _stretch_at(direction.stretches, start + shift + 2 * SAME_SECONDS)
        scene, closing = stretch.scene, stretch.closing_seconds
        if plan.final:
            asked = closing is None or abs(closing - struck - shift) < SAME_SECONDS
            fits = stretch.closes and asked and abs(scene.end_seconds - gone - shift) < 0.25
        else:
            last = scene.end_seconds - 0.28 * stretch.closes if closing is None else closing + 0.2
            fits = end + shift <= last + SAME_SECONDS
        bar = _in_scene(played, sheet.scene_of(index), scene)
        if bar and fits and not scene.silent and start + shift > scene.start_seconds - SAME_SECONDS:
            yield index, _pin(max(start + shift, 0), bar, plan)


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
    if 0 in pins and direction.energy.periodic and starts[0] - edges[0] < 1:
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
        strikes = strikes_cuts(_stretch_at(direction.stretches, moment.seconds).scene)
        if known.isdisjoint(nearby) and (moment.asked or (moment.kind == "cut" and strikes)):
            ticks = range(0, 1 if moment.kind == "section" else pin.bar.ticks, 2)
            places = (pin.bar.pulses_into(tick) * pin.bar.pulse_seconds for tick in ticks)
            missed = min(abs(pin.start_seconds + at - moment.seconds) for at in places)
            if missed > (SAME_SECONDS if moment.asked else CUT_REACH_SECONDS):
                found.append(moment.seconds)
    return found


def _pin_locked(
    run: range,
    pins: dict[int, Pin],
    sheet: CueSheet,
    direction: Direction,
    recut: Recut,
    locked: Collection[int],
    *,
    cut_down: bool,
) -> None:
    """Pin locked bars as near their footage as the new tempo and length allow."""
    bars = [bar for bar in run if not sheet.scene_of(bar).silent]
    start, end = _span(sheet, bars[0])[0], _span(sheet, bars[-1])[1]
    spans = recut.spans(start, end)
    if not (spans or cut_down):
        return
    # Where their first frame would be, from the first of their footage that is left.
    steps = (start + step * (end - start) / 64 for step in range(64))
    shifts = (recut.shift_over(at, at) for at in steps)
    wanted = start + next((shift for shift in shifts if shift is not None), 0.0)
    if cut_down:
        wanted = start * direction.whole.end_seconds / sheet.end_seconds
    sounding = [each for each in direction.stretches if not each.scene.silent]
    stretch = _stretch_at(sounding if cut_down else direction.stretches, wanted + SAME_SECONDS)
    scene, numbers = stretch.scene, bar_numbers(sheet, run)
    if scene.silent or sheet.tempo_map.played[bars[0]].grouping != scene.metre:
        change = "be silent" if scene.silent else "change their metre"
        raise InputError(f"locked {numbers} cannot {change}; unlock first")

    middle = full_bar(scene, sum(scene.tempo_range_bpm) / 2)
    timed = []
    for bar in bars:
        old = sheet.tempo_map.played[bar]
        fits = _in_scene(old, sheet.scene_of(bar), scene)
        timed.append(old if fits else replace(old, beat_microseconds=middle.beat_microseconds))
    closes = sheet.bars[bars[-1]].final
    length = sum(bar.seconds for bar in timed[: len(timed) - closes])
    # They follow the locked bars before them, and leave room for those after and for the ending.
    earliest = max(
        [sounding[0].scene.start_seconds]
        + [
            pin.end_seconds
            for bar, pin in pins.items()
            if bar < run.start and bar in locked and cut_down
        ]
    )
    later = [bar for bar in locked if bar >= run.stop and not sheet.bars[bar].final] * cut_down
    # A chord that closes the music before a silence stays there, and does not go to the very end.
    last = stretch if closes and stretch.closes and not cut_down else sounding[-1]
    latest = last.scene.end_seconds - MIN_RING_SECONDS * last.closes - length
    latest -= sum(sheet.tempo_map.played[bar].seconds for bar in later)
    if latest < earliest - SAME_SECONDS:
        raise InputError(f"there is no room for locked {numbers}; unlock first, or allow more time")
    if cut_down or timed[0] != sheet.tempo_map.played[bars[0]] or not earliest <= wanted <= latest:
        # Whole bars come before them, so that the pulse holds.
        step = timed[0].seconds * middle.ticks / timed[0].ticks
        origin = max(earliest, scene.start_seconds) if scene.start_seconds <= latest else earliest
        most = int((latest - origin) / step + 1e-6)
        count = most if closes else min(max(round((wanted - origin) / step), 0), most)
        wanted = origin + step * count

    clear = ELBOW_BARS * middle.ticks * PULSES_PER_TICK * middle.pulse_seconds
    for bar, pin in list(pins.items()):
        inside = wanted - clear < pin.end_seconds and pin.start_seconds < wanted + length + clear
        if bar in run or (inside and bar not in locked):
            del pins[bar]
    for bar, played in zip(bars, timed, strict=True):
        pins[bar] = _pin(wanted, played, sheet.bars[bar])
        wanted += played.seconds
