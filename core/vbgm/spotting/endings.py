"""How the music ends, and the time that takes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vbgm.cue.brief import Brief
from vbgm.cue.outline import Moment
from vbgm.cue.parts import is_chip
from vbgm.cue.sheet import ScenePlan
from vbgm.models.model import Model
from vbgm.spotting.tempo.bar_grid import SAME_SECONDS, BarGrid, Pin
from vbgm.styles.style import style_of

# How long the closing chord is given. A slowing takes its time out of this.
RING_SECONDS = {"ring": 2.0, "button": 0.7, "tag": 2.0, "slowing": 2.8, "fade": 1.5}
# These change when the closing chord is struck, or how long it lasts.
TIMED_ENDINGS = frozenset(("button", "slowing"))
# A cue that is shorter than this has no time to repeat its cadence, to slow down or to fade.
MIN_SECONDS_FOR_LONG_ENDINGS = 20.0
# How much longer each of the last bars before the closing chord is, in a slowing.
SLOWING = (1.08, 1.22)
# The closing chord still rings for this long after it.
MIN_SLOWED_RING_SECONDS = 0.7
# A button that came any longer before the end would leave the picture in silence.
MAX_BUTTON_SECONDS = 0.8


def choose_ending(
    brief: Brief,
    kept: str | None,
    scenes: Sequence[ScenePlan],
    model: Model,
    rng: np.random.Generator,
) -> str:
    """An earlier take's if that is kept, else the user's, else one of the last scene's style."""
    if settled := kept or brief.ending:
        return settled
    scene = next(scene for scene in reversed(scenes) if not scene.silent)
    endings = style_of(scene.genre, chip=is_chip(scene.instruments)).writing.endings
    # A fade would swallow an end hit, or the last notes of the user's tune.
    pointed = brief.tune or any(hit.kind == "end" for hit in brief.hits)
    short = scene.end_seconds - scene.start_seconds < MIN_SECONDS_FOR_LONG_ENDINGS
    if pointed or short or brief.bar_count:
        endings = tuple(each for each in endings if each == "ring" or (short and each == "button"))
    return "ring" if brief.loop or model.bar_by_bar or not endings else str(rng.choice(endings))


def ends_early(bar_grid: BarGrid) -> bool:
    """Whether the closing chord has more time to fill than a button would."""
    closing = bar_grid.tempo_map.played_seconds[len(bar_grid.stretch_of) - 1]
    return bar_grid.end_seconds - closing > MAX_BUTTON_SECONDS


def with_slowing(
    bar_grid: BarGrid, moments: Sequence[Moment], pins: Sequence[Pin], *, asked: bool
) -> BarGrid | None:
    """The bars with the last few slowed, or None if something there has to stay where it is.

    That is any hit of the user's and, unless the slowing was `asked` for, a cut or a held tempo.
    """
    tempo_map, final = bar_grid.tempo_map, len(bar_grid.stretch_of) - 1
    first = final - len(SLOWING)
    if (
        first < 0
        or final not in bar_grid.finals
        or bar_grid.stretch_of[first] != bar_grid.stretch_of[final]
    ):
        return None
    start, closing = tempo_map.played_seconds[first], tempo_map.played_seconds[final]
    if pinned := [pin for pin in pins if pin.end_seconds > start + SAME_SECONDS]:
        # A revision has kept the old ending, which has been slowed already if it is whole.
        return bar_grid if pinned[-1].final else None
    later = [moment for moment in moments if moment.kept and moment.seconds > start + SAME_SECONDS]
    held = bar_grid.stretches[bar_grid.stretch_of[final]].scene.held
    if any(m.asked for m in later) or (not asked and (held or any(m.kind == "cut" for m in later))):
        return None
    bars = tempo_map.played[first:final]
    wanted = sum(bar.seconds * (stretch - 1) for bar, stretch in zip(bars, SLOWING, strict=True))
    share = min((bar_grid.end_seconds - closing - MIN_SLOWED_RING_SECONDS) / wanted, 1)
    if share < 0.5:
        return None
    slowed = [
        replace(bar, beat_microseconds=round(bar.beat_microseconds * (1 + share * (stretch - 1))))
        for bar, stretch in zip(tempo_map.played[first:], (*SLOWING, SLOWING[-1]), strict=True)
    ]
    return replace(
        bar_grid, tempo_map=replace(tempo_map, bars=(*tempo_map.bars[: -len(slowed)], *slowed))
    )
