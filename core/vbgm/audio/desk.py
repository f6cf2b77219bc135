"""The desk: each channel through its strip and its room, a block at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from vbgm.arrays import Floats
from vbgm.audio.filtering import equalised_sums, equaliser_spectrum
from vbgm.audio.loudness import SAMPLE_RATE, STEP_SAMPLES, between_steps
from vbgm.audio.memory import BlockMemory
from vbgm.audio.plan import Channel, Curve, MixPlan, PlayedNote
from vbgm.audio.room import RESPONSE_SAMPLES, reverberation
from vbgm.audio.voices import Voices, strokes_by_block
from vbgm.media.sound import Samples
from vbgm.styles.style import ChannelStrip, Room
from vbgm.threads import mapped_ahead

# Expression glides to each new value over this long, so that its steps are not heard.
GLIDE_SECONDS = 0.06

_Notes = tuple[Channel, Sequence[PlayedNote]]
_Dry = list[tuple[Channel, Samples]]
"""The channels that sound in a block, each with its sound."""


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
    playing = [(channel, own) for channel, own in zip(plan.channels, notes, strict=True) if own]
    memory = BlockMemory(_causes(playing, blocks)) if cached else None
    known = memory.known if memory else {}
    dry = _dry_blocks(playing, voices, [b for at, b in enumerate(blocks) if at not in known])
    tail, buses = np.zeros((1, 2, 0), np.float32), plan.stems if stems else []
    for index, block in enumerate(blocks):
        if (sound := known.pop(index, None)) is None:
            sound = _mixed(next(dry), buses, len(block))
            if memory:
                memory.keep(index, sound)
        whole = np.require(sound, requirements=["W", "E"])
        whole[..., : tail.shape[2]] += tail
        tail = whole[..., len(block) :]
        yield whole[..., : len(block)]


def _causes(playing: Sequence[_Notes], blocks: Sequence[range]) -> list[list[object]]:
    """For each block, all that its sound depends on."""
    causes: list[list[object]] = [[block] for block in blocks]
    for channel, notes in playing:
        each = (causes, strokes_by_block(channel, notes, blocks), _gains(channel, blocks))
        for own, strokes, gains in zip(*each, strict=True):
            if strokes:
                own += (
                    channel.sound,
                    channel.strip,
                    channel.mix,
                    *strokes.values(),
                    gains.tobytes(),
                )
    return causes


def _dry_blocks(
    playing: Sequence[_Notes], voices: Voices, blocks: Sequence[range]
) -> Iterator[_Dry]:
    """The instruments play the next block on another thread, while the caller mixes this one.

    More threads than one are slower, as notes are short and they fight for Python's lock.
    """
    sounds = [voices.play(channel, notes, blocks) for channel, notes in playing]
    gains = [_gains(channel, blocks) for channel, _ in playing]

    def play(_: range) -> _Dry:
        each = zip(playing, map(next, sounds), map(next, gains), strict=True)
        return [
            (channel, np.multiply(sound, between_steps(steps), out=sound) if len(steps) else sound)
            for (channel, _), sound, steps in each
            if sound is not None
        ]

    with ThreadPoolExecutor(1) as player:
        yield from mapped_ahead(player, play, blocks, 1)


def _mixed(dry: _Dry, stems: Sequence[str], samples: int) -> Samples:
    """A block with the tails that it leaves, on a bus for each of `stems`, or else on one."""
    groups: dict[tuple[int, Room], _Dry] = defaultdict(list)
    for channel, sound in dry:
        groups[stems.index(channel.stem) if stems else 0, channel.mix.room].append((channel, sound))
    buses = np.zeros((len(stems) or 1, 2, samples + RESPONSE_SAMPLES), np.float32)
    for (bus, room), members in groups.items():
        rows: list[Samples] = []
        tones, routes = [], []
        for channel, sound in members:
            strip = channel.strip
            rows.extend(sound)
            tones += [equaliser_spectrum(strip.low_cut_hz, strip.eq, channel.mix.eq)] * len(sound)
            routes.append(_routing(strip, stereo=len(sound) == 2))
        outs = equalised_sums(rows, np.vstack(tones), np.hstack(routes))
        buses[bus] += reverberation(outs[2], room)[:, : buses.shape[2]]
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


def _gains(channel: Channel, blocks: Sequence[range]) -> Iterator[Floats]:
    """Expression and the fader together, at each step of each block; empty where neither acts."""
    glides, moves = _glides(channel.expression), np.transpose(channel.fader_db or [(0, 0)])
    for block in blocks:
        steps = np.arange(block.start, block.stop + 1, STEP_SAMPLES) / SAMPLE_RATE
        gains = np.interp(steps, *glides) * 10 ** (np.interp(steps, *moves) / 20)
        yield gains[:0] if (gains == 1).all() else gains


def _glides(expression: Curve) -> tuple[Floats, Floats]:
    """The corners of a gain that reaches each value on time. General MIDI squares the value."""
    seconds, values = np.array([(-1, 127), *(expression or [(0, 127)])], float).T
    leaving = np.maximum(seconds[1:] - GLIDE_SECONDS, seconds[:-1])
    corners = np.column_stack([leaving, seconds[1:]]).ravel()
    return corners, (np.column_stack([values[:-1], values[1:]]).ravel() / 127) ** 2
