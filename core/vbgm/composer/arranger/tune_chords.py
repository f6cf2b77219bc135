"""Chords for the bars of the user's tune that have none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.composer.arranger.colours import Harmony
from vbgm.composer.arranger.progressions import ChordWriter
from vbgm.composer.settings import Setting
from vbgm.cue.outline import BarSlot
from vbgm.cue.tune import Tune
from vbgm.models.themes.facts import pitch_class_weights
from vbgm.models.themes.network import ThemeModel
from vbgm.music.metre import METRES
from vbgm.music.tempo import PULSES_PER_TICK


def with_tune_harmonised(
    slots: Sequence[BarSlot],
    settings: Sequence[Setting],
    tune: Tune,
    model: ThemeModel,
    rng: np.random.Generator,
) -> list[BarSlot]:
    """The tune has the same chords each time that it is played in one mode."""
    harmonies: dict[bool, list[Harmony]] = {}
    laid = list(slots)
    for bar, slot in enumerate(slots):
        if slot.tune_bars and not (slot.harmony or slot.kept):
            if slot.minor not in harmonies:
                notes = [
                    (
                        n.onset_pulses / PULSES_PER_TICK,
                        n.end_pulses / PULSES_PER_TICK,
                        tune.home_pitch(n.pitch, minor=slot.minor),
                    )
                    for n in tune.notes
                ]
                weights = pitch_class_weights(notes, tune.metre, len(tune.bars))
                harmonies[slot.minor] = ChordWriter(model, settings[bar], rng).under(
                    weights, int(tune.pickup)
                )
            laid[bar] = replace(slot, harmony=harmonies[slot.minor][slot.tune_bars[0]])
        elif bar and laid[bar - 1].tune_bars and _is_short(slot):
            # The tune waits through this bar, and so does its chord.
            laid[bar] = replace(slot, harmony=laid[bar - 1].harmony[-1:] * 2)
    return laid


def _is_short(slot: BarSlot) -> bool:
    """Whether it is a short bar whose chords are still open, and lead to no cadence."""
    settled = slot.harmony or slot.kept or slot.final or slot.leads_to
    return slot.ticks < METRES[slot.metre].ticks and not settled
