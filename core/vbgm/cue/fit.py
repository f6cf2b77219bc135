"""The fit report, read from the finished notes, so that it claims no hit that is not played."""

from bisect import bisect_left
from dataclasses import replace

from vbgm.cue.score import Cue
from vbgm.cue.sheet import HitFit

IN_SILENCE = "in a silent scene"
LET_PASS = "calm music lets it pass"
LOCKED = "its bar is locked"
# A note this near to where the plan marks a moment is that mark. Players are never looser.
_PLAYED_SECONDS = 0.02
# A user's hit is on its frame or it is not met.
_EXACT_SECONDS = 0.005


def with_true_fit(cue: Cue) -> Cue:
    """The cue, with each hit's lateness taken from its nearest note, or with why it has none."""
    seconds_at = cue.sheet.tempo_map.seconds_at
    pulses = {note.onset_pulses for track in cue.score.tracks for note in track.notes}
    onsets = sorted(map(seconds_at, pulses))

    def checked(fit: HitFit) -> HitFit:
        if fit.problem:
            return fit
        planned = fit.seconds + fit.late_seconds
        after = bisect_left(onsets, planned)
        near = onsets[max(after - 1, 0) : after + 1]
        played = min(near, key=lambda onset: abs(onset - planned), default=-1.0)
        if abs(played - planned) <= (_PLAYED_SECONDS if fit.detected else _EXACT_SECONDS):
            return replace(fit, late_seconds=round(played - fit.seconds, 6))
        locked = any(lock.start_seconds <= planned < lock.end_seconds for lock in cue.brief.locks)
        return replace(fit, problem=LOCKED if locked else "no note starts there")

    return replace(cue, sheet=replace(cue.sheet, hits=tuple(map(checked, cue.sheet.hits))))
