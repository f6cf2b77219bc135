"""What each moment is worth to the search for a tempo."""

from vbgm.cue.outline import Moment
from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.spotting.moments import FLURRY_WEIGHT
from vbgm.spotting.tempo.bar_search import Target

# Under a frame at 25 a second, and what motion measured 12 to 16 times a second can tell.
CUT_TOLERANCE_SECONDS, BEAT_TOLERANCE_SECONDS = 0.034, 0.04
DISSOLVE_TOLERANCE_SECONDS = 0.3
USER_TOLERANCE_SECONDS, USER_REWARD = 0.012, 60.0
# What a cut on a beat earns, and what a major one earns on top for being on a downbeat. Rewards go
# in steps, not up a slope, so that a small change of weight moves nothing.
CUT_REWARD, MAJOR_REWARD = 1.3, 0.55
# At a cut of this weight the whole picture turns, and a downbeat is worth still more.
TURNING_WEIGHT = 0.93
# Fainter visual beats differ from one encoding of a picture to the next, so they get no say.
FAINT_WEIGHT = 0.15


def targets_for(
    moment: Moment, start_seconds: float, beat_seconds: float, *, strikes: bool, periodic: bool
) -> list[Target]:
    """A moment's targets, from `start_seconds`. Unless the music `strikes`, cuts want downbeats."""
    seconds, major = moment.seconds - start_seconds, moment.weight >= MAJOR_WEIGHT
    if moment.asked:
        downbeat = USER_REWARD if moment.kind in ("section", "end") else 1.5
        # Where it cannot be met, as at a held tempo, the nearest downbeat is still the best.
        return [
            Target(
                seconds,
                USER_TOLERANCE_SECONDS,
                USER_REWARD,
                downbeat,
                5 * (moment.kind == "section"),
            ),
            Target(seconds, beat_seconds / 2, 0, downbeat / 2),
        ]
    if moment.kind == "dissolve":
        return [Target(seconds, DISSOLVE_TOLERANCE_SECONDS, 0, 0.6 if major else 0.1)]
    if moment.kind == "cut":
        reward = 0.5 if moment.weight <= FLURRY_WEIGHT else CUT_REWARD
        downbeat = MAJOR_REWARD * (2.5 if moment.weight >= TURNING_WEIGHT else 1) if major else 0.05
        if strikes:
            return [Target(seconds, CUT_TOLERANCE_SECONDS, reward, downbeat / 2, downbeat / 2)]
        return [
            Target(
                seconds,
                CUT_TOLERANCE_SECONDS,
                0.15 * reward,
                0.6 * reward + downbeat / 2,
                downbeat / 2,
            )
        ]
    reward = 0.4 + moment.weight if periodic else 0.4 * max(moment.weight - FAINT_WEIGHT, 0)
    return [Target(seconds, BEAT_TOLERANCE_SECONDS, reward)] if reward else []
