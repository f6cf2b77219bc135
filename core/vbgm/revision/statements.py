"""The user's tune through a revision, which may not splice it as it does other music."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from vbgm.cue.score import Cue
from vbgm.cue.tune import Tune
from vbgm.spotting.spot import Layout


def with_whole_statements(
    cue: Cue, layout: Layout, sources: Sequence[int | None], locked: Collection[int]
) -> list[int | None]:
    """Where the old bars would play the tune in pieces, it goes where a first take would put it.

    Each of its bars still comes from an old one that played it, if there is one.
    """
    tune, before = cue.brief.tune, [plan.tune_bars for plan in cue.sheet.bars]
    planned = [slot.tune_bars for slot in layout.slots]
    traced = [own if at is None else before[at] for at, own in zip(sources, planned, strict=True)]
    if not tune or tune != layout.direction.energy.brief.tune or traced == before:
        return list(sources)
    stated = any(traced) or not any(planned)
    if (stated and _is_whole(traced, tune)) or any(traced[at] != planned[at] for at in locked):
        return list(sources)
    kept: list[int | None] = []
    for source, had, wanted in zip(sources, traced, planned, strict=True):
        if had != wanted:
            alike = [at for at, each in enumerate(before) if wanted and each == wanted]
            last = kept[-1] if kept else None
            source = (
                last + 1 if last is not None and last + 1 in alike else min(alike, default=None)
            )
        kept.append(source)
    return kept


def _is_whole(bars: Sequence[tuple[int, ...]], tune: Tune) -> bool:
    """Whether each statement runs from the tune's start to its end."""
    end, rest = len(tune.bars) - 1, -1
    played = [rest, *(at for each in bars for at in each or (rest,)), rest]
    return all(
        second == first + 1 or (first in (rest, end) and second <= tune.pickup)
        for first, second in pairwise(played)
    )
