"""Notes and controller values, placed in pulses."""

from dataclasses import dataclass, field

# MIDI's controller numbers.
VOLUME, PAN, EXPRESSION, SUSTAIN, REVERB = 7, 10, 11, 64, 91
# The first general-purpose controller, which says how far the music has risen.
LIFT = 16
# A filter is open from this value of its controller, which changes nothing in General MIDI.
BRIGHTNESS, OPEN_FILTER = 74, 64
# General MIDI's channel 10, counting from 0.
DRUM_CHANNEL = 9
BASS_PROGRAMS = range(32, 40)
# In the name of a MIDI track, this says that it only copies another.
DOUBLING = ", doubling "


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
