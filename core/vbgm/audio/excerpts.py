"""Any stretch of a mix, stem by stem, without playing what comes before it."""

from functools import lru_cache

import numpy as np

from vbgm.audio.chip.driver import chip_blocks
from vbgm.audio.mix.mixer import ringing_block
from vbgm.audio.mix.passages import fade_out, laid_out
from vbgm.audio.mix.room import RESPONSE_SAMPLES
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.plan import MixPlan
from vbgm.media.sound import Samples

# One that plays, the one before, whose tail still sounds, and the next. Each is up to 25 MB.
_KEPT_BLOCKS = 3


class Excerpts:
    """A plan's stems as they come off the desk, before the gain that `vbgm.audio.master` sets.

    They are the samples that a whole render has there. Only one thread may use `voices` at a time.
    """

    def __init__(self, plan: MixPlan, voices: OwnVoices) -> None:
        self._plan, self._voices, self._passages = plan, voices, list(laid_out(plan))
        self._block = lru_cache(_KEPT_BLOCKS)(self._played)

    def read(self, wanted: range) -> Samples:
        """Shape (stems, 2, samples), for these samples of the file."""
        music = self._plan.music_samples
        sound = np.zeros((len(self._plan.stems), 2, len(wanted)), np.float32)
        own = overlap(wanted, music)
        # What runs past the end of a loop goes on at its start.
        last = self._passages[-1].samples.stop if self._plan.loop and self._passages else music.stop
        for shift in range(0, last - music.start, len(music)) if own else ():
            turn = range(own.start + shift, own.stop + shift)
            self._add(turn, sound[..., own.start - wanted.start : own.stop - wanted.start])
        return sound

    def _add(self, wanted: range, sound: Samples) -> None:
        for number, passage in enumerate(self._passages):
            for block in passage.blocks if (heard := overlap(wanted, passage.samples)) else ():
                tail = 0 if self._plan.for_chip else RESPONSE_SAMPLES
                if at := overlap(heard, range(block.start, block.stop + tail)):
                    piece = self._block(number, block)[..., at.start - block.start :]
                    piece = piece[..., : len(at)].copy()
                    fade_out(piece, at.start, passage)
                    sound[..., at.start - wanted.start : at.stop - wanted.start] += piece

    def _played(self, number: int, block: range) -> Samples:
        notes = self._passages[number].notes
        if self._plan.for_chip:
            return next(chip_blocks(self._plan, notes, [block], stems=True))
        return ringing_block(self._plan, self._voices, notes, block)


def overlap(one: range, other: range) -> range:
    """The samples that are in both."""
    return range(max(one.start, other.start), min(one.stop, other.stop))
