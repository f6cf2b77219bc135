"""Blocks of mixed sound, kept in the user's cache so that a revision plays only what it changed."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from vbgm.audio.plan import MixPlan
from vbgm.media.sound import Samples
from vbgm.support import cache

# The blocks of a longer cue would fill the cache, and push out its own first ones.
MAX_SECONDS = 360.0
# The code and the tables, under the package's folder, that a block comes from.
_SOURCES = ("audio/**/*.py", "audio/**/*.json", "audio/**/*.npz", "styles/sounds.py")


def is_worth_keeping(plan: MixPlan) -> bool:
    """Whether a plan's blocks fit the cache. The chip's take little time to play again."""
    return not plan.for_chip and plan.end_seconds - plan.start_seconds <= MAX_SECONDS


class BlockMemory:
    """The blocks of one passage, each known by all that its sound depends on."""

    def __init__(self, causes: Iterable[Sequence[object]]) -> None:
        code = cache.code_digest(_SOURCES, np.__version__, cv2.__version__)
        self._names = [cache.digest(code, repr(each)) for each in causes]
        self.known: dict[int, Samples] = {
            index: sound
            for index, name in enumerate(self._names)
            if (sound := cache.mapped(name)) is not None
        }

    def keep(self, index: int, sound: Samples) -> None:
        """Store a block that had to be played."""
        cache.keep(self._names[index], sound)
