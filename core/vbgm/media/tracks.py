"""A file's audio tracks: which are chosen, which play together, and which are alternatives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from math import isqrt

import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from vbgm.media.boxes import ambisonic_map, read_tracks
from vbgm.media.file import MediaFile
from vbgm.media.sound import is_readable, read_track
from vbgm.support.arrays import Floats
from vbgm.support.errors import InputError

AMBISONIC = "AMBI"
"""With a number from 0, FFmpeg's name for a component of an ambisonic field."""

# What editors call the mono track of each speaker. Lt and Rt are the sides of a stereo version.
_SPEAKER_TITLES = {
    "FL": ("fl", "l", "left", "front left", "lt", "left total"),
    "FR": ("fr", "r", "right", "front right", "rt", "right total"),
    "LFE": ("lfe",),
    "SL": ("sl", "ls", "lss", "left surround"),
    "SR": ("sr", "rs", "rss", "right surround"),
    "BL": ("bl", "lrs", "lsr", "back left"),
    "BR": ("br", "rrs", "rsr", "back right"),
}
_STEREO, _MONO = ("FL", "FR"), ("MONO",)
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

    @property
    def is_ambisonic(self) -> bool:
        """Whether it holds a field of sound. Any FL and FR beside that turn with the head."""
        return f"{AMBISONIC}0" in self.channels


_Bed = tuple[AudioTrack, ...]
"""One track, or those that share out the channels of one mix."""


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
    titled = _titled_speakers(streams)
    wide = any(streams[number].layout.nb_channels >= 4 for number in numbers)
    boxes = read_tracks(file.path) if wide and "mov" in container.format.name else {}
    return [
        AudioTrack(
            number,
            _field_names(streams[number], boxes)
            or _channel_names(streams[number], titled.get(number)),
            (streams[number].language or "").removeprefix("und"),
            bool(streams[number].disposition & _ALTERNATIVE),
        )
        for number in numbers
    ]


def _titled_speakers(streams: Mapping[int, AudioStream]) -> dict[int, str]:
    """The speakers that mono tracks are named for. With no left beside it, FR is a language."""
    speakers = {
        number: speaker
        for number, stream in streams.items()
        for key in ("handler_name", "name", "title")
        for speaker, titles in _SPEAKER_TITLES.items()
        if stream.metadata.get(key, "").lower() in titles
    }
    return speakers if {*_STEREO} <= {*speakers.values()} else {}


def _field_names(stream: AudioStream, boxes: Mapping[int, bytes]) -> tuple[str, ...] | None:
    """A decoder may name speakers for a track that its container marks as ambisonic."""
    count = stream.layout.nb_channels
    components = isqrt(count) ** 2
    places = ambisonic_map(boxes.get(stream.id, b""), count)
    if places is None or components < 4 or count - components not in (0, 2):
        return None
    names = [*(f"{AMBISONIC}{number}" for number in range(components)), *_STEREO]
    return tuple(names[places.index(channel)] for channel in range(count))


def _channel_names(stream: AudioStream, titled: str | None) -> tuple[str, ...]:
    sides = {"DL": "FL", "DR": "FR"}
    names = tuple(sides.get(channel.name, channel.name) for channel in stream.layout.channels)
    if names in (("FC",), ("NONE",)):
        # FFmpeg calls any mono track the centre. `_beds` finds out which really is.
        return (titled,) if titled else _MONO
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
        # A 360° camera writes a stereo version beside its ambisonic track.
        alone = track.alternative or track.is_ambisonic
        key = track.number if alone else track.language or main_language
        groups.setdefault(None if file.audio_tracks else key, []).append(track)
    found = []
    for group in groups.values():
        if len(beds := _beds(group)) > 1:
            found += _sorted_by_ear(file, beds, origin_seconds, duration_seconds)
        else:
            found.append(Programme(beds[0]))
    return found


def _beds(tracks: Sequence[AudioTrack]) -> list[_Bed]:
    """Join the tracks that are labelled as the speakers of one mix, as in a broadcast master."""
    beds: list[list[AudioTrack]] = []
    whole = []
    for track in sorted(tracks, key=lambda each: each.number):
        if track.channels == _MONO or track.is_ambisonic or {*_STEREO} <= {*track.channels}:
            whole.append(track)
        elif beds and {*_channels(beds[-1])}.isdisjoint(track.channels):
            beds[-1].append(track)
        else:
            beds.append([track])
    # A mix's front pair and its centre look like any other stereo and mono tracks.
    for bed in sorted(beds, key=len, reverse=True):
        for shape, speakers in ((_STEREO, _STEREO), (_MONO, ("FC",))):
            fitting = [track for track in whole if track.channels == shape]
            enough = shape == _STEREO or len(_channels(bed)) > 1
            if fitting and enough and {*_channels(bed)}.isdisjoint(speakers):
                middle = np.mean([track.number for track in bed])
                nearest = fitting[np.argmin([abs(track.number - middle) for track in fitting])]
                whole.remove(nearest)
                bed.append(replace(nearest, channels=speakers))
    places = {track.number: place for place, track in enumerate(tracks)}
    joined = [sorted(bed, key=lambda track: places[track.number]) for bed in beds]
    every = [*map(tuple, joined), *((track,) for track in whole)]
    return sorted(every, key=lambda bed: places[bed[0].number])


def _channels(bed: Sequence[AudioTrack]) -> tuple[str, ...]:
    return tuple(name for track in bed for name in track.channels)


def _sorted_by_ear(
    file: MediaFile, beds: Sequence[_Bed], origin_seconds: float, duration_seconds: float
) -> list[Programme]:
    """Set apart what the first bed has already, which no header tells, and pair mono tracks."""
    products = _correlations(file, beds, origin_seconds, duration_seconds)
    powers = products[..., _LAG_SAMPLES].diagonal() + 1e-12
    shared = products.clip(0) ** 2 / np.outer(powers, powers)[..., None]
    together, apart = [beds[0]], []
    for index, bed in enumerate(beds[1:], 1):
        in_common = shared[0, index].max()
        in_first = products[0, index].max() / powers[index] > _MIN_PART_GAIN
        widest = max(len(_channels(beds[0])), len(_channels(bed)))
        if _channels(bed) == _channels(together[-1]) == _MONO:
            if shared[beds.index(together[-1]), index, _LAG_SAMPLES] > _STEREO_PAIR:
                together[-1] = (replace(together[-1][0], channels=("FL",)),)
                bed = (replace(bed[0], channels=("FR",)),)
            together.append(bed)
        elif file.audio_tracks or widest == 1:
            together.append(bed)
        elif in_common > _SAME_MIX or (in_common > _STEREO_PAIR and widest > 2):
            apart.append(Programme(bed))
        elif in_common > _PART_OF_MIX and in_first:
            apart.append(Programme(bed, scored=False))
        else:
            together.append(bed)
    return [Programme(tuple(chain.from_iterable(together))), *apart]


def _correlations(
    file: MediaFile, beds: Sequence[_Bed], origin_seconds: float, duration_seconds: float
) -> Floats:
    """The product of each two beds at each lag; shape (beds, beds, lags)."""
    read = partial(read_track, file, origin_seconds=origin_seconds, rate=_RATE, block=_RATE)
    samples = round(duration_seconds * _RATE)
    sounds = [
        map(np.vstack, zip(*(read(track.number, samples=samples) for track in bed), strict=True))
        for bed in beds
    ]
    total, seconds = np.zeros((len(beds), len(beds), _RATE + 1), complex), 0
    for blocks in zip(*sounds, strict=True):
        monos = np.array([block.sum(axis=0) / min(len(block), 2) for block in blocks])
        spectra = np.fft.rfft(monos, 2 * _RATE)
        total += spectra[:, None] * spectra.conj()
        seconds += int(np.sum(np.mean(monos**2, axis=1) > _SILENT_POWER) > 1)
        if seconds == _COMPARED_SECONDS:
            break
    return np.roll(np.fft.irfft(total), _LAG_SAMPLES, axis=2)[..., : 2 * _LAG_SAMPLES + 1]
