"""The notes, and the cue that holds them with all that led to them."""

from dataclasses import dataclass, field

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.parts import CHIP_ROLES, is_chip
from vbgm.cue.sheet import CueSheet
from vbgm.music.notes import Control, Note
from vbgm.styles.sounds import sound_for


@dataclass(frozen=True)
class SoundChange:
    """From here on, as in a scene of another genre, a part has another sound."""

    pulses: int
    sound: str


@dataclass(frozen=True)
class Track:
    """One part's notes and controllers, in order, on the sheet's tempo map."""

    name: str
    program: int
    percussive: bool
    notes: tuple[Note, ...]
    sound: str = ""
    """One of `vbgm.styles.sounds.SOUNDS`. Left out, it is the nearest to the program."""
    controls: tuple[Control, ...] = ()
    """All that the MIDI file has: volume, pan and reverb, then the pedal and swells."""
    sound_changes: tuple[SoundChange, ...] = ()

    def __post_init__(self) -> None:
        if not self.sound:
            chip = self.name in CHIP_ROLES
            nearest = sound_for(self.program, percussive=self.percussive, chip=chip)
            object.__setattr__(self, "sound", nearest.name)


@dataclass(frozen=True)
class Score:
    """The notes of every part."""

    tracks: tuple[Track, ...]
    longest_shared_run: int | None = field(default=None, compare=False)
    """The most notes in a row that its lead shares with a training tune, if that was checked."""

    @property
    def for_chip(self) -> bool:
        """Its parts are the NES's voices."""
        return is_chip([track.name for track in self.tracks])


@dataclass(frozen=True)
class Cue:
    """A piece of music for a picture, with all that is needed to revise or export it."""

    model_hash: str
    rhythm: Analysis
    brief: Brief
    sheet: CueSheet
    score: Score
