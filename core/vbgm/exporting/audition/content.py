"""What the page says of a take. The scripts in ``web/`` read these fields."""

import re
import shlex
import sys
from typing import Any

from vbgm.cue.score import Cue
from vbgm.exporting.audition.sources import PageTake, Video
from vbgm.exporting.report import headline, summary

Json = dict[str, Any]


def described(entry: PageTake, video: Video | None) -> Json:
    """A take's name, summary, timeline and commands."""
    if not entry.cue:
        return {"name": entry.name, "headline": "Sound file", "summary": str(entry.path.absolute())}
    return {
        "name": entry.name,
        "headline": headline(entry.cue),
        "summary": summary(entry.cue).partition("\n")[2],
        "commands": _commands(entry, video),
        **_timeline(entry.cue),
    }


def shell_word(word: str) -> str:
    """One argument, as text to this system's shell."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w.:\\/-]+", word):
        return word
    # Double quotes suit both of Windows's shells, unless one of them would expand what is inside.
    if not re.search('[$`%!"\u201c-\u201e]', word):
        return f'"{word}"'
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _commands(entry: PageTake, video: Video | None) -> list[Json]:
    cue = shell_word(str(entry.path.absolute()))
    both = f"{cue} --video {shell_word(str(video.file.path.absolute()))}" if video else cue
    use = f"vbgm export {both} --formats {'video' if video else 'wav'}"
    return [
        {"title": "Put it on the picture" if video else "Export its audio", "line": use},
        {"title": "Get its stems", "line": f"vbgm export {cue} --formats stems"},
        {"title": "Compose it again", "line": f"vbgm revise {both}", "takesBars": True},
    ]


def _timeline(cue: Cue) -> Json:
    sheet, lead_in = cue.sheet, cue.sheet.tempo_map.lead_in_bars
    edges = [*sheet.tempo_map.bar_seconds[lead_in:-1], sheet.end_seconds]
    return {
        "firstBar": lead_in + 1,
        "barEdges": [round(seconds, 3) for seconds in edges],
        "scenes": [
            {
                "start": scene.start_seconds,
                "end": scene.end_seconds,
                "name": scene.name or ("silent" if scene.silent else f"{scene.mood} {scene.genre}"),
                "detail": f"{scene.key}: {', '.join(scene.instruments)}",
                "silent": scene.silent,
            }
            for scene in sheet.scenes
        ],
        "hits": [
            {"seconds": hit.seconds, "name": hit.label, "cut": hit.detected, "problem": hit.problem}
            for hit in sheet.hits
        ],
    }
