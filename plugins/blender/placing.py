"""Making a take the one that plays. These are the only changes that are made to the user's strips.

All that can be refused is refused before the first change.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import bpy

from . import records, strips
from .edit import hull, overlap
from .errors import ScoringError
from .reading import curves_of
from .takes import MIX, audio_of, part_of, suffix_of
from .versions import content_start, frames_of, measure_again, move, trim


def play(
    scene: Any,
    cue: Path,
    facts: dict[str, Any],
    *,
    revising: Path | None = None,
    in_sync: bool = False,
) -> list[str]:
    """Put a take on its family's strips, or on new ones. Returns what else the user should know.

    `facts` are its `records.INHERITED` fields, and `revising` is the cue that it was made from.
    With `in_sync`, strips that the user has moved go back to where the take starts.
    """
    editor, files = scene.sequence_editor_create(), audio_of(cue)
    own = family_strips(scene, facts["family"], revising or cue)
    stems = {suffix: path for suffix, path in files.items() if part_of(suffix)}
    used = {suffix_of(strips.file_of(strip.sound)) for strip in own}
    if MIX not in files and (MIX in used or not stems):
        raise ScoringError(f"The take's audio is no longer beside {cue}; put it back")

    start, shift, spans = facts["start_frame"], 0, {}
    if own:
        leader = min(own, key=lambda strip: (strip.mute, not strip.select))
        was, at = records.facts_of(scene, leader), round(content_start(leader))
        shift = start - (at if in_sync else was["start_frame"])
        spans = {strip: _span_for(strip, was["frames"], facts["frames"], shift) for strip in own}
        start = at + shift
        joining = [] if used == {MIX} else [stems[each] for each in stems if each not in used]
    else:
        joining = list(stems.values()) or [files[MIX]]
    span = hull(spans.values()) or range(start, start + facts["frames"])
    crowded = [strip for strip in own if _is_crowded(editor, strip, spans[strip], own)]
    free = _free_channels(editor, span, len(crowded) + len(joining), own)
    channels = {strip: strip.channel for strip in own} | dict(zip(crowded, free, strict=False))

    was_silent = all(strip.mute for strip in own)
    others = [strip for strip in strips.music_in(editor, span) if strip not in own]
    for strip in own:
        _swap(scene, strip, files, spans[strip], shift, unmute=was_silent)
    for strip in own:
        strip.channel = channels[strip]
    added = [
        _add(editor, p, c, start, span) for p, c in zip(joining, free[len(crowded) :], strict=True)
    ]
    for strip in (*own, *added):
        strip[strips.MUSIC_TAG], strip[strips.FAMILY_TAG] = True, facts["family"]
    silenced = others if was_silent else []
    for strip in silenced:
        strip.mute = True
    moved = [f'"{each.name}" had no room, and is now on channel {each.channel}' for each in crowded]
    return ["Earlier music is muted"] * bool(silenced) + moved


def family_strips(scene: Any, family: str, cue: Path) -> list[Any]:
    """The strips of a family and those that play one of its cues, muted or not."""
    music = filter(strips.is_music, scene.sequence_editor.strips_all)
    return [s for s in music if s.get(strips.FAMILY_TAG) == family or strips.cue_of_strip(s) == cue]


def load_sound(path: Path) -> Any:
    """The data-block of an audio file."""
    sound = bpy.data.sounds.load(str(path), check_existing=True)
    sound.filepath = strips.stored_path(path)
    return sound


def _span_for(strip: Any, old_frames: int, new_frames: int, shift: int) -> range:
    """A strip that played to the music's end still does, and one that was trimmed stays so."""
    span, start = frames_of(strip), round(content_start(strip))
    stop = span.stop
    if new_frames != old_frames and span.start < start + new_frames:
        stop = start + new_frames if stop >= start + old_frames else min(stop, start + new_frames)
    return range(span.start + shift, stop + shift)


def _is_crowded(editor: Any, strip: Any, span: range, own: Collection[Any]) -> bool:
    return not strip.parent_meta() and any(
        other.channel == strip.channel and other not in own and overlap(frames_of(other), span)
        for other in editor.strips
    )


def _free_channels(editor: Any, span: range, count: int, own: Sequence[Any]) -> list[int]:
    """The lowest channels that are empty in a span, and neither muted nor locked."""
    taken = {s.channel for s in editor.strips if s in own or overlap(frames_of(s), span)}
    free = [
        number
        for number, channel in enumerate(editor.channels)
        if number and number not in taken and not channel.mute and not channel.lock
    ]
    if len(free) < count:
        raise ScoringError(f"The music needs {count} free channel(s); clear some and try again")
    return free[:count]


def _swap(
    scene: Any, strip: Any, files: dict[str, Path], span: range, shift: int, *, unmute: bool
) -> None:
    """The strip itself stays, and with it its volume, keyframes and modifiers."""
    path, old_stop = files.get(suffix_of(strips.file_of(strip.sound))), frames_of(strip).stop
    if path and path != strips.file_of(strip.sound):
        strip.sound = load_sound(path)
        measure_again(strip)
    if shift:
        move(strip, shift)
    trim(strip, span)
    _move_fade_out(scene, strip, old_stop + shift, span.stop)
    if not path:
        if not strip.mute:
            strip.mute = strip[strips.RESTING_TAG] = True
    elif strip.pop(strips.RESTING_TAG, False) or unmute:
        strip.mute = False


def _move_fade_out(scene: Any, strip: Any, old_stop: int, new_stop: int) -> None:
    """Left where it was, it would silence the end of longer music, and miss that of shorter."""
    path = strip.path_from_id("volume")
    for curve in (each for each in curves_of(scene) if each.data_path == path):
        keys: list[Any] = [None, None, None, *curve.keyframe_points]
        earlier, start, end = keys[-3:]
        if not (start and abs(end.co.x - old_stop) <= 1 and end.co.y == 0):
            continue
        # A long ramp, or one with no room before it, is shortened instead of moved.
        limit = earlier.co.x if earlier else frames_of(strip).start
        moving = [end, start] if start.co.x + new_stop - old_stop > limit else [end]
        if len(moving) == 2 or start.co.x < new_stop:
            for point in (p for key in moving for p in (key.co, key.handle_left, key.handle_right)):
                point.x += new_stop - old_stop
            curve.update()


def _add(editor: Any, path: Path, channel: int, start_frame: int, span: range) -> Any:
    part = part_of(suffix_of(path))
    name = f"Music: {part}" if part else "Music"
    strip = editor.strips.new_sound(name, str(path), channel, start_frame)
    # Blender rounds the length itself, and moves a strip that then overlaps another.
    trim(strip, span)
    strip.channel = channel
    strip.select, strip.show_waveform = False, True
    strip.sound.filepath = strips.stored_path(path)
    return strip
