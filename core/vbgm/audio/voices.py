"""A channel's notes on vbgm's own instruments, a block at a time."""

import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import Protocol

import numpy as np

from vbgm.audio.instruments.player import note_player
from vbgm.audio.kits.player import kit_player, ring_seconds
from vbgm.audio.plan import Channel, PlayedNote, sample_at
from vbgm.media.sound import Samples

# Each player keeps up to 20 MB of tones. A band has five pitched sounds, and most songs under ten.
_KEPT_PLAYERS = 10
# A note this soon after another of its pitch would be heard as a copy of it.
REPEAT_SECONDS = 1.5


class Voices(Protocol):
    """What turns notes into dry sound. A note at velocity 90 is at about -26 LUFS."""

    def play(
        self, channel: Channel, notes: Sequence[PlayedNote], blocks: Sequence[range]
    ) -> Iterator[Samples | None]:
        """Mono or stereo sound for each of some consecutive blocks; None for a silent one."""


class OwnVoices:
    """The instruments of `vbgm.audio.instruments` and the kits of `vbgm.audio.kits`."""

    def __init__(self) -> None:
        self._note_player = lru_cache(_KEPT_PLAYERS)(note_player)

    def play(
        self, channel: Channel, notes: Sequence[PlayedNote], blocks: Sequence[range]
    ) -> Iterator[Samples | None]:
        """See `Voices`."""
        played = _with_rings(notes) if channel.percussive else notes
        waiting = deque(zip(played, variants_of(notes), strict=True))
        player_of = kit_player if channel.percussive else self._note_player
        sounding: list[tuple[int, Samples]] = []
        for block in blocks:
            out, earlier, sounding = None, sounding, []
            while earlier or (waiting and sample_at(waiting[0][0].onset_seconds) < block.stop):
                if earlier:
                    start, sound = earlier.pop()
                else:
                    (onset, held, pitch, velocity), variant = waiting.popleft()
                    start = sample_at(onset)
                    sound = player_of(channel.sound).play(pitch, velocity, held, variant)
                if out is None:
                    out = np.zeros((len(sound), len(block)), np.float32)
                piece = sound[:, max(block.start - start, 0) : block.stop - start]
                at = max(start - block.start, 0)
                out[:, at : at + piece.shape[1]] += piece
                if start + sound.shape[1] > block.stop:
                    sounding.append((start, sound))
            yield out


def _with_rings(hits: Sequence[PlayedNote]) -> list[PlayedNote]:
    """Drum hits, each held until a later one chokes it, which may be never."""
    rings = ring_seconds([hit.onset_seconds for hit in hits], [hit.pitch for hit in hits])
    return [hit._replace(held_seconds=ring) for hit, ring in zip(hits, rings, strict=True)]


def variants_of(notes: Sequence[PlayedNote]) -> Iterator[int]:
    """A repeated note has the variant after the last one's, so it is always another take.

    Any other note's depends on its time alone, so that a revision leaves it as it was.
    """
    latest: dict[int, tuple[float, int]] = {}
    for onset, _, pitch, _ in notes:
        seconds, variant = latest.get(pitch, (-inf, 0))
        repeated = onset - seconds <= REPEAT_SECONDS
        variant = variant + 1 if repeated else zlib.crc32(str(sample_at(onset)).encode())
        latest[pitch] = onset, variant
        yield variant
