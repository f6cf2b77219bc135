"""Writing a take's timelines. That waits for the take's name, since they hold its stems' paths."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.exporting.timelines.fcpxml import scored_fcpxml
from vbgm.exporting.timelines.mlt import scored_mlt
from vbgm.exporting.timelines.music import music_for
from vbgm.exporting.timelines.otio import scored_otio
from vbgm.exporting.timelines.tracks import timeline_of_video
from vbgm.exporting.timelines.xmeml import scored_xmeml
from vbgm.job import Job
from vbgm.media.file import MediaFile
from vbgm.media.timelines.locations import is_relative, local_file
from vbgm.media.timelines.names import DUCKING_SUFFIX
from vbgm.media.timelines.timeline import Timeline

_WRITERS = {"otio": scored_otio, "xml": scored_xmeml, "fcpxml": scored_fcpxml, "mlt": scored_mlt}


@dataclass(frozen=True)
class TimelineFiles:
    """The timelines of one take."""

    job: Job
    formats: Collection[str]
    made: Mapping[str, Path]
    """What the engine gave, by suffix."""

    @property
    def files(self) -> dict[str, Path]:
        """All of the take's files, with those that `write` will write."""
        cue_file = self.made[CUE_SUFFIX]
        names = (f".scored.{ending}" for name in self.formats for ending in self._endings(name))
        coming = {suffix: cue_file.with_name(cue_file.name + suffix) for suffix in names}
        return {
            suffix: path for suffix, path in self.made.items() if suffix != DUCKING_SUFFIX
        } | coming

    def write(self, name: str, targets: Mapping[str, Path]) -> list[str]:
        """Write them for a take of this name. Returns lines for the summary."""
        lines = []
        for format_name in self.formats:
            timeline = self._timeline(format_name)
            own = (
                timeline.document
                if timeline.document and timeline.document.format == format_name
                else None
            )
            if timeline.document and not own:
                timeline = replace(timeline, markers_on_music=())
            if self.job.timeline and not own:
                kept = (
                    "the clips, their speeds and the markers, but no titles, effects or transitions"
                )
                lines.append(
                    f"The .{format_name} is not in your timeline's own format, so it has"
                    f" {kept if timeline.document else 'the render as its one clip'}"
                )
            music = music_for(timeline, self.made, targets, name)
            moved = (
                _moved(timeline, music.stems[0].path.parent, relink=format_name == "mlt")
                if own
                else {}
            )
            content = _WRITERS[format_name](timeline, own, music, moved)
            for ending in self._endings(format_name):
                self.files[f".scored.{ending}"].write_bytes(content)
        return lines

    def _endings(self, format_name: str) -> list[str]:
        """Kdenlive opens a project only by its own ending."""
        document = self.job.timeline and self.job.timeline.document
        kdenlive = format_name == "mlt" and document and document.path.suffix.lower() == ".kdenlive"
        return [format_name, "kdenlive"] if kdenlive else [format_name]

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
