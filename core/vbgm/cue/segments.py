"""A video's rhythm, as it plays when a host trims, speeds up or loops it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from vbgm.cue.analysis import MOTION_RATE_HZ, Analysis, Cut, Speech, VisualBeat
from vbgm.cue.detail import LONGEST_SECONDS, Detail
from vbgm.cue.fingerprint import Trace, pack, sample_spans
from vbgm.support.errors import check_range
from vbgm.support.limits import MAX_DURATION_SECONDS, check_duration

# Where a loop comes round, the picture jumps; nothing is known of how much it changes.
JUMP_CONTRAST = 0.4


@dataclass(frozen=True)
class Segment:
    """A stretch of the source, played for `seconds` at `rate` times its speed."""

    source_start_seconds: float
    seconds: float
    rate: float = 1.0

    def __post_init__(self) -> None:
        check_range(
            "a segment's start",
            self.source_start_seconds,
            -MAX_DURATION_SECONDS,
            MAX_DURATION_SECONDS,
        )
        check_range("a segment's length", self.seconds, 0, float("inf"))
        check_range("a segment's rate", self.rate, 0.001, 1000)


def retime(analysis: Analysis, segments: Sequence[Segment]) -> Analysis:
    """Play the segments one after another. Outside the source, the picture is still."""
    check_duration(sum(segment.seconds for segment in segments))
    motion: list[float] = []
    beats: list[VisualBeat] = []
    cuts: list[Cut] = []
    speech: list[Speech] = []
    # Each of these holds until the next.
    looks, sightings = list[Any](), list[Any]()
    start, source_end = 0.0, None
    for segment in segments:
        first, rate = segment.source_start_seconds, segment.rate
        last, end = first + segment.seconds * rate, start + segment.seconds
        shift = start - first / rate
        jumps = source_end is not None and abs(first - source_end) > 0.1
        if jumps:
            cuts.append(Cut(start, JUMP_CONTRAST))
        for held, played_as in ((analysis.looks, looks), (analysis.sightings, sightings)):
            if held and (jumps or source_end is None):
                begun = [each for each in held if each.seconds <= first]
                played_as.append(replace(begun[-1] if begun else held[0], seconds=start))
            played_as += [
                replace(each, seconds=each.seconds / rate + shift)
                for each in held[1:]
                if first < each.seconds < last
            ]
        cuts += [
            replace(cut, seconds=cut.seconds / rate + shift)
            for cut in analysis.cuts
            if first < cut.seconds < last
        ]
        beats += [
            VisualBeat(b.seconds / rate + shift, b.saliency * rate)
            for b in analysis.visual_beats
            if first < b.seconds < last
        ]
        speech += [
            Speech(
                max(span.start_seconds / rate + shift, start),
                min(span.end_seconds / rate + shift, end),
                span.level_db,
            )
            for span in analysis.speech
            if span.start_seconds < last and span.end_seconds > first
        ]
        for sample in range(len(motion), round(end * MOTION_RATE_HZ)):
            at = (sample / MOTION_RATE_HZ - shift) * rate
            shown = -0.5 < at < analysis.duration_seconds
            motion.append(
                round(rate * analysis.mean_motion(at, at + rate / MOTION_RATE_HZ), 4)
                if shown
                else 0.0
            )
        start, source_end = end, last
    played = replace(
        analysis,
        duration_seconds=start,
        motion=tuple(motion),
        visual_beats=tuple(beats),
        cuts=tuple(cuts),
        speech=tuple(speech),
        looks=tuple(looks),
        sightings=tuple(sightings),
        fingerprint=b"",
        detail=b"",
    )
    if not (analysis.fingerprint and segments):
        return played
    seconds = np.mean(sample_spans(start, played.hard_cut_seconds), axis=0)
    firsts, lengths, rates = np.array([astuple(segment) for segment in segments]).T
    starts = np.cumsum(lengths) - lengths
    playing = np.searchsorted(starts, seconds, "right") - 1
    shown_seconds = firsts[playing] + (seconds - starts[playing]) * rates[playing]
    played = replace(played, fingerprint=pack(Trace.of(analysis).at(shown_seconds)))
    if not analysis.detail or start > LONGEST_SECONDS:
        return played
    detail = Detail.of(analysis)
    cells = Trace(analysis, detail.images.reshape(len(detail.images), -1))
    images = cells.at(shown_seconds).reshape(-1, *detail.images.shape[1:])
    return replace(played, detail=replace(detail, images=images).packed())
