"""A finished score, back on the model's grid."""

from collections.abc import Sequence
from statistics import median

from vbgm.cue.score import Track
from vbgm.models.tokens.vocabulary import (
    HIGHEST_DRUM,
    LOWEST_DRUM,
    MAX_STRENGTH,
    GridNote,
    Vocabulary,
    duration_class,
    velocity_class,
)
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK, TempoMap


def notes_by_bar(track: Track, tempo_map: TempoMap) -> list[list[Note]]:
    """A track's notes, by the played bar that each starts in."""
    bars: list[list[Note]] = [[] for _ in tempo_map.played_pulses[1:]]
    for note in track.notes:
        bars[tempo_map.nearest_place(note.onset_pulses)[0]].append(note)
    return bars


def grid_notes(
    notes: Sequence[Note], name: str, vocabulary: Vocabulary, tempo_map: TempoMap, semitones: int
) -> list[GridNote]:
    """One part's notes of one bar as token values. `semitones` is how far they are from home."""
    index = vocabulary.part_names.index(name)
    part = vocabulary.parts[index]
    usual = median(note.velocity for note in notes) if notes else 0
    by_tick: dict[int, dict[int, GridNote]] = {}
    for note in notes:
        _, tick = tempo_map.nearest_place(note.onset_pulses)
        if part.percussive:
            pitch = min(max(note.pitch, LOWEST_DRUM), HIGHEST_DRUM) + part.offset
        else:
            pitch = min(max(note.pitch - semitones, 0), 127)
        duration = duration_class(round(note.duration_pulses / PULSES_PER_TICK))
        velocity = velocity_class(note.velocity - usual)
        by_tick.setdefault(tick, {})[pitch] = GridNote(tick, index, pitch, duration, velocity)
    return sorted(
        note for group in by_tick.values() for note in sorted(group.values())[:MAX_STRENGTH]
    )
