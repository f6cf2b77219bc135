"""One part's notes from an edited file: the cue's own where nothing changed, and the user's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from vbgm.cue.sheet import CueSheet
from vbgm.errors import InputError
from vbgm.export.notation.grid import Grid
from vbgm.export.notation.values import THIRTY_SECOND
from vbgm.export.report import clock
from vbgm.music.notes import Note
from vbgm.revision.edit_matching import Exported, Part, Struck

# A notation program's MIDI lets a note go up to this share of its length early.
_GATE_SHARE = 0.12
_USUAL_VELOCITY = 80


@dataclass(frozen=True)
class Fidelity:
    """How closely a file keeps what we exported."""

    step_pulses: float
    """An onset is the same if it is less than this far off."""
    written: bool
    """It has the page's notes, and not the performance's."""
    gated: bool = False
    """It is a notation program's MIDI."""


def merged(
    notes: Sequence[Struck], part: Part, fidelity: Fidelity, grid: Grid, sheet: CueSheet
) -> list[Note]:
    """In order. From a score, a note keeps all of its playing that the edit did not touch."""
    step, unused = fidelity.step_pulses, set(part.exported)
    # Rounding an onset and a length one after the other can put an end two steps out.
    end_step = step if step <= 1 else 2 * step

    def same_end(note: Struck, own: Exported) -> bool:
        if fidelity.written and part.track.percussive:
            return True
        early = _GATE_SHARE * (own.end - own.onset) * fidelity.gated
        ends = [own.end] if fidelity.written else [own.end, own.notes[0].end_pulses]
        return any(-early - end_step < note.end - end < end_step for end in ends)

    def pair(
        left: Sequence[Struck], alike: Callable[[Struck, Exported], bool]
    ) -> tuple[list[tuple[Struck, Exported]], list[Struck]]:
        pairs, rest = [], []
        for note in left:
            found = [
                own for own in part.near(note.onset, step) if own in unused and alike(note, own)
            ]
            if found:
                own = min(found, key=lambda own: abs(own.pitch - note.pitch))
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
    if not fidelity.written:
        new = [_note(round(n.onset), round(n.end), n.pitch, n.velocity, sheet) for n in left]
        return sorted(kept + new)

    def played(place: float) -> int:
        """A triplet is not swung."""
        written = round(place / THIRTY_SECOND) * THIRTY_SECOND
        return grid.bars.swung(written) if abs(written - place) < step else round(place)

    def end_of(note: Struck) -> int:
        if fidelity.gated:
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
