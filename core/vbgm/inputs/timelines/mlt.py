"""MLT's XML: a project of Kdenlive or Shotcut. Its `out` points are the last frame that plays."""

import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from PIL import ImageColor

from vbgm.inputs.timelines.content import Content, Reading, Slot, product, steady
from vbgm.inputs.timelines.mlt_filters import filtered_slot
from vbgm.inputs.timelines.mlt_markers import guides_of, timeline_markers
from vbgm.media.timelines.locations import is_relative, local_file
from vbgm.media.timelines.mlt import (
    PRODUCERS,
    Project,
    file_of,
    joined_tracks,
    producers_in,
    properties_of,
    tracks_of_tractor,
)
from vbgm.media.timelines.names import is_stem
from vbgm.media.timelines.timeline import Clip, Corners, Timeline
from vbgm.support.files import parse_xml, read_bytes
from vbgm.support.limits import MAX_TIMELINE_BYTES
from vbgm.support.timecode import timecode_of

_FILES = ("", "avformat", "avformat-novalidate", "timewarp", "qimage", "pixbuf", "xml", "consumer")
_SOUND_FILE = re.compile(r"(?i).*\.(wav|mp3|flac|aac|m4a|aiff?|oga|opus|wma|ac3)")
_PROJECT_FILE = re.compile(r"(?i).*\.(mlt|kdenlive)")
_DISSOLVES = ("luma", "movit.luma_mix")
# Each project that is used as a clip costs as much to open as this many clips, and more if large.
_CLIPS_FOR_A_FILE, _BYTES_FOR_A_CLIP = 100, 1000


def read_mlt(root: Element, path: Path) -> list[Timeline]:
    """The sequence that plays."""
    project, reading, locations = Project(root), Reading(), set[str]()
    reader = _Reader(project, reading, path.absolute().parent, locations, top=True)
    content = reading.nested(path.resolve(), path.name, reader.played)
    content = replace(content, markers=[*content.markers, *timeline_markers(project)])
    settings, profile = properties_of(project.main), project.profile
    start = int(settings.get("kdenlive:sequenceproperties.timecodeOffset") or 0)
    width, height, wide, high = (
        int(profile.get(name, 0))
        for name in ("width", "height", "sample_aspect_num", "sample_aspect_den")
    )
    timeline = reading.timeline(
        settings.get("kdenlive:clipname") or path.stem,
        content,
        project.frame_rate,
        timecode_of(max(start, 0), project.frame_rate, drop=True),
        (round(width * wide / high) if wide and high else width, height),
    )
    return [replace(timeline, locations=frozenset(locations))]


class _Reader:
    def __init__(
        self, project: Project, reading: Reading, folder: Path, locations: set[str], *, top: bool
    ) -> None:
        self._project, self._reading, self._locations = project, reading, locations
        self._folder, self._frame = folder, float(1 / project.frame_rate)
        self._root = project.root.get("root") or ("" if top else str(folder))
        producers = producers_in(project.root)
        locations.update(each for one in producers for each in self._media(properties_of(one)))

    def played(self) -> Content:
        """What the file plays."""
        main = self._project.main
        content = self._service(main, seen=True)
        whole = self._part(main, content)
        # An out point may be that of the black under the tracks.
        return replace(whole, end_seconds=min(whole.end_seconds, content.end_seconds))

    def _service(self, service: Element, *, seen: bool) -> Content:
        """All of it, with its filters. Only what is `seen` has its effects named."""

        def read() -> Content:
            if service.tag in PRODUCERS:
                content = self._producer(properties_of(service), seen=seen)
            elif service.tag == "playlist":
                content = self._playlist(service, seen=seen)
            else:
                content = self._tractor(service, seen=seen)
            return self._filtered(service, content, seen=seen)

        name = service.findtext("property[@name='kdenlive:clipname']") or service.get("id")
        sequence = service.tag == "tractor" and "kdenlive:trackheight" not in properties_of(service)
        return self._reading.nested((service, seen), name, read, is_sequence=sequence)

    def _filtered(self, holder: Element, content: Content, *, seen: bool) -> Content:
        slot = filtered_slot(
            holder, self._project, self._reading, seen=seen and bool(content.pictures)
        )
        if not slot:
            return content
        return replace(self._reading.place(content, slot), end_seconds=content.end_seconds)

    def _part(self, holder: Element, inner: Content, seconds: float = 0.0) -> Content:
        """The part of a service that an entry or a track plays, starting at a time."""
        first = self._seconds(holder.get("in", "0"))
        out = holder.get("out", "-1")
        last = inner.end_seconds if out.startswith("-") else self._seconds(out) + self._frame
        if (
            not (first or seconds)
            and last >= inner.end_seconds - self._frame / 2
            and holder.tag != "entry"
        ):
            return inner
        slot = Slot(seconds, seconds + max(last - first, 0), steady(seconds, first))
        return self._reading.place(inner, slot)

    def _playlist(self, playlist: Element, *, seen: bool) -> Content:
        whole, seconds, used, has_stems = Content(), 0.0, 0.0, False
        for item in playlist:
            if item.tag == "blank":
                seconds += self._seconds(item.get("length", "0"))
            elif item.tag in ("entry", *PRODUCERS, "playlist", "tractor"):
                service = self._project.service_of(item)
                inner = self._service(service, seen=seen)
                if service is not item:
                    inner = self._filtered(item, inner, seen=seen)
                placed = self._part(item if item.get("out") else service, inner, seconds)
                seconds = placed.end_seconds
                if stem := is_stem(file_of(properties_of(service))):
                    self._reading.markers_on_music += placed.markers
                else:
                    whole.add(placed)
                used, has_stems = used if stem else seconds, has_stems or stem
        return replace(whole, end_seconds=used if has_stems else seconds)

    def _tractor(self, tractor: Element, *, seen: bool) -> Content:
        tracks = []
        for track in tracks_of_tractor(tractor):
            hidden = track.get("hide") or properties_of(track).get("hide", "")
            picture, sound = hidden not in ("video", "both"), hidden not in ("audio", "both")
            if self._project.is_background(track):
                tracks.append(Content())
                continue
            inner = self._service(self._project.service_of(track), seen=seen and picture)
            part = self._part(track, inner.only(picture=picture, sound=sound))
            tracks.append(part if picture or sound else replace(part, markers=[]))
        for transition in map(properties_of, tractor.iterfind("transition")):
            if seen and transition.get("disable") != "1":
                self._join(tracks, transition)
        whole = Content()
        for number, track_content in enumerate(t for t in tracks if t.end_seconds or t.markers):
            whole.add(track_content, number)
        return whole

    def _join(self, tracks: list[Content], transition: dict[str, str]) -> None:
        """Fade the upper track's clips in or out, for a transition between two tracks."""
        service = transition.get("mlt_service", "")
        lower, upper = joined_tracks(transition)
        if service == "mix" or not 0 <= lower < upper < len(tracks):
            return
        dissolves = service in _DISSOLVES or "kdenlive:mixcut" in transition
        plain = service in _DISSOLVES and not transition.get("resource")
        timed = "internal_added" not in transition and self._seconds(transition.get("out", "0"))
        if (timed or dissolves) and not plain:
            self._reading.cannot_show("transition", transition.get("kdenlive_id") or service)
        if not dissolves:
            return
        start = self._seconds(transition.get("in", "0"))
        end = self._seconds(transition["out"]) + self._frame if timed else tracks[upper].end_seconds
        leaves = transition.get("reverse") == "1"
        ramp: Corners = ((start, float(leaves)), (end, float(not leaves)))
        for number in (lower, upper):
            self._reading.count(len(tracks[number].pictures) / 100)
            clips = [
                _under(
                    clip, start, end, ramp * (number == upper), leaving=leaves == (number == upper)
                )
                if clip.start_seconds < end - self._frame / 2 > start
                and clip.end_seconds > start + self._frame / 2
                else clip
                for clip in tracks[number].pictures
            ]
            tracks[number] = replace(tracks[number], pictures=clips)

    def _producer(self, settings: dict[str, str], *, seen: bool) -> Content:
        service, media = settings.get("mlt_service", ""), self._media(settings)
        names = (settings.get(name) for name in ("kdenlive:clipname", "shotcut:caption"))
        name = next(filter(None, names), re.split(r"[/\\]", media[0])[-1] if media else "")
        out = self._seconds(settings.get("out", "-1")) + self._frame
        length = self._seconds(settings.get("length", "0")) or out
        guides = json.loads(settings.get("kdenlive:markers") or "[]")
        content = Content(
            markers=guides_of(guides, 1 / self._frame, self._project.category_colours)
        )
        picture = settings.get("set.test_image") != "1" and "-1" not in map(
            settings.get, ("video_index", "vstream")
        )
        sound = settings.get("set.test_audio") != "1" and "-1" not in map(
            settings.get, ("audio_index", "astream")
        )
        if not media:
            colour = (
                _colour(settings.get("resource", "")) if service in ("color", "colour") else None
            )
            if seen and picture and not colour and service not in ("tone", "blank"):
                self._reading.cannot_show("title or graphic", name or service)
            content.pictures = [Clip(name, colour=colour)] * (
                picture and service not in ("tone", "blank")
            )
        elif _PROJECT_FILE.fullmatch(media[0]) and (inner := self._project_file(media[0])):
            content.add(replace(inner, markers=[]).only(picture=picture, sound=sound))
        elif not is_stem(media[0]):
            index = settings.get("audio_index", "")
            heard = Clip(name, media, stream=int(index) if index.isdecimal() else None)
            content.pictures = [Clip(name, media)] * (
                picture and not _SOUND_FILE.fullmatch(media[0])
            )
            content.sounds = [heard] * (sound and service not in ("qimage", "pixbuf"))
        if not (picture or sound):
            content.markers = []
        if service == "timewarp":
            speed = float(
                (settings.get("warp_speed") or settings["resource"].partition(":")[0]).replace(
                    ",", "."
                )
            )
            # Kdenlive keeps a retimed clip's markers in the file's own time, as its frames are.
            content = self._reading.place(
                content, Slot(times=steady(length * (speed < 0), 0, speed))
            )
        return replace(content, end_seconds=length)

    def _project_file(self, location: str) -> Content | None:
        """Another project that is used as a clip, which is how Shotcut nests."""
        beside = re.split(r"[/\\]", location)[-1]
        if not (path := local_file(location, self._folder) or local_file(beside, self._folder)):
            return None

        def read() -> Content:
            self._reading.count(_CLIPS_FOR_A_FILE + path.stat().st_size / _BYTES_FOR_A_CLIP)
            project = Project(parse_xml(read_bytes(path, MAX_TIMELINE_BYTES)))
            return _Reader(project, self._reading, path.parent, self._locations, top=False).played()

        return self._reading.nested(path.resolve(), path.name, read)

    def _media(self, settings: dict[str, str]) -> tuple[str, ...]:
        """While a proxy is in use, the original is named apart."""
        if settings.get("mlt_service", "") not in _FILES or file_of(settings).startswith("<"):
            return ()
        proxied = settings.get("kdenlive:proxy", "-") not in ("", "-")
        original = settings.get("kdenlive:originalurl" if proxied else "shotcut:resource", "")
        paths = dict.fromkeys(filter(None, (original, file_of(settings))))
        return tuple(f"{self._root}/{p}" if self._root and is_relative(p) else p for p in paths)

    def _seconds(self, position: str) -> float:
        return self._project.frame(position) * self._frame


def _under(clip: Clip, start: float, end: float, ramp: Corners, *, leaving: bool) -> Clip:
    """A clip under a transition, in whose middle its edit point lies if it starts or ends there."""
    (head, tail), middle = clip.handle_seconds, (start + end) / 2
    if leaving and clip.end_seconds <= end + 1e-6:
        tail = max(clip.end_seconds - middle, 0.0)
    elif not leaving and clip.start_seconds >= start - 1e-6:
        head = max(middle - clip.start_seconds, 0.0)
    return clip._replace(handle_seconds=(head, tail), levels=product(clip.levels, ramp))


def _colour(text: str) -> tuple[int, int, int] | None:
    """None for one that is mostly clear, as under Shotcut's text."""
    if re.fullmatch(r"(?i)0x[\da-f]{8}", text):
        text = f"#{text[2:]}"
    elif re.fullmatch(r"(?i)#[\da-f]{8}", text):
        text = f"#{text[3:]}{text[1:3]}"
    elif not re.fullmatch(r"(?i)#[\da-f]{6}", text) and text not in ImageColor.colormap:
        text = "#00000000" if text == "0" else "black"
    red, green, blue, alpha = [*ImageColor.getrgb(text), 255][:4]
    return (red, green, blue) if alpha > 127 else None
