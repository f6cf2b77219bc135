"""How alike two bars are."""

from collections.abc import Hashable, Iterable, Set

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
