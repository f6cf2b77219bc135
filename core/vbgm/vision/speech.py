"""Speech in a video's own sound. Each channel of each track is listened to by itself."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from vbgm.cue.analysis import Speech
from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples, read_track
from vbgm.media.tracks import AudioTrack
from vbgm.support.progress import Progress
from vbgm.vision.voice import SPEECH_RATE, WINDOW_SAMPLES, voice_detector

BLOCK_SAMPLES = 256 * WINDOW_SAMPLES
WINDOW_SECONDS = WINDOW_SAMPLES / SPEECH_RATE
# Silero's own threshold for staying in speech.
VOICED_PROBABILITY = 0.35
# Shorter pauses belong to the sentence; the music should not swell in them.
MAX_PAUSE_SECONDS = 0.7
# Music makes the detector flicker. Real speech holds it this high for this long.
SURE_PROBABILITY, MIN_SURE_SECONDS = 0.85, 0.2


def find_speech(
    file: MediaFile,
    tracks: Sequence[AudioTrack],
    origin_seconds: float | None,
    duration_seconds: float,
    progress: Progress,
) -> tuple[Speech, ...]:
    """The spans in which anyone talks, with the level of the voice over two speakers."""
    if not tracks:
        return ()
    samples = max(round(duration_seconds * SPEECH_RATE), 1)
    read = partial(read_track, file, origin_seconds=origin_seconds, rate=SPEECH_RATE)
    sounds = [read(track.number, samples=samples, block=BLOCK_SAMPLES) for track in tracks]
    return speech_in(map(np.vstack, zip(*sounds, strict=True)), tracks, duration_seconds, progress)


def speech_in(
    blocks: Iterable[Samples],
    tracks: Sequence[AudioTrack],
    duration_seconds: float,
    progress: Progress,
) -> tuple[Speech, ...]:
    """The same, from blocks of `BLOCK_SAMPLES` at `SPEECH_RATE` with all the tracks' channels."""
    owners = np.repeat(np.arange(len(tracks)), [len(track.channels) for track in tracks])
    detect = voice_detector(len(owners))
    all_chances, all_powers = [], []
    for index, sound in enumerate(blocks):
        progress("Listening", index * BLOCK_SAMPLES / SPEECH_RATE / duration_seconds)
        block = np.pad(sound, ((0, 0), (0, -sound.shape[1] % WINDOW_SAMPLES)))
        all_chances.append(detect(block))
        all_powers.append(np.mean(block.reshape(len(block), -1, WINDOW_SAMPLES) ** 2, axis=2))
    chances, powers = np.hstack(all_chances), np.hstack(all_powers)

    talking = np.zeros(chances.shape, bool)
    for channel, chance in enumerate(chances):
        for run in _runs(chance > VOICED_PROBABILITY):
            if np.sum(chance[run] > SURE_PROBABILITY) * WINDOW_SECONDS >= MIN_SURE_SECONDS:
                talking[channel, run] = True
    # A mono track plays from both speakers, and any other channel from one.
    shares = np.array([1.0 if track.channels == ("MONO",) else 0.5 for track in tracks])[owners]
    spans = []
    for run in _runs(talking.max(axis=0)):
        # Noise on a channel with no voice is no part of the voice's level.
        voices = shares * np.mean(powers[:, run] * talking[:, run], axis=1)
        level_db = 10 * np.log10(np.bincount(owners, voices).max() + 1e-12)
        start, end = (
            min(round(window * WINDOW_SECONDS, 3), duration_seconds)
            for window in (run.start, run.stop)
        )
        spans.append(Speech(start, end, round(float(level_db), 1)))
    return tuple(spans)


def _runs(voiced: NDArray[np.bool_]) -> Iterator[slice]:
    """The stretches of voiced windows, with their short pauses."""
    windows = np.flatnonzero(voiced)
    pauses = np.flatnonzero(np.diff(windows) * WINDOW_SECONDS > MAX_PAUSE_SECONDS)
    return (
        slice(int(run[0]), int(run[-1]) + 1) for run in np.split(windows, pauses + 1) if len(run)
    )
