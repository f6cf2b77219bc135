"""What a band has settled on so far, so that sections of one letter share their figures."""

from collections.abc import Callable
from typing import Any, TypeVar

from vbgm.composer.figures.band_bar import BandBar

Found = TypeVar("Found")


class Repertoire:
    """A scene with another genre, mood or metre has its own."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Any] = {}

    def once(
        self,
        bar: BandBar,
        key: tuple[object, ...],
        find: Callable[[], Found],
        *,
        letter: bool = True,
    ) -> Found:
        """What was found for this key before. With `letter`, the second theme has its own."""
        scene = bar.setting.scene
        key = (*key, scene.genre, scene.mood, bar.plan.metre, letter and bar.letter == 1)
        if key not in self._known:
            self._known[key] = find()
        found: Found = self._known[key]
        return found
