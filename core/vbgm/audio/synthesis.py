"""A cue's parts through a SoundFont and a small room, a block at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median_low

import numpy as np
import symusic
from numpy.typing import NDArray

from vbgm.audio.loudness import POWER_SAMPLES, SAMPLE_RATE, weighted_powers
from vbgm.audio.mixing import seat_of
from vbgm.cue.score import Cue, Track
from vbgm.media.sound import Samples

# A block and the room's response together just fit one FFT of 2**19 samples.
BLOCK_SAMPLES, ROOM_SAMPLES, _FFT_SAMPLES = 96 * POWER_SAMPLES, 60_000, 2**19
ROOM_DECAY_SECONDS, ROOM_DELAY_SECONDS = 1.3, 0.018
# Cubic interpolation between a font's samples.
_QUALITY = 2

Event = tuple[float, float, int, int]
"""Onset and duration in seconds, pitch and velocity."""


@cache
def _room_spectra() -> NDArray[np.complex64]:
    """Decaying noise, different for each ear, without rumble or hiss, and of unit gain."""
    seconds = np.arange(ROOM_SAMPLES) / SAMPLE_RATE
    noise = np.random.default_rng(0).standard_normal((2, ROOM_SAMPLES))
    hertz = np.fft.rfftfreq(ROOM_SAMPLES, 1 / SAMPLE_RATE)
    noise = np.fft.irfft(np.fft.rfft(noise) * hertz / (hertz + 200) / np.hypot(1, hertz / 3500))
    response = noise * 10 ** (-3 * seconds / ROOM_DECAY_SECONDS) * (seconds > ROOM_DELAY_SECONDS)
    spectra = np.fft.rfft(response, _FFT_SAMPLES)
    audible = spectra[:, : _FFT_SAMPLES // 12]
    return np.asarray(spectra / np.sqrt(np.mean(np.abs(audible) ** 2)), np.complex64)


class _Overhang:
    """Adds up sounds that start in one block and go on into later ones."""

    def __init__(self) -> None:
        self._rest = np.zeros((2, 0), np.float32)

    def next_block(self, sound: Samples) -> Samples:
        total = np.zeros((2, max(sound.shape[1], self._rest.shape[1], BLOCK_SAMPLES)), np.float32)
        total[:, : sound.shape[1]] = sound
        total[:, : self._rest.shape[1]] += self._rest
        self._rest = total[:, BLOCK_SAMPLES:]
        return total[:, :BLOCK_SAMPLES]


class _Voice:
    """One part, at its level and place whatever the font's own balance is."""

    def __init__(self, synthesiser: symusic.Synthesizer, track: Track, events: list[Event]) -> None:
        self._synthesiser, self._track, self._events = synthesiser, track, events
        self._overhang = _Overhang()
        seat = seat_of(track.name)
        self.room = seat.room
        usual = (
            [36, 38] if track.percussive else [median_low([n.pitch for n in track.notes] or [60])]
        )
        reference = self._render([(0.0, 0.5, pitch, 90) for pitch in usual])
        power = float(weighted_powers(reference)[:4].sum()) / 4 if reference.size else 0.0
        angle = (seat.pan + 1) * np.pi / 4
        # The floor keeps a sound that the font lacks from being turned up without end.
        gain = 0.05 * 10 ** (seat.level_db / 20) / max(power, 1e-5) ** 0.5
        self._gains = (gain * 2**0.5 * np.array([[np.cos(angle)], [np.sin(angle)]])).astype(
            np.float32
        )

    def block(self, start_seconds: float) -> Samples:
        first, last = (
            bisect_left(self._events, (seconds,))
            for seconds in (start_seconds, start_seconds + BLOCK_SAMPLES / SAMPLE_RATE)
        )
        events = [(event[0] - start_seconds, *event[1:]) for event in self._events[first:last]]
        return self._overhang.next_block(self._render(events) * self._gains)

    def _render(self, events: Sequence[Event]) -> Samples:
        if not events:
            return np.zeros((2, 0), np.float32)
        track = symusic.Track("", self._track.program, self._track.percussive, ttype="second")
        for event in events:
            track.notes.append(symusic.Note(*event, ttype="second"))
        score = symusic.Score(960, ttype="second")
        score.tracks.append(track)
        return np.array(self._synthesiser.render(score, True), np.float32)


def render_blocks(cue: Cue, soundfont: Path, *, stems: bool) -> Iterator[Samples]:
    """Endless blocks of shape (buses, 2, `BLOCK_SAMPLES`): one bus, or one for each part."""
    # A new one for each cue: what a synthesiser has played before changes what it renders.
    synthesiser = symusic.Synthesizer(soundfont, SAMPLE_RATE, _QUALITY)
    voices = [_Voice(synthesiser, track, track_events(cue, track)) for track in cue.score.tracks]
    buses = [([voice], _Overhang()) for voice in voices] if stems else [(voices, _Overhang())]
    # A loop starts a block early, on its own last notes, so that their tails wrap round.
    index = -1 if cue.brief.loop else 0
    while True:
        blocks = []
        for members, room in buses:
            dry = [voice.block(index * BLOCK_SAMPLES / SAMPLE_RATE) for voice in members]
            sent = sum(
                voice.room / 2 * block.sum(axis=0)
                for voice, block in zip(members, dry, strict=True)
            )
            wet = np.fft.irfft(np.fft.rfft(sent, _FFT_SAMPLES) * _room_spectra()).astype(np.float32)
            blocks.append(sum(dry, room.next_block(wet[:, : BLOCK_SAMPLES + ROOM_SAMPLES])))
        if index >= 0:
            yield np.stack(blocks)
        index += 1


def track_events(cue: Cue, track: Track) -> list[Event]:
    """A track's notes in order. A loop's begin a block before time 0, in its earlier turns."""
    seconds_at = cue.sheet.tempo_map.seconds_at
    events = []
    for note in track.notes:
        onset = seconds_at(note.onset_pulses)
        # A drum rings on after its note; some fonts would choke it at the release.
        lasts = 2.0 if track.percussive else seconds_at(note.end_pulses) - onset
        events.append((onset, lasts, note.pitch, note.velocity))
    if cue.brief.loop:
        length = cue.sheet.end_seconds - cue.brief.start_seconds
        turns = range(1, int(BLOCK_SAMPLES / SAMPLE_RATE / length) + 2)
        events += [(event[0] - turn * length, *event[1:]) for turn in turns for event in events]
    return sorted(events)
