"""The user's own chords and tune, laid into the bars."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vbgm.cue.outline import BarSlot
from vbgm.cue.parts import casting, plays_chords
from vbgm.cue.sheet import ScenePlan
from vbgm.cue.tune import Tune
from vbgm.music.chords import Chart, Chord
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.spotting.form import Section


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
    chart: Sequence[tuple[Chord, ...]],
    lead: str,
) -> list[BarSlot]:
    """The tune in each section that states it, over the user's home-key `chart` or its own."""
    harmonies = {minor: tune.home_chords(minor=minor) for minor in {slot.minor for slot in slots}}
    laid = list(slots)

    def lay(bar: int, tune_bar: int) -> None:
        slot = laid[bar]
        if lead in casting(scenes[slot.scene].instruments):
            # A pickup leaves alone any chords that its bar has already.
            if tune_bar >= tune.pickup or not slot.harmony:
                typed = chart[(tune_bar - tune.pickup) % len(chart)] if chart else ()
                slot = _on(slot, typed or harmonies[slot.minor].get(tune_bar, ()))
            laid[bar] = replace(
                slot,
                roles=tuple(dict.fromkeys([*slot.roles, lead])),
                required=tuple(dict.fromkeys([*slot.required, lead])),
                tune_bars=(*slot.tune_bars, tune_bar),
            )

    statements = [section for section in sections if section.tune_bars]
    clear = [each for each in statements if all(lead in slots[bar].roles for bar in each.bars)]
    # The tune waits for a stretch with no speech, unless there is none.
    for section in clear or statements:
        for start in section.bars[:: section.tune_bars]:
            if laid[start].tune_bars:
                continue
            for bar, tune_bar in _statement(slots, start, tune):
                if clear and lead not in slots[bar].roles:
                    break
                if tune_bar is None:
                    laid[bar] = _waiting(laid[bar], laid[bar - 1], lead)
                else:
                    lay(bar, tune_bar)
            before = slots[start - 1]
            full = before.ticks == METRES[before.metre].ticks and not before.final
            # Straight after another statement, there may be no room left for the pickup.
            ending = [note for at in laid[start - 1].tune_bars for note in tune.bars[at]]
            free = all(note.onset_pulses < tune.notes[0].onset_pulses for note in ending)
            if tune.pickup and start and full and before.roles and free:
                lay(start - 1, 0)
    return laid


def _statement(
    slots: Sequence[BarSlot], start: int, tune: Tune
) -> Iterator[tuple[int, int | None]]:
    """Each bar with the tune's bar in it, on into the next scene if need be.

    The tune waits through a bar that is too short for its notes, which gets None.
    """
    tune_bar = min(int(tune.pickup), len(tune.bars) - 1)
    for bar, slot in enumerate(slots[start:], start):
        if tune_bar == len(tune.bars) or slot.final or not slot.roles:
            return
        if all(note.onset_pulses < slot.ticks * PULSES_PER_TICK for note in tune.bars[tune_bar]):
            yield bar, tune_bar
            tune_bar += 1
        else:
            yield bar, None


def _waiting(slot: BarSlot, before: BarSlot, lead: str) -> BarSlot:
    """The chord is held, and the lead adds nothing of its own to the tune."""
    roles, required, named = (
        tuple(name for name in names if name != lead)
        for names in (slot.roles, slot.required, slot.named)
    )
    harmony = before.harmony[-1:] * 2 if before.tune_bars else slot.harmony
    return replace(slot, roles=roles or slot.roles, required=required, named=named, harmony=harmony)
