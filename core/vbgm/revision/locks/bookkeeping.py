"""A revision that only locks, unlocks, sets levels or takes in edits, so plans nothing again."""

from dataclasses import replace

from vbgm.cue.brief import Brief
from vbgm.cue.fit import LOCKED, with_true_fit
from vbgm.cue.score import Cue
from vbgm.revision.bar_spans import locked_parts, locks_on
from vbgm.revision.changes import NOTHING_CHANGED
from vbgm.revision.losses import loss_lines


def with_only_locks_changed(cue: Cue, brief: Brief) -> tuple[Cue, list[str]] | None:
    """The cue with the brief's locks and levels, and its summary's lines; None if there is more."""
    relocked = replace(cue, brief=replace(brief, seed=cue.brief.seed))
    locked, first = locked_parts(relocked), cue.sheet.tempo_map.lead_in_bars + 1
    freed = [h for h in cue.sheet.hits if h.problem == LOCKED and h.bar - first not in locked]
    # The user's hit that a lock has kept out is played once the lock is gone. A cut is not.
    to_play = any(not hit.detected for hit in freed)
    others = replace(relocked.brief, locks=cue.brief.locks, levels=cue.brief.levels)
    if to_play or others != cue.brief:
        return None
    hits = tuple(replace(hit, problem="") if hit in freed else hit for hit in cue.sheet.hits)
    kept = replace(
        cue,
        brief=replace(relocked.brief, locks=locks_on(cue.sheet, locked)),
        sheet=replace(cue.sheet, hits=hits),
    )
    return with_true_fit(kept), [NOTHING_CHANGED, *loss_lines(relocked, kept, [])]
