"""Writing the page, and the folder of media that it plays."""

import base64
import json
import os
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from itertools import count
from pathlib import Path
from string import Template
from urllib.parse import quote

from vbgm.audio.loudness import SILENT_LUFS
from vbgm.exporting.audition import sound, study
from vbgm.exporting.audition.commands import Json
from vbgm.exporting.audition.content import described
from vbgm.exporting.audition.proxy import browsers_play, write_proxy
from vbgm.exporting.audition.sources import PageTake, Video, take_name
from vbgm.exporting.audition.stamps import write_stamp
from vbgm.exporting.report import NOMINAL_FRAME_RATE
from vbgm.media.file import MediaFile
from vbgm.support.progress import Progress


def write_page(
    entries: Sequence[PageTake],
    video: Video | None,
    folder: Path,
    scratch: Path,
    progress: Progress,
    *,
    blind: bool,
) -> list[Path]:
    """Write ``audition.html`` in `folder`, or the next name that is free, and return what is new.

    Every entry has its audio, which is copied, so that a take that is later written over cannot
    play under the old one's label. `scratch` is a folder on the same disk.
    A blind page links to nothing but its own media, so that it can be handed out.
    """
    media = scratch / "media"
    media.mkdir()
    seconds = max(video.seconds if video and video.fits(e) else e.seconds for e in entries)
    if blind:
        content = _blind(entries, video, seconds, media)
    else:
        content = _open(entries, video, seconds, media, folder)
    content |= {
        "seconds": seconds,
        "frameRate": video.frame_rate if video else NOMINAL_FRAME_RATE,
        "video": video and _picture(video, entries, media, progress, copy=blind),
    }
    page, own_media = _claim(folder)

    def url(path: Path) -> str:
        return _url(own_media / path.name if path.parent == media else path, folder)

    try:
        # No text of the user's can end the script element that holds it.
        data = json.dumps(content, default=url).replace("<", "\\u003c")
        page.write_text(_html("blind" if blind else "takes", data), "utf-8")
        media.rename(own_media)
    except BaseException:
        page.unlink()
        raise
    return [page, own_media]


def _open(
    entries: Sequence[PageTake], video: Video | None, seconds: float, media: Path, folder: Path
) -> Json:
    def copied(audio: Path, name: str) -> Path:
        sound.write_copy(MediaFile.at(audio), media / name, seconds)
        return media / name

    takes = []
    for number, entry in enumerate(entries, 1):
        assert entry.audio is not None
        take = described(entry, video)
        take["audio"] = copied(entry.audio, f"take{number}.wav")
        take["outline"] = sound.measure(MediaFile.at(entry.audio), seconds).outline
        if entry.cue and entry.other_audio:
            mixes = [take["audio"], copied(entry.other_audio, f"take{number}-other-mix.wav")]
            take["audio"], take["mutedAudio"] = mixes[:: -1 if entry.cue.brief.replace_audio else 1]
        if entry.cue and entry.path.parent.samefile(folder):
            take["stamp"] = write_stamp(media, take_name(entry.path))
        takes.append(take)
    return {"title": video.file.path.name if video else entries[0].name, "takes": takes}


def _blind(entries: Sequence[PageTake], video: Video | None, seconds: float, media: Path) -> Json:
    """Listeners prefer whatever is louder, so all are turned down to the level of the quietest."""
    sources = [MediaFile.at(entry.audio) for entry in entries if entry.audio]
    levels = [sound.measure(source, seconds).lufs for source in sources]
    target = min((lufs for lufs in levels if lufs > SILENT_LUFS), default=SILENT_LUFS)
    paths = [media / f"{secrets.token_hex(6)}.wav" for _ in entries]
    takes = []
    for path, entry, source, lufs in sorted(zip(paths, entries, sources, levels, strict=True)):
        sound.write_copy(source, path, seconds, min(target - lufs, 0))
        cue = entry.cue
        facts = {
            "video": video.file.path.name if video else "",
            "take": entry.name,
            "model": Path(cue.brief.model).name if cue else "",
            "control": f"{cue.brief.control:g}" if cue else "",
        }
        # The saved file needs the names. This keeps them from a glance at the page's source.
        takes.append(
            {"audio": path, "sealed": base64.b64encode(json.dumps(facts).encode()).decode()}
        )
    return {
        "page": secrets.token_hex(8),
        "takes": takes,
        "questions": [asdict(question) for question in study.QUESTIONS],
        "highest": study.HIGHEST_RATING,
        "columns": study.COLUMNS,
    }


def _picture(
    video: Video, entries: Sequence[PageTake], media: Path, progress: Progress, *, copy: bool
) -> Json:
    path = video.file.path
    if not browsers_play(video.file):
        write_proxy(video.file, path := media / "picture.mp4", video.seconds, progress)
    elif copy:
        path = shutil.copyfile(path, media / f"picture{path.suffix}")
    replaced = {e.cue.brief.replace_audio for e in entries if e.cue and video.fits(e)} == {True}
    return {"source": path, "hasSound": video.has_sound, "muted": replaced}


def _claim(folder: Path) -> tuple[Path, Path]:
    """A page that has just been created, and a free name for the folder of its media."""
    numbers = count(1)
    while True:
        name = "audition" if (number := next(numbers)) == 1 else f"audition{number}"
        page, media = folder / f"{name}.html", folder / f"{name}.media"
        if not os.path.lexists(media) and not os.path.lexists(page):
            try:
                page.touch(exist_ok=False)
            except FileExistsError:
                continue
            return page, media


def _url(path: Path, folder: Path) -> str:
    """Relative, so that a project's folder can be moved; between Windows drives it cannot be."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    if path.drive != folder.drive:
        return path.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix()))


def _html(kind: str, data: str) -> str:
    def read(*names: str) -> str:
        return "\n".join((files(__package__) / "web" / name).read_text("utf-8") for name in names)

    scripts = ("sheets.js" if kind == "blind" else "commands.js", f"{kind}.js")
    return Template(read("page.html")).substitute(
        style=read("theme.css", "page.css", f"{kind}.css"),
        panel=read(f"{kind}.html"),
        data=data,
        script=read("dom.js", "player.js", "media.js", "controls.js", *scripts),
    )
