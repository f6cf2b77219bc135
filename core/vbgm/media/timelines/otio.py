"""The shape of OpenTimelineIO's JSON. The fields used here are the same in every schema version."""

import json
from collections.abc import Iterator
from typing import Any

from vbgm.media.timelines.names import is_stem
from vbgm.support.files import text_of

Json = dict[str, Any]

RESOLVE, PREMIERE = "Resolve_OTIO", "PremierePro_OTIO"
"""The keys of what those programs keep in any object's metadata."""


def parse(content: bytes) -> Any:
    """The file's JSON."""
    return json.loads(text_of(content, "it"))


def schema_of(item: Json) -> str:
    """Such as ``Clip``."""
    name = str(item["OTIO_SCHEMA"]).partition(".")[0]
    return "Track" if name == "Sequence" else name


def timelines_in(item: Json) -> Iterator[Json]:
    """A timeline, or those of a collection."""
    if schema_of(item) == "Timeline":
        yield item
    for child in item.get("children") or ():
        yield from timelines_in(child)


def reference_of(clip: Json) -> Json:
    """The media that a clip plays."""
    active = (clip.get("media_references") or {}).get(clip.get("active_media_reference_key"))
    return clip.get("media_reference") or active or {}


def url_of(item: Json) -> str:
    """Empty for what is not a clip of a file."""
    return str(reference_of(item).get("target_url") or "")


def is_music(item: Json) -> bool:
    """Whether it is one of vbgm's stems, or a compound clip of nothing else."""
    if not (children := item.get("children")):
        return is_stem(url_of(item))
    played = [*_clips_in(children)]
    return bool(played) and all(is_stem(url_of(each)) for each in played)


def _clips_in(children: list[Json]) -> Iterator[Json]:
    for child in children:
        if schema_of(child) == "Clip":
            yield child
        yield from _clips_in(child.get("children") or [])


def has_stems(item: Json) -> bool:
    """Whether it is a track that holds any of vbgm's stems."""
    children = item.get("children") or ()
    return schema_of(item) == "Track" and any(map(is_music, children))


def is_padded(timeline: Json) -> bool:
    """Whether the gaps that end its tracks are there only to reach the end of vbgm's stems.

    Resolve fills each track to the length of the longest. Once the picture has been shortened,
    that is the old music.
    """
    tracks = timeline["tracks"]["children"]
    return bool(metadata_of(timeline, RESOLVE)) and any(map(has_stems, tracks))


def metadata_of(item: Json, program: str) -> Json:
    """What a program has noted about an object."""
    found: Json = (item.get("metadata") or {}).get(program) or {}
    return found


def note_of(marker: Json) -> str:
    """What a marker says beside its name."""
    return str(metadata_of(marker, RESOLVE).get("Note") or marker.get("comment") or "")


def objects_in(value: Any) -> Iterator[Json]:
    """Every object, at any depth."""
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), dict):
            yield each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each
