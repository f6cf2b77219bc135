"""The band in the tune's own rhythm: early into a bar with it, or striking its last notes."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import BarNote, BarParts, ended_at
from vbgm.composer.figures.band_bar import BandBar
from vbgm.composer.figures.drums import RIDE
from vbgm.cue.parts import CLOSED_HAT, KICK, role_of
from vbgm.music.metre import METRES

PUSH_TICKS = 2


def push(bar: BarParts, following: BarParts, ticks: int, names: Collection[str]) -> None:
    """Move these parts' first chord or kick in the `following` bar to the end of this one."""
    at = ticks - PUSH_TICKS
    for name in names:
        first = min((note.tick for note in following[name]), default=0)
        head = [note for note in following[name] if note.tick == first]
        if role_of(name) == "drums":
            bar[name] = [*bar[name], BarNote(at, KICK, velocity=PLAIN_VELOCITY + 1)]
            if len(head) > 1:
                following[name] = [n for n in following[name] if (n.tick, n.pitch) != (0, KICK)]
        elif head:
            held = PUSH_TICKS + (first or head[0].ticks)
            early = [BarNote(at, note.pitch, held, PLAIN_VELOCITY + 1) for note in head]
            bar[name] = ended_at(bar[name], at) + early
            following[name] = [note for note in following[name] if note.tick]


def strike_together(
    played: BarParts, bar: BandBar, carriers: Mapping[str, Sequence[Sequence[int]]]
) -> None:
    """The kick, the bass and the parts that carry the chords stop their figures to hit the tune."""
    plan = bar.plan
    last_beat = plan.ticks - METRES[plan.metre].beat_ticks
    ticks = sorted({*plan.chord_ticks, *(n.tick for n in bar.tune if n.tick < last_beat - 1)})
    if not 1 < len(ticks) < 5 or any(tick + 1 in ticks for tick in ticks):
        return
    spans = list(pairwise([*ticks, last_beat]))
    for name, notes in played.items():
        later = [note for note in notes if note.tick >= last_beat]
        if role_of(name) == "drums":
            cymbals = [n for n in notes if n.pitch in (CLOSED_HAT, RIDE) and not n.tick % 4]
            played[name] = [BarNote(tick, KICK, velocity=PLAIN_VELOCITY + 1) for tick in ticks]
            played[name] += [note for note in cymbals if note.tick < last_beat] + later
        elif name in carriers or role_of(name) == "bass":
            roots = [[n.pitch for n in notes if n.tick == tick] for tick in plan.chord_ticks]
            voicings = carriers.get(name, roots)
            played[name] = later * (name not in carriers) + [
                BarNote(start, pitch, end - start, PLAIN_VELOCITY + 1)
                for start, end in spans
                for pitch in voicings[sum(start >= tick for tick in plan.chord_ticks[1:])]
            ]
            played[name].sort()
