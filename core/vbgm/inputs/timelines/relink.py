"""Finding a timeline's media: where it says that they are, or else beside it."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from vbgm.media.timelines.locations import is_ordinary_file, local_file, spellings
from vbgm.media.timelines.sources import source_at
from vbgm.media.timelines.timeline import Clip, Locations, Source, Timeline
from vbgm.support.errors import InputError
from vbgm.support.files import folded
from vbgm.support.timecode import stated_frame

# The search beside a timeline stops after this many names, nearest first.
MAX_SEARCHED_NAMES = 50_000
# The message about missing media names this many, and counts the rest.
MAX_NAMED = 20
# FFmpeg draws none of these, and they are titles or logos, so they are left out like those.
_GRAPHICS = (".svg", ".ai", ".eps", ".pdf", ".mogrt", ".aegraphic", ".prtl", ".kdenlivetitle")


def find_files(timeline: Timeline) -> tuple[dict[str, Path], int]:
    """The file for each location that has one, and how many of those were found by searching."""
    assert timeline.document
    folder = timeline.document.path.parent
    folder = folder.parent if folder.suffix.lower() == ".fcpxmld" else folder
    played = {each for clip in (*timeline.pictures, *timeline.sounds) for each in clip.media}
    found = {
        location: path
        for location in sorted(timeline.locations | played)
        if (path := local_file(location, timeline.document.path.parent))
    }
    if not played - found.keys():
        return found, 0
    moved = _found_beside(
        folder, sorted((timeline.locations | played) - found.keys()), found.values()
    )
    return found | moved, len(moved.keys() & played)


def with_sources(timeline: Timeline, files: dict[str, Path], *, needed: bool) -> Timeline:
    """The timeline with its media opened. If they are `needed`, all that play must be there."""
    opened: dict[Path, Source | None] = {}
    sources: dict[Locations, Source] = {}
    missing, unreadable, graphics = list[str](), list[str](), dict[Locations, str]()
    shown = {clip.media for clip in timeline.pictures if clip.media}
    for media in dict.fromkeys(c.media for c in (*timeline.pictures, *timeline.sounds) if c.media):
        name, paths = spellings(media[0])[0], [files[each] for each in media if each in files]
        if name.lower().endswith(_GRAPHICS):
            graphics[media] = f"graphic {name.rpartition('/')[2][:40]!r}"
            continue
        for path in paths:
            opened[path] = opened[path] if path in opened else source_at(path)
            source = opened[path]
            # A camera's raw file may have sound that can be decoded, and a picture that cannot.
            if source and not (media in shown and source.undecoded_picture):
                sources[media] = source
                break
        else:
            (unreadable if paths else missing).append(str(paths[0]) if paths else name)
    if needed and (missing or unreadable):
        raise InputError(_complaint(missing, unreadable))
    pictures = (c._replace(media=()) if c.media in graphics else c for c in timeline.pictures)
    return replace(
        timeline,
        pictures=tuple(_kept(pictures, sources, "size")),
        sounds=tuple(
            _kept((c for c in timeline.sounds if c.media not in graphics), sources, "channels")
        ),
        unshown=(*timeline.unshown, *graphics.values()),
        sources=sources,
        files=files,
    )


def _kept(clips: Iterator[Clip], sources: dict[Locations, Source], needs: str) -> Iterator[Clip]:
    """The clips, but for the sound of a silent file and the picture of a song."""
    for clip in clips:
        if not (source := sources.get(clip.media)):
            yield clip
        elif getattr(source, needs):
            yield _in_its_time(clip, source)


def _in_its_time(clip: Clip, source: Source) -> Clip:
    """A still has no time. Some timelines count a file's by its timecode, and do not say so."""
    if source.is_still:
        return clip._replace(offset_seconds=0.0, speed=0.0)
    first = clip.source_seconds((clip.start_seconds + clip.end_seconds) / 2)
    start = stated_frame(source.timecode, source.frame_rate) / (source.frame_rate or 1)
    if first > source.seconds and 0 <= first - start <= source.seconds:
        return clip._replace(offset_seconds=clip.offset_seconds - start)
    return clip


def _complaint(missing: list[str], unreadable: list[str]) -> str:
    def listed(names: list[str]) -> str:
        more = f", and {len(names) - MAX_NAMED} more" * (len(names) > MAX_NAMED)
        return (
            ", ".join("".join(filter(str.isprintable, n))[-200:] for n in names[:MAX_NAMED]) + more
        )

    causes = [f"these media are missing: {listed(missing)}"] * bool(missing)
    causes += [f"these cannot be decoded: {listed(unreadable)}"] * bool(unreadable)
    advice = "put them in the timeline's folder, or " * bool(missing)
    return f"{'; '.join(causes)}; {advice}give a render of the timeline with --video"


def _found_beside(folder: Path, locations: list[str], taken: Collection[Path]) -> dict[str, Path]:
    """For each, the file of its name whose folders are most like its own, if there is just one.

    A camera gives the same names on each card, so no file is taken for two that differ.
    """
    by_name: dict[str, list[Path]] = {}
    for path in islice(_names_under(folder), MAX_SEARCHED_NAMES):
        by_name.setdefault(folded(path.name), []).append(path)
    claims: dict[Path, list[tuple[int, tuple[str, ...], str]]] = {}
    for location in locations:
        for spelling in spellings(location):
            parts = tuple(folded(spelling).split("/")[::-1])
            ranked = sorted(
                (-_shared_parts(parts, path), len(path.parts), path)
                for path in by_name.get(parts[0], ())
                if path not in taken and is_ordinary_file(path)
            )
            if ranked and not (ranked[1:] and ranked[1][:2] == ranked[0][:2]):
                claims.setdefault(ranked[0][2], []).append((-ranked[0][0], parts, location))
                break
    found: dict[str, Path] = {}
    for path, claimants in claims.items():
        most = max(shared for shared, _, _ in claimants)
        best = [(parts, location) for shared, parts, location in claimants if shared == most]
        if len({parts for parts, _ in best}) == 1:
            found |= {location: path for _, location in best}
    return found


def _names_under(folder: Path) -> Iterator[Path]:
    waiting = deque([folder])
    while waiting:
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry.path))
                yield Path(entry.path)


def _shared_parts(parts: tuple[str, ...], path: Path) -> int:
    pairs = zip(parts, map(folded, path.parts[::-1]), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(parts))
