"""Half a minute or so of a track, which is short enough to have one tempo and one key."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vbgm.inputs.temp_track import key, pulse
from vbgm.inputs.temp_track.frames import Frames
from vbgm.support.arrays import Floats

PASSAGE_SECONDS = 30


@dataclass(frozen=True)
class Excerpt:
    """What there is to weigh in a stretch of sound."""

    seconds: float
    tonality: float
    """From 0 to 1: how well its pitches lie on a scale of semitones."""
    harmonicity: float
    note_count: int
    key_evidence: Floats
    accents: Floats
    repetition: Floats

    @classmethod
    def of(cls, frames: Frames, semitones_sharp: float) -> "Excerpt":
        """From its frames, and the whole track's tuning."""
        classes = key.chroma(frames, semitones_sharp)
        accents = pulse.accents(frames, classes)
        return cls(
            seconds=frames.seconds,
            tonality=abs(key.tuning(frames)),
            harmonicity=key.harmonicity(frames),
            note_count=key.note_count(classes),
            key_evidence=key.key_evidence(classes),
            accents=accents,
            repetition=pulse.repetition(accents),
        )


def passages(frames: Frames) -> list[Excerpt]:
    """A track in passages of one length."""
    sharp = float(np.angle(key.tuning(frames))) / (2 * np.pi)
    count = max(round(frames.seconds / PASSAGE_SECONDS), 1)
    edges = np.linspace(0, len(frames.powers), count + 1).astype(int)
    return [Excerpt.of(frames.part(first, last), sharp) for first, last in pairwise(edges)]
