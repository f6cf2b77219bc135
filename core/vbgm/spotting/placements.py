"""Where each moment falls on the bars, and why those that the music leaves alone are left."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vbgm.cue.brief import Scene
from vbgm.cue.fit import IN_SILENCE, LET_PASS, LOCKED
from vbgm.cue.outline import Moment
from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.cue.scenes import span_of
from vbgm.cue.sheet import HitFit, Rest, strikes_cuts
from vbgm.music.metre import METRES, TICKS_PER_BEAT
from vbgm.music.tempo import PULSES_PER_BEAT
from vbgm.spotting.scene_plans import SAME_EDGE_SECONDS
from vbgm.spotting.tempo.bar_grid import MIN_AUDIBLE_SECONDS, BarGrid, Stretch
from vbgm.spotting.tempo.targets import DISSOLVE_TOLERANCE_SECONDS

# A cut counts as met within a frame at 25 a second; a visual beat is known less exactly.
CUT_REACH_SECONDS, BEAT_REACH_SECONDS = 0.04, 0.05
# More accents from motion than this in one bar would break up its groove.
MAX_BEATS_PER_BAR = 2
# After a stop, the music waits for the user's next hit if that comes within this long.
MAX_STOP_SECONDS = 8.0
# Hits closer than this are one hit.
_TOGETHER_SECONDS = 0.005
# A stop that is typed up to two frames before a scene was meant to be on its start.
_FIRST_BEAT_SECONDS = 0.085
_REACH_SECONDS = {
    "cut": CUT_REACH_SECONDS,
    "beat": BEAT_REACH_SECONDS,
    "dissolve": DISSOLVE_TOLERANCE_SECONDS,
}


@dataclass(frozen=True)
class Placement:
    """A moment on a tick of a played bar."""

    moment: Moment
    bar: int
    tick: int


@dataclass(frozen=True)
class Placing:
    """The moments that the music marks, the stops, and the plan for every hit and cut."""

    placements: tuple[Placement, ...]
    rests: tuple[Rest, ...]
    report: tuple[HitFit, ...]


def place_moments(moments: Sequence[Moment], bar_grid: BarGrid, scenes: Sequence[Scene]) -> Placing:
    """Give each tick to the weightiest moment near it. The user's hits come first.

    `scenes` are those that the user gave.
    """
    tempo_map = bar_grid.tempo_map
    starts = [stretch.scene.start_seconds - CUT_REACH_SECONDS for stretch in bar_grid.stretches]

    def stretch_at(moment: Moment) -> Stretch:
        slack = CUT_REACH_SECONDS - _TOGETHER_SECONDS if moment.asked else 0
        return bar_grid.stretches[max(bisect_right(starts, moment.seconds - slack) - 1, 0)]

    asked = [m for m in moments if m.asked and not _out_of_reach(m, stretch_at(m), bar_grid)]
    rests = _rests(asked, bar_grid, scenes)
    taken: dict[tuple[int, int], Moment] = {}
    beats_in_bar = [0] * len(tempo_map.bars)
    report = []
    for moment in sorted(moments, key=lambda m: (not m.asked, m.kind != "end", -m.weight)):
        stretch = stretch_at(moment)
        bar, tick = _place(moment, stretch, bar_grid)
        rival = taken.get((bar, tick))
        played = tempo_map.seconds_at(tempo_map.place_pulses(bar, tick))
        if rival and rival.asked:
            played = rival.seconds
        elif moment.asked:
            played = moment.seconds
        late = played - moment.seconds
        problem = _out_of_reach(moment, stretch, bar_grid)
        if not problem and moment.asked and abs(late) > _TOGETHER_SECONDS:
            problem = f"too close to the hit at {played:.3f} s"
        elif not problem and not moment.asked:
            problem = _problem(moment, late, rests, final=bar in bar_grid.finals)
            on_chord = tick in (0, METRES[stretch.scene.metre].second_chord_tick)
            marked = on_chord or moment.is_clear_cut or strikes_cuts(stretch.scene)
            if not (problem or rival or marked):
                problem = LET_PASS

        crowded = moment.kind == "beat" and beats_in_bar[bar] >= MAX_BEATS_PER_BAR
        if not (problem or rival or crowded):
            beats_in_bar[bar] += moment.kind == "beat"
            # A major hit that could not be given a downbeat is played as an ordinary cut.
            most = 1.0 if moment.asked or tick == 0 else MAJOR_WEIGHT - 0.05
            taken[bar, tick] = replace(moment, weight=min(moment.weight, most))
        if moment.kind != "beat":
            problem = problem or ("" if moment.kept else "left out at this control degree")
            place = (tempo_map.lead_in_bars + bar + 1, tick / TICKS_PER_BEAT + 1)
            report.append(
                HitFit(moment.seconds, moment.kind, moment.name, *place, round(late, 6), problem)
            )
    placements = tuple(Placement(taken[place], *place) for place in sorted(taken))
    return Placing(placements, rests, tuple(sorted(report, key=lambda fit: fit.seconds)))


def _out_of_reach(moment: Moment, stretch: Stretch, bar_grid: BarGrid) -> str:
    """Why no tempo could meet a moment; empty if one can."""
    slack = _TOGETHER_SECONDS if moment.asked else CUT_REACH_SECONDS
    closing = stretch.closing_seconds
    if moment.seconds < stretch.scene.start_seconds - slack:
        return "before the music starts"
    if closing is not None and moment.seconds > closing + slack:
        return "after the ending"
    if stretch.scene.silent and moment.seconds < stretch.scene.end_seconds:
        return IN_SILENCE
    if moment.seconds >= bar_grid.end_seconds - MIN_AUDIBLE_SECONDS:
        return "at or past the end"
    if moment.kind == "end" and closing is None:
        return LOCKED if len(bar_grid.stretch_of) - 1 in bar_grid.finals else "a loop has no ending"
    return ""


def _place(moment: Moment, stretch: Stretch, bar_grid: BarGrid) -> tuple[int, int]:
    """The nearest eighth note. Only the user's hits may fall between them."""
    tempo_map = bar_grid.tempo_map
    pulses = tempo_map.pulses_at(moment.seconds)
    downbeats = tempo_map.played_pulses[:-1]
    bar, tick = tempo_map.nearest_place(pulses, 1 if moment.asked else 2)
    closing = stretch.closing_seconds
    if closing is not None and abs(moment.seconds - closing) <= _TOGETHER_SECONDS:
        return min(bar_grid.finals, key=lambda at: abs(downbeats[at] - pulses), default=bar), 0
    if bar in bar_grid.finals:
        # At a held tempo the closing chord can come after its downbeat, and a hit before it.
        if bar and moment.asked and moment.seconds < (closing or 0):
            return bar - 1, tempo_map.played[bar - 1].ticks - 1
        return bar, 0
    if moment.kind in ("section", "dissolve"):
        near = range(bar, min(bar + 2, len(downbeats)))
        nearest = min(near, key=lambda at: abs(downbeats[at] - pulses))
        if moment.kind == "dissolve" or abs(downbeats[nearest] - pulses) <= PULSES_PER_BEAT / 2:
            return nearest, 0
    return bar, tick


def _problem(moment: Moment, late_seconds: float, rests: Sequence[Rest], *, final: bool) -> str:
    if any(rest.start_seconds + 0.05 < moment.seconds < rest.end_seconds - 0.05 for rest in rests):
        return "during a stop"
    if abs(late_seconds) <= _REACH_SECONDS[moment.kind]:
        return ""
    if final and late_seconds < 0:
        return "under the closing chord"
    return "not on a downbeat" if moment.kind == "dissolve" else "between beats"


def _rests(asked: Sequence[Moment], bar_grid: BarGrid, scenes: Sequence[Scene]) -> tuple[Rest, ...]:
    """A stop lasts to the user's next hit if that is near, else to a downbeat about a bar on.

    The next scene ends it sooner. One that was only found in the picture waits for that hit.
    """
    tempo_map = bar_grid.tempo_map
    downbeats = tempo_map.played_seconds
    arrivals = sorted([bar_grid.end_seconds, *(downbeats[bar] for bar in bar_grid.finals)])
    turns = [each.scene.start_seconds for each in bar_grid.stretches if not each.scene.silent]
    edges = [edge for scene in scenes for edge in span_of(scene)]
    given = [at for at in turns if any(abs(at - edge) < SAME_EDGE_SECONDS for edge in edges)]
    rests = []
    for moment in asked:
        if moment.kind == "stop":
            bar, _ = tempo_map.nearest_place(tempo_map.pulses_at(moment.seconds))
            later = (m.seconds for m in asked if m.seconds > moment.seconds + _TOGETHER_SECONDS)
            end, resumptions = next(later, float("inf")), given
            if end > moment.seconds + MAX_STOP_SECONDS:
                soonest = moment.seconds + 2.8 * 60 / tempo_map.played[bar].bpm
                last = next(at for at in arrivals if at > moment.seconds - 0.05)
                end = min([last, *downbeats[bisect_right(downbeats, soonest) :][:1]])
                resumptions = turns
            # A stop on a scene's first beat belongs to that scene.
            after = bisect_right(resumptions, moment.seconds + _FIRST_BEAT_SECONDS)
            end = min([end, *resumptions[after : after + 1]])
            if end > moment.seconds + 0.05:
                rests.append(Rest(moment.seconds, end))
    return tuple(rests)
