"""Accompaniment moved onto the user's chords, which the model by itself follows only loosely."""

from collections.abc import Sequence
from itertools import groupby

from vbgm.cue.parts import plays_chords, role_of
from vbgm.cue.plan import BarPlan
from vbgm.models.tokens.vocabulary import DURATION_TICKS, GridNote, Vocabulary
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE, folded
from vbgm.music.metre import TICKS_PER_BEAT


def nearest_tone(pitch: int, tones: Sequence[int]) -> int:
    """The pitch nearest to `pitch` whose pitch class is one of `tones`."""
    return min(
        (pitch + (tone - pitch + 6) % 12 - 6 for tone in tones), key=lambda p: abs(p - pitch)
    )


def on_its_chords(
    notes: Sequence[GridNote], plan: BarPlan, vocabulary: Vocabulary
) -> list[GridNote]:
    """The bar with its bass notes under each change, and its chords in the chords' own notes."""
    voiced: list[GridNote] = []
    rooted: set[Chord] = set()
    for (tick, index), together in groupby(sorted(notes), key=lambda n: (n.tick, n.part)):
        group, part, chord = list(together), vocabulary.parts[index], plan.harmony_at(tick)
        pitches = [note.pitch for note in group]
        role = role_of(part.name)
        if role == "bass" and (chord not in rooted or pitches[0] % 12 == chord.root):
            pitches[0] = nearest_tone(pitches[0], [chord.bass])
            rooted.add(chord)
        elif not part.percussive and not (role == "lead" and plan.tune_bars):
            brief = tick % TICKS_PER_BEAT and DURATION_TICKS[group[0].duration] <= 2
            passing = role == "lead" or (len(group) == 1 and brief)
            pitches = _voiced(pitches, chord, passing=bool(passing))
        in_range = [folded(p, part.lowest, part.highest) for p in pitches]
        by_pitch = dict(zip(pitches if part.percussive else in_range, group, strict=True))
        voiced += [note._replace(pitch=pitch) for pitch, note in sorted(by_pitch.items())]
    chordal = {index for index, name in enumerate(vocabulary.part_names) if plays_chords(name)}
    # Broken chords and pairs of notes spell their chord between them.
    for chord in set(plan.harmony):
        own = [
            at
            for at, note in enumerate(voiced)
            if note.part in chordal and plan.harmony_at(note.tick) == chord
        ]
        for at, pitch in zip(own, _coloured([voiced[at].pitch for at in own], chord), strict=True):
            part = vocabulary.parts[voiced[at].part]
            if part.lowest <= pitch <= part.highest:
                voiced[at] = voiced[at]._replace(pitch=pitch)
    return sorted(voiced)


def _voiced(pitches: list[int], chord: Chord, *, passing: bool) -> list[int]:
    """A `passing` note may be any of the key's that the chord has not altered."""
    altered = {(t + step) % 12 for t in chord.tones if t not in MAJOR_SCALE for step in (-1, 1)}
    allowed = {*chord.tones, *(set(MAJOR_SCALE) - altered if passing else ())}
    pitches = [p if p % 12 in allowed else nearest_tone(p, chord.tones) for p in pitches]
    return _coloured(pitches, chord)


def _coloured(pitches: list[int], chord: Chord) -> list[int]:
    """A missing third, suspension or seventh takes the place of a doubled note, or of the root."""
    pitches = [*pitches]
    for colour in (chord.tones[1], *chord.tones[3:4]) if len(pitches) > 2 else ():
        classes = [pitch % 12 for pitch in pitches]
        spare = [at for at, each in enumerate(classes) if classes.count(each) > 1]
        spare = spare or [at for at, each in enumerate(classes) if each == chord.root]
        if colour not in classes and spare:
            pitches[spare[-1]] = nearest_tone(pitches[spare[-1]], [colour])
    return pitches
