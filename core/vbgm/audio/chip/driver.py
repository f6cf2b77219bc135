"""Notes on the NES's chip: what a game's sound driver would write to it, frame by frame."""

from collections.abc import Iterator, Sequence

import numpy as np

from vbgm.audio.chip.hardware import Chip, step_rate_hz
from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.audio.filters import FRAME_SAMPLES
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.plan import MixPlan, PlayedNote
from vbgm.cue.parts import CLOSED_HAT, CRASH, KICK, OPEN_HAT, SNARE, TIGHT_SNARE
from vbgm.media.sound import Samples

FRAME_SECONDS = 1 / 60
# A voice falls silent this long before its next note, or a repeated pitch would not be heard twice.
GAP_SECONDS = 0.008
# The chip's number for each duty cycle.
_DUTIES = {"pulse-12": 0, "pulse-25": 1, "pulse-50": 2}
# With the chip's margins, this just fits an FFT that is small enough to be quick.
_STRETCH_SAMPLES = 2 * FRAME_SAMPLES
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


def chip_blocks(
    plan: MixPlan, notes: Sequence[Sequence[PlayedNote]], blocks: Sequence[range], *, stems: bool
) -> Iterator[Samples]:
    """Blocks of shape (buses, 2, samples), from some notes of each channel. The chip is mono."""
    voices: dict[str, list[tuple[PlayedNote, int]]] = {name: [] for name in plan.stems}
    for channel, own in zip(plan.channels, notes, strict=True):
        voices[channel.stem] += [(note, _DUTIES.get(channel.sound, 0)) for note in own]
    logs = {name: _log(name, sorted(own)) for name, own in voices.items()}
    chip = Chip(logs, SAMPLE_RATE, tempered=True)
    for block in blocks:
        stretches = [
            chip.render(start, min(_STRETCH_SAMPLES, block.stop - start), stems=stems)
            for start in block[::_STRETCH_SAMPLES]
        ]
        yield np.hstack(stretches)[:, None].repeat(2, axis=1)


def _log(voice: str, notes: Sequence[tuple[PlayedNote, int]]) -> VoiceLog:
    settings = []
    nexts = [*(note.onset_seconds for note, _ in notes[1:]), float("inf")]
    for ((onset, held, pitch, velocity), duty), following in zip(notes, nexts, strict=False):
        room = following - onset - GAP_SECONDS
        # A drum rings on after its note.
        if (seconds := room if voice == "no" else min(held, room)) > 0:
            played = _note(voice, seconds, pitch, velocity / 127)
            settings += [(onset + after, tone, volume, duty) for after, tone, volume in played]
    times, *columns = np.array(settings).reshape(-1, 4).T
    return VoiceLog(times, *(column.astype(int) for column in columns))


def _note(voice: str, seconds: float, pitch: int, force: float) -> list[_Setting]:
    """One note's settings, the last of them silence."""
    if voice == "tr":
        # Whole cycles bring the wave back to where it rests.
        cycle = 32 / float(step_rate_hz(voice, np.array(pitch), tempered=True))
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
