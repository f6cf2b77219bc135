"""Notes and controller values, placed in pulses."""

from dataclasses import dataclass, field

# MIDI's controller numbers.
VOLUME, PAN, EXPRESSION, SUSTAIN, REVERB = 7, 10, 11, 64, 91
# General MIDI's channel 10, counting from 0.
DRUM_CHANNEL = 9
BASS_PROGRAMS = range(32, 40)


@dataclass(frozen=True, order=True, slots=True)
class Note:
    """A MIDI note."""

    onset_pulses: int
    duration_pulses: int
    pitch: int
    velocity: int
    role: str | None = field(default=None, compare=False)
    """The model's part that it was written for, where that is not its track's own."""

    @property
    def end_pulses(self) -> int:
        """Where it is released."""
        return self.onset_pulses + self.duration_pulses


@dataclass(frozen=True, slots=True)
class Control:
    """A MIDI controller's value, 0 to 127, from a moment on."""

    pulses: int
    number: int
    value: int
