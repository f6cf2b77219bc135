"""Plays a kit's hits, and says how long each may ring."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np

from vbgm.audio.kits.layouts import KitPiece, kit_pieces
from vbgm.audio.kits.strokes import Signal, fade, render_rows
from vbgm.audio.loudness import SAMPLE_RATE

# Enough for a kick, a snare, hats, six toms and three cymbals.
CACHE_BYTES = 22_000_000
# Levels are given for this velocity. The power puts velocity 40 12 dB under 100, before its tone.
REFERENCE_VELOCITY, VELOCITY_POWER = 90, 1.5
# The share of a drum's treble that the softest hit lacks.
SOFT_TREBLE_LOSS = 0.9
# How far one hit may stray from the next: less than an accent, more than a machine.
LEVEL_SPREAD_DB, TREBLE_SPREAD = 0.5, 0.06
# A pedal or a hand takes about this long to stop a drum.
CHOKE_SECONDS = 0.03

# Each of these stops the others, as in General MIDI: hi-hats, whistles, guiros, cuicas, triangles.
_CHOKE_GROUPS = ((42, 44, 46), (71, 72), (73, 74), (78, 79), (80, 81))
_GROUP_OF = {pitch: group[0] for group in _CHOKE_GROUPS for pitch in group}
# Any other drum rings under this many later hits of its own, which by then hide it.
OVERLAPPING_HITS = 4


class KitPlayer:
    """One kit. It renders each drum when it is first hit, and keeps the latest ones."""

    def __init__(self, pieces: dict[int, KitPiece]) -> None:
        self._pieces = pieces
        self._rows: dict[int, Signal] = {}

    def play(self, pitch: int, velocity: int, held_seconds: float, variant: int) -> Signal:
        """One hit in stereo, from and to zero. A pitch that has no drum is silent.

        Args:
            pitch: The drum, in General MIDI.
            velocity: From 1 to 127.
            held_seconds: How long it rings before it is choked; infinite if it is not.
            variant: Any number. Hits with the same one are identical, and others differ.
        """
        if pitch not in self._pieces:
            return np.zeros((2, 1), np.float32)
        rows = self._rendered(pitch)
        mix = _hit_mix(self._pieces[pitch], velocity, Random(f"{pitch} {variant}"))
        end_samples = (max(held_seconds, 0) + CHOKE_SECONDS) * SAMPLE_RATE
        if end_samples >= rows.shape[1]:
            return mix @ rows
        hit = mix @ rows[:, : round(end_samples)]
        hit[:, -len(_CHOKE) :] *= _CHOKE
        return hit

    def _rendered(self, pitch: int) -> Signal:
        # Threads may share a player, so the cache is replaced whole and never changed in place.
        kept = dict(self._rows)
        rows = kept.pop(pitch, None)
        if rows is None:
            rows = render_rows(self._pieces[pitch].drum, seed=pitch)
            while sum(other.nbytes for other in kept.values()) + rows.nbytes > CACHE_BYTES:
                del kept[next(iter(kept))]
        self._rows = kept | {pitch: rows}
        return rows


_CHOKE = fade(round(CHOKE_SECONDS * SAMPLE_RATE))


def _hit_mix(piece: KitPiece, velocity: int, random: Random) -> Signal:
    """How much of each of a drum's rows goes to the left and to the right."""
    level_db = piece.level_db + random.uniform(-LEVEL_SPREAD_DB, LEVEL_SPREAD_DB)
    gain = 10 ** (level_db / 20) * (velocity / REFERENCE_VELOCITY) ** VELOCITY_POWER
    treble = SOFT_TREBLE_LOSS * (velocity / 127 - 1) + random.uniform(-TREBLE_SPREAD, TREBLE_SPREAD)
    take, place = random.uniform(0, math.tau), (piece.pan + 1) * math.pi / 4
    sides = []
    for side_gain, turn in ((math.cos(place), -1), (math.sin(place), 1)):
        angle = take + turn * piece.width * math.pi / 4
        whole = [gain * side_gain * share for share in (1, math.cos(angle), math.sin(angle))]
        sides.append(whole + [treble * share for share in whole])
    return np.array(sides, np.float32)


@lru_cache(maxsize=2)
def kit_player(sound_name: str) -> KitPlayer:
    """The player of one of the kits in `vbgm.styles.sounds`."""
    return KitPlayer(kit_pieces(sound_name))


def ring_seconds(onsets: Sequence[float], pitches: Sequence[int]) -> list[float]:
    """How long each hit of a track rings before a later one chokes it; infinite if none does."""
    rings = [math.inf] * len(onsets)
    ringing: defaultdict[int, deque[int]] = defaultdict(deque)
    for hit in sorted(range(len(onsets)), key=onsets.__getitem__):
        pitch = pitches[hit]
        earlier = ringing[_GROUP_OF.get(pitch, pitch)]
        voices = 1 if pitch in _GROUP_OF else OVERLAPPING_HITS
        # Hits that are meant together, such as an open hat over a closed one, leave each other be.
        while len(earlier) >= voices and onsets[hit] - onsets[earlier[0]] > CHOKE_SECONDS:
            choked = earlier.popleft()
            rings[choked] = onsets[hit] - onsets[choked]
        earlier.append(hit)
    return rings
