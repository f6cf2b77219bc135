"""Reading a scene's strips. Nothing here changes them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy

from .clips import PICTURES
from .edit import hull, overlap
from .takes import MIX, cue_of
from .versions import frames_of

# Custom properties on the strips that we add. Blender copies them when one is split or duplicated.
MUSIC_TAG, FAMILY_TAG = "vbgm", "vbgm_family"
# On a stem that vbgm has muted, because its part is not in the take that plays.
RESTING_TAG = "vbgm_resting"
ALL_FRAMES = range(-(2**21), 2**21)


def unmuted(stack: Any) -> list[Any]:
    """The strips directly in a sequence editor or meta strip that play, from the top."""
    playing = (s for s in stack.strips if not s.mute and not stack.channels[s.channel].mute)
    return sorted(playing, key=lambda strip: -strip.channel)


def playing_in(stack: Any, span: range) -> Iterator[Any]:
    """The strips that play in a span, with those inside meta strips."""
    for strip in unmuted(stack):
        if shared := overlap(frames_of(strip), span):
            yield strip
            if strip.type == "META":
                yield from playing_in(strip, shared)


def selected(editor: Any) -> list[Any]:
    """The selected strips that play, in the meta strip that the user has entered if any."""
    stack = editor.meta_stack[-1] if editor.meta_stack else editor
    return [strip for strip in unmuted(stack) if strip.select]


def span_of(strips: Iterable[Any]) -> range:
    """From the first frame of these strips to their last."""
    return hull(map(frames_of, strips))


def has_picture(editor: Any, span: range) -> bool:
    """Whether there is anything to see."""
    return any(strip.type in PICTURES for strip in playing_in(editor, span))


def file_of(block: Any) -> Path:
    """The file of a sound or a movie clip."""
    return absolute(block.filepath, block.library)


def is_music(strip: Any) -> bool:
    """Whether vbgm made it. A take that the user added by hand still has its cue beside it."""
    if strip.type != "SOUND" or not strip.sound:
        return False
    is_wav = strip.sound.filepath.endswith(MIX)
    return MUSIC_TAG in strip or (is_wav and cue_of_strip(strip).exists())


def music_in(editor: Any, span: range) -> list[Any]:
    """The strips of vbgm's music that play in a span."""
    return [strip for strip in playing_in(editor, span) if is_music(strip)]


def cue_of_strip(strip: Any) -> Path:
    """The cue that a music strip was rendered from."""
    return cue_of(file_of(strip.sound))


def files_of(strip: Any) -> tuple[Path, ...]:
    """The files of a strip's pictures."""
    if strip.type == "MOVIE":
        return (absolute(strip.filepath),)
    if strip.type == "IMAGE":
        folder = absolute(strip.directory)
        return tuple(folder / image.filename for image in strip.elements)
    return (file_of(strip.clip),) if strip.type == "MOVIECLIP" and strip.clip else ()


def files_needed(strip: Any, span: range) -> set[Path]:
    """The files that a strip reads to play in a span."""
    if strip.type == "IMAGE":
        shown = map(strip.strip_elem_from_frame, overlap(frames_of(strip), span))
        return {absolute(strip.directory) / image.filename for image in shown if image}
    if strip.type == "SOUND" and strip.sound and not strip.sound.packed_file:
        return {file_of(strip.sound)}
    return set(files_of(strip))


def stored_path(path: Path) -> str:
    """Relative, for a file beside the .blend, so that the project's folder can be moved."""
    beside = bpy.data.filepath and path.parent == Path(bpy.data.filepath).parent
    return f"//{path.name}" if beside else str(path)


def absolute(path: str, library: Any = None) -> Path:
    """A path as Blender stores it. It resolves ".." by name, not through symbolic links."""
    return Path(os.path.normpath(bpy.path.abspath(path, library=library)))
