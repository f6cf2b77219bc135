"""Accompaniment moved onto the user's chords, which the model by itself follows only loosely."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from vbgm.cue.parts import gives_harmony, plays_chords, role_of
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    VELOCITY_OFFSETS,
    GridNote,
    Vocabulary,
    duration_class,
)
from vbgm.music.chords import NO_CHORD, Chord
from vbgm.music.harmony import MAJOR_SCALE, folded
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

# The most notes of a chord that must sound besides its root and fifth: as many as a hand has.
MAX_COLOURS = 5
# A chord that is added where the part had none is voiced round this pitch, middle C.
MIDDLE_PITCH = 60


def nearest_tone(pitch: int, tones: Sequence[int]) -> int:
    """The pitch nearest to `pitch` whose pitch class is one of `tones`."""
    return min(
        (pitch + (tone - pitch + 6) % 12 - 6 for tone in tones), key=lambda p: abs(p - pitch)
    )


def on_its_chords(
    notes: Sequence[GridNote], plan: BarPlan, vocabulary: Vocabulary
) -> list[GridNote]:
    """The bar with its bass notes under each change, and its chords in the chords' own notes.

    Every note that a symbol names sounds, if a part that can play chords is in the bar.
    """
    voiced: list[GridNote] = []
    rooted: set[Chord] = set()
    for (tick, index), together in groupby(sorted(notes), key=lambda n: (n.tick, n.part)):
        group, part, chord = list(together), vocabulary.parts[index], plan.harmony_at(tick)
        pitches = [note.pitch for note in group]
        role = role_of(part.name)
        if chord == NO_CHORD and gives_harmony(part.name):
            continue
        if role == "bass" and (chord not in rooted or pitches[0] % 12 == chord.root):
            pitches[0] = nearest_tone(pitches[0], [chord.bass])
            rooted.add(chord)
        elif not part.percussive and not (role == "lead" and plan.tune_bars):
            # A bass may walk through a weak beat, but the other parts only between beats.
            unit = TICKS_PER_BEAT * (2 if role == "bass" else 1)
            brief = tick % unit and DURATION_TICKS[group[0].duration] <= unit // 2
            passing = role == "lead" or (len(group) == 1 and brief)
            pitches = _voiced(pitches, chord, passing=bool(passing))
        in_range = [folded(p, part.lowest, part.highest) for p in pitches]
        by_pitch = dict(zip(pitches if part.percussive else in_range, group, strict=True))
        voiced += [note._replace(pitch=pitch) for pitch, note in sorted(by_pitch.items())]
    for start, end in pairwise((*plan.chord_ticks, plan.ticks)):
        if plan.harmony_at(start) != NO_CHORD:
            voiced = _spelled_out(voiced, range(start, end), plan, vocabulary)
    return sorted(set(voiced))


def clear_of_no_chords(notes: Sequence[Note], role: str, bar: int, sheet: CueSheet) -> list[Note]:
    """A bar's played notes, without any harmony that is struck under N.C. or held into it."""
    spans = [
        (sheet.tempo_map.place_pulses(at, start), sheet.tempo_map.place_pulses(at, end))
        for at, plan in enumerate(sheet.bars[bar : bar + 3], start=bar)
        for start, end in pairwise((*plan.chord_ticks, plan.ticks))
        if plan.harmony_at(start) == NO_CHORD and gives_harmony(role)
    ]
    cleared = []
    for note in notes:
        # A player may be a little early, so a note belongs to the nearest tick.
        struck = note.onset_pulses + PULSES_PER_TICK // 2
        stop = next((start for start, end in spans if struck < end), note.end_pulses)
        if stop >= note.end_pulses:
            cleared.append(note)
        elif stop > struck:
            cleared.append(replace(note, duration_pulses=stop - note.onset_pulses))
    return cleared


def _voiced(pitches: list[int], chord: Chord, *, passing: bool) -> list[int]:
    """A `passing` note may be any of the key's that the chord has not altered."""
    altered = {(t + step) % 12 for t in chord.tones if t not in MAJOR_SCALE for step in (-1, 1)}
    free = set(MAJOR_SCALE) - altered - (set() if chord == NO_CHORD else chord.ruled_out)
    allowed = {*chord.tones, *(free if passing else ())}
    pitches = [p if p % 12 in allowed else nearest_tone(p, chord.tones) for p in pitches]
    return _coloured(pitches, chord) if len(pitches) > 2 else pitches


def _colours(chord: Chord) -> list[int]:
    """The pitch classes that tell a chord from others on its root."""
    own = zip(chord.degrees, chord.tones, strict=False)
    colours = [tone for degree, tone in own if degree not in ("1", "5")]
    return colours[:MAX_COLOURS] or [*chord.tones[1:2]]


def _coloured(pitches: list[int], chord: Chord) -> list[int]:
    """A missing colour takes the place of a doubled note, the root or, if need be, the fifth."""
    pitches, colours = [*pitches], _colours(chord)
    for colour in colours:
        classes = [pitch % 12 for pitch in pitches]
        spare = [at for at, each in enumerate(classes) if classes.count(each) > 1]
        spare = spare or [at for at, each in enumerate(classes) if each == chord.root]
        spare = spare or [at for at, each in enumerate(classes) if each not in colours]
        if colour not in classes and spare:
            # High notes are moved, since an extension is muddy in the bass.
            highest = max(spare, key=pitches.__getitem__)
            pitches[highest] = nearest_tone(pitches[highest], [colour])
    return pitches


def _spelled_out(
    notes: list[GridNote], ticks: range, plan: BarPlan, vocabulary: Vocabulary
) -> list[GridNote]:
    """The notes, with every colour of the chord that lasts for `ticks`."""
    chord, parts = plan.harmony_at(ticks.start), vocabulary.parts
    own = [n for n in notes if plays_chords(parts[n.part].name) and n.tick in ticks]
    others = [n for n in notes if n not in own]
    if len(own) > 2:
        # Broken chords and pairs of notes spell their chord between them.
        own = [
            note._replace(pitch=folded(pitch, parts[note.part].lowest, parts[note.part].highest))
            for note, pitch in zip(own, _coloured([n.pitch for n in own], chord), strict=True)
        ]
    players = [
        index
        for index, part in enumerate(parts)
        if part.name in plan.parts and plays_chords(part.name) and not part.monophonic
    ]
    missing = [each for each in _colours(chord) if all(n.pitch % 12 != each for n in own)]
    if not (missing and players):
        return others + own
    # What is still missing joins the first notes that are struck, or is struck with the change.
    length, plain = duration_class(len(ticks)), VELOCITY_OFFSETS.index(0)
    fresh = GridNote(ticks.start, players[0], MIDDLE_PITCH, length, plain)
    first = min(
        (n for n in own if n.part in players), key=lambda n: (n.tick, -n.pitch), default=fresh
    )
    part, pitch = parts[first.part], max(first.pitch, MIDDLE_PITCH)
    added = (folded(nearest_tone(pitch, [each]), part.lowest, part.highest) for each in missing)
    return others + own + [first._replace(pitch=each) for each in added]
