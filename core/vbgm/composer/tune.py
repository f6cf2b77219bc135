"""The user's tune, in the bars that state it."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.sheet import CueSheet
from vbgm.cue.tune import Tune
from vbgm.music.chords import Chart
from vbgm.music.harmony import Key
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK, TempoBar


def tune_notes(tune: Tune, sheet: CueSheet, chords: Chart | None) -> dict[int, list[Note]]:
    """By played bar, the tune's notes in that bar's key and on its pulses."""
    tune, tempo_map = tune.for_cue_in(sheet.key), sheet.tempo_map
    minor = sheet.key.minor
    if chords:
        # The user's chords never change mode, so the tune does only if they suit that as well.
        chart, readings = chords.at_home(sheet.key), (tune, tune.taken_as(minor=minor))
        tune = max(readings, key=lambda each: each.pulses_on_chords(chart, minor=minor))
    found: dict[int, list[Note]] = {}
    for index, plan in enumerate(sheet.bars):
        if not plan.tune_bars:
            continue
        key, start = sheet.scene_of(index).key, tempo_map.played_pulses[index]
        notes = [note for at in plan.tune_bars for note in tune.bars[at]]
        # Where the tune rests or holds a note, the list is empty, and the model writes no lead.
        found[index] = [
            replace(
                note,
                onset_pulses=max(start + note.onset_pulses, 0),
                pitch=_in_key(note.pitch, tune, key.in_mode(minor=minor) if chords else key),
            )
            for note in _swung(notes, tempo_map.played[index])
            if note.onset_pulses < plan.ticks * PULSES_PER_TICK
        ]
    return found


def _in_key(pitch: int, tune: Tune, key: Key) -> int:
    """The tonic goes the shorter way to the new one, which keeps the tune in its register."""
    # At home, the minor key's tonic is three semitones below the major's.
    between_homes = 3 * (tune.key.minor - key.minor)
    shift = (key.tonic - tune.key.tonic + 6) % 12 - 6 - between_homes
    moved = tune.home_pitch(pitch, minor=key.minor) + tune.key.semitones_from_home + shift
    return min(max(moved, 0), 127)


def _swung(notes: Sequence[Note], bar: TempoBar) -> list[Note]:
    """What is written on the grid swings with the band. Beats with triplets or rubato stay."""
    pair_pulses = 2 * bar.swing_ticks * PULSES_PER_TICK
    uneven = {n.onset_pulses // pair_pulses for n in notes if n.onset_pulses % PULSES_PER_TICK}

    def played(pulses: int) -> int:
        stays = pulses // pair_pulses in uneven
        return pulses if stays else bar.pulses_into(pulses / PULSES_PER_TICK)

    spans = [(played(note.onset_pulses), played(note.end_pulses)) for note in notes]
    return [
        replace(note, onset_pulses=onset, duration_pulses=max(end - onset, 1))
        for note, (onset, end) in zip(notes, spans, strict=True)
    ]
