"""The outline: a cue's bars, and what the picture and the user ask of each."""

from dataclasses import dataclass

from vbgm.cue.brief import HIT_KINDS, Scene
from vbgm.cue.plan import BarPlan
from vbgm.cue.sheet import HitFit, Rest, ScenePlan
from vbgm.music.chords import Chord
from vbgm.music.tempo import TempoMap


@dataclass(frozen=True)
class Moment:
    """A user's hit, a "cut", a "dissolve", or a visual "beat"."""

    seconds: float
    kind: str
    weight: float
    name: str = ""
    kept: bool = True
    """False where the control degree leaves it out."""
    in_flurry: bool = False
    """It is a cut that comes within a second of one that matters more."""

    @property
    def asked(self) -> bool:
        """It is one of the user's hits."""
        return self.kind in HIT_KINDS

    @property
    def is_clear_cut(self) -> bool:
        """It is a cut that stands by itself or leads a flurry, so even calm music marks it."""
        return self.kind == "cut" and not self.in_flurry


@dataclass(frozen=True)
class BarSlot:
    """One bar's demands. Bars count from the first played one, and chords are in the home key."""

    ticks: int
    metre: str
    genre: str
    minor: bool
    tempo_bpm: float
    scene: int
    roles: tuple[str, ...] = ()
    """The model's parts that may play. With none, the bar is silent."""
    required: tuple[str, ...] = ()
    """Those that must play in this bar."""
    named: tuple[str, ...] = ()
    """Those that the user named, so each must play in some bar of the scene."""
    energy: float = 0.0
    density: int = 0
    """The number of ticks on which the picture wants a note to start."""
    dynamics: float = 0.5
    starts_section: bool = False
    opening: bool = False
    """One of a longer cue's first bars, in which the band comes in and the tune waits."""
    final: bool = False
    """It is a closing chord."""
    theme: int = 0
    theme_bar: int = 0
    """Its place in its phrase."""
    leads_to: Chord | None = None
    """The tonic on which the next bar arrives: this one is a cadence, a turn or a turnaround."""
    harmony: tuple[Chord, ...] = ()
    """Both chords, where the user's material or a revision gives them."""
    users_chords: bool = False
    marked_ticks: tuple[int, ...] = ()
    """Cuts that calm music would mark with a change of chord or an entry."""
    moments: tuple[tuple[int, Moment], ...] = ()
    """The hits, cuts and visual beats that fall in it, each after its tick."""
    talked_over: bool = False
    """An accent on its downbeat would cover a word."""
    tune_bars: tuple[int, ...] = ()
    kept: BarPlan | None = None
    """The whole plan, where a revision keeps it."""
    fresh: tuple[str, ...] = ()
    """The parts whose notes a revision wants new, so that they restate none that it keeps."""

    @property
    def sketch(self) -> BarPlan:
        """As much of its plan as is settled, with all the parts that may play."""
        return BarPlan(
            ticks=self.ticks,
            density=self.density if self.roles else 0,
            chords=(0, 0),
            harmony=self.harmony,
            parts=self.roles,
            starts_section=self.starts_section,
            final=self.final,
            dynamics=self.dynamics,
            theme=self.theme,
            theme_bar=self.theme_bar,
            metre=self.metre,
            scene=self.scene,
            tune_bars=self.tune_bars,
            users_chords=self.users_chords,
        )


@dataclass(frozen=True)
class Outline:
    """What spotting gives the composer. The fields but `slots` are those of a `CueSheet`."""

    whole: ScenePlan
    scenes: tuple[ScenePlan, ...]
    found_scenes: tuple[Scene, ...]
    tempo_map: TempoMap
    slots: tuple[BarSlot, ...]
    """One for each bar of the tempo map after its lead-in."""
    hits: tuple[HitFit, ...]
    rests: tuple[Rest, ...]
    end_seconds: float
    ending: str
