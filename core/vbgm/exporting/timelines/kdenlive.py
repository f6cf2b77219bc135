"""What Kdenlive keeps beside MLT's own: its bin, its groups and its guides."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from xml.etree.ElementTree import Element

from vbgm.cue.marker import COLOURS
from vbgm.exporting.timelines.elements import add, element
from vbgm.exporting.timelines.mlt_elements import add_properties, set_property, volume_filters
from vbgm.exporting.timelines.music import Mark, Music
from vbgm.media.timelines.locations import spellings
from vbgm.media.timelines.mlt import Project, file_of, properties_of, tracks_of_tractor
from vbgm.media.timelines.names import is_own_marker
from vbgm.media.timelines.otio import objects_in

OWN_MIX = {"kdenlive_id": "mix", "internal_added": 237, "accepts_blanks": 1}
"""Kdenlive takes a transition with these for its own, and does not show it as a composition."""

_SOUND_CLIP = 1
_AUDIO_TRACK = {"kdenlive:audio_track": 1}


def stem_track(
    project: Project, producer: Element, entry: Element, name: str, music: Music, ids: Iterator[str]
) -> list[Element]:
    """The services of a track, which is the last of them. The stem is also put in the bin."""
    assert project.bin is not None
    used = (each.text or "" for each in project.root.iterfind(".//property[@name='kdenlive:id']"))
    folders = (key.rpartition(".")[2] for key in properties_of(project.bin) if "folder." in key)
    number = {"kdenlive:id": 1 + max([1, *(int(n) for n in (*used, *folders) if n.isdecimal())])}
    add_properties(producer, number | {"kdenlive:folderid": -1, "kdenlive:clip_type": _SOUND_CLIP})
    # Without this, Kdenlive says that it had to repair the project.
    identity = uuid.uuid5(
        uuid.NAMESPACE_URL, ascii((file_of(properties_of(producer)), music.title))
    )
    add_properties(producer, {"kdenlive:control_uuid": f"{{{identity}}}"})
    listed = deepcopy(producer)
    listed.set("id", next(ids))
    project.root.insert(list(project.root).index(project.bin), listed)
    add(project.bin, "entry", **(entry.attrib | {"producer": listed.get("id")}))
    add_properties(entry, number)
    entry.extend(volume_filters(music.ducking, range(music.frames), ids, "kdenlive_id"))
    # A track has two playlists, so that one clip can be mixed into the next.
    playlists = [add_properties(element("playlist", id=next(ids)), _AUDIO_TRACK) for _ in range(2)]
    playlists[0].append(entry)
    track = element("tractor", id=next(ids), **{"in": 0, "out": music.frames - 1})
    add_properties(
        track, _AUDIO_TRACK | {"kdenlive:track_name": name, "kdenlive:timeline_active": 1}
    )
    height = project.root.findtext(".//property[@name='kdenlive:trackheight']")
    add_properties(track, {"kdenlive:trackheight": height} if height else {})
    for playlist in playlists:
        add(track, "track", hide="video", producer=playlist.get("id"))
    return [producer, *playlists, track]


def renumber(project: Project, numbers: Mapping[int, int]) -> None:
    """Follow tracks to their new places. Kdenlive's own numbers leave out the black track."""
    holder, prefix = project.sequence_settings
    settings, tracks = properties_of(holder), tracks_of_tractor(project.main)

    def moved(number: str) -> int:
        return numbers.get(int(number) + 1, 1) - 1 if int(number) >= 0 else int(number)

    for name in ("activeTrack", "audioTarget", "videoTarget"):
        if settings.get(prefix + name):
            set_property(holder, prefix + name, moved(settings[prefix + name]))
    for name in (each for each in ("tracks", "tracksCount") if prefix + each in settings):
        set_property(holder, prefix + name, len(tracks) - 1)
    if groups := json.loads(settings.get(prefix + "groups") or "[]"):
        for leaf in (each for each in objects_in(groups) if "data" in each):
            track, _, place = leaf["data"].partition(":")
            leaf["data"] = f"{moved(track)}:{place}"
            leaf["gone"] = int(track) >= 0 and int(track) + 1 not in numbers
        set_property(holder, prefix + "groups", json.dumps(_pruned(groups), indent=4))


def _pruned(groups: list[dict[str, object]]) -> list[dict[str, object]]:
    """Without the clips of tracks that have gone, and the groups that this leaves empty."""
    for group in groups:
        if isinstance(children := group.get("children"), list):
            group["children"] = _pruned(children)
    return [each for each in groups if not each.pop("gone", False) and each.get("children", True)]


def add_guides(project: Project, marks: Sequence[Mark]) -> None:
    """In place of those that vbgm added earlier. Each takes a category of its colour."""
    holder, prefix = project.sequence_settings
    guides = [each for each in project.guides() if not is_own_marker(each.get("comment"))]
    categories = {colour: number for number, colour in reversed(project.category_colours.items())}
    for mark in marks:
        category = categories.get(COLOURS.get(mark.colour, ""), min(project.category_colours))
        guide = {"comment": mark.name, "pos": mark.frame, "type": category}
        guides.append(guide | ({"duration": mark.frames} if mark.frames else {}))
    guides.sort(key=lambda guide: guide["pos"])
    set_property(holder, prefix + "guides", json.dumps(guides, indent=4, ensure_ascii=False))


def relink_subtitles(root: Element, copies: Mapping[str, Path]) -> None:
    """Point at the copies, given by the originals' names, so that no edit reaches an original."""

    def copy_of(location: str) -> str:
        return str(copies.get(spellings(location)[0].rpartition("/")[2], location))

    for setting in root.iter("property"):
        name, text = setting.get("name", ""), setting.text or ""
        if name == "av.filename":
            setting.text = copy_of(text)
        elif name.endswith(".subtitlesList") and text.strip():
            listed = [each | {"file": copy_of(each["file"])} for each in json.loads(text)]
            setting.text = json.dumps(listed, indent=4, ensure_ascii=False)
