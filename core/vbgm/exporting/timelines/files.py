"""Writing a take's timelines. That waits for the take's name, since they hold its stems' paths."""

import glob
import re
import shutil
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import fromstring

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.cue.levels import video_gain
from vbgm.exporting.timelines.fcpxml import scored_fcpxml
from vbgm.exporting.timelines.mlt import scored_mlt
from vbgm.exporting.timelines.music import Music, music_for
from vbgm.exporting.timelines.otio import scored_otio
from vbgm.exporting.timelines.tracks import timeline_of_video
from vbgm.exporting.timelines.xmeml import scored_xmeml
from vbgm.job import Job
from vbgm.media.file import MediaFile
from vbgm.media.timelines.damage import explained
from vbgm.media.timelines.locations import is_ordinary_file, is_relative, local_file, spellings
from vbgm.media.timelines.names import DUCKING_SUFFIX, SUBTITLES_PATTERN, is_stem
from vbgm.media.timelines.otio import objects_in, parse
from vbgm.media.timelines.timeline import Timeline

_WRITERS = {"otio": scored_otio, "xml": scored_xmeml, "fcpxml": scored_fcpxml, "mlt": scored_mlt}
_KDENLIVE_SUFFIX = ".scored.kdenlive"
_CONVERTED = (
    "the clips at full size, their speeds and the markers, but no titles, effects or transitions"
)


@dataclass(frozen=True)
class TimelineFiles:
    """The timelines of one take."""

    job: Job
    formats: Collection[str]
    made: Mapping[str, Path]
    """What the engine gave, by suffix."""

    @cached_property
    def files(self) -> dict[str, Path]:
        """All of the take's files, with those that `write` will write."""
        cue_file, suffixes = self.made[CUE_SUFFIX], [f".scored.{name}" for name in self.formats]
        suffixes += [_KDENLIVE_SUFFIX, *self._subtitles] * bool(self._kdenlive)
        kept = {suffix: path for suffix, path in self.made.items() if suffix != DUCKING_SUFFIX}
        return kept | {suffix: cue_file.with_name(cue_file.name + suffix) for suffix in suffixes}

    def write(self, name: str, targets: Mapping[str, Path]) -> list[str]:
        """Write them for a take of this name. Returns lines for the summary."""
        lines, folder = [], next(iter(targets.values())).parent
        for format_name in self.formats:
            timeline, moved = self._timeline(format_name), dict[str, Path]()
            document = timeline.document
            if document and document.format == format_name:
                moved = _moved(timeline, folder, relink=format_name == "mlt")
                moved |= {old.name: targets[s].absolute() for s, old in self._subtitles.items()}
            elif self.job.timeline:
                has = _CONVERTED if document else "the render as its one clip"
                lines.append(f"The .{format_name} is not your timeline's format, so it has {has}")
                timeline, document = replace(timeline, markers_on_music=()), None
            music = music_for(timeline, self.made, targets, name)
            with explained(document.path) if document else nullcontext():
                content = _WRITERS[format_name](timeline, document, music, moved)
            self.files[f".scored.{format_name}"].write_bytes(content)
            if document and (left := _earlier_stems(content, format_name, music)):
                lines.append(
                    f"The .{format_name} still has earlier stems, such as {left[0]}. If they are in"
                    " a nested sequence, mute or delete them there, or they play with the new music"
                )
        brief = self.job.brief or (self.job.cue and self.job.cue.brief)
        if self.job.timeline and brief and (brief.replace_audio or video_gain(brief.levels) != 1):
            lines.append(
                "Your timeline's own tracks are left as they are; set their level in your editor"
            )
        if self._kdenlive:
            # Kdenlive opens a project only by its own ending, and finds subtitles by its name.
            copies = {_KDENLIVE_SUFFIX: self.files[".scored.mlt"], **self._subtitles}
            for suffix, original in copies.items():
                shutil.copyfile(original, self.files[suffix])
        return lines

    @property
    def _kdenlive(self) -> Path | None:
        """The user's project, if it is Kdenlive's and is to be written back."""
        document = self.job.timeline and self.job.timeline.document
        if document and "mlt" in self.formats and document.path.suffix.lower() == ".kdenlive":
            return document.path
        return None

    @cached_property
    def _subtitles(self) -> dict[str, Path]:
        """The files of that project's subtitles, by the suffixes of their copies."""
        if not (project := self._kdenlive):
            return {}
        beside = project.parent.glob(f"{glob.escape(project.name)}*")
        endings = {path.name.removeprefix(project.name): path for path in beside}
        return {
            _KDENLIVE_SUFFIX + ending: path
            for ending, path in sorted(endings.items())
            if re.fullmatch(SUBTITLES_PATTERN, ending) and is_ordinary_file(path)
        }

    def _timeline(self, format_name: str) -> Timeline:
        """In another format, a timeline whose media are missing can be made only of its render."""
        timeline, video = self.job.timeline, self.job.picture
        if timeline and timeline.document:
            clips = (*timeline.pictures, *timeline.sounds)
            whole = all(clip.media in timeline.sources for clip in clips if clip.media)
            if whole or timeline.document.format == format_name:
                return timeline
        assert isinstance(video, MediaFile)
        return timeline_of_video(video, read_cue(self.made[CUE_SUFFIX]), timeline)


def _earlier_stems(content: bytes, format_name: str, music: Music) -> list[str]:
    """The names of those that a written timeline has, other than this music's."""
    if format_name == "otio":
        locations = [str(each.get("target_url")) for each in objects_in(parse(content))]
    else:
        root = fromstring(content)
        named = (*root.iter("pathurl"), *root.iterfind(".//property[@name='resource']"))
        locations = [(each.text or "").strip() for each in named]
        locations += [each.attrib["src"] for each in root.iterfind(".//*[@src]")]
    own = {spellings(str(stem.path))[0] for stem in music.stems}
    left = (spellings(each) for each in locations if is_stem(each))
    names = (paths[0].rpartition("/")[2] for paths in left if own.isdisjoint(paths))
    return ["".join(filter(str.isprintable, name))[-80:] for name in names]


def _moved(timeline: Timeline, folder: Path, *, relink: bool) -> dict[str, Path]:
    """The media whose locations would be untrue in a file in this folder.

    Editors find media that have moved, and ``melt`` does not, so only its files are `relink`ed.
    """
    assert timeline.document
    old = timeline.document.path.parent
    elsewhere = not old.samefile(folder)
    return {
        location: path
        for location, path in timeline.files.items()
        if (is_relative(location) and elsewhere) or (relink and not local_file(location, old))
    }
