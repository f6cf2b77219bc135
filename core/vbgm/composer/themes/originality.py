"""How much of the lead is also in a tune that the models learned from."""

from collections.abc import Collection, Sequence
from itertools import accumulate

from vbgm.cue.plan import BarPlan
from vbgm.models.model import Model
from vbgm.models.themes.known_tunes import REFUSED_RUN
from vbgm.models.tokens.vocabulary import GridNote

Bars = Sequence[Sequence[GridNote]]


def longest_shared_run(bars: Bars, plans: Sequence[BarPlan], model: Model) -> int:
    """In notes, leaving out the user's own tune."""
    own = [at for at, plan in enumerate(plans) if not plan.tune_bars]
    return model.longest_known_run([place for place, *_ in _line(bars, plans, model, own)])[0]


def without_known_runs(
    bars: Bars, plans: Sequence[BarPlan], model: Model, new: Collection[int]
) -> list[list[GridNote]]:
    """Themes are checked as they are written, but a pickup or a join can still complete a run.

    Such a run, in the bars that have a `new` lead, loses its weakest note.
    """
    mended = [list(notes) for notes in bars]
    while True:
        line = _line(mended, plans, model, sorted(new))
        count, first = model.longest_known_run([place for place, *_ in line])
        if count < REFUSED_RUN:
            return mended
        _, bar, note = min(
            line[first + 1 : first + count], key=lambda e: (not e[2].tick, e[2].duration)
        )
        mended[bar].remove(note)


def _line(
    bars: Bars, plans: Sequence[BarPlan], model: Model, chosen: Sequence[int]
) -> list[tuple[tuple[int, int], int, GridNote]]:
    starts, lead = [0, *accumulate(plan.ticks for plan in plans)], model.vocabulary.lead
    notes = ((at, note) for at in chosen for note in bars[at] if note.part == lead)
    return [((starts[at] + note.tick, note.pitch), at, note) for at, note in notes]
