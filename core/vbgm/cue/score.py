"""The notes, and the cue that holds them with all that led to them."""

from dataclasses import dataclass

from vbgm.cue.brief import Brief
from vbgm.cue.parts import CHIP_ROLES
from vbgm.cue.rhythm import Rhythm
from vbgm.cue.sheet import CueSheet


@dataclass(frozen=True, order=True, slots=True)
class Note:
    """A MIDI note, placed on the sheet's tempo map."""

    onset_pulses: int
    duration_pulses: int
    pitch: int
    velocity: int

    @property
    def end_pulses(self) -> int:
        """Where it is released."""
        return self.onset_pulses + self.duration_pulses


@dataclass(frozen=True)
class Track:
    """One part's notes, in order, and its General MIDI program."""

    name: str
    program: int
    percussive: bool
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Score:
    """The notes of every part."""

    tracks: tuple[Track, ...]

    @property
    def for_chip(self) -> bool:
        """Its parts are the NES's voices."""
        return all(track.name in CHIP_ROLES for track in self.tracks)


@dataclass(frozen=True)
class Cue:
    """A piece of music for a picture, with all that is needed to revise or export it."""

    model_hash: str
    rhythm: Rhythm
    brief: Brief
    sheet: CueSheet
    score: Score
