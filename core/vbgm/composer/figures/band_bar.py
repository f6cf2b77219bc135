"""What the band is told of a bar."""

from collections.abc import Sequence
from dataclasses import dataclass

from vbgm.composer.bar_notes import BarNote, BarParts
from vbgm.composer.phrases import Phrase
from vbgm.composer.rhythms import RUNNING_SHARE, Rhythm
from vbgm.composer.settings import Setting
from vbgm.cue.plan import BarPlan
from vbgm.music.chords import Chord
from vbgm.music.metre import METRES


@dataclass(frozen=True)
class BandBar:
    """One bar. Pitches are in the home key."""

    plan: BarPlan
    setting: Setting
    phrase: Phrase | None
    """None for a closing chord."""
    place: int
    density: int
    """Its phrase's, in a full bar."""
    lift: float
    first_rhythm: int
    """The place in the style's lists of rhythms that the first theme takes."""
    following: Chord | None
    turns: bool
    """It ends a phrase, and leads to another."""
    known: BarParts
    """The tune, and any parts that a revision keeps."""
    tune: Sequence[BarNote]
    """With any note that is held into the bar."""
    motif: Sequence[BarNote]
    """The first bar of its phrase's tune."""
    phrase_plans: Sequence[BarPlan]
    phrase_tunes: Sequence[Sequence[BarNote]]

    @property
    def letter(self) -> int:
        """That of its theme."""
        return self.phrase.letter if self.phrase else 0

    def rhythm(self, role: str) -> Rhythm | None:
        """The style's, for a part."""
        return self.setting.rhythm(role, self.first_rhythm + (self.letter == 1))

    @property
    def runs(self) -> bool:
        """Whether there is room for a note on every sixteenth."""
        return self.density >= RUNNING_SHARE * METRES[self.plan.metre].ticks

    @property
    def hook(self) -> tuple[int, ...]:
        """The ticks inside the bar on which the motif pushes against the beat."""
        metre = METRES[self.plan.metre]
        return tuple(
            note.tick
            for note in self.motif
            if 0 < note.tick % metre.beat_ticks > metre.beat_ticks - note.ticks
            and 2 < note.tick < metre.ticks - 2
        )
