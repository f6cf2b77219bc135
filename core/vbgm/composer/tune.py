"""The user's tune, in the bars that state it."""

from dataclasses import replace

from vbgm.cue.sheet import CueSheet
from vbgm.cue.tune import Tune
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK


def tune_notes(tune: Tune, sheet: CueSheet) -> dict[int, list[Note]]:
    """By played bar, the tune's notes in that bar's key and on its pulses."""
    own, tempo_map = tune.key, sheet.tempo_map
    found: dict[int, list[Note]] = {}
    for index, plan in enumerate(sheet.bars):
        key, bar = sheet.scene_of(index).key, tempo_map.played[index]
        # The shorter way to the new key keeps the tune in its register.
        shift = (key.semitones_from_home - own.semitones_from_home + 6) % 12 - 6
        if plan.tune_bars:
            # Where the tune rests or holds a note, the model must not write a lead of its own.
            found[index] = []
        for note in (note for at in plan.tune_bars for note in tune.bars[at]):
            pitch = tune.home_pitch(note.pitch, minor=key.minor) + own.semitones_from_home
            # What is written on the grid swings with the band. Triplets and rubato stay as played.
            onset, end = (
                at if at % PULSES_PER_TICK else bar.pulses_into(at // PULSES_PER_TICK)
                for at in (note.onset_pulses, note.end_pulses)
            )
            if note.onset_pulses < plan.ticks * PULSES_PER_TICK:
                start = max(tempo_map.played_pulses[index] + onset, 0)
                moved = replace(note, onset_pulses=start, pitch=min(max(pitch + shift, 0), 127))
                # Swing can carry the start of a short note past an end that is off the grid.
                length = max(end - onset, min(note.duration_pulses, PULSES_PER_TICK // 2))
                found[index].append(replace(moved, duration_pulses=length))
    return found
