"""How alike two bars are."""

from collections.abc import Hashable, Iterable, Set

from vbgm.cue.plan import Closeness
from vbgm.models.tokens.vocabulary import GridNote


def jaccard(first: Set[Hashable], second: Set[Hashable]) -> float:
    """The share of two sets' members that are in both; 0 for two empty sets."""
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def note_set(notes: Iterable[GridNote]) -> set[tuple[int, int, int]]:
    """A bar's (tick, part, pitch) set."""
    return {(note.tick, note.part, note.pitch) for note in notes}


def rhythm_set(notes: Iterable[GridNote]) -> set[tuple[int, int]]:
    """A bar's (tick, part) set."""
    return {(note.tick, note.part) for note in notes}


def closeness_of(first: Set[tuple[int, int]], second: Set[tuple[int, int]]) -> Closeness:
    """How closely one part's bars follow each other, from their (tick, pitch) sets."""
    if first == second:
        return Closeness.EXACT
    rhythm = jaccard({tick for tick, _ in first}, {tick for tick, _ in second})
    half_of_the_notes = jaccard(first, second) >= 0.5
    if rhythm == 1:
        return Closeness.NEARLY if half_of_the_notes else Closeness.SAME_RHYTHM
    if half_of_the_notes:
        return Closeness.VARIED
    return Closeness.LOOSE if rhythm >= 0.5 else Closeness.FREE
