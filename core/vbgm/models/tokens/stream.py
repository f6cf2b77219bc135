"""Notes to token rows, one token at a time.

Training and composing both go through `Stream`, so the model cannot be shown a piece in two ways.

    piece := GENRE INSTRUMENT* bar+ END
    bar   := BAR(density) group*
    group := BEAT(tick, part, strength) NOTE(pitch, duration, velocity){strength}
"""

import copy
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from vbgm.cue.plan import BarPlan
from vbgm.models.tokens.columns import HORIZON_BARS, TIMING_BINS, Row
from vbgm.models.tokens.echo import NO_ECHO, Echo, Groups
from vbgm.models.tokens.vocabulary import (
    DURATION_TICKS,
    ECHO_LAGS_BARS,
    MAX_PARTS,
    GridNote,
    Kind,
    Style,
    Vocabulary,
    likeness_class,
    tempo_class,
)
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT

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
        self, vocabulary: Vocabulary, styles: Sequence[Style], plans: Sequence[BarPlan]
    ) -> None:
        self.vocabulary = vocabulary
        self.plans = plans
        self._styles = styles
        self._starts = [0, *accumulate(plan.ticks for plan in plans)]
        self._bars: list[Groups] = []
        self._densities: list[int] = []
        self._last_group: list[tuple[GridNote, ...]] = [()] * MAX_PARTS
        self._sounds_until = [0] * 12
        self._section_bar = 0
        self._open_bar(0, density=0)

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

    def fork(self) -> "Stream":
        """A copy that can go on differently."""
        twin = copy.copy(self)
        twin._bars = [*self._bars[:-1], *map(dict, self._bars[-1:])]
        twin._densities = list(self._densities)
        twin._last_group = list(self._last_group)
        twin._sounds_until = list(self._sounds_until)
        return twin

    def prefix(self) -> list[Row]:
        """The genre token, and a token for each instrument of the piece."""
        used = {name for plan in self.plans for name in plan.parts}
        parts = [index for index, name in enumerate(self.vocabulary.part_names) if name in used]
        return [
            self._row(Kind.GENRE, 0, 0, 0, 0, 0, 0, 0),
            *(self._row(Kind.INSTRUMENT, 0, 0, 0, part + 1, 0, 0, 0) for part in parts),
        ]

    def bar(self, density: int) -> Row:
        """Start the next bar, which will occupy `density` ticks."""
        self._densities.append(density)
        self._open_bar(len(self._bars), density)
        self._bars.append({})
        return self._row(Kind.BAR, 0, density, 0, 0, 0, 0, 0)

    def beat(self, tick: int, part: int, strength: int) -> Row:
        """Announce that `part` plays `strength` notes on `tick`."""
        if tick != self.tick:
            self.density_left -= 1
            self._move_to(tick)
        self.tick, self.part, self.notes_left, self.played = tick, part, strength, ()
        self.parts_due &= ~(1 << part)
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

    def whole_bar(self, notes: Notes) -> Iterator[Row]:
        """Add a bar whose notes are known."""
        yield self.bar(density_of(notes))
        for place, together in groupby(sorted(notes), key=lambda note: (note.tick, note.part)):
            group = list(together)
            yield self.beat(*place, len(group))
            for note in group:
                yield self.note(note.pitch, note.duration, note.velocity)

    def _open_bar(self, index: int, density: int) -> None:
        self.index = index
        self.tick, self.part, self.notes_left = -1, -1, 0
        self.played = ()
        self.density = self.density_left = density
        plan, style = self.plan, self._styles[index]
        self.parts = self.parts_due = self.vocabulary.part_mask(plan.parts)
        if plan.starts_section:
            self._section_bar = index

        ahead = self.plans[index : index + HORIZON_BARS]
        sections = (bars for bars, later in enumerate(ahead) if bars and later.starts_section)
        self._bar_columns = (
            0 if style.genre is None else self.vocabulary.genres.index(style.genre) + 1,
            tempo_class(style.tempo_bpm),
            int(style.minor),
            plan.ticks,
            next(sections, HORIZON_BARS),
            next((bars for bars, later in enumerate(ahead) if later.final), HORIZON_BARS),
            self.parts,
            self.vocabulary.part_mask(ahead[1].parts) if ahead[1:] else 0,
            likeness_class(plan.likeness.groove) if index else 0,
            0 if plan.reprise is None else likeness_class(plan.likeness.tune),
        )
        self._move_to(0)

        sources = [*(index - lag for lag in ECHO_LAGS_BARS), plan.reprise]
        overlaps = [*(plan.likeness.lags or [None] * len(ECHO_LAGS_BARS)), plan.likeness.reprise]
        self._echoes = [
            Echo(
                self._bars[source],
                self.plans[source],
                plan,
                part_mask=self.parts,
                likeness=likeness_class(overlap),
                density_after=self._densities[source + 1],
            )
            if source is not None and source >= 0
            else None
            for source, overlap in zip(sources, overlaps, strict=True)
        ]

    def _move_to(self, tick: int) -> None:
        now = self._starts[self.index] + tick
        self.sounding = sum(1 << p for p, until in enumerate(self._sounds_until) if until > now)
        self._beat = now // TICKS_PER_BEAT
        plan, following = self.plan, self.plans[self.index + 1 : self.index + 2]
        if tick < TICKS_PER_BAR // 2 < plan.ticks:
            next_chord = plan.chords[1] + 1
        else:
            next_chord = following[0].chords[0] + 1 if following else 0
        self._moment = (
            round(TIMING_BINS * now / self._starts[-1]),
            (self.index - self._section_bar) % HORIZON_BARS * 4 + tick // TICKS_PER_BEAT,
            plan.chord_at(tick),
            next_chord,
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
        sounding, notes_left = self.sounding, self.notes_left
        row = [
            *attributes,
            *self._bar_columns,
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
        for echo in self._echoes:
            row += echo.columns(place, played, notes_left) if echo else NO_ECHO
        return tuple(row)


def encode(
    vocabulary: Vocabulary, style: Style, plans: Sequence[BarPlan], bars: Sequence[Notes]
) -> Iterator[Row]:
    """The rows of a whole piece."""
    stream = Stream(vocabulary, [style] * len(plans), plans)
    yield from stream.prefix()
    for notes in bars:
        yield from stream.whole_bar(notes)
    yield stream.end()
