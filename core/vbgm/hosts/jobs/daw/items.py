"""MIDI items as they lie in a project, and which of their notes are still a cue's own.

An item may have been split, glued or moved, so nothing about it says where the cue starts. That
moment, the origin, is found from its notes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from vbgm.cue.parts import title_of
from vbgm.cue.score import Cue, Track
from vbgm.exporting.report import clock
from vbgm.hosts.jobs.answers import Json
from vbgm.music.notes import Note
from vbgm.support.errors import InputError

# Enough to tell where an item belongs in the cue.
_OPENING_NOTES = 100
# The commonest gaps between an item's notes and the cue's are tried as origins.
_PROPOSALS = 4


class Played(NamedTuple):
    """A note in an item."""

    start_seconds: float
    end_seconds: float
    pitch: int
    velocity: int
    channel: int = 0
    muted: bool = False

    def later(self, seconds: float) -> "Played":
        """The same note, moved."""
        return self._replace(
            start_seconds=self.start_seconds + seconds, end_seconds=self.end_seconds + seconds
        )


class Event(NamedTuple):
    """Any MIDI message but a note."""

    seconds: float
    message: str
    """Its bytes, in hexadecimal."""
    flags: int = 0
    """The DAW's own: whether it is muted, and the shape of the curve after it."""


@dataclass(frozen=True)
class Item:
    """What one item plays."""

    number: int
    """The host's name for it."""
    start_seconds: float
    end_seconds: float
    step_seconds: float
    """The length of its MIDI tick. Times closer than this are the same."""
    notes: Sequence[Played]
    events: Sequence[Event]

    @classmethod
    def read(cls, number: int, item: Json) -> "Item":
        """From the job."""
        notes = sorted(Played(*note) for note in item["notes"])
        events = [Event(*event) for event in item["events"]]
        start, end, step = item["start_seconds"], item["end_seconds"], item["step_seconds"]
        return cls(number, start, end, step, notes, events)

    def counted_from(self, origin_seconds: float) -> "Item":
        """With all its times from that moment."""
        return replace(
            self,
            start_seconds=self.start_seconds - origin_seconds,
            end_seconds=self.end_seconds - origin_seconds,
            notes=[note.later(-origin_seconds) for note in self.notes],
            events=[each._replace(seconds=each.seconds - origin_seconds) for each in self.events],
        )

    def covers(self, seconds: float) -> bool:
        """Whether a note that starts then is in it."""
        return self.start_seconds <= seconds + self.step_seconds / 2 < self.end_seconds

    def overlaps(self, start_seconds: float, seconds: float) -> bool:
        """Whether it plays during a span."""
        shared = min(self.end_seconds, start_seconds + seconds)
        return shared - max(self.start_seconds, start_seconds) > self.step_seconds


Parts = Mapping[str, Sequence[Item]]
"""By the part's name. A part whose track is gone is not there."""


def played_notes(cue: Cue, track: Track, channel: int = 0) -> list[Played]:
    """A part's notes, in seconds."""
    at = cue.sheet.tempo_map.seconds_at
    return [
        Played(at(note.onset_pulses), at(note.end_pulses), note.pitch, note.velocity, channel)
        for note in track.notes
    ]


class _OwnNotes:
    """One part's notes in the cue, to be looked up by pitch."""

    def __init__(self, cue: Cue, track: Track) -> None:
        self._by_pitch: dict[int, list[tuple[Played, Note]]] = defaultdict(list)
        for played, note in zip(played_notes(cue, track), track.notes, strict=True):
            self._by_pitch[note.pitch].append((played, note))

    def gaps(self, note: Played) -> list[float]:
        """How much later it starts than each one of its pitch and velocity."""
        alike = (own for own, _ in self._by_pitch[note.pitch] if own.velocity == note.velocity)
        return [note.start_seconds - own.start_seconds for own in alike]

    def find(self, note: Played, item: Item) -> Note | None:
        """The one that an item's note is, or a piece of that was cut at the item's edge."""
        step, same_pitch = item.step_seconds, self._by_pitch[note.pitch]
        cut_head = note.start_seconds < item.start_seconds + step
        cut_tail = note.end_seconds > item.end_seconds - step
        for own, found in same_pitch:
            start = max(own.start_seconds, item.start_seconds) if cut_head else own.start_seconds
            if (
                own.velocity != note.velocity
                or abs(start - note.start_seconds) > step
                or (start > own.start_seconds and own.end_seconds <= start)
            ):
                continue
            # Where notes of one pitch overlap, a DAW swaps their ends or lets the first go early.
            ends = [own.end_seconds] + [
                edge
                for other, _ in same_pitch
                if other.start_seconds < own.end_seconds and own.start_seconds < other.end_seconds
                for edge in (other.start_seconds, other.end_seconds)
                if other is not own
            ]
            ends = [min(end, item.end_seconds) for end in ends] if cut_tail else ends
            if any(abs(end - note.end_seconds) <= 1.5 * step for end in ends):
                return found
        return None


def on_cue_time(
    cue: Cue, parts: Parts, picture_start_seconds: float, recut_seconds: float | None
) -> tuple[float, Parts]:
    """The origin, and the items that lie in the music, with their times counted from its start.

    `recut_seconds` is the picture's length if it has changed. A ripple edit has then moved pieces
    of every track alike, so each item is counted from the origin that those beside it agree on.
    """
    own = {track.name: _OwnNotes(cue, track) for track in cue.score.tracks}
    parts = {name: items for name, items in parts.items() if name in own}
    found = [
        (item, *_origin(item, own[name], picture_start_seconds))
        for name, items in parts.items()
        for item in items
    ]

    def agreed(among: Iterable[tuple[Item, float, int]], otherwise: float) -> float:
        votes = [(item.step_seconds, origin, count) for item, origin, count in among if count]

        def support(origin: float) -> tuple[int, float]:
            notes = sum(count for step, other, count in votes if abs(other - origin) <= step)
            return notes, -abs(origin - picture_start_seconds)

        return max((origin for _, origin, _ in votes), key=support, default=otherwise)

    origin = agreed(found, picture_start_seconds)

    def placed(item: Item) -> Item | None:
        in_music = item.overlaps(origin, cue.rhythm.duration_seconds)
        if recut_seconds is None:
            return item.counted_from(origin) if in_music else None
        if not (in_music or item.overlaps(picture_start_seconds, recut_seconds)):
            return None
        middle = (item.start_seconds + item.end_seconds) / 2
        return item.counted_from(agreed((each for each in found if each[0].covers(middle)), origin))

    return origin, {name: list(filter(None, map(placed, items))) for name, items in parts.items()}


def _origin(item: Item, own: _OwnNotes, likely_seconds: float) -> tuple[float, int]:
    """Where the cue starts by this item, and how many of its notes say so."""
    gaps = [own.gaps(note) for note in item.notes[:_OPENING_NOTES]]
    step = item.step_seconds
    bins = Counter(round(gap / step) for each in gaps for gap in each)
    proposals = [likely_seconds, item.start_seconds]
    for number, _ in bins.most_common(_PROPOSALS):
        near = [gap for each in gaps for gap in each if abs(gap - number * step) <= 1.5 * step]
        proposals.append(median(near))

    def explained(origin: float) -> int:
        return sum(any(abs(gap - origin) <= step for gap in each) for each in gaps)

    best = max(proposals, key=explained)
    return best, explained(best) * len(item.notes) // max(len(gaps), 1)


def edited_notes(cue: Cue, parts: Parts, *, recut: bool) -> dict[str, list[Note]]:
    """Each part's notes: the cue's own where nothing changed, and the user's as they are played.

    After a re-cut, a stretch that was cut out of every track went with its picture, and is no edit.
    """
    everything = [item for items in parts.values() for item in items]
    edited = {}
    for track in cue.score.tracks:
        if track.name not in parts:
            continue
        own = _OwnNotes(cue, track)
        kept, added = set[Note](), list[Note]()
        for item in parts[track.name]:
            for note in (note for note in item.notes if not note.muted):
                if found := own.find(note, item):
                    kept.add(found)
                else:
                    added.append(_users_note(cue, track, note, item.step_seconds))
        if recut:
            kept.update(
                note
                for note, played in zip(track.notes, played_notes(cue, track), strict=True)
                if not any(item.covers(played.start_seconds) for item in everything)
            )
        edited[track.name] = sorted([*(note for note in track.notes if note in kept), *set(added)])
    return edited


def _users_note(cue: Cue, track: Track, note: Played, step_seconds: float) -> Note:
    tempo_map, end = cue.sheet.tempo_map, cue.sheet.end_seconds
    start = tempo_map.played_seconds[0]
    if not start - step_seconds <= note.start_seconds < end:
        raise InputError(
            f"{title_of(track.name)} has a note outside the music, which is from {clock(start)} to"
            f" {clock(end)} of the video; move that note to a track of your own"
        )
    onset = round(tempo_map.pulses_at(max(note.start_seconds, start)))
    length = round(tempo_map.pulses_at(note.end_seconds)) - onset
    return Note(onset, max(length, 1), note.pitch, note.velocity)
