"""How the music marks each moment that has a place: who leads it, and with how many notes."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import role_of
from vbgm.cue.plan import CUT_WEIGHT, SOFT_WEIGHT, TOUCH_WEIGHT, Accent, BarPlan
from vbgm.cue.sheet import ScenePlan, strikes_cuts
from vbgm.models.tokens.vocabulary import Vocabulary

# In calm music a user's hit is played by all, but gently.
CALM_HIT_WEIGHT = 0.5
# Which part leads an accent: the first of these that is playing. Strings speak too slowly to lead.
_CUT_LEADERS = ("piano", "guitar", "drums", "bass", "lead", "strings")
_MOTION_LEADERS = ("drums", "piano", "guitar", "bass", "lead", "strings")


def accent_strength(weight: float) -> int:
    """How many notes a part that plays chords gives to a moment."""
    return 2 + int(3.4 * weight)


def with_accents(
    plans: Sequence[BarPlan],
    slots: Sequence[BarSlot],
    scenes: Sequence[ScenePlan],
    vocabulary: Vocabulary,
) -> list[BarPlan]:
    """Give each moment a leading part and a strength. Mark arrivals too, unless talked over."""
    parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
    strikes = [strikes_cuts(scene) for scene in scenes]

    def accent(plan: BarPlan, tick: int, weight: float) -> Accent:
        leaders = _CUT_LEADERS if weight >= SOFT_WEIGHT else _MOTION_LEADERS
        # The user's tune or theme is played as it is written, so it leads only where it is alone.
        given = plan.tune_bars or plan.taken is not None
        free = [n for n in plan.parts if not (given and role_of(n) == "lead")]
        part = parts[min(free or plan.parts, key=lambda name: leaders.index(role_of(name)))]
        most = 1 if part.monophonic or weight == TOUCH_WEIGHT else 3 if part.percussive else 5
        return Accent(tick, part.name, min(accent_strength(weight), most), weight)

    accents: list[dict[int, Accent]] = [{} for _ in plans]
    for index, plan in enumerate(plans):
        if index and plan.parts and (plan.starts_section or plan.final):
            struck = strikes[plan.scene] and not slots[index].talked_over
            accents[index][0] = accent(plan, 0, CUT_WEIGHT if struck else SOFT_WEIGHT)
    placed = ((bar, *each) for bar, slot in enumerate(slots) for each in slot.moments)
    for bar, tick, moment in placed:
        plan, here, weight = plans[bar], accents[bar], moment.weight
        if not strikes[plan.scene]:
            if moment.asked:
                weight = CALM_HIT_WEIGHT
            elif _something_changes(plans, bar, tick):
                weight = min(weight, SOFT_WEIGHT)
            elif moment.is_clear_cut:
                weight = TOUCH_WEIGHT
            else:
                continue
        lesser = tick in here and (weight < here[tick].weight or not moment.kept)
        if plan.parts and moment.kind != "dissolve" and not lesser:
            exact = moment.seconds if moment.asked else None
            here[tick] = replace(
                accent(plan, tick, weight), forced=moment.kept, exact_seconds=exact
            )
    return [
        replace(
            plan,
            accents=tuple(here[tick] for tick in sorted(here)),
            density=max(plan.density, len({*plan.chord_ticks, *here})) if plan.parts else 0,
        )
        for plan, here in zip(plans, accents, strict=True)
    ]


def _something_changes(plans: Sequence[BarPlan], bar: int, tick: int) -> bool:
    """Whether the chord changes there, or a part comes in."""
    plan, before = plans[bar], plans[max(bar - 1, 0)]
    if tick:
        return tick in plan.chord_ticks
    enters = not set(plan.parts) <= set(before.parts)
    return enters or plan.final or plan.harmony[0] != before.harmony_at(before.ticks - 1)
