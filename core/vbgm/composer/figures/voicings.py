"""Which notes of a chord a part plays: in its own register, and near those that it played last."""

from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from vbgm.music.chords import Chord

# Below this, two notes closer than a fourth are mud: it is D3.
MUD_PITCH = 50


class Register(NamedTuple):
    """Where a part lies, in the home key."""

    lowest: int
    highest: int
    voices: int
    spread: int
    """The usual distance between two of its notes, in semitones."""
    semitones: int
    """How far it is played from the home key."""


@lru_cache(maxsize=4096)
def voiced(
    chord: Chord, register: Register, ceiling: int, before: tuple[int, ...], *, rooted: bool
) -> tuple[int, ...]:
    """The best voicing under a `ceiling`. Unless a bass has `rooted` it, it needs its root."""
    top = min(register.highest, ceiling)
    floor = min(register.lowest, top - 1 - 4 * register.voices)
    pitches = [pitch for pitch in range(floor, top + 1) if pitch % 12 in chord.tones]
    # The third and any seventh or extension say what the chord is. The fifth says least.
    worth = [3 if rooted and len(chord.tones) > 3 else 7, 10, 4 if len(chord.tones) < 4 else 1.5]
    worth += [9] * len(chord.tones)
    if 7 not in chord.intervals:
        worth[2] = 9
    if chord.quality.endswith("add9"):
        worth[2:4] = 4, 4
    if register.voices == 2:
        # Two voices leave the rest of the chord to another part, and keep well apart.
        worth = [each / 4 for each in worth]

    def cost(notes: tuple[int, ...]) -> float:
        classes = [pitch % 12 for pitch in notes]
        total = sum(w for tone, w in zip(chord.tones, worth, strict=False) if tone not in classes)
        total += 2 * (classes.count(chord.tones[1]) > 1)
        total += 3 * (
            classes[0] in chord.tones[1::2] and notes[0] + register.semitones < MUD_PITCH + 3
        )
        for low, high in pairwise(notes):
            gap = high - low
            total += (
                0.35 * abs(gap - register.spread)
                + 4 * (gap == 1)
                + (1.2 if low + register.semitones > 58 else 3) * (gap == 2)
            )
            total += 12 * (gap < 5 and low + register.semitones <= MUD_PITCH)
        # A semitone is harshest at the top.
        total += 5 * (notes[-1] - 1 in notes)
        total += 6 * sum(high - low < 5 for low, high in zip(notes, notes[2:], strict=False))
        total += 8 * sum(high - low == 13 for low, high in combinations(notes, 2))
        total += 0.25 * (top - notes[-1]) + 0.5 * max(register.lowest - notes[0], 0)
        moved = zip(reversed(notes), reversed(before), strict=False)
        return total + 0.3 * sum(abs(new - old) for new, old in moved)

    voices = min(register.voices + (len(chord.tones) > 4 and register.voices < 4), len(pitches))
    return min(combinations(pitches, voices), key=cost)


def open_fifth(chord: Chord, lowest: int) -> tuple[int, ...]:
    """A guitarist's root, fifth and octave; or an inversion's bass note, root and octave."""
    if chord.bass != chord.root:
        bass = lowest + (chord.bass - lowest) % 12
        return bass, bass + (chord.root - bass) % 12, bass + 12
    root = lowest + (chord.root - lowest) % 12
    fifth = min(chord.tones, key=lambda tone: abs((tone - chord.root) % 12 - 7))
    return root, root + (fifth - root) % 12, root + 12
