"""The scored video's audio tracks: its own sound, with the music added."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.layout import AudioLayout
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.stream import Disposition

from vbgm.audio import loudness
from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.audio.master.dynamics import limiter_db
from vbgm.audio.plan import sample_at
from vbgm.audio.wav import read_blocks
from vbgm.exporting.video.extras import tags_of
from vbgm.exporting.video.speakers import field_layout, routes, speaker_layout
from vbgm.media.file import MediaFile
from vbgm.media.frames import first_frame_seconds
from vbgm.media.sound import Samples, is_readable, read_track
from vbgm.media.source import open_media
from vbgm.media.tracks import Programme, chosen_tracks, programmes
from vbgm.support.threads import mapped_ahead

_BITS_PER_SECOND, _SURROUND_BITS_PER_CHANNEL = 256_000, 96_000
_BLOCK_SAMPLES, _BLOCKS_AHEAD = SAMPLE_RATE // 2, 4
# The video's own sound may already be louder than the music's ceiling; it is left as it is.
_MIX_CEILING = 0.97
# Less sound than this before the first frame is a codec's lead-in, or a broadcast's interleaving.
_MIN_EARLY_SECONDS = 0.5


@dataclass(frozen=True)
class Soundtrack:
    """A video and its music."""

    video: MediaFile
    music: Path
    origin_seconds: float
    duration_seconds: float
    own_gain: float = 1.0
    """What the video's own sound is multiplied by."""

    def add_to(
        self,
        output: OutputContainer,
        source: InputContainer,
        group: Programme,
        encoder: Executor,
        *,
        main: bool,
        as_field: bool = False,
    ) -> Iterator["av.Packet[Any]"]:
        """Add a track for a programme to `output`, and return its packets.

        `encoder` has one thread, on which they are encoded while the caller copies the picture.
        Ambisonic sound stays so only `as_field`; otherwise it becomes stereo.
        """
        layout = (field_layout(group) if as_field else None) or speaker_layout(group)
        own = [source.streams.audio[track.number - 1] for track in group.tracks]
        uncompressed = any(each.codec_context.name.startswith("pcm_") for each in own)
        stream = add_sound_stream(output, layout, uncompressed=uncompressed)
        for each in reversed(own):
            stream.metadata.update(tags_of(each))
        if _is_one_mix(group):
            # The first track's title was that of one speaker.
            stream.metadata.pop("title", None)
        roles = own[0].disposition & ~Disposition.default if own else Disposition(0)
        stream.disposition = roles | Disposition.default if main else roles
        # The None at the end makes the encoder give up what it holds.
        blocks = _limited(self.summed(group, layout))
        frames = chain(sound_frames(blocks, stream.layout.name), [None])
        return chain.from_iterable(mapped_ahead(encoder, stream.encode, frames, _BLOCKS_AHEAD))

    def summed(self, group: Programme, layout: AudioLayout) -> Iterator[Samples]:
        """A programme's tracks on these speakers, with the music if it is scored."""
        read = partial(read_track, self.video, origin_seconds=self.origin_seconds, rate=SAMPLE_RATE)
        samples = max(sample_at(self.duration_seconds), 1)
        sounds = [
            read(track.number, samples=samples, block=_BLOCK_SAMPLES, to_its_end=True)
            for track in group.tracks
        ]
        gains = [routes(track.channels, layout) * self.own_gain for track in group.tracks]
        if group.scored:
            sounds.append(read_blocks(self.music, _BLOCK_SAMPLES))
            gains.append(routes(("FL", "FR"), layout))
        for blocks in zip_longest(*sounds):
            parts = [to @ each for to, each in zip(gains, blocks, strict=True) if each is not None]
            total = np.zeros((layout.nb_channels, max(p.shape[1] for p in parts)), np.float32)
            for part in parts:
                total[:, : part.shape[1]] += part
            yield total


def own_sound(video: MediaFile, duration_seconds: float) -> Iterator[Samples] | None:
    """The main track of a scored video before the music is added, in stereo, if there is one."""
    origin = first_frame_seconds(video)
    with open_media(video) as source:
        groups = programmes(video, chosen_tracks(source, video), origin, duration_seconds)
    if not groups:
        return None
    unscored = Soundtrack(video, Path(os.devnull), origin, duration_seconds)
    return _limited(unscored.summed(replace(groups[0], scored=False), AudioLayout("stereo")))


def describe_sound(
    source: InputContainer, groups: Sequence[Programme], origin_seconds: float
) -> list[str]:
    """Lines for the summary, where the sound is not simply what it was."""
    notes = []
    for group in groups:
        numbers = ", ".join(str(track.number) for track in group.tracks)
        layout = field_layout(group) or speaker_layout(group)
        if _is_one_mix(group):
            notes.append(f"Audio tracks {numbers} are now the channels of one, in {layout.name}")
        elif len(group.tracks) > 1:
            notes.append(f"Audio tracks {numbers} are mixed into one; --audio-track chooses")
        if group is not groups[0]:
            how = "with the music" if group.scored else "with no music: the main one has its sound"
            subject = "That" if len(group.tracks) > 1 else f"Audio track {numbers}"
            notes.append(f"{subject} stays a track of its own, {how}")
        notes += [
            f"Audio track {track.number} has {len(track.channels)} channels, now in {layout.name}"
            for track in group.tracks
            if 2 < len(track.channels) != layout.nb_channels
        ]
    kept = {track.number for group in groups for track in group.tracks}
    for number, stream in enumerate(source.streams.audio, 1):
        early = origin_seconds - float((stream.start_time or 0) * (stream.time_base or 0))
        if number not in kept:
            why = "it was not chosen" if is_readable(stream) else "FFmpeg cannot decode it"
            notes.append(f"Audio track {number} is not in the scored video: {why}")
        elif stream.start_time is not None and early > _MIN_EARLY_SECONDS:
            notes.append(f"Audio track {number} loses the {early:.1f} s before the first frame")
    return notes


def _is_one_mix(group: Programme) -> bool:
    """Whether several tracks share out the speakers of surround sound, and none is mixed."""
    names = [name for track in group.tracks for name in track.channels]
    return len(group.tracks) > 1 and len(names) == len({*names} - {"MONO"}) > 2


def add_sound_stream(
    output: OutputContainer, layout: AudioLayout, *, uncompressed: bool
) -> AudioStream:
    """A stream in the codec that suits the container and the layout."""
    container, ambisonic = output.format.name, layout.name.startswith("ambisonic")
    # AAC holds the first order as four speakers. As 5.1, it would cut one channel down to an LFE.
    beyond_aac = ambisonic and layout.nb_channels > 4
    # In Matroska, only Opus can say that it is ambisonic (RFC 8486, mapping family 2).
    field_in_opus = {"mp4": beyond_aac, "mov": False}.get(container, ambisonic)
    if field_in_opus or container == "webm":
        options = {"mapping_family": "2"} if ambisonic else {}
        stream = output.add_stream("libopus", SAMPLE_RATE, options, layout=layout)
    elif (uncompressed or beyond_aac) and container != "mp4":
        stream = output.add_stream("pcm_s24le", SAMPLE_RATE, layout=layout)
    else:
        speakers = "4.0" if ambisonic else layout
        stream = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout=speakers)
    assert isinstance(stream, AudioStream)
    stream.bit_rate = max(_BITS_PER_SECOND, _SURROUND_BITS_PER_CHANNEL * layout.nb_channels)
    return stream


def _limited(blocks: Iterator[Samples]) -> Iterator[Samples]:
    """The blocks, turned down where they would clip. It looks one block ahead and one behind."""
    behind = np.zeros(0)
    block = next(blocks)
    peaks = loudness.step_peaks(block)
    for following in chain(blocks, [None]):
        ahead = np.zeros(0) if following is None else loudness.step_peaks(following)
        around = np.concatenate([behind, peaks, ahead])
        if around.max() > _MIX_CEILING:
            gains_db = limiter_db(20 * np.log10(around / _MIX_CEILING + 1e-9), loop=False)
            # The last block's last step has no next one to take its closing gain from.
            corners = np.append(gains_db, gains_db[-1])[len(behind) :][: len(peaks) + 1]
            block = block * loudness.between_steps(10 ** (corners / 20))[: block.shape[1]]
        yield block
        behind, peaks, block = peaks, ahead, block if following is None else following


def sound_frames(blocks: Iterator[Samples], layout: str) -> Iterator[AudioFrame]:
    """Consecutive blocks as an encoder takes them."""
    written = 0
    for block in blocks:
        frame = AudioFrame.from_ndarray(block.T.reshape(1, -1), "flt", layout)
        frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        frame.pts, written = written, written + block.shape[1]
        yield frame
