"""A finished bar on other chords, with its rhythms and the shapes of its figures kept."""

from collections.abc import Sequence
from statistics import fmean

from vbgm.composer.bar_notes import BarNote, ended_at, scale_of, stress
from vbgm.composer.voicing import nearest_tone
from vbgm.cue.parts import role_of
from vbgm.cue.plan import BarPlan
from vbgm.music.chords import Chord
from vbgm.music.metre import METRES


def rechorded(notes: Sequence[BarNote], part: str, old: BarPlan, new: BarPlan) -> list[BarNote]:
    """One pitched part's notes. What is held across a new change of chord is struck again there."""
    half = METRES[new.metre].second_chord_tick
    if role_of(part) != "lead":
        # A chord that came early belonged to the next bar, and the bass gives this one's downbeat.
        notes = [note for note in notes if note.tick + note.ticks <= old.ticks or note.tick < half]
        if role_of(part) == "bass" and notes and notes[0].tick:
            notes = [
                BarNote(0, nearest_tone(notes[0].pitch, [old.harmony[0].bass]), notes[0].tick),
                *notes,
            ]
    first, second = list(ended_at(notes, half)), [note for note in notes if note.tick >= half]
    held = [note for note in notes if note.tick < half < note.tick + note.ticks]
    if len(new.chord_ticks) == 1 or role_of(part) == "lead":
        first = [note for note in notes if note.tick < half]
    elif all(note.tick > half for note in second):
        second = [n._replace(tick=half, ticks=n.tick + n.ticks - half) for n in held] + second
    spans = [(first, 0), (second, half)]
    if len(old.chord_ticks) == len(new.chord_ticks) == 1:
        spans = [(first + second, 0)]
    moved = []
    for own, tick in spans:
        before, after = old.harmony_at(tick), new.harmony_at(tick)
        if own and before != after:
            own = _moved(own, role_of(part), before, after, new.metre)
        moved += own
    return moved


def _moved(notes: list[BarNote], role: str, old: Chord, new: Chord, metre: str) -> list[BarNote]:
    scale = sorted(scale_of(new))
    if role == "lead":
        # The tune moves only where it would sit on a note that the chord lacks.
        allowed = (new.tones if n.ticks > 3 or stress(n.tick, metre) > 2 else scale for n in notes)
        return [
            n._replace(pitch=nearest_tone(n.pitch, tones))
            for n, tones in zip(notes, allowed, strict=True)
        ]
    if role == "bass":
        shift = (new.bass - old.bass + 6) % 12 - 6
        return [
            n._replace(
                pitch=nearest_tone(
                    n.pitch + shift, new.tones if n.pitch % 12 in old.tones else scale
                )
            )
            for n in notes
        ]
    # Each note keeps its rung on the ladder of the chord's notes, and the ladder moves least.
    rungs, ladder = ([p for p in range(-12, 140) if p % 12 in chord.tones] for chord in (old, new))
    places = [rungs.index(nearest_tone(note.pitch, old.tones)) for note in notes]
    middle = fmean(note.pitch for note in notes)
    offset = min(
        range(-min(places), len(ladder) - max(places)),
        key=lambda by: abs(fmean(ladder[at + by] for at in places) - middle),
    )
    return [
        n._replace(
            pitch=ladder[at + offset] if n.pitch % 12 in old.tones else nearest_tone(n.pitch, scale)
        )
        for n, at in zip(notes, places, strict=True)
    ]
