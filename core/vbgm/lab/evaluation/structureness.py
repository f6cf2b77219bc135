"""The structureness indicator: the fitness of a recording's best-repeated passage.

Fitness is that of Müller, Jiang and Grosche (2013), and the settings are MusDr's.
"""

from itertools import accumulate

import librosa
import numba
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from vbgm.audio import loudness
from vbgm.audio.mix.voices import OwnVoices
from vbgm.audio.plan import Channel, PlayedNote, sample_at
from vbgm.lab.evaluation.pieces import Piece
from vbgm.models.tokens.vocabulary import DURATION_TICKS
from vbgm.music.metre import TICKS_PER_BEAT
from vbgm.styles.style import style_of
from vbgm.support.arrays import Floats

SAMPLE_RATE, FRAMES_PER_SECOND = 22_050, 2
# MusDr's shortest passage. The time grows with the fourth power of the length, so that is capped.
SHORTEST_SECONDS, MAX_PIECE_SECONDS = 3, 120
_SMOOTHING_FRAMES, _TEMPO_RATIOS = 16, np.geomspace(0.5, 2, 7)
_KEPT_SHARE, _PENALTY = 0.25, -2.0


def piece_sound(piece: Piece) -> NDArray[np.float32]:
    """Every piece is played alike, on a piano and a kit, so that only its notes count."""
    tick_seconds = 60 / TICKS_PER_BEAT / piece.tempo_bpm
    notes: dict[str, list[PlayedNote]] = {"grand-piano": [], "acoustic-kit": []}
    for start, bar in zip(accumulate([0, *piece.ticks]), piece.bars, strict=False):
        for note in bar if start * tick_seconds < MAX_PIECE_SECONDS else ():
            part = piece.vocabulary.parts[note.part]
            times = (
                (start + note.tick) * tick_seconds,
                DURATION_TICKS[note.duration] * tick_seconds,
            )
            notes["acoustic-kit" if part.percussive else "grand-piano"].append(
                PlayedNote(*times, note.pitch - part.offset, 80)
            )
    samples = sample_at(min(max(sum(piece.ticks) * tick_seconds, 1), MAX_PIECE_SECONDS))
    mono, style = np.zeros(samples, np.float32), style_of("pop")
    for name, own in notes.items():
        channel = Channel("", name, 0, style.parts["piano"], style.mix, tuple(sorted(own)))
        (dry,) = OwnVoices().play(channel, channel.notes, [range(samples)])
        if dry is not None:
            mono += dry.mean(axis=0)
    return librosa.resample(mono, orig_sr=loudness.SAMPLE_RATE, target_sr=SAMPLE_RATE)


def structureness(sound: NDArray[np.float32]) -> float:
    """The best fitness, 0 to 1, of any passage of at least `SHORTEST_SECONDS`."""
    chroma = librosa.feature.chroma_stft(
        y=sound, sr=SAMPLE_RATE, tuning=0, norm=2, hop_length=2205, n_fft=4410
    )
    smooth = uniform_filter1d(chroma.astype(float), 21, axis=1, mode="constant")[:, ::5]
    features = librosa.util.normalize(smooth, norm=2, threshold=1e-3, fill=True)
    return float(best_fitness(self_similarity(features), SHORTEST_SECONDS * FRAMES_PER_SECOND))


def self_similarity(features: Floats) -> Floats:
    """How alike each two frames are, in any key and at any tempo. Most pairs get a penalty."""
    count = features.shape[1]
    shifted = np.stack([features.T @ np.roll(features, shift, axis=0) for shift in range(12)])
    best = np.zeros((count, count))
    for ratio in _TEMPO_RATIOS:
        width = int(np.ceil(count / ratio))
        stretched = shifted[..., _resampling(count, width)]
        reach = _SMOOTHING_FRAMES - 1
        padded = np.pad(stretched, ((0, 0), (reach, reach), (reach, reach)))
        for offsets in (range(reach + 1), range(reach, 2 * reach + 1)):
            smooth = np.sum([padded[:, at : at + count, at : at + width] for at in offsets], axis=0)
            best = np.maximum(best, smooth.max(axis=0)[:, _resampling(width, count)])
    threshold = np.sort(best, axis=None)[min(round(best.size * (1 - _KEPT_SHARE)), best.size - 1)]
    scaled = (best - threshold) / max(best.max() - threshold, 1e-12)
    similarity = np.where(best >= threshold, scaled, _PENALTY)
    np.fill_diagonal(similarity, 1)
    return similarity


def _resampling(old: int, new: int) -> NDArray[np.int64]:
    return np.asarray(np.rint(np.arange(1, new + 1) * old / new).clip(1) - 1, np.int64)


@numba.njit()
def best_fitness(similarity: Floats, shortest: int) -> float:
    """The highest fitness of any passage of at least `shortest` frames.

    A passage's repeats are the paths across its columns, one above another, that score the most.
    Each cell carries the best family that reaches it: its score, its cells, and the rows it covers.
    """
    count, best = len(similarity), 0.0
    for length in range(shortest, count + 1):
        families = np.empty((count + 2, length + 1, 3))
        for start in range(count - length + 1):
            families[:2, :, 0] = -np.inf
            # Column 0 is the wait between one path and the next.
            families[1, 0] = 0
            for row in range(2, count + 2):
                above = families[row - 1]
                families[row, 0] = above[0] if above[0, 0] >= above[length, 0] else above[length]
                for column in range(1, length + 1):
                    from_row, from_column = row, 0
                    if column > 1:
                        from_row, from_column = row - 1, column - 1
                        if families[row - 2, column - 1, 0] > above[column - 1, 0]:
                            from_row = row - 2
                        if above[column - 2, 0] > families[from_row, column - 1, 0]:
                            from_row, from_column = row - 1, column - 2
                    gain = similarity[row - 2, start + column - 1]
                    families[row, column, 0] = families[from_row, from_column, 0] + gain
                    families[row, column, 1] = families[from_row, from_column, 1] + 1
                    rows = max(row - from_row, 1)
                    families[row, column, 2] = families[from_row, from_column, 2] + rows
            last = families[count + 1]
            score, cells, covered = last[0] if last[0, 0] > last[length, 0] else last[length]
            # A passage explains itself for nothing, so that much is taken off both.
            score, covered = (score - length) / cells, (covered - length) / count
            if score > 0 and covered > 0:
                best = max(best, 2 * score * covered / (score + covered))
    return best
