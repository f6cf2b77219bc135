"""MLT's XML, for Shotcut, Kdenlive and ``melt``."""

import os
from collections.abc import Iterator, Mapping, Sequence
from math import gcd
from pathlib import Path
from xml.etree.ElementTree import Element

from vbgm.cue.marker import COLOURS
from vbgm.exporting.timelines import kdenlive
from vbgm.exporting.timelines.elements import add, element, free_ids, insert_before, xml_bytes
from vbgm.exporting.timelines.mlt_elements import add_properties, set_property, volume_filters
from vbgm.exporting.timelines.music import RGB, Mark, Music, mark_of
from vbgm.exporting.timelines.tracks import Piece, black_tail, tracks_of
from vbgm.media.timelines.locations import is_relative
from vbgm.media.timelines.mlt import (
    PRODUCERS,
    Project,
    file_of,
    joined_tracks,
    producers_in,
    properties_of,
    tracks_of_tractor,
)
from vbgm.media.timelines.names import is_own_marker, is_stem
from vbgm.media.timelines.timeline import Document, Timeline
from vbgm.support.files import parse_xml

_PATHS = ("resource", "warp_resource", "kdenlive:originalurl", "kdenlive:proxy", "shotcut:resource")


def scored_mlt(
    timeline: Timeline, document: Document | None, music: Music, moved: Mapping[str, Path]
) -> bytes:
    """The document, or else a new one of the timeline, with the music in it."""
    root = parse_xml(document.content, comments=True) if document else _new_file(timeline)
    if document:
        _relink(root, document.path.parent, music.stems[0].path.parent, moved)
    _put_in_tractor(Project(root))
    project = Project(root)
    tractor, ids = project.main, free_ids(root, "vbgm")
    before = tracks_of_tractor(tractor)
    if _remove_stems(project):
        _set_length(project, timeline.frames)
    for stem in music.stems:
        producer = element("producer", id=next(ids), **{"in": 0, "out": music.frames - 1})
        add_properties(producer, {"length": music.frames, "eof": "pause", "resource": stem.path})
        add_properties(producer, {"mlt_service": "avformat", "audio_index": 0, "video_index": -1})
        entry = element("entry", producer=producer.get("id"), **{"in": 0, "out": music.frames - 1})
        if project.bin is None:
            services = _shotcut_track(producer, entry, stem.track_name, music, ids)
        else:
            services = kdenlive.stem_track(project, producer, entry, stem.track_name, music, ids)
        place = list(root).index(tractor)
        root[place:place] = services
        _add_track(project, services[-1])
    _renumber(project, before)
    _mix(project, [track for track in tracks_of_tractor(tractor) if track not in before], ids)
    if project.bin is None:
        _mark(project, music.marks)
    else:
        kdenlive.add_guides(project, music.marks)
        kdenlive.relink_subtitles(root, moved)
    return xml_bytes(root, doctype=False, space="  ")


def _relink(root: Element, old: Path, new: Path, moved: Mapping[str, Path]) -> None:
    """Keep every path true from the folder that the file is now in."""
    stated = root.get("root", "")
    if not (old / stated).is_dir() or not (stated or old.samefile(new)):
        root.set("root", str(old))
    elif stated and is_relative(stated):
        root.set("root", os.path.normpath(old / stated))
    for producer in producers_in(root):
        warped = properties_of(producer).get("mlt_service") == "timewarp"
        for setting in (
            each for each in producer.iterfind("property") if each.get("name") in _PATHS
        ):
            speed, colon, text = "", "", setting.text or ""
            if warped and setting.get("name") == "resource":
                speed, colon, text = text.partition(":")
            if path := moved.get(f"{stated}/{text}" if stated and is_relative(text) else text):
                setting.text = f"{speed}{colon}{path}"


def _put_in_tractor(project: Project) -> None:
    """Shotcut also saves a playlist, or one clip, with no tracks."""
    if (played := project.main).tag == "tractor":
        return
    ids = free_ids(project.root, "vbgm")
    track = played.attrib.setdefault("id", next(ids))
    if played.tag in PRODUCERS:
        playlist = add(project.root, "playlist", id=(track := next(ids)))
        add(
            playlist,
            "entry",
            producer=played.get("id"),
            **{e: played.get(e) for e in ("in", "out")},
        )
    add(add(project.root, "tractor", id=next(ids)), "track", producer=track)


def _remove_stems(project: Project) -> bool:
    """Also remove the tracks that held nothing else. False if there were no stems."""
    root, tractor, removed = project.root, project.main, False
    parents = {child: parent for parent in root.iter() for child in parent}
    stems = {each for each in producers_in(root) if is_stem(file_of(properties_of(each)))}
    for track in tracks_of_tractor(tractor):
        service = project.service_of(track)
        inner = [project.service_of(each) for each in tracks_of_tractor(service)]
        playlists = [service] if service.tag == "playlist" else inner
        entries = [(p, entry) for p in playlists for entry in p.iterfind("entry")]
        ours = [(p, entry) for p, entry in entries if project.service_of(entry) in stems]
        removed |= bool(ours)
        for playlist, entry in ours:
            frames = project.frame(entry.get("out", "0")) + 1 - project.frame(entry.get("in", "0"))
            playlist[list(playlist).index(entry)] = element("blank", length=frames)
            while len(playlist) and playlist[-1].tag == "blank":
                del playlist[-1]
        if ours and len(ours) == len(entries):
            for each in {track, service, *playlists}:
                parents[each].remove(each)
    listed = [] if project.bin is None else project.bin.findall("entry")
    used = {project.service_of(e) for e in root.iter("entry") if e not in listed}
    files = {file_of(properties_of(each)) for each in used & stems}
    unused = {each for each in stems if file_of(properties_of(each)) not in files}
    for each in (*(entry for entry in listed if project.service_of(entry) in unused), *unused):
        parents[each].remove(each)
    return removed


def _set_length(project: Project, frames: int) -> None:
    """Earlier stems may have made the project longer than its picture now is."""
    tracks = tracks_of_tractor(project.main)
    backgrounds = [project.service_of(each) for each in tracks if project.is_background(each)]
    outer = [each for each in project.root.iterfind("tractor") if project.plays_main(each)]
    holders = [project.main, *outer, *(e for t in outer for e in t.iterfind("track"))]
    for each in (*holders, *(entry for black in backgrounds for entry in black.iterfind("entry"))):
        if each.get("out") and project.frame(each.attrib["out"]) >= frames:
            each.set("out", str(frames - 1))


def _add_track(project: Project, service: Element) -> None:
    """Shotcut lists its audio tracks last. Kdenlive lists them first, from the bottom up."""
    tractor = project.main
    holder = next(tractor.iterfind("multitrack"), tractor)
    track = element(
        "track", producer=service.get("id"), hide="video" if project.bin is None else None
    )
    tracks = [each for each in tracks_of_tractor(tractor) if each in list(holder)]
    holder.insert(list(holder).index(tracks[-1 if project.bin is None else 0]) + 1, track)


def _renumber(project: Project, before: Sequence[Element]) -> None:
    """A transition names its tracks by their places, and goes with a track that has gone."""
    tractor = project.main
    places = {track: place for place, track in enumerate(tracks_of_tractor(tractor))}
    numbers = {old: places[track] for old, track in enumerate(before) if track in places}
    for transition in tractor.findall("transition"):
        lower, upper = joined_tracks(properties_of(transition))
        if upper < len(before) and upper not in numbers:
            tractor.remove(transition)
            continue
        for name, old in (("a_track", lower), ("b_track", upper)):
            if old < len(before) and numbers.get(old, 0) != old:
                set_property(transition, name, numbers.get(old, 0))
    if project.bin is not None:
        kdenlive.renumber(project, numbers)


def _mix(project: Project, added: Sequence[Element], ids: Iterator[str]) -> None:
    """MLT plays only the top track's sound, so the new ones are summed into that track."""
    tractor, tracks = project.main, tracks_of_tractor(project.main)
    transitions = map(properties_of, tractor.iterfind("transition"))
    mixed = {each.get("b_track") for each in transitions if each.get("mlt_service") == "mix"}
    heard = [
        number
        for number, track in enumerate(tracks[: tracks.index(added[0])])
        if str(number) not in mixed and track.get("hide") not in ("audio", "both")
    ]
    for track in added:
        settings = {"a_track": max(heard, default=0), "b_track": tracks.index(track)}
        mix = add_properties(element("transition", id=next(ids)), settings | _SUM)
        add_properties(mix, {} if project.bin is None else kdenlive.OWN_MIX)
        insert_before(tractor, ["filter"], mix)


_SUM: dict[str, object] = {"mlt_service": "mix", "always_active": 1, "sum": 1}


def _shotcut_track(
    producer: Element, entry: Element, name: str, music: Music, ids: Iterator[str]
) -> list[Element]:
    """Shotcut keeps a clip's filters on its producer."""
    producer.extend(volume_filters(music.ducking, range(music.frames), ids, "shotcut:filter"))
    playlist = element("playlist", id=next(ids))
    add_properties(playlist, {"shotcut:audio": 1, "shotcut:name": name}).append(entry)
    return [producer, playlist]


def _mark(project: Project, marks: Sequence[Mark]) -> None:
    """Shotcut's markers are numbered, and a range's end is its last frame."""
    tractor = project.main
    if (markers := tractor.find("properties[@name='shotcut:markers']")) is None:
        markers = element("properties", name="shotcut:markers")
        insert_before(tractor, ["track", "multitrack"], markers)
    markers[:] = [each for each in markers if not is_own_marker(properties_of(each).get("text"))]
    for mark in marks:
        start, end = (project.clock(mark.frame + n) for n in (0, max(mark.frames - 1, 0)))
        colour = "#" + bytes(RGB[COLOURS.get(mark.colour, "green")]).hex().upper()
        settings = {"text": mark.name or mark.note, "start": start, "end": end, "color": colour}
        add_properties(add(markers, "properties"), settings)
    for number, marker in enumerate(markers.iterfind("properties")):
        marker.set("name", str(number))


def _new_file(timeline: Timeline) -> Element:
    """A project as Shotcut saves one. A clip whose sound is in step plays that itself."""
    (width, height), rate = timeline.frame_size, timeline.frame_rate
    root, common = (
        element("mlt", LC_NUMERIC="C", version="7.0.0", title="Shotcut"),
        gcd(width, height),
    )
    profile = add(root, "profile", width=width, height=height, progressive=1, colorspace=709)
    for name, (count, unit) in {
        "sample_aspect": (1, 1),
        "display_aspect": (width // common, height // common),
        "frame_rate": rate.as_integer_ratio(),
    }.items():
        profile.attrib |= {f"{name}_num": str(count), f"{name}_den": str(unit)}
    whole, ids = {"in": 0, "out": timeline.frames - 1}, free_ids(root, "clip")
    black = add_properties(add(root, "producer", id="black", **whole), {"length": timeline.frames})
    add_properties(black, {"resource": 0, "mlt_service": "color", "set.test_audio": 0})
    add(add(root, "playlist", id="background"), "entry", producer="black", **whole)
    tractor = add_properties(element("tractor", id="timeline", **whole), {"shotcut": 1})
    add(tractor, "track", producer="background")
    pictures, sounds = tracks_of(timeline)
    pictures = pictures or [[]]
    apart = [kept for pieces in sounds if (kept := [each for each in pieces if not each.linked])]
    transitions = []
    for number, pieces in enumerate([*pictures, *apart], 1):
        seen = number <= len(pictures)
        name = f"V{number}" if seen else f"A{number - len(pictures)}"
        playlist = element("playlist", id=f"track{number}")
        add_properties(
            playlist, {f"shotcut:{'video' if seen else 'audio'}": 1, "shotcut:name": name}
        )
        frame = 0
        for piece in pieces:
            if gap := piece.frames.start - frame:
                add(playlist, "blank", length=gap)
            playlist.append(_entry(root, piece, timeline, ids, seen=seen))
            frame = piece.frames.stop
        if number == 1 and (tail := black_tail(timeline, *pictures, *sounds)):
            playlist.extend([element("blank", length=tail.start - frame)] * (tail.start > frame))
            playlist.append(_black_entry(root, len(tail), ids))
        root.append(playlist)
        add(tractor, "track", producer=playlist.get("id"), hide=None if seen else "video")
        transitions.append({"a_track": 0, "b_track": number} | _SUM)
        if seen:
            blend = {"mlt_service": "frei0r.cairoblend", "disable": int(number == 1)}
            transitions.append({"a_track": int(number > 1), "b_track": number, **blend})
    for settings in transitions:
        add_properties(add(tractor, "transition", id=next(ids)), settings)
    root.append(tractor)
    _mark(Project(root), [mark_of(each, rate) for each in timeline.markers])
    return root


def _black_entry(root: Element, frames: int, ids: Iterator[str]) -> Element:
    whole = {"in": 0, "out": frames - 1}
    producer = add(root, "producer", id=next(ids), **whole)
    add_properties(producer, {"length": frames, "resource": "#ff000000", "mlt_service": "color"})
    return element("entry", producer=producer.get("id"), **whole)


def _entry(
    root: Element, piece: Piece, timeline: Timeline, ids: Iterator[str], *, seen: bool
) -> Element:
    """With a change of speed, its in and out points are frames of the retimed clip."""
    source, start = piece.source, piece.retimed_start(timeline.frame_rate)
    frames, length = (
        range(start, start + len(piece.frames)),
        piece.retimed_frames(timeline.frame_rate),
    )
    producer = add(root, "producer", id=next(ids), **{"in": 0, "out": length - 1})
    settings: dict[str, object] = {"length": length, "eof": "pause", "resource": source.path}
    settings["mlt_service"] = "qimage" if source.is_still else "avformat"
    if piece.speed not in (0, 1):
        settings |= {"resource": f"{piece.speed:g}:{source.path}", "mlt_service": "timewarp"}
        settings |= {"warp_speed": f"{piece.speed:g}", "warp_resource": source.path}
    if seen and not piece.linked:
        settings["audio_index"] = -1
    add_properties(producer, settings | {"shotcut:caption": piece.name})
    if not piece.speed:
        add_properties(
            add(producer, "filter", id=next(ids)), {"mlt_service": "freeze", "frame": start}
        )
    if piece.linked or not seen:
        producer.extend(volume_filters(piece.gain, frames, ids, "shotcut:filter"))
    return element("entry", producer=producer.get("id"), **{"in": start, "out": frames[-1]})
