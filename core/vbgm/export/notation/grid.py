"""Where on the page each note is written.

A note on a user's hit can lie anywhere. It is written on the nearest sixteenth if that is near
enough, and else on the nearest thirty-second. If that too is audibly off, playback is *bent* to it:
the thirty-seconds on either side get tempos that are not printed. Only where other notes crowd it
is a finer value written.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from vbgm.cue.score import Cue, Track
from vbgm.export.notation.values import BEAT, EIGHTH, PLAIN_VALUES, SIXTEENTH, THIRTY_SECOND
from vbgm.music.metre import TICKS_PER_BAR
from vbgm.music.notes import Note
from vbgm.music.tempo import TempoMap

# Half a 128th note is 23 ms at 40 BPM, the slowest tempo, so some value always comes this near.
MAX_SHIFT_SECONDS = 0.025
_GRIDS = [value for value in PLAIN_VALUES if value <= SIXTEENTH]


@dataclass(frozen=True)
class Grid:
    """A cue's notes and bars as they are written."""

    tracks: tuple[Track, ...]
    bars: TempoMap
    """The tempo map, with more bars where the closing chord rings past its own."""
    moved: Mapping[int, int]
    """The written place of each onset that is not on a sixteenth."""
    bends: Mapping[int, int]
    """The onset that playback is bent to at a written place."""

    def place(self, pulses: float) -> int:
        """Where a moment is written: with the notes that start there, or on a sixteenth."""
        nearest = min(max(_nearest(pulses, SIXTEENTH), 0), self.bars.bar_pulses[-1] - SIXTEENTH)
        return self.moved.get(round(pulses), nearest)

    def bar_at(self, pulses: int) -> int:
        """The index of the bar that holds a position."""
        return min(bisect_right(self.bars.bar_pulses, pulses), len(self.bars.bars)) - 1


def grid_of(cue: Cue) -> Grid:
    """Put every onset and release on a place that can be written."""
    tempo_map = cue.sheet.tempo_map
    moved, bends = _move_onsets(cue.score.tracks, tempo_map)
    closing = cue.sheet.closing_seconds
    closing_pulses = None if closing is None else round(tempo_map.pulses_at(closing))

    def written(note: Note) -> Note:
        onset = moved.get(note.onset_pulses, note.onset_pulses)
        # Players release by ear, so an exact release would only add ties and small rests.
        unit = BEAT if note.onset_pulses == closing_pulses else EIGHTH
        end = max(_nearest(note.end_pulses, SIXTEENTH), onset + 1)
        end += (tempo_map.played_pulses[0] - end) % unit
        return Note(onset, end - onset, note.pitch, note.velocity)

    tracks = tuple(replace(t, notes=tuple(sorted(map(written, t.notes)))) for t in cue.score.tracks)
    # A last beat that hangs over is not worth a bar.
    ends = (max(n.end_pulses - BEAT, n.onset_pulses + 1) for t in tracks for n in t.notes)
    extra = -((tempo_map.bar_pulses[-1] - max(ends, default=0)) // (TICKS_PER_BAR * SIXTEENTH))
    more = (replace(tempo_map.bars[-1], ticks=TICKS_PER_BAR),) * extra
    return Grid(tracks, replace(tempo_map, bars=tempo_map.bars + more), moved, bends)


def _move_onsets(
    tracks: Sequence[Track], tempo_map: TempoMap
) -> tuple[dict[int, int], dict[int, int]]:
    """The band moves together, and not onto a note of the same pitch, which would swallow one."""
    struck: dict[int, set[tuple[str, int]]] = defaultdict(set)
    for track in tracks:
        for note in track.notes:
            struck[note.onset_pulses].add((track.name, note.pitch))
    onsets, moved, bends = sorted(struck), {}, {}
    for index, onset in enumerate(onsets):
        if onset % SIXTEENTH == 0:
            continue
        notes, near = struck.pop(onset), _places_near(onset, tempo_map)
        place = next((p for p in near if notes.isdisjoint(struck.get(p, ()))), near[0])
        plain = _nearest(onset, THIRTY_SECOND)
        neighbours = [n for n in onsets[max(index - 1, 0) : index + 2] if n != onset]
        if place % THIRTY_SECOND and _can_bend(plain, neighbours, tempo_map):
            place, bends[plain] = plain, onset
        moved[onset] = place
        struck[place] |= notes
    return moved, bends


def _places_near(pulses: int, tempo_map: TempoMap) -> list[int]:
    """The places that sound at nearly the same time, simplest first."""
    seconds = tempo_map.seconds_at(pulses)
    near = [
        place
        for grid in _GRIDS
        for place in (_nearest(pulses, grid), pulses - pulses % grid, pulses + -pulses % grid)
        if abs(tempo_map.seconds_at(place) - seconds) <= MAX_SHIFT_SECONDS
    ]
    return near or [_nearest(pulses, _GRIDS[-1])]


def _can_bend(place: int, neighbours: Sequence[int], tempo_map: TempoMap) -> bool:
    """Whether a bend would leave every other note on time, and clear of its own bend."""
    return 0 < place < tempo_map.bar_pulses[-1] and all(
        abs(other - place) > (3 * THIRTY_SECOND if other % SIXTEENTH else 0) for other in neighbours
    )


def _nearest(pulses: float, grid: int) -> int:
    return round(pulses / grid) * grid
