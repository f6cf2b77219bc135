"""The desk: each channel through its strip and its room, a block at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from vbgm.arrays import Floats
from vbgm.audio.chip_driver import chip_blocks
from vbgm.audio.filtering import (
    BLOCK_SAMPLES,
    FRAME_SAMPLES,
    Overhang,
    equalised_sums,
    equaliser_spectrum,
)
from vbgm.audio.loudness import SAMPLE_RATE, STEP_SAMPLES, between_steps
from vbgm.audio.plan import EARLY_SECONDS, Channel, Curve, MixPlan, PlayedNote, sample_at
from vbgm.audio.room import reverberation
from vbgm.audio.voices import Voices
from vbgm.media.sound import Samples
from vbgm.styles.style import ChannelStrip, Room

# A passage dies away as a decay that steepens: 1 dB down after a quarter of its fade, 9 dB after
# half, and this far at the end, which is below hearing.
FADE_DB, FADE_POWER = -72.0, 3
# Expression glides to each new value over this long, so that its steps are not heard.
GLIDE_SECONDS = 0.06


def mixed_blocks(plan: MixPlan, voices: Voices, *, stems: bool) -> Iterator[tuple[int, Samples]]:
    """First samples, and blocks of shape (buses, 2, samples): one bus, or one for each stem.

    Each passage starts from nothing, so no tail of the one before comes back after a silence.
    """
    nexts = [*(each.start_seconds - EARLY_SECONDS for each in plan.passages[1:]), plan.end_seconds]
    for passage, following in zip(plan.passages, nexts, strict=False):
        start, fade, end = map(
            sample_at, (passage.start_seconds, passage.fade_seconds, passage.end_seconds)
        )
        notes = [
            _notes_in(channel, passage.start_seconds, min(passage.end_seconds, following))
            for channel in plan.channels
        ]
        stop = end + (start - end) % FRAME_SAMPLES
        blocks = [
            range(at, min(at + BLOCK_SAMPLES, stop)) for at in range(start, end, BLOCK_SAMPLES)
        ]
        if plan.for_chip:
            sounds = chip_blocks(plan, notes, blocks, stems=stems)
        else:
            sounds = _band_blocks(plan, voices, notes, blocks, stems=stems)
        for block, whole in zip(blocks, sounds, strict=True):
            buses = whole[..., : end - block.start]
            faded = np.arange(max(fade, block.start), block.start + buses.shape[2])
            if len(faded):
                share = ((faded + 1 - fade) / (end - fade)).astype(np.float32)
                buses[..., -len(faded) :] *= 10 ** (FADE_DB / 20 * share**FADE_POWER)
            yield block.start, buses


def _notes_in(channel: Channel, start_seconds: float, end_seconds: float) -> list[PlayedNote]:
    """A note that is played a little ahead of the passage waits for it, and keeps its attack."""
    first, last = (
        bisect_left(channel.notes, (at,)) for at in (start_seconds - EARLY_SECONDS, end_seconds)
    )
    return [
        note._replace(onset_seconds=start_seconds) if note.onset_seconds < start_seconds else note
        for note in channel.notes[first:last]
    ]


def _band_blocks(
    plan: MixPlan,
    voices: Voices,
    notes: Sequence[Sequence[PlayedNote]],
    blocks: Sequence[range],
    *,
    stems: bool,
) -> Iterator[Samples]:
    buses = {name: Overhang() for name in (plan.stems if stems else [""])}
    groups: dict[tuple[str, Room], list[tuple[Channel, Iterator[Samples | None]]]]
    groups = defaultdict(list)
    for channel, own in zip(plan.channels, notes, strict=True):
        if own:
            dry = _expressive(voices.play(channel, own, blocks), channel, blocks)
            groups[channel.stem if stems else "", channel.mix.room].append((channel, dry))
    for block in blocks:
        for (bus, room), members in groups.items():
            rows: list[Samples] = []
            tones, routes = [], []
            for channel, dry in members:
                if (sound := next(dry)) is not None:
                    strip = channel.strip
                    tone = equaliser_spectrum(strip.low_cut_hz, strip.eq, channel.mix.eq)
                    rows.extend(sound)
                    tones += [tone] * len(sound)
                    routes.append(_routing(strip, stereo=len(sound) == 2))
            if rows:
                outs = equalised_sums(rows, np.vstack(tones), np.hstack(routes))
                buses[bus].add(reverberation(outs[2], room))
                buses[bus].add(outs[:2])
        yield np.stack([bus.take(len(block)) for bus in buses.values()])


def _routing(strip: ChannelStrip, *, stereo: bool) -> Samples:
    """How much of each row of a sound goes to the left, to the right and to the room."""
    angle = (strip.pan + 1) * np.pi / 4
    middle = np.array([[2**0.5 * np.cos(angle)], [2**0.5 * np.sin(angle)], [strip.room]])
    side = strip.width * np.array([[1], [-1], [0]])
    # A mono sound is as loud in its one channel as a stereo sound is in two.
    matrix = np.hstack([middle + side, middle - side]) / 2 if stereo else middle / 2**0.5
    return np.asarray(matrix * 10 ** (strip.level_db / 20), np.float32)


def _expressive(
    sounds: Iterator[Samples | None], channel: Channel, blocks: Sequence[range]
) -> Iterator[Samples | None]:
    glides, moves = _glides(channel.expression), np.transpose(channel.fader_db or [(0, 0)])
    for block, sound in zip(blocks, sounds, strict=True):
        if sound is not None and (channel.expression or channel.fader_db):
            steps = np.arange(block.start, block.stop + 1, STEP_SAMPLES) / SAMPLE_RATE
            gains = np.interp(steps, *glides) * 10 ** (np.interp(steps, *moves) / 20)
            sound *= between_steps(gains)
        yield sound


def _glides(expression: Curve) -> tuple[Floats, Floats]:
    """The corners of a gain that reaches each value on time. General MIDI squares the value."""
    seconds, values = np.array([(-1, 127), *(expression or [(0, 127)])], float).T
    leaving = np.maximum(seconds[1:] - GLIDE_SECONDS, seconds[:-1])
    corners = np.column_stack([leaving, seconds[1:]]).ravel()
    return corners, (np.column_stack([values[:-1], values[1:]]).ravel() / 127) ** 2
