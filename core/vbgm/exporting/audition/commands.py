"""The commands that a page offers for a take, as each of this system's shells reads them."""

import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from vbgm.exporting.audition.sources import PageTake, Video, take_name
from vbgm.exporting.destination import has_format

Json = dict[str, Any]
_Quote = Callable[[str], str]
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:\\/-]+")


def commands_by_shell(entry: PageTake, video: Video | None) -> dict[str, list[Json]]:
    """Each shell's commands for a cue. `video` is the picture that the cue fits."""
    windows = {"Command Prompt": cmd_word, "PowerShell": powershell_word}
    shells = windows if sys.platform == "win32" else {"sh": shlex.quote}
    return {name: _commands(entry, video, quote) for name, quote in shells.items()}


def cmd_word(word: str) -> str:
    """One argument, as text to Windows's Command Prompt, which knows only double quotes."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # It expands %NAME% even inside quotes, and a caret works only outside them.
    pieces = word.split("%") if word.count("%") > 1 else [word]
    # The program would take a backslash before the closing quote for an escape.
    return "^%".join('"' + re.sub(r"\\+$", r"\g<0>\g<0>", piece) + '"' for piece in pieces)


def powershell_word(word: str) -> str:
    """One argument, as text to PowerShell. Where it can be, it is written as for `cmd_word`."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if not re.search("[$`\u201c-\u201e]", word):
        return f'"{word}"'
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _commands(entry: PageTake, video: Video | None, quote: _Quote) -> list[Json]:
    assert entry.cue

    def line(command: str, *words: object) -> str:
        arguments = (entry.path.absolute(), *words)
        return " ".join(["vbgm", command, *(quote(str(word)) for word in arguments)])

    if video:
        picture: tuple[object, ...] = ("--video", video.file.path.absolute())
        export = partial(line, "export", *picture, "--formats", "video")
        # A silent video has only the cue's own mix.
        own_sound = video.has_sound or not entry.cue.brief.replace_audio
        use = {"title": "Put it on the picture", "line": export(*_mix(entry, own_sound=own_sound))}
        if video.has_sound:
            use["mutedLine"] = export(*_mix(entry, own_sound=False))
    else:
        picture = ()
        use = {"title": "Export its audio", "line": line("export", "--formats", "wav")}
    # Given only its own picture, a revision would find nothing to compose.
    parts = ("--parts", ",".join(entry.cue.sheet.instruments)) if video else ()
    return [
        use,
        {"title": "Get its stems", "line": line("export", "--formats", "stems")},
        {
            "title": "Compose it again",
            "line": line("revise", *picture, *parts),
            "barsLine": line("revise", *picture, "--bars"),
        },
    ]


def _mix(entry: PageTake, *, own_sound: bool) -> list[object]:
    """The options that export this mix, under the take's own number.

    Beside the cue, a second scored video would become a copy of the take under the next number. So
    it goes in a folder.
    """
    assert entry.cue
    folder = entry.path.absolute().parent
    output: list[object] = ["-o", folder / ("with-sound" if own_sound else "music-only")]
    if own_sound == entry.cue.brief.replace_audio:
        return ["--no-replace-audio" if own_sound else "--replace-audio", *output]
    return output if has_format(folder, take_name(entry.path), "video") else []
