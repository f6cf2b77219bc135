"""One part's notes from an edited file: the cue's own where nothing changed, and the user's."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vbgm.cue.sheet import CueSheet
from vbgm.exporting.notation.grid import Grid
from vbgm.exporting.notation.values import EIGHTH, SIXTEENTH, THIRTY_SECOND
from vbgm.exporting.report import clock
from vbgm.music.notes import Note
from vbgm.revision.edits.own_notes import Exported, ExportedPart, FileNote
from vbgm.revision.edits.readings import GATE_SHARE, Reading, Route
from vbgm.support.errors import InputError

_USUAL_VELOCITY = 80


def merged(
    notes: Sequence[FileNote], part: ExportedPart, reading: Reading, grid: Grid, sheet: CueSheet
) -> list[Note]:
    """The part's notes, in order. From a score, each keeps whatever playing was not edited."""
    route, step, unused = reading.route, reading.step_pulses, set(part.exported)

    def same_end(note: FileNote, own: Exported) -> bool:
        return _same_end(note, own, part, reading)

    def pair(
        left: Sequence[FileNote], alike: Callable[[FileNote, Exported], bool]
    ) -> tuple[list[tuple[FileNote, Exported]], list[FileNote]]:
        pairs, rest = [], []
        for note in left:
            found = [
                own for own in part.near(note.onset, step) if own in unused and alike(note, own)
            ]
            if found:
                own = min(
                    found,
                    key=lambda own: (abs(own.pitch - note.pitch), abs(own.onset - note.onset)),
                )
                unused.remove(own)
                pairs.append((note, own))
            else:
                rest.append(note)
        return pairs, rest

    same, left = pair(
        notes,
        lambda note, own: (
            note.pitch == own.pitch
            and same_end(note, own)
            and note.velocity in (None, own.notes[0].velocity)
        ),
    )
    kept = [each for _, own in same for each in own.notes]
    if route is Route.MIDI:
        new = [_note(round(n.onset), round(n.end), n.pitch, n.velocity, sheet) for n in left]
        return sorted(kept + new)

    def played(place: float) -> int:
        """A triplet is not swung, nor is what a program wrote down from swung MIDI."""
        if route is Route.MIDI_AS_SCORE:
            return round(place)
        written = round(place / THIRTY_SECOND) * THIRTY_SECOND
        return grid.bars.swung(written) if abs(written - place) < step else round(place)

    def end_of(note: FileNote) -> int:
        if route is Route.SCORE_AS_MIDI:
            return played(note.end + -note.end % THIRTY_SECOND)
        return played(note.end)

    resized, left = pair(left, lambda note, own: note.pitch == own.pitch)
    repitched, left = pair(left, same_end)
    hits = {place: exact for exact, place in grid.hits.items()}
    new = [replace(own.notes[0], pitch=note.pitch) for note, own in repitched]
    for note, own in resized:
        first = own.notes[0]
        new.append(_note(first.onset_pulses, end_of(note), note.pitch, first.velocity, sheet))
    for note in left:
        neighbour = part.nearest(note.onset)
        velocity = neighbour.notes[0].velocity if neighbour else None
        onset = hits.get(round(note.onset), played(note.onset))
        new.append(_note(onset, end_of(note), note.pitch, velocity, sheet))
    return sorted(kept + new)


def _same_end(note: FileNote, own: Exported, part: ExportedPart, reading: Reading) -> bool:
    step, late = reading.step_pulses, note.end - own.end
    if reading.route is Route.MIDI:
        # Rounding an onset and a length one after the other can put an end two steps out.
        reach = step if step <= 1 else 2 * step
        return min(abs(late), abs(note.end - own.notes[0].end_pulses)) < reach
    if part.track.percussive:
        return True
    if reading.route is Route.MIDI_AS_SCORE:
        # To write MIDI down, a program stretches a note over a short rest, or cuts it at the next,
        # and holds the last chord to a bar line.
        following = part.near((own.onset + own.end) / 2 + step, (own.end - own.onset) / 2)
        cut = late < 0 and any(abs(each.onset - note.end) < step for each in following)
        if late > 0 and own.onset > part.exported[-1].onset - step:
            return True
        return cut or -SIXTEENTH <= late <= max(SIXTEENTH, EIGHTH + step - (own.end - own.onset))
    early = GATE_SHARE * (own.end - own.onset) * (reading.route is Route.SCORE_AS_MIDI)
    return -early - 2 * step < late < 2 * step


def _note(onset: int, end: int, pitch: int, velocity: int | None, sheet: CueSheet) -> Note:
    """It may ring until the music's end, but not start after it."""
    last = int(sheet.tempo_map.pulses_at(sheet.end_seconds))
    if not 0 <= onset < last:
        where = f"at {clock(sheet.tempo_map.seconds_at(onset))}" if onset > 0 else "before 0:00"
        raise InputError(
            f"it has a note {where}, outside the music, which ends at {clock(sheet.end_seconds)};"
            " add no bars or repeats"
        )
    return Note(onset, max(min(end, last) - onset, 1), pitch, velocity or _USUAL_VELOCITY)
