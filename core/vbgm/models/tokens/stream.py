"""Notes to token rows, one token at a time.

Training and composing both go through `Stream`, so the model cannot be shown a piece in two ways.

    piece := GENRE INSTRUMENT* bar+ END
    bar   := BAR(density) group*
    group := BEAT(tick, part, strength) NOTE(pitch, duration, velocity){strength}
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from vbgm.cue.plan import BarPlan
from vbgm.models.tokens.bar_context import BarContext, chord_columns
from vbgm.models.tokens.columns import HORIZON_BARS, PLANNED_ECHO, TIMING_BINS, Row
from vbgm.models.tokens.echo import NO_ECHO, Echo, Groups, Source, grouped
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    ECHO_LAGS_BARS,
    MAX_PARTS,
    Conditions,
    GridNote,
    Kind,
    Vocabulary,
)
from vbgm.music.metre import METRES, TICKS_PER_BAR, TICKS_PER_BEAT

# How far ahead a known bar is looked for, in bars. The same place in the next phrase comes first.
LATER_LAGS_BARS = (4, 2, 1, 3, 8)

Notes = Sequence[GridNote]


def density_of(notes: Notes) -> int:
    """The number of ticks on which a bar's notes start."""
    return len({note.tick for note in notes})


class Stream:
    """A piece being written. Each method adds one token and returns its row."""

    index: int
    tick: int
    part: int
    """With `tick`, the place of the latest beat; both are -1 before a bar's first."""
    played: tuple[GridNote, ...]
    """The notes on that place so far."""
    density_left: int
    parts_due: int
    """A mask of the bar's parts that have not played in it yet."""
    sounding: int
    """A bit for each pitch class that sounds on the present tick."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        styles: Sequence[Conditions],
        plans: Sequence[BarPlan],
        known: Mapping[int, Notes] | None = None,
    ) -> None:
        """`styles` has one for each bar. `known` has, by bar, notes that earlier bars may echo."""
        self.vocabulary, self.plans, self._styles = vocabulary, list(plans), styles
        self._known = known or {}
        self._starts = [0, *accumulate(plan.ticks for plan in plans)]
        self._bars: list[Groups] = []
        self._densities: list[int] = []
        self._last_group: list[tuple[GridNote, ...]] = [()] * MAX_PARTS
        self._sounds_until = [0] * 12
        self._section_bar = 0
        self._open_bar(0, 0, {})

    @property
    def plan(self) -> BarPlan:
        """The plan of the bar being written."""
        return self.plans[self.index]

    @property
    def last_group(self) -> tuple[GridNote, ...]:
        """What the present part played last, before the notes that it is playing now."""
        return self._last_group[self.part]

    def notes(self, index: int) -> list[GridNote]:
        """The notes written in a bar so far."""
        return [note for group in self._bars[index].values() for note in group]

    def prefix(self) -> list[Row]:
        """The genre token, and a token for each instrument of the piece."""
        used = {name for plan in self.plans for name in plan.parts}
        parts = [index for index, name in enumerate(self.vocabulary.part_names) if name in used]
        return [
            self._row(Kind.GENRE, 0, 0, 0, 0, 0, 0, 0),
            *(self._row(Kind.INSTRUMENT, 0, 0, 0, part + 1, 0, 0, 0) for part in parts),
        ]

    def bar(self, density: int, given: Groups | None = None, plan: BarPlan | None = None) -> Row:
        """Start the next bar, which will occupy `density` ticks, and hold the `given` notes.

        With a `plan`, that takes the place of the one that the stream was made with.
        """
        if plan:
            self.plans[len(self._bars)] = plan
        self._densities.append(density)
        self._open_bar(len(self._bars), density, given or {})
        self._bars.append({})
        return self._row(Kind.BAR, 0, density, 0, 0, 0, 0, 0)

    def beat(self, tick: int, part: int, strength: int) -> Row:
        """Announce that `part` plays `strength` notes on `tick`."""
        if tick != self.tick:
            self.density_left -= 1
            self._move_to(tick)
        self.tick, self.part, self.notes_left, self.played = tick, part, strength, ()
        self.parts_due &= ~(1 << part)
        self._left[part] -= self._left[part] > 1
        return self._row(Kind.BEAT, tick + 1, self.density_left, strength, part + 1, 0, 0, 0)

    def note(self, pitch: int, duration: int, velocity: int) -> Row:
        """Add one of the notes that the last beat announced."""
        tick, part = self.tick, self.part
        self.played = (*self.played, GridNote(tick, part, pitch, duration, velocity))
        self._bars[-1][tick, part] = self.played
        self.notes_left -= 1
        if not self.notes_left:
            self._last_group[part] = self.played
        if not self.vocabulary.parts[part].percussive:
            end = self._starts[self.index] + tick + DURATION_TICKS[duration]
            self._sounds_until[pitch % 12] = max(self._sounds_until[pitch % 12], end)
            self.sounding |= 1 << pitch % 12
        note = (pitch + 1, duration + 1, velocity + 1)
        return self._row(Kind.NOTE, tick + 1, self.density_left, self.notes_left, part + 1, *note)

    def end(self) -> Row:
        """Close the piece."""
        return self._row(Kind.END, 0, 0, 0, 0, 0, 0, 0)

    def whole_bar(self, notes: Notes, given_parts: int = 0) -> Iterator[Row]:
        """Add a bar whose notes are known. Those of the mask `given_parts` count as given."""
        groups = grouped(notes)
        given = {place: group for place, group in groups.items() if given_parts >> place[1] & 1}
        yield self.bar(density_of(notes), given)
        for place, group in groups.items():
            yield self.beat(*place, len(group))
            for note in group:
                yield self.note(note.pitch, note.duration, note.velocity)

    def skip_bar(self, notes: Notes) -> None:
        """Add a bar that only echoes will recall. It has no rows."""
        if self.plans[len(self._bars)].starts_section:
            self._section_bar = len(self._bars)
        self._densities.append(density_of(notes))
        self._bars.append(grouped(notes))

    def _open_bar(self, index: int, density: int, given: Groups) -> None:
        self.index = index
        self.tick, self.part, self.notes_left = -1, -1, 0
        self.played = ()
        self.density = self.density_left = density
        if self.plan.starts_section:
            self._section_bar = index
        self._context = BarContext(self.vocabulary, self._styles[index], self.plans, index, given)
        self.parts = self.parts_due = self._context.parts
        # Onsets that each part has still to play, plus one; 0 where the plan does not say.
        self._left = [0] * MAX_PARTS
        for part, each in self._context.part_plans.items():
            self._left[part] = each.density and each.density + 1
        self._move_to(0)

        parts = self._context.part_plans
        lagged = [self._echo(dict.fromkeys(parts, index - lag)) for lag in ECHO_LAGS_BARS]
        planned = {part: each.source for part, each in parts.items() if each.source is not None}
        self._echoes = [*lagged, self._echo(planned, planned=True), self._later_echo()]

    def _echo(self, bars: dict[int, int], *, planned: bool = False) -> Echo | None:
        """`bars` has the earlier bar that each part echoes."""
        closeness = self._context.closeness
        sources = {
            part: Source(self._bars[bar], self.plans[bar], closeness[part + 1] * planned)
            for part, bar in bars.items()
            if 0 <= bar < self.index
        }
        if not sources:
            return None
        return Echo(sources, self.plan, self._densities[bars[next(iter(sources))] + 1])

    def _later_echo(self) -> Echo | None:
        sources: dict[int, Source] = {}
        free = self.parts & ~self._context.given_parts
        for bar in (self.index + lag for lag in LATER_LAGS_BARS):
            groups = grouped(self._known.get(bar, ()))
            for _, part in groups:
                if free >> part & 1:
                    sources.setdefault(part, Source(groups, self.plans[bar]))
        return Echo(sources, self.plan, 0) if sources else None

    def _move_to(self, tick: int) -> None:
        now, context = self._starts[self.index] + tick, self._context
        self.sounding = sum(1 << p for p, until in enumerate(self._sounds_until) if until > now)
        self.sounding |= context.given_classes[tick]
        self._beat = now // TICKS_PER_BEAT
        plan, following = self.plan, self.plans[self.index + 1 : self.index + 2]
        if tick < METRES[plan.metre].second_chord_tick < plan.ticks:
            next_chord = plan.chords[1] + 1
        else:
            next_chord = following[0].chords[0] + 1 if following else 0
        self._moment = (
            round(TIMING_BINS * now / self._starts[-1]),
            (self.index - self._section_bar) % HORIZON_BARS * 4 + tick // TICKS_PER_BEAT,
            plan.chord_at(tick),
            next_chord,
        )
        self._chord = chord = chord_columns(plan.harmony_at(tick))
        coming = context.given_ticks >> tick + 1
        self._arrangement = (
            *context.feel,
            chord.quality,
            chord.bass_degree,
            context.metre and context.metre * TICKS_PER_BAR + tick,
            coming & 15,
            coming >> 4 & 15,
        )

    def _row(self, *attributes: int) -> Row:
        played = self.played
        last = (0, 0, 0)
        anchor = degree = 0
        if self.notes_left and (before := self.last_group):
            note = before[min(len(played), len(before) - 1)]
            last = (note.pitch + 1, note.duration + 1, note.velocity + 1)
            anchor = last[0]
        if played:
            anchor = played[-1].pitch + 1
            if not self.vocabulary.parts[self.part].percussive:
                degree = (played[-1].pitch - self._moment[2]) % 12 + 1
        sounding, notes_left, context = self.sounding, self.notes_left, self._context
        row = [
            *attributes,
            *context.columns,
            self.density,
            max(self.plan.ticks - 1 - self.tick - self.density_left, 0),
            self.parts_due,
            *self._moment,
            degree,
            last[0],
            sounding & 63,
            sounding >> 6,
            *last[1:],
            anchor,
            self._beat,
        ]
        place = (self.tick, self.part)
        offers = [e.offer(place, played, notes_left) if e else NO_ECHO for e in self._echoes]
        for offer in offers:
            row += offer
        next_given = context.given_places[bisect_right(context.given_places, place) :]
        given_tick, given_part = next_given[0] if next_given else (-1, -1)
        return (
            *row,
            *self._arrangement,
            context.closeness[self.part + 1 if notes_left else offers[PLANNED_ECHO].part],
            place in context.given,
            self._left[self.part] if self.part >= 0 else 0,
            *self._left,
            self._chord.tones_low,
            self._chord.tones_high,
            given_tick + 1,
            given_part + 1,
        )


def encode(
    vocabulary: Vocabulary,
    style: Conditions,
    plans: Sequence[BarPlan],
    bars: Sequence[Notes],
    *,
    given_parts: Sequence[int] = (),
    known: Mapping[int, Notes] | None = None,
) -> Iterator[Row]:
    """The rows of a whole piece. `given_parts` has a mask for each bar, if it has any."""
    stream = Stream(vocabulary, [style] * len(plans), plans, known)
    yield from stream.prefix()
    for notes, given in zip(bars, given_parts or [0] * len(bars), strict=True):
        yield from stream.whole_bar(notes, given)
    yield stream.end()
