"""A bar's chords: the arranger's choice, among those that suit the bar's place in the cue."""

from collections.abc import Sequence

import numpy as np

from vbgm.composer.arranger.colours import Harmony
from vbgm.composer.arranger.progressions import leads_to
from vbgm.cue.outline import BarSlot
from vbgm.models.arranger.adviser import Adviser
from vbgm.models.arranger.questions import CHORDS, NEW, Arrangement
from vbgm.music.chords import Chord
from vbgm.music.harmony import home_tonic
from vbgm.music.metre import METRES


def choose_harmony(
    arrangement: Arrangement,
    adviser: Adviser,
    slots: Sequence[BarSlot],
    sources: dict[int, int],
    theme: Harmony,
) -> Harmony:
    """The next bar's chords. `theme` has those that it brings back, if it brings any back."""
    index, plans = len(arrangement.plans), arrangement.plans
    slot = slots[index]
    if slot.harmony:
        return slot.harmony
    second_tick = METRES[slot.metre].second_chord_tick
    last_half = int(slot.ticks > second_tick)
    earlier = plans[-1].harmony_at(plans[-1].ticks - 1) if index and plans[-1].parts else None
    arrives = earlier is None or slots[index - 1].leads_to or slots[index - 1].final

    def suits(chord: Chord, before: Sequence[Chord]) -> bool:
        if slot.leads_to and len(before) == last_half:
            return leads_to(chord, slot.leads_to)
        if theme:
            return True
        if arrives and not before:
            return chord.triad == home_tonic(minor=slot.minor) and chord.quality != "dim"
        # Calm music marks a cut with a change of chord.
        previous = before[0] if before else earlier
        marked = second_tick * len(before) in slot.marked_ticks
        return not (marked and previous and chord.root == previous.root)

    def fitting(harmony: Harmony) -> Harmony:
        """As many of its chords, from the first, as suit the bar."""
        halves = range(last_half + 1)
        return harmony[: next((n for n in halves if not suits(harmony[n], harmony[:n])), 2)]

    chords = list(fitting(theme)) if theme else []
    if not theme:
        copies = [answer for answer, bar in sources.items() if fitting(plans[bar].harmony)[1:]]
        answer = adviser.answer(arrangement.harmony_question(), [NEW, *copies])
        chords = list(plans[sources[answer]].harmony) if answer != NEW else []
    while len(chords) <= last_half:
        allowed = np.flatnonzero([suits(chord, chords) for chord in CHORDS]).tolist()
        chord = CHORDS[adviser.answer(arrangement.chord_question(chords), allowed)]
        if chords and (chord.root, chord.quality) == (chords[0].root, chords[0].quality):
            return (chords[0], chords[0])
        degrees = [(tone - chord.root) % 12 for tone in chord.tones]
        degree = adviser.answer(arrangement.bass_question(chords, chord), degrees)
        chords.append(Chord(chord.root, chord.quality, (chord.root + degree) % 12))
    return (chords[0], chords[last_half])
