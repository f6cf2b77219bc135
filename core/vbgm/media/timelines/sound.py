"""A timeline's own sound, mixed from its clips' files so that its dialogue can be found."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain

import numpy as np
from av.audio.layout import AudioLayout
from av.audio.stream import AudioStream
from av.container import InputContainer

from vbgm.media.file import MediaFile
from vbgm.media.sound import Samples, is_readable, read_stretch, sound_stream
from vbgm.media.source import open_media
from vbgm.media.timelines.timeline import Clip, Timeline

# Any slower or faster, or backwards, and talk is no longer heard as words.
SPOKEN_SPEEDS = (0.5, 2.0)


def mixed_sound(timeline: Timeline, rate: int, block: int) -> Iterator[Samples]:
    """Stereo blocks of `block` samples, as long as the timeline in all."""
    samples = max(round(timeline.duration_seconds * rate), 1)
    heard = (c for c in timeline.sounds if SPOKEN_SPEEDS[0] <= c.speed <= SPOKEN_SPEEDS[1])
    waiting = sorted(heard, key=lambda clip: -clip.start_seconds)
    playing: list[Iterator[tuple[int, Samples]]] = []
    for start in range(0, samples, block):
        mix = np.zeros((2, min(block, samples - start)), np.float32)
        end = start + mix.shape[1]
        while waiting and round(waiting[-1].start_seconds * rate) < end:
            playing.append(_pieces(waiting.pop(), timeline, rate, block, samples))
        # A clip is played up to the block's end before the next is opened, so few are open at once.
        playing, started = [], playing
        for pieces in started:
            for first, piece in pieces:
                mix[:, first - start : first - start + piece.shape[1]] += piece
                if first + piece.shape[1] == end:
                    playing.append(pieces)
                    break
        yield mix


def _pieces(
    clip: Clip, timeline: Timeline, rate: int, block: int, samples: int
) -> Iterator[tuple[int, Samples]]:
    """A clip's sound, divided where the mix's blocks are, each with its first sample's number."""
    first, last = (min(round(at * rate), samples) for at in (clip.start_seconds, clip.end_seconds))
    file = MediaFile.at(timeline.sources[clip.media].path)
    with ExitStack() as files:
        container = files.enter_context(open_media(file))
        streams = _chosen_channels(container, clip)
        stamp = _first_stamp_seconds(container) + clip.source_seconds(first / rate)
        sounds: list[Iterator[Samples]] = []
        for index, channels in streams.items():
            # Each stream is read through at its own pace.
            own = files.enter_context(open_media(file)) if sounds else container
            stream = own.streams[index]
            assert isinstance(stream, AudioStream)
            layout = stream.layout if channels else AudioLayout("stereo")
            blocks = read_stretch(
                own,
                stream,
                layout,
                stamp_seconds=stamp,
                rate=round(rate / clip.speed),
                samples=last - first,
                block=block,
            )
            sounds.append(_picked(blocks, channels or [0, 1]))
        held = np.zeros((2, 0), np.float32)
        for sound in chain(map(_stereo, zip(*sounds, strict=True)), [held]):
            held = np.hstack([held, sound])
            while first < last and held.shape[1] >= (
                count := min(block - first % block, last - first)
            ):
                gains = clip.levels_at((first + np.arange(count)) / rate).astype(np.float32)
                yield first, held[:, :count] * gains
                first, held = first + count, held[:, count:]


def _first_stamp_seconds(container: InputContainer) -> float:
    """A file's time counts from its first frame or, if it has no picture, from its first sound."""
    moving = [each for each in container.streams.video if each.frames != 1 and each.guessed_rate]
    stream = (*moving, *container.streams.audio)[0]
    return max(float((stream.start_time or 0) * (stream.time_base or 0)), 0.0)


def _chosen_channels(container: InputContainer, clip: Clip) -> dict[int, list[int]]:
    """By their stream's index. With none, all of that stream is mixed down."""
    streams = [each for each in container.streams.audio if is_readable(each)]
    every = [(each.index, channel) for each in streams for channel in range(each.channels)]
    chosen = [every[number] for number in clip.channels if number < len(every)]
    if not chosen:
        main = next((s for s in streams if s.index == clip.stream), None) or sound_stream(container)
        if main is None or main.channels > 1:
            return {main.index: []} if main else {}
        # A camera records each microphone as a stream of its own.
        chosen = [(main.index, 0)] if main.index == clip.stream else every
    channels: dict[int, list[int]] = {}
    for index, channel in chosen:
        channels.setdefault(index, []).append(channel)
    return channels


def _picked(blocks: Iterator[Samples], channels: list[int]) -> Iterator[Samples]:
    return (block[channels] for block in blocks)


def _stereo(blocks: tuple[Samples, ...]) -> Samples:
    """One channel plays from both speakers, and several go to the left and the right in turn."""
    channels = np.vstack(blocks)
    if len(channels) == 1:
        return channels.repeat(2, axis=0)
    return np.array([channels[0::2].sum(axis=0), channels[1::2].sum(axis=0)])
