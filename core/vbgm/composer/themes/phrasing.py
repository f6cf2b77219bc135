"""A tune as a player phrases it: breaths, pickups, and a close that may be early or late."""

from collections.abc import Sequence
from itertools import pairwise, product

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, ended_at, scale_of, stepped
from vbgm.composer.figures.ensemble import PUSH_TICKS
from vbgm.cue.plan import BarPlan

# E is the third of C major and the fifth of A minor, so both home keys have the same blue note.
_BLUE_GOAL = 4


def phrased(notes: Sequence[BarNote], *, breathes: bool, legato: bool) -> list[BarNote]:
    """A bar of tune as a player shapes it: louder at its top, with a breath at its end."""
    top = max((note.pitch for note in notes), default=0)
    shaped = [
        note._replace(
            ticks=3 if note.ticks == 4 and not legato else note.ticks,
            velocity=PLAIN_VELOCITY + (note.pitch == top and len(notes) > 2),
        )
        for note in notes
    ]
    if breathes and shaped and shaped[-1].ticks >= 6:
        rest = 4 if shaped[-1].ticks >= 10 and not legato else 2
        shaped[-1] = shaped[-1]._replace(ticks=shaped[-1].ticks - rest)
    return shaped


def with_blue_note(notes: Sequence[BarNote], plan: BarPlan) -> list[BarNote]:
    """The bar with its first E that has room reached from the blue note, a sixteenth before."""
    for at, (before, note) in enumerate(pairwise(notes), start=1):
        tones = {*plan.harmony_at(note.tick - 1).tones} & {*plan.harmony_at(note.tick).tones}
        if note.pitch % 12 == _BLUE_GOAL in tones and note.tick - before.tick > 1:
            blue = BarNote(note.tick - 1, note.pitch - 1, 1, PLAIN_VELOCITY - 1)
            return [*ended_at(notes[:at], blue.tick), blue, *notes[at:]]
    return list(notes)


def with_pickup(
    notes: Sequence[BarNote], plan: BarPlan, following: Sequence[BarNote], step_ticks: int
) -> list[BarNote] | None:
    """The bar with a few steps into the next bar's first note. None if there is no room."""
    if not notes or not following or following[0].tick:
        return None
    held, target, chord = notes[-1], following[0].pitch, plan.harmony_at(plan.ticks - 1)
    scale, towards = scale_of(chord), 1 if held.pitch > target + 2 else -1
    # A longer way to go takes more notes.
    most = 1 if step_ticks >= 4 else 2 + (abs(held.pitch - target) > 5)
    for count, side in product(range(most, 0, -1), dict.fromkeys((towards, -1))):
        pitches = [stepped(target, side * n, scale) for n in range(count, 0, -1)]
        start, leap = plan.ticks - count * step_ticks, abs(pitches[0] - held.pitch)
        breathes = start - held.tick > 8
        reach = (9 if breathes else 7) if pitches[0] % 12 in chord.tones else 2
        smooth = all(abs(b - a) <= 2 for a, b in pairwise([*pitches, target]))
        if start - held.tick >= 6 and smooth and 0 < leap <= reach and leap != 6:
            run = [BarNote(start + n * step_ticks, p, step_ticks) for n, p in enumerate(pitches)]
            return [*ended_at(notes, start - 2 * breathes), *run]
    return None


def with_early_close(
    before: Sequence[BarNote], tonic: BarNote, ticks: int
) -> tuple[list[BarNote], list[BarNote]]:
    """A theme's last two bars, with its tonic tied over from the last eighth of the first."""
    early = ticks - PUSH_TICKS
    if before[-1].tick > early - PUSH_TICKS:
        return list(before), [tonic]
    held = PUSH_TICKS + ticks // 2 + PUSH_TICKS
    return [*ended_at(before, early), tonic._replace(tick=early, ticks=held)], []


def with_late_close(
    before: Sequence[BarNote], tonic: BarNote, beat_ticks: int
) -> tuple[list[BarNote], list[BarNote]]:
    """The same bars, with the note above the tonic leaning on it for a beat before it falls."""
    last, late = before[-1], tonic._replace(tick=beat_ticks, ticks=tonic.ticks - beat_ticks)
    if last.pitch - tonic.pitch != 2:
        return list(before), [tonic]
    if last.ticks < beat_ticks:
        return list(before), [last._replace(tick=0, ticks=beat_ticks), late]
    return [*before[:-1], last._replace(ticks=last.ticks + beat_ticks)], [late]
