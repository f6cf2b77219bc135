"""A cue with the notes that the user changed in a DAW or MuseScore, locked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from vbgm.cue.parts import casting, role_of
from vbgm.cue.score import Cue, Score
from vbgm.cue.sheet import CueSheet
from vbgm.music.midi import MidiPiece
from vbgm.music.notes import Note
from vbgm.revision.bar_spans import bar_numbers, notes_in_bars, relocked
from vbgm.revision.edits.notes import edited_notes
from vbgm.support.errors import InputError


def with_edits(cue: Cue, piece: MidiPiece, path: Path) -> tuple[Cue, list[str]]:
    """The cue with an edited file's notes, and lines that say what was taken from it."""
    edited = edited_notes(cue, piece, path)
    cue, remarks = with_notes(cue, edited, str(path))
    remarks = remarks or [f"No note in {path.name} has been changed"]
    if lacking := [t.name for t in cue.score.tracks if t.notes and t.name not in edited]:
        remarks.append(
            f"Kept the {', '.join(lacking)}, which {path.name} lacks; --instruments drops a part"
        )
    return cue, remarks


def with_notes(
    cue: Cue, edited: Mapping[str, Sequence[Note]], source: str
) -> tuple[Cue, list[str]]:
    """As `with_edits`, from the notes of some parts. Messages say that they are from `source`."""
    sheet = cue.sheet
    last_pulse = round(sheet.tempo_map.pulses_at(sheet.end_seconds))
    plans, tracks, remarks = list(sheet.bars), [], []
    for track in cue.score.tracks:
        notes = sorted(edited.get(track.name, track.notes))
        if notes and notes[-1].onset_pulses >= last_pulse:
            raise InputError(
                f"{source} has {track.name} notes after the music's end; lengthen the cue first,"
                " with --duration or --video"
            )
        ended = (
            replace(n, duration_pulses=min(n.end_pulses, last_pulse) - n.onset_pulses)
            for n in notes
        )
        tracks.append(replace(track, notes=tuple(ended)))
        before, after = (notes_in_bars(each, sheet) for each in (track, tracks[-1]))
        changed = [bar for bar in range(len(plans)) if before[bar] != after[bar]]
        for bar in changed:
            if any(_is_silenced(note, bar, sheet) for note in {*after[bar]} - {*before[bar]}):
                raise InputError(
                    f"{source} has {track.name} notes in {bar_numbers(sheet, [bar])}, in a silent"
                    " scene; give that span music first, with --scene"
                )
            cast, plan = casting(sheet.scene_of(bar).instruments), plans[bar]
            if after[bar] and track.name not in (cast.get(role, role) for role in plan.parts):
                plans[bar] = replace(plan, parts=(*plan.parts, track.name))
            if any(role_of(n.role or track.name) == "lead" for n in {*after[bar]} ^ {*before[bar]}):
                plans[bar] = replace(plans[bar], tune_edited=True)
        if changed:
            cue = relocked(cue, lock=changed, parts=[track.name])
            remarks.append(f"Took and locked your {track.name} in {bar_numbers(sheet, changed)}")
    cue = replace(cue, sheet=replace(sheet, bars=tuple(plans)), score=Score(tuple(tracks)))
    return cue, remarks


def _is_silenced(note: Note, bar: int, sheet: CueSheet) -> bool:
    """The bar of a closing chord may reach into the silence that follows it."""
    start, onset = (
        sheet.tempo_map.played_seconds[bar],
        sheet.tempo_map.seconds_at(note.onset_pulses),
    )
    ringing = [gone for _, gone in sheet.closings if gone > start] * sheet.bars[bar].final
    return sheet.scene_of(bar).silent or any(onset >= gone for gone in ringing[:1])
