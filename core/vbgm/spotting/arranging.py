"""The arrangement: each bar's chords, who plays, and which earlier bar it follows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.cue.parts import role_of
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import ANY_GENRE, Theme
from vbgm.models.model import Model
from vbgm.music.chords import Chord
from vbgm.music.metre import METRES
from vbgm.spotting.harmony import draw_cadence, draw_themes
from vbgm.spotting.reprises import with_reprises
from vbgm.spotting.slots import BarSlot

# Under this energy the drums rest, unless the user asked for them; over the second they play from
# the first beat.
DRUMS_ENERGY, DRIVING_ENERGY = 0.25, 0.6
FILL_TICKS = 2


def arrange(slots: Sequence[BarSlot], model: Model, rng: np.random.Generator) -> list[BarPlan]:
    """A plan for each slot, with no accents yet. A slot's `kept` plan is returned as it is.

    A theme has the same chords each time that it comes, moved to the bar's mode. Where it comes
    back in the other mode, the lead is `restated` from its first statement.
    """
    themes = {
        (slot.theme, slot.theme_bar): (slot.kept.harmony, slot.minor)
        for slot in reversed(slots)
        if slot.kept and slot.roles and not slot.final and not slot.leads_to
    }
    drawn: list[Theme] = []
    plans: list[BarPlan] = []
    for index, slot in enumerate(slots):
        statistics = model.statistics.genres.get(slot.genre) or model.statistics.genres[ANY_GENRE]
        if slot.roles and not slot.harmony and (slot.theme, slot.theme_bar) not in themes:
            drawn = list(draw_themes(statistics, len(drawn) + 1, drawn, rng, minor=slot.minor))
            for bar in range(4):
                chords = tuple(map(Chord.of_triad, drawn[-1].chords[2 * bar : 2 * bar + 2]))
                themes.setdefault((slot.theme, bar), (chords, slot.minor))
        harmony, minor = themes.get((slot.theme, slot.theme_bar), ((Chord(0, "", 0),) * 2, False))
        if minor != slot.minor:
            harmony = tuple(chord.in_other_mode(to_minor=slot.minor) for chord in harmony)
        if slot.leads_to:
            to_minor = slot.leads_to.quality == "m"
            shift = slot.leads_to.root - 9 * to_minor
            first, second = (
                Chord.of_triad(triad).moved(shift)
                for triad in draw_cadence(statistics, rng, minor=to_minor)
            )
            brief = slot.ticks <= METRES[slot.metre].second_chord_tick
            harmony = (second if brief else first if index else harmony[0], second)
        following = slots[index + 1 : index + 2]
        fills = any(each.starts_section or each.final for each in following)
        density = slot.density + FILL_TICKS * (fills and slot.energy >= DRUMS_ENERGY)
        closes = slot.final and index and plans[-1].parts and not slot.starts_section
        earlier = [name for name in plans[-1].parts if name in slot.roles] if closes else []
        plans.append(
            slot.kept
            or BarPlan(
                ticks=slot.ticks,
                density=slot.density if slot.final else min(density, slot.ticks),
                chords=(),
                harmony=slot.harmony or harmony,
                parts=tuple(earlier) or _parts(slot),
                starts_section=slot.starts_section,
                final=slot.final,
                dynamics=slot.dynamics,
                theme=slot.theme,
                theme_bar=slot.theme_bar,
                metre=slot.metre,
                scene=slot.scene,
                tune_bars=slot.tune_bars,
            )
        )
    planned = _with_quotations(with_reprises(_with_every_part(plans, slots)), slots)
    return [slot.kept or plan for slot, plan in zip(slots, planned, strict=True)]


def _parts(slot: BarSlot) -> tuple[str, ...]:
    resting = {"lead"} if slot.opening else set()
    if slot.energy < (DRIVING_ENERGY if slot.opening else 0 if slot.named else DRUMS_ENERGY):
        resting.add("drums")
    playing = [n for n in slot.roles if role_of(n) not in resting or n in slot.required]
    return tuple(playing) or slot.roles


def _with_every_part(plans: list[BarPlan], slots: Sequence[BarSlot]) -> list[BarPlan]:
    """Bring in, for a scene's last two bars, any instrument that was named and has not played."""
    for scene in {slot.scene for slot in slots}:
        bars = [index for index, slot in enumerate(slots) if slot.scene == scene]
        unheard = [n for n in slots[bars[0]].named if not any(n in plans[i].parts for i in bars)]
        for index in bars[-2:]:
            plans[index] = replace(plans[index], parts=(*plans[index].parts, *unheard))
    return plans


def _with_quotations(plans: list[BarPlan], slots: Sequence[BarSlot]) -> list[BarPlan]:
    """A theme's first phrases in the other mode play its tune note for note."""
    statements: dict[tuple[int, int, bool], int] = {}
    for index, (plan, slot) in enumerate(zip(plans, slots, strict=True)):
        lead = [name for name in plan.parts if role_of(name) == "lead"]
        full = plan.ticks == METRES[plan.metre].ticks
        if lead and full and not (plan.final or slot.leads_to or plan.tune_bars):
            source = statements.get((plan.theme, plan.theme_bar, not slot.minor))
            first = statements.setdefault((plan.theme, plan.theme_bar, slot.minor), index) == index
            if source is not None and first and not slot.harmony:
                plans[index] = replace(plan, reprise=source, restated=tuple(lead))
    return plans
