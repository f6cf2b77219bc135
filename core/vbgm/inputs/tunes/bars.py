"""A tune's own bars, laid into those of a metre that the band plays.

1. Find the bars that the tune sounds in, and the time signature that it spends longest in.
2. Take the band's metre that has the same beats.
3. Start each bar where the band has a strong beat. Two short bars that make one, as a repeat sign
   splits them, count as one. A bar that is still too short or too long is lengthened.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from vbgm.music.metre import COMMON_TIME, METRES
from vbgm.music.midi import MidiPiece, TimeSignature
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK

# A note that is played this early still belongs to the bar line after it: under a 32nd note.
EARLY_PULSES = 100
# How far apart each metre's strong beats are.
_STRONG_PULSES = {
    COMMON_TIME: 8 * PULSES_PER_TICK,
    "3/4": 12 * PULSES_PER_TICK,
    "6/8": 6 * PULSES_PER_TICK,
}


@dataclass(frozen=True)
class WrittenBar:
    """One of the file's bars."""

    start_pulses: float
    length_pulses: float
    signature: TimeSignature


@dataclass(frozen=True)
class Barring:
    """Where the file's positions fall in the band's bars, counted from the tune's first."""

    metre: str
    written: TimeSignature
    """The tune's own metre."""
    pickup: bool
    lengthened_bars: int
    scale: float
    """How much longer a note is in the band's metre."""
    file_starts: tuple[float, ...]
    band_starts: tuple[float, ...]
    """Where each of those bars starts for the band."""

    @property
    def crosses_bar_lines(self) -> bool:
        """Neither its bars nor the band's are a whole number of the other's."""
        own = round(self.written.bar_pulses * self.scale)
        band = METRES[self.metre].ticks * PULSES_PER_TICK
        return bool(max(own, band) % min(own, band))

    def place(self, pulses: float, early_pulses: float = EARLY_PULSES) -> int:
        """The position that one of the file's gets."""
        bar = max(bisect_right(self.file_starts, pulses + early_pulses) - 1, 0)
        return round(self.band_starts[bar] + (pulses - self.file_starts[bar]) * self.scale)

    def placed(self, line: Sequence[Note]) -> list[Note]:
        """Notes in their places, still one at a time. One that lasts to a bar line still does."""
        onsets = [max(self.place(note.onset_pulses), 0) for note in line]
        notes = []
        for note, onset, following in zip(line, onsets, [*onsets[1:], math.inf], strict=True):
            end = self.place(note.end_pulses, min(note.duration_pulses // 2, EARLY_PULSES))
            length = max(round(min(end, following)) - onset, 1)
            notes.append(replace(note, onset_pulses=onset, duration_pulses=length))
        return notes


def written_bars(piece: MidiPiece, melody: Sequence[Note]) -> list[WrittenBar]:
    """From the bar in which the melody starts to that of its last note."""
    if piece.notation:
        signatures = list(piece.notation.bars)
    else:
        stated = [TimeSignature(0, 4, 4), *piece.metres]
        changes = [round(each.pulses / PULSES_PER_TICK) for each in stated]
        signatures = [
            replace(stated[bisect_right(changes, tick) - 1], pulses=tick * PULSES_PER_TICK)
            for tick in piece.bar_lines().tolist()
        ]
    starts = [each.pulses for each in signatures]
    ends = [*starts[1:], starts[-1] + signatures[-1].bar_pulses]
    first, last = (
        bisect_right(starts, note.onset_pulses + EARLY_PULSES) - 1
        for note in (melody[0], melody[-1])
    )
    return [
        WrittenBar(starts[at], ends[at] - starts[at], replace(signatures[at], pulses=0))
        for at in range(first, last + 1)
    ]


def main_signature(bars: Sequence[WrittenBar]) -> TimeSignature:
    """The one that lasts longest."""
    lasting: dict[TimeSignature, float] = defaultdict(float)
    for bar in bars:
        lasting[bar.signature] += bar.length_pulses
    return max(lasting, key=lasting.__getitem__)


def holding_metre(signature: TimeSignature) -> tuple[str, float]:
    """The band's metre with the same beats, and how much longer a note is in it."""
    count, unit = signature.numerator, signature.denominator
    if count % 3:
        return COMMON_TIME, 1
    if unit < 8:
        return "3/4", unit / 4
    # Three beats that divide in three are a bar of 3/4 in triplets.
    return ("3/4", unit / 12) if count == 9 else ("6/8", unit / 8)


def barring_of(bars: Sequence[WrittenBar], melody: Sequence[Note]) -> Barring:
    """Lay out the bars, which hold the melody."""
    written = main_signature(bars)
    metre, scale = holding_metre(written)
    bars = _with_room_for_pickups(bars, melody, written.bar_pulses)
    leads_in = _leads_in(bars, melody, written.bar_pulses)
    full, bar_pulses = round(written.bar_pulses * scale), METRES[metre].ticks * PULSES_PER_TICK
    # A metre such as 5/4 keeps its rhythm, and so runs across the band's bar lines.
    strong = math.gcd(_STRONG_PULSES[metre], full)

    lengths = [round(bar.length_pulses * scale) for bar in bars]
    # The tune starts with the band's bar in which its first note falls.
    downbeat = lengths[0] * leads_in
    first = (melody[0].onset_pulses + EARLY_PULSES - bars[0].start_pulses) * scale
    before = math.ceil((downbeat - first) / bar_pulses)
    starts, lengthened = [before * bar_pulses - downbeat], 0
    for at, (length, following) in enumerate(pairwise(lengths), 1):
        line = starts[-1] + length
        completes = length + following == full and not (leads_in and at == 1)
        # A stray short bar is a pickup, so it is its end that falls on a strong beat.
        leads = following < full / 2 and at + 1 < len(bars)
        extra = 0 if completes and not starts[-1] % strong else -(line + following * leads) % strong
        starts.append(line + extra)
        lengthened += bool(extra)
    file_starts = tuple(bar.start_pulses for bar in bars)
    return Barring(metre, written, before == 1, lengthened, scale, file_starts, tuple(starts))


def _with_room_for_pickups(
    bars: Sequence[WrittenBar], melody: Sequence[Note], full_pulses: float
) -> list[WrittenBar]:
    """A pickup that comes round again takes the end of the bar before, if no note starts there."""
    onsets = [note.onset_pulses + EARLY_PULSES for note in melody]
    fitted = list(bars)
    for at, (bar, pickup) in enumerate(pairwise(bars[:-1])):
        if bar.length_pulses == full_pulses and pickup.length_pulses < full_pulses / 2:
            tail = (pickup.start_pulses - pickup.length_pulses, pickup.start_pulses)
            if bisect_left(onsets, tail[0]) == bisect_left(onsets, tail[1]):
                fitted[at] = replace(bar, length_pulses=full_pulses - pickup.length_pulses)
    return fitted


def _leads_in(bars: Sequence[WrittenBar], melody: Sequence[Note], full_pulses: float) -> bool:
    """Whether the first bar is a pickup.

    It is if it is written short, if the tune enters in its second half, or if the tune enters
    late and whole phrases of four bars follow.
    """
    into = melody[0].onset_pulses + EARLY_PULSES - bars[0].start_pulses
    late = into >= PULSES_PER_TICK and len(bars) % 4 == 1
    short = bars[0].length_pulses < full_pulses
    return len(bars) > 1 and (short or into >= full_pulses / 2 or late)
