"""A file's audio tracks: which are chosen, which play together, and which are alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from vbgm.media.file import MediaFile
from vbgm.media.sound import is_readable, read_track
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

# Tracks marked as any of these are played in place of the main sound.
_ALTERNATIVE = (
    Disposition.dub
    | Disposition.comment
    | Disposition.karaoke
    | Disposition.hearing_impaired
    | Disposition.visual_impaired
    | Disposition.descriptions
)
# Tracks are compared at this rate, over this many seconds in which more than one of them sounds.
_RATE, _COMPARED_SECONDS, _SILENT_POWER = 4000, 60, 1e-8
# Two codecs may delay the same sound differently, by up to about 50 ms.
_LAG_SAMPLES = 256
# The share of their power that two tracks have in common when they are two versions of one mix,
# the two sides of a stereo pair, and a mix and one of its parts. Unrelated ones share about 0.01.
_SAME_MIX, _STEREO_PAIR, _PART_OF_MIX = 0.8, 0.25, 0.05
# A part of a mix is in it at no less than this share of its own level.
_MIN_PART_GAIN = 0.5


@dataclass(frozen=True)
class AudioTrack:
    """One audio stream, by its number from 1."""

    number: int
    channels: tuple[str, ...]
    """FFmpeg's names, such as FL and LFE, or MONO for a channel that belongs to no speaker."""
    language: str = ""
    alternative: bool = False


@dataclass(frozen=True)
class Programme:
    """Tracks that play together, and become one."""

    tracks: tuple[AudioTrack, ...]
    scored: bool = True
    """False for a part of the main mix, such as a screen recorder's microphone track."""


def chosen_tracks(container: InputContainer, file: MediaFile) -> list[AudioTrack]:
    """The tracks that the file's user chose, or else all that can be read, the default first."""
    streams = dict(enumerate(container.streams.audio, 1))
    for number in file.audio_tracks:
        if number not in streams:
            has = {0: "no sound", 1: "only track 1"}.get(
                len(streams), f"tracks 1 to {len(streams)}"
            )
            raise InputError(f"there is no audio track {number}: {file.name} has {has}")
        if not is_readable(streams[number]):
            raise InputError(f"audio track {number} of {file.name} cannot be decoded")
    numbers = sorted(set(file.audio_tracks)) or [n for n in streams if is_readable(streams[n])]
    numbers.sort(key=lambda number: not streams[number].disposition & Disposition.default)
    return [
        AudioTrack(
            number,
            _channel_names(streams[number]),
            (streams[number].language or "").removeprefix("und"),
            bool(streams[number].disposition & _ALTERNATIVE),
        )
        for number in numbers
    ]


def _channel_names(stream: AudioStream) -> tuple[str, ...]:
    names = tuple(channel.name for channel in stream.layout.channels)
    if names in (("FC",), ("NONE",)):
        return ("MONO",)
    if "NONE" not in names:
        return names
    # With no layout stated, six channels are 5.1, and any others a pair and some microphones.
    if len(names) == 6:
        return ("FL", "FR", "FC", "LFE", "BL", "BR")
    return ("FL", "FR", *["MONO"] * (len(names) - 2))


def programmes(
    file: MediaFile, tracks: Sequence[AudioTrack], origin_seconds: float, duration_seconds: float
) -> list[Programme]:
    """The tracks in groups, the main one first. Those that the user chose all play together."""
    groups: dict[object, list[AudioTrack]] = {}
    main_language = next((track.language for track in tracks if track.language), "")
    for track in tracks:
        key = track.number if track.alternative else track.language or main_language
        groups.setdefault(None if file.audio_tracks else key, []).append(track)
    found = []
    for group in groups.values():
        if len(group) > 1:
            found += _sorted_by_ear(file, group, origin_seconds, duration_seconds)
        else:
            found.append(Programme(tuple(group)))
    return found


def _sorted_by_ear(
    file: MediaFile, tracks: Sequence[AudioTrack], origin_seconds: float, duration_seconds: float
) -> list[Programme]:
    """Set apart what the first track has already, which no header tells, and pair mono tracks."""
    products = _correlations(file, tracks, origin_seconds, duration_seconds)
    powers = products[..., _LAG_SAMPLES].diagonal() + 1e-12
    shared = products.clip(0) ** 2 / np.outer(powers, powers)[..., None]
    first, together, apart = tracks[0], [tracks[0]], []
    for index, track in enumerate(tracks[1:], 1):
        in_common = shared[0, index].max()
        in_first = products[0, index].max() / powers[index] > _MIN_PART_GAIN
        if track.channels == together[-1].channels == ("MONO",):
            if shared[tracks.index(together[-1]), index, _LAG_SAMPLES] > _STEREO_PAIR:
                together[-1] = replace(together[-1], channels=("FL",))
                track = replace(track, channels=("FR",))
            together.append(track)
        elif file.audio_tracks or len(first.channels) == len(track.channels) == 1:
            together.append(track)
        elif in_common > _SAME_MIX or (
            in_common > _STEREO_PAIR and max(len(first.channels), len(track.channels)) > 2
        ):
            apart.append(Programme((track,)))
        elif in_common > _PART_OF_MIX and in_first:
            apart.append(Programme((track,), scored=False))
        else:
            together.append(track)
    return [Programme(tuple(together)), *apart]


def _correlations(
    file: MediaFile, tracks: Sequence[AudioTrack], origin_seconds: float, duration_seconds: float
) -> Floats:
    """The product of each two tracks at each lag; shape (tracks, tracks, lags)."""
    read = partial(read_track, file, origin_seconds=origin_seconds, rate=_RATE, block=_RATE)
    sounds = [read(track.number, samples=round(duration_seconds * _RATE)) for track in tracks]
    total, seconds = np.zeros((len(tracks), len(tracks), _RATE + 1), complex), 0
    for blocks in zip(*sounds, strict=True):
        monos = np.array([block.sum(axis=0) / min(len(block), 2) for block in blocks])
        spectra = np.fft.rfft(monos, 2 * _RATE)
        total += spectra[:, None] * spectra.conj()
        seconds += int(np.sum(np.mean(monos**2, axis=1) > _SILENT_POWER) > 1)
        if seconds == _COMPARED_SECONDS:
            break
    return np.roll(np.fft.irfft(total), _LAG_SAMPLES, axis=2)[..., : 2 * _LAG_SAMPLES + 1]
