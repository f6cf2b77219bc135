"""Faults of writing that can be counted. They are a floor: a cue without them can still be dull."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean, median

from vbgm.cue.parts import role_of
from vbgm.cue.score import Cue
from vbgm.music.tempo import PULSES_PER_TICK

# So many bars at each end are left out, since openings and endings are meant to be thin.
EDGE_BARS = 2
A2, D3 = 45, 50


@dataclass(frozen=True)
class Written:
    """A cue's pitched notes, less its first and last bars."""

    tune: list[tuple[int, int]]
    """Each note's tick and pitch."""
    backing: dict[int, set[int]]
    """By tick, the pitches that sound beside the tune."""
    bass: list[set[int]]
    """For each bar, the pitch classes that the bass plays."""
    bars: list[range]

    @classmethod
    def of(cls, cue: Cue) -> "Written":
        """Read the notes as they are played."""
        lines = [pulses // PULSES_PER_TICK for pulses in cue.sheet.tempo_map.played_pulses]
        bars = [range(start, end) for start, end in pairwise(lines)][EDGE_BARS:-EDGE_BARS]
        backing: dict[int, set[int]] = {tick: set() for bar in bars for tick in bar}
        tune, bass = [], []
        for track in (each for each in cue.score.tracks if not each.percussive):
            for note in track.notes:
                start, end = (
                    round(p / PULSES_PER_TICK) for p in (note.onset_pulses, note.end_pulses)
                )
                role = role_of(note.role or track.name)
                tune += [(start, note.pitch)] * (role == "lead" and start in backing)
                bass += [(start, note.pitch)] * (role == "bass")
                for tick in range(start, max(end, start + 1)) if role != "lead" else ():
                    backing.get(tick, set()).add(note.pitch)
        classes = [{pitch % 12 for tick, pitch in bass if tick in bar} for bar in bars]
        return cls(sorted(tune), backing, classes, bars)

    @property
    def repeats(self) -> list[bool]:
        """For each of the tune's notes but the first, whether it has the pitch of the last."""
        return [a == b for (_, a), (_, b) in pairwise(self.tune)]


def plain_faults(cue: Cue) -> Iterator[str]:
    """The name of each that a cue of more than four bars has."""
    notes = Written.of(cue)
    sounding = [sorted(pitches) for pitches in notes.backing.values() if pitches]
    if notes.repeats:
        if fmean(max(notes.backing[tick], default=0) > top for tick, top in notes.tune) > 0.25:
            yield "the accompaniment is above the tune"
        longest = max(len(list(run)) for _, run in groupby(pitch for _, pitch in notes.tune))
        if longest >= 7 or fmean(notes.repeats) >= 0.4:
            yield "the tune stays on one note"
    if any(len(classes) == 1 and len(list(run)) >= 6 for classes, run in groupby(notes.bass)):
        yield "the bass stays on one note"
    if median(pitches[0] for pitches in sounding) > A2:
        yield "there is no low end"
    muddy = (any(low <= D3 and high - low <= 4 for low, high in pairwise(p)) for p in sounding)
    if sum(muddy) >= 0.15 * len(notes.backing):
        yield "low notes are close together"
    classes = ({pitch % 12 for tick in bar for pitch in notes.backing[tick]} for bar in notes.bars)
    if fmean(len(each) < 3 for each in classes) >= 0.25:
        yield "the accompaniment is bare"
