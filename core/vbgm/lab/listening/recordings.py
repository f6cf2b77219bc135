"""Excerpts as FluidSynth plays them."""

import wave
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import fluidsynth
import numpy as np

from vbgm.lab.listening.excerpts import EXCERPT_SECONDS, Excerpt
from vbgm.media.file import MediaFile

SAMPLE_RATE = 16_000
# Volume, pan, expression and the sustain pedal.
_CONTROLLERS = (7, 10, 11, 64)
_DRUM_BANK = 128


def recording(song: Excerpt, soundfont: Path, folder: Path) -> MediaFile:
    """A mono WAV file in `folder`, which is played only if it is not there yet."""
    name = f"{song.piece.path.parent.name}/{song.piece.path.name} {soundfont.name}"
    path = folder / f"{zlib.crc32(name.encode()):08x}.wav"
    if not path.exists():
        sound = _play(song, soundfont)
        folder.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes(sound)
    return MediaFile(path, name)


@cache
def _synthesiser(soundfont: Path) -> tuple[Any, int]:
    synth = fluidsynth.Synth(gain=0.3, samplerate=SAMPLE_RATE, **{"synth.chorus.active": 0})
    return synth, synth.sfload(str(soundfont))


def _play(song: Excerpt, soundfont: Path) -> bytes:
    synth, font = _synthesiser(soundfont)
    synth.system_reset()
    # The last song's voices are only freed by playing on, and would queue every controller.
    synth.get_samples(SAMPLE_RATE // 10)
    start, end = song.start_seconds, song.start_seconds + EXCERPT_SECONDS
    # At one instant, controllers come first, then releases, then new notes.
    actions = (synth.cc, synth.noteoff, synth.noteon)
    events: list[tuple[float, int, tuple[int, ...]]] = []
    for channel, track in enumerate(song.piece.tracks[:256]):
        bank, program = (_DRUM_BANK, 0) if track.is_drum else (0, track.program)
        synth.program_select(channel, font, bank, program)
        synth.cc(channel, 91, 40)
        controls = track.controls
        for seconds, number, value in zip(
            track.tempos.seconds(controls.pulses), controls.numbers, controls.values, strict=True
        ):
            if number in _CONTROLLERS:
                events.append((seconds, 0, (channel, int(number), int(value))))
        for note in np.flatnonzero((track.onset_seconds >= start) & (track.onset_seconds < end)):
            key, onset = (channel, int(track.pitches[note])), track.onset_seconds[note]
            events.append((onset, 2, (*key, int(track.velocities[note]))))
            events.append((max(track.end_seconds[note], onset + 0.01), 1, key))
    # Of a controller's moves before the excerpt only the last counts. All would flood a queue.
    earlier = {event[2][:2]: event for event in sorted(events) if event[0] < start}
    events = [*earlier.values(), *(event for event in events if event[0] >= start)]
    pieces, played = [], 0
    for seconds, action, arguments in [*sorted(e for e in events if e[0] < end), (end, 1, (0, 0))]:
        if (count := round((seconds - start) * SAMPLE_RATE) - played) > 0:
            pieces.append(synth.get_samples(count))
            played += count
        actions[action](*arguments)
    return bytes(np.concatenate(pieces).reshape(-1, 2).mean(axis=1).astype("<i2").tobytes())
