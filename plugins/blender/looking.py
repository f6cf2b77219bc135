"""The small frames and the sound that a job needs, and which of them the store still lacks.

Each is named after all that decides it, so one that is there never has to be made again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

from .clips import Clip, cut_frames, digest
from .edit import frame_step, small_percentage
from .jobs import Json
from .scenes import markers_in
from .stretches import Edit, Stretch, mix_key


@dataclass(frozen=True)
class Look:
    """Plain values only, so that the user is free to change the edit while they are used."""

    fields: Json
    """The part of the helper's job that describes the edit."""
    frames: dict[Path, int]
    """Each different picture, and a frame that shows it."""
    movies: list[Json]
    """For the helper: the missing frames that it can read from their files."""
    sound: Path | None

    def missing_frames(self) -> list[tuple[int, str]]:
        """In order."""
        return sorted(
            (frame, str(path)) for path, frame in self.frames.items() if not path.exists()
        )


def plan_look(edit: Edit, store: Path) -> Look:
    """Name what the server is to see and hear of an edit."""
    stamp = cache(_stamp)
    sent: list[Json] = []
    frames: dict[Path, int] = {}
    movies: dict[str, Json] = {}
    for stretch in edit.stretches:
        name = digest(stretch.key, [*map(stamp, stretch.clips)])
        movie = edit.plain_movie(stretch)
        for frame in _sent_frames(edit, stretch):
            path = store / f"{name}_{stretch.place(frame)}.jpg"
            sent.append({"seconds": edit.seconds(frame), "path": str(path)})
            if frames.setdefault(path, frame) == frame and movie and not path.exists():
                if name not in movies:
                    movies[name] = _movie_job(edit, movie, frame)
                movies[name]["frames"].append((stretch.place(frame), str(path)))
    sound = sound_file(store, edit.sounds, edit.span, edit.frame_rate) if edit.sounds else None
    cuts = cut_frames(edit.pictures, edit.span, edit.resolution)
    fields = {
        "timeline": {
            "duration_seconds": edit.seconds(edit.span.stop),
            "frame_rate": float(edit.frame_rate),
            "cut_seconds": [edit.seconds(frame) for frame in cuts],
        },
        "frames": sent,
        "sound": sound and str(sound),
        "markers": markers_in(edit),
    }
    return Look(fields, frames, list(movies.values()), sound)


def sound_file(store: Path, clips: Iterable[Clip], span: range, frame_rate: Fraction) -> Path:
    """Where the mix of some clips is kept."""
    clips = list(clips)
    return store / f"{digest(mix_key(clips, span, frame_rate), sorted(map(_stamp, clips)))}.wav"


def _stamp(clip: Clip) -> str:
    """What a key leaves out, since it differs between copies of a project that look the same."""
    files = [path for each in clip.family() for path in each.files]
    changed = [(str(path), path.exists() and path.stat().st_mtime_ns) for path in files]
    return digest(changed, [each.versions for each in clip.family()])


def _sent_frames(edit: Edit, stretch: Stretch) -> Iterator[int]:
    """They are counted from the footage, so that the same ones are sent after it is moved."""
    origin = edit.span.start if stretch.origin is None else stretch.origin
    step = frame_step(edit.frame_rate)
    return (f for f in stretch.span if (f - origin) % step == 0 or f == edit.span.start)


def _movie_job(edit: Edit, movie: Clip, frame: int) -> Json:
    share = small_percentage(*edit.resolution) / 100
    return {
        "path": str(movie.files[0]),
        "stream_size": movie.size,
        "size": [max(int(side * share + 1e-6), 1) for side in edit.resolution],
        "scale": [scale * share for scale in movie.scale(frame)],
        "frame_rate": float(edit.frame_rate),
        "strip_frames": movie.length,
        "trimmed": movie.settings["trims"],
        "frames": [],
    }
