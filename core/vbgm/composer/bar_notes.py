"""Notes while they are being composed: in the home key, with their lengths in ticks."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.models.tokens.vocabulary import DURATION_TICKS, GridNote, Part, duration_class
from vbgm.music.chords import Chord
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.metre import METRES, TICKS_PER_BEAT

# Each pitch's place in the home scale. A note outside it lies between two.
DEGREES = np.interp(range(128), [p for p in range(128) if p % 12 in MAJOR_SCALE], range(75))


class BarNote(NamedTuple):
    """A note in its bar. A drum's pitch is General MIDI's."""

    tick: int
    pitch: int
    ticks: int = 1
    velocity: int = PLAIN_VELOCITY
    """An index into `VELOCITY_OFFSETS`."""


BarParts = dict[str, list[BarNote]]
"""The notes of each of the model's parts in one bar."""


def from_grid(notes: Iterable[GridNote], part: Part) -> list[BarNote]:
    """One part's notes, from the model's token values."""
    return sorted(
        BarNote(n.tick, n.pitch - part.offset, DURATION_TICKS[n.duration], n.velocity)
        for n in notes
    )


def to_grid(notes: Iterable[BarNote], part: Part, index: int) -> list[GridNote]:
    """The reverse of `from_grid`, with each pitch once on a tick."""
    once = {(note.tick, note.pitch): note for note in notes}.values()
    return [
        GridNote(n.tick, index, n.pitch + part.offset, duration_class(n.ticks), n.velocity)
        for n in once
    ]


def ended_at(notes: Iterable[BarNote], tick: int) -> list[BarNote]:
    """The notes that start before a tick, with none held past it."""
    return [n._replace(ticks=min(n.ticks, tick - n.tick)) for n in notes if n.tick < tick]


def staccato(notes: Iterable[BarNote]) -> list[BarNote]:
    """The notes at half their lengths, and none longer than a beat."""
    return [note._replace(ticks=min((note.ticks + 1) // 2, TICKS_PER_BEAT)) for note in notes]


def tied_over(line: Sequence[BarNote], ticks: Collection[int]) -> list[BarNote]:
    """A line whose notes on these ticks are held in place of the next, if that is on a beat."""
    tied = list(line[:1])
    for note in line[1:]:
        if tied[-1].tick in ticks and note.tick - tied[-1].tick <= 2 and not note.tick % 4:
            tied[-1] = tied[-1]._replace(ticks=note.tick + max(note.ticks, 2) - tied[-1].tick)
        else:
            tied.append(note)
    return tied


def sounding(notes: Iterable[BarNote], start: int, end: int) -> list[int]:
    """The pitches that are heard between two ticks."""
    return [note.pitch for note in notes if note.tick < end and note.tick + note.ticks > start]


def pulse_ticks(metre: str, density: int) -> int:
    """The step of the plainest even grid that a bar of this density fills: 1, 2, or a beat."""
    bar = METRES[metre]
    return next((step for step in (1, 2) if density * step >= 0.85 * bar.ticks), bar.beat_ticks)


def stress(tick: int, metre: str) -> int:
    """A tick's weight in its bar: from 0 for a sixteenth to 4 for the downbeat."""
    bar = METRES[metre]
    return sum(tick % step == 0 for step in (2, bar.beat_ticks, bar.second_chord_tick, bar.ticks))


@cache
def scale_of(chord: Chord) -> frozenset[int]:
    """The home key's pitch classes, with those that a chord alters altered."""
    scale = set(MAJOR_SCALE)
    for tone in set(chord.tones) - scale:
        # A major third and F# or C# are sharps. The other notes outside the key are flats.
        is_sharp = tone in (1, 6, (chord.root + 4) % 12)
        scale.discard((tone - 1 if is_sharp else tone + 1) % 12)
    return frozenset({*scale - chord.ruled_out, *chord.tones})


def stepped(pitch: int, steps: int, classes: frozenset[int] | Sequence[int]) -> int:
    """The pitch that is so many of these pitch classes above another, or below it."""
    direction = 1 if steps > 0 else -1
    for _ in range(abs(steps)):
        pitch += direction
        while pitch % 12 not in classes:
            pitch += direction
    return pitch
