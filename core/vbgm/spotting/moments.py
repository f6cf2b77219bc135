"""The moments that the music might mark, and how much each matters."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.cue.analysis import Analysis, Cut, Speech
from vbgm.cue.brief import Brief
from vbgm.cue.outline import Moment
from vbgm.cue.plan import CUT_WEIGHT, MAJOR_WEIGHT, SOFT_WEIGHT
from vbgm.spotting.energy import EnergyScale

# Cuts closer than this are a flurry: the first matters most.
FLURRY_SECONDS, FLURRY_WEIGHT = 1.0, CUT_WEIGHT + 0.08
# Major hits are the strongest changes at least this far apart: about four bars.
MAJOR_APART_SECONDS = 7.0
MIN_MAJOR_NOVELTY = 0.62
# Saliency, in frame heights a second, at which a visual beat has half the weight it can have.
HALF_WEIGHT_SALIENCY = 0.1
# A visual beat this close to a cut is the cut's own doing.
CUT_SHADOW_SECONDS = 0.25


def speech_share(speech: Sequence[Speech], start_seconds: float, end_seconds: float) -> float:
    """How much of a stretch is talked over."""
    first = bisect_right(speech, start_seconds, key=lambda span: span.end_seconds)
    last = bisect_left(speech, end_seconds, key=lambda span: span.start_seconds)
    talked = sum(
        min(span.end_seconds, end_seconds) - max(span.start_seconds, start_seconds)
        for span in speech[first:last]
    )
    return talked / (end_seconds - start_seconds)


def is_talked_over(speech: Sequence[Speech], seconds: float) -> bool:
    """Whether an accent at that time would cover a word."""
    return speech_share(speech, seconds - 0.1, seconds + 0.3) > 0


def find_moments(
    analysis: Analysis,
    brief: Brief,
    energy: EnergyScale,
    span_seconds: tuple[float, float],
    coin: np.random.Generator | None,
) -> list[Moment]:
    """The user's hits, and the picture's cuts and visual beats within the span, in order of time.

    The control degree C keeps that share of the visual beats, weightiest first, and twice that
    share of the cuts. With a `coin`, each is kept with probability C instead, as in the paper.
    """
    start, end = span_seconds
    speech = brief.minded_speech(analysis)
    cuts = [cut for cut in analysis.cuts if start + 0.2 < cut.seconds < end]
    edits = [
        Moment(
            cut.seconds,
            "dissolve" if cut.gradual else "cut",
            min(weight, SOFT_WEIGHT) if is_talked_over(speech, cut.seconds) else weight,
            in_flurry=weight <= FLURRY_WEIGHT,
        )
        for cut, weight in zip(cuts, _cut_weights(cuts, energy), strict=True)
    ]
    shadows = [cut.seconds for cut in cuts]
    beats = [
        Moment(
            beat.seconds,
            "beat",
            round(0.35 * beat.saliency / (beat.saliency + HALF_WEIGHT_SALIENCY), 4),
        )
        for beat in analysis.visual_beats
        if start <= beat.seconds < end
        and not is_talked_over(speech, beat.seconds)
        and bisect_left(shadows, beat.seconds - CUT_SHADOW_SECONDS)
        == bisect_left(shadows, beat.seconds + CUT_SHADOW_SECONDS)
    ]
    moments = [Moment(hit.seconds, hit.kind, 1.0, hit.name) for hit in dict.fromkeys(brief.hits)]
    for group, share in ((edits, 2 * brief.control), (beats, brief.control)):
        for rank, moment in enumerate(sorted(group, key=lambda each: -each.weight)):
            kept = coin.random() < brief.control if coin else rank < round(share * len(group))
            moments.append(replace(moment, kept=bool(kept)))
    return sorted(moments, key=lambda moment: moment.seconds)


def _cut_weights(cuts: Sequence[Cut], energy: EnergyScale) -> list[float]:
    """A cut matters by how much look and motion change at it, and by how long the shot had held."""
    weights, novelties, last_led = [], [], -np.inf
    for index, cut in enumerate(cuts):
        leads = cut.gradual or cut.seconds - last_led >= FLURRY_SECONDS - 1e-3
        last_led = cut.seconds if leads and not cut.gradual else last_led
        held = cut.seconds - (cuts[index - 1].seconds if index else 0)
        change = abs(
            energy.between(cut.seconds, cut.seconds + 3)
            - energy.between(cut.seconds - 3, cut.seconds)
        )
        novelties.append(
            0.7 * cut.contrast + change + 0.05 * min(held, 6) + 0.3 * cut.gradual if leads else 0
        )
        weights.append(
            CUT_WEIGHT + 0.1 + 0.2 * cut.contrast if leads else FLURRY_WEIGHT if held > 0.2 else 0.2
        )

    majors: list[float] = []
    for index in np.argsort(novelties, kind="stable")[::-1]:
        seconds = cuts[index].seconds
        at = bisect_left(majors, seconds)
        alone = all(
            abs(seconds - other) >= MAJOR_APART_SECONDS for other in majors[max(at - 1, 0) : at + 1]
        )
        if alone and novelties[index] >= MIN_MAJOR_NOVELTY:
            majors.insert(at, seconds)
            weights[index] = MAJOR_WEIGHT + 0.24 * min(
                novelties[index] - MIN_MAJOR_NOVELTY + 0.3, 1
            )
    return [round(weight, 4) for weight in weights]
