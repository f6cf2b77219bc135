"""Reading back what vbgm wrote, with other libraries than those that wrote it."""

import av
import numpy as np
import pretty_midi

RATE = 48_000


def read_sound(path):
    """A file's sound as (channels, samples) at 48 kHz, from its time 0."""
    with av.open(f"file:{path}") as file:
        resampler = av.AudioResampler("fltp", "stereo", RATE)
        frames = list(file.decode(audio=0))
        start = round(frames[0].time * RATE)
        sound = np.hstack(
            [piece.to_ndarray() for frame in frames for piece in resampler.resample(frame)]
        )
    return np.pad(sound, ((0, 0), (max(start, 0), 0)))[:, max(-start, 0) :]


def level_db(sound, start=0.0, end=None):
    stretch = sound[..., round(start * RATE) : None if end is None else round(end * RATE)]
    return 10 * np.log10(np.mean(stretch.astype(float) ** 2) + 1e-14)


def midi_notes(path):
    return [note for part in pretty_midi.PrettyMIDI(str(path)).instruments for note in part.notes]


def onset_seconds(cue):
    seconds_at = cue.sheet.tempo_map.seconds_at
    return np.array(sorted({seconds_at(n.onset_pulses) for t in cue.score.tracks for n in t.notes}))
