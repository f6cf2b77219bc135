"""Turning the cues that a server sends into pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vbgm.cue.analysis import Analysis
from vbgm.cue.files import CUE_SUFFIX, read_cue
from vbgm.exporting.notation.musicxml import write_musicxml
from vbgm.inputs.tunes.musescore import convert
from vbgm.job import Engine, Job, Picture, Take
from vbgm.support.progress import Progress

from .playback import set_playback

MUSICXML = "musicxml"
FORMATS = (MUSICXML, "mscz", "pdf")
WITHOUT_MUSESCORE = "or write the score without it with --formats musicxml"


@dataclass(frozen=True)
class Engraver:
    """An engine that adds notation to each of a server's takes, so that they arrive whole."""

    server: Engine
    title: str
    formats: tuple[str, ...]
    musescore: Path | None
    """MusicXML alone needs none."""

    def analyse(self, picture: Picture, progress: Progress, *, sight: bool = True) -> Analysis:
        """Find a picture's rhythm."""
        return self.server.analyse(picture, progress, sight=sight)

    def run(self, job: Job, folder: Path, progress: Progress) -> Iterator[Take]:
        """Do a job on the server, and engrave each cue that comes back."""
        for number, take in enumerate(self.server.run(job, folder, progress)):
            progress("Engraving", 0)
            score = folder / f"score{number}.{MUSICXML}"
            cue = read_cue(take.files[CUE_SUFFIX])
            write_musicxml(cue, score, title=self.title)
            pages = {f".{name}": score.with_suffix(f".{name}") for name in self.formats}
            for done, page in enumerate(pages.values(), 1):
                if self.musescore and page != score:
                    progress("Engraving", done / (len(pages) + 1))
                    convert(self.musescore, score, page, WITHOUT_MUSESCORE)
                    if page.suffix == ".mscz":
                        set_playback(page, cue)
            yield Take(take.files | pages, take.summary)
