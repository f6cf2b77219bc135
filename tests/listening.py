"""Reading back what vbgm wrote, with other libraries than those that wrote it."""

import av
import numpy as np
import pretty_midi
from scipy import signal

from vbgm.cue.parts import role_of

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


def share_db(sound, low_hz):
    """The share of the mono sum's power that is above a frequency."""
    hertz, powers = signal.welch(sound.mean(axis=0), RATE, nperseg=4096)
    return 10 * np.log10(powers[hertz >= low_hz].sum() / powers.sum())


def midi_notes(path):
    return [note for part in pretty_midi.PrettyMIDI(str(path)).instruments for note in part.notes]


def onset_seconds(cue):
    seconds_at = cue.sheet.tempo_map.seconds_at
    return np.array(sorted({seconds_at(n.onset_pulses) for t in cue.score.tracks for n in t.notes}))


def moved_notes(old, new):
    """The times of the notes that only one of two cues has, to within a millisecond."""
    starts = [{}, {}]
    for cue, found in zip((old, new), starts, strict=True):
        for track in cue.score.tracks:
            for note in track.notes:
                seconds = cue.sheet.tempo_map.seconds_at(note.onset_pulses)
                found.setdefault((track.name, note.pitch, note.velocity), []).append(seconds)
    return sorted(
        seconds
        for own, other in (starts, starts[::-1])
        for kind, times in own.items()
        for seconds in times
        if all(abs(seconds - twin) > 0.001 for twin in other.get(kind, ()))
    )


def bar_contents(cue):
    """For each played bar, the parts, pitches and ticks of its pitched notes."""
    bars = [set() for _ in cue.sheet.bars]
    for track in cue.score.tracks:
        for note in () if track.percussive else track.notes:
            bar, tick = cue.sheet.tempo_map.nearest_place(note.onset_pulses)
            bars[bar].add((track.name, note.pitch, tick))
    return bars


def own_share(new, old):
    """The share of a cue's bars that have four fifths of their notes from one bar of another."""
    before, after = bar_contents(old), [bar for bar in bar_contents(new) if bar]
    return np.mean([any(len(bar & each) >= 0.8 * len(bar) for each in before) for bar in after])


def part_bars(cue, role):
    """For each played bar, the ticks and pitches of a part, whichever instrument plays it."""
    bars = [[] for _ in cue.sheet.bars]
    for track in cue.score.tracks:
        for note in track.notes:
            if role_of(note.role or track.name) == role:
                bar, tick = cue.sheet.tempo_map.nearest_place(note.onset_pulses)
                bars[bar].append((tick, note.pitch))
    return [sorted(bar) for bar in bars]
