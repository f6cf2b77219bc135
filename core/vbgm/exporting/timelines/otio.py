"""OpenTimelineIO. It has no keyframes of its own, so the ducking is written as Resolve's."""

import json
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from vbgm.cue.marker import COLOURS
from vbgm.exporting.timelines.music import Keyframes, Mark, Music, Stem, mark_of
from vbgm.exporting.timelines.tracks import (
    Piece,
    black_tail,
    media_frames,
    media_start_seconds,
    tracks_of,
)
from vbgm.media.timelines.names import is_own_marker
from vbgm.media.timelines.otio import (
    RESOLVE,
    Json,
    has_stems,
    is_music,
    is_padded,
    note_of,
    objects_in,
    parse,
    reference_of,
    schema_of,
    timelines_in,
)
from vbgm.media.timelines.timeline import Document, Timeline

# Resolve makes a track mono unless it is told otherwise.
_STEREO_TRACK = {RESOLVE: {"Audio Type": "Stereo", "Locked": False, "SoloOn": False}}
_STEREO_CLIP = {
    RESOLVE: {"Channels": [{"Source Channel ID": n, "Source Track ID": 0} for n in (0, 1)]}
}


def scored_otio(
    timeline: Timeline, document: Document | None, music: Music, moved: Mapping[str, Path]
) -> bytes:
    """The document, or else a new one of the timeline, with the music in it."""
    root = parse(document.content) if document else _new_timeline(timeline)
    own = [*timelines_in(root)][document.number if document else 0]
    references = [each for each in objects_in(root) if each.get("target_url")]
    # Resolve writes plain paths, and other programs URLs.
    as_url = any(str(each["target_url"]).startswith("file:") for each in references)
    for reference in references:
        if path := moved.get(reference["target_url"]):
            reference["target_url"] = _location(path, as_url=as_url)
    stack, trim = own["tracks"], own["tracks"].get("source_range")
    for track in stack["children"] * is_padded(own):
        children = track.get("children") or []
        while children and schema_of(children[-1]) == "Gap" and not children[-1].get("markers"):
            children.pop()
    kept = [track for track in stack["children"] if _without_stems(track)]
    first = (
        round(trim["start_time"]["value"] / trim["start_time"]["rate"] * music.rate) if trim else 0
    )
    stack["children"] = kept + [_stem_track(s, music, first, as_url=as_url) for s in music.stems]
    for item in objects_in(stack):
        if isinstance(item.get("markers"), list) and "OTIO_SCHEMA" in item:
            item["markers"] = [
                m for m in item["markers"] if not is_own_marker(m.get("name"), note_of(m))
            ]
    marks = (mark._replace(frame=first + mark.frame) for mark in music.marks)
    stack["markers"] = [*(stack.get("markers") or ()), *(_marker(m, music.rate) for m in marks)]
    own["name"] = music.title
    return json.dumps(root, indent=4, ensure_ascii=False).encode(errors="backslashreplace")


def _without_stems(track: Json) -> bool:
    """Put gaps in place of a track's stems. False if it held nothing else."""
    if not has_stems(track):
        return True
    children = track["children"]
    # Kdenlive states each track's length, which was that of the stem.
    if track.get("source_range") and not track["source_range"]["start_time"]["value"]:
        track["source_range"] = None
    for place, child in enumerate(children):
        if is_music(child):
            children[place] = _item("Gap.1", "", child.get("source_range") or _whole(child))
    while children and schema_of(children[-1]) in ("Gap", "Transition"):
        children.pop()
    return bool(children or track.get("markers"))


def _whole(item: Json) -> Json:
    """The range of an item that states none, and so plays all that it has."""
    if whole := reference_of(item).get("available_range"):
        return dict(whole)
    timed = (each for each in item.get("children") or () if schema_of(each) != "Transition")
    lengths = [(each.get("source_range") or _whole(each))["duration"] for each in timed]
    seconds = [each["value"] / each["rate"] for each in lengths if each["rate"]]
    rate = Fraction(max((each["rate"] for each in lengths), default=0) or 1)
    total = sum(seconds) if schema_of(item) == "Track" else max(seconds, default=0)
    return _range(0, round(total * rate), rate)


def _stem_track(stem: Stem, music: Music, first_frame: int, *, as_url: bool) -> Json:
    whole = _range(music.start_frame, music.frames, music.rate)
    clip = _clip(stem.path.name, _location(stem.path, as_url=as_url), whole, whole)
    clip |= {"metadata": _STEREO_CLIP, "effects": _volume(music.ducking)}
    lead = [_item("Gap.1", "", _range(0, first_frame, music.rate))] * (first_frame > 0)
    return _track(stem.track_name, "Audio", [*lead, clip])


def _new_timeline(timeline: Timeline) -> Json:
    rate, tracks = timeline.frame_rate, list[Json]()
    pictures, sounds = tracks_of(timeline)
    tail = black_tail(timeline, *pictures, *sounds)
    for kind, listed in (("Video", pictures or [[]]), ("Audio", sounds)):
        for number, pieces in enumerate(listed, 1):
            children, frame = [], 0
            for piece in pieces:
                if gap := piece.frames.start - frame:
                    children.append(_item("Gap.1", "", _range(0, gap, rate)))
                children.append(_piece(piece, rate, heard=kind == "Audio"))
                frame = piece.frames.stop
            if tail and not tracks:
                gap = tail.start - frame
                children += [_item("Gap.1", "", _range(0, gap, rate))] * bool(gap)
                children.append(_black(_range(0, len(tail), rate)))
            tracks.append(_track(f"{kind} {number}", kind, children))
    markers = [_marker(mark_of(each, rate), rate) for each in timeline.markers]
    return {
        "OTIO_SCHEMA": "Timeline.1",
        "metadata": {RESOLVE: {"Resolve OTIO Meta Version": "1.0"}},
        "name": timeline.name,
        "global_start_time": _time(timeline.start_frame, rate),
        "tracks": _item("Stack.1", "", None) | {"markers": markers, "children": tracks},
    }


def _piece(piece: Piece, rate: Fraction, *, heard: bool) -> Json:
    start = round(media_start_seconds(piece.source) * rate)
    used = _range(start + round(piece.source_seconds * rate), len(piece.frames), rate)
    whole = _range(start, media_frames(piece.source, rate), rate)
    clip = _clip(piece.name, str(piece.source.path), used, whole)
    if piece.speed != 1:
        schema = "LinearTimeWarp" if piece.speed else "FreezeFrame"
        clip["effects"].append(_effect(f"{schema}.1", schema, {}) | {"time_scalar": piece.speed})
    if heard:
        clip["effects"] += _volume(piece.gain)
        clip["metadata"] = _STEREO_CLIP if piece.source.channels > 1 else {}
    return clip


def _black(used: Json) -> Json:
    name = "Solid Color"
    reference: Json = {"OTIO_SCHEMA": "GeneratorReference.1", "name": name, "parameters": {}}
    reference |= {"metadata": {RESOLVE: {"Generator Type": name}}, "generator_kind": name}
    return _clip(name, "", used, used) | {"media_references": {"DEFAULT_MEDIA": reference}}


def _volume(keyframes: Keyframes) -> list[Json]:
    if not keyframes:
        return []
    moves = keyframes * (len(keyframes) > 1)
    setting = {
        "Parameter ID": "volume",
        "Variant Type": "Double",
        "Parameter Value": keyframes[0][1],
        "Default Parameter Value": 0.0,
        "minValue": -100.0,
        "maxValue": 30.0,
        "Key Frames": {str(frame): {"Value": db, "Variant Type": "Double"} for frame, db in moves},
    }
    effect = {"Effect Name": "Fairlight Clip Volume and Fades", "Name": "Volume", "Type": 62}
    effect |= {"Enabled": True, "Display Type": 1, "Parameters": [setting]}
    return [_effect("Effect.1", "Resolve Effect", {RESOLVE: effect})]


def _effect(schema: str, name: str, metadata: Json) -> Json:
    return {"OTIO_SCHEMA": schema, "metadata": metadata, "name": "", "effect_name": name}


def _track(name: str, kind: str, children: list[Json]) -> Json:
    metadata = _STEREO_TRACK if kind == "Audio" else {}
    return _item("Track.1", name, None) | {"metadata": metadata, "children": children, "kind": kind}


def _clip(name: str, location: str, used: Json, whole: Json) -> Json:
    reference: Json = {"OTIO_SCHEMA": "ExternalReference.1", "metadata": {}, "name": name}
    reference |= {"available_range": whole, "available_image_bounds": None, "target_url": location}
    return _item("Clip.2", name, used) | {
        "media_references": {"DEFAULT_MEDIA": reference},
        "active_media_reference_key": "DEFAULT_MEDIA",
    }


def _item(schema: str, name: str, used: Json | None) -> Json:
    item: Json = {"OTIO_SCHEMA": schema, "metadata": {}, "name": name, "source_range": used}
    return item | {"effects": [], "markers": [], "enabled": True}


def _marker(mark: Mark, rate: Fraction) -> Json:
    return {
        "OTIO_SCHEMA": "Marker.2",
        "metadata": {},
        "name": mark.name,
        "color": COLOURS.get(mark.colour, "blue").replace("grey", "white").upper(),
        "marked_range": _range(mark.frame, mark.frames or 1, rate),
        "comment": mark.note or mark.name,
    }


def _range(first: int, frames: int, rate: Fraction) -> Json:
    times = {"duration": _time(frames, rate), "start_time": _time(first, rate)}
    return {"OTIO_SCHEMA": "TimeRange.1", **times}


def _time(frame: int, rate: Fraction) -> Json:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": float(rate), "value": float(frame)}


def _location(path: Path, *, as_url: bool) -> str:
    return path.as_uri() if as_url else str(path)
