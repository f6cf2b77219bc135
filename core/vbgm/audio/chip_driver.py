"""A cue on the NES's chip: what a game's sound driver would write to it, frame by frame."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from vbgm.audio.chip import Chip, step_rate_hz
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.synthesis import BLOCK_SAMPLES, Event, track_events
from vbgm.cue.parts import CLOSED_HAT, CRASH, KICK, OPEN_HAT, SNARE, TIGHT_SNARE
from vbgm.cue.score import Cue, Track
from vbgm.media.nesmdb import VoiceLog
from vbgm.media.sound import Samples

FRAME_SECONDS = 1 / 60
# A voice falls silent this long before its next note, or a repeated pitch would not be heard twice.
GAP_SECONDS = 0.008
# The duty cycle for each program of `vbgm.composer.sounds`: a half, a quarter, and an eighth.
_DUTIES = {80: 2, 81: 1, 84: 0}
# A pulse's volume at full velocity, the share of it that a held note keeps, and how soon.
_PULSE_ENVELOPES = {"p1": (15, 0.7, 0.12), "p2": (11, 0.55, 0.08)}
# The noise's setting for each drum, its volume at full velocity, and the seconds that it lasts.
_DRUMS = {
    KICK: (4, 15, 0.08),
    SNARE: (8, 15, 0.15),
    TIGHT_SNARE: (10, 13, 0.1),
    CLOSED_HAT: (14, 11, 0.05),
    OPEN_HAT: (13, 10, 0.2),
    CRASH: (11, 15, 0.7),
}
# After this long, a pulse's envelope has settled.
_ENVELOPE_FRAMES = 30

_Setting = tuple[float, int, int]
"""From when, a pitch and a volume."""


def chip_blocks(cue: Cue, *, stems: bool) -> Iterator[Samples]:
    """Endless blocks, as `vbgm.audio.synthesis.render_blocks` gives them. The chip is mono."""
    chip = Chip({t.name: _log(t, track_events(cue, t)) for t in cue.score.tracks}, SAMPLE_RATE)
    for start in count(0, BLOCK_SAMPLES):
        yield chip.render(start, BLOCK_SAMPLES, stems=stems)[:, None].repeat(2, axis=1)


def _log(track: Track, events: list[Event]) -> VoiceLog:
    settings: list[_Setting] = []
    nexts = [*(event[0] for event in events[1:]), float("inf")]
    for (onset, lasts, pitch, velocity), following in zip(events, nexts, strict=False):
        room = min(lasts, following - onset - GAP_SECONDS)
        if room > 0:
            played = _note(track.name, room, pitch, velocity / 127)
            settings += [(onset + after, tone, volume) for after, tone, volume in played]
    seconds, pitches, volumes = np.array(settings).reshape(-1, 3).T
    duty = 0 if track.percussive else _DUTIES.get(track.program, 2)
    return VoiceLog(seconds, pitches.astype(int), volumes.astype(int), np.full(len(seconds), duty))


def _note(voice: str, seconds: float, pitch: int, force: float) -> list[_Setting]:
    """One note's settings, the last of them silence."""
    if voice == "tr":
        # Whole cycles bring the wave back to where it rests.
        cycle = 32 / float(step_rate_hz(voice, np.array(pitch)))
        return [(0.0, pitch, 15), (seconds // cycle * cycle, 0, 0)]
    if voice == "no":
        pitch, loudest, decay_seconds = _DRUMS.get(pitch, _DRUMS[TIGHT_SNARE])
        seconds = min(seconds, decay_seconds)
        times = np.arange(0, seconds, FRAME_SECONDS)
        envelope = (1 - times / decay_seconds) ** 1.5
    else:
        loudest, held, decay_seconds = _PULSE_ENVELOPES[voice]
        times = np.arange(0, seconds, FRAME_SECONDS)[:_ENVELOPE_FRAMES]
        envelope = held + (1 - held) * np.exp(-times / decay_seconds)
    volumes = np.ceil(loudest * force * envelope)
    changes = np.flatnonzero(np.diff(volumes, prepend=0))
    return [*((times[at], pitch, volumes[at]) for at in changes), (seconds, 0, 0)]
