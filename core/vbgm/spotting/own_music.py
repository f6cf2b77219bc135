"""The user's own chords and tune, laid into the bars."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import casting, plays_chords
from vbgm.cue.sheet import ScenePlan
from vbgm.cue.tune import Tune
from vbgm.music.chords import Chart, Chord
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES
from vbgm.spotting.form import Section
from vbgm.spotting.tune_chords import harmonise


def with_chords(
    slots: Sequence[BarSlot],
    sections: Sequence[Section],
    scenes: Sequence[ScenePlan],
    chords: Chart,
    key: Key,
) -> list[BarSlot]:
    """The chords go round, starting again with each scene and each statement of the user's tune."""
    chart, laid = chords.at_home(key), list(slots)
    place, music = 0, None
    for section in sections:
        for bar in section.bars:
            states = section.tune_bars and (bar - section.bars.start) % section.tune_bars == 0
            if states or music != scenes[slots[bar].scene].music or not slots[bar - 1].roles:
                place, music = 0, scenes[slots[bar].scene].music
            laid[bar], place = _on(slots[bar], chart[place % len(chart)]), place + 1
    return laid


def _on(slot: BarSlot, harmony: tuple[Chord, ...]) -> BarSlot:
    """A bass alone can stand for a triad, but a richer chord needs a part that plays chords."""
    rich = any(len(chord.degrees) > 3 for chord in harmony)
    players = [role for role in slot.roles if rich and plays_chords(role)]
    return replace(
        slot, harmony=harmony, required=tuple(dict.fromkeys([*slot.required, *players[:1]]))
    )


def with_tune(
    slots: Sequence[BarSlot],
    sections: Sequence[Section],
    scenes: Sequence[ScenePlan],
    tune: Tune,
    lead: str,
    rng: np.random.Generator,
) -> list[BarSlot]:
    """The tune in each section that states it, over the user's chords or over its own."""
    harmonies = {minor: tune.home_chords(minor=minor) for minor in {slot.minor for slot in slots}}
    for minor, written in sorted(harmonies.items()):
        if len(written) < len(tune.bars):
            harmonies[minor] = dict(enumerate(harmonise(tune, rng, minor=minor))) | written
    laid = list(slots)

    def lay(bar: int, tune_bar: int) -> None:
        slot = laid[bar]
        if lead in casting(scenes[slot.scene].instruments):
            laid[bar] = replace(
                slot,
                roles=tuple(dict.fromkeys([*slot.roles, lead])),
                required=tuple(dict.fromkeys([*slot.required, lead])),
                harmony=slot.harmony or harmonies[slot.minor][tune_bar],
                tune_bars=(*slot.tune_bars, tune_bar),
            )

    statements = [section for section in sections if section.tune_bars]
    clear = [each for each in statements if all(lead in slots[bar].roles for bar in each.bars)]
    # The tune waits for a stretch with no speech, unless there is none.
    for section in clear or statements:
        for bar in section.bars:
            place = (bar - section.bars.start) % section.tune_bars
            lay(bar, min(place + tune.pickup, len(tune.bars) - 1))
            before = slots[bar - 1]
            full = before.ticks == METRES[before.metre].ticks and not before.final
            # Straight after another statement, there may be no room left for the pickup.
            ending = [note for at in laid[bar - 1].tune_bars for note in tune.bars[at]]
            free = all(note.onset_pulses < tune.notes[0].onset_pulses for note in ending)
            if tune.pickup and not place and bar and full and before.roles and free:
                lay(bar - 1, 0)
    return laid
