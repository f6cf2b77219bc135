"""Real notes, as FluidSynth plays them from a SoundFont."""

import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import mido
import numpy as np

from vbgm.audio.instruments.tone import SAMPLE_RATE, Audio

# Debian's musescore-general-soundfont-lossless (MIT).
SOUNDFONT = Path("/usr/share/sounds/sf2/MuseScore_General_Full.sf2")
NOTE_SECONDS = 4.0
_GAP_SECONDS = 0.5
_BANK_SELECT, _ALL_SOUND_OFF = 0, 120


def record(
    soundfont: Path,
    program: int,
    pitches: Sequence[int],
    velocities: Sequence[int],
    *,
    drums: bool = False,
    bank: int = 0,
) -> Audio:
    """Dry notes, each from its onset. Shape (pitches, velocities, 2, samples)."""
    # At MIDI's default tempo, this makes a tick a millisecond.
    midi = mido.MidiFile(ticks_per_beat=500)
    track = midi.add_track()
    message = partial(mido.Message, channel=9 if drums else 0)
    if bank:
        track.append(message("control_change", control=_BANK_SELECT, value=bank))
    track.append(message("program_change", program=program))
    held_ms, gap_ms = round(1000 * NOTE_SECONDS), round(1000 * _GAP_SECONDS)
    for pitch in pitches:
        for velocity in velocities:
            track.append(message("note_on", note=pitch, velocity=velocity, time=gap_ms))
            track.append(message("control_change", control=_ALL_SOUND_OFF, time=held_ms))
    with tempfile.TemporaryDirectory() as folder:
        notes, sound = Path(folder, "notes.mid"), Path(folder, "notes.raw")
        midi.save(notes)
        options = f"-niq -R0 -C0 -g1 -r{SAMPLE_RATE} -Traw -Ofloat -osynth.dynamic-sample-loading=1"
        subprocess.run(["fluidsynth", *options.split(), "-F", sound, soundfont, notes], check=True)
        audio = np.fromfile(sound, np.float32).reshape(-1, 2).T
    slot_samples = round((NOTE_SECONDS + _GAP_SECONDS) * SAMPLE_RATE)
    takes = []
    for number in range(len(pitches) * len(velocities)):
        slot = audio[:, number * slot_samples + slot_samples // 20 :][:, :slot_samples]
        sizes = np.abs(slot).max(axis=0)
        onset = np.argmax(sizes > 0.02 * sizes.max())
        takes.append(slot[:, onset : onset + round((NOTE_SECONDS - 0.2) * SAMPLE_RATE)])
    return np.stack(takes).reshape(len(pitches), len(velocities), 2, -1)
