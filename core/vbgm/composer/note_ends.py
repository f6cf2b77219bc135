"""The last pass over a part: stops, endings, and one note at a time where that is the rule."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.vocabulary import Part
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

# The band's last hit before a stop is this short.
STOP_PULSES = 2 * PULSES_PER_TICK
# Notes end this long before the music does, or a hundredth of a very short cue, so none runs past.
END_MARGIN_SECONDS = 0.03


def merge_notes(
    part: Part, fresh: Sequence[Note], kept: Sequence[Note], sheet: CueSheet
) -> tuple[Note, ...]:
    """Merge new notes with kept ones. Kept notes never change, so a new one gives way."""
    notes: list[Note] = []
    sounding: dict[int, tuple[int, bool]] = {}
    trimmed = _trimmed(fresh, sheet)
    for note, is_kept in sorted([*((n, False) for n in trimmed), *((n, True) for n in kept)]):
        voice, onset = 0 if part.monophonic else note.pitch, note.onset_pulses
        if voice in sounding and notes[sounding[voice][0]].end_pulses > onset:
            index, earlier_kept = sounding[voice]
            earlier = notes[index]
            # Two of an instrument's parts that meet on one note play it once.
            together = onset - earlier.onset_pulses < PULSES_PER_TICK // 2 and not part.monophonic
            if not is_kept and (earlier_kept or (together and note.role != "lead")):
                continue
            if not earlier_kept:
                length = 0 if together else onset - earlier.onset_pulses
                notes[index] = replace(earlier, duration_pulses=length)
        sounding[voice] = (len(notes), is_kept)
        notes.append(note)
    return tuple(sorted(note for note in notes if note.duration_pulses))


def _trimmed(notes: Sequence[Note], sheet: CueSheet) -> list[Note]:
    """The notes, cut short by stops, by closing chords and by the ends of the music."""

    def pulses(seconds: float) -> int:
        return round(sheet.tempo_map.pulses_at(seconds))

    margin = min(END_MARGIN_SECONDS, sheet.end_seconds / 100)
    closings = [(pulses(struck), pulses(gone - margin) - 1) for struck, gone in sheet.closings]
    last = max(pulses(sheet.end_seconds - (margin if sheet.bars[-1].final else 0.001)) - 1, 1)
    rests = [(pulses(rest.start_seconds), pulses(rest.end_seconds)) for rest in sheet.rests]
    hits = {
        pulses(accent.exact_seconds)
        for plan in sheet.bars
        for accent in plan.accents
        if accent.exact_seconds is not None
    }
    trimmed = []
    for note in notes:
        onset, end = note.onset_pulses, min(note.end_pulses, last)
        for struck, gone in closings[bisect_right(closings, onset, key=lambda c: c[1]) :][:1]:
            # A closing chord that is off the grid must not be flammed by the beat before it.
            flams = -PULSES_PER_TICK // 2 < onset - struck != 0 and onset not in hits
            end = onset if flams else min(end, struck if onset < struck else gone)
        early = onset + PULSES_PER_TICK // 4
        for start, _ in rests[bisect_right(rests, early, key=lambda rest: rest[1]) :][:1]:
            end = onset if onset > start else min(end, start + STOP_PULSES)
        if end > onset:
            trimmed.append(replace(note, duration_pulses=end - onset))
    return trimmed
