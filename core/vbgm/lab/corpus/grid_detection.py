"""Finding the sixteenth-note grid of music that was logged in seconds, with no beats or bars.

Notes here have the columns of a `NoteTable`, with times in seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vbgm.lab.corpus.song import DURATION, ONSET, PITCH, UnusableSongError
from vbgm.lab.corpus.sources import GRID_TOLERANCE_TICKS
from vbgm.music.metre import TICKS_PER_BAR, TICKS_PER_BEAT
from vbgm.support.arrays import Floats

# Sound drivers count in frames, and four a sixteenth (225 BPM) is the fastest that is common.
SHORTEST_STEP_SECONDS, LONGEST_STEP_SECONDS = 0.064, 0.6
# A step that could be an eighth or a sixteenth is read so that the tempo is at least this.
SLOWEST_BPM = 84.0
# Of the notes' weight. Lower than for songs, as an echoing voice is late on purpose.
MIN_ON_GRID = 0.8
# A slower step is preferred while it holds nearly as many notes as the best.
SLOWER_STEP_LOSS = 0.04
# Ornaments and slides say little of the beat; notes count in full from this length.
FULL_WEIGHT_SECONDS = 0.12
# Music in threes repeats after 12 or 24 ticks this much better than after 16 or 32.
TRIPLE_MARGIN = 0.06
# Most pieces start on a beat, so another place needs this much more weight.
FIRST_NOTE_ON_BEAT_ODDS = 1.25
_BIN_SECONDS, _CANDIDATES = 0.004, 12


@dataclass(frozen=True)
class TickGrid:
    """Ticks at a constant tempo, from a beat. Which beat is the downbeat, the harmony must tell."""

    first_tick_seconds: float
    tick_seconds: float

    @property
    def tempo_bpm(self) -> float:
        """Beats a minute."""
        return 60 / TICKS_PER_BEAT / self.tick_seconds

    def in_ticks(self, notes: Floats) -> Floats:
        """The same notes with their times in ticks, not rounded."""
        return (notes - [self.first_tick_seconds, 0, 0, 0]) / [*[self.tick_seconds] * 2, 1, 1]


def find_grid(voices: Sequence[Floats]) -> TickGrid:
    """The slowest steady step that the onsets keep to, halved until it is a sixteenth.

    Raises:
        UnusableSongError: There is no such step, or the steps group in threes.
    """
    notes = np.concatenate(voices)
    onsets = notes[:, ONSET]
    weights = np.minimum(notes[:, DURATION] / FULL_WEIGHT_SECONDS, 1)
    fits = [_fit(onsets, weights, step) for step in _likely_steps(onsets, weights)]
    best = max((share for share, _ in fits), default=0.0)
    if best < MIN_ON_GRID:
        raise UnusableSongError("no steady pulse")
    good = max(best - SLOWER_STEP_LOSS, MIN_ON_GRID)
    step = max(grid.tick_seconds for share, grid in fits if share >= good)
    # A few triplets make a step of a third fit best, so slower steps get their turn.
    steady = [grid for share, grid in fits if share >= MIN_ON_GRID and grid.tick_seconds >= step]
    for grid in sorted(steady, key=lambda each: each.tick_seconds):
        while grid.tempo_bpm < SLOWEST_BPM:
            grid = TickGrid(grid.first_tick_seconds, grid.tick_seconds / 2)
        if not _in_threes([grid.in_ticks(voice) for voice in voices]):
            return _from_a_beat(grid, notes)
    raise UnusableSongError("not in 4/4")


def _from_a_beat(grid: TickGrid, notes: Floats) -> TickGrid:
    """Move tick 0 back from the first note to the beat, where the long notes start."""
    placed = grid.in_ticks(notes)
    places = np.rint(placed[:, ONSET]).astype(int) % TICKS_PER_BEAT
    weights = np.bincount(places, np.sqrt(placed[:, DURATION].clip(1, 16)), TICKS_PER_BEAT)
    weights[0] *= FIRST_NOTE_ON_BEAT_ODDS
    upbeat_ticks = -int(weights.argmax()) % TICKS_PER_BEAT
    return TickGrid(grid.first_tick_seconds - upbeat_ticks * grid.tick_seconds, grid.tick_seconds)


def _likely_steps(onsets: Floats, weights: Floats) -> Floats:
    """The periods of the strongest peaks in the spectrum of the onsets."""
    train = np.bincount(np.rint((onsets - onsets.min()) / _BIN_SECONDS).astype(int), weights)
    # Padded so finely that a peak's own bin drifts by under a twentieth of a step over the piece.
    size = 1 << (12 * len(train)).bit_length()
    power, hertz = np.abs(np.fft.rfft(train, size)), np.fft.rfftfreq(size, _BIN_SECONDS)
    peaks = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    peaks = peaks[
        (1 / hertz[peaks] > SHORTEST_STEP_SECONDS) & (1 / hertz[peaks] < LONGEST_STEP_SECONDS)
    ]
    steps: Floats = 1 / hertz[peaks[np.argsort(-power[peaks])[:_CANDIDATES]]]
    return steps


def _fit(onsets: Floats, weights: Floats, step: float) -> tuple[float, TickGrid]:
    """The share of the weight on a step's best phase, and that grid from the first note on."""
    phase = float(np.angle(weights @ np.exp(2j * np.pi * onsets / step))) / (2 * np.pi)
    places = onsets / step - phase
    # A long step is halved later, so it gets no more leeway than a sixteenth at the slowest tempo.
    leeway = GRID_TOLERANCE_TICKS * min(1, 60 / TICKS_PER_BEAT / SLOWEST_BPM / step)
    share = np.average(np.abs(places - np.rint(places)) < leeway, weights=weights)
    return float(share), TickGrid((round(places.min()) + phase) * step, step)


def _in_threes(voices: Sequence[Floats]) -> bool:
    """Whether rhythms and pitches come round in a waltz's or a jig's bars, not in those of 4/4."""
    ticks = int(max(voice[:, ONSET].max() for voice in voices)) + 2
    struck, classes = np.zeros((ticks, len(voices))), np.zeros((ticks, 12))
    for index, voice in enumerate(voices):
        onsets = np.rint(voice[:, ONSET]).clip(0).astype(int)
        np.maximum.at(struck[:, index], onsets, np.sqrt(voice[:, DURATION].clip(0, 8)))
        classes[onsets, voice[:, PITCH].astype(int) % 12] = 1

    def likeness(lag: int) -> float:
        pairs = [(x[lag:], x[:-lag]) for x in (f - f.mean(axis=0) for f in (struck, classes))]
        return sum(
            float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9)) for a, b in pairs
        ) / len(pairs)

    in_fours = np.mean([likeness(lag) for lag in (8, TICKS_PER_BAR, 2 * TICKS_PER_BAR)])
    in_threes = max(np.mean([likeness(lag * n) for n in (1, 2, 4)]) for lag in (3, 6, 12))
    return bool(in_threes > in_fours + TRIPLE_MARGIN)
