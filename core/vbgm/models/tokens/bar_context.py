"""The columns that are settled when a bar opens: those of its plan, and of its given notes."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from vbgm.cue.plan import BarPlan, Closeness
from vbgm.models.tokens.chord_qualities import FOUND_QUALITIES, nearest_found_quality
from vbgm.models.tokens.columns import HORIZON_BARS
from vbgm.models.tokens.echo import OVERLAPS, Groups
from vbgm.models.tokens.vocabulary import (
    MAX_PARTS,
    Conditions,
    Vocabulary,
    likeness_class,
    tempo_class,
)
from vbgm.music.chords import Chord
from vbgm.music.metre import METRES


class ChordColumns(NamedTuple):
    """What a chord has beyond its triad."""

    quality: int
    bass_degree: int
    tones_low: int
    tones_high: int
    """A bit for each of its pitch classes, six to a column."""


@cache
def chord_columns(chord: Chord) -> ChordColumns:
    """Plain triads in root position have a quality and a bass degree of 0."""
    quality = list(FOUND_QUALITIES).index(nearest_found_quality(chord.quality))
    tones = sum(1 << tone for tone in chord.tones)
    degree = (chord.bass - chord.root) % 12
    return ChordColumns(quality * (quality > 1), degree, tones & 63, tones >> 6)


def bars_to_go(plans: Sequence[BarPlan], index: int) -> tuple[int, int]:
    """From a bar to the next section, and to a closing chord. Neither is over `HORIZON_BARS`."""
    ahead = plans[index : index + HORIZON_BARS]
    sections = (bars for bars, later in enumerate(ahead) if bars and later.starts_section)
    closings = (bars for bars, later in enumerate(ahead) if later.final)
    return next(sections, HORIZON_BARS), next(closings, HORIZON_BARS)


class BarContext:
    """What every token of one bar is told. `given` holds the notes that will not be sampled."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        style: Conditions,
        plans: Sequence[BarPlan],
        index: int,
        given: Groups,
    ) -> None:
        plan, following = plans[index], plans[index + 1 : index + 2]
        self.parts = vocabulary.part_mask(plan.parts)
        self.part_plans = {
            part: plan.plan_of(name)
            for part, name in enumerate(vocabulary.part_names)
            if name in plan.parts
        }
        self.closeness = [0] * (MAX_PARTS + 1)
        """By part plus one, as columns count them."""
        for part, each in self.part_plans.items():
            self.closeness[part + 1] = int(each.closeness)
        tune = self.part_plans.get(vocabulary.lead)
        tune_overlap = OVERLAPS[tune.closeness if tune else Closeness.FREE][1]
        follows = any(each.source is not None for each in self.part_plans.values())
        self.columns = (
            vocabulary.genre_value(style.genre),
            tempo_class(style.tempo_bpm),
            int(style.minor),
            plan.ticks,
            *bars_to_go(plans, index),
            self.parts,
            vocabulary.part_mask(following[0].parts) if following else 0,
            likeness_class(None) if index else 0,
            likeness_class(tune_overlap) if follows else 0,
        )
        self.metre = list(METRES).index(plan.metre)
        self.given = given
        self.given_places = sorted(given)
        self.given_parts = sum({1 << part for _, part in given})
        self.feel = (self.metre, style.swing_ticks, self.given_parts)
        self.given_ticks = sum({1 << tick for tick, _ in given})
        self.given_classes = [0] * plan.ticks
        """A bit for each pitch class that the given notes start on each tick."""
        for (tick, part), group in given.items():
            if not vocabulary.parts[part].percussive:
                self.given_classes[tick] |= sum({1 << note.pitch % 12 for note in group})
