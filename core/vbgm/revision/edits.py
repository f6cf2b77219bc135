"""A cue's notes after the user has edited its MIDI file or its score.

The file is compared with what our own export of the cue holds. A note that is the same there comes
back as the cue's own, with the timing, length and velocity that the file may have lost. Any other
is the user's: as it is played in MIDI, and as it is written, with the cue's swing, in a score.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from vbgm.arrays import Floats
from vbgm.cue.score import Cue, Track
from vbgm.errors import InputError
from vbgm.export.notation.grid import Grid, grid_of
from vbgm.export.notation.musicxml import ORIGIN_PREFIX, origin_of
from vbgm.export.notation.staves import staves_of
from vbgm.export.notation.values import THIRTY_SECOND
from vbgm.material.files import read_music
from vbgm.material.melody import players_of
from vbgm.music.midi import MidiPiece
from vbgm.music.notes import Note
from vbgm.revision.edit_matching import (
    Exported,
    Lane,
    Part,
    Struck,
    count_recognised,
    lanes_by_part,
    part_named,
)
from vbgm.revision.edit_merging import Fidelity, merged

# The share of the pitched notes that must be known, in the file or the cue, whichever has fewer.
# Other takes of the same picture reach a third at most as scores, and a tenth as MIDI.
MIN_SHARE_PLAYED, MIN_SHARE_WRITTEN = 0.3, 0.5
# The same, for a score that says it is another take's.
MIN_SHARE_OF_OTHER_TAKE = 0.9
# Another reading of the file's times must explain this much more to be preferred to a plainer one.
_BETTER_SHARE = 0.1
# Programs round a tuplet's notes to whole divisions, and each has its own idea of a swing's ratio.
_TUPLET_PULSES, _SWING_PULSES = 6, 20
# Enough to tell where a file starts.
_OPENING_NOTES = 300


@dataclass(frozen=True)
class _Reading:
    """One way to take the file's times, and how much of the cue is then found in it."""

    lanes: list[Lane]
    parts: Mapping[str, Part]
    counts: list[Counter[str]]
    step_pulses: float
    written: bool
    """The notes are the page's, and not the performance's."""
    share: float


def edited_notes(cue: Cue, path: Path, musescore: Path | None = None) -> dict[str, list[Note]]:
    """Every part's notes, in order. A part that the file lacks is unchanged; an empty one is empty.

    Raises:
        InputError: The file is not this cue's, or holds what the cue has no place for.
    """
    piece, grid = read_music(path, musescore), grid_of(cue)
    if not piece.tracks:
        raise InputError(f"{path} has no notes")
    readings = _readings(cue, piece, grid)
    reading = next(readings)
    while reading.share < 1 - _BETTER_SHARE and (other := next(readings, None)):
        reading = other if other.share > reading.share + _BETTER_SHARE else reading
    if piece.origin != origin_of(cue):
        least = MIN_SHARE_WRITTEN if reading.written else MIN_SHARE_PLAYED
        if reading.share < (
            MIN_SHARE_OF_OTHER_TAKE if piece.origin.startswith(ORIGIN_PREFIX) else least
        ):
            raise InputError(
                f"{path} is not this cue's: only {reading.share:.0%} of its notes are;"
                " give the cue that it was exported from"
            )
    try:
        lanes = lanes_by_part(reading.lanes, reading.counts, reading.parts)
        emptied = {part_named(name, reading.parts) for name in piece.empty_tracks}
        fidelity = Fidelity(
            reading.step_pulses, reading.written, reading.written and not piece.notated
        )
        edited = {}
        for name, part in reading.parts.items():
            struck = [note for lane in lanes.get(name, ()) for note in lane.notes]
            present = name in lanes or name in emptied
            edited[name] = (
                merged(struck, part, fidelity, grid, cue.sheet)
                if present
                else list(part.track.notes)
            )
    except InputError as reason:
        raise InputError(f"{path}: {reason}") from None
    return edited


def _readings(cue: Cue, piece: MidiPiece, grid: Grid) -> Iterator[_Reading]:
    """The plainest first: beats kept; the tempo map flattened; a score's MIDI; a moved start."""
    tempo_map = cue.sheet.tempo_map

    def by_beats(pulses: Floats) -> list[float]:
        return list(pulses.tolist())

    def by_seconds(pulses: Floats) -> list[float]:
        return list(map(tempo_map.pulses_at, piece.tempos.seconds(pulses).tolist()))

    def unswung(pulses: Floats) -> list[float]:
        return list(map(grid.bars.straight, pulses.tolist()))

    page = {track.name: Part(track, _on_the_page(track, grid)) for track in cue.score.tracks}
    step = max(piece.step_pulses, 1)
    if piece.notated:
        first = _reading(_lanes(piece, by_beats, written=True), page, _TUPLET_PULSES, written=True)
        yield first
    else:
        played = {track.name: Part(track, _in_midi(track)) for track in cue.score.tracks}
        first = _reading(_lanes(piece, by_beats, written=False), played, step, written=False)
        yield first
        quickest = max(bar.bpm for bar in tempo_map.played) / piece.tempos.bpm.min()
        yield _reading(
            _lanes(piece, by_seconds, written=False), played, step * quickest + 0.5, written=False
        )
        for clock, reach in ((by_beats, step + 1), (unswung, _SWING_PULSES)):
            yield _reading(_lanes(piece, clock, written=True), page, reach, written=True)
    if shift := _shift(first):
        moved = _lanes(piece, lambda pulses: by_beats(pulses - shift), written=first.written)
        yield _reading(moved, first.parts, first.step_pulses * 2, written=first.written)


def _in_midi(track: Track) -> list[Exported]:
    """Where notes of one pitch overlap, a reader gives the first release to the first struck."""
    ends = defaultdict(list)
    for note in sorted(track.notes, key=lambda note: -note.end_pulses):
        ends[note.pitch].append(note.end_pulses)
    return [Exported(n.onset_pulses, ends[n.pitch].pop(), n.pitch, (n,)) for n in track.notes]


def _on_the_page(track: Track, grid: Grid) -> list[Exported]:
    return [
        Exported(
            stroke.start, stroke.end, pitch, tuple(n for n in stroke.notes if n.pitch == pitch)
        )
        for staff in staves_of(track, grid)
        for voice in staff.voices
        for stroke in voice
        for pitch in stroke.pitches
    ]


def _lanes(
    piece: MidiPiece, clock: Callable[[Floats], list[float]], *, written: bool
) -> list[Lane]:
    lanes = []
    for tracks in players_of(piece):
        notes: list[Struck] = []
        for track in tracks:
            velocities = [None] * len(track.pitches) if written else track.velocities.tolist()
            times = clock(track.onset_pulses), clock(track.end_pulses)
            notes += map(Struck, *times, track.pitches.tolist(), velocities)
        first = tracks[0]
        lanes.append(Lane(first.name, first.is_drum, first.channel, first.program, notes))
    return lanes


def _reading(
    lanes: list[Lane], parts: Mapping[str, Part], step: float, *, written: bool
) -> _Reading:
    """Drums are left out of the share if there are other parts, as any two backbeats are alike."""
    counts = [count_recognised(lane, parts, step) for lane in lanes]
    pairs = list(zip(lanes, counts, strict=True))
    telling = [(lane, count) for lane, count in pairs if not lane.is_drum] or pairs
    known = sum(max(count.values()) for _, count in telling)
    own = sum(
        len(p.exported) for p in parts.values() if p.track.percussive == telling[0][0].is_drum
    )
    fewer = min(sum(len(lane.notes) for lane, _ in telling), own)
    return _Reading(lanes, parts, counts, step, written, min(known / max(fewer, 1), 1))


def _shift(reading: _Reading) -> float:
    """How much later the file's first notes come, as after a count-in or with silence cut off."""
    own = sorted(each for part in reading.parts.values() for each in part.exported)[:_OPENING_NOTES]
    notes = sorted(
        (note for lane in reading.lanes for note in lane.notes), key=lambda note: note.onset
    )
    gaps = Counter(
        round((note.onset - each.onset) / THIRTY_SECOND) * THIRTY_SECOND
        for note in notes[:_OPENING_NOTES]
        for each in own
        if note.pitch == each.pitch and note.velocity in (None, each.notes[0].velocity)
    )
    return max(gaps, key=gaps.__getitem__, default=0)
