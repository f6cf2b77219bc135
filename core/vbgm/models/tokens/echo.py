"""Echo: what came next at the same place in another bar.

Linear attention cannot recall a bar exactly, and music is mostly recall. So each token carries,
for several other bars, the token that followed its own place (tick, part, note index) there.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from vbgm.cue.plan import BarPlan, Closeness
from vbgm.models.tokens.vocabulary import MAX_PARTS, PITCH_COUNT, GridNote, Kind, likeness_class
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.metre import METRES, TICKS_PER_BAR

Place = tuple[int, int]
"""A tick and a part."""
Groups = dict[Place, tuple[GridNote, ...]]
"""A bar's notes, by the place on which they start, in token order."""


class Offer(NamedTuple):
    """One echo's columns: the token that came next, and how much it may be trusted."""

    likeness: int = 0
    matched: int = 0
    """How well the echo foretold the token before."""
    next: int = 0
    kind: int = 0
    tick: int = 0
    density: int = 0
    strength: int = 0
    part: int = 0
    pitch: int = 0
    duration: int = 0
    velocity: int = 0
    moved_pitch: int = 0


class Source(NamedTuple):
    """The bar that a part echoes."""

    groups: Groups
    plan: BarPlan
    closeness: int = Closeness.OPEN


NO_ECHO = Offer()
# The typical Jaccard overlaps of onsets and of notes that each closeness stands for.
OVERLAPS: dict[int, tuple[float | None, float | None]] = {
    Closeness.OPEN: (None, None),
    Closeness.FREE: (0.2, 0.05),
    Closeness.LOOSE: (0.55, 0.2),
    Closeness.VARIED: (0.75, 0.6),
    Closeness.SAME_RHYTHM: (0.95, 0.2),
    Closeness.NEARLY: (0.95, 0.75),
    Closeness.EXACT: (1.0, 1.0),
}
_LIKENESS = {name: tuple(map(likeness_class, both)) for name, both in OVERLAPS.items()}

_DIFFERS, _NEARLY, _SAME = 1, 2, 3
# Plain ints, as looking up an enum's member costs a tenth of a row's time.
_BAR, _BEAT, _NOTE = map(int, (Kind.BAR, Kind.BEAT, Kind.NOTE))
_FIRST_BEAT = 2
_FIRST_PITCH = _FIRST_BEAT + TICKS_PER_BAR * MAX_PARTS


@cache
def moved_pitches(old_chord: int, new_chord: int) -> Sequence[int]:
    """Where each pitch lands when a figure follows the root, by scale steps where it can."""
    old_root, new_root = old_chord % 12, new_chord % 12
    semitones = (new_root - old_root + 6) % 12 - 6
    moved = list(range(PITCH_COUNT))
    for pitch in range(12, 116):
        moved[pitch] = pitch + semitones
        if {old_root, new_root, pitch % 12} <= set(MAJOR_SCALE):
            steps = MAJOR_SCALE.index(new_root) - MAJOR_SCALE.index(old_root)
            target = MAJOR_SCALE[(MAJOR_SCALE.index(pitch % 12) + steps) % 7]
            moved[pitch] += (target - moved[pitch] + 6) % 12 - 6
    return moved


def grouped(notes: Iterable[GridNote]) -> Groups:
    """Notes by the place on which they start."""
    return {place: tuple(group) for place, group in groupby(sorted(notes), lambda n: (n[0], n[1]))}


class Echo:
    """Another bar, or one for each part, as seen from the bar being written."""

    def __init__(self, sources: Mapping[int, Source], plan: BarPlan, density_after: int) -> None:
        self._groups = {
            place: group
            for part, source in sources.items()
            for place, group in source.groups.items()
            if place[1] == part and place[0] < plan.ticks
        }
        self._places = sorted(self._groups)
        self._second_chord_tick = METRES[plan.metre].second_chord_tick
        # For each part and half bar: the likeness columns of its onsets and notes, and its moves.
        self._views = {
            part: [
                (
                    2 * _LIKENESS[source.closeness][0] + (old == new),
                    2 * _LIKENESS[source.closeness][1] + (old == new),
                    moved_pitches(old, new),
                )
                for old, new in zip(source.plan.chords, plan.chords, strict=True)
            ]
            for part, source in sources.items()
        }
        self._any_view = next(iter(self._views.values()))
        self._density_after = density_after

    def offer(self, place: Place, played: Sequence[GridNote], notes_left: int) -> Offer:
        """The columns for the token that leaves `played` sounding at `place`."""
        half = place[0] >= self._second_chord_tick
        likeness, note_likeness, moved = self._views.get(place[1], self._any_view)[half]
        group = self._groups.get(place, ())
        index = len(played)

        if index > len(group) or not group:
            matched = _DIFFERS
        elif not played:
            matched = _SAME if len(group) == notes_left else _NEARLY
        else:
            then, now = group[index - 1].pitch, played[-1].pitch
            matched = _SAME if now == then else _NEARLY if now == moved[then] else _DIFFERS

        if notes_left:
            if index >= len(group):
                return Offer(note_likeness, matched)
            _, _, pitch, duration, velocity = group[index]
            note = (pitch + 1, duration + 1, velocity + 1, moved[pitch] + 1)
            return Offer(note_likeness, matched, _FIRST_PITCH + pitch, _NOTE, 0, 0, 0, 0, *note)

        following = bisect_right(self._places, place)
        if following == len(self._places):
            return Offer(likeness, matched, 1, _BAR, density=self._density_after)
        tick, part = self._places[following]
        ahead = _FIRST_BEAT + (tick - place[0] if place[0] > 0 else tick) * MAX_PARTS + part
        strength = len(self._groups[tick, part])
        likeness = self._views[part][half][0]
        return Offer(likeness, matched, ahead, _BEAT, tick + 1, 0, strength, part + 1)
