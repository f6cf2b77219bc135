"""Bars that get other chords and keep their figures: the user's for a passage, or a tag's."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from vbgm.composer.arranger.statements import TAG_BARS, has_room_for_a_tag
from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import casting, is_chip, role_of
from vbgm.cue.sheet import ScenePlan
from vbgm.music.chords import Chart
from vbgm.revision.bar_comparison import Keep
from vbgm.styles.style import style_of
from vbgm.support.errors import InputError

Compared = list[tuple[BarSlot, Keep]]


def with_passage_chords(
    compared: Compared, scenes: Sequence[ScenePlan], bars: Collection[int], chart: Chart
) -> Compared:
    """The chart goes round the chosen bars, in the key that each sounds in."""
    changed, playing = list(compared), sorted(bar for bar in bars if compared[bar][0].roles)
    if len(chart.bars) > len(playing):
        raise InputError(
            f"the chords last {len(chart.bars)} bars, but the music that you chose lasts"
            f" {len(playing)}; put | between bars, so that two chords can share one"
        )
    for place, bar in enumerate(playing):
        (slot, keep), scene = compared[bar], scenes[compared[bar][0].scene]
        harmony = chart.at_home(scene.key)[place % len(chart.bars)]
        harmony = harmony[-1:] * 2 if slot.final else harmony
        kept = slot.kept and replace(slot.kept, harmony=harmony, users_chords=True)
        slot = replace(slot, harmony=harmony, kept=kept, users_chords=True)
        changed[bar] = slot, _rechording(slot, keep, scene)
    return changed


def with_last_bars_open(
    compared: Compared, scenes: Sequence[ScenePlan], locked: Collection[int]
) -> Compared | None:
    """The chords and tune of a tag's bars are left to the arranger. None if there is no room."""
    last = range(len(compared) - 1 - TAG_BARS, len(compared) - 1)
    plans = [compared[bar][0].kept for bar in last if bar >= 0]
    if any(bar in locked for bar in last) or not all(
        p and not (p.tune_bars or p.users_chords) for p in plans
    ):
        return None
    changed = list(compared)
    for bar, plan in zip(last, plans, strict=False):
        (slot, keep), parts = compared[bar], plan.parts if plan else ()
        written = frozenset(role for role in keep.written if role_of(role) != "lead")
        slot = replace(slot, kept=None, roles=parts, required=parts)
        changed[bar] = slot, _rechording(slot, replace(keep, written=written), scenes[slot.scene])
    return changed if has_room_for_a_tag([slot for slot, _ in changed]) else None


def _rechording(slot: BarSlot, keep: Keep, scene: ScenePlan) -> Keep:
    """Only the drums, locked parts, and one with just the user's tune are played as before."""
    cast = casting(scene.instruments)
    has_tune = (slot.kept or slot).tune_bars
    moving = {
        cast.get(role, role)
        for role in (slot.kept.parts if slot.kept else slot.roles)
        if role_of(role) != "drums" and not (has_tune and role_of(role) == "lead")
    }
    written = keep.written
    if style_of(scene.genre, chip=is_chip(scene.instruments)).writing.bass == "walking":
        # A walking line is no figure, but a way from one chord to the next.
        written -= {"bass"} if cast.get("bass") not in keep.locked else set()
    return replace(keep, written=written, played=keep.played - moving | keep.locked, rechorded=True)
