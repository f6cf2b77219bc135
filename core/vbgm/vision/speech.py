"""Speech in a video's own sound, found by Silero VAD."""

from collections.abc import Iterable

import numpy as np

from vbgm.cue.rhythm import Speech
from vbgm.media.sound import Samples
from vbgm.models.sessions import speech_session

# What the detector was trained on: 32 ms windows at 16 kHz, each led by the 4 ms before it.
SPEECH_RATE = 16_000
WINDOW_SAMPLES, CONTEXT_SAMPLES = 512, 64
BLOCK_SAMPLES = 512 * WINDOW_SAMPLES
# Silero's own threshold for staying in speech.
VOICED_PROBABILITY = 0.35
# Shorter pauses belong to the sentence; the music should not swell in them.
MAX_PAUSE_SECONDS = 0.7
# Music makes the detector flicker. Real speech holds it this high for this long.
SURE_PROBABILITY, MIN_SURE_SECONDS = 0.85, 0.2


def find_speech(blocks: Iterable[Samples], duration_seconds: float) -> tuple[Speech, ...]:
    """Spans of speech with their levels, from blocks of `BLOCK_SAMPLES` at `SPEECH_RATE`."""
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context = np.zeros(CONTEXT_SAMPLES, np.float32)
    all_probabilities, all_powers = [np.zeros(0)], [np.zeros(0)]
    for block in blocks:
        mono = np.pad(block.mean(axis=0), (0, -block.shape[1] % WINDOW_SAMPLES))
        led = np.concatenate([context, mono])
        context = led[-CONTEXT_SAMPLES:]
        windows = np.lib.stride_tricks.sliding_window_view(led, CONTEXT_SAMPLES + WINDOW_SAMPLES)
        probability, hidden, cell = speech_session().run(
            None, {"input": windows[::WINDOW_SAMPLES].copy(), "h": hidden, "c": cell}
        )
        all_probabilities.append(probability)
        all_powers.append(np.mean(mono.reshape(-1, WINDOW_SAMPLES) ** 2, axis=1))
    probabilities, powers = np.concatenate(all_probabilities), np.concatenate(all_powers)

    window_seconds = WINDOW_SAMPLES / SPEECH_RATE
    voiced = np.flatnonzero(probabilities > VOICED_PROBABILITY)
    spans = []
    for run in np.split(
        voiced, np.flatnonzero(np.diff(voiced) * window_seconds > MAX_PAUSE_SECONDS) + 1
    ):
        if np.sum(probabilities[run] > SURE_PROBABILITY) * window_seconds >= MIN_SURE_SECONDS:
            level_db = 10 * np.log10(powers[run[0] : run[-1] + 1].mean() + 1e-12)
            start, end = (
                min(round(float(w * window_seconds), 3), duration_seconds)
                for w in (run[0], run[-1] + 1)
            )
            spans.append(Speech(start, end, round(float(level_db), 1)))
    return tuple(spans)
