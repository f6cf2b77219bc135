"""Final Cut 7's XML, for Premiere and Resolve."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import Element

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.cue.marker import COLOURS
from vbgm.exporting.timelines.elements import add, add_texts, child_of, element, free_ids, xml_bytes
from vbgm.exporting.timelines.music import RGB, Keyframes, Mark, Music, mark_of
from vbgm.exporting.timelines.tracks import Piece, black_tail, media_frames, tracks_of
from vbgm.media.timelines.names import is_own_marker
from vbgm.media.timelines.timeline import Document, Source, Timeline
from vbgm.media.timelines.xmeml import definitions, is_music, sequences_in
from vbgm.support.files import parse_xml
from vbgm.support.timecode import standard_rate, stated_frame, timecode_of


def scored_xmeml(
    timeline: Timeline, document: Document | None, music: Music, moved: Mapping[str, Path]
) -> bytes:
    """The document, or else a new one of the timeline, with the music in it."""
    root = parse_xml(document.content, comments=True) if document else _new_file(timeline)
    sequence = sequences_in(root)[document.number if document else 0]
    for url in root.iter("pathurl"):
        if path := moved.get((url.text or "").strip()):
            url.text = _url(path)
    audio = child_of(child_of(sequence, "media"), "audio")
    if _remove_stems(root, audio):
        _renumber_links(sequence, audio)
        child_of(sequence, "duration").text = str(timeline.frames)
    # Premiere takes a stereo clip as two tracks, and Resolve would make those two mono clips.
    exploded = not document or any(
        each.get("explodedTracks") or each.tag == "pproTicksIn" for each in sequence.iter()
    )
    writer = _Writer(root, music.rate, exploded=exploded)
    for stem in music.stems:
        seconds = float(music.frames / music.rate)
        source = Source(stem.path, seconds, timecode=timeline.timecode, channels=2)
        piece = Piece(stem.path.name, source, range(music.frames), 0.0, 1.0, music.ducking)
        writer.add_sound_track(audio, [piece], stem.track_name)
    for marker in sequence.findall("marker"):
        if is_own_marker(marker.findtext("name"), marker.findtext("comment")):
            sequence.remove(marker)
    sequence.extend(map(_marker, music.marks))
    child_of(sequence, "name").text = music.title
    # With the same one, Final Cut would put this sequence in place of the editor's own.
    for identity in sequence.iterfind("uuid"):
        identity.text = str(uuid.uuid5(uuid.NAMESPACE_OID, ascii((identity.text, music.title))))
    return xml_bytes(root, doctype=True, space="\t")


def _remove_stems(root: Element, audio: Element) -> bool:
    """Also remove the tracks that held nothing else. False if there were none."""
    defined, removed = definitions(root), False
    for track in audio.findall("track"):
        clips = track.findall("clipitem")
        stems = [clip for clip in clips if is_music(clip, defined)]
        for clip in stems:
            track.remove(clip)
        if stems and len(stems) == len(clips):
            audio.remove(track)
        removed |= bool(stems)
    # What is still used elsewhere may have been described in a clip that has gone.
    left = set(definitions(root))
    for part in (each for tag in ("sequence", "file") for each in root.iter(tag)):
        if (key := (part.tag, part.get("id"))) in defined and key not in left:
            part[:] = part[:] or defined[key][:]
            left.add(key)
    return removed


def _renumber_links(sequence: Element, audio: Element) -> None:
    """A link names its clip by id, and also by its place."""
    places = {
        clip.get("id"): (track_number, clip_number)
        for track_number, track in enumerate(audio.iterfind("track"), 1)
        for clip_number, clip in enumerate(track.iterfind("clipitem"), 1)
    }
    for link in sequence.iterfind("media/*/track/clipitem/link"):
        place = places.get(link.findtext("linkclipref", ""), ())
        for tag, number in zip(("trackindex", "clipindex"), place, strict=False):
            for index in link.iterfind(tag):
                index.text = str(number)


def _new_file(timeline: Timeline) -> Element:
    root, rate = element("xmeml", version=4), timeline.frame_rate
    sequence = add(root, "sequence", id="sequence-1", explodedTracks="true")
    _add_rate(add_texts(sequence, name=timeline.name, duration=timeline.frames), rate)
    _add_timecode(sequence, timeline.timecode, rate)
    video, audio = (add(child_of(sequence, "media"), kind) for kind in ("video", "audio"))
    _add_picture_traits(add(video, "format"), timeline.frame_size, rate)
    _add_sound_traits(add(add_texts(audio, numOutputChannels=2), "format"))
    writer, (pictures, sounds) = _Writer(root, rate, exploded=True), tracks_of(timeline)
    for number, pieces in enumerate(pictures or [[]]):
        track = add(video, "track")
        for piece in pieces:
            writer.add_clip(track, piece, "video")
        if not number and (tail := black_tail(timeline, *pictures, *sounds)):
            _add_slug(track, tail, rate)
        add_texts(track, enabled=True, locked=False)
    for number, pieces in enumerate(sounds, 1):
        writer.add_sound_track(audio, pieces, f"Audio {number}")
    sequence.extend(_marker(mark_of(each, rate)) for each in timeline.markers)
    return root


def _add_slug(track: Element, frames: range, rate: Fraction) -> None:
    slug = add_texts(add(track, "generatoritem", id="slug-1"), name="Slug", enabled=True)
    _add_rate(add_texts(slug, duration=len(frames)), rate)
    add_texts(slug, start=frames.start, end=frames.stop, **{"in": 0, "out": len(frames)})
    effect = add_texts(add(slug, "effect"), name="Slug", effectid="slug", effectcategory="Matte")
    add_texts(effect, effecttype="generator", mediatype="video")


class _Writer:
    def __init__(self, root: Element, rate: Fraction, *, exploded: bool) -> None:
        self._rate, self._exploded = rate, exploded
        self._clip_ids, self._file_ids = free_ids(root, "clipitem-"), free_ids(root, "file-")
        self._files: dict[Path, str] = {}

    def add_sound_track(self, audio: Element, pieces: Sequence[Piece], name: str) -> None:
        """A stereo track."""
        sides = range(1 + self._exploded)
        first_number = len(audio.findall("track")) + 1
        tracks = [add_texts(add(audio, "track"), name=name) for _ in sides]
        for number, piece in enumerate(pieces, 1):
            clips = [self.add_clip(track, piece, "audio") for track in tracks]
            for side, clip in enumerate(clips):
                channel = min(side + 1, piece.source.channels)
                add_texts(add(clip, "sourcetrack"), mediatype="audio", trackindex=channel)
                clip.extend(_levels(piece.gain))
                for place, other in enumerate(clips * self._exploded, first_number):
                    link = add_texts(add(clip, "link"), linkclipref=other.get("id"))
                    add_texts(
                        link, mediatype="audio", trackindex=place, clipindex=number, groupindex=1
                    )
                if self._exploded:
                    clip.set(
                        "premiereChannelType", "stereo" if piece.source.channels > 1 else "mono"
                    )
        for side, track in enumerate(tracks):
            add_texts(track, enabled=True, locked=False)
            if self._exploded:
                add_texts(track, outputchannelindex=side + 1)
                track.attrib |= {"currentExplodedTrackIndex": str(side), "MZ.TrackName": name}
                track.attrib |= {"totalExplodedTrackCount": "2", "premiereTrackType": "Stereo"}

    def add_clip(self, track: Element, piece: Piece, kind: str) -> Element:
        """With a change of speed, its in and out points are frames of the retimed clip."""
        start, first = piece.retimed_start(self._rate), piece.source_seconds * self._rate
        clip = add(track, "clipitem", id=next(self._clip_ids))
        add_texts(clip, name=piece.name, enabled=True, duration=piece.retimed_frames(self._rate))
        _add_rate(clip, self._rate)
        add_texts(clip, start=piece.frames.start, end=piece.frames.stop)
        add_texts(clip, **{"in": start, "out": start + len(piece.frames)})
        self._add_file(clip, piece.source)
        if piece.speed != 1:
            effect = _effect(add(clip, "filter"), "Time Remap", "timeremap", "motion", kind)
            _setting(effect, "variablespeed", value=0)
            _setting(effect, "speed", value=f"{100 * abs(piece.speed):g}")
            _setting(effect, "reverse", value=piece.speed < 0)
            graph = _setting(effect, "graphdict")
            for frames, flag in ((0, "speedkfin"), (len(piece.frames), "speedkfout")):
                own = round(first + frames * piece.speed)
                add_texts(add(graph, "keyframe"), when=start + frames, value=own, **{flag: True})
        return clip

    def _add_file(self, clip: Element, source: Source) -> None:
        if source.path in self._files:
            add(clip, "file", id=self._files[source.path])
            return
        self._files[source.path] = next(self._file_ids)
        rate = standard_rate(source.frame_rate) if source.frame_rate else self._rate
        file = add(clip, "file", id=self._files[source.path])
        _add_rate(add_texts(file, name=source.path.name, pathurl=_url(source.path)), rate)
        _add_timecode(add_texts(file, duration=media_frames(source, rate)), source.timecode, rate)
        media = add(file, "media")
        if source.size:
            _add_picture_traits(add(media, "video"), source.size, rate)
        if source.channels:
            _add_sound_traits(audio := add(media, "audio"))
            add_texts(audio, channelcount=source.channels)


def _levels(keyframes: Keyframes) -> Iterator[Element]:
    if keyframes:
        holder = element("filter")
        effect = _effect(holder, "Audio Levels", "audiolevels", "audiolevels", "audio")
        factors = [(frame, f"{10 ** (db / 20):.6f}") for frame, db in keyframes]
        level = _setting(effect, "level", valuemin=0, valuemax=3.98109, value=factors[0][1])
        for frame, factor in factors * (len(factors) > 1):
            add_texts(add(level, "keyframe"), when=frame, value=factor)
        yield holder


def _effect(holder: Element, name: str, key: str, category: str, kind: str) -> Element:
    effect = add_texts(add(holder, "effect"), name=name, effectid=key)
    return add_texts(effect, effectcategory=category, effecttype=category, mediatype=kind)


def _setting(effect: Element, name: str, **values: object) -> Element:
    return add_texts(add(effect, "parameter"), parameterid=name, name=name.capitalize(), **values)


def _marker(mark: Mark) -> Element:
    marker = add_texts(element("marker"), comment=mark.note, name=mark.name)
    add_texts(marker, **{"in": mark.frame, "out": mark.frame + mark.frames if mark.frames else -1})
    if rgb := RGB.get(COLOURS.get(mark.colour, "")):
        add_texts(marker, pproColor=int.from_bytes(bytes([*rgb, 255]), "little"))
    return marker


def _add_rate(parent: Element, rate: Fraction) -> None:
    add_texts(add(parent, "rate"), timebase=round(rate), ntsc=rate.denominator > 1)


def _add_timecode(parent: Element, stated: str | None, rate: Fraction) -> None:
    frame = stated_frame(stated, rate)
    text = timecode_of(frame, rate, drop=";" in (stated or ""))
    _add_rate(timecode := add(parent, "timecode"), rate)
    add_texts(timecode, string=text, frame=frame, displayformat="DF" if ";" in text else "NDF")


def _add_picture_traits(parent: Element, size: tuple[int, int], rate: Fraction) -> None:
    _add_rate(traits := add(parent, "samplecharacteristics"), rate)
    add_texts(traits, width=size[0], height=size[1], anamorphic=False)
    add_texts(traits, pixelaspectratio="square", fielddominance="none")


def _add_sound_traits(parent: Element) -> None:
    add_texts(add(parent, "samplecharacteristics"), depth=24, samplerate=SAMPLE_RATE)


def _url(path: Path) -> str:
    """As Premiere writes one: ``file://localhost/D%3a/media/x.wav``."""
    url = path.as_uri()
    if not url.startswith("file:///"):
        return url
    return "file://localhost" + url.removeprefix("file://").replace(":", "%3a")
