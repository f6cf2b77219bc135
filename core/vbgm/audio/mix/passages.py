"""A plan's passages, each played and then faded, a block at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vbgm.audio.chip.driver import chip_blocks
from vbgm.audio.filters import BLOCK_SAMPLES, FRAME_SAMPLES
from vbgm.audio.mix.mixer import band_blocks
from vbgm.audio.mix.voices import Voices
from vbgm.audio.plan import EARLY_SECONDS, Channel, MixPlan, PlayedNote, sample_at
from vbgm.media.sound import Samples

# A passage dies away as a decay that steepens: 1 dB down after a quarter of its fade, 9 dB after
# half, and this far at the end, which is below hearing.
FADE_DB, FADE_POWER = -72.0, 3


@dataclass(frozen=True)
class LaidOut:
    """A passage in samples, with its notes."""

    samples: range
    fade_sample: int
    notes: Sequence[Sequence[PlayedNote]]
    """For each of the plan's channels."""

    @cached_property
    def blocks(self) -> list[range]:
        """The last is made up to a whole frame of the equaliser."""
        start, end = self.samples.start, self.samples.stop
        stop = end + (start - end) % FRAME_SAMPLES
        return [range(at, min(at + BLOCK_SAMPLES, stop)) for at in self.samples[::BLOCK_SAMPLES]]


def laid_out(plan: MixPlan) -> Iterator[LaidOut]:
    """The plan's passages, in order."""
    nexts = [*(each.start_seconds - EARLY_SECONDS for each in plan.passages[1:]), plan.end_seconds]
    for passage, following in zip(plan.passages, nexts, strict=False):
        notes = [
            _notes_in(channel, passage.start_seconds, min(passage.end_seconds, following))
            for channel in plan.channels
        ]
        samples = range(sample_at(passage.start_seconds), sample_at(passage.end_seconds))
        yield LaidOut(samples, sample_at(passage.fade_seconds), notes)


def mixed_blocks(
    plan: MixPlan, voices: Voices, *, stems: bool, cached: bool
) -> Iterator[tuple[int, Samples]]:
    """Each block's first sample, and its sound: (buses, 2, samples), with one bus or one a stem.

    Each passage starts from nothing, so no tail of the one before comes back after a silence.
    """
    for passage in laid_out(plan):
        notes, blocks = passage.notes, passage.blocks
        if plan.for_chip:
            sounds = chip_blocks(plan, notes, blocks, stems=stems)
        else:
            sounds = band_blocks(plan, voices, notes, blocks, stems=stems, cached=cached)
        for block, whole in zip(blocks, sounds, strict=True):
            buses = whole[..., : passage.samples.stop - block.start]
            fade_out(buses, block.start, passage)
            yield block.start, buses


def fade_out(sound: Samples, start: int, passage: LaidOut) -> None:
    """Apply a passage's fade, in place, to a piece of it that begins at a sample of the file."""
    fade, end = passage.fade_sample, passage.samples.stop
    faded = np.arange(max(fade, start), start + sound.shape[2])
    if len(faded):
        share = ((faded + 1 - fade) / (end - fade)).astype(np.float32)
        sound[..., -len(faded) :] *= 10 ** (FADE_DB / 20 * share**FADE_POWER)


def _notes_in(channel: Channel, start_seconds: float, end_seconds: float) -> list[PlayedNote]:
    """A note that is played a little ahead of the passage waits for it, and keeps its attack."""
    first, last = (
        bisect_left(channel.notes, (at,)) for at in (start_seconds - EARLY_SECONDS, end_seconds)
    )
    return [
        note._replace(onset_seconds=start_seconds) if note.onset_seconds < start_seconds else note
        for note in channel.notes[first:last]
    ]
