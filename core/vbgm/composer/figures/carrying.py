"""Carrying a figure through a bar's chords, with a voicing for each."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, ended_at, scale_of, sounding, stepped
from vbgm.composer.figures.chords import Figure
from vbgm.cue.plan import BarPlan
from vbgm.music.metre import METRES

Voicings = Sequence[Sequence[int]]


def _spans(plan: BarPlan, voicings: Voicings) -> Iterator[tuple[int, int, Sequence[int]]]:
    for (start, end), voicing in zip(
        pairwise([*plan.chord_ticks, plan.ticks]), voicings, strict=True
    ):
        yield start, end, voicing


def _until_next(notes: Figure, end: int) -> Iterator[tuple[BarNote, int]]:
    ticks = [*(note.tick for note in notes), end]
    return zip(notes, (b - a for a, b in pairwise(ticks)), strict=True)


def held(plan: BarPlan, voicings: Voicings) -> list[BarNote]:
    """Each chord for as long as it lasts. Notes that do for both chords are not played again."""
    if voicings[0] == voicings[-1]:
        return [BarNote(0, pitch, plan.ticks) for pitch in voicings[0]]
    return [
        BarNote(start, p, end - start) for start, end, own in _spans(plan, voicings) for p in own
    ]


def broken(figure: Figure, plan: BarPlan, voicings: Voicings) -> list[BarNote]:
    """A note at a time. A second chord is spelled as the first was."""
    notes = []
    for start, end, voicing in _spans(plan, voicings):
        own = [figure[0]._replace(tick=start), *(n for n in figure if start < n.tick < end)]
        for at, (note, span) in enumerate(_until_next(own, end)):
            pitches = [voicing[min(figure[at].pitch, len(voicing) - 1)]]
            # Where there are too few notes to spell the chord, the first is all of it.
            if len(own) < 3 and not at:
                pitches = list(voicing[:3])
            notes += [BarNote(note.tick, pitch, span, note.velocity) for pitch in pitches]
    return notes


def with_leaning_note(
    notes: Sequence[BarNote], plan: BarPlan, tune: Sequence[BarNote]
) -> list[BarNote]:
    """A broken chord that reaches its third, the last time, from the step below."""
    for at in range(len(notes) - 1, 1, -1):
        before, note, third = notes[at - 2 : at + 1]
        chord = plan.harmony_at(note.tick)
        if third.pitch % 12 != chord.tones[1] or "sus" in chord.quality:
            continue
        second = third.pitch - (third.pitch - chord.root - 2) % 12
        heard = sounding(tune, note.tick, third.tick)
        free = before.tick < note.tick < third.tick and note.tick not in plan.chord_ticks
        free = free and plan.harmony_at(third.tick) == chord and 0 < abs(second - before.pitch) < 8
        clear = all((pitch - second) % 12 not in (1, 6, 11) for pitch in heard)
        if free and clear and second % 12 in scale_of(chord):
            return [*notes[: at - 1], note._replace(pitch=second), *notes[at:]]
    return list(notes)


def come_to_rest(notes: Sequence[BarNote], plan: BarPlan) -> list[BarNote]:
    """A broken chord that breathes with the tune, on the last beat of a phrase."""
    early = ended_at(notes, plan.ticks - METRES[plan.metre].beat_ticks + 1)
    return [*early[:-1], *(n._replace(ticks=plan.ticks - n.tick) for n in early[-1:])]


def struck(figure: Figure, plan: BarPlan, voicings: Voicings, *, legato: bool) -> list[BarNote]:
    """Whole chords, in the figure's rhythm."""
    # Between the notes of a bass, a figure that starts late starts late on each chord.
    notes, late_ticks = [], min(figure[0].tick, 4) * plan.has("bass")
    for start, end, voicing in _spans(plan, voicings):
        own = [note for note in figure if start <= note.tick < end]
        if end < plan.ticks and end not in [note.tick for note in figure]:
            # A chord that is struck just before a change would trip over it.
            own = [note for note in own if note.tick < end - 2]
        if not own or own[0].tick > start + late_ticks:
            own.insert(0, figure[0]._replace(tick=start))
        for note, span in _until_next(own, end):
            ticks = span if legato else min(max(note.ticks, span // 2, 2), span)
            # In a busy rhythm, a short stroke off the beat catches only the top of the chord.
            light = len(figure) > 4 and span <= 2 and note.tick % 4
            pitches = voicing[1:] if light and len({p % 12 for p in voicing}) > 2 else voicing
            notes += [BarNote(note.tick, pitch, ticks, note.velocity) for pitch in pitches]
    return notes


def with_moving_top(
    notes: Sequence[BarNote], figure: Figure, plan: BarPlan, tune: Sequence[BarNote]
) -> list[BarNote]:
    """Struck chords whose top note steps aside where the figure's is not the one it began with."""
    moving = {note.tick for note in figure if note.pitch != figure[0].pitch} - {*plan.chord_ticks}
    moved = []
    for tick, together in groupby(sorted(notes), key=lambda note: note.tick):
        *under, top = together
        chord, above = plan.harmony_at(tick), sounding(tune, tick, tick + top.ticks)
        # The seventh says what the chord is, and so does a third from outside the key.
        free = under and tick in moving and top.pitch % 12 not in chord.tones[3:4]
        for pitch in (stepped(top.pitch, way, scale_of(chord)) for way in (1, -1) if free):
            rubs = any((pitch - tone) % 12 in (1, 11) for tone in chord.tones)
            rubs = rubs or any(p - pitch < 3 or (p - pitch) % 12 in (1, 11) for p in above)
            if not rubs and pitch > under[-1].pitch + 1 and chord.quality != "7":
                top = top._replace(pitch=pitch)
                break
        moved += [*under, top]
    return moved


def rocking(notes: Sequence[BarNote], plan: BarPlan) -> list[BarNote]:
    """Struck chords with their own lower notes between them, each leading to the next."""
    chords = [list(group) for _, group in groupby(sorted(notes), key=lambda note: note.tick)]
    between = []
    for chord, until in zip(
        chords, [*(each[0].tick for each in chords[1:]), plan.ticks], strict=True
    ):
        ticks = range(until - 2, chord[0].tick + 1, -2)[:2][::-1]
        ticks = ticks[-1:] if until - chord[0].tick < 8 else ticks
        between += [
            BarNote(tick, note.pitch, 2, PLAIN_VELOCITY - 1)
            for tick, note in zip(ticks, chord, strict=False)
        ]
    return sorted([*notes, *between])


def riff(
    bass: Sequence[BarNote], accents: Collection[int], plan: BarPlan, voicings: Voicings
) -> list[BarNote]:
    """A guitar's ringing chord on each accent, a damped string between, and the bass's turns."""
    notes, turns = [], {note.tick: note.pitch for note in bass}
    for start, end, voicing in _spans(plan, voicings):
        root, ringing = plan.harmony_at(start).bass, start
        for tick in sorted({*range(start, end, 2), *accents} & {*range(start, end)}):
            pitch = turns.get(tick, root)
            if tick in accents:
                ringing = min(at for at in (*accents, tick + 4 - tick % 2, end) if at > tick)
                notes += [BarNote(tick, p, ringing - tick, PLAIN_VELOCITY + 1) for p in voicing]
            elif pitch % 12 != root and tick >= max(ringing, end - 2):
                notes.append(BarNote(tick, voicing[0] + (pitch - voicing[0] + 3) % 12 - 3, 2))
            elif tick >= ringing:
                notes.append(BarNote(tick, voicing[0], 1, PLAIN_VELOCITY - 1))
    return notes
