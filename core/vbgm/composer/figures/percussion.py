"""Percussion beyond the kit's groove: big drums, layers that join it, and rolled hi-hats."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote
from vbgm.composer.figures.band_bar import BandBar
from vbgm.composer.figures.drums import TOMS, TRIES
from vbgm.composer.figures.ostinati import weighted
from vbgm.composer.figures.sampler import FigureRequest, FigureSampler
from vbgm.composer.rhythms import Rhythm
from vbgm.composer.settings import Setting
from vbgm.cue.parts import CLOSED_HAT, KICK, SNARE
from vbgm.music.metre import METRES
from vbgm.music.notes import Note
from vbgm.music.tempo import TempoMap

FLOOR_TOM = 41
# From the first lift the big drums keep time, and from the second they play all of their figure.
MARCHING_LIFT, FULL_LIFT = 0.36, 0.6
# A roll's second stroke comes after this share of a tick, so that it belongs to that tick.
ROLL_TICKS, ROLL_VELOCITY_SHARE = 0.48, 0.8


def choose_toms(
    sampler: FigureSampler, name: str, setting: Setting, rhythm: Rhythm
) -> list[BarNote]:
    """The lowest drum on each accent, and between them the toms that the model chooses."""

    def pitches(tick: int, _: object) -> Sequence[int]:
        return [FLOOR_TOM] if tick in rhythm.accents else TOMS[:3]

    def cost(notes: Sequence[BarNote]) -> float:
        return max(3 - len({note.pitch for note in notes}), 0)

    request = FigureRequest(name, rhythm.density, rhythm.grid, rhythm.required, pitches)
    return weighted(sampler.best(request, setting, cost, TRIES)[0], rhythm)


def toms_bar(figure: Sequence[BarNote], bar: BandBar) -> list[BarNote]:
    """At first a stroke in each bar, then a march, and at last the whole figure with a snare."""
    metre = METRES[bar.plan.metre]
    notes = list(figure)
    if bar.lift < MARCHING_LIFT:
        pickup = metre.ticks - metre.beat_ticks if bar.place % 2 else metre.ticks
        notes = [n for n in notes if not n.tick or (n.tick >= pickup and not n.tick % 2)]
    elif bar.lift < FULL_LIFT or not bar.runs:
        notes = [note for note in notes if note.pitch == FLOOR_TOM or not note.tick % 2]
    notes += [
        note._replace(pitch=KICK)
        for note in notes
        if note.pitch == FLOOR_TOM and (bar.lift >= FULL_LIFT or not note.tick % (metre.ticks // 2))
    ]
    if bar.lift >= FULL_LIFT:
        notes.append(BarNote(metre.second_chord_tick, SNARE, velocity=PLAIN_VELOCITY + 1))
    return sorted(notes)


def with_layers(notes: Sequence[BarNote], bar: BandBar) -> list[BarNote]:
    """The kit's notes, with each of the style's drums that the bar has risen to."""
    layered, struck = list(notes), {note.tick for note in notes}
    metre = METRES[bar.plan.metre]
    for layer in bar.setting.writing.percussion:
        if bar.lift >= layer.lift and metre.beats == 4:
            rhythm = Rhythm.parse(layer.rhythm)
            ticks = (tick for tick in rhythm.required if tick in struck)
            layered += weighted([BarNote(tick, layer.drum) for tick in ticks], rhythm)
    return layered


def with_rolls(played: Sequence[Note], bar: int, tempo_map: TempoMap) -> list[Note]:
    """A bar's drums, with each pair of sixteenths on the hi-hat played as four thirty-seconds."""
    hats = {tempo_map.nearest_place(n.onset_pulses)[1]: n for n in played if n.pitch == CLOSED_HAT}
    rolled, start = list(played), tempo_map.played_pulses[bar]
    for tick, hat in hats.items():
        if tick ^ 1 in hats:
            onset = start + tempo_map.played[bar].pulses_into(tick + ROLL_TICKS)
            velocity = round(ROLL_VELOCITY_SHARE * hat.velocity)
            length = hat.duration_pulses // 2
            rolled.append(
                replace(hat, onset_pulses=onset, duration_pulses=length, velocity=velocity)
            )
    return rolled
