"""Which staff and voice each note is written in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from vbgm.cue.score import Track
from vbgm.export.notation.drums import FEET
from vbgm.export.notation.grid import Grid
from vbgm.export.notation.values import BEAT
from vbgm.music.notes import Note

UPPER, LOWER = 0, 1
MIDDLE_C = 60
# Three ledger lines below the treble staff, and above the bass staff.
LOWEST_TREBLE, HIGHEST_BASS = 53, 67
# A note gets a voice of its own if it is this long, and outlasts the next onset by a beat.
HELD_PULSES = 2 * BEAT
# Both are read an octave above their sound.
_OWN_CLEFS = {"guitar": "treble8vb", "bass": "bass8vb"}


@dataclass(frozen=True)
class Stroke:
    """Notes on one stem."""

    start: int
    end: int
    pitches: tuple[int, ...]


@dataclass(frozen=True)
class Staff:
    """A clef, by music21's name for it, and an upper and a lower voice, each without overlaps."""

    clef: str
    voices: tuple[list[Stroke], list[Stroke]]


def staves_of(track: Track, grid: Grid) -> list[Staff]:
    """A part's staff, or its two. The track's notes are already on written places."""
    if track.percussive:
        hands = _drum_voice((n for n in track.notes if n.pitch not in FEET), grid)
        feet = _drum_voice((n for n in track.notes if n.pitch in FEET), grid)
        return [Staff("percussion", (hands, feet))]
    chords, pitches = _chords(track.notes), [note.pitch for note in track.notes] or [MIDDLE_C]
    if track.name in _OWN_CLEFS:
        return [Staff(_OWN_CLEFS[track.name], _voices(chords))]
    wide = min(pitches) < LOWEST_TREBLE and max(pitches) > HIGHEST_BASS
    if track.name == "piano" or (wide and any(len(chord) > 1 for chord in chords)):
        right = [[n for n in chord if n.pitch >= _split(chord)] for chord in chords]
        left = [[n for n in chord if n.pitch < _split(chord)] for chord in chords]
        staves = [Staff("treble", _voices(right)), Staff("bass", _voices(left))]
        _free_shared_keys([voice for staff in staves for voice in staff.voices])
        return staves
    low = median(pitches) < MIDDLE_C and min(pitches) < LOWEST_TREBLE
    return [Staff("bass" if low else "treble", _voices(chords))]


def _chords(notes: Iterable[Note]) -> list[list[Note]]:
    return [list(chord) for _, chord in groupby(notes, key=lambda note: note.onset_pulses)]


def _split(chord: Sequence[Note]) -> int:
    """The right hand's lowest pitch. A close chord round middle C stays in one hand."""
    top = max(note.pitch for note in chord)
    return min(max(top - 9, LOWEST_TREBLE + 2), MIDDLE_C) if top > MIDDLE_C else MIDDLE_C


def _stroke(notes: Sequence[Note], end: int) -> Stroke:
    return Stroke(notes[0].onset_pulses, end, tuple(sorted({note.pitch for note in notes})))


def _drum_voice(notes: Iterable[Note], grid: Grid) -> list[Stroke]:
    """A drum has no length, so it is written up to the next stroke or the next beat."""
    voice: list[Stroke] = []
    for chord in _chords(notes):
        onset = chord[0].onset_pulses
        bar = grid.bar_at(onset)
        start, end = grid.bars.bar_pulses[bar : bar + 2]
        _release(voice, onset)
        voice.append(_stroke(chord, min(onset - (onset - start) % BEAT + BEAT, end)))
    return voice


def _voices(chords: Sequence[Sequence[Note]]) -> tuple[list[Stroke], list[Stroke]]:
    """One voice, but for long notes that are held above or below a moving line."""
    voices: tuple[list[Stroke], list[Stroke]] = ([], [])
    chords = [chord for chord in chords if chord]
    holder = None
    for index, chord in enumerate(chords):
        onset = chord[0].onset_pulses
        if holder is not None:
            held = voices[holder][-1]
            if held.end <= onset or _side(held.pitches, chord) != holder:
                holder = None
        for side in (UPPER, LOWER):
            if side != holder:
                _release(voices[side], onset)
        if holder is None:
            following = chords[index + 1] if index + 1 < len(chords) else []
            holder, long = _held(chord, following)
            if holder is not None:
                voices[holder].append(_stroke(long, min(note.end_pulses for note in long)))
                chord = [note for note in chord if note not in long]
        if chord:
            moving = LOWER if holder == UPPER else UPPER
            voices[moving].append(_stroke(chord, max(note.end_pulses for note in chord)))
    return voices


def _held(chord: Sequence[Note], following: Sequence[Note]) -> tuple[int | None, list[Note]]:
    """The notes of a chord that need a voice of their own, and which voice."""
    release = max(note.end_pulses for note in chord)
    if following:
        until = max(chord[0].onset_pulses + HELD_PULSES, following[0].onset_pulses + BEAT)
        long = [note for note in chord if note.end_pulses >= until]
        others = [*(note for note in chord if note not in long), *following]
        if long and (side := _side([note.pitch for note in long], others)) is not None:
            return side, long
        release = min(release, following[0].onset_pulses)
    # A brief note must not be drawn out to the length of the rest of its chord.
    long = [note for note in chord if note.end_pulses > release - HELD_PULSES]
    if len(long) == len(chord):
        return None, []
    return UPPER if max(chord, key=lambda note: note.pitch) in long else LOWER, long


def _free_shared_keys(voices: Sequence[list[Stroke]]) -> None:
    """One hand lets go before the other strikes the same key, which would not sound otherwise."""
    places = [(voice, index) for voice in voices for index in range(len(voice))]
    next_struck: dict[int, int] = {}
    for voice, index in sorted(places, key=lambda place: -place[0][place[1]].start):
        stroke = voice[index]
        end = min(next_struck.get(pitch, stroke.end) for pitch in stroke.pitches)
        voice[index] = replace(stroke, end=min(end, stroke.end))
        next_struck |= dict.fromkeys(stroke.pitches, stroke.start)


def _side(pitches: Sequence[int], others: Sequence[Note]) -> int | None:
    """The voice that keeps `pitches` clear of other notes, if there is one."""
    if min(pitches) > max(note.pitch for note in others):
        return UPPER
    return LOWER if max(pitches) < min(note.pitch for note in others) else None


def _release(voice: list[Stroke], pulses: int) -> None:
    if voice and voice[-1].end > pulses:
        voice[-1] = replace(voice[-1], end=pulses)
