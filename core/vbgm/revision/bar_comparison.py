"""One bar at a time: what was asked of it, against what is asked now."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from vbgm.cue.fit import LOCKED
from vbgm.cue.options import fields_that_redo
from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import casting
from vbgm.cue.plan import CUT_WEIGHT, SOFT_WEIGHT, Accent, BarPlan
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet, ScenePlan
from vbgm.models.tokens.vocabulary import Vocabulary
from vbgm.music.chords import Chord
from vbgm.revision.bar_spans import ALL_PARTS, locked_parts, pulses_into, stops_in
from vbgm.revision.keys import material_at_home
from vbgm.spotting.slots import arrival_after, roles_for
from vbgm.spotting.spot import Layout
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS

# A bar of a build stays if its place on the slope has moved by less than this, in dynamics.
_SAME_DYNAMICS = 0.08
# For each unit of intensity, a bar that steps from its old level moves by this much in dynamics and
# in the share of its ticks that are struck. That is about half of what intensity usually gives.
_INTENSITY_STEP = 0.5


@dataclass(frozen=True)
class Keep:
    """How much of an old bar a new one has."""

    source: int | None = None
    written: frozenset[str] = frozenset()
    """The model's parts that keep their pitches and rhythm."""
    played: frozenset[str] = frozenset()
    """The instruments that keep their notes exactly."""
    locked: frozenset[str] = frozenset()
    """Those among them that do so whatever the accents are."""
    rechorded: bool = False
    """Its other notes are moved onto the chords that it has now."""


class BarComparer:
    """Decides how much of its source each new bar keeps."""

    def __init__(
        self,
        cue: Cue,
        layout: Layout,
        sources: Sequence[int | None],
        vocabulary: Vocabulary,
        instruments: Collection[str],
    ) -> None:
        self._cue, self._layout, self._sources, self._vocabulary = cue, layout, sources, vocabulary
        self._instruments = frozenset(instruments)
        self._first_use = {bar: index for index, bar in reversed(list(enumerate(sources)))}
        old, new = cue.brief, layout.direction.energy.brief
        self._new_material = material_at_home(old) != material_at_home(new)
        self._new_tune = old.tune != new.tune
        self._locked_sources = locked_parts(replace(cue, brief=new))
        self._own_chords = new.chords is not None
        self._new_density = any(
            getattr(old, name) != getattr(new, name) for name in fields_that_redo("density")
        )
        self._new_scenes = (
            old.scenes != new.scenes and cue.rhythm == layout.direction.energy.analysis
        )

    def compare(
        self, index: int, locked: Collection[str], redone: frozenset[str] | None
    ) -> tuple[BarSlot, Keep]:
        """A bar's slot with what it keeps. If any notes are chosen, only those `redone` change."""
        slot, source = self._layout.slots[index], self._sources[index]
        if source is None or not slot.roles:
            return slot, Keep()
        plan, was = self._cue.sheet.bars[source], self._cue.sheet.scene_of(source)
        now, lead = self._layout.direction.scenes[slot.scene], self._lead
        if self._new_scenes and (was.genre, was.mood) == (now.genre, now.mood):
            slot = _following_intensity(slot, plan, now.intensity - was.intensity)
        held = self._instruments if ALL_PARTS in locked else frozenset(locked)
        whole = plan.metre == slot.metre and (slot.ticks <= plan.ticks or slot.final)
        frozen = held | (self._instruments - redone if redone is not None and whole else set())
        players = {role: casting(was.instruments).get(role, role) for role in plan.parts}
        staying = {role for role, name in players.items() if name in frozen}
        # The user's tune and chords do not give way to a cadence.
        arrives = bool(plan.tune_bars) or plan.users_chords
        arrives = arrives or slot.leads_to in (None, self._old_arrival(source))
        same_chords = bool(staying - {self._drums}) or (arrives and not self._new_material)

        fresh = {role for role, name in casting(now.instruments).items() if name in (redone or ())}
        slot = replace(slot, fresh=self._in_order(fresh))
        parts = self._parts(plan, slot, source, was, now, frozen)
        same_plan = whole and same_chords and parts and self._same_music(plan, slot, was, now)
        if same_plan or frozen >= self._instruments:
            fresh |= {*parts} - {*plan.parts}
            moved = self._moved(plan, slot, index, parts)
            slot = replace(slot, kept=moved, fresh=self._in_order(fresh))
            written = {r for r in parts if players.get(r) and players[r] not in (redone or ())}
            changed = {players[role] for role in players if role not in parts}
            played = {players[role] for role in written} - changed
            played &= {casting(now.instruments).get(role, role) for role in written}
            played -= {casting(now.instruments).get(r) for r in parts if r not in written}
            # An instrument that takes the tune over has more to play than it had.
            if plan.tune_bars and (player := casting(now.instruments).get(lead)) != players.get(
                lead
            ):
                played.discard(player or lead)
            return slot, Keep(source, frozenset(written), frozen | played, held)

        harmony = plan.harmony
        if was.key.minor != now.key.minor and not (self._own_chords or staying - {self._drums}):
            harmony = tuple(chord.in_other_mode(to_minor=now.key.minor) for chord in harmony)
            if plan.tune_bars and plan.tune_bars == slot.tune_bars:
                harmony = slot.harmony
        silenced = {role for role, name in casting(now.instruments).items() if name in frozen}
        roles = [role for role in slot.roles if role not in silenced]
        written = set(staying)
        if whole and was.genre == now.genre:
            # New chords leave the drums alone, and a new mood or intensity leaves the tune.
            kept = lead if same_chords else self._drums if self._new_material else None
            if kept in roles and kept in players and players[kept] not in (redone or ()):
                written.add(kept)
        if not self._new_material:
            slot = replace(
                slot,
                users_chords=plan.users_chords and same_chords,
                theme=plan.theme,
                theme_bar=plan.theme_bar,
                tune_bars=plan.tune_bars if same_chords and lead in {*roles, *staying} else (),
            )
        elif lead in silenced:
            slot = replace(slot, tune_bars=() if self._new_tune else plan.tune_bars)
        required = written | ({lead} if slot.tune_bars else set())
        slot = replace(
            slot,
            roles=self._in_order({*roles, *required}) or slot.roles,
            required=self._in_order(required),
            named=tuple(name for name in slot.named if name not in frozen),
            harmony=harmony if same_chords and not slot.final else slot.harmony,
        )
        return slot, Keep(source, frozenset(written), frozen, held)

    @property
    def _lead(self) -> str:
        return self._vocabulary.part_names[self._vocabulary.lead]

    @property
    def _drums(self) -> str | None:
        return next((part.name for part in self._vocabulary.parts if part.percussive), None)

    def _in_order(self, roles: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in self._vocabulary.part_names if name in roles)

    def _same_music(self, plan: BarPlan, slot: BarSlot, was: ScenePlan, now: ScenePlan) -> bool:
        def asks(scene: ScenePlan) -> object:
            return scene.genre, scene.mood, scene.key.minor, scene.intensity, scene.build

        on_slope = not now.build or abs(plan.dynamics - slot.dynamics) < _SAME_DYNAMICS
        same_span = was.end_seconds - was.start_seconds == now.end_seconds - now.start_seconds
        return asks(was) == asks(now) and (on_slope or same_span) and not self._new_density

    def _old_arrival(self, source: int) -> Chord | None:
        sheet = self._cue.sheet
        following = (source + 1) % len(sheet.bars)
        cadence = sheet.bars[following].final or not following
        return arrival_after(sheet.scene_of(source), sheet.scene_of(following), cadence=cadence)

    def _parts(
        self,
        plan: BarPlan,
        slot: BarSlot,
        source: int,
        was: ScenePlan,
        now: ScenePlan,
        frozen: Collection[str],
    ) -> tuple[str, ...]:
        """The plan's parts, less those whose player has left or must rest, with the newcomers'."""
        cue, before, after = self._cue, casting(was.instruments), casting(now.instruments)
        speech = cue.brief.minded_speech(cue.rhythm)
        span = cue.sheet.tempo_map.played_seconds[source : source + 2]
        allowed = roles_for(was, self._vocabulary.part_names, speech, span)
        parts = set()
        for role in {*plan.parts, *slot.roles}:
            player, old_player = after.get(role), before.get(role, role)
            newcomer = player is not None and player not in was.instruments
            if role in plan.parts:
                # A part that only a lock has kept does not spread to bars that copy that one.
                had_place = old_player in was.instruments or source in self._locked_sources
                left = had_place and old_player not in now.instruments
                left &= not (plan.tune_bars and role == self._lead and player)
                silenced = role in allowed and role not in slot.roles and not plan.tune_bars
                plays = old_player in frozen or not (silenced or (left and not newcomer))
            else:
                freed = role not in allowed and role in before
                waits = slot.opening and role == self._lead
                plays = (newcomer or freed) and player not in frozen and not waits
            parts |= {role} if plays else set()
        return self._in_order(parts)

    def _moved(self, plan: BarPlan, slot: BarSlot, index: int, parts: tuple[str, ...]) -> BarPlan:
        """An old plan in its new place."""

        def moved(bar: int | None) -> int | None:
            now = None if bar is None else self._first_use.get(bar)
            return now if now is not None and now < index else None

        part_plans = [replace(own, source=moved(own.source)) for own in plan.part_plans]
        return replace(
            plan,
            ticks=slot.ticks,
            density=min(plan.density, slot.ticks),
            parts=plan.parts if set(parts) == set(plan.parts) else parts,
            reprise=moved(plan.reprise),
            part_plans=tuple(own for own in part_plans if own.name in parts),
            tune_bars=plan.tune_bars if self._lead in parts and not self._new_tune else (),
            scene=slot.scene,
            final=slot.final,
        )


def _following_intensity(slot: BarSlot, old: BarPlan, change: float) -> BarSlot:
    """Where a scene's new intensity would move a bar the wrong way, it steps from its old level.

    The scene's bars are a phrase of their own, whose picture may be far stiller or livelier than
    that of the phrase that they were in.
    """
    step, density, dynamics = _INTENSITY_STEP * change, slot.density, slot.dynamics
    if (density - old.density) * change < 0 and slot.ticks == old.ticks and not slot.final:
        density = min(max(old.density + round(step * slot.ticks), 1), slot.ticks)
    if (dynamics - old.dynamics) * change < 0:
        dynamics = round(min(max(old.dynamics + step, 0), 1), 3)
    return replace(slot, density=density, dynamics=dynamics)


def with_accents_compared(
    sheet: CueSheet, old: CueSheet, slots: Sequence[BarSlot], keeps: Sequence[Keep]
) -> tuple[CueSheet, list[Keep]]:
    """A bar with the same moments keeps its accents. Any other is played again, to its new ones."""
    plans, compared, unchanged = [], [], sheet.tempo_map == old.tempo_map
    for index, (plan, slot, keep) in enumerate(zip(sheet.bars, slots, keeps, strict=True)):
        if (source := keep.source) is not None:
            earlier = old.bars[source]
            moments = _moments(sheet, index), _moments(old, source)
            same = moments[0] == moments[1] or _marks(sheet, index) == _marks(old, source)
            stops = stops_in(sheet, index), stops_in(old, source)
            if stops[1] and stops[0] != stops[1]:
                # The notes that the old stop silenced are not there to be kept.
                keep = replace(keep, written=frozenset())
            if not same or stops[0] != stops[1] or _shape(sheet, index) != _shape(old, source):
                keep = replace(keep, played=keep.locked)
            if _loses_a_hit(plan, earlier):
                keep = replace(keep, played=keep.locked)
            all_locked = keep.locked >= set(old.instruments)
            if keep.locked and _is_struck_ahead(old, source):
                # The hit is all that tells these notes from those of the bar before.
                plan = _with_old_accents(
                    plan, _moved_accents(old, source, sheet, index), same=False
                )
            elif slot.kept and (same or all_locked):
                plan = _with_old_accents(plan, _moved_accents(old, source, sheet, index), same=same)
            elif slot.kept:
                # Motion is no reason to change a bar that is already approved.
                plan = replace(plan, accents=tuple(filter(_is_for_an_edit, plan.accents)))
            unchanged &= bool(slot.kept) and moments[0] == moments[1]
        plans.append(plan)
        compared.append(keep)
    listed = [[(fit.seconds, fit.kind, fit.name) for fit in each.hits] for each in (sheet, old)]
    hits = old.hits if unchanged and listed[0] == listed[1] else sheet.hits
    return replace(sheet, bars=tuple(plans), hits=hits), compared


def _is_for_an_edit(accent: Accent) -> bool:
    """Whether it marks a cut or a hit, and not just a movement."""
    return accent.weight >= SOFT_WEIGHT or accent.is_touch


def _is_struck_ahead(sheet: CueSheet, bar: int) -> bool:
    """Whether a hit of the bar's sounds over half a tick before it, as it can at a held tempo."""
    exact = (a.exact_seconds for a in sheet.bars[bar].accents if a.exact_seconds is not None)
    return any(
        sheet.tempo_map.nearest_place(sheet.tempo_map.pulses_at(at))[0] < bar for at in exact
    )


def _loses_a_hit(plan: BarPlan, earlier: BarPlan) -> bool:
    """Whether all who struck one of the user's hits have left."""
    led = [accent.part for accent in earlier.accents if accent.exact_seconds is not None]
    backed = any(plan.has(role) and earlier.has(role) for role in ("drums", "bass"))
    return not backed and not set(led) <= set(plan.parts)


def _with_old_accents(plan: BarPlan, earlier: BarPlan, *, same: bool) -> BarPlan:
    """Where the bar has the `same` hits, they keep their exact times."""
    now = {accent.tick: accent for accent in plan.accents}
    accents = []
    for accent in earlier.accents:
        new = now.get(accent.tick)
        if same and new and None not in (accent.exact_seconds, new.exact_seconds):
            accent = replace(accent, exact_seconds=new.exact_seconds)
        if accent.part not in plan.parts and new:
            accent = replace(accent, part=new.part, strength=new.strength)
        elif accent.part not in plan.parts and accent.exact_seconds is not None and not same:
            accent = replace(accent, part=plan.parts[0], strength=1)
        if accent.part in plan.parts and accent.tick < plan.ticks:
            accents.append(accent)
    return replace(plan, accents=tuple(accents), density=min(earlier.density, plan.ticks))


def _moved_accents(old: CueSheet, source: int, sheet: CueSheet, bar: int) -> BarPlan:
    """An old bar's plan, with its hits on the same pulses of a new bar."""

    def moved(accent: Accent) -> Accent:
        if accent.exact_seconds is None:
            return accent
        into = old.tempo_map.pulses_at(accent.exact_seconds) - old.tempo_map.played_pulses[source]
        pulses = max(sheet.tempo_map.played_pulses[bar] + into, 0)
        return replace(accent, exact_seconds=sheet.tempo_map.seconds_at(pulses))

    return replace(old.bars[source], accents=tuple(map(moved, old.bars[source].accents)))


def _moments(sheet: CueSheet, bar: int) -> list[tuple[str, int, bool]]:
    """The hits and cuts that fall to a bar. One that a lock kept out counts as not yet heard."""
    start, end = sheet.tempo_map.played_seconds[bar : bar + 2]
    number, earlier = sheet.tempo_map.lead_in_bars + bar + 1, 2 * start - end
    near = slice(*(bisect_left(sheet.hits, at, key=lambda f: f.seconds) for at in (earlier, end)))
    return [
        (fit.kind, pulses_into(sheet, bar, fit.seconds), fit.problem == LOCKED)
        for fit in sheet.hits[near]
        # At a held tempo, a closing chord can be struck well ahead of its bar.
        if fit.seconds >= start - 0.1 or (fit.kind == "end" and fit.bar == number)
    ]


def _marks(sheet: CueSheet, bar: int) -> list[tuple[int, bool, int | None]]:
    return [
        (
            accent.tick,
            accent.weight > CUT_WEIGHT,
            None if accent.exact_seconds is None else pulses_into(sheet, bar, accent.exact_seconds),
        )
        for accent in sheet.bars[bar].accents
        if accent.forced
        and _is_for_an_edit(accent)
        # An arrival is marked whether or not a cut falls on it.
        and not (accent.tick == 0 and accent.weight <= CUT_WEIGHT and accent.exact_seconds is None)
    ]


def _shape(sheet: CueSheet, bar: int) -> object:
    """What the timing of a bar's notes depends on, but for its tempo."""
    played, start = sheet.tempo_map.played[bar], sheet.tempo_map.played_seconds[bar]
    if sheet.bars[bar].final:
        return next(pulses_into(sheet, bar, gone) for _, gone in sheet.closings if gone > start)
    end = sheet.tempo_map.played_seconds[bar + 1] - SAME_SECONDS
    cut = [pulses_into(sheet, bar, struck) for struck, _ in sheet.closings if start < struck < end]
    return played.ticks, played.swing and (played.swing, played.swing_ticks), cut
