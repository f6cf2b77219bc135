"""Echo: what came next at the same place in an earlier bar.

Linear attention cannot recall a bar exactly, and music is mostly recall. So each token carries,
for several earlier bars, the token that followed its own place (tick, part, note index) there.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

from vbgm.cue.plan import BarPlan
from vbgm.models.tokens.columns import Row
from vbgm.models.tokens.vocabulary import MAX_PARTS, PITCH_COUNT, GridNote, Kind
from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.metre import TICKS_PER_BAR

Place = tuple[int, int]
"""A tick and a part."""
Groups = dict[Place, tuple[GridNote, ...]]
"""A bar's notes, by the place on which they start, in token order."""

NO_ECHO: Row = (0,) * 12

_DIFFERS, _NEARLY, _SAME = 1, 2, 3
_HALF_BAR = TICKS_PER_BAR // 2
# Plain ints, as looking up an enum's member costs a tenth of a row's time.
_BAR, _BEAT, _NOTE = map(int, (Kind.BAR, Kind.BEAT, Kind.NOTE))
_FIRST_BEAT = 2
_FIRST_PITCH = _FIRST_BEAT + TICKS_PER_BAR * MAX_PARTS


@cache
def _moved_pitches(old_chord: int, new_chord: int) -> Sequence[int]:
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


class Echo:
    """One earlier bar, as seen from the bar being written."""

    def __init__(
        self,
        source: Groups,
        source_plan: BarPlan,
        plan: BarPlan,
        *,
        part_mask: int,
        likeness: int,
        density_after: int,
    ) -> None:
        self._groups = source
        self._places = [
            (tick, part) for tick, part in source if part_mask >> part & 1 and tick < plan.ticks
        ]
        halves = list(zip(source_plan.chords, plan.chords, strict=True))
        self._moved = [_moved_pitches(old, new) for old, new in halves]
        self._likeness = [2 * likeness + (old == new) for old, new in halves]
        self._density_after = density_after

    def columns(self, place: Place, played: Sequence[GridNote], notes_left: int) -> Row:
        """This source's columns for the token that leaves `played` sounding at `place`."""
        half = place[0] >= _HALF_BAR
        likeness, moved = self._likeness[half], self._moved[half]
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
                return (likeness, matched, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
            _, _, pitch, duration, velocity = group[index]
            note = (pitch + 1, duration + 1, velocity + 1, moved[pitch] + 1)
            return (likeness, matched, _FIRST_PITCH + pitch, _NOTE, 0, 0, 0, 0, *note)

        following = bisect_right(self._places, place)
        if following == len(self._places):
            return (likeness, matched, 1, _BAR, 0, self._density_after, 0, 0, 0, 0, 0, 0)
        tick, part = self._places[following]
        ahead = _FIRST_BEAT + (tick - place[0] if place[0] > 0 else tick) * MAX_PARTS + part
        strength = len(self._groups[tick, part])
        return (likeness, matched, ahead, _BEAT, tick + 1, 0, strength, part + 1, 0, 0, 0, 0)
