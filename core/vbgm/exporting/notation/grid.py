"""Where on the page each note is written.

Swing, strums and a player's looseness are taken out, so nearly every note lands on a sixteenth. A
beat whose notes lie in threes is a triplet, and thirty-seconds are for notes that need them.

A user's hit can lie anywhere. It is written on the nearest sixteenth if that is near enough, and
else on the nearest thirty-second. If that too is audibly off, playback is *bent* to it: the
thirty-seconds on either side get tempos that are not printed. Only where other notes crowd it is a
finer value written.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from vbgm.cue.score import Cue, Track
from vbgm.exporting.notation.bars import Bars, nearest
from vbgm.exporting.notation.values import BEAT, EIGHTH, PLAIN_VALUES, SIXTEENTH, THIRTY_SECOND
from vbgm.music.metre import METRES
from vbgm.music.notes import Note

# Half a 128th note is 23 ms at 40 BPM, the slowest tempo, so some value always comes this near.
MAX_SHIFT_SECONDS = 0.025
# The composer's players stay this near their places, and a triplet lies 80 pulses from a sixteenth.
LOOSE_PULSES = SIXTEENTH // 4
# A note is taken for a triplet or a thirty-second only if it is this near one.
EXACT_PULSES = 25
_GRIDS = [value for value in PLAIN_VALUES if value <= SIXTEENTH]


class Placed(NamedTuple):
    """A note's written start and end."""

    start: int
    end: int
    note: Note

    @property
    def pitch(self) -> int:
        """The note's."""
        return self.note.pitch


@dataclass(frozen=True)
class Grid:
    """A cue's notes and bars as they are written."""

    bars: Bars
    """With more bars than the cue where the closing chord rings past its own."""
    notes: Mapping[str, list[Placed]]
    """Each part's, in order."""
    hits: Mapping[int, int]
    """The written place of each of the user's hits."""
    bends: Mapping[int, int]
    """The onset that playback is bent to at a written place."""

    def place(self, pulses: float) -> int:
        """Where a moment is written: with the hit that is there, or on a sixteenth."""
        plain = min(max(self.bars.sixteenth(pulses), 0), self.bars.lines[-1] - SIXTEENTH)
        return next(
            (self.hits[p] for p in range(round(pulses) - 1, round(pulses) + 2) if p in self.hits),
            plain,
        )


def grid_of(cue: Cue) -> Grid:
    """Put every onset and release on a place that can be written."""
    tempo_map = cue.sheet.tempo_map
    # A last beat that hangs over is not worth a bar.
    ends = (
        max(nearest(note.end_pulses, SIXTEENTH) - BEAT, note.onset_pulses + THIRTY_SECOND + 1)
        for track in cue.score.tracks
        for note in track.notes
    )
    full = replace(tempo_map.bars[-1], ticks=METRES[tempo_map.bars[-1].grouping].ticks)
    extra = -((tempo_map.bar_pulses[-1] - max(ends, default=0)) // (full.ticks * SIXTEENTH))
    bars = Bars(replace(tempo_map, bars=tempo_map.bars + (full,) * extra))
    hits, bends = _place_hits(cue, bars)
    closing = {at + tempo_map.lead_in_bars for at, plan in enumerate(cue.sheet.bars) if plan.final}
    notes = {track.name: _placed(track, hits, closing, bars) for track in cue.score.tracks}
    return Grid(bars, notes, hits, bends)


def _place_hits(cue: Cue, bars: Bars) -> tuple[dict[int, int], dict[int, int]]:
    """The band moves together, and not onto a note of the same pitch, which would swallow one."""
    times = (accent.exact_seconds for plan in cue.sheet.bars for accent in plan.accents)
    exact = sorted({round(bars.tempo_map.pulses_at(at)) for at in times if at is not None})
    struck: dict[int, set[tuple[str, int]]] = defaultdict(set)
    on_hit: dict[int, set[tuple[str, int]]] = defaultdict(set)
    for track in cue.score.tracks if exact else ():
        for note in track.notes:
            hit = _hit_of(note, exact, bars)
            group = struck[bars.sixteenth(note.onset_pulses)] if hit is None else on_hit[hit]
            group.add((track.name, note.pitch))
    onsets, places, bends = sorted({*struck, *exact}), {}, {}
    for hit in exact:
        near = _places_near(hit, bars)
        place = next((p for p in near if on_hit[hit].isdisjoint(struck.get(p, ()))), near[0])
        plain, index = nearest(hit, THIRTY_SECOND), bisect_left(onsets, hit)
        neighbours = [n for n in onsets[max(index - 1, 0) : index + 2] if n != hit]
        if place % THIRTY_SECOND and _can_bend(plain, neighbours, bars):
            place, bends[plain] = plain, hit
        places[hit] = place
        struck[place] |= on_hit[hit]
    return places, bends


def _hit_of(note: Note, hits: Sequence[int], bars: Bars) -> int | None:
    """The hit that a note strikes, if it is nearer to one than to a sixteenth."""
    onset, index = note.onset_pulses, bisect_right(hits, note.onset_pulses)
    hit = min(hits[max(index - 1, 0) : index + 1], key=lambda at: abs(at - onset), default=None)
    if hit is None or abs(hit - onset) > LOOSE_PULSES:
        return None
    return hit if abs(hit - onset) <= bars.stray(onset) else None


def _places_near(pulses: int, bars: Bars) -> list[int]:
    """The places that sound at nearly the same time, simplest first."""
    seconds_at, straight = bars.tempo_map.seconds_at, round(bars.straight(pulses))
    near = [
        place
        for grid in _GRIDS
        for place in (
            nearest(straight, grid),
            straight - straight % grid,
            straight + -straight % grid,
        )
        if abs(seconds_at(bars.swung(place)) - seconds_at(pulses)) <= MAX_SHIFT_SECONDS
        and 0 <= place < bars.lines[-1]
    ]
    return near or [min(nearest(straight, _GRIDS[-1]), bars.lines[-1] - _GRIDS[-1])]


def _can_bend(place: int, neighbours: Sequence[int], bars: Bars) -> bool:
    """Whether a bend would leave every other note on time, and clear of its own bend."""
    return (
        0 < place < bars.lines[-1]
        and not bars.tempo_map.bars[bars.index(place)].swing
        and all(abs(n - place) > (3 * THIRTY_SECOND if n % SIXTEENTH else 0) for n in neighbours)
    )


def _placed(track: Track, hits: Mapping[int, int], closing: set[int], bars: Bars) -> list[Placed]:
    exact = sorted(hits)
    on_hit = {note: hit for note in track.notes if (hit := _hit_of(note, exact, bars)) is not None}
    triplets = _triplets([note for note in track.notes if note not in on_hit], bars)
    for hit in on_hit.values():
        if bars.beat_start(hits[hit]) != hits[hit]:
            triplets.pop(bars.beat_start(hits[hit]), None)
    placed = []
    taken: dict[int, list[Note]] = defaultdict(list)
    for note in track.notes:
        start = hits[on_hit[note]] if note in on_hit else _start(note, triplets, taken, bars)
        taken[start].append(note)
        # Players release by ear, so an exact release would only add ties and small rests.
        end = max(bars.sixteenth(note.end_pulses), start + 1)
        beat = bars.beat_start(end - 1)
        if step := triplets.get(beat):
            end = max(
                beat + nearest(note.end_pulses - beat, step), start + step - (start - beat) % step
            )
            end = min(end, beat + BEAT)
        else:
            unit = bars.beat_pulses(end - 1) if bars.index(start) in closing else EIGHTH
            end = min(end + (beat - end) % unit, bars.lines[bars.index(end - 1) + 1])
        placed.append(Placed(start, end, note))
    return sorted(placed)


def _triplets(notes: Sequence[Note], bars: Bars) -> dict[int, int]:
    """The step of each beat, by its start, whose notes fit threes or sixes and not sixteenths."""
    beats = defaultdict(set)
    for note in notes:
        beats[bars.beat_start(note.onset_pulses + LOOSE_PULSES)].add(note.onset_pulses)
    steps = {}
    for beat, onsets in beats.items():
        whole = bars.beat_pulses(beat) == BEAT and bars.index(beat + BEAT - 1) == bars.index(beat)
        inner = [onset - beat for onset in onsets if onset - beat > LOOSE_PULSES]
        if whole and any(bars.stray(beat + into) > LOOSE_PULSES for into in inner):
            for step in (BEAT // 6,) * (len(inner) > 1) + (BEAT // 3,):
                if all(abs(into - nearest(into, step)) <= EXACT_PULSES for into in inner):
                    steps[beat] = step
    return steps


def _start(
    note: Note, triplets: Mapping[int, int], taken: Mapping[int, list[Note]], bars: Bars
) -> int:
    onset = note.onset_pulses
    beat = bars.beat_start(onset + LOOSE_PULSES)
    if step := triplets.get(beat):
        return beat + nearest(onset - beat, step)
    straight = bars.straight(onset)
    places = [bars.sixteenth(onset), nearest(straight, THIRTY_SECOND)]
    loose = bars.stray(onset) <= LOOSE_PULSES
    if not loose and abs(straight - places[1]) <= EXACT_PULSES:
        del places[0]
    places += [places[-1] + THIRTY_SECOND]

    def is_free(place: int) -> bool:
        """Notes that follow one another are no chord."""
        return (
            place < bars.lines[-1]
            and (place == bars.beat_start(place) or bars.beat_start(place) not in triplets)
            and not any(
                other.pitch == note.pitch or (not loose and other.end_pulses - EXACT_PULSES < onset)
                for other in taken.get(place, ())
            )
        )

    return next(filter(is_free, places), min(places[0], bars.lines[-1] - THIRTY_SECOND))
