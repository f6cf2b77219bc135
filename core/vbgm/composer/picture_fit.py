"""The picture's rule over a developed bar: its accents are struck, and its density is met.

The control degree C has already chosen the accents, and sets the `slack` in the density.
"""

from collections.abc import Collection, Mapping, Sequence

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, BarParts, stress
from vbgm.composer.voicing import nearest_tone
from vbgm.cue.parts import CLOSED_HAT, KICK, SNARE, plays_chords, role_of
from vbgm.cue.plan import CUT_WEIGHT, MAJOR_WEIGHT, Accent, BarPlan, densest, thinnest
from vbgm.models.tokens.vocabulary import Part

Voicings = Mapping[str, Sequence[Sequence[int]]]
"""By part, one for each of the bar's chords."""

_SHAKER = 70


def with_accents_struck(
    bar: BarParts, plan: BarPlan, parts: Mapping[str, Part], voicings: Voicings
) -> BarParts:
    """The part that leads an accent plays as many notes as it asks. The others join a major one."""
    bar = dict(bar)
    for accent in (each for each in plan.accents if each.forced):
        if accent.is_touch:
            name, tick = accent.part, accent.tick
            if name in bar and not any(n.tick == tick for notes in bar.values() for n in notes):
                bar[name] = _with_note(bar[name], tick, plan, parts[name], voicings.get(name))
            continue
        for name, notes in bar.items():
            role, leads = role_of(name), name == accent.part
            joins = accent.weight >= (MAJOR_WEIGHT if plays_chords(name) else CUT_WEIGHT)
            if leads or (joins and role != "lead"):
                own = _voicing_at(voicings.get(name), plan, accent.tick)
                bar[name] = _struck(notes, accent, plan, parts[name], own)
    return bar


def _voicing_at(
    voicings: Sequence[Sequence[int]] | None, plan: BarPlan, tick: int
) -> Sequence[int]:
    return voicings[sum(tick >= at for at in plan.chord_ticks[1:])] if voicings else ()


def _struck(
    notes: Sequence[BarNote], accent: Accent, plan: BarPlan, part: Part, voicing: Sequence[int]
) -> list[BarNote]:
    tick, chord = accent.tick, plan.harmony_at(accent.tick)
    on = [note for note in notes if note.tick == tick]
    others = [note for note in notes if note.tick != tick]
    count = accent.strength if part.name == accent.part else max(len(on), 1)
    if on and count == len(on):
        return list(notes)
    if part.percussive:
        own = sorted(note.pitch for note in on)
        drums = list(dict.fromkeys([*own, KICK, CLOSED_HAT, _SHAKER, SNARE]))[:count]
        return others + [BarNote(tick, pitch) for pitch in drums]
    earlier = [note for note in notes if note.tick <= tick]
    if voicing:
        pitches = list(voicing)
        count = count if part.name == accent.part or part.monophonic else len(pitches)
        while len(pitches) < count:
            # More weight comes from the root below, and then from the notes between.
            between = [p for p in range(pitches[0], pitches[-1]) if p % 12 in chord.tones]
            below = (p for p in range(pitches[0] - 5, 0, -1) if p % 12 in chord.tones)
            pitches = sorted(
                [*pitches, next((p for p in between if p not in pitches), 0) or next(below)]
            )
        pitches = pitches[-count:]
    else:
        last = (earlier or notes or [BarNote(0, (part.lowest + part.highest) // 2)])[-1].pitch
        pitches = [
            nearest_tone(last, [chord.bass] if role_of(part.name) == "bass" else chord.tones)
        ]
    until = min([plan.ticks, *(n.tick for n in notes if n.tick > tick)])
    held = [n._replace(ticks=min(n.ticks, tick - n.tick)) if n.tick < tick else n for n in others]
    return sorted(held + [BarNote(tick, pitch, until - tick) for pitch in pitches])


def at_density(
    bar: BarParts,
    fixed: Collection[int],
    plan: BarPlan,
    slack: int,
    parts: Mapping[str, Part],
    voicings: Voicings,
) -> BarParts:
    """The bar, thinned or filled to within `slack` of its plan. `fixed` ticks sound anyway."""
    bar = {name: list(notes) for name, notes in bar.items()}
    needed = {*fixed, *plan.chord_ticks, *(accent.tick for accent in plan.accents if accent.forced)}
    tune = {n.tick for name, notes in bar.items() for n in notes if role_of(name) == "lead"}

    def ticks() -> set[int]:
        return {*fixed, *(note.tick for notes in bar.values() for note in notes)}

    def worth(tick: int) -> tuple[bool, bool, int, int]:
        players = [notes for notes in bar.values() if any(note.tick == tick for note in notes)]
        is_all = any(all(note.tick == tick for note in notes) for notes in players)
        return is_all, tick in tune, stress(tick, plan.metre), len(players)

    while len(ticks()) > densest(plan.density, slack) and ticks() - needed:
        weakest = min(sorted(ticks() - needed), key=worth)
        for name, notes in bar.items():
            bar[name] = _without(notes, weakest, plan, parts[name])

    order = sorted(
        bar,
        key=lambda name: (
            not parts[name].percussive,
            role_of(name) == "lead",
            role_of(name) == "bass",
        ),
    )
    while bar and len(ticks()) < min(thinnest(plan.density, slack), plan.ticks):
        tick = max(set(range(plan.ticks)) - ticks(), key=lambda at: (stress(at, plan.metre), at))
        name = max(
            order[:1] + [n for n in order if plays_chords(n) == plays_chords(order[0]) is True],
            key=lambda n: len({e.tick for e in bar[n]}),
        )
        bar[name] = _with_note(bar[name], tick, plan, parts[name], voicings.get(name))
    return bar


def _without(notes: list[BarNote], tick: int, plan: BarPlan, part: Part) -> list[BarNote]:
    """The note before takes the place of those that go. A part's first notes move to its start.

    A broken chord that loses a note plays it with the one before, so that the chord is still heard.
    """
    gone = [note for note in notes if note.tick == tick]
    left = [note for note in notes if note.tick != tick]
    before = max((note.tick for note in left if note.tick < tick), default=None)
    if not gone or (part.percussive and left):
        return left
    if not left:
        return [note._replace(tick=0) for note in gone]
    if before is not None and plays_chords(part.name) and not part.monophonic:
        chord = plan.harmony_at(before)
        heard = {note.pitch % 12 for note in left if plan.harmony_at(note.tick) == chord}
        missing = {*chord.tones} - heard if len(heard) < 3 else set()
        left = sorted(left + [n._replace(tick=before) for n in gone if n.pitch % 12 in missing])
    end = tick + gone[0].ticks
    return [n._replace(ticks=max(n.ticks, end - n.tick)) if n.tick == before else n for n in left]


def _with_note(
    notes: list[BarNote],
    tick: int,
    plan: BarPlan,
    part: Part,
    voicings: Sequence[Sequence[int]] | None,
) -> list[BarNote]:
    """One more note, lightly: on the hi-hat, or another note of the chord."""
    if part.percussive:
        return [*notes, BarNote(tick, CLOSED_HAT, 1, PLAIN_VELOCITY - 1)]
    earlier, later = (
        [n for n in sorted(notes) if n.tick < tick],
        [n for n in sorted(notes) if n.tick > tick],
    )
    around = [note.pitch for note in (*earlier[-1:], *later[:1])] or [
        (part.lowest + part.highest) // 2
    ]
    chord = plan.harmony_at(tick)
    others = [pitch for pitch in _voicing_at(voicings, plan, tick) if pitch not in around]
    pitch = (
        min(others, key=lambda p: abs(p - around[0]))
        if others
        else nearest_tone(around[0], chord.tones)
    )
    if part.monophonic:
        earlier = [note._replace(ticks=min(note.ticks, tick - note.tick)) for note in earlier]
    until = later[0].tick if later else plan.ticks
    return [*earlier, BarNote(tick, pitch, until - tick, PLAIN_VELOCITY - 1), *later]
