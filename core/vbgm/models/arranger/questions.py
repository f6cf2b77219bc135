"""What the arranger is asked about each bar, and what it is told when it is asked.

Training and planning both go through `Arrangement`, so a piece cannot be shown in two ways.

    piece := STEADINESS bar*
    bar   := (an earlier bar's chords | CHORD BASS CHORD BASS) part*
    part  := rests | SOURCE [CLOSENESS] [DENSITY]

One more question waits until the bar is composed: how far its parts' rhythms will coincide.
"""

from collections.abc import Mapping, Sequence, Set
from itertools import accumulate
from typing import NamedTuple

from vbgm.cue.plan import BarPlan, Closeness, PartPlan
from vbgm.models.tokens.bar_context import bars_to_go
from vbgm.models.tokens.chord_qualities import FOUND_QUALITIES, nearest_found_quality
from vbgm.models.tokens.columns import HORIZON_BARS
from vbgm.models.tokens.vocabulary import (
    MAX_GENRES,
    MAX_PARTS,
    SOURCE_LAGS_BARS,
    TEMPO_EDGES_BPM,
    Conditions,
    Vocabulary,
    tempo_class,
)
from vbgm.music.chords import Chord
from vbgm.music.harmony import CHORD_COUNT
from vbgm.music.metre import METRES, TICKS_PER_BAR

CHORDS = tuple(Chord(root, quality, root) for quality in FOUND_QUALITIES for root in range(12))
# Answers about a source. From `FIRST_LAG` on they stand for `SOURCE_LAGS_BARS`.
RESTS, NEW, FIRST_LAG = range(3)
_SOURCES, _COUNTS = FIRST_LAG + len(SOURCE_LAGS_BARS), TICKS_PER_BAR + 1
_STATES = _SOURCES * len(Closeness)
# Steadiness is the share of an accompaniment's bars that keep an earlier rhythm, in classes.
STEADINESS_CLASSES = 6
# The most ticks by which a phrase's density may be from the level that the arranger is told.
MAX_SLACK = 5
# Each question, with the number of its answers.
ANSWERS = {
    "harmony": _SOURCES,
    "chord": len(CHORDS),
    "bass": 12,
    "source": _SOURCES,
    "closeness": len(Closeness),
    "density": _COUNTS,
    "spread": _COUNTS,
    "steadiness": STEADINESS_CLASSES,
}
_PAST_BARS, _PAST_CHORDS = (1, 2, 3, 4, 8), 8
# Each fact, with the number of its values. A question is told only those that bear on it.
# A stored arranger has a row for each value, in this order, and opens only if they are the same.
FACTS = {
    "question": len(ANSWERS),
    # The bar and its place in the piece.
    "genre": MAX_GENRES + 1,
    "minor": 2,
    "metre": len(METRES),
    "tempo": len(TEMPO_EDGES_BPM) + 1,
    "short": 2,
    "level": _COUNTS,
    "level_change": 9,
    "slack": MAX_SLACK + 2,
    "steadiness": STEADINESS_CLASSES,
    "bar": 17,
    "section_bar": 16,
    "to_section": HORIZON_BARS + 1,
    "to_end": HORIZON_BARS + 1,
    "available": 1 << MAX_PARTS,
    "played": 1 << MAX_PARTS,
    # The chords so far.
    **{f"harmony{lag}": _SOURCES for lag in (0, *_PAST_BARS)},
    **{f"in_step{lag}": 4 for lag in range(len(SOURCE_LAGS_BARS))},
    **{f"triad{back}": CHORD_COUNT for back in range(_PAST_CHORDS)},
    "half": 2,
    "last_chord": len(CHORDS),
    "last_bass": 12,
    "chord": len(CHORDS),
    "colours": 5,
    "changes": 5,
    "variety": 9,
    "held": 9,
    "splits": 2,
    # A part: its past, the bars that it could follow, and the parts before it in this bar.
    "part": MAX_PARTS,
    "run": 18,
    "share": 5,
    "busiest": _COUNTS,
    **{f"state{lag}": _STATES for lag in _PAST_BARS},
    **{f"density{lag}": _COUNTS for lag in _PAST_BARS},
    **{f"offer{lag}": 3 for lag in range(len(SOURCE_LAGS_BARS))},
    **{f"other{part}": _STATES for part in range(MAX_PARTS)},
    # The bar that it has chosen to follow.
    "source": _SOURCES,
    "source_chords": 2,
    "source_density": _COUNTS,
    "source_state": _STATES,
    "source_level": 9,
    "closeness": len(Closeness),
    # For `spread_question` alone.
    "fixed": _COUNTS,
    "fixed_odd": 4,
    "free": MAX_PARTS + 1,
    "least": _COUNTS,
    "room": _COUNTS,
    "followed": _COUNTS + 4,
    "followed_odd": 4,
    "growth": 9,
    "before": _COUNTS + 4,
}
_FIRST = dict(zip(FACTS, accumulate([0, *FACTS.values()]), strict=False))
FACT_COUNT = sum(FACTS.values())


class Question(NamedTuple):
    """One of `ANSWERS`, and its facts as rows of the network's table. The genre's is the first."""

    name: str
    facts: list[int]

    def of_any_genre(self) -> "Question":
        """The same question, with no genre."""
        return Question(self.name, [_FIRST["genre"], *self.facts[1:]])


def chord_answer(chord: Chord) -> int:
    """The index in `CHORDS` of the nearest chord."""
    return list(FOUND_QUALITIES).index(nearest_found_quality(chord.quality)) * 12 + chord.root


def _facts(**values: int) -> list[int]:
    return [_FIRST[name] + value for name, value in values.items()]


def _change(ticks: int) -> int:
    return 4 + max(min(ticks, 4), -4)


def steadiness_question(vocabulary: Vocabulary, style: Conditions, metre: str) -> Question:
    """How steady will the piece be?"""
    facts = _facts(
        genre=vocabulary.genre_value(style.genre),
        question=list(ANSWERS).index("steadiness"),
        metre=list(METRES).index(metre),
        tempo=tempo_class(style.tempo_bpm),
    )
    return Question("steadiness", facts)


def spread_question(
    vocabulary: Vocabulary,
    style: Conditions,
    plan: BarPlan,
    fixed: Set[int],
    free: Sequence[tuple[int, Set[int]]],
    before: int,
) -> tuple[Question, int]:
    """On how many more ticks than the fewest possible will a note start? Returns that fewest too.

    `fixed` has the ticks that are certain. `free` has, for each part whose rhythm is open, its
    density and the ticks of the bar that it follows. `before` is the last bar's density.
    """
    densities = [density for density, _ in free]
    least = min(max(len(fixed), *densities, 0), plan.ticks)
    followed = {*fixed, *(tick for _, ticks in free for tick in ticks if tick < plan.ticks)}
    facts = _facts(
        genre=vocabulary.genre_value(style.genre),
        question=list(ANSWERS).index("spread"),
        metre=list(METRES).index(plan.metre),
        tempo=tempo_class(style.tempo_bpm),
        short=plan.ticks < METRES[plan.metre].ticks,
        splits=bool(style.swing_ticks),
        available=vocabulary.part_mask(plan.parts),
        fixed=len(fixed),
        fixed_odd=min(sum(tick % 2 for tick in fixed), 3),
        free=len(free),
        busiest=min(max(densities, default=0), plan.ticks),
        least=least,
        room=min(len(fixed) + sum(densities), plan.ticks) - least,
        followed=max(len(followed) - least, -4) + 4,
        followed_odd=min(sum(tick % 2 for tick in followed), 3),
        growth=_change(sum(density - len(ticks) for density, ticks in free)),
        before=max(before - least, -4) + 4,
    )
    return Question("spread", facts), least


class Arrangement:
    """A piece being planned, a bar at a time.

    `outlines` has what is settled beforehand: each bar's length, metre and place in the form, with
    the parts that may play as its parts, and its phrase's usual density as its own. That is right
    to within `slack` ticks, and over `MAX_SLACK` it is not told. `steadiness` is by genre.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        styles: Sequence[Conditions],
        outlines: Sequence[BarPlan],
        *,
        slack: int,
        steadiness: Mapping[str | None, int],
    ) -> None:
        self._vocabulary, self._styles, self._outlines = vocabulary, styles, outlines
        self._slack, self._steadiness = min(slack, MAX_SLACK + 1), steadiness
        self.plans: list[BarPlan] = []
        self._harmony_answers: list[int] = []
        self._states: list[dict[str, tuple[int, int]]] = []
        self._section_start = 0
        self._open_bar()

    def add(self, plan: BarPlan) -> None:
        """Close the bar with its finished plan."""
        self._harmony_answers.append(self.harmony_answer(plan.harmony))
        self._states.append({p: self._state(plan.plan_of(p)) for p in plan.parts})
        self.plans.append(plan)
        if len(self.plans) < len(self._outlines):
            self._open_bar()

    def harmony_answer(self, harmony: Sequence[Chord]) -> int:
        """The first of `sources` that has the same triads, or `NEW`."""
        triads = tuple(chord.triad for chord in harmony)
        return next((a for a, bar in self.sources.items() if self.plans[bar].chords == triads), NEW)

    def source_answer(self, source: int | None) -> int:
        """The answer that stands for a bar."""
        return next((answer for answer, bar in self.sources.items() if bar == source), NEW)

    def harmony_question(self) -> Question:
        """Which earlier bar's chords does this one have?"""
        facts = self._chord_facts(())
        for answer, bar in self.sources.items():
            steps = (
                self.plans[bar - n].chords == self.plans[-n].chords for n in (1, 2) if bar >= n
            )
            facts.append(_FIRST[f"in_step{answer - FIRST_LAG}"] + 1 + sum(steps))
        return self._question("harmony", facts)

    def chord_question(self, before: Sequence[Chord]) -> Question:
        """Which new chord follows those that the bar has so far?"""
        return self._question("chord", self._chord_facts(before))

    def bass_question(self, before: Sequence[Chord], chord: Chord) -> Question:
        """How far above its root is the chord's bass note?"""
        return self._question("bass", self._chord_facts(before) + _facts(chord=chord_answer(chord)))

    def part_facts(
        self, name: str, harmony: Sequence[Chord], others: Sequence[PartPlan]
    ) -> list[int]:
        """What the questions about a part are told. `others` are the bar's parts so far."""
        names, triads = self._vocabulary.part_names, tuple(chord.triad for chord in harmony)
        plays = [name in states for states in reversed(self._states[-16:])]
        run = next((n for n, each in enumerate(plays) if each != plays[0]), len(plays))
        facts = _facts(
            part=names.index(name),
            run=min(run, 8) + 9 * any(plays[:1]),
            share=-(-4 * sum(plays) // max(len(plays), 1)),
            busiest=max((each.density for each in others), default=0),
            harmony0=self.harmony_answer(harmony),
            splits=triads[0] != triads[1],
        )
        for lag in _PAST_BARS[: sum(lag <= len(self.plans) for lag in _PAST_BARS)]:
            state, density = self._states[-lag].get(name, (0, 0))
            facts += (_FIRST[f"state{lag}"] + state, _FIRST[f"density{lag}"] + density)
        for answer, bar in self.sources.items():
            offer = (name in self._states[bar]) * (1 + (self.plans[bar].chords == triads))
            facts.append(_FIRST[f"offer{answer - FIRST_LAG}"] + offer)
        return facts + [_FIRST[f"other{names.index(o.name)}"] + self._state(o)[0] for o in others]

    def part_question(
        self, question: str, facts: list[int], harmony: Sequence[Chord], so_far: PartPlan
    ) -> Question:
        """Its source, or its closeness to that, or its density, given what it has `so_far`."""
        if so_far.source is not None:
            state, density = self._states[so_far.source][so_far.name]
            level, source_level = (self._level(at) for at in (len(self.plans), so_far.source))
            facts = facts + _facts(
                source=self.source_answer(so_far.source),
                source_chords=self.plans[so_far.source].chords == tuple(c.triad for c in harmony),
                source_density=density,
                source_state=state,
                source_level=_change(level - source_level),
                closeness=so_far.closeness,
            )
        return self._question(question, facts)

    def _question(self, name: str, facts: list[int]) -> Question:
        return Question(name, [*self._bar_facts, list(ANSWERS).index(name), *facts])

    def _state(self, plan: PartPlan) -> tuple[int, int]:
        return self.source_answer(plan.source) * len(Closeness) + plan.closeness, plan.density

    def _level(self, bar: int) -> int:
        outline = self._outlines[bar]
        full = METRES[outline.metre].ticks
        return min(round(outline.density * full / outline.ticks), full) * (self._slack <= MAX_SLACK)

    def _chord_facts(self, before: Sequence[Chord]) -> list[int]:
        recent = self.plans[-_PAST_CHORDS:]
        past = [*(chord for plan in recent for chord in plan.harmony), *before][::-1]
        if not past:
            return _facts(half=0)
        triads = [chord.triad for chord in past]
        facts = _facts(
            half=len(before),
            last_chord=chord_answer(past[0]),
            last_bass=(past[0].bass - past[0].root) % 12,
            colours=-(-4 * sum(chord.quality not in ("", "m") for chord in past) // len(past)),
            changes=min(sum(plan.chords[0] != plan.chords[1] for plan in recent), 4),
            variety=min(len(set(triads)), 8),
            held=next(
                (n for n, triad in enumerate(triads[:8]) if triad != triads[0]), len(triads[:8])
            ),
        )
        return facts + [_FIRST[f"triad{n}"] + t for n, t in enumerate(triads[:_PAST_CHORDS])]

    def _open_bar(self) -> None:
        index, vocabulary = len(self.plans), self._vocabulary
        outline, style = self._outlines[index], self._styles[index]
        if outline.starts_section:
            self._section_start = index
        bars = [index - lag for lag in SOURCE_LAGS_BARS]
        if outline.reprise is not None and outline.reprise not in bars:
            # A theme from further back is asked about as if it were the furthest that is learned.
            bars[bars.index(min(bars))] = outline.reprise
        self.sources = {
            answer: bar
            for answer, bar in enumerate(bars, FIRST_LAG)
            if bar >= 0 and self.plans[bar].parts and not self.plans[bar].final
        }
        """The earlier bars that this one may follow, by the answer that stands for each."""
        to_section, to_end = bars_to_go(self._outlines, index)
        self._bar_facts = _facts(
            genre=vocabulary.genre_value(style.genre),
            minor=style.minor,
            metre=list(METRES).index(outline.metre),
            tempo=tempo_class(style.tempo_bpm),
            short=outline.ticks < METRES[outline.metre].ticks,
            level=self._level(index),
            level_change=_change(self._level(index) - self._level(max(index - 1, 0))),
            slack=self._slack,
            steadiness=self._steadiness[style.genre],
            bar=min(index, 16),
            section_bar=(index - self._section_start) % 16,
            to_section=to_section,
            to_end=to_end,
            available=vocabulary.part_mask(outline.parts),
            played=vocabulary.part_mask(self.plans[-1].parts) if index else 0,
        )
        self._bar_facts += [
            _FIRST[f"harmony{lag}"] + self._harmony_answers[-lag]
            for lag in _PAST_BARS
            if lag <= index
        ]
