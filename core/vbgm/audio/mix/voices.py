"""A channel's notes on vbgm's own instruments, a block at a time."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import Protocol

import numpy as np

from vbgm.audio.instruments.catalogue import INSTRUMENTS
from vbgm.audio.instruments.player import NotePlayer, note_player
from vbgm.audio.kits.effects import EffectPlayer
from vbgm.audio.kits.player import CHOKE_SECONDS, KitPlayer, kit_player, ring_seconds
from vbgm.audio.kits.strokes import MAX_SECONDS as MAX_DRUM_SECONDS
from vbgm.audio.plan import Channel, PlayedNote, sample_at
from vbgm.media.sound import Samples

# Each player keeps up to 20 MB of tones. A band with its doublings has up to twelve sounds.
_KEPT_PLAYERS = 12
# A note this soon after another of its pitch would be heard as a copy of it.
REPEAT_SECONDS = 1.5

Strokes = dict[int, tuple[PlayedNote, int]]
"""The notes that may sound in a block, by their index, each with its variant."""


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

    def __reduce__(self) -> tuple[type["OwnVoices"], tuple[()]]:
        """Another process starts with none of the tones that have been played here."""
        return OwnVoices, ()

    def play(
        self, channel: Channel, notes: Sequence[PlayedNote], blocks: Sequence[range]
    ) -> Iterator[Samples | None]:
        """See `Voices`."""
        return self.play_strokes(channel, strokes_by_block(channel, notes, blocks), blocks)

    def play_strokes(
        self, channel: Channel, by_block: Iterable[Strokes], blocks: Sequence[range]
    ) -> Iterator[Samples | None]:
        """As `play`, from `strokes_by_block`. Blocks may be left out: the others sound the same."""
        sounding: dict[int, Samples] = {}
        for block, strokes in zip(blocks, by_block, strict=True):
            out, earlier, sounding = None, sounding, {}
            for index, ((onset, held, pitch, velocity), variant) in strokes.items():
                start, sound = sample_at(onset), earlier.get(index)
                if sound is None:
                    sound = self._player(channel).play(pitch, velocity, held, variant)
                if start + sound.shape[1] > block.stop:
                    sounding[index] = sound
                if out is None:
                    out = np.zeros((len(sound), len(block)), np.float32)
                piece = sound[:, max(block.start - start, 0) : block.stop - start]
                at = max(start - block.start, 0)
                out[:, at : at + piece.shape[1]] += piece
            yield out

    def _player(self, channel: Channel) -> EffectPlayer | KitPlayer | NotePlayer:
        if channel.is_effect:
            return EffectPlayer(channel.sound)
        return (kit_player if channel.percussive else self._note_player)(channel.sound)


def strokes_by_block(
    channel: Channel, notes: Sequence[PlayedNote], blocks: Sequence[range]
) -> list[Strokes]:
    """All that each block needs to know of the notes."""
    if channel.percussive:
        notes, longest, release = _with_rings(notes), MAX_DRUM_SECONDS, CHOKE_SECONDS
        # A drum has no takes to count through, and a hi-hat's run of repeats would never end.
        variants: Iterator[int] = (_variant_at(hit.onset_seconds) for hit in notes)
    else:
        longest = inf
        release = CHOKE_SECONDS if channel.is_effect else INSTRUMENTS[channel.sound].release_seconds
        variants = variants_of(notes)
    found: list[Strokes] = [{} for _ in blocks]
    starts, stops = [block.start for block in blocks], [block.stop for block in blocks]
    for index, (note, variant) in enumerate(zip(notes, variants, strict=True)):
        start = sample_at(note.onset_seconds)
        end = start + sample_at(min(note.held_seconds + release, longest)) + 1
        # How long a drum might ring past its own end must not tell two blocks apart.
        stroke = note._replace(held_seconds=min(note.held_seconds, longest)), variant
        for strokes in found[bisect_right(stops, start) : bisect_left(starts, end)]:
            strokes[index] = stroke
    return found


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
        variant = variant + 1 if repeated else _variant_at(onset)
        latest[pitch] = onset, variant
        yield variant


def _variant_at(onset_seconds: float) -> int:
    return zlib.crc32(str(sample_at(onset_seconds)).encode())
