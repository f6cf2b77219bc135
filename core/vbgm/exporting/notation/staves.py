"""Which staff and voice each note is written in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from vbgm.cue.parts import role_of
from vbgm.cue.score import Track
from vbgm.exporting.notation.drums import FEET, KIT
from vbgm.exporting.notation.grid import Grid, Placed
from vbgm.exporting.notation.values import BEAT
from vbgm.music.notes import Note
from vbgm.styles.sounds import SOUNDS

UPPER, LOWER = 0, 1
# The first ledger line above the bass staff, and above the treble staff.
MIDDLE_C, HIGH_A = 60, 81
# Three ledger lines below the treble staff, and above the bass staff.
LOWEST_TREBLE, HIGHEST_BASS = 53, 67
# A note gets a voice of its own if it is this long, and outlasts the next onset by a beat.
HELD_PULSES = 2 * BEAT
# Of a drum part's notes. A clap on each backbeat of a plain groove is about a seventh.
OWN_STAFF_SHARE = 0.2
# A bar of eighths, which is too little to be worth a staff.
OWN_STAFF_NOTES = 8
# Instruments that are read on two staves, whatever their range.
_KEYBOARDS = ("piano", "organ", "harp")


@dataclass(frozen=True)
class NoteGroup:
    """Notes on one stem."""

    start: int
    end: int
    notes: tuple[Note, ...]
    """As the cue has them."""

    @property
    def pitches(self) -> list[int]:
        """From the lowest."""
        return sorted({note.pitch for note in self.notes})


@dataclass(frozen=True)
class Staff:
    """A clef, such as ``treble8vb``, and an upper and a lower voice, each without overlaps."""

    clef: str
    voices: tuple[list[NoteGroup], list[NoteGroup]]


def staves_of(track: Track, grid: Grid) -> list[Staff]:
    """A part's staff, or its two."""
    notes, role = grid.notes[track.name], role_of(track.name)
    if track.percussive:
        return _drum_staves(notes, grid)
    chords, pitches = _chords(notes), [note.pitch for note in notes] or [MIDDLE_C]
    # Both are read an octave above their sound, unless that puts most notes on ledger lines.
    if track.sound.endswith("bass") and median(pitches) <= MIDDLE_C - 12:
        return [Staff("bass8vb", _voices(chords))]
    if SOUNDS[track.sound].playing == "strummed" and median(pitches) <= HIGH_A - 12:
        return [Staff("treble8vb", _voices(chords))]
    wide = min(pitches) < LOWEST_TREBLE and max(pitches) > HIGHEST_BASS
    keyboard = track.sound.endswith(_KEYBOARDS) and (
        role not in ("lead", "bass") or len(grid.notes) == 1
    )
    if keyboard or (wide and any(len(chord) > 1 for chord in chords)):
        right = [[n for n in chord if n.pitch >= _split(chord)] for chord in chords]
        left = [[n for n in chord if n.pitch < _split(chord)] for chord in chords]
        staves = [Staff("treble", _voices(right)), Staff("bass", _voices(left))]
        _free_shared_keys([voice for staff in staves for voice in staff.voices])
        return staves
    low = median(pitches) < MIDDLE_C and min(pitches) < LOWEST_TREBLE
    return [Staff("bass" if low else "treble", _voices(chords))]


def _chords(notes: Iterable[Placed]) -> list[list[Placed]]:
    return [list(chord) for _, chord in groupby(notes, key=lambda note: note.start)]


def _split(chord: Sequence[Placed]) -> int:
    """The right hand's lowest pitch. A close chord round middle C stays in one hand."""
    top = max(note.pitch for note in chord)
    return min(max(top - 9, LOWEST_TREBLE + 2), MIDDLE_C) if top > MIDDLE_C else MIDDLE_C


def _stroke(notes: Sequence[Placed], end: int) -> NoteGroup:
    return NoteGroup(notes[0].start, end, tuple(placed.note for placed in notes))


def _drum_staves(notes: Sequence[Placed], grid: Grid) -> list[Staff]:
    """Shakers and hand drums that play all the time are another player's, on a second staff."""
    extras = [note for note in notes if note.pitch not in KIT]
    apart = max(OWN_STAFF_SHARE * len(notes), OWN_STAFF_NOTES) < len(extras) < len(notes)
    hands = [n for n in notes if n.pitch not in FEET and (n.pitch in KIT or not apart)]
    feet = [note for note in notes if note.pitch in FEET]
    kit = Staff("percussion", (_drum_voice(hands, grid), _drum_voice(feet, grid)))
    return [kit, Staff("percussion", (_drum_voice(extras, grid), []))] if apart else [kit]


def _drum_voice(notes: Iterable[Placed], grid: Grid) -> list[NoteGroup]:
    """A drum has no length, so it is written up to the next stroke or the next beat."""
    voice: list[NoteGroup] = []
    for chord in _chords(notes):
        onset = chord[0].start
        beat_end = grid.bars.beat_start(onset) + grid.bars.beat_pulses(onset)
        _release(voice, onset)
        voice.append(_stroke(chord, min(beat_end, grid.bars.lines[grid.bars.index(onset) + 1])))
    return voice


def _voices(chords: Sequence[Sequence[Placed]]) -> tuple[list[NoteGroup], list[NoteGroup]]:
    """One voice, but for long notes that are held above or below a moving line."""
    voices: tuple[list[NoteGroup], list[NoteGroup]] = ([], [])
    chords = [chord for chord in chords if chord]
    holder = None
    for index, chord in enumerate(chords):
        onset = chord[0].start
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
                voices[holder].append(_stroke(long, min(note.end for note in long)))
                chord = [note for note in chord if note not in long]
        if chord:
            moving = LOWER if holder == UPPER else UPPER
            voices[moving].append(_stroke(chord, max(note.end for note in chord)))
    return voices


def _held(chord: Sequence[Placed], following: Sequence[Placed]) -> tuple[int | None, list[Placed]]:
    """The notes of a chord that need a voice of their own, and which voice."""
    release = max(note.end for note in chord)
    if following:
        until = max(chord[0].start + HELD_PULSES, following[0].start + BEAT)
        long = [note for note in chord if note.end >= until]
        others = [*(note for note in chord if note not in long), *following]
        if long and (side := _side([note.pitch for note in long], others)) is not None:
            return side, long
        release = min(release, following[0].start)
    # A brief note must not be drawn out to the length of the rest of its chord.
    long = [note for note in chord if note.end > release - HELD_PULSES]
    if len(long) == len(chord):
        return None, []
    return UPPER if max(chord, key=lambda note: note.pitch) in long else LOWER, long


def _free_shared_keys(voices: Sequence[list[NoteGroup]]) -> None:
    """One hand lets go before the other strikes the same key, which would not sound otherwise."""
    places = [(voice, index) for voice in voices for index in range(len(voice))]
    next_struck: dict[int, int] = {}
    for voice, index in sorted(places, key=lambda place: -place[0][place[1]].start):
        stroke = voice[index]
        end = min(next_struck.get(pitch, stroke.end) for pitch in stroke.pitches)
        voice[index] = replace(stroke, end=min(end, stroke.end))
        next_struck |= dict.fromkeys(stroke.pitches, stroke.start)


def _side(pitches: Sequence[int], others: Sequence[Placed]) -> int | None:
    """The voice that keeps `pitches` clear of other notes, if there is one."""
    if min(pitches) > max(note.pitch for note in others):
        return UPPER
    return LOWER if max(pitches) < min(note.pitch for note in others) else None


def _release(voice: list[NoteGroup], pulses: int) -> None:
    if voice and voice[-1].end > pulses:
        voice[-1] = replace(voice[-1], end=pulses)
