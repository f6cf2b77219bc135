"""The notes, and the cue that holds them with all that led to them."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.cue.parts import CHIP_ROLES, is_chip
from vbgm.cue.sheet import CueSheet
from vbgm.music.notes import LIFT, PAN, REVERB, VOLUME, Control, Note
from vbgm.styles.sounds import sound_for
from vbgm.styles.style import ChannelStrip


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
    """All that the MIDI file has: volume, pan and reverb, then the pedal, swells and lift."""
    sound_changes: tuple[SoundChange, ...] = ()

    def __post_init__(self) -> None:
        if not self.sound:
            chip = self.name in CHIP_ROLES
            nearest = sound_for(self.program, percussive=self.percussive, chip=chip)
            object.__setattr__(self, "sound", nearest.name)

    def sound_at(self, pulses: int) -> str:
        """The sound that it has there."""
        changes = bisect_right(self.sound_changes, pulses, key=lambda change: change.pulses)
        return self.sound_changes[changes - 1].sound if changes else self.sound

    @cached_property
    def lifts(self) -> list[Control]:
        """Where its lift changes. A cue of release 0.3.0 or before has none, and is mixed plain."""
        return [control for control in self.controls if control.number == LIFT]

    def lift_at(self, pulses: int) -> float:
        """How far the music has risen there, from 0 to 1; or -1 if the track does not say."""
        changes = bisect_right(self.lifts, pulses, key=lambda control: control.pulses)
        return self.lifts[changes - 1].value / 127 if changes else -1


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

    @property
    def plays_users_tune(self) -> bool:
        """Its tune is the user's own, which may have come with a theme."""
        taken = self.brief.theme and self.brief.theme.users_own
        return any(plan.tune_bars or (taken and plan.taken is not None) for plan in self.sheet.bars)

    @property
    def tune_edited(self) -> bool:
        """The user has changed notes of its tune by hand, here or in the cue of its theme."""
        return any(plan.tune_edited for plan in self.sheet.bars)


def strip_controls(strip: ChannelStrip) -> list[Control]:
    """A strip's level, pan and room, for the start of a MIDI track."""
    # General MIDI's volume is the square root of a gain.
    values = min(112 * 10 ** (strip.level_db / 60), 127), 64 + 63 * strip.pan, 127 * strip.room
    numbers = (VOLUME, PAN, REVERB)
    return [Control(0, n, round(value)) for n, value in zip(numbers, values, strict=True)]
