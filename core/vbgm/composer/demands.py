"""What a bar must hold, whatever the model would prefer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from vbgm.cue.plan import CUT_WEIGHT, MAJOR_WEIGHT, BarPlan
from vbgm.models.tokens.echo import Groups, Place
from vbgm.models.tokens.vocabulary import MAX_STRENGTH, GridNote, Vocabulary

Kept = Mapping[str, Sequence[GridNote]]
"""The parts of a bar that are not to be composed again, with their notes."""

ANY_STRENGTH = range(1, MAX_STRENGTH + 1)
# Up to this share of its ticks, a bar is calm; with no drums to fill the gaps, up to the second.
CALM_SHARE, DRUMLESS_CALM_SHARE = 6 / 16, 8 / 16


@dataclass(frozen=True)
class Demands:
    """Constraints on one bar."""

    strengths: dict[Place, range]
    """Places that must sound, and how many notes each may have."""
    kept: Groups
    free_parts: int
    """A mask of the parts that the model writes."""


def is_calm(plan: BarPlan) -> bool:
    """A calm bar's harmony is struck as it changes, and held, so that there is no dead air."""
    return plan.density <= plan.ticks * (CALM_SHARE if plan.has("drums") else DRUMLESS_CALM_SHARE)


def demands_for(plan: BarPlan, vocabulary: Vocabulary, kept: Kept) -> Demands:
    """Turn a bar's accents, and the notes to be kept, into places that must sound."""
    free = [
        i for i, name in enumerate(vocabulary.part_names) if name in plan.parts and name not in kept
    ]
    parts = vocabulary.parts
    chordal = [i for i in free if not parts[i].percussive and not parts[i].monophonic]
    strengths: dict[Place, range] = {}
    if plan.final:
        strengths = {(0, i): range(3, 6) if i in chordal else range(1, 3) for i in free}
    elif is_calm(plan):
        # With nobody to play chords, the lowest line holds the harmony.
        lines = [i for i in free if not parts[i].percussive and i != vocabulary.lead]
        holders = chordal[-1:] or lines[:1]
        strengths = {(tick, i): range(2, 5) for tick in plan.chord_ticks for i in holders}

    for accent in plan.accents:
        if not accent.forced:
            continue
        for index in free:
            part = parts[index]
            if part.name == accent.part:
                strengths[accent.tick, index] = range(accent.strength, accent.strength + 1)
            elif accent.weight >= CUT_WEIGHT and part.percussive:
                strengths[accent.tick, index] = range(3 if accent.weight >= MAJOR_WEIGHT else 2, 4)
            elif index != vocabulary.lead and accent.weight >= (
                CUT_WEIGHT if part.monophonic else MAJOR_WEIGHT
            ):
                strengths.setdefault((accent.tick, index), ANY_STRENGTH)

    notes = sorted(note for notes in kept.values() for note in notes)
    groups = {place: tuple(group) for place, group in groupby(notes, lambda n: (n.tick, n.part))}
    strengths |= {place: range(len(group), len(group) + 1) for place, group in groups.items()}
    return Demands(strengths, groups, sum(1 << index for index in free))
