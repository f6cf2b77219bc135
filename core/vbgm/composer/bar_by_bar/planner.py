"""The arrangement: each bar's chords, who plays, how densely, and which earlier bar each follows.

The arranger's network answers each question, among the answers that the rules here allow. Some
rules leave it no choice: a closing chord, a theme that comes back, and the parts that must play.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.composer.arranger.colours import Harmony
from vbgm.composer.bar_by_bar.harmony import choose_harmony
from vbgm.composer.bar_by_bar.reprises import theme_roles
from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import gives_harmony, is_chip, plays_chords, role_of
from vbgm.cue.plan import BarPlan, Closeness, PartPlan, densest, density_slack
from vbgm.models.arranger.adviser import Adviser
from vbgm.models.arranger.questions import (
    NEW,
    RESTS,
    STEADINESS_CLASSES,
    Arrangement,
    steadiness_question,
)
from vbgm.models.model import Model
from vbgm.models.sampling import usual_sampling
from vbgm.models.tokens.vocabulary import Conditions
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.styles import style as styles

# An instrument that the user named has come in after this many bars of its scene, or half of them.
ENTRY_BARS = 4
# A song may do without its bass for a whole verse, but that is most of a cue. A part of the genre's
# foundation rests for this many bars at most.
FOUNDATION_REST_BARS = 2
# Under this energy, as beneath speech, it may rest for longer.
MIN_FOUNDATION_ENERGY = 0.1
# From this energy up it does not rest at all, or the drums could drop out under the action.
DRIVING_ENERGY = 0.7
# All who played in this many bars before a closing chord play it.
CLOSING_BARS = 4


def plan_bars(
    slots: Sequence[BarSlot], model: Model, rng: np.random.Generator, *, control: float
) -> list[BarPlan]:
    """A plan for each slot, with no accents yet. A `kept` one changes only in `fresh` parts."""
    return _Planner(slots, model, rng, control).plan()


class _Planner:
    def __init__(
        self, slots: Sequence[BarSlot], model: Model, rng: np.random.Generator, control: float
    ) -> None:
        self._slots, self._roles = slots, theme_roles(slots)
        self._adviser = Adviser(model.arranger, rng, usual_sampling(model.vocabulary).guidance)
        self._slack = density_slack(control)
        self._part_names = model.vocabulary.part_names
        self._sketches = [
            replace(slot.sketch, reprise=role.source)
            for slot, role in zip(slots, self._roles, strict=True)
        ]
        vocabulary = model.arranger.vocabulary
        feels = [Conditions(slot.genre, slot.tempo_bpm, slot.minor) for slot in slots]
        questions = {
            slot.genre: steadiness_question(vocabulary, style, slot.metre)
            for style, slot in zip(feels, slots, strict=True)
        }
        steadiness: dict[str | None, int] = {
            genre: self._adviser.answer(
                question, range(self._style(genre).least_steadiness, STEADINESS_CLASSES)
            )
            for genre, question in questions.items()
        }
        self._arrangement = Arrangement(
            vocabulary, feels, self._sketches, slack=self._slack, steadiness=steadiness
        )
        self._plans = self._arrangement.plans

    def plan(self) -> list[BarPlan]:
        scene_bars, passed = Counter(slot.scene for slot in self._slots), Counter[int]()
        heard: set[tuple[int, str]] = set()
        for slot, sketch in zip(self._slots, self._sketches, strict=True):
            passed[slot.scene] += 1
            unheard = {name for name in slot.named if (slot.scene, name) not in heard}
            is_due = passed[slot.scene] > min(ENTRY_BARS, scene_bars[slot.scene] // 2 - 1)
            # In a scene's last two bars even a tune that speech has kept out comes in.
            is_last = passed[slot.scene] > scene_bars[slot.scene] - 2
            due = {name for name in unheard if is_last or (is_due and name in slot.roles)}
            if slot.kept:
                plan = self._refreshed(slot, slot.kept)
            elif not slot.roles:
                plan = sketch
            elif slot.final:
                plan = self._closing(slot, sketch, {*slot.required, *unheard})
            else:
                plan = self._bar(slot, sketch, {*slot.required, *due, *self._needed(slot)})
            heard |= {(slot.scene, name) for name in plan.parts}
            self._arrangement.add(plan)
        return self._plans

    def _style(self, genre: str) -> styles.Style:
        return styles.style_of(genre, chip=is_chip(self._part_names))

    def _needed(self, slot: BarSlot) -> set[str]:
        """The parts of the foundation that may not rest in the next bar."""
        foundation = {*self._style(slot.genre).foundation}.intersection(slot.roles)
        if _drives(slot):
            return foundation
        recent = self._plans[-FOUNDATION_REST_BARS:]
        if len(recent) < FOUNDATION_REST_BARS or slot.energy < MIN_FOUNDATION_ENERGY:
            return set()
        return foundation.difference(*(plan.parts for plan in recent))

    def _closing(self, slot: BarSlot, sketch: BarPlan, required: set[str]) -> BarPlan:
        recent = [plan for plan in self._plans[-CLOSING_BARS:] if plan.scene == slot.scene]
        playing = {name for plan in recent for name in plan.parts if name in slot.roles}
        names = required | (playing or set(slot.roles))
        return replace(sketch, parts=tuple(name for name in self._part_names if name in names))

    def _refreshed(self, slot: BarSlot, kept: BarPlan) -> BarPlan:
        fresh = [name for name in kept.parts if name in slot.fresh and not kept.final]
        parts = [own for own in kept.part_plans if own.name not in fresh]
        for name in fresh:
            earlier = self._part_names[: self._part_names.index(name)]
            others = [own for own in parts if own.name in earlier]
            parts += self._part(name, kept.harmony, others, may_rest=False)
        return replace(kept, part_plans=tuple(parts))

    def _bar(self, slot: BarSlot, sketch: BarPlan, required: set[str]) -> BarPlan:
        harmony = choose_harmony(
            self._arrangement, self._adviser, self._slots, self._sources(), self._theme_harmony()
        )
        names = [name for name in self._part_names if name in {*slot.roles, *required}]
        # If nobody has taken the harmony yet, the last who can must. A bass can only with drums.
        carries = gives_harmony if "drums" in map(role_of, names) else plays_chords
        carriers = list(filter(carries, names)) or names
        parts: list[PartPlan] = []
        for name in names:
            is_lead = role_of(name) == "lead"
            carried = any(each.name in carriers for each in parts)
            must = name in required or (name == carriers[-1] and not carried)
            if must or not (is_lead and slot.opening):
                must = must or (is_lead and self._roles[len(self._plans)].states)
                parts += self._part(name, harmony, parts, may_rest=not must)
        playing = tuple(each.name for each in parts)
        return replace(sketch, harmony=harmony, parts=playing, part_plans=tuple(parts))

    def _sources(self) -> dict[int, int]:
        """The earlier bars that the next may follow, by the answer that stands for each."""
        manner, sources = _manner(self._slots[len(self._plans)]), self._arrangement.sources
        return {
            answer: bar for answer, bar in sources.items() if _manner(self._slots[bar]) == manner
        }

    def _theme_harmony(self) -> Harmony:
        """The chords that the next bar brings back, in its own mode, if it brings any back."""
        slot, source = self._slots[len(self._plans)], self._roles[len(self._plans)].source
        if source is None:
            return ()
        harmony = self._plans[source].harmony
        if self._slots[source].minor == slot.minor:
            return harmony
        return tuple(chord.in_other_mode(to_minor=slot.minor) for chord in harmony)

    def _may_restate(self, name: str, source: int) -> bool:
        return name not in self._slots[len(self._plans)].fresh or name in self._slots[source].fresh

    def _themed(self, name: str, harmony: Harmony) -> int | None:
        """The bar of the theme whose tune the lead answers or brings back, if it does."""
        source = self._roles[len(self._plans)].source
        if role_of(name) != "lead" or source is None or name not in self._plans[source].parts:
            return None
        fits = harmony[0] == self._theme_harmony()[0] and self._may_restate(name, source)
        return source if fits else None

    def _part(
        self, name: str, harmony: Harmony, others: Sequence[PartPlan], *, may_rest: bool
    ) -> list[PartPlan]:
        """The part's plan, or none if it rests."""
        index, arrangement = len(self._plans), self._arrangement
        slot, plan = self._slots[index], PartPlan(name, closeness=Closeness.FREE)
        if role_of(name) == "lead" and slot.tune_bars:
            return [PartPlan(name)]
        facts = arrangement.part_facts(name, harmony, others)

        def ask(question: str, allowed: Sequence[int]) -> int:
            asked = arrangement.part_question(question, facts, harmony, plan)
            return self._adviser.answer(asked, allowed)

        most = max(min(densest(slot.density, self._slack), slot.ticks), 1)
        # Under action the drummer plays on every beat at least.
        beats = slot.ticks // TICKS_PER_BEAT * (role_of(name) == "drums" and _drives(slot))
        densities = range(min(max(beats, 1), most), most + 1)
        if (source := self._themed(name, harmony)) is not None:
            closest = Closeness.EXACT if harmony == self._theme_harmony() else Closeness.SAME_RHYTHM
            # A theme comes back as it was, but an answer may vary its statement.
            loosest = Closeness.VARIED if self._roles[index].answers else closest
        else:
            sources = self._sources()
            offered = [answer for answer, bar in sources.items() if name in self._plans[bar].parts]
            answer = ask("source", [RESTS] * may_rest + (offered or [NEW]))
            if answer == RESTS:
                return []
            source = sources.get(answer)
            loosest, closest = Closeness.FREE, self._closest(name, source, harmony, densities)
        if source is not None:
            plan = PartPlan(name, source=source)
            plan = replace(plan, closeness=ask("closeness", range(loosest, closest + 1)))
            if plan.closeness >= Closeness.SAME_RHYTHM:
                return [replace(plan, density=self._plans[source].plan_of(name).density)]
        return [replace(plan, density=ask("density", densities))]

    def _closest(
        self, name: str, source: int | None, harmony: Harmony, densities: range
    ) -> Closeness:
        """How closely a part can follow a bar, on these chords and at one of these densities."""
        if source is None or not self._may_restate(name, source):
            return Closeness.LOOSE
        earlier, ticks = self._plans[source], self._slots[len(self._plans)].ticks
        if earlier.plan_of(name).density not in densities or earlier.ticks < ticks:
            return Closeness.VARIED
        same_notes = earlier.harmony == harmony or role_of(name) == "drums"
        return Closeness.EXACT if same_notes else Closeness.NEARLY


def _drives(slot: BarSlot) -> bool:
    return slot.energy >= DRIVING_ENERGY and not slot.opening


def _manner(slot: BarSlot) -> tuple[str, bool, str]:
    """Bars follow only those that are alike in this, the theme apart."""
    return slot.genre, slot.minor, slot.metre
