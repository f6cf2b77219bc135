"""The cue sheet: the plan that the notes are written to."""

from dataclasses import dataclass, replace
from functools import cached_property

from vbgm.cue.brief import Scene
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import is_chip
from vbgm.cue.plan import BarPlan
from vbgm.music.harmony import Key
from vbgm.music.metre import COMMON_TIME
from vbgm.music.tempo import TempoMap
from vbgm.styles.style import Style, style_of

# The genre of a cue that was written to none in particular.
ANY_GENRE = "any"
# The fields of a brief that `ScenePlan.asked` keeps track of. A prompt counts if it names parts.
ASKED_FIELDS = ("mood", "instruments", "tempo_bpm", "tempo_range_bpm", "prompt")
# A fade starts this many bars before the closing chord, but not before the middle of the cue.
FADE_BARS = 3


@dataclass(frozen=True)
class Theme:
    """A chord progression, two chords a bar, in the home key."""

    chords: tuple[int, ...]


@dataclass(frozen=True)
class HitFit:
    """Where the music meets one hit or cut. Bars and beats count from 1."""

    seconds: float
    kind: str
    name: str = ""
    bar: int = 0
    beat: float = 0.0
    late_seconds: float = 0.0
    problem: str = ""
    """Why the music does not mark it; empty when it does."""

    @property
    def detected(self) -> bool:
        """It was found in the picture, not asked for."""
        return self.kind in ("cut", "dissolve")

    @property
    def label(self) -> str:
        """What to call it in a marker."""
        return self.name or self.kind


@dataclass(frozen=True)
class Rest:
    """A silence that the user asked for."""

    start_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class ScenePlan:
    """A stretch of the music, with all that the brief's scenes and the picture settle about it."""

    start_seconds: float
    end_seconds: float
    genre: str
    mood: str
    key: Key
    instruments: tuple[str, ...]
    tempo_range_bpm: tuple[float, ...] = ()
    """The slowest and fastest base tempo. Where they are one, it may still bend unless `held`."""
    metre: str = COMMON_TIME
    swing: float = 0.0
    swing_ticks: int = 1
    asked: tuple[str, ...] = ()
    """Which of `ASKED_FIELDS` the user set."""
    intensity: float = 0.5
    gain_db: float = 0.0
    """On top of the whole cue's."""
    silent: bool = False
    build: bool = False
    name: str = ""
    """What the summary and the page call it. Empty where it is just the cue's music."""
    tuneless: bool = False
    """The user asked for no melody."""
    barred_sounds: tuple[str, ...] = ()
    """Those that the user ruled out, and that therefore double no part."""

    @property
    def held(self) -> bool:
        """Its tempo is constant."""
        return "tempo_bpm" in self.asked

    @property
    def parts_asked(self) -> bool:
        """The user has had a say in which parts play."""
        return "instruments" in self.asked or "prompt" in self.asked

    @cached_property
    def style(self) -> Style:
        """Its genre's, at its tempo."""
        usual = style_of(self.genre, chip=is_chip(self.instruments))
        fast = sum(self.tempo_range_bpm) / 2 >= usual.fast_bpm
        return style_of(self.genre, fast=True) if fast else usual

    @cached_property
    def music(self) -> "ScenePlan":
        """What it asks of the notes: all but its span, its level and its name."""
        return replace(self, start_seconds=0, end_seconds=0, gain_db=0, name="")


@dataclass(frozen=True)
class CueSheet:
    """`bars` has a plan for each bar of the tempo map after its lead-in."""

    genre: str
    mood: str
    key: Key
    instruments: tuple[str, ...]
    tempo_map: TempoMap
    bars: tuple[BarPlan, ...]
    themes: tuple[Theme, ...]
    hits: tuple[HitFit, ...]
    rests: tuple[Rest, ...]
    end_seconds: float
    """When the last sound has gone."""
    scenes: tuple[ScenePlan, ...] = ()
    """End to end, from the music's start. Left out, there is one, like the whole cue."""
    whole: ScenePlan | None = None
    """What was settled for the cue as a whole, which holds where no scene says otherwise."""
    found_scenes: tuple[Scene, ...] = ()
    """Those that were found in the picture. They lie under the brief's."""
    ending: str = "ring"
    """One of `ENDINGS`."""

    def __post_init__(self) -> None:
        if not self.scenes and self.tempo_map.played_seconds:
            span = (self.tempo_map.played_seconds[0], self.end_seconds)
            whole = ScenePlan(*span, self.genre, self.mood, self.key, self.instruments)
            object.__setattr__(self, "scenes", (whole,))

    def scene_of(self, bar: int) -> ScenePlan:
        """The scene of a played bar, which has the bar's key and genre."""
        return self.scenes[self.bars[bar].scene]

    @property
    def fade_bar(self) -> int | None:
        """The index of the bar from which the music fades out, if that is its ending."""
        fades = self.ending == "fade" and self.bars[-1].final
        return max(len(self.bars) - 1 - FADE_BARS, len(self.bars) // 2) if fades else None

    @cached_property
    def closings(self) -> list[tuple[float, float]]:
        """When each closing chord is struck, and when it has gone: before a silence, or last."""
        silences = [scene.start_seconds for scene in self.scenes if scene.silent]
        found = []
        for plan, downbeat in zip(self.bars, self.tempo_map.played_seconds, strict=False):
            if plan.final:
                asked = (a.exact_seconds for a in plan.accents if a.exact_seconds is not None)
                struck = next(asked, downbeat)
                gone = min([self.end_seconds, *(start for start in silences if start > struck)])
                found.append((struck, gone))
        return found

    @property
    def closing_seconds(self) -> float | None:
        """When the last closing chord is struck. A loop has none."""
        return self.closings[-1][0] if self.bars[-1].final else None


def strikes_cuts(scene: ScenePlan) -> bool:
    """A band strikes cuts unless it is playing calmly, and underscore only when it drives."""
    style = style_of(scene.genre, chip=is_chip(scene.instruments))
    return MOODS[scene.mood].dynamics >= (0.3 if style.strikes_cuts else 0.7)
