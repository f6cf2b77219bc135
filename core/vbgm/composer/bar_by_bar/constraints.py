"""What a bar must hold, whatever the model would prefer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vbgm.cue.parts import gives_harmony, plays_chords, role_of
from vbgm.cue.plan import (
    CUT_WEIGHT,
    MAJOR_WEIGHT,
    SOFT_WEIGHT,
    BarPlan,
    Closeness,
    PartPlan,
    densest,
    thinnest,
)
from vbgm.models.tokens.echo import Groups, Place, grouped
from vbgm.models.tokens.vocabulary import MAX_STRENGTH, GridNote, Vocabulary

PartNotes = Mapping[str, Sequence[GridNote]]
"""Some parts of a bar, with their notes."""

ANY_STRENGTH = range(1, MAX_STRENGTH + 1)
# In a song, a bar with notes on so few of its ticks is often a pickup, and begins with a rest.
SPARSE_SHARE = 5 / 16


@dataclass(frozen=True)
class BarConstraints:
    """All that is fixed about one bar before it is sampled."""

    plan: BarPlan
    """As it can be played: a part that cannot follow its source after all only varies it."""
    strengths: dict[Place, range]
    """Places that must sound, and how many notes each may have."""
    given: Groups
    """The notes of those places that are not sampled."""
    free: dict[int, set[int]]
    """The parts that may play on other places too, each with the ticks of the bar it follows."""
    densities: range

    @cached_property
    def free_parts(self) -> int:
        """A mask of the `free` parts."""
        return sum(1 << part for part in self.free)


def constraints_for(
    plan: BarPlan,
    vocabulary: Vocabulary,
    kept: PartNotes,
    followed: PartNotes,
    slack: int,
    *,
    opens: bool,
) -> BarConstraints:
    """Join a bar's accents, its `kept` notes, and those of the bars that its parts follow.

    A part keeps the rhythm of its notes in `followed`, or all of them, where its plan says so and
    the bar stays within `slack` ticks of the picture's density. A bar that `opens` the music, at
    the start or after a silence, sounds on its first tick, and a sparse bar on each of its chords.
    """
    names = [name for name in vocabulary.part_names if name in plan.parts and name not in kept]
    given = grouped(note for notes in kept.values() for note in notes)
    struck = _struck_places(plan, vocabulary, names) | _exactly(given)
    rhythms = {name: {note.tick for note in followed.get(name, ())} for name in names}
    bound = [n for n in names if rhythms[n] and plan.plan_of(n).closeness >= Closeness.SAME_RHYTHM]
    wanted = {name: plan.plan_of(name).density or len(rhythms[name]) for name in names}
    wanted |= {name: len(rhythms[name]) for name in bound}
    for tick in plan.chord_ticks if plan.density <= SPARSE_SHARE * plan.ticks else [0] * opens:
        sounding = {part for at, part in struck if at == tick}
        sounding |= {vocabulary.part_names.index(name) for name in bound if tick in rhythms[name]}
        struck |= _chord_place(tick, vocabulary, names, sounding)
    fewest = thinnest(plan.density, slack)
    fullest_allowed = densest(plan.density, slack)

    def fixed() -> int:
        return len({tick for tick, _ in struck}.union(*(rhythms[name] for name in bound)))

    def fullest() -> int:
        return fixed() + sum(wanted[name] or plan.ticks for name in names if name not in bound)

    # The busiest part gives way first, and the tune last.
    yielding = sorted(names, key=lambda name: (role_of(name) == "lead", -wanted[name]))
    for name in yielding:
        if name in bound and fixed() > fullest_allowed:
            bound.remove(name)
    if yielding and not plan.final and (lacking := fewest - fullest()) > 0:
        bound = [name for name in bound if name != yielding[0]]
        wanted[yielding[0]] += lacking

    free = [name for name in names if name not in bound]
    least = max(fixed(), int(bool(free)))
    most = least if plan.final else max(least, min(fullest(), plan.ticks, fullest_allowed))
    busiest = max((wanted[name] for name in free), default=0)
    densities = range(min(max(least, busiest, fewest), most), most + 1)

    # Short of full control, a pattern marks a movement by playing its own notes harder.
    faint = {accent.tick for accent in plan.accents if slack and accent.weight < SOFT_WEIGHT}
    strengths: dict[Place, range] = {}
    for name in bound:
        groups = grouped(followed[name])
        strengths |= dict.fromkeys(groups, ANY_STRENGTH)
        if plan.plan_of(name).closeness == Closeness.EXACT:
            given |= {
                place: group
                for place, group in groups.items()
                if place[0] in faint or len(group) in struck.get(place, ANY_STRENGTH)
            }
    strengths |= struck | _exactly(given)
    places = Counter(vocabulary.part_names[part] for _, part in strengths)
    for own in map(plan.plan_of, plan.parts) if not plan.final else ():
        if own.name in free:
            density = wanted[own.name] and max(min(wanted[own.name], most), places[own.name])
            own = PartPlan(own.name, density, own.source, min(own.closeness, Closeness.VARIED))
            plan = plan.with_part(own)
        elif own.density != places[own.name]:
            plan = plan.with_part(replace(own, density=places[own.name]))
    open_parts = {vocabulary.part_names.index(name): rhythms[name] for name in free}
    return BarConstraints(plan, strengths, given, open_parts, densities)


def _chord_place(
    tick: int, vocabulary: Vocabulary, names: Sequence[str], sounding: set[int]
) -> dict[Place, range]:
    """A place for a chord on that tick, unless one of the `sounding` parts gives the harmony."""
    players = list(filter(gives_harmony, names))
    if not players or any(gives_harmony(vocabulary.part_names[part]) for part in sounding):
        return {}
    part = vocabulary.part_names.index(next(filter(plays_chords, players), players[0]))
    return {(tick, part): range(1, 2) if vocabulary.parts[part].monophonic else ANY_STRENGTH[1:]}


def _exactly(groups: Groups) -> dict[Place, range]:
    return {place: range(len(group), len(group) + 1) for place, group in groups.items()}


def _struck_places(
    plan: BarPlan, vocabulary: Vocabulary, names: Sequence[str]
) -> dict[Place, range]:
    """Where the closing chord and the accents make the named parts play."""
    parts = {index: part for index, part in enumerate(vocabulary.parts) if part.name in names}
    strengths: dict[Place, range] = {}
    if plan.final:
        chordal = [i for i, part in parts.items() if not part.percussive and not part.monophonic]
        strengths = {(0, i): range(3, 6) if i in chordal else range(1, 3) for i in parts}
    for accent in (each for each in plan.accents if each.forced):
        for index, part in parts.items():
            if part.name == accent.part:
                strengths[accent.tick, index] = range(accent.strength, accent.strength + 1)
            elif accent.weight >= CUT_WEIGHT and part.percussive:
                strengths[accent.tick, index] = range(3 if accent.weight >= MAJOR_WEIGHT else 2, 4)
            elif index != vocabulary.lead and accent.weight >= (
                CUT_WEIGHT if part.monophonic else MAJOR_WEIGHT
            ):
                strengths.setdefault((accent.tick, index), ANY_STRENGTH)
    return {at: range(1, 2) if parts[at[1]].monophonic else s for at, s in strengths.items()}
