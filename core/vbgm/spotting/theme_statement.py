"""A place for the first phrase of a taken theme, so that every cue of a series states it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile

from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import casting, role_of
from vbgm.cue.sheet import ScenePlan
from vbgm.cue.taken_theme import TakenTheme
from vbgm.music.chords import Chord
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import METRES
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.spotting.tempo.bends import PHRASE_BARS

# What a place costs: for each bar of the phrase that it lacks, that is cut short, that is in other
# clothes, that is talked over or an introduction, and that the form gave another theme.
_MISSING_COST, _SHORT_COST, _OTHER_CLOTHES_COST, _TALK_COST, _OTHER_THEME_COST = 20, 12, 5, 2, 0.5
# And for starting in the middle of a phrase, or of a section, and for each bar that it waits.
_MID_PHRASE_COST, _MID_SECTION_COST, _LATE_COST = 3, 1, 0.02


def with_theme_stated(
    slots: Sequence[BarSlot], scenes: Sequence[ScenePlan], theme: TakenTheme, lead: str
) -> list[BarSlot]:
    """The slots with the phrase in its best place. It plays under speech if it must."""
    phrase = list(takewhile(lambda at: at < PHRASE_BARS and (0, at) in theme.indices, count()))

    def room(start: int) -> list[int]:
        def is_free(place: int) -> bool:
            if start + place == len(slots):
                return False
            slot = slots[start + place]
            scene, tonic = scenes[slot.scene], Chord.of_triad(home_tonic(minor=slot.minor))
            plays = slot.roles and lead in casting(scene.instruments) and not scene.tuneless
            # A phrase can close after its first bar, its motif or its end, but not half-way back.
            turns = slot.leads_to and (slot.leads_to != tonic or place == 2)
            return bool(plays and not (slot.final or turns))

        return list(takewhile(is_free, phrase))

    def cost(start: int) -> float:
        places, first = room(start), slots[start]
        total = _MISSING_COST * (len(phrase) - len(places)) + _LATE_COST * start
        total += _MID_PHRASE_COST * bool(first.theme_bar) + _MID_SECTION_COST * (
            not first.starts_section
        )
        for slot in slots[start : start + len(places)]:
            own = (slot.genre, scenes[slot.scene].mood, slot.minor, slot.metre) == theme.clothes
            total += _SHORT_COST * (slot.ticks < METRES[slot.metre].ticks)
            total += _TALK_COST * (lead not in slot.roles or slot.opening)
            total += _OTHER_CLOTHES_COST * (not own) + _OTHER_THEME_COST * bool(slot.theme)
        return total

    laid, start = list(slots), min(range(len(slots)), key=cost)
    for place in room(start):
        slot, index = slots[start + place], theme.indices[0, place]
        laid[start + place] = replace(
            slot,
            roles=tuple(dict.fromkeys([*slot.roles, lead])),
            required=tuple(dict.fromkeys([*slot.required, lead])),
            harmony=slot.harmony or _chords(theme, index, slot, whole=place + 1 == PHRASE_BARS),
            theme=0,
            theme_bar=place,
            starts_section=not place,
            opening=False,
        )
    return laid


def _chords(theme: TakenTheme, index: int, slot: BarSlot, *, whole: bool) -> tuple[Chord, ...]:
    """A bar's own. Before the tonic, its second is the dominant or subdominant that suits the tune.

    The last bar of the `whole` phrase keeps its own chord sooner than change a note of the tune.
    """
    first, second = theme.chords(index, minor=slot.minor)
    if slot.ticks <= METRES[slot.metre].second_chord_tick:
        return first, first
    closing = [Chord.parse(s) for s in ("E G Dm Em" if theme.key.minor else "G F").split()]
    own = theme.bars[index].harmony[1]
    if not slot.leads_to or own.root in [chord.root for chord in closing]:
        return first, second
    half = METRES[theme.metre].second_chord_tick * PULSES_PER_TICK
    late = [n for n in theme.bars[index].notes if role_of(n.role or "") == "lead"]
    late = [note for note in late if note.end_pulses > half]

    def misfit(chord: Chord) -> int:
        return sum(note.duration_pulses for note in late if note.pitch % 12 not in chord.tones)

    best = min(closing, key=misfit)
    if whole and misfit(best) > misfit(own):
        return first, second
    return first, best if slot.minor == theme.key.minor else best.in_other_mode(to_minor=slot.minor)
