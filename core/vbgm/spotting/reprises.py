"""Which earlier bar each bar follows, and how closely."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.plan import BarPlan, Likeness
from vbgm.models.tokens.overlap import jaccard
from vbgm.spotting.tempo_fit import PHRASE_BARS

# Overlaps of notes, set so that the repeat measure matches real songs' (docs/measures.md): for a
# theme's bar come round again, a new bar on chords just heard, one on new chords, a new theme.
RESTATED, SAME_CHORDS, NEW_CHORDS, NEW_THEME = 0.88, 0.65, 0.42, 0.25
# Overlaps of rhythm with the bar before: inside a phrase, in a fill, and into a new section.
STEADY_GROOVE, FILL_GROOVE, NEW_GROOVE = 0.8, 0.6, 0.45


def with_reprises(plans: Sequence[BarPlan]) -> list[BarPlan]:
    """Point a theme's bars at its statement, and new bars at the nearest with their chords."""
    planned = [plans[0]]
    statements: dict[object, int] = {}
    section_start, first_sections = 0, {plans[0].theme: 0}
    for index in range(1, len(plans)):
        plan, before = plans[index], plans[index - 1]
        # Later sections go back to the first full statement, so that the theme cannot drift.
        stated = statements.get(_role(before))
        if (
            stated is None
            or first_sections.get(before.theme) == section_start
            or not plans[stated].has("lead")
        ):
            statements[_role(before)] = index - 1
        if plan.starts_section:
            section_start = index
            first_sections.setdefault(plan.theme, index)

        phrase_back = index - PHRASE_BARS
        again = phrase_back >= section_start and _role(plans[phrase_back]) == _role(plan)
        source = phrase_back if again else statements.get(_role(plan))
        fills = index + 1 < len(plans) and (
            plans[index + 1].starts_section or plans[index + 1].final
        )
        tune = None
        if source is not None and not plan.final:
            overlap = RESTATED * (0.75 if fills else 1)
            tune = 1.0 if plan.has("lead") and plans[source].has("lead") else None
        else:
            same = [at for at in range(section_start, index) if plans[at].chords == plan.chords]
            source = same[-1] if same else index - 1
            overlap = SAME_CHORDS if same else NEW_THEME if plan.starts_section else NEW_CHORDS

        groove = NEW_GROOVE if plan.starts_section else FILL_GROOVE if fills else STEADY_GROOVE
        likeness = Likeness(
            reprise=round(overlap * _similarity(plan, plans[source]), 3),
            tune=tune,
            groove=round(groove * _similarity(plan, before), 3),
        )
        planned.append(replace(plan, reprise=source, likeness=likeness))
    return planned


def _role(plan: BarPlan) -> object:
    return plan.theme, plan.theme_bar, plan.chords, plan.ticks, plan.final, bool(plan.parts)


def _similarity(first: BarPlan, second: BarPlan) -> float:
    """The most that two bars can overlap, given who plays in them and how much."""
    densities = sorted((max(first.density, 1), max(second.density, 1)))
    return float(
        jaccard(set(first.parts), set(second.parts)) * (densities[0] / densities[1]) ** 0.6
    )
