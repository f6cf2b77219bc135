"""Which earlier bar each part of a piece restates, and how closely."""

from collections.abc import Sequence

from vbgm.cue.plan import Closeness, PartPlan
from vbgm.models.tokens.overlap import closeness_of, jaccard
from vbgm.models.tokens.stream import Notes
from vbgm.models.tokens.vocabulary import SOURCE_LAGS_BARS, Vocabulary
from vbgm.music.chords import Chord

# Of the overlaps of notes and of onsets together. Each lag must beat those before it by this much.
LAG_HANDICAP = 0.03
SAME_CHORDS_BONUS = 0.1


def read_part_plans(
    bars: Sequence[Notes], harmony: Sequence[tuple[Chord, ...]], vocabulary: Vocabulary
) -> list[tuple[PartPlan, ...]]:
    """For each bar, a plan for each part that plays in it."""
    found: list[list[PartPlan]] = [[] for _ in bars]
    for index, part in enumerate(vocabulary.parts):
        notes = [{(n.tick, n.pitch) for n in bar if n.part == index} for bar in bars]
        onsets = [{tick for tick, _ in bar} for bar in notes]
        for bar in filter(notes.__getitem__, range(len(bars))):
            source, best = None, -1.0
            for earlier in (bar - lag for lag in SOURCE_LAGS_BARS):
                if earlier < 0 or not notes[earlier]:
                    continue
                if notes[earlier] == notes[bar]:
                    source = earlier
                    break
                fit = jaccard(notes[bar], notes[earlier]) + jaccard(onsets[bar], onsets[earlier])
                fit += SAME_CHORDS_BONUS * (
                    not part.percussive and harmony[earlier] == harmony[bar]
                )
                if fit > best + LAG_HANDICAP:
                    source, best = earlier, fit
            closeness = (
                Closeness.FREE if source is None else closeness_of(notes[bar], notes[source])
            )
            found[bar].append(PartPlan(part.name, len(onsets[bar]), source, closeness))
    return [tuple(plans) for plans in found]
