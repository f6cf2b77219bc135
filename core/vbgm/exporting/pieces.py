"""Short pieces on a cue's theme: a series' package, and what goes round a game's loop.

Each is a brief of its own, which the pipeline scores, so each is whole music with a real ending.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from vbgm.composer.phrases import CADENCE, CLOSE, PHRASE_BARS
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import GAIN_LIMITS_DB, TEMPO_LIMITS_BPM, Brief, Hit
from vbgm.cue.levels import PartLevel
from vbgm.cue.score import Cue
from vbgm.cue.taken_theme import TakenTheme
from vbgm.music.metre import METRES, TICKS_PER_BEAT

PIECES = {
    "package": ("sting", "bumper", "bed", "outro"),
    "layers": ("intro", "outro", "stinger", "win", "lose"),
}
"""By format. Each is written as ``NAME.PIECE.wav``."""

# A sting's or a bumper's length, and the least and most of that in which its last chord rings.
STING_SECONDS, BUMPER_SECONDS, RING_SECONDS = 3.1, 6.0, (1.1, 2.8)
# A bar that is longer than this is hurried to this length in a sting, a win or a loss.
LONGEST_QUICK_BAR_SECONDS = 2.2
# A bumper may run over by this much, if it then has room for another bar.
BUMPER_SLACK_SECONDS = 0.55
# An outro or an intro has twice the bars if it then lasts no longer than this.
LONGEST_OUTRO_SECONDS, LONGEST_INTRO_SECONDS = 11.0, 9.0
OUTRO_RING_SECONDS, STINGER_SECONDS = 2.8, 2.5
BED_BARS = 16
# A loss has the first share of the game's tempo, and up to the second where that is already slow.
LOSE_TEMPO_SHARE, SLOWEST_LOSE_SHARE = 0.75, 0.9
# An intro is between the calm layer and the medium one, so that it can lead to any.
INTRO_GAIN_DB = -6.0


class Piece(NamedTuple):
    """What to score."""

    analysis: Analysis
    brief: Brief


def piece_suffix(name: str) -> str:
    """What a piece adds to a take's name."""
    return f".{name}.wav"


def pieces_of(
    cue: Cue, theme: TakenTheme, formats: Collection[str], model: str
) -> dict[str, Piece]:
    """Those that the formats have, by name, on the cue's `theme`."""
    names = [name for each in PIECES.keys() & {*formats} for name in PIECES[each]]
    # The user's own tune is in the theme's bars too, where a piece can take any part of it.
    theme = replace(theme, tune=None)
    # The pieces round a loop run into it and out of it, so they have its exact tempo.
    bpm = cue.sheet.tempo_map.played[0].bpm if cue.brief.loop else theme.tempo_bpm
    writer = _Writer(theme, bpm, cue.brief.gain_db, cue.brief.levels, cue.brief.seed, model)
    quick = max(writer.bar_seconds(1) / LONGEST_QUICK_BAR_SECONDS, 1)
    bumper_room = BUMPER_SECONDS + BUMPER_SLACK_SECONDS - RING_SECONDS[0]
    bumper_bars = max(int(bumper_room / writer.bar_seconds(1)), 1)
    whole_outro = CLOSE * writer.bar_seconds(1) <= LONGEST_OUTRO_SECONDS
    outro = range(0 if whole_outro else PHRASE_BARS, CLOSE)
    long_intro = PHRASE_BARS * writer.bar_seconds(1) <= LONGEST_INTRO_SECONDS
    won = "happy" if theme.key.minor else theme.mood
    pieces = {
        "sting": writer.closing(1, _ring(STING_SECONDS - writer.bar_seconds(quick)), speed=quick),
        "bumper": writer.closing(
            bumper_bars, _ring(BUMPER_SECONDS - bumper_bars * writer.bar_seconds(1))
        ),
        "bed": writer.looping(BED_BARS, prompt="no melody", intensity=0.35),
        "outro": writer.closing(len(outro), OUTRO_RING_SECONDS, theme=theme.opening_with(*outro)),
        "intro": writer.looping(
            PHRASE_BARS if long_intro else PHRASE_BARS // 2,
            prompt="no melody, no drums",
            intensity=0.4,
            gain_db=max(cue.brief.gain_db + INTRO_GAIN_DB, GAIN_LIMITS_DB[0]),
        ),
        "stinger": writer.closing(0, STINGER_SECONDS, intensity=1.0),
        "win": writer.closing(
            2, 2.0, speed=quick, mood=won, intensity=0.9, theme=theme.opening_with(5, CADENCE)
        ),
        "lose": writer.closing(
            1,
            2.5,
            speed=min(LOSE_TEMPO_SHARE * quick, SLOWEST_LOSE_SHARE),
            mood="sad",
            intensity=0.3,
        ),
    }
    return {name: pieces[name] for name in sorted(names)}


def _ring(seconds: float) -> float:
    return min(max(seconds, RING_SECONDS[0]), RING_SECONDS[1])


@dataclass(frozen=True)
class _Writer:
    theme: TakenTheme
    bpm: float
    gain_db: float
    levels: tuple[PartLevel, ...]
    seed: int | None
    model: str

    def bar_seconds(self, speed: float) -> float:
        return METRES[self.theme.metre].ticks / TICKS_PER_BEAT * 60 / self._bpm(speed)

    def closing(self, bars: int, ring_seconds: float, *, speed: float = 1, **fields: Any) -> Piece:
        """So many bars, and then the closing chord."""
        seconds = bars * self.bar_seconds(speed)
        brief = self._brief(speed, hits=(Hit(seconds, "end"),), ending="ring", **fields)
        return Piece(Analysis(seconds + ring_seconds), brief)

    def looping(self, bars: int, **fields: Any) -> Piece:
        """So many bars, of which the last leads back to the first."""
        return Piece(Analysis(bars * self.bar_seconds(1)), self._brief(1, loop=True, **fields))

    def _bpm(self, speed: float) -> float:
        return min(max(self.bpm * speed, TEMPO_LIMITS_BPM[0]), TEMPO_LIMITS_BPM[1])

    def _brief(self, speed: float, **fields: Any) -> Brief:
        own = Brief(theme=self.theme, gain_db=self.gain_db, seed=self.seed or 0, model=self.model)
        return own.with_given(tempo_bpm=self._bpm(speed), levels=self.levels, **fields)
