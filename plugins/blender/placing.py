"""Putting a take in the edit. These are the only changes that are made to the user's strips."""

from pathlib import Path
from typing import Any

import bpy

from . import strips
from .edit import overlap
from .errors import ScoringError
from .takes import MIX, cue_of, part_of, suffix_of
from .versions import frames_of, trim


def free_channels(editor: Any, span: range, count: int) -> list[int]:
    """The lowest channels that are empty in a span, and neither muted nor locked."""
    taken = {strip.channel for strip in editor.strips if overlap(frames_of(strip), span)}
    free = [
        number
        for number, channel in enumerate(editor.channels)
        if number and number not in taken and not channel.mute and not channel.lock
    ]
    if len(free) < count:
        raise ScoringError(f"The music needs {count} free channel(s); clear some and try again")
    return free[:count]


def add_take(editor: Any, files: dict[str, str], span: range) -> bool:
    """Add the stems if there are any, else the mix. Returns whether earlier music was muted."""
    earlier = [strip for strip in strips.playing_in(editor, span) if strips.is_music(strip)]
    stems = [path for suffix, path in files.items() if part_of(suffix)]
    _add_strips(editor, stems or [files[MIX]], span.start, span)
    for strip in earlier:
        strip.mute = True
    return bool(earlier)


def swap_take(editor: Any, cue: Path, files: dict[str, str], start_frame: int) -> None:
    """Have the strips of one take play a revision of it, so that their trims and fades stay."""
    old = [
        strip
        for strip in editor.strips_all
        if strips.is_music(strip) and cue_of(strips.file_of(strip.sound)) == cue
    ]
    if not old:
        raise ScoringError(f"The music has left the edit; its revision is in {files[MIX]}")
    name = cue.name.removesuffix(".cue.json")
    joining = [
        path
        for suffix, path in files.items()
        if part_of(suffix) and not cue.with_name(name + suffix).exists()
    ]
    _add_strips(editor, joining, start_frame, strips.span_of(old))
    for strip in old:
        if path := files.get(suffix_of(strips.file_of(strip.sound))):
            strip.sound = bpy.data.sounds.load(path, check_existing=True)
            _make_relative(strip.sound)


def _add_strips(editor: Any, paths: list[str], start_frame: int, span: range) -> None:
    for path, channel in zip(paths, free_channels(editor, span, len(paths)), strict=True):
        part = part_of(suffix_of(Path(path)))
        strip = editor.strips.new_sound(
            f"Music: {part}" if part else "Music", path, channel, start_frame
        )
        # Blender rounds the length itself, and moves a strip that then overlaps another.
        trim(strip, span)
        strip.channel = channel
        strip[strips.MUSIC_TAG] = True
        strip.select, strip.show_waveform = False, True
        _make_relative(strip.sound)


def _make_relative(sound: Any) -> None:
    """So that the project's folder can be moved."""
    path = strips.file_of(sound)
    if bpy.data.filepath and path.parent == Path(bpy.data.filepath).parent:
        sound.filepath = f"//{path.name}"
