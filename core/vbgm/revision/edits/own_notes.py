"""Telling which of a file's notes are a cue's own, and which of its tracks is which part."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vbgm.cue.score import Score, Track
from vbgm.exporting.midi import channels_of
from vbgm.exporting.notation.names import staff_name
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.support.errors import InputError

# A note that was quantised or nudged is still within half a sixteenth of where it was.
NEAR_PULSES = PULSES_PER_TICK / 2
# A track is taken for a part by its notes if this share of them is that part's.
MIN_PART_SHARE = 0.3


class FileNote(NamedTuple):
    """A note as a file has it, on the cue's pulses. A score gives no velocity."""

    onset: float
    end: float
    pitch: int
    velocity: int | None


class Exported(NamedTuple):
    """A note as our own file has it, and the cue's notes that it stands for."""

    onset: float
    end: float
    pitch: int
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Lane:
    """One of the file's tracks or staves."""

    name: str
    is_drum: bool
    channel: int
    program: int
    notes: list[FileNote]
    second_channel: bool
    """Its track has another channel, which came first."""


class ExportedPart:
    """A part's exported notes, to be looked up by their onsets."""

    def __init__(self, track: Track, exported: Sequence[Exported]) -> None:
        self.track, self.exported = track, sorted(exported)
        self._onsets = [each.onset for each in self.exported]

    def near(self, onset: float, reach_pulses: float) -> Iterator[Exported]:
        """The notes that start less than `reach_pulses` from an onset."""
        first = bisect_right(self._onsets, onset - reach_pulses)
        return iter(self.exported[first : bisect_left(self._onsets, onset + reach_pulses)])

    def nearest(self, onset: float) -> Exported | None:
        """The note that starts nearest to an onset."""
        index = bisect_left(self._onsets, onset)
        around = self.exported[max(index - 1, 0) : index + 1]
        return min(around, key=lambda each: abs(each.onset - onset), default=None)

    def recognises(self, note: FileNote, step_pulses: float) -> bool:
        """Whether it is one of these with at most one thing changed, or one that was quantised.

        Without a velocity too little is left to go by, so onset and pitch must both be the same.
        """
        for each in self.near(note.onset, max(NEAR_PULSES, step_pulses)):
            placed, pitched = abs(each.onset - note.onset) < step_pulses, each.pitch == note.pitch
            if note.velocity is None:
                if placed and pitched:
                    return True
                continue
            held = abs(each.end - note.end) < 2 * step_pulses
            struck = each.notes[0].velocity == note.velocity
            if (pitched and struck) or (placed and held and (pitched or struck)):
                return True
        return False


def count_recognised(
    lane: Lane, parts: Mapping[str, ExportedPart], step_pulses: float
) -> Counter[str]:
    """How many of a lane's notes each part knows."""
    return Counter(
        {
            name: sum(part.recognises(note, step_pulses) for note in lane.notes)
            for name, part in parts.items()
        }
    )


def part_named(name: str, parts: Mapping[str, ExportedPart]) -> str | None:
    """The part that a track's name gives, as ours do and as DAWs add to them: "take 1 - Bass"."""
    text = " ".join(name.lower().split())
    if same := [own for own, part in parts.items() if text == staff_name(part.track).lower()]:
        return same[0]
    return next((word for word in reversed(re.findall(r"[^\W_]+", text)) if word in parts), None)


def lanes_by_part(
    lanes: Sequence[Lane], counts: Sequence[Counter[str]], parts: Mapping[str, ExportedPart]
) -> dict[str, list[Lane]]:
    """Each part's lanes, known by their notes and names, or else by their channel or sound."""
    found: dict[str, list[Lane]] = defaultdict(list)
    unclaimed = {name: len(part.exported) for name, part in parts.items()}
    unnamed, unknown = [], []
    for lane, count in zip(lanes, counts, strict=True):
        named, (best, known) = part_named(lane.name, parts), count.most_common(1)[0]
        best_known = best if known >= MIN_PART_SHARE * len(lane.notes) else None
        # A line that was copied to another part's track is that part's now.
        copied = any(other is not count and other[best] >= known for other in counts)
        if named and (copied or not best_known or 2 * count[named] >= known):
            found[named].append(lane)
            unclaimed[named] -= count[named]
        else:
            unnamed.append((known, parts[best].track.program == lane.program, best_known, lane))
    for known, _, likest, lane in sorted(unnamed, key=lambda each: each[:2], reverse=True):
        if likest and known <= 2 * unclaimed[likest]:
            found[likest].append(lane)
            unclaimed[likest] -= known
        else:
            unknown.append((likest, lane))
    for likest, lane in unknown:
        if not (name := _by_sound(lane, parts, set(found)) or likest):
            raise InputError(
                f"its track {lane.name[:40]!r} is none of the cue's parts;"
                f" name it after one of them: {', '.join(parts)}"
            )
        found[name].append(lane)
    for name in parts.keys() - found.keys():
        if any(
            _holds_too(lane, count, name, parts) for lane, count in zip(lanes, counts, strict=True)
        ):
            raise InputError(
                f"it has {name} on one track with other parts; export a track for each"
            )
    return found


def _holds_too(
    lane: Lane, count: Counter[str], name: str, parts: Mapping[str, ExportedPart]
) -> bool:
    """Whether a lane has most of a part's notes, beside those of the part that it is taken for."""
    most = 0.8 * len(parts[name].exported)
    return count[name] > most > 0 and len(lane.notes) - max(count.values()) > most


def _by_sound(lane: Lane, parts: Mapping[str, ExportedPart], taken: set[str]) -> str | None:
    """The one part without a lane that has this program, or else this channel in our MIDI file."""
    own = channels_of(Score(tuple(part.track for part in parts.values())))
    free = [n for n, p in parts.items() if n not in taken and p.track.percussive == lane.is_drum]
    alike = [name for name in free if parts[name].track.program == lane.program]
    placed = [name for name in alike or free if own[name] == lane.channel]
    return next((each[0] for each in (alike, placed, free) if len(each) == 1), None)
