"""The one check that a finished revision has every locked note. Edits are locked notes too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vbgm.cue.score import Cue
from vbgm.music.notes import Note
from vbgm.revision.bar_spans import ALL_PARTS, bar_numbers, locked_notes, locked_parts
from vbgm.support.errors import InputError


def check_locks(old: Cue, new: Cue, sources: Sequence[int | None], *, new_key: bool) -> None:
    """Refuse a revision unless each locked bar is in it, note for note and still locked.

    `sources` has the old bar that each new one plays. With a `new_key`, notes move with the key.
    """
    was_locked, is_locked = locked_parts(old), locked_parts(new)
    before, after = locked_notes(old, was_locked), locked_notes(new, is_locked)
    drums = {track.name for track in old.score.tracks if track.percussive}
    lost = set(was_locked)
    for index, source in enumerate(sources):
        if source not in lost or index not in is_locked:
            continue
        keys = old.sheet.scene_of(source).key, new.sheet.scene_of(index).key
        semitones = new_key * (keys[1].semitones_from_home - keys[0].semitones_from_home)
        earliest = -new.sheet.tempo_map.played_pulses[index]
        expected = {
            name: _moved(notes, semitones * (name not in drums), earliest)
            for name, notes in before[source].items()
        }
        still_locked = ALL_PARTS in is_locked[index] or was_locked[source] <= is_locked[index]
        if still_locked and _sorted(after[index]) == expected:
            lost.remove(source)
    if lost:
        raise InputError(
            f"locked {bar_numbers(old.sheet, lost)} cannot be kept note for note through this"
            " change; unlock first"
        )


def _moved(notes: Sequence[Note], semitones: int, earliest_pulses: int) -> list[Note]:
    """A note that is played a little early cannot come before the picture's first frame."""
    return sorted(
        replace(n, onset_pulses=max(n.onset_pulses, earliest_pulses), pitch=n.pitch + semitones)
        for n in notes
    )


def _sorted(parts: Mapping[str, Sequence[Note]]) -> dict[str, list[Note]]:
    return {name: sorted(notes) for name, notes in parts.items()}
