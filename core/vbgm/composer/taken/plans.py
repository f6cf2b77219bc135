"""Which bars play the tune of a taken theme."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.composer.forms import RHYTHM
from vbgm.composer.phrases import CADENCE, Phrase
from vbgm.cue.outline import BarSlot
from vbgm.cue.plan import BarPlan
from vbgm.cue.taken_theme import TakenTheme


def with_taken_tune(
    plans: Sequence[BarPlan],
    slots: Sequence[BarSlot],
    phrases: Sequence[Phrase],
    theme: TakenTheme,
    lead: str,
) -> list[BarPlan]:
    """A bar takes the theme's bar at its place, or before an arrival the theme's cadence.

    The theme model writes the rest: bars that the theme lacks, that turn on other chords, that are
    varied when they come yet again, or whose tune alone the user wants redone.
    """
    laid = list(plans)
    for bar, phrase in {bar: each for each in phrases for bar in each.bars}.items():
        plan, slot = plans[bar], slots[bar]
        if slot.kept and lead not in slot.fresh:
            continue
        arrives = slot.leads_to and not slot.harmony
        index = theme.indices.get((0, CADENCE) if arrives else (phrase.theme, phrase.place(bar)))
        if index is not None and not (slot.harmony or slot.kept):
            own = theme.chords(index, minor=slot.minor)
            fits = plan.harmony == own if arrives else plan.harmony[0] == own[0]
            varied = phrase.statement > 1 and plan.plan_of(lead).closeness == RHYTHM and not arrives
            index = index if fits and not varied else None
        free = lead in plan.parts and not plan.tune_bars and slot.fresh != (lead,)
        taken = index if free and index is not None and theme.bars[index].has_tune else None
        laid[bar] = replace(plan, taken=taken, tune_edited=theme.edited and taken is not None)
    return laid
