"""What a revision changed, read from the finished notes, in the user's words."""

from collections.abc import Collection, Sequence
from itertools import groupby

from vbgm.cue.score import Cue
from vbgm.revision.bar_spans import bar_numbers, notes_in_bars
from vbgm.revision.losses import loss_lines
from vbgm.revision.policy import Revision

NOTHING_CHANGED = "Nothing was composed again"
# A bar that lasts within this of its old length is at the same tempo.
_SAME_SECONDS = 0.002

_BarNotes = dict[str, list[tuple[int, int, int, int]]]


def describe_changes(old: Cue, new: Cue, revision: Revision) -> list[str]:
    """Lines that name the bars with new notes, new accents or a new tempo, and what has gone."""
    before, after = _by_bar(old), _by_bar(new)
    composed: dict[int, set[str]] = {}
    replayed, rechorded, retimed, silenced = (list[int]() for _ in range(4))
    for index, source in enumerate(revision.sources):
        then = {} if source is None else before[source]
        if source is None and new.sheet.scene_of(index).silent:
            start = max(
                new.sheet.tempo_map.played_seconds[index], new.sheet.scene_of(index).start_seconds
            )
            # On another picture, a silence has only moved with its shots.
            if old.rhythm == new.rhythm and not _was_silent(old, start + 0.05):
                silenced.append(index)
            continue
        parts = {n for n in then.keys() | after[index].keys() if then.get(n) != after[index].get(n)}
        kept, plan = revision.kept.bars.get(index), new.sheet.bars[index]
        same_notes = kept and set(plan.parts) <= set(kept.written)
        if parts and same_notes and then.keys() == after[index].keys():
            was = old.sheet.bars[source or 0]
            same_chords = all(was.harmony_at(t) == plan.harmony_at(t) for t in plan.chord_ticks)
            (replayed if same_chords else rechorded).append(index)
        elif parts:
            composed[index] = parts
        elif source is not None:
            lengths = old.sheet.tempo_map.played[source], new.sheet.tempo_map.played[index]
            retimed += [index] * (abs(lengths[0].seconds - lengths[1].seconds) > _SAME_SECONDS)

    sheet, lines = new.sheet, _edits(old, new, revision.sources, composed)
    if composed:
        parts = set().union(*composed.values())
        some = "" if parts >= set(sheet.instruments) else f" ({', '.join(sorted(parts))})"
        lines.append(f"Changed {bar_numbers(sheet, composed)}{some}")
    if silenced:
        lines.append(f"Now silent: {bar_numbers(sheet, silenced)}")
    if rechorded:
        lines.append(f"Changed {bar_numbers(sheet, rechorded)}: the same figures, on new chords")
    if replayed:
        what = "in the new key" if old.sheet.key != sheet.key else "to new accents or timing"
        lines.append(f"Changed {bar_numbers(sheet, replayed)}: the same music, played {what}")
    if retimed:
        lines.append(f"The same notes at a new tempo: {bar_numbers(sheet, retimed)}")
    if len(sheet.bars) != len(old.sheet.bars):
        lines.append(
            f"There are now {len(sheet.bars)} bars of music, where there were {len(before)}"
        )
    lost = loss_lines(old, new, revision.dropped)
    gone = [f"Gone with its shots: {loss}" for loss in revision.losses]
    return [*(lines or [NOTHING_CHANGED]), *gone, *lost, *revision.remarks]


def has_new_notes(old: Cue, new: Cue) -> bool:
    """Whether any pitch or rhythm differs, however it is played."""
    before, after = (
        {
            (track.name, cue.sheet.tempo_map.nearest_place(note.onset_pulses), note.pitch)
            for track in cue.score.tracks
            for note in track.notes
        }
        for cue in (old, new)
    )
    return before != after


def _edits(
    old: Cue, new: Cue, sources: Sequence[int | None], composed: Collection[int]
) -> list[str]:
    """A line that says which bars now play others of the old take, if any do."""
    renumbered = old.sheet.tempo_map.lead_in_bars - new.sheet.tempo_map.lead_in_bars
    shifts = [
        None if source is None or index in composed else source - index
        for index, source in enumerate(sources)
    ]
    moves = []
    for shift, run in groupby(range(len(shifts)), key=shifts.__getitem__):
        if shift is not None and shift + renumbered:
            bars = list(run)
            then = bar_numbers(old.sheet, (bar + shift for bar in bars))
            moves.append(f"{bar_numbers(new.sheet, bars)} from {then}")
    return [f"Moved: {'; '.join(moves)}"] if moves else []


def _was_silent(cue: Cue, seconds: float) -> bool:
    return any(s.silent and s.start_seconds <= seconds < s.end_seconds for s in cue.sheet.scenes)


def _by_bar(cue: Cue) -> list[_BarNotes]:
    tempo_map = cue.sheet.tempo_map
    bars: list[_BarNotes] = [{} for _ in cue.sheet.bars]
    for track in cue.score.tracks:
        for bar, start, notes in zip(
            bars, tempo_map.played_pulses, notes_in_bars(track, cue.sheet), strict=False
        ):
            if notes:
                bar[track.name] = [
                    (n.onset_pulses - start, n.duration_pulses, n.pitch, n.velocity) for n in notes
                ]
    return bars
