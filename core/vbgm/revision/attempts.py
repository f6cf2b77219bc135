"""A redo is tried again until it has new notes."""

from collections.abc import Callable
from dataclasses import replace

from vbgm.cue.brief import DRAWN_SEEDS, MAX_SEED, Brief
from vbgm.cue.score import Cue
from vbgm.revision.changes import describe_changes, has_new_notes
from vbgm.revision.locks.check import check_locks
from vbgm.revision.policy import Revision

# Among steady bars, the model may write a plain beat just as it was. It gets this many tries,
# each at a temperature this much higher.
REDO_ATTEMPTS, REDO_WARMING = 8, 0.2


def until_new(
    cue: Cue, brief: Brief, attempt: Callable[[Brief, float], tuple[Cue, Revision]], *, redo: bool
) -> tuple[Cue, list[str]]:
    """The revised cue, and lines that say what changed. `attempt` takes a temperature."""
    for tried in range(REDO_ATTEMPTS if redo else 1):
        seed = ((brief.seed or 0) + tried * DRAWN_SEEDS) % (MAX_SEED + 1)
        revised, plan = attempt(replace(brief, seed=seed), 1 + tried * REDO_WARMING)
        revised = replace(revised, brief=replace(revised.brief, seed=brief.seed))
        if revised.brief != replace(cue.brief, seed=brief.seed) or has_new_notes(cue, revised):
            break
    with_locks = replace(cue, brief=replace(cue.brief, locks=brief.locks))
    check_locks(with_locks, revised, plan.sources, new_key=plan.new_key)
    if [t.notes for t in revised.score.tracks] == [t.notes for t in cue.score.tracks]:
        same_seed = replace(revised.brief, seed=cue.brief.seed)
        revised = replace(revised, model_hash=cue.model_hash, brief=same_seed)
    return revised, describe_changes(cue, revised, plan)
