"""The desk: each channel through its strip and its room, a block at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import compress

import cv2
import numpy as np

from vbgm.audio.filters import Spectra, equalised_sums, equaliser_spectrum
from vbgm.audio.mix.automation import Moves, moved, moves_of
from vbgm.audio.mix.cache import BlockMemory
from vbgm.audio.mix.room import RESPONSE_SAMPLES, reverberation, room_spectra
from vbgm.audio.mix.voices import OwnVoices, Voices, strokes_by_block
from vbgm.audio.plan import Channel, MixPlan, PlayedNote
from vbgm.media.sound import Samples
from vbgm.styles.style import ChannelStrip, Equaliser, Room
from vbgm.support.threads import mapped_ahead, one_blas_thread

_Notes = tuple[Channel, Sequence[PlayedNote]]
_Feed = tuple[Channel, Iterator[Samples | None], Iterator[Moves]]
"""A channel, with its sound and its moves in each block that is to be played."""
_Dry = list[tuple[Channel, Samples, Equaliser]]
"""The channels that sound in a block, each with a sound and any filter that it goes through."""


def band_blocks(
    plan: MixPlan,
    voices: Voices,
    notes: Sequence[Sequence[PlayedNote]],
    blocks: Sequence[range],
    *,
    stems: bool,
    cached: bool,
) -> Iterator[Samples]:
    """Each block, in shape (buses, 2, samples). Only a mix of our own voices may be `cached`."""
    playing = _playing(plan, notes)
    if cached:
        assert isinstance(voices, OwnVoices)
        sounds = _remembered(playing, voices, blocks)
    else:
        sounds = _played(_feeds(playing, voices, blocks), plan.stems if stems else [], blocks)
    tail = np.zeros((1, 2, 0), np.float32)
    for block in blocks:
        whole = np.require(next(sounds), requirements=["W", "E"])
        whole[..., : tail.shape[2]] += tail
        tail = whole[..., len(block) :]
        yield whole[..., : len(block)]


@one_blas_thread()
def ringing_block(
    plan: MixPlan, voices: Voices, notes: Sequence[Sequence[PlayedNote]], block: range
) -> Samples:
    """One block alone, on a bus for each stem, and after it the tails that it leaves."""
    (sound,) = _played(_feeds(_playing(plan, notes), voices, [block]), plan.stems, [block])
    return sound


def _playing(plan: MixPlan, notes: Sequence[Sequence[PlayedNote]]) -> list[_Notes]:
    return [(channel, own) for channel, own in zip(plan.channels, notes, strict=True) if own]


def _feeds(playing: Sequence[_Notes], voices: Voices, blocks: Sequence[range]) -> list[_Feed]:
    return [(c, voices.play(c, own, blocks), moves_of(c, blocks)) for c, own in playing]


def _remembered(
    playing: Sequence[_Notes], voices: OwnVoices, blocks: Sequence[range]
) -> Iterator[Samples]:
    """As `_played` on one bus, but it plays only the blocks that the cache lacks."""
    parts = [(c, strokes_by_block(c, own, blocks), list(moves_of(c, blocks))) for c, own in playing]
    causes: list[list[object]] = [[block] for block in blocks]
    for channel, strokes, moves in parts:
        for own, struck, steps in zip(causes, strokes, moves, strict=True):
            if struck:
                own += channel.sound, channel.strip, channel.mix, *struck.values()
                own += (each.tobytes() for each in steps)
    memory = BlockMemory(causes)
    lacking = [index not in memory.known for index in range(len(blocks))]
    new = list(compress(blocks, lacking))
    feeds: list[_Feed] = [
        (c, voices.play_strokes(c, compress(strokes, lacking), new), compress(moves, lacking))
        for c, strokes, moves in parts
    ]
    played = _played(feeds, [], new)
    for index in range(len(blocks)):
        if (sound := memory.known.pop(index, None)) is None:
            sound = next(played)
            memory.keep(index, sound)
        yield sound


def _played(
    feeds: Sequence[_Feed], stems: Sequence[str], blocks: Sequence[range]
) -> Iterator[Samples]:
    """Each block as `_mixed` gives it. Meanwhile the instruments play the next, on another thread.

    More threads than one are slower, as notes are short and they fight for Python's lock.
    """

    def play(_: range) -> _Dry:
        each = [(channel, next(sounds), next(moves)) for channel, sounds, moves in feeds]
        return [
            (channel, *share)
            for channel, sound, steps in each
            if sound is not None
            for share in moved(sound, steps)
        ]

    # Sharing out transforms this short doubles their cost, on the core that plays the notes.
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(1) as player, ThreadPoolExecutor(1) as builder:
        # There is nothing to mix until the first block is played, so the rooms are built meanwhile.
        wanted = {channel.mix.room for channel, _, _ in feeds}
        rooms = {room: builder.submit(room_spectra, room) for room in wanted}
        dry = mapped_ahead(player, play, blocks, 1)
        for block in blocks:
            # No name holds a block's dry sound, so its memory is free for the next one's.
            yield _mixed(next(dry), rooms, stems, len(block))


def _mixed(
    dry: _Dry, rooms: Mapping[Room, Future[Spectra]], stems: Sequence[str], samples: int
) -> Samples:
    """A block with the tails that it leaves, on a bus for each of `stems`, or else on one."""
    groups: dict[tuple[int, Room], _Dry] = defaultdict(list)
    for each in dry:
        groups[stems.index(each[0].stem) if stems else 0, each[0].mix.room].append(each)
    buses = np.zeros((len(stems) or 1, 2, samples + RESPONSE_SAMPLES), np.float32)
    for (bus, room), members in groups.items():
        rows: list[Samples] = []
        tones, routes = [], []
        for channel, sound, low_pass in members:
            strip = channel.strip
            rows.extend(sound)
            tone = equaliser_spectrum(strip.low_cut_hz, strip.eq, channel.mix.eq, low_pass)
            tones += [tone] * len(sound)
            routes.append(_routing(strip, stereo=len(sound) == 2))
        outs = equalised_sums(rows, np.vstack(tones), np.hstack(routes))
        buses[bus] += reverberation(outs[2], rooms[room].result())[:, : buses.shape[2]]
        buses[bus, :, : outs.shape[1]] += outs[:2]
    return buses


def _routing(strip: ChannelStrip, *, stereo: bool) -> Samples:
    """How much of each row of a sound goes to the left, to the right and to the room."""
    angle = (strip.pan + 1) * np.pi / 4
    middle = np.array([[2**0.5 * np.cos(angle)], [2**0.5 * np.sin(angle)], [strip.room]])
    side = strip.width * np.array([[1], [-1], [0]])
    # A mono sound is as loud in its one channel as a stereo sound is in two.
    matrix = np.hstack([middle + side, middle - side]) / 2 if stereo else middle / 2**0.5
    return np.asarray(matrix * 10 ** (strip.level_db / 20), np.float32)
