"""What the engine is given: notes in seconds, and how to mix them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.cue.analysis import Speech
from vbgm.styles.sounds import SOUNDS
from vbgm.styles.style import ChannelStrip, Mix
from vbgm.support.timecode import exact_rate

TARGET_LUFS = -16.0
# Human timing and strums put a note up to this far ahead of the moment that it belongs to.
EARLY_SECONDS = 0.04
# MIDI's switches are on from this value.
_PEDAL_DOWN = 64

Curve = tuple[tuple[float, int], ...]
"""A MIDI controller: seconds and a value, in order."""


class PlayedNote(NamedTuple):
    """A note as it sounds, so with the pedal in its length."""

    onset_seconds: float
    held_seconds: float
    pitch: int
    velocity: int


@dataclass(frozen=True)
class Channel:
    """One sound on one strip of the desk. A part that changes either has several channels."""

    stem: str
    sound: str
    program: int
    """What a SoundFont plays for it."""
    strip: ChannelStrip
    mix: Mix
    """Its genre's, for the room and the overall tone."""
    notes: tuple[PlayedNote, ...]
    """In order."""
    expression: Curve = ()
    fader_db: tuple[tuple[float, float], ...] = ()
    """The corners, in seconds and dB, of a gain on top of the strip's."""
    side_chain_db: tuple[tuple[float, float], ...] = ()
    """Those of another, by which it makes way for the kick."""
    brightness: Curve = ()

    @property
    def is_effect(self) -> bool:
        """Its sound is a swell or an impact, which no part can be given and no SoundFont has."""
        return self.sound not in SOUNDS

    @property
    def percussive(self) -> bool:
        """Its pitches are drums."""
        return not self.is_effect and SOUNDS[self.sound].playing == "kit"


@dataclass(frozen=True)
class Passage:
    """Music between two silences. It dies away from `fade_seconds`, and nothing outlives it.

    The last passage of a loop ends after the loop does, and what lies beyond wraps round.
    """

    start_seconds: float
    fade_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class GainSpan:
    """A stretch that is turned up or down, on top of the music's level."""

    start_seconds: float
    end_seconds: float
    gain_db: float


@dataclass(frozen=True)
class MixPlan:
    """A sound file of `duration_seconds`, with music from `start_seconds` to `end_seconds`."""

    channels: tuple[Channel, ...]
    mix: Mix
    """For the bus compressor."""
    passages: tuple[Passage, ...]
    duration_seconds: float
    start_seconds: float
    end_seconds: float
    loop: bool = False
    gain_db: float = 0.0
    """From `TARGET_LUFS`."""
    gain_spans: tuple[GainSpan, ...] = ()
    speech: tuple[Speech, ...] = ()
    """What the music makes room for."""
    under_speech_db: float = 14.0
    frame_rate: float = 0.0
    """The picture's, if there is one."""
    faders: tuple[float, ...] = ()
    """What the user's levels multiply each of `stems` by, after the loudness is set; or none."""

    @property
    def stems(self) -> list[str]:
        """The names of the stems, in order."""
        return list(dict.fromkeys(channel.stem for channel in self.channels))

    @property
    def for_chip(self) -> bool:
        """Its stems are the NES's voices."""
        return {SOUNDS[c.sound].playing for c in self.channels if not c.is_effect} == {"chip"}

    @property
    def file_samples(self) -> int:
        """The length of the file."""
        return max(sample_at(self.duration_seconds), 1)

    @property
    def framed_samples(self) -> int:
        """The length of a file that fills its last frame, as an editor's timeline needs."""
        rate = exact_rate(self.frame_rate or SAMPLE_RATE)
        frames = max(round(self.duration_seconds * rate), 1)
        return max(ceil(frames * SAMPLE_RATE / rate), self.file_samples)

    @property
    def music_samples(self) -> range:
        """The samples of the file that have music, and that a loop repeats. There is always one."""
        end = min(max(sample_at(self.end_seconds), 1), self.file_samples)
        return range(min(sample_at(self.start_seconds), end - 1), end)


def sample_at(seconds: float) -> int:
    """The sample nearest to a time."""
    return round(seconds * SAMPLE_RATE)


def pedalled(
    notes: Iterable[PlayedNote], pedal: Sequence[tuple[float, int]], end_seconds: float
) -> tuple[PlayedNote, ...]:
    """Notes in order, each held until the pedal lifts, its key is struck again or time ends."""
    times = [seconds for seconds, _ in pedal]
    lifts = [*(seconds for seconds, value in pedal if value < _PEDAL_DOWN), end_seconds]
    struck_again: dict[int, float] = {}
    held = []
    for onset, seconds, pitch, velocity in sorted(notes, reverse=True):
        # A key that is let go as the pedal goes down is not caught by it.
        release = onset + seconds
        before = release - 1e-6
        if (changes := bisect_right(times, before)) and pedal[changes - 1][1] >= _PEDAL_DOWN:
            release = lifts[min(bisect_right(lifts, before), len(lifts) - 1)]
        release = min(release, struck_again.get(pitch, end_seconds), end_seconds)
        if release > onset:
            struck_again[pitch] = onset
            held.append(PlayedNote(onset, release - onset, pitch, velocity))
    return tuple(reversed(held))
