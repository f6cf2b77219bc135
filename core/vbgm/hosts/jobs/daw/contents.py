"""What goes in a part's new item: the cue's notes and events, and what else the user had there.

A cue holds the user's notes, but not their controllers, text, channels or muted notes. Those are
carried over here. Where the user changed a controller, that bar of it is theirs; one that they
removed altogether stays out.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from vbgm.cue.brief import A_DAY_SECONDS
from vbgm.cue.score import Cue, Track
from vbgm.exporting.midi import setting_events
from vbgm.hosts.jobs.daw.items import Event, Item, Played, played_notes
from vbgm.revision.recut.times import Recut

# An event on a bar line, or a note that has moved with its shot, may be this far off.
_SLACK_SECONDS = 0.002
# The pedal must be let go before the item ends, or it stays down.
_LAST_EVENT_SECONDS = 0.01
# REAPER's event that gives the curve of the controller before it: "\xff\x0fCCBZ ".
_CURVE = "ff0f4343425a20"
_CONTROLLER, _SYSTEM = "b", "f"


def own_events(cue: Cue, track: Track, channel: int) -> list[Event]:
    """The part's programs, levels, pedal and swells, as in the MIDI file."""
    at = cue.sheet.tempo_map.seconds_at
    settings = sorted(setting_events(track, channel), key=lambda event: event[0])
    last = max(cue.rhythm.duration_seconds - _LAST_EVENT_SECONDS, 0.0)
    return [Event(min(at(pulses), last), bytes(each.bytes()).hex()) for pulses, each in settings]


def usual_channel(items: Sequence[Item], otherwise: int) -> int:
    """The channel that most of the notes are on."""
    counts = Counter(note.channel for item in items for note in item.notes)
    return max(counts, key=counts.__getitem__, default=otherwise)


@dataclass(frozen=True)
class Carrier:
    """From the items of one cue to those of its revision."""

    old: Cue
    new: Cue

    def notes(self, track: Track, items: Sequence[Item], channel: int) -> list[Played]:
        """The new notes, on the channels that the user gave them, and the muted ones."""
        apart = [
            note.later(seconds - note.start_seconds)
            for item in items
            for note in item.notes
            if note.muted or note.channel != channel
            for seconds in self._moved(note.start_seconds, chased=False)
        ]

        def channel_of(note: Played) -> int:
            same = (
                each.channel
                for each in apart
                if (each.pitch, each.muted) == (note.pitch, False)
                and abs(each.start_seconds - note.start_seconds) < _SLACK_SECONDS
            )
            return next(same, channel)

        notes = [n._replace(channel=channel_of(n)) for n in played_notes(self.new, track)]
        return sorted(notes + [note for note in apart if note.muted])

    def events(self, old: Track, new: Track, items: Sequence[Item], channel: int) -> list[Event]:
        """The new events, with the user's in place of them."""
        ours = _by_lane(own_events(self.old, old, channel))
        theirs = _by_lane([event for item in items for event in item.events])
        step = max((item.step_seconds for item in items), default=0.0)
        edges = [-A_DAY_SECONDS, *self.old.sheet.tempo_map.bar_seconds[1:-1], A_DAY_SECONDS]

        def bar_of(event: Event) -> int:
            return bisect_right(edges, event.seconds + _SLACK_SECONDS) - 1

        carried: list[Event] = []
        taken: dict[str, list[tuple[float, float]]] = {}
        for lane in sorted(ours.keys() | theirs.keys()):
            shown = [e for e in ours[lane] if any(item.covers(e.seconds) for item in items)]
            if shown and not theirs[lane]:
                taken[lane] = [(0, A_DAY_SECONDS)]
                continue
            differing = _unmatched(shown, theirs[lane], step)
            bars = set(map(bar_of, [*differing, *_unmatched(theirs[lane], shown, step)]))
            taken[lane] = [
                span for bar in bars for span in self._recut.spans(*edges[bar : bar + 2])
            ]
            carried += [
                event._replace(seconds=seconds)
                for event in theirs[lane]
                if bar_of(event) in bars
                for seconds in self._moved(event.seconds, chased=True)
            ]
        kept = [
            event
            for event in own_events(self.new, new, channel)
            if not any(
                start <= event.seconds + _SLACK_SECONDS < end
                for start, end in taken.get(_lane(event), ())
            )
        ]
        return sorted(carried + kept, key=lambda event: event.seconds)

    @cached_property
    def _recut(self) -> Recut:
        return Recut(self.old.rhythm, self.new.rhythm)

    def _moved(self, seconds: float, *, chased: bool) -> Iterator[float]:
        """Where a moment's footage is now. If it is gone, a `chased` one goes to what followed."""
        left = [move for move in self._recut.moves if move.end_seconds > seconds + _SLACK_SECONDS]
        move = min(left, key=lambda move: move.start_seconds, default=None)
        if move and (chased or move.start_seconds <= seconds + _SLACK_SECONDS):
            now = max(max(seconds, move.start_seconds) + move.shift_seconds, 0.0)
            if now < self.new.rhythm.duration_seconds:
                yield now


def _lane(event: Event) -> str:
    """Its kind, and for a controller its number, on any channel."""
    kind = event.message[0]
    return kind + event.message[2:4] * (kind == _CONTROLLER)


def _by_lane(events: Sequence[Event]) -> dict[str, list[Event]]:
    lanes, lane = defaultdict(list), _SYSTEM
    for event in sorted(events, key=lambda event: event.seconds):
        lane = lane if event.message.startswith(_CURVE) else _lane(event)
        lanes[lane].append(event)
    return lanes


def _unmatched(events: Sequence[Event], others: Sequence[Event], step: float) -> Iterator[Event]:
    """Those of one lane that are not among the others, which are in order."""
    times = [other.seconds for other in others]
    for event in events:
        first = bisect_left(times, event.seconds - step)
        near = others[first : bisect_right(times, event.seconds + step)]
        if (event.message[2:], event.flags) not in [(o.message[2:], o.flags) for o in near]:
            yield event
