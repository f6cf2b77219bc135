"""A REAPER project in the beats timebase, where a change of tempo moves whatever is not pinned.

Where REAPER's documentation is silent, this takes the behaviour that would do most harm.
"""

import math
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple

# Not REAPER's default, which a script must not assume.
PULSES_PER_BEAT = 720
AFTER_PARTIAL_BAR, SETS_PATTERN = 4, 8
_GUIDS = count()


def new_guid():
    return f"{{{next(_GUIDS):08X}-0000-0000-0000-000000000000}}"


class Note(NamedTuple):
    start: int
    end: int
    channel: int
    pitch: int
    velocity: int
    muted: bool = False


class Event(NamedTuple):
    pulses: int
    message: bytes
    flags: int = 0


@dataclass
class Source:
    kind: str
    path: str = ""
    seconds: float = 0.0
    parent: "Source | None" = None
    offset: float = 0.0
    reverse: bool = False
    picture_off: bool = False


@dataclass
class Take:
    source: Source | None = None
    name: str = ""
    values: dict = field(
        default_factory=lambda: {
            "D_STARTOFFS": 0.0,
            "D_PLAYRATE": 1.0,
            "D_PITCH": 0.0,
            "B_PPITCH": 1.0,
        }
    )
    stretch_markers: int = 0
    own_bpm: float | None = None
    notes: list = field(default_factory=list)
    events: list = field(default_factory=list)
    effects: list = field(default_factory=list)
    envelopes: int = 0


@dataclass
class Item:
    take: Take | None = None
    values: dict = field(
        default_factory=lambda: {
            "D_POSITION": 0.0,
            "D_LENGTH": 0.0,
            "D_FADEINLEN": 0.01,
            "B_LOOPSRC": 1.0,
            "B_UISEL": 0.0,
            "B_MUTE_ACTUAL": 0.0,
            "C_MUTE_SOLO": 0.0,
            "C_BEATATTACHMODE": -1.0,
            "C_LANEPLAYS": 0.0,
            "C_LOCK": 0.0,
            "D_VOL": 1.0,
            "I_CUSTOMCOLOR": 0.0,
            "I_FIXEDLANE": 0.0,
            "I_GROUPID": 0.0,
        }
    )
    other_takes: list = field(default_factory=list)
    stored: dict = field(default_factory=dict)
    guid: str = field(default_factory=new_guid, compare=False)

    @property
    def span(self):
        return self.values["D_POSITION"], self.values["D_POSITION"] + self.values["D_LENGTH"]


@dataclass
class Track:
    name: str = ""
    items: list = field(default_factory=list)
    envelope_seconds: list = field(default_factory=list)
    values: dict = field(
        default_factory=lambda: {"I_FOLDERDEPTH": 0.0, "I_FREEMODE": 0.0, "C_BEATATTACHMODE": -1.0}
    )
    effects: list = field(default_factory=list)
    selected: bool = False
    stored: dict = field(default_factory=dict)
    guid: str = field(default_factory=new_guid, compare=False)


@dataclass
class Marker:
    seconds: float
    name: str = ""
    region: bool = False
    end_seconds: float = 0.0
    number: int = 1


@dataclass
class Tempo:
    seconds: float
    bpm: float
    numerator: int = 0
    denominator: int = 0
    ramps: bool = False
    flags: int = 0
    pattern: str | None = None


@dataclass
class Content:
    """All that undo restores."""

    master: Track = field(default_factory=Track)
    tracks: list = field(default_factory=list)
    markers: list = field(default_factory=list)
    tempos: list = field(default_factory=list)

    @property
    def items(self):
        return [item for track in self.tracks for item in track.items]

    def track_of(self, item):
        return next(track for track in self.tracks if any(each is item for each in track.items))

    def index_of(self, track):
        return next(index for index, each in enumerate(self.tracks) if each is track)

    def parent_of(self, track):
        folders = []
        for earlier in self.tracks[: self.index_of(track)]:
            depth = int(earlier.values["I_FOLDERDEPTH"])
            folders = [*folders, earlier] if depth > 0 else folders[: len(folders) + depth]
        return folders[-1] if folders else None

    def remove(self, item):
        track = self.track_of(item)
        track.items = [each for each in track.items if each is not item]

    def split(self, item, seconds, *, trim=True):
        """With `trim`, a preference of REAPER's, each MIDI piece keeps only its own events."""
        (start, end), right = item.span, deepcopy(item)
        right.guid = new_guid()
        if trim and item.take.source.kind == "MIDI":
            cut, take = round(self.pulses_in(item.take, seconds)), item.take
            right.take.notes = [
                n._replace(start=max(n.start - cut, 0), end=n.end - cut)
                for n in take.notes
                if n.end > cut
            ]
            right.take.events = [
                e._replace(pulses=e.pulses - cut) for e in take.events if e.pulses >= cut
            ]
            right.take.source.seconds -= cut / PULSES_PER_BEAT
            # What is left of a tick.
            right.take.values["D_STARTOFFS"] = seconds - self.seconds_in(take, cut)
            take.notes = [n._replace(end=min(n.end, cut)) for n in take.notes if n.start < cut]
            take.events = [event for event in take.events if event.pulses < cut]
        else:
            right.take.values["D_STARTOFFS"] += (seconds - start) * item.take.values["D_PLAYRATE"]
        item.values["D_LENGTH"] = seconds - start
        right.values.update(D_POSITION=seconds, D_LENGTH=end - seconds)
        self.track_of(item).items.append(right)
        self.track_of(item).items.sort(key=lambda each: each.span)
        return right

    def ripple_delete(self, start, end, *, trim=True):
        """On all tracks."""
        for edge in (start, end):
            for item in self.items:
                if item.span[0] < edge < item.span[1]:
                    self.split(item, edge, trim=trim)
        for item in self.items:
            if item.span[0] >= end:
                item.values["D_POSITION"] -= end - start
            elif item.span[0] >= start:
                self.remove(item)

    def metre_marker_at(self, seconds):
        return [t for start, _, t in self._spans() if t.numerator and start <= seconds][-1]

    def _spans(self):
        """Each stretch of steady tempo: its start, its end, and its marker."""
        tempos = [Tempo(0, 120, 4, 4), *self.tempos, Tempo(math.inf, 0)]
        return [(first.seconds, second.seconds, first) for first, second in pairwise(tempos)]

    def beats_at(self, seconds):
        return sum(
            (min(seconds, end) - start) * tempo.bpm / 60
            for start, end, tempo in self._spans()
            if start < seconds
        )

    def seconds_at(self, beats):
        for start, end, tempo in self._spans():
            seconds = start + (beats - self.beats_at(start)) * 60 / tempo.bpm
            if seconds <= end:
                return seconds
        raise AssertionError("the last span has no end")

    def tempo_at(self, seconds):
        """The numerator, denominator and BPM in force."""
        earlier = [tempo for start, _, tempo in self._spans() if start <= seconds]
        metre = next(tempo for tempo in reversed(earlier) if tempo.numerator)
        return metre.numerator, metre.denominator, float(earlier[-1].bpm)

    def bar_at(self, seconds):
        """The bar, from 0, and the quarter notes since its bar line."""
        metres = [t for start, _, t in self._spans() if t.numerator and start <= seconds]
        bars = 0
        for metre, following in pairwise([*metres, None]):
            length = 4 * metre.numerator / metre.denominator
            beats = self.beats_at(following.seconds if following else seconds)
            beats -= self.beats_at(metre.seconds)
            bars += (
                math.ceil(beats / length - 1e-6) if following else math.floor(beats / length + 1e-6)
            )
        return bars, max((beats / length + 1e-6) % 1 - 1e-6, 0.0) * length

    def edit_tempo(self, index, tempo):
        """Take out the marker at `index`, put `tempo` in, or both. All else keeps its beat."""
        before = deepcopy(self)
        if index is not None:
            del self.tempos[index]
        edited = min(
            [t.seconds for t in (tempo, None if index is None else before.tempos[index]) if t]
        )
        later = [t for t in self.tempos if t.seconds > edited]
        self.tempos = [t for t in self.tempos if t.seconds <= edited]
        if tempo:
            if tempo.numerator and not tempo.flags & AFTER_PARTIAL_BAR:
                into_bar = self.bar_at(tempo.seconds)[1]
                numerator, denominator, _ = self.tempo_at(tempo.seconds)
                left = -into_bar % (4 * numerator / denominator) if into_bar > 1e-5 else 0
                tempo.seconds = self.seconds_at(self.beats_at(tempo.seconds) + left)
            self.tempos.append(tempo)

        def moved(seconds):
            return round(self.seconds_at(before.beats_at(seconds)), 9)

        for each in later:
            each.seconds = moved(each.seconds)
            self.tempos.append(each)
        for marker in self.markers:
            marker.seconds, marker.end_seconds = moved(marker.seconds), moved(marker.end_seconds)
        for track in (self.master, *self.tracks):
            timebase = track.values["C_BEATATTACHMODE"]
            if timebase != 0:
                track.envelope_seconds = [moved(seconds) for seconds in track.envelope_seconds]
            for item in track.items:
                own = item.values["C_BEATATTACHMODE"]
                if (timebase if own == -1 else own) != 0:
                    _stretch(item, moved)

    def _start_of(self, take):
        """Where its source starts."""
        position = next(item for item in self.items if item.take is take).values["D_POSITION"]
        return position - take.values["D_STARTOFFS"] / take.values["D_PLAYRATE"]

    def pulses_in(self, take, seconds):
        start, pulses = self._start_of(take), PULSES_PER_BEAT * take.values["D_PLAYRATE"]
        if take.own_bpm:
            return (seconds - start) * take.own_bpm / 60 * pulses
        return (self.beats_at(seconds) - self.beats_at(start)) * pulses

    def seconds_in(self, take, pulses):
        start, beats = self._start_of(take), pulses / PULSES_PER_BEAT / take.values["D_PLAYRATE"]
        if take.own_bpm:
            return start + beats * 60 / take.own_bpm
        return self.seconds_at(self.beats_at(start) + beats)


def _stretch(item, moved):
    start, length = item.values["D_POSITION"], item.values["D_LENGTH"]
    item.values.update(D_POSITION=moved(start), D_LENGTH=moved(start + length) - moved(start))
    item.take.values["D_PLAYRATE"] *= length / item.values["D_LENGTH"]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.content = Content()
        self.undo_steps = []
        self.before_block = None
        self.time_selection = (0.0, 0.0)

    def undo(self):
        self.content = self.undo_steps.pop()[1]

    def add_item(self, source, seconds, *, at=0.0, offset=0.0, rate=1.0, loop=True, selected=True):
        """As the user would, on a track of its own."""
        item = Item(Take(source))
        item.take.values.update(D_STARTOFFS=offset, D_PLAYRATE=rate)
        item.values.update(D_POSITION=at, D_LENGTH=seconds, B_LOOPSRC=loop, B_UISEL=selected)
        self.content.tracks.append(Track("The user's", [item]))
        return item
