"""Room for dialogue: the music rides a set distance under the voice."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vbgm.audio.loudness import STEPS_PER_SECOND
from vbgm.cue.analysis import Speech
from vbgm.support.arrays import Floats

# A larger move is heard as the music lurching. Under a quieter voice, all of it is turned down.
MAX_MOVE_DB = 18.0
# It does not come up in a shorter pause, or for less than this at the start or the end.
MIN_PAUSE_SECONDS, MIN_EDGE_SECONDS = 4.0, 1.5
# It is fully down this long before the first word, and takes these times to go and to return.
LEAD_SECONDS, ATTACK_SECONDS, RELEASE_SECONDS = 0.1, 0.6, 1.4
# Through a long speech the fader is set afresh about every phrase of the music.
PHRASE_SECONDS = 6.0
# It does not chase the music into a lull: that is taken to be at most this far under the rest.
MAX_LULL_DB = 4.0
# The faintest twentieth of the talk, such as a remark off the microphone, does not set the level
# of all the music.
FAINT_SHARE = 0.05
# EBU R 128's short-term window, over which the music's level is judged.
_SHORT_TERM_STEPS = 3 * STEPS_PER_SECOND
_SILENT_POWER = 1e-9

Fader = tuple[tuple[float, float], ...]
"""The corners, in seconds and dB, of a gain that runs straight between them and level beyond."""


class _Phrase(NamedTuple):
    start_seconds: float
    end_seconds: float
    voice_db: float
    music_power: float


def ducking(speech: Sequence[Speech], powers: Floats, under_db: float, *, loop: bool) -> Fader:
    """The gain, from the music's mean square in each step. Times count from the first of those."""
    length = len(powers) / STEPS_PER_SECOND
    runs = _runs(_phrases(speech, powers))
    if not runs:
        return ()
    depths = [_depths_db(run, under_db) for run in runs]
    phrases = [phrase for run in runs for phrase in run]
    # The move that is heard includes the music's own, as when it plays more softly under speech.
    heard_moves = _loud_db(powers) - np.array([phrase.voice_db - under_db for phrase in phrases])
    moves = np.maximum(np.concatenate(depths), heard_moves)
    weights = [phrase.end_seconds - phrase.start_seconds for phrase in phrases]
    move = np.quantile(moves, 1 - FAINT_SHARE, weights=weights, method="inverted_cdf")
    whole_db = max(float(move) - MAX_MOVE_DB, 0)

    marks = [
        (phrase, float(np.clip(depth - whole_db, 0, MAX_MOVE_DB)))
        for phrase, depth in zip(phrases, np.concatenate(depths), strict=True)
    ]
    turns = (-length, 0, length) if loop else (0,)
    spans = [(p.start_seconds + t, p.end_seconds + t, depth) for t in turns for p, depth in marks]
    return tuple((at, -whole_db - depth) for at, depth in _fader(spans, None if loop else length))


def fader_db(fader: Fader, seconds: Floats) -> Floats:
    """The gain at these times."""
    return np.interp(seconds, *np.array(fader).T) if fader else np.zeros(len(seconds))


def _phrases(speech: Sequence[Speech], powers: Floats) -> list[_Phrase]:
    """Speech that has music under it, in pieces of at most `PHRASE_SECONDS`."""
    phrases = []
    for span in speech:
        start = max(span.start_seconds, 0)
        end = min(span.end_seconds, len(powers) / STEPS_PER_SECOND)
        count = max(int(np.ceil((end - start) / PHRASE_SECONDS)), 0)
        for first, last in pairwise(np.linspace(start, end, count + 1).tolist()):
            during = powers[int(first * STEPS_PER_SECOND) : int(last * STEPS_PER_SECOND) + 1]
            if len(sounding := during[during > _SILENT_POWER]):
                phrases.append(_Phrase(first, last, span.level_db, float(sounding.mean())))
    return sorted(phrases)


def _runs(phrases: Sequence[_Phrase]) -> list[list[_Phrase]]:
    """Phrases between which the music stays down."""
    runs: list[list[_Phrase]] = []
    for phrase in phrases:
        if not runs or phrase.start_seconds - runs[-1][-1].end_seconds >= MIN_PAUSE_SECONDS:
            runs.append([])
        runs[-1].append(phrase)
    return runs


def _depths_db(run: Sequence[_Phrase], under_db: float) -> Floats:
    starts, ends, voices_db, powers = np.array(run).T
    floor_db = 10 * np.log10(np.average(powers, weights=ends - starts)) - MAX_LULL_DB
    return np.asarray(np.maximum(10 * np.log10(powers), floor_db) - voices_db + under_db)


def _loud_db(powers: Floats) -> float:
    """The level of the music's loud stretches."""
    width = min(_SHORT_TERM_STEPS, len(powers))
    sums = np.append(0, powers.cumsum())
    return float(10 * np.log10(np.quantile(sums[width:] - sums[:-width], 0.95) / width + 1e-12))


def _fader(
    spans: Sequence[tuple[float, float, float]], length_seconds: float | None
) -> list[tuple[float, float]]:
    """The corners, in seconds and dB down, of a line that holds each span's depth through it."""
    (start, _, depth), corners = spans[0], []
    if length_seconds is None or start >= MIN_EDGE_SECONDS:
        corners.append((start - LEAD_SECONDS - ATTACK_SECONDS, 0.0))
    corners.append((start - LEAD_SECONDS, depth))
    for (start, end, depth), (next_start, next_end, next_depth) in pairwise(spans):
        down = next_start - LEAD_SECONDS
        if next_start - end >= MIN_PAUSE_SECONDS:
            up = end + LEAD_SECONDS
            corners += [(up, depth), (up + RELEASE_SECONDS, 0.0), (down - ATTACK_SECONDS, 0.0)]
            corners.append((down, next_depth))
        # The deeper of two neighbours holds through the pause, and the move is made in the other.
        elif next_depth > depth:
            corners.append((max(end - ATTACK_SECONDS, (start + end) / 2), depth))
            corners.append((min(end + ATTACK_SECONDS, next_start), next_depth))
        else:
            corners.append((next_start, depth))
            up = min(next_start + RELEASE_SECONDS, (next_start + next_end) / 2)
            corners.append((up, next_depth))
    _, end, depth = spans[-1]
    corners.append((end + LEAD_SECONDS, depth))
    if length_seconds is None or length_seconds - end >= MIN_EDGE_SECONDS:
        corners.append((end + LEAD_SECONDS + RELEASE_SECONDS, 0.0))
    return corners
