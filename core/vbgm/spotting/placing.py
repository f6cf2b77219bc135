"""Where each moment falls on the tempo map, and the fit report that says so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.cue.sheet import HitFit, Rest
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.music.tempo import PULSES_PER_BEAT, TempoMap
from vbgm.spotting.moments import Moment
from vbgm.spotting.tempo_fit import DISSOLVE_TOLERANCE_SECONDS, Timing

# A cut counts as met within a frame at 25 a second; a visual beat is known less exactly.
CUT_REACH_SECONDS, BEAT_REACH_SECONDS = 0.04, 0.05
# More accents from motion than this in one bar would break up its groove.
MAX_BEATS_PER_BAR = 2
# After a stop, the music waits for the user's next hit if that comes within this long.
MAX_STOP_SECONDS = 8.0
# A hit nearer than this to the end could not be heard.
MIN_AUDIBLE_SECONDS = 0.02


@dataclass(frozen=True)
class Placement:
    """A moment on a tick of a played bar."""

    moment: Moment
    bar: int
    tick: int


@dataclass(frozen=True)
class Placing:
    """The moments that the music marks, the silences, and the report on all hits and cuts."""

    placements: tuple[Placement, ...]
    rests: tuple[Rest, ...]
    report: tuple[HitFit, ...]


def ending_hit(moments: Sequence[Moment], start_seconds: float, end_seconds: float) -> float | None:
    """When the user's first "end" hit inside the span is."""
    ends = (m.seconds for m in moments if m.kind == "end")
    return next((s for s in ends if start_seconds <= s < end_seconds - MIN_AUDIBLE_SECONDS), None)


def out_of_reach(moment: Moment, timing: Timing) -> str:
    """Why no tempo map could meet a moment; empty if one can."""
    if moment.seconds < timing.start_seconds:
        return "before the music starts"
    if timing.closing_seconds is not None and moment.seconds > timing.closing_seconds:
        return "after the ending"
    if moment.seconds >= timing.end_seconds - MIN_AUDIBLE_SECONDS:
        return "at or past the end"
    return "a loop has no ending" if moment.kind == "end" and timing.loop else ""


def place_moments(moments: Sequence[Moment], tempo_map: TempoMap, timing: Timing) -> Placing:
    """Give each tick to the weightiest moment near it. The user's hits come first."""
    asked = [moment for moment in moments if moment.asked and not out_of_reach(moment, timing)]
    rests = _rests(asked, tempo_map, timing)
    taken: dict[tuple[int, int], Moment] = {}
    beats_in_bar = [0] * len(tempo_map.bars)
    report = []
    for moment in sorted(
        moments, key=lambda each: (not each.asked, each.kind != "end", -each.weight)
    ):
        bar, tick = _place(moment, tempo_map, timing)
        late = tempo_map.seconds_at(tempo_map.place_pulses(bar, tick)) - moment.seconds
        problem = out_of_reach(moment, timing) or _problem(moment, late, rests)
        if (
            not timing.loop
            and not moment.asked
            and moment.seconds > tempo_map.bar_seconds[-2] + CUT_REACH_SECONDS
        ):
            problem = "under the closing chord"
        rival = taken.get((bar, tick))
        if moment.asked and not problem:
            late = 0.0 if rival is None else rival.seconds - moment.seconds
            problem = (
                f"too close to the hit at {rival.seconds:.3f} s"
                if rival and abs(late) > 0.005
                else ""
            )

        if (
            not problem
            and rival is None
            and (moment.kind != "beat" or beats_in_bar[bar] < MAX_BEATS_PER_BAR)
        ):
            beats_in_bar[bar] += moment.kind == "beat"
            # A major hit that could not be given a downbeat is played as an ordinary cut.
            weight = (
                moment.weight
                if moment.asked or tick == 0
                else min(moment.weight, MAJOR_WEIGHT - 0.05)
            )
            taken[bar, tick] = replace(moment, weight=weight)
        if moment.kind != "beat":
            problem = problem or ("" if moment.kept else "left out at this control degree")
            place = (tempo_map.lead_in_bars + bar + 1, tick / TICKS_PER_BEAT + 1)
            report.append(
                HitFit(moment.seconds, moment.kind, moment.name, *place, round(late, 6), problem)
            )
    placements = tuple(Placement(taken[place], *place) for place in sorted(taken))
    return Placing(placements, rests, tuple(sorted(report, key=lambda fit: fit.seconds)))


def _place(moment: Moment, tempo_map: TempoMap, timing: Timing) -> tuple[int, int]:
    """Visual beats go to the nearest eighth note. A hit or a cut may be played as a syncopation."""
    pulses = tempo_map.pulses_at(moment.seconds)
    downbeats = tempo_map.played_pulses[:-1]
    bar, tick = tempo_map.nearest_place(pulses, 2 if moment.kind == "beat" else 1)
    if not timing.loop and (bar == len(downbeats) - 1 or moment.seconds == timing.closing_seconds):
        final = len(downbeats) - 1
        # At a held tempo the closing chord can come after its downbeat, and a hit before it.
        if final and moment.asked and moment.seconds < (timing.closing_seconds or 0) - 0.005:
            return final - 1, tempo_map.bars[-2].ticks - 1
        return final, 0
    if moment.kind in ("section", "dissolve"):
        nearest = min(
            range(bar, min(bar + 2, len(downbeats))), key=lambda at: abs(downbeats[at] - pulses)
        )
        if moment.kind == "dissolve" or abs(downbeats[nearest] - pulses) <= PULSES_PER_BEAT / 2:
            return nearest, 0
    return bar, tick


def _problem(moment: Moment, late_seconds: float, rests: Sequence[Rest]) -> str:
    if moment.asked:
        return ""
    if any(rest.start_seconds + 0.05 < moment.seconds < rest.end_seconds - 0.05 for rest in rests):
        return "during a stop"
    reach = {
        "cut": CUT_REACH_SECONDS,
        "beat": BEAT_REACH_SECONDS,
        "dissolve": DISSOLVE_TOLERANCE_SECONDS,
    }
    if abs(late_seconds) <= reach[moment.kind]:
        return ""
    return "not on a downbeat" if moment.kind == "dissolve" else "between beats"


def _rests(asked: Sequence[Moment], tempo_map: TempoMap, timing: Timing) -> tuple[Rest, ...]:
    """A stop lasts to the user's next hit if that is near, else to a downbeat about a bar on."""
    last = timing.end_seconds if timing.loop else tempo_map.bar_seconds[-2]
    bar_seconds = 240 / tempo_map.base_bpm
    rests = []
    for moment in asked:
        if moment.kind == "stop":
            hits = (
                m.seconds for m in asked if 0.005 < m.seconds - moment.seconds <= MAX_STOP_SECONDS
            )
            downbeats = (
                s for s in tempo_map.played_seconds if s > moment.seconds + 0.7 * bar_seconds
            )
            end = next(hits, min(next(downbeats, last), last))
            if end > moment.seconds + 0.05:
                rests.append(Rest(moment.seconds, end))
    return tuple(rests)
