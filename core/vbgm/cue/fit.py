"""The fit report, read from the finished notes, so that it claims no hit that is not played."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.score import Cue
from vbgm.cue.sheet import HitFit, Rest

IN_SILENCE = "in a silent scene"
LET_PASS = "calm music lets it pass"
LOCKED = "its bar is locked"
# A note this near to where the plan marks a moment is that mark. Players are never looser.
_PLAYED_SECONDS = 0.02
# A user's hit is on its frame or it is not met.
_EXACT_SECONDS = 0.005
# The first notes after a stop may come a quarter of a tick early, which is this at 40 BPM.
_LEAD_IN_SECONDS = 0.1


def broken_at(rest: Rest, onsets: Sequence[float]) -> float | None:
    """When a locked or edited note first starts within a stop, given all the onsets in order."""
    at = bisect_right(onsets, rest.start_seconds + _PLAYED_SECONDS)
    inside = at < len(onsets) and onsets[at] < rest.end_seconds - _LEAD_IN_SECONDS
    return onsets[at] if inside else None


def with_true_fit(cue: Cue) -> Cue:
    """The cue, with each hit's lateness taken from its nearest note, or with why it has none."""
    seconds_at = cue.sheet.tempo_map.seconds_at
    pulses = {note.onset_pulses for track in cue.score.tracks for note in track.notes}
    onsets = sorted(map(seconds_at, pulses))
    broken = {rest.start_seconds for rest in cue.sheet.rests if broken_at(rest, onsets)}

    def checked(fit: HitFit) -> HitFit:
        if fit.problem:
            return fit
        if fit.kind == "stop" and fit.seconds in broken:
            return replace(fit, problem="your own or locked notes play on through it")
        planned = fit.seconds + fit.late_seconds
        after = bisect_left(onsets, planned)
        near = onsets[max(after - 1, 0) : after + 1]
        played = min(near, key=lambda onset: abs(onset - planned), default=-1.0)
        if abs(played - planned) <= (_PLAYED_SECONDS if fit.detected else _EXACT_SECONDS):
            return replace(fit, late_seconds=round(played - fit.seconds, 6))
        times = planned, cue.sheet.tempo_map.bar_seconds[fit.bar - 1] + _EXACT_SECONDS
        locks = cue.brief.locks
        locked = any(lock.start_seconds <= at < lock.end_seconds for lock in locks for at in times)
        return replace(fit, problem=LOCKED if locked else "no note starts there")

    return replace(cue, sheet=replace(cue.sheet, hits=tuple(map(checked, cue.sheet.hits))))
