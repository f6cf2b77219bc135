"""What a musician would read off a song: its downbeats, key, chords and sections."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vbgm.arrays import Floats
from vbgm.cue.parts import CRASH, KICK, SNARE
from vbgm.lab.corpus.parts import BASS, DRUMS, LEAD
from vbgm.lab.corpus.song import DURATION, ONSET, PITCH, Track
from vbgm.music.harmony import CHORD_COUNT, MAJOR_SCALE, Key, chord_tones
from vbgm.music.metre import TICKS_PER_BAR

# A file's own bar lines stand unless another place has this much more of a downbeat's evidence.
DOWNBEAT_MARGIN = 1.25
MIN_SECTION_BARS = 4

_TRIADS = np.array(
    [[pitch in chord_tones(chord) for pitch in range(12)] for chord in range(CHORD_COUNT)], float
)
_SCALE = np.isin(np.arange(12), MAJOR_SCALE).astype(float)


def chroma(tracks: Sequence[Track], ticks: int) -> Floats:
    """How many notes of each pitch class sound on each tick; shape (ticks, 12)."""
    changes = np.zeros((ticks + 1, 12))
    for track in tracks:
        if track.part != DRUMS:
            onsets, classes = track.notes[:, ONSET], track.notes[:, PITCH] % 12
            # Only a band has a LEAD. Of three NES voices, the tune is a full third of the harmony.
            weight = 0.5 if track.part == LEAD else 1.0
            np.add.at(changes, (onsets, classes), weight)
            np.add.at(
                changes, ((onsets + track.notes[:, DURATION]).clip(0, ticks), classes), -weight
            )
    return changes.cumsum(axis=0)[:-1]


def length_ticks(tracks: Sequence[Track]) -> int:
    """To the end of the bar in which the last note starts."""
    last_onset = max(int(track.notes[-1, ONSET]) for track in tracks)
    return (last_onset // TICKS_PER_BAR + 1) * TICKS_PER_BAR


def find_downbeat(tracks: Sequence[Track], step_ticks: int = 1) -> int:
    """The tick of the file's bar, in steps from 0, on which harmony changes and kicks fall."""
    ticks = length_ticks(tracks)
    running = np.pad(chroma(tracks, ticks).cumsum(axis=0), ((9, 8), (0, 0)), mode="edge")
    before, after = running[8:-9] - running[:-17], running[16:-1] - running[8:-9]
    change = np.square(_unit(after) - _unit(before)).sum(axis=1)
    evidence = change.reshape(-1, TICKS_PER_BAR).sum(axis=0)
    evidence /= evidence.max() + 1e-9
    for track in tracks:
        if track.part == DRUMS:
            for drum, weight in ((KICK, 0.5), (CRASH, 0.3), (SNARE, -0.4)):
                onsets = track.notes[track.notes[:, PITCH] == drum, ONSET]
                counts = np.bincount(onsets % TICKS_PER_BAR, minlength=TICKS_PER_BAR)
                evidence += weight * counts / max(counts.max(), 8)
    best = step_ticks * int(evidence[::step_ticks].argmax())
    return best if evidence[best] > DOWNBEAT_MARGIN * evidence[0] + 0.1 else 0


def find_chords(tracks: Sequence[Track], ticks: int) -> NDArray[np.int64]:
    """The best triad for each half bar, shape (bars, 2). The bass votes for its root."""
    halves = chroma(tracks, ticks).reshape(-1, TICKS_PER_BAR // 2, 12).sum(axis=1)
    bass = chroma([track for track in tracks if track.part == BASS], ticks)
    roots = np.einsum("htp,t->hp", bass.reshape(-1, 8, 12), np.linspace(1.5, 0.5, 8))
    whole = _unit(halves.sum(axis=0))
    # Power chords have no third; the song's other notes then decide between major and minor.
    fit = _unit(np.sqrt(halves)) @ _TRIADS.T + 0.3 * np.tile(_unit(roots), 2)
    fit += 0.25 * (_TRIADS * np.minimum(whole, 0.2)).sum(axis=1) / 0.6
    chords = np.zeros(len(fit), np.int64)
    for half, scores in enumerate(fit):
        if half:
            scores[chords[half - 1]] += 0.12 if half % 2 else 0.03
        chords[half] = scores.argmax()
    return chords.reshape(-1, 2)


def find_key(tracks: Sequence[Track], chords: NDArray[np.int64]) -> Key:
    """The key whose scale holds the most notes and whose tonic chord is dwelt on the most."""
    classes = chroma(tracks, len(chords) * TICKS_PER_BAR).sum(axis=0)
    classes /= classes.sum() + 1e-9
    shares = np.bincount(chords.ravel(), minlength=CHORD_COUNT) / chords.size
    keys = [Key(tonic, minor) for minor in (False, True) for tonic in range(12)]
    in_scale = np.array([classes @ np.roll(_SCALE, key.semitones_from_home) for key in keys])
    return keys[int((in_scale + 0.3 * shares).argmax())]


def find_sections(tracks: Sequence[Track], bar_count: int) -> frozenset[int]:
    """Bars at which the four before and the four after differ most in who plays and how."""
    rhythms = np.zeros((bar_count, len(tracks), TICKS_PER_BAR))
    crashes = np.zeros(bar_count)
    for index, track in enumerate(tracks):
        bars, ticks = np.divmod(track.notes[:, ONSET], TICKS_PER_BAR)
        rhythms[bars, index, ticks] = 1
        if track.part == DRUMS:
            crashes[bars[(ticks == 0) & (track.notes[:, PITCH] == CRASH)]] = 1
    texture = _unit(_unit(rhythms).reshape(bar_count, -1))
    running = np.pad(np.pad(texture.cumsum(axis=0), ((5, 0), (0, 0))), ((0, 3), (0, 0)), "edge")
    before, after = running[4:-4] - running[:-8], running[8:] - running[4:-4]
    novelty = 1 - (_unit(before) * _unit(after)).sum(axis=1) + 0.1 * crashes
    # A change that is echoed four and eight bars away is on the song's phrase grid.
    padded = np.pad(novelty.clip(0, 0.4), 8)
    novelty += 0.15 * (padded[:-16] + padded[4:-12] + padded[12:-4] + padded[16:])
    starts: set[int] = set()
    for bar in np.argsort(-novelty)[: bar_count // 4].tolist():
        if all(abs(bar - start) >= MIN_SECTION_BARS for start in starts):
            starts.add(bar)
    return frozenset(starts)


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / (lengths + 1e-9)
