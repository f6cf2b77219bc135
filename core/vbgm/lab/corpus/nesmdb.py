"""NES-MDB's MIDI files (Donahue et al., 2018), which log what each of the chip's voices did.

A file has a track for each voice, named as in `CHIP_ROLES`. A note's velocity is the voice's volume
as the note starts, controller 11 its later volumes, and controller 12 its timbre.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.cue.parts import CHIP_ROLES
from vbgm.music.midi import MidiPiece, MidiTrack
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

# The NES-VMDB paper's limit: four bars at 120 BPM. Anything shorter is a jingle or an effect.
MAX_JINGLE_SECONDS = 8.0
_VOLUME, _TIMBRE = 11, 12


def read_nesmdb(path: Path) -> dict[str, VoiceLog]:
    """The log of each voice that plays."""
    playing = MidiPiece.read(path).tracks
    if any(track.name.lower() not in CHIP_ROLES for track in playing):
        raise InputError(f"{path} is not in NES-MDB's form: its tracks must be p1, p2, tr and no")
    return {track.name.lower(): _log(track) for track in playing}


def length_seconds(voices: dict[str, VoiceLog]) -> float:
    """When the last voice stops."""
    return max((float(log.seconds[-1]) for log in voices.values()), default=0.0)


def _log(track: MidiTrack) -> VoiceLog:
    starts, ends, controls = track.onset_seconds, track.end_seconds, track.controls
    changes = track.tempos.seconds(controls.pulses)
    seconds = np.unique(np.concatenate([starts, ends, changes]))
    seconds = seconds[(seconds >= starts[0]) & (seconds <= ends[-1])]

    def latest(times: Floats, values: NDArray[np.int64]) -> NDArray[np.int64]:
        held = np.append(0, values[np.argsort(times, kind="stable")])
        return np.asarray(held[np.sort(times).searchsorted(seconds, "right")], np.int64)

    volumes, timbres = controls.numbers == _VOLUME, controls.numbers == _TIMBRE
    sounding = seconds < ends[starts.searchsorted(seconds, "right") - 1]
    volume = latest(
        np.append(changes[volumes], starts),
        np.append(controls.values[volumes], track.velocities),
    )
    return VoiceLog(
        seconds,
        latest(starts, track.pitches) * sounding,
        volume.clip(0, 15) * sounding,
        latest(changes[timbres], controls.values[timbres]).clip(0, 3),
    )
