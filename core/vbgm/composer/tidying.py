"""The last pass over a part: stops, the end, and one note at a time where that is the rule."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

# The band's last hit before a stop is this short.
STOP_PULSES = 2 * PULSES_PER_TICK
# Notes end this long before the cue does, or a hundredth of a very short one, so none runs past.
END_MARGIN_SECONDS = 0.03


def tidy(
    part: Part, fresh: Sequence[Note], kept: Sequence[Note], sheet: CueSheet
) -> tuple[Note, ...]:
    """Merge new notes with kept ones. Where two collide, the new one gives way."""
    tempo_map = sheet.tempo_map
    margin = min(END_MARGIN_SECONDS, sheet.end_seconds / 100) if sheet.bars[-1].final else 0.001
    last_pulse = max(int(tempo_map.pulses_at(sheet.end_seconds - margin)), 1)
    closing = sheet.closing_seconds
    closing_pulse = last_pulse if closing is None else round(tempo_map.pulses_at(closing))
    rests = [
        (
            round(tempo_map.pulses_at(rest.start_seconds)),
            round(tempo_map.pulses_at(rest.end_seconds)),
        )
        for rest in sheet.rests
    ]
    rest_ends = [end for _, end in rests]

    notes: list[Note] = []
    sounding: dict[int, tuple[int, bool]] = {}
    for note, is_kept in sorted([*((n, False) for n in fresh), *((n, True) for n in kept)]):
        onset = note.onset_pulses
        end = min(note.end_pulses, closing_pulse if onset < closing_pulse else last_pulse)
        for rest_start, _ in rests[bisect_left(rest_ends, onset + 1) :][:1]:
            end = onset if onset > rest_start else min(end, rest_start + STOP_PULSES)
        # A closing chord that is off the grid must not be flammed by the beat that it replaces.
        if end <= onset or (
            closing is not None and 0 != onset - closing_pulse > -PULSES_PER_TICK // 2
        ):
            continue
        voice = 0 if part.monophonic else note.pitch
        if voice in sounding and notes[sounding[voice][0]].end_pulses > onset:
            index, earlier_kept = sounding[voice]
            if earlier_kept and not is_kept:
                continue
            notes[index] = replace(notes[index], duration_pulses=onset - notes[index].onset_pulses)
        sounding[voice] = (len(notes), is_kept)
        notes.append(note if end == note.end_pulses else replace(note, duration_pulses=end - onset))
    return tuple(sorted(note for note in notes if note.duration_pulses))
