"""A channel's notes on vbgm's own instruments, a block at a time."""

import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from vbgm.audio.instruments.player import note_player
from vbgm.audio.kits.player import kit_player, ring_seconds
from vbgm.audio.plan import Channel, PlayedNote, sample_at
from vbgm.media.sound import Samples

# Each player keeps up to 20 MB of tones. A band has five pitched sounds, and most songs under ten.
_KEPT_PLAYERS = 10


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
        waiting = deque(_with_rings(notes) if channel.percussive else notes)
        player_of = kit_player if channel.percussive else self._note_player
        sounding: list[tuple[int, Samples]] = []
        for block in blocks:
            out, earlier, sounding = None, sounding, []
            while earlier or (waiting and sample_at(waiting[0].onset_seconds) < block.stop):
                if earlier:
                    start, sound = earlier.pop()
                else:
                    onset, held, pitch, velocity = waiting.popleft()
                    start = sample_at(onset)
                    sound = player_of(channel.sound).play(pitch, velocity, held, _variant(start))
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


def _variant(start_sample: int) -> int:
    """It depends on the note's time alone, so that a revision leaves other notes as they were."""
    return zlib.crc32(str(start_sample).encode())
