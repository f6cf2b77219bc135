"""Reading a scene into an `Edit`. Nothing here changes it, or moves its playhead."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any
from uuid import uuid4

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot

from . import changes, strips
from .clips import Clip, digest
from .edit import exact_frame_rate, overlap
from .stretches import Edit, mix_key
from .versions import content_span, content_trims, frames_of

# A property whose name starts with one of these is left out of a clip's settings. It says where a
# strip is or how the window shows it, or it is read separately.
_UNSEEN = (
    *("rna_type", "name", "select", "show_", "open_", "is_active", "lock", "color_tag", "channel"),
    *("frame_", "left_handle", "right_handle", "content_", "duration", "animation_offset", "fps"),
    *("use_proxy", "proxy", "connections", "strips", "sequences", "elements", "retiming_keys"),
    *("filepath", "directory", "sound", "textbox"),
)
_NEUTRAL_VIEW = {"exposure": 0, "gamma": 1, "use_curve_mapping": False, "use_white_balance": False}


def frame_rate_of(scene: Any) -> Fraction:
    """Frames a second, exactly."""
    return exact_frame_rate(scene.render.fps, scene.render.fps_base)


def read_edit(scene: Any, span: range, *, evaluates: bool = True) -> Edit:
    """Its clips' curves are Blender's own, so use it before the user can change anything.

    A panel may not evaluate other scenes while it draws, and then `Clip.versions` can be behind.
    """
    reader, temp_track = _Reader(scene, evaluates=evaluates), scene.vbgm.like
    playing = [s for s in reader.stack(scene.sequence_editor) if overlap(frames_of(s), span)]
    sounds = (reader.sound(strip, leaving_out=temp_track) for strip in playing)
    return Edit(
        span,
        frame_rate_of(scene),
        (scene.render.resolution_x, scene.render.resolution_y),
        tuple(reader.picture(strip) for strip in playing if strip.type != "SOUND"),
        tuple(filter(None, sounds)),
        tuple(sorted((marker.frame, marker.name) for marker in scene.timeline_markers)),
        _grade(scene),
    )


def read_temp_track(strip: Any) -> Clip:
    """A sound strip's file and handles. Its volume and whether it is muted do not matter."""
    settings = _sound_settings(strip) | {"retiming": _retiming(strip), "offset": strip.sound_offset}
    files = _sound_files(strip)
    return Clip(strip.name, "SOUND", frames_of(strip), *content_span(strip), settings, files=files)


def curves_of(scene: Any) -> list[Any]:
    """The F-curves that animate a scene's strips."""
    return _action_curves(scene.animation_data) if scene.animation_data else []


def _action_curves(user: Any) -> list[Any]:
    bag = action_get_channelbag_for_slot(user.action, user.action_slot) if user.action else None
    return [curve for curve in bag.fcurves if not curve.mute] if bag else []


class _Reader:
    """Makes the clips of one scene."""

    def __init__(self, scene: Any, outer: tuple[Any, ...] = (), *, evaluates: bool) -> None:
        self._evaluates = evaluates
        self._scene, self._outer = scene, (*outer, scene)
        self._pictures: dict[str, Clip] = {}
        self._curves: dict[str, dict[tuple[str, int], Callable[[int], float] | None]] = {}
        driven = []
        if animation := scene.animation_data:
            played = (strip for track in animation.nla_tracks for strip in track.strips)
            driven = [*animation.drivers, *(c for strip in played for c in _action_curves(strip))]
        for curve in (*curves_of(scene), *driven):
            strip_path, end, path = curve.data_path.partition('"].')
            evaluate = None if curve in driven else curve.evaluate
            self._curves.setdefault(strip_path + end[:2], {})[path, curve.array_index] = evaluate

    def stack(self, stack: Any) -> list[Any]:
        """The strips directly in a sequence editor or meta strip that ever play, from the top."""
        playing = (
            strip
            for strip in stack.strips
            if not stack.channels[strip.channel].mute
            and (not strip.mute or ("mute", 0) in self._curves.get(strip.path_from_id(), ()))
        )
        return sorted(playing, key=lambda strip: -strip.channel)

    def picture(self, strip: Any) -> Clip:
        """How a strip looks."""
        if strip.name not in self._pictures:
            self._pictures[strip.name] = self._picture(strip)
        return self._pictures[strip.name]

    def sound(self, strip: Any, leaving_out: str = "") -> Clip | None:
        """What a strip plays that is not vbgm's own music, if anything."""
        if strip.type == "META":
            inner = (self.sound(each, leaving_out) for each in self.stack(strip))
            children = tuple(filter(None, inner))
            settings = {"mute": strip.mute, "volume": getattr(strip, "volume", 1)}
            return self._clip(strip, settings, children=children) if children else None
        if strip.type == "SCENE":
            return self.picture(strip)
        if strip.type != "SOUND" or not strip.sound:
            return None
        if strips.is_music(strip) or strip.name == leaving_out:
            return None
        settings = dict(_settings(strip)) | _sound_settings(strip)
        settings |= {"offset": strip.sound_offset, "master": self._scene.audio_volume}
        return self._clip(strip, _plain(settings), files=_sound_files(strip))

    def _picture(self, strip: Any) -> Clip:
        settings = dict(_settings(strip)) | {"modifiers": len(strip.modifiers)}
        # By their paths, input_1 and input_2 come before the modifiers' masks.
        inputs = [v for _, v in sorted(settings.items()) if isinstance(v, bpy.types.Strip)]
        if strip.type == "SCENE" and strip.scene and self._evaluates:
            changes.catch_up(strip.scene)
        blocks = (value for value in settings.values() if isinstance(value, bpy.types.ID))
        shown = [block for block in blocks if block.id_type != "FONT"]
        files, size = strips.files_of(strip), (0, 0)
        if strip.type in ("MOVIE", "IMAGE") and strip.elements:
            size = (strip.elements[0].orig_width, strip.elements[0].orig_height)
        settings["files"] = (digest([path.name for path in files]), _bytes_in(files[:1]))
        if any(modifier.mask_time == "ABSOLUTE" for modifier in strip.modifiers):
            settings["placed"] = content_span(strip)[0]
        inner = self.stack(strip) if strip.type == "META" else []
        nested = self._nested(strip)
        settings["nested"] = nested and mix_key(nested, strips.ALL_FRAMES, Fraction(1))
        family = [each for clip in nested for each in clip.family()]
        # This stands in for it, should a strip that masks it be masked by it in turn.
        self._pictures[strip.name] = Clip(strip.name, "COLOR", frames_of(strip))
        return self._clip(
            strip,
            _plain(settings),
            inputs=tuple(map(self.picture, inputs)),
            children=tuple(self.picture(each) for each in inner if each.type != "SOUND"),
            files=(*files, *(path for each in family for path in each.files)),
            size=size,
            versions=(*map(changes.version_of, shown), *(v for e in family for v in e.versions)),
        )

    def _nested(self, strip: Any) -> list[Clip]:
        """The strips of the scene that a scene strip shows or plays."""
        scene = strip.scene if strip.type == "SCENE" else None
        if not (scene and scene.sequence_editor) or scene in self._outer:
            return []
        reader = _Reader(scene, self._outer, evaluates=self._evaluates)
        inner = reader.stack(scene.sequence_editor)
        pictures = [reader.picture(each) for each in inner if each.type != "SOUND"]
        return [*pictures, *filter(None, map(reader.sound, inner))]

    def _clip(self, strip: Any, settings: dict[str, Any], **fields: Any) -> Clip:
        curves = {}
        for (path, index), evaluate in self._curves.get(strip.path_from_id(), {}).items():
            name = f"{path}[{index}]" if f"{path}[{index}]" in settings else path
            # Its present value depends on where the playhead is.
            settings.pop(name, None)
            if evaluate:
                curves[name] = evaluate
            else:
                # There is no telling what a driver or an NLA track will give, so nothing is kept.
                fields["versions"] = (uuid4().hex,)
        settings |= {"trims": content_trims(strip), "retiming": _retiming(strip)}
        start, length = content_span(strip)
        return Clip(
            strip.name, strip.type, frames_of(strip), start, length, settings, curves, **fields
        )


def _settings(struct: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value in a struct by its data path. Other strips and data-blocks are not entered."""
    for each in struct.bl_rna.properties:
        path = prefix + each.identifier
        if each.identifier.startswith(_UNSEEN) and path != "colorspace_settings.name":
            continue
        value = getattr(struct, each.identifier)
        if each.type == "COLLECTION":
            for index, item in enumerate(value):
                name = bpy.utils.escape_identifier(getattr(item, "name", ""))
                yield from _settings(item, f'{path}["{name}"].' if name else f"{path}[{index}].")
        elif isinstance(value, bpy.types.ViewLayer):
            # It is a part of the scene that is shown, and leads back to itself.
            yield path, value.name
        elif each.type == "POINTER" and value:
            apart = isinstance(value, bpy.types.ID | bpy.types.Strip)
            yield from [(path, value)] if apart else _settings(value, f"{path}.")
        elif getattr(each, "is_array", False):
            yield from ((f"{path}[{index}]", item) for index, item in enumerate(value))
        else:
            yield path, sorted(value) if isinstance(value, set) else value


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Data-blocks go by their names. Strips are the clip's inputs, whatever their names."""
    return {
        path: value.name_full if isinstance(value, bpy.types.ID) else value
        for path, value in settings.items()
        if not isinstance(value, bpy.types.Strip)
    }


def _retiming(strip: Any) -> list[float]:
    start = content_span(strip)[0]
    return [key.timeline_frame - start for key in getattr(strip, "retiming_keys", ())]


def _sound_files(strip: Any) -> tuple[Path, ...]:
    return () if strip.sound.packed_file else (strips.file_of(strip.sound),)


def _sound_settings(strip: Any) -> dict[str, Any]:
    sound = strip.sound
    size = sound.packed_file.size if sound.packed_file else _bytes_in(_sound_files(strip))
    stream = getattr(sound, "stream_index", 0)
    return {"file": (strips.file_of(sound).name, size, stream), "trims": content_trims(strip)}


def _bytes_in(files: tuple[Path, ...]) -> int:
    """A file that is missing is reported when it is needed."""
    with suppress(OSError):
        return sum(path.stat().st_size for path in files)
    return 0


def _grade(scene: Any) -> str:
    view = scene.view_settings
    spaces = {scene.sequencer_colorspace_settings.name, scene.display_settings.display_device}
    neutral = all(getattr(view, name) == value for name, value in _NEUTRAL_VIEW.items())
    if neutral and view.look == "None" and spaces == {"sRGB"}:
        return ""
    return digest(sorted(spaces), list(_settings(view)))
