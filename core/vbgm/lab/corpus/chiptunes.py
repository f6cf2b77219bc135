"""An NES-MDB file as tracks on the sixteenth grid."""

from pathlib import Path

import numpy as np

from vbgm.audio.chip.voice_log import VoiceLog
from vbgm.cue.parts import CLOSED_HAT, CRASH, KICK, OPEN_HAT, SNARE, TIGHT_SNARE
from vbgm.lab.corpus.grid_detection import find_grid
from vbgm.lab.corpus.nesmdb import MAX_JINGLE_SECONDS, length_seconds, read_nesmdb
from vbgm.lab.corpus.song import DURATION, ONSET, PITCH, VELOCITY, SongTrack, UnusableSongError
from vbgm.lab.corpus.sources import MAX_TICKS, quantised
from vbgm.models.tokens.vocabulary import NES
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

# A driver sets a pitch in two writes, and the log has the stray pitch between them.
GLITCH_SECONDS = 0.008
# A pitch held for under three frames is part of a slide, a vibrato or a drum's thump.
ORNAMENT_SECONDS = 0.045
# A volume that fell and then rises by this much strikes the same pitch again.
RESTRIKE_VOLUME = 2
MIN_VOICE_NOTES = 4
# The chip's 15 volumes, on the scale of MIDI velocity.
_VELOCITY_PER_VOLUME = 6
# The highest noise setting that stands for each drum, and how long a hiss lasts to be open.
_DRUMS = ((4, KICK), (8, SNARE), (11, TIGHT_SNARE), (16, CLOSED_HAT))
_OPEN_HAT_SECONDS, _CRASH_SECONDS = 0.14, 0.6


def read_chiptune(path: Path) -> tuple[list[SongTrack], float]:
    """A piece's voices as the `NES` parts, and its tempo. Tick 0 is a beat."""
    try:
        logs = read_nesmdb(path)
    except InputError as error:
        raise UnusableSongError("not NES-MDB MIDI") from error
    if length_seconds(logs) <= MAX_JINGLE_SECONDS:
        raise UnusableSongError(f"{MAX_JINGLE_SECONDS:g} s or shorter")
    voices = {name: struck_notes(log, noise=name == "no") for name, log in logs.items()}
    voices = {name: notes for name, notes in voices.items() if len(notes) >= MIN_VOICE_NOTES}
    if not voices:
        raise UnusableSongError("no steady pulse")
    grid = find_grid(list(voices.values()))
    if "no" in voices:
        voices["no"] = _as_drums(voices["no"])
    # Games give the tune to either pulse. Ours is always P1's, so that it can rest under speech.
    pulses = [voices.pop(name) for name in ("p1", "p2") if name in voices]
    voices |= zip(("p1", "p2"), sorted(pulses, key=_prominence, reverse=True), strict=False)

    tracks = []
    for index, part in enumerate(NES):
        if part.name in voices:
            notes = _one_a_tick(grid.in_ticks(voices[part.name]))
            table = quantised(notes[notes[:, ONSET] < MAX_TICKS], 0.0)
            if part.percussive:
                table[:, DURATION] = 1
            tracks.append(SongTrack(index, 0, table))
    return [track for track in tracks if len(track.notes)], grid.tempo_bpm


def struck_notes(log: VoiceLog, *, noise: bool) -> Floats:
    """The notes that a musician would write down, with a `NoteTable`'s columns in seconds."""
    notes: list[list[float]] = []
    sounding = fallen = False
    before = 0
    settings = (log.seconds[:-1], np.diff(log.seconds), log.pitch[:-1], log.volume[:-1])
    for start, lasts, pitch, volume in zip(*(x.tolist() for x in settings), strict=True):
        if lasts < GLITCH_SECONDS:
            continue
        if not pitch:
            sounding = False
            continue
        restruck = fallen and volume - before >= RESTRIKE_VOLUME
        if not sounding or restruck or pitch != notes[-1][PITCH]:
            notes.append([start, 0.0, pitch, 0, sounding and not restruck])
            fallen = False
        else:
            fallen = fallen or volume < before
        notes[-1][DURATION] = start + lasts - notes[-1][ONSET]
        notes[-1][VELOCITY] = max(notes[-1][VELOCITY], _VELOCITY_PER_VOLUME * volume)
        sounding, before = True, volume

    merged: list[list[float]] = []
    for *note, joined in notes:
        last = merged[-1] if merged and joined else None
        if last and note[DURATION] < ORNAMENT_SECONDS and note[VELOCITY] <= last[VELOCITY]:
            last[DURATION] += note[DURATION]
        elif last and last[DURATION] < ORNAMENT_SECONDS:
            # What began as an ornament is the attack of this note.
            last[DURATION] += note[DURATION]
            last[PITCH] = max(last[PITCH], note[PITCH]) if noise else note[PITCH]
        else:
            merged.append(note)
    return np.array(merged, np.float64).reshape(-1, 4)


def _as_drums(notes: Floats) -> Floats:
    """General MIDI's nearest drum for each burst of noise, so that any synthesiser can play it."""
    highest, drums = np.transpose(_DRUMS)
    kit = drums[highest.searchsorted(notes[:, PITCH].clip(1, 16))]
    kit[(kit == CLOSED_HAT) & (notes[:, DURATION] > _OPEN_HAT_SECONDS)] = OPEN_HAT
    kit[(kit > SNARE) & (notes[:, DURATION] > _CRASH_SECONDS)] = CRASH
    return np.column_stack([notes[:, :PITCH], kit, notes[:, VELOCITY]])


def _prominence(notes: Floats) -> float:
    """Height, with three semitones for each step of volume."""
    pitch, velocity = np.average(notes[:, PITCH:], axis=0, weights=notes[:, DURATION])
    return float(pitch + 3 * velocity / _VELOCITY_PER_VOLUME)


def _one_a_tick(notes: Floats) -> Floats:
    """Of the notes that round to one tick, the longest."""
    ticks = np.rint(notes[:, ONSET]).clip(0)
    order = np.lexsort((-notes[:, DURATION], ticks))
    return notes[order[np.unique(ticks[order], return_index=True)[1]]]
