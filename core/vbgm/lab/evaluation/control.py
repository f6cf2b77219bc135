"""How exactly the notes do what the picture asks (section 5.6 of the CMT paper)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.cue.score import Cue
from vbgm.lab.evaluation.pieces import cue_piece
from vbgm.models.tokens.stream import density_of
from vbgm.models.tokens.vocabulary import Vocabulary

PHRASE_BARS = 4


@dataclass(frozen=True)
class ControlErrors:
    """Root-mean-square distances from what was asked, each over its mean in the music."""

    density: float
    strength: float
    """Over every accent of the sheet, whether or not the control degree forced it."""
    time: float
    """From the last note's end to the picture's, over the picture's length."""


def control_errors(cues: Sequence[Cue], vocabulary: Vocabulary) -> ControlErrors:
    """The errors, pooled over cues."""
    densities, density_misses, strengths, strength_misses, time_misses = [], [], [], [], []
    for cue in cues:
        for plan, bar in zip(cue.sheet.bars, cue_piece(cue, vocabulary).bars, strict=True):
            groups = Counter((note.tick, vocabulary.part_names[note.part]) for note in bar)
            densities.append(density_of(bar))
            density_misses.append(density_of(bar) - plan.density)
            strengths += list(groups.values())
            strength_misses += [groups[a.tick, a.part] - a.strength for a in plan.accents]
        last = max(note.end_pulses for track in cue.score.tracks for note in track.notes)
        time_misses.append(1 - cue.sheet.tempo_map.seconds_at(last) / cue.rhythm.duration_seconds)
    return ControlErrors(
        density=_root_mean_square(density_misses) / float(np.mean(densities)),
        strength=_root_mean_square(strength_misses) / float(np.mean(strengths)),
        time=_root_mean_square(time_misses),
    )


def phrase_motions_and_densities(cue: Cue, vocabulary: Vocabulary) -> list[tuple[float, float]]:
    """Motion speed and mean density for each four bars, whatever the cue's own form."""
    bars, seconds = cue_piece(cue, vocabulary).bars, cue.sheet.tempo_map.played_seconds
    return [
        (
            cue.rhythm.mean_motion(seconds[start], seconds[start + PHRASE_BARS]),
            float(np.mean([density_of(bar) for bar in bars[start : start + PHRASE_BARS]])),
        )
        for start in range(0, len(bars) - PHRASE_BARS, PHRASE_BARS)
    ]


def _root_mean_square(values: Sequence[float]) -> float:
    return float(np.sqrt(np.mean(np.square(values or [0]))))
