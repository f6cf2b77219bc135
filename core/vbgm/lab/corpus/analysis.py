"""What a musician would read off a song: its downbeats, key, chords and sections."""

from collections.abc import Sequence

import numpy as np

from vbgm.cue.parts import CRASH, KICK, SNARE
from vbgm.lab.corpus.chord_detection import find_chords, find_key, find_triads, unit
from vbgm.lab.corpus.parts import BASS, DRUMS, LEAD
from vbgm.lab.corpus.song import DURATION, ONSET, PITCH, SongTrack
from vbgm.music.chords import Chord
from vbgm.music.harmony import Key
from vbgm.music.metre import Metre
from vbgm.support.arrays import Floats

# A file's own bar lines stand unless another place has this much more of a downbeat's evidence.
DOWNBEAT_MARGIN = 1.25
MIN_SECTION_BARS = 4


def chroma(tracks: Sequence[SongTrack], ticks: int) -> Floats:
    """How many notes of each pitch class sound on each tick; shape (ticks, 12)."""
    cells = 12 * (ticks + 1)
    changes = np.zeros(cells)
    for track in tracks:
        if track.part != DRUMS:
            onsets, classes = track.notes[:, ONSET], track.notes[:, PITCH] % 12
            # Only a band has a LEAD. Of three NES voices, the tune is a full third of the harmony.
            weight = 0.5 if track.part == LEAD else 1.0
            ends = (onsets + track.notes[:, DURATION]).clip(0, ticks)
            changes += weight * np.bincount(12 * onsets + classes, minlength=cells)
            changes -= weight * np.bincount(12 * ends + classes, minlength=cells)
    return changes.reshape(-1, 12).cumsum(axis=0)[:-1]


def length_ticks(tracks: Sequence[SongTrack], bar_ticks: int) -> int:
    """To the end of the bar in which the last note starts."""
    last_onset = max(int(track.notes[-1, ONSET]) for track in tracks)
    return (last_onset // bar_ticks + 1) * bar_ticks


def find_downbeat(tracks: Sequence[SongTrack], bar_ticks: int, step_ticks: int = 1) -> int:
    """The tick of the file's bar, in steps from 0, on which harmony changes and kicks fall."""
    ticks = length_ticks(tracks, bar_ticks)
    running = np.pad(chroma(tracks, ticks).cumsum(axis=0), ((9, 8), (0, 0)), mode="edge")
    before, after = running[8:-9] - running[:-17], running[16:-1] - running[8:-9]
    change = np.square(unit(after) - unit(before)).sum(axis=1)
    evidence = change.reshape(-1, bar_ticks).sum(axis=0)
    evidence /= evidence.max() + 1e-9
    for track in tracks:
        if track.part == DRUMS:
            for drum, weight in ((KICK, 0.5), (CRASH, 0.3), (SNARE, -0.4)):
                onsets = track.notes[track.notes[:, PITCH] == drum, ONSET]
                counts = np.bincount(onsets % bar_ticks, minlength=bar_ticks)
                evidence += weight * counts / max(counts.max(), 8)
    best = step_ticks * int(evidence[::step_ticks].argmax())
    return best if evidence[best] > DOWNBEAT_MARGIN * evidence[0] + 0.1 else 0


def find_harmony(tracks: Sequence[SongTrack], metre: Metre) -> tuple[list[Chord], Key]:
    """The chord of each half bar, and the key."""
    ticks, second = length_ticks(tracks, metre.ticks), metre.second_chord_tick
    starts = (np.arange(0, ticks, metre.ticks)[:, None] + (0, second)).ravel()
    # A bass note says the most about a chord as the chord begins.
    fading = [*np.linspace(1.5, 0.5, second), *np.linspace(1.5, 0.5, metre.ticks - second)]
    bass = chroma([track for track in tracks if track.part == BASS], ticks)
    bass = np.add.reduceat(bass * np.tile(fading, ticks // metre.ticks)[:, None], starts)
    profiles = np.add.reduceat(chroma(tracks, ticks), starts)
    triads = find_triads(profiles, bass)
    return find_chords(triads, profiles, bass), find_key(profiles.sum(axis=0), triads)


def find_sections(tracks: Sequence[SongTrack], bar_count: int, bar_ticks: int) -> frozenset[int]:
    """Bars at which the four before and the four after differ most in who plays and how."""
    rhythms = np.zeros((bar_count, len(tracks), bar_ticks))
    crashes = np.zeros(bar_count)
    for index, track in enumerate(tracks):
        bars, ticks = np.divmod(track.notes[:, ONSET], bar_ticks)
        rhythms[bars, index, ticks] = 1
        if track.part == DRUMS:
            crashes[bars[(ticks == 0) & (track.notes[:, PITCH] == CRASH)]] = 1
    texture = unit(unit(rhythms).reshape(bar_count, -1))
    running = np.pad(np.pad(texture.cumsum(axis=0), ((5, 0), (0, 0))), ((0, 3), (0, 0)), "edge")
    before, after = running[4:-4] - running[:-8], running[8:] - running[4:-4]
    novelty = 1 - (unit(before) * unit(after)).sum(axis=1) + 0.1 * crashes
    # A change that is echoed four and eight bars away is on the song's phrase grid.
    padded = np.pad(novelty.clip(0, 0.4), 8)
    novelty += 0.15 * (padded[:-16] + padded[4:-12] + padded[12:-4] + padded[16:])
    starts: set[int] = set()
    for bar in np.argsort(-novelty)[: bar_count // 4].tolist():
        if all(abs(bar - start) >= MIN_SECTION_BARS for start in starts):
            starts.add(bar)
    return frozenset(starts)
