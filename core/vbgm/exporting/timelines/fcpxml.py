"""FCPXML. Final Cut has no tracks, so each stem is a connected clip with a role of its own."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import Element

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.exporting.timelines.elements import add, element, free_ids, insert_before, xml_bytes
from vbgm.exporting.timelines.music import Keyframes, Mark, Music, mark_of
from vbgm.exporting.timelines.tracks import Piece, media_frames, media_start_seconds, tracks_of
from vbgm.media.timelines.fcpxml import CLIPS, is_music, projects_in, stem_ids, time_of
from vbgm.media.timelines.names import is_own_marker
from vbgm.media.timelines.timeline import Document, Source, Timeline
from vbgm.support.errors import InputError
from vbgm.support.files import parse_xml
from vbgm.support.timecode import standard_rate

# The oldest that has `media-rep`. Final Cut reads it from 10.4.9, and Resolve from 17.
_VERSION = (1, 9)
# In a clip, these must come after the clips that are connected to it.
_AFTER_CONNECTED = (
    *("marker", "chapter-marker", "rating", "keyword", "analysis-marker", "hidden-clip-marker"),
    *("audio-channel-source", "audio-role-source", "sync-source", "filter-video"),
    *("filter-video-mask", "filter-audio", "metadata", "reserved"),
)


def scored_fcpxml(
    timeline: Timeline, document: Document | None, music: Music, moved: Mapping[str, Path]
) -> bytes:
    """The document, or else a new one of the timeline, with the music in it."""
    root = parse_xml(document.content, comments=True) if document else _new_file(timeline)
    project = projects_in(root)[document.number if document else 0]
    (sequence, *_), rate = project.iterfind("sequence"), music.rate
    for holder in (*root.iter("asset"), *root.iter("media-rep")):
        if path := moved.get(holder.get("src", "")):
            holder.set("src", path.as_uri())
    if _remove_music(root, sequence):
        sequence.set("duration", _text(timeline.frames / rate))
    first, *_ = (each for each in sequence.iterfind("spine/*") if each.tag in (*CLIPS, "audition"))
    anchor = first[0] if first.tag == "audition" else first
    early = time_of(first, "offset") - time_of(sequence, "tcStart") if first.get("offset") else 0
    lowest = min([0, *(int(each.get("lane", 0)) for each in sequence.iter())])
    resources, start = _Resources(root), music.start_frame / rate
    for number, stem in enumerate(music.stems, 1):
        clip = element(
            "asset-clip",
            ref=resources.add(Source(stem.path, 0, channels=2), start, music.frames / rate),
            lane=lowest - number,
            offset=_text(resources.start_of(anchor) - early),
            name=stem.track_name,
            start=_text(start),
            duration=_text(music.frames / rate),
            audioRole=f"music.{stem.title}",
        )
        clip.extend(_volume(music.ducking, start, rate))
        # A marker needs a clip to sit on, and on this one it goes when the music is replaced.
        clip.extend(_marker(mark, start, rate) for mark in music.marks * (number == 1))
        insert_before(anchor, _AFTER_CONNECTED, clip)
    project.set("name", music.title)
    # With the same one, Final Cut would offer to replace the editor's own project.
    project.attrib.pop("uid", None)
    return xml_bytes(root, doctype=True, space="    ")


def _remove_music(root: Element, sequence: Element) -> bool:
    """False if there was none."""
    stems = stem_ids(root)
    found = [
        (parent, each) for parent in sequence.iter() for each in parent if is_music(each, stems)
    ]
    markers = [
        (p, m)
        for p in sequence.iter()
        for m in p.iterfind("marker")
        if is_own_marker(m.get("value"), m.get("note"))
    ]
    for parent, each in (*found, *markers):
        parent.remove(each)
    # The compound clips go first, since they use the assets.
    for tag in ("media", "asset"):
        unused = stems - {each.get("ref") for each in root.iter()}
        for resources in root.iterfind("resources"):
            resources[:] = [e for e in resources if e.tag != tag or e.get("id") not in unused]
    return bool(found)


class _Resources:
    def __init__(self, root: Element) -> None:
        if (holder := root.find("resources")) is None:
            raise InputError("the FCPXML has no resources, so Final Cut could not import it")
        self._holder, self._ids = holder, free_ids(root, "r")
        self._version = tuple(map(int, root.get("version", "1.9").split(".")))
        self._assets: dict[Path, str] = {}

    def start_of(self, clip: Element) -> Fraction:
        """The time at which a clip's own starts. That of a whole file need not be stated."""
        assets = (
            each for each in self._holder.iterfind("asset") if each.get("id") == clip.get("ref")
        )
        whole = clip.tag == "asset-clip" and not clip.get("start")
        return time_of(next(assets, clip) if whole else clip, "start")

    def add_format(self, size: tuple[int, int], rate: Fraction | None) -> str:
        """Its id. A still has no rate."""
        name, frame = (None, _text(1 / rate)) if rate else ("FFVideoFormatRateUndefined", None)
        form = add(self._holder, "format", id=next(self._ids), name=name, frameDuration=frame)
        form.attrib |= {"width": str(size[0]), "height": str(size[1])}
        return form.attrib["id"]

    def add(self, source: Source, start: Fraction, seconds: Fraction) -> str:
        """The id of a file's asset."""
        if source.path in self._assets:
            return self._assets[source.path]
        rate = standard_rate(source.frame_rate) if source.frame_rate else None
        form = source.size and self.add_format(source.size, rate)
        asset = add(self._holder, "asset", id=next(self._ids), name=source.path.stem, format=form)
        asset.attrib |= {"start": _text(start), "duration": _text(seconds)}
        if source.size:
            asset.set("hasVideo", "1")
        if source.channels:
            asset.attrib |= {"hasAudio": "1", "audioSources": "1", "audioRate": str(SAMPLE_RATE)}
            asset.set("audioChannels", str(source.channels))
        holder = (
            add(asset, "media-rep", kind="original-media") if self._version >= _VERSION else asset
        )
        holder.set("src", source.path.as_uri())
        return self._assets.setdefault(source.path, asset.attrib["id"])


def _new_file(timeline: Timeline) -> Element:
    """The lowest track is the storyline, and the others are connected to its first clip."""
    root, rate = element("fcpxml", version="{}.{}".format(*_VERSION)), timeline.frame_rate
    add(root, "resources")
    resources, zero = _Resources(root), timeline.start_frame / rate
    sequence = add(
        add(add(add(root, "library"), "event", name="vbgm"), "project", name=timeline.name),
        "sequence",
        format=resources.add_format(timeline.frame_size, rate),
        duration=_text(timeline.frames / rate),
        tcStart=_text(zero),
        tcFormat="DF" if ";" in (timeline.timecode or "") else "NDF",
        audioLayout="stereo",
        audioRate="48k",
    )
    (storyline, *above), sounds = (tracks or [[]] for tracks in tracks_of(timeline))
    spine, frame, spans = add(sequence, "spine"), 0, list[range]()
    for piece in (*storyline, None):
        if gap := range(frame, piece.frames.start if piece else timeline.frames):
            at, length = _text(zero + frame / rate), _text(len(gap) / rate)
            add(spine, "gap", name="Gap", offset=at, start=at, duration=length)
            spans.append(gap)
        if piece:
            spine.append(_clip(piece, resources, zero, rate, lane=0))
            spans.append(piece.frames)
            frame = piece.frames.stop
    lanes = [*enumerate(above, 1), *((-n, pieces) for n, pieces in enumerate(sounds, 1))]
    for lane, pieces in lanes:
        for piece in (each for each in pieces if lane > 0 or not each.linked):
            spine[0].append(_clip(piece, resources, time_of(spine[0], "start"), rate, lane=lane))
    for mark in (mark_of(each, rate) for each in timeline.markers):
        for clip, span in zip(spine, spans, strict=True):
            if mark.frame in span:
                clip.append(_marker(mark, time_of(clip, "start") - span.start / rate, rate))
    return root


def _clip(
    piece: Piece, resources: _Resources, zero: Fraction, rate: Fraction, lane: int
) -> Element:
    source, first = piece.source, media_start_seconds(piece.source)
    own_rate = standard_rate(source.frame_rate) if source.frame_rate else rate
    still, length = source.is_still, len(piece.frames) / rate
    whole = Fraction(0) if still else media_frames(source, own_rate) / own_rate
    start = first + piece.retimed_start(rate) / rate
    clip = element(
        "video" if still else "asset-clip",
        ref=resources.add(source, first, whole),
        lane=lane or None,
        offset=_text(zero + piece.frames.start / rate),
        name=piece.name,
        start=_text(start),
        duration=_text(length),
    )
    if source.size and source.channels and not piece.linked:
        clip.set("srcEnable", "audio" if lane < 0 else "video")
    if own_rate != rate:
        add(clip, "conform-rate", scaleEnabled=0)
    if piece.speed != 1:
        times = add(clip, "timeMap")
        # As Final Cut writes it, the map is that of the whole file.
        ends = (first, first + whole)[:: -1 if piece.speed < 0 else 1]
        retimed = whole / Fraction(abs(piece.speed) or 1).limit_denominator(1000)
        points = [*zip((first, first + retimed), ends, strict=True)]
        for at, value in points if piece.speed else [(start, start), (start + length, start)]:
            add(times, "timept", time=_text(at), value=_text(value), interp="linear")
    clip.extend(_volume(piece.gain, start, rate) if lane < 0 or piece.linked else ())
    return clip


def _volume(keyframes: Keyframes, start: Fraction, rate: Fraction) -> Iterator[Element]:
    if len(keyframes) == 1:
        yield element("adjust-volume", amount=f"{keyframes[0][1]:g}dB")
    elif keyframes:
        volume = element("adjust-volume")
        animation = add(add(volume, "param", name="amount"), "keyframeAnimation")
        for frame, db in keyframes:
            add(animation, "keyframe", time=_text(start + frame / rate), value=f"{db:g}dB")
        yield volume


def _marker(mark: Mark, zero: Fraction, rate: Fraction) -> Element:
    start, length = _text(zero + mark.frame / rate), _text((mark.frames or 1) / rate)
    return element("marker", start=start, duration=length, value=mark.name, note=mark.note or None)


def _text(seconds: Fraction) -> str:
    return f"{seconds}s"
