"""Half a minute of a MIDI song, and the truth about it, which is read from the file alone."""

import csv
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from vbgm.music.harmony import MAJOR_SCALE
from vbgm.music.midi import MidiPiece
from vbgm.music.tempo import PULSES_PER_BEAT, PULSES_PER_TICK
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

EXCERPT_SECONDS = 32.0
_METRES = {
    (2, 2): "4/4",
    (2, 4): "4/4",
    (4, 4): "4/4",
    (3, 4): "3/4",
    (6, 8): "6/8",
    (12, 8): "6/8",
}
# A file's tempo is the music's only if it holds this steady, and this many notes are on its beats.
MAX_TEMPO_SPREAD, MIN_ON_BEAT_SHARE = 1.04, 0.25
# Less swing than this is a player's unevenness.
MIN_SWING = 0.3


@dataclass(frozen=True)
class Excerpt:
    """Where it starts, and what is true of it."""

    piece: MidiPiece
    start_seconds: float
    tempo_bpm: float
    metre: str
    swing: float
    swing_ticks: int
    major_tonic: int | None
    """Of the file's one key signature, if no other scale holds more of its notes.

    C major is left out, as sequencers write that by default.
    """
    minor: bool | None
    """Whether the bass dwells twice as long on the relative minor's tonic; None if on neither."""

    @property
    def feel(self) -> str:
        """Its metre, or ``swung`` for 4/4 that swings."""
        return "swung" if self.swing and self.metre == "4/4" else self.metre


def song_sets(
    lakh: Path, underscore: Path, *, bands: int, of_each_feel: int, held_out: bool
) -> dict[str, Iterator[Excerpt]]:
    """Band songs whose key is known, and a mix of all kinds with as many songs of each feel.

    Each corpus is a folder, beside a CSV table of the same name that gives `path` and `group`.
    """
    keyed = (song for song in _excerpts(lakh, held_out=held_out) if song.major_tonic is not None)
    mixed = _by_feel(_excerpts(underscore, held_out=held_out), of_each_feel)
    return {"band": islice(keyed, bands), "mixed": mixed}


def _excerpts(folder: Path, *, held_out: bool) -> Iterator[Excerpt]:
    """A corpus's usable songs, shuffled. A third of its artists are held out."""
    with folder.with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: zlib.crc32(row["path"].encode()))
    for row in rows:
        if (zlib.crc32(row["group"].encode()) % 3 == 0) == held_out:
            try:
                piece = MidiPiece.read(folder / row["path"])
            except InputError:
                continue
            if not all(track.is_drum for track in piece.tracks) and (found := _excerpt(piece)):
                yield found


def _by_feel(songs: Iterator[Excerpt], count: int) -> Iterator[Excerpt]:
    """The first `count` songs of each feel."""
    seen: Counter[str] = Counter()
    for song in songs:
        if seen[song.feel] < count:
            seen[song.feel] += 1
            yield song
        if seen.total() == 4 * count:
            return


def _excerpt(piece: MidiPiece) -> Excerpt | None:
    lines = piece.bar_lines() * PULSES_PER_TICK
    # A fifth of the way in, the introduction is over and the key is still the first one.
    start = lines[len(lines) // 5]
    start_seconds = float(piece.tempos.seconds(start))
    after = piece.tempos.seconds(lines).searchsorted(start_seconds + EXCERPT_SECONDS)
    stated = [metre for metre in piece.metres if metre.pulses <= start][-1:]
    if (
        after == len(lines)
        or not stated
        or any(start < m.pulses < lines[after] for m in piece.metres)
    ):
        return None
    metre = _METRES.get((stated[0].numerator, stated[0].denominator))
    bpm = 60 / np.diff(piece.tempos.seconds(np.arange(start, lines[after] + 1, PULSES_PER_BEAT)))
    onsets = np.concatenate([track.onset_pulses for track in piece.tracks])
    beats = (onsets[(onsets >= start) & (onsets < lines[after])] - start) / PULSES_PER_BEAT
    felt = beats / (1.5 if metre == "6/8" else 1)
    if not metre or len(beats) < 60 or bpm.max() > MAX_TEMPO_SPREAD * bpm.min():
        return None
    if np.mean(np.abs(felt - felt.round()) < 0.06) < MIN_ON_BEAT_SHARE:
        return None
    swing = (0.0, 1) if metre == "6/8" else _swing(beats)
    return Excerpt(piece, start_seconds, float(np.median(bpm)), metre, *swing, *_key(piece))


def _swing(beats: Floats) -> tuple[float, int]:
    """From how late each beat's second eighth is, or else each eighth's second sixteenth."""
    lateness = beats - beats.round()
    beats = beats - np.median(lateness[np.abs(lateness) < 0.1])
    for ticks in (2, 1):
        places = beats * 2 / ticks % 1
        seconds = places[(places > 0.45) & (places < 0.73)]
        if len(seconds) > 0.08 * len(beats):
            swing = min(float(np.median(seconds) - 0.5) * 6, 1)
            if swing >= MIN_SWING:
                return swing, ticks
    return 0.0, 1


def _key(piece: MidiPiece) -> tuple[int | None, bool | None]:
    pitched = [track for track in piece.tracks if not track.is_drum]
    pitches = np.concatenate([track.pitches for track in pitched])
    onsets = np.concatenate([track.onset_pulses for track in pitched])
    ends = np.concatenate([track.end_pulses for track in pitched])
    held = np.bincount(pitches % 12, ends - onsets, 12)
    best = int(np.argmax([held[np.add(MAJOR_SCALE, tonic) % 12].sum() for tonic in range(12)]))
    if {key.sharps * 7 % 12 for key in piece.keys} != {best} or best == 0:
        return None, None
    bass = np.bincount((pitches - best) % 12, (ends - onsets) * (pitches < 48), 12)
    return best, True if bass[9] > 2 * bass[0] else False if bass[0] > 2 * bass[9] else None
