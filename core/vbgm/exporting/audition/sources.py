"""What goes on a page: the takes that the user names, their audio, and their picture."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.score import Cue
from vbgm.exporting.audition.sound import sound_seconds
from vbgm.exporting.destination import numbered
from vbgm.media.file import MediaFile
from vbgm.media.folders import VIDEO_SUFFIXES
from vbgm.media.frames import picture_seconds
from vbgm.media.source import open_media, probe
from vbgm.support.errors import InputError, LimitError
from vbgm.support.limits import MAX_DURATION_DRIFT_SECONDS, MAX_TAKES

# A cue's own audio is as long as the cue to the sample; Ogg's header may be a block out.
_SAME_LENGTH_SECONDS = 0.05


@dataclass(frozen=True)
class PageTake:
    """One take: a cue, or any sound file."""

    name: str
    path: Path
    seconds: float
    cue: Cue | None
    audio: Path | None
    """None for a cue that has yet to be rendered."""
    other_audio: Path | None = None
    """The audio of `other_mix`."""

    @property
    def other_mix(self) -> Cue | None:
        """The cue with the video's own sound switched, if its ducking would then change."""
        if not (self.cue and self.cue.brief.duck and self.cue.rhythm.speech):
            return None
        brief = self.cue.brief
        return replace(self.cue, brief=brief.with_given(replace_audio=not brief.replace_audio))


@dataclass(frozen=True)
class Video:
    """The picture that the takes are for."""

    file: MediaFile
    seconds: float
    frame_rate: float
    has_sound: bool

    def fits(self, entry: PageTake) -> bool:
        """A cue of another length, such as a cut-down, is for another picture."""
        return not entry.cue or abs(entry.seconds - self.seconds) <= MAX_DURATION_DRIFT_SECONDS

    def misfit(self, entry: PageTake) -> InputError:
        """Why a cue cannot be played with this picture."""
        return InputError(
            f"{entry.path} is for a picture of {entry.seconds:.2f} s, and {self.file.name} lasts"
            f" {self.seconds:.2f} s; refit it with vbgm revise --video"
        )


def read_entries(paths: Sequence[Path]) -> list[PageTake]:
    """Each file once. A cue's takes are put in order, since a shell lists take 10 before take 2."""
    unique = list({path.resolve(): path for path in paths}.values())
    if len(unique) > MAX_TAKES:
        raise LimitError(f"{len(unique)} takes are past the limit of {MAX_TAKES} on a page")
    families = [(path.parent, _take_of(path)[0]) for path in unique]
    places = {path: families.index(family) for path, family in zip(unique, families, strict=True)}
    unique.sort(key=lambda path: (places[path], _take_of(path)[1]))
    counts = Counter(map(take_name, unique))
    levels = zip(*(path.absolute().parent.parts for path in unique), strict=False)
    shared = list(takewhile(lambda names: len(set(names)) == 1, levels))
    return [
        _entry(
            path, take_name(path) if counts[take_name(path)] == 1 else _long_name(path, len(shared))
        )
        for path in unique
    ]


def find_video(entries: Sequence[PageTake], given: Path | None) -> Video | None:
    """The given video, or else one of the cues' name, beside them or here, that most of them fit.

    Raises:
        InputError: None of the cues fits the given video.
    """
    if given:
        return _video(MediaFile.at(given), entries)
    watched = [entry.path for entry in entries if entry.cue and entry.cue.rhythm.frame_rate]
    names = {_take_of(path)[0] for path in watched}
    folders = dict.fromkeys([*(path.parent for path in watched), Path()])
    videos = []
    for path in (path for folder in folders for path in sorted(folder.iterdir())):
        if path.stem in names and path.suffix.lower() in VIDEO_SUFFIXES:
            with suppress(InputError):
                videos.append(_video(MediaFile.at(path), entries))
    return max(videos, key=lambda video: sum(map(video.fits, entries)), default=None)


def _video(file: MediaFile, entries: Sequence[PageTake]) -> Video:
    header, cues = probe(file), [entry for entry in entries if entry.cue]
    with open_media(file) as container:
        has_sound = bool(container.streams.audio)
    video = Video(file, header.duration_seconds or 0.0, header.frame_rate, has_sound)
    if not (cues and all(map(video.fits, cues))):
        # The header's length may be the sound's, or a guess.
        video = replace(video, seconds=picture_seconds(file))
    for entry in filter(video.fits, entries):
        if entry.cue:
            heard = replace(file, audio_tracks=entry.cue.brief.audio_tracks if has_sound else ())
            return replace(video, file=heard, seconds=entry.seconds)
    if cues:
        raise video.misfit(cues[0])
    return video


def take_name(path: Path) -> str:
    """What a take's files are called, before their suffixes."""
    return path.name.removesuffix(CUE_SUFFIX)


def _long_name(path: Path, shared_parts: int) -> str:
    return "/".join([*path.absolute().parent.parts[shared_parts:], take_name(path)])


def _take_of(path: Path) -> tuple[str, int]:
    return numbered(take_name(path))


def _entry(path: Path, name: str) -> PageTake:
    if path.suffix.lower() != ".json":
        return PageTake(name, path, sound_seconds(MediaFile.at(path)), None, path)
    cue = read_cue(path)
    seconds = cue.rhythm.duration_seconds
    return PageTake(name, path, seconds, cue, _audio_beside(path, seconds))


def _audio_beside(cue: Path, seconds: float) -> Path | None:
    """A file that is older than its cue is from an earlier take, or is the user's own."""
    for suffix in (".wav", ".flac"):
        path = cue.with_name(take_name(cue) + suffix)
        with suppress(InputError, OSError):
            fresh = path.stat().st_mtime >= cue.stat().st_mtime
            if fresh and abs(sound_seconds(MediaFile.at(path)) - seconds) < _SAME_LENGTH_SECONDS:
                return path
    return None
