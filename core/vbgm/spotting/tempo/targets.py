"""What each moment is worth to the search for a tempo."""

from dataclasses import dataclass

from vbgm.cue.outline import Moment
from vbgm.cue.plan import MAJOR_WEIGHT
from vbgm.spotting.tempo.bar_search import Target

# Just under a frame at 25 a second, and what motion measured 12 to 16 times a second can tell.
CUT_TOLERANCE_SECONDS, BEAT_TOLERANCE_SECONDS = 0.0395, 0.04
DISSOLVE_TOLERANCE_SECONDS = 0.3
USER_TOLERANCE_SECONDS, USER_REWARD = 0.012, 60.0
# What a cut on a beat earns, and what a major one earns on top for being on a downbeat. Rewards go
# in steps, not up a slope, so that a small change of weight moves nothing.
CUT_REWARD, MAJOR_REWARD = 1.3, 0.55
# Two later cuts of a flurry earn less than its first, which is the one that the eye takes in.
FLURRY_REWARD = 0.4
# Where cuts are best marked by a change of chord: the share of its reward that one earns on top,
# on a downbeat and in the middle of a bar. It is too little to be worth missing another cut for.
DOWNBEAT_SHARE, SECOND_CHORD_SHARE = 0.25, 0.2
# At a cut of this weight the whole picture turns, and a downbeat is worth still more.
TURNING_WEIGHT = 0.93
# Fainter visual beats differ from one encoding of a picture to the next, so they get no say.
FAINT_WEIGHT = 0.15


@dataclass(frozen=True)
class Marking:
    """How the music of one search marks its moments."""

    beat_seconds: float
    hit_tolerance_seconds: float
    on_chords: bool
    """It would rather change chord on a cut than strike it."""
    periodic: bool


def targets_for(moment: Moment, start_seconds: float, marking: Marking) -> list[Target]:
    """A moment's targets, with their times from `start_seconds`."""
    seconds, major = moment.seconds - start_seconds, moment.weight >= MAJOR_WEIGHT
    if moment.asked:
        downbeat = USER_REWARD if moment.kind in ("section", "end") else 1.5
        # Where it cannot be met, as at a held tempo, the nearest downbeat is still the best.
        return [
            Target(
                seconds,
                marking.hit_tolerance_seconds,
                USER_REWARD,
                downbeat,
                5 * (moment.kind == "section"),
            ),
            Target(seconds, marking.beat_seconds / 2, 0, downbeat / 2),
        ]
    if moment.kind == "dissolve":
        return [Target(seconds, DISSOLVE_TOLERANCE_SECONDS, 0, 0.6 if major else 0.1)]
    if moment.kind == "cut":
        reward = FLURRY_REWARD if moment.in_flurry else CUT_REWARD
        downbeat = MAJOR_REWARD * (2.5 if moment.weight >= TURNING_WEIGHT else 1) if major else 0.05
        chord = reward * marking.on_chords
        extras = DOWNBEAT_SHARE * chord + downbeat / 2, downbeat / 2, SECOND_CHORD_SHARE * chord
        return [Target(seconds, CUT_TOLERANCE_SECONDS, reward, *extras)]
    faint = 0.4 * max(moment.weight - FAINT_WEIGHT, 0)
    reward = 0.4 + moment.weight if marking.periodic else faint
    return [Target(seconds, BEAT_TOLERANCE_SECONDS, reward)] if reward else []
