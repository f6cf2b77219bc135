"""What was seen in a stretch of the picture."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from math import inf

from vbgm.cue.analysis import Analysis, Sighting
from vbgm.styles.subjects import subjects


def subject_shares(sightings: Iterable[tuple[Sighting, float]]) -> Mapping[str, float]:
    """From weighted sightings. A subject that is unknown, or says nothing, is left out."""
    shares = defaultdict[str, float](float)
    for sighting, weight in sightings:
        for subject, share in zip(sighting.subjects, sighting.shares, strict=True):
            if subject in subjects() and subjects()[subject].moods and weight * share:
                shares[subject] += weight * share
    return shares


def sightings_in(
    analysis: Analysis, start_seconds: float, end_seconds: float
) -> list[tuple[Sighting, float]]:
    """Each sighting, with the share of a stretch for which it holds."""
    edges = [0.0, *(each.seconds for each in analysis.sightings[1:]), inf]
    return [
        (sighting, held / (end_seconds - start_seconds))
        for sighting, (first, last) in zip(analysis.sightings, pairwise(edges), strict=False)
        if (held := min(last, end_seconds) - max(first, start_seconds)) > 0
    ]
