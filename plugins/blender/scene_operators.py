# mypy: disable-error-code="misc, valid-type"
"""Making, editing and removing scenes. Each is a marker, so it can be dragged or renamed too."""

from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from . import options
from .operators import redraw
from .options import AUTOMATIC, choices_of, model_of, models, property_of
from .scenes import END, marker_name, scene_spans, sort_words, words_of
from .scoring import chosen_span
from .versions import edited_scene

_FLAGS = ("silent", "build")
# The longest name that every supported Blender keeps whole, in bytes.
_MAX_NAME_BYTES = 63


def _word_properties() -> dict[str, Any]:
    more = "Any other words, such as intensity:0.2, gain:-6, tempo:90, key:Dm"
    found = {
        "mood": options.one_of("mood", choices_of("mood", "")),
        "silent": BoolProperty(name="Silent", description="The music stops for this scene"),
        "build": BoolProperty(name="Build", description="It grows into what follows"),
        "words": StringProperty(name="More", description=more),
    }
    for model in models():
        for name, make in (("genre", options.one_of), ("instruments", options.some_of)):
            own = property_of(name, model)
            found[own] = make(own, choices_of(name, model), "Auto leaves it as it is around")
    # Blender would otherwise give each scene the words of the last one.
    for each in found.values():
        each.keywords.setdefault("options", set()).add("SKIP_SAVE")
    return found


class _Dialog:
    """The words of a scene, as fields."""

    bl_options: ClassVar = {"UNDO"}
    layout: Any
    report: Any
    words: str

    @classmethod
    def poll(cls, context: Any) -> bool:
        """There must be a scene of this file to mark."""
        scene = edited_scene(context)
        return bool(scene and scene.is_editable)

    def draw(self, context: Any) -> None:
        """Only the fields of the model that is in use."""
        layout, model = self.layout, model_of(edited_scene(context).vbgm)
        layout.use_property_split = True
        for name in ("mood", property_of("genre", model), *_FLAGS, "words"):
            layout.prop(self, name)
        layout.use_property_split = False
        grid = layout.grid_flow(row_major=True, columns=3, align=True)
        grid.prop(self, property_of("instruments", model))

    def _show(self, context: Any, words: str) -> set[str]:
        model = model_of(edited_scene(context).vbgm)
        known = {name: choices_of(name, model) for name in ("mood", "genre", "instruments")}
        found, rest = sort_words(words, known | {flag: [flag] for flag in _FLAGS})
        values: dict[str, object] = {flag: bool(found[flag]) for flag in _FLAGS} | {"words": rest}
        values[property_of("instruments", model)] = set(found["instruments"])
        for name in ("mood", "genre"):
            values[property_of(name, model)] = [AUTOMATIC, *found[name]][-1]
        for name, value in values.items():
            setattr(self, name, value)
        return set(context.window_manager.invoke_props_dialog(self))

    def _marker_name(self, model: str) -> str | None:
        """None, once the user has been told why there can be none."""
        chosen = getattr(self, property_of("instruments", model))
        words = [
            *(getattr(self, property_of(name, model)) for name in ("mood", "genre")),
            *(part for part in choices_of("instruments", model) if part in chosen),
            *(flag for flag in _FLAGS if getattr(self, flag)),
            self.words.strip(),
        ]
        words = [word for word in words if word not in (AUTOMATIC, "")]
        for name in (marker_name(", ".join(words)), marker_name(",".join(words))):
            if words and len(name.encode()) <= _MAX_NAME_BYTES:
                return name
        too_long = "That is too long for a marker's name; put some of it in a second scene here"
        self.report({"ERROR"}, too_long if words else "Choose something for the scene to do")
        return None


_Dialog.__annotations__.update(_word_properties())


class AddScene(_Dialog, bpy.types.Operator):
    """Mark a scene."""

    bl_idname = "vbgm.add_scene"
    bl_label = "Add Scene"
    bl_description = (
        "Give the preview range (P), or else the selected strips, or else all from the playhead,"
        " music of its own"
    )

    def invoke(self, context: Any, _event: Any) -> set[str]:
        """Ask for its words."""
        return self._show(context, "")

    def execute(self, context: Any) -> set[str]:
        """What was playing at its end goes on after it."""
        scene = edited_scene(context)
        if not (name := self._marker_name(model_of(scene.vbgm))):
            return {"CANCELLED"}
        markers, span = scene.timeline_markers, chosen_span(scene)
        start = span.start if span else scene.frame_current
        edges = [each for each in markers if words_of(each.name)]
        if span and span.stop not in [each.frame for each in edges]:
            spans = scene_spans((each.frame, each.name) for each in edges)
            after = [
                w for at, end, w in spans if at < span.stop and (end is None or end > span.stop)
            ]
            for words in after or [END]:
                markers.new(marker_name(words), frame=span.stop).select = False
        for each in edges:
            if each.frame in span[1:] or (each.frame == start and words_of(each.name) == END):
                markers.remove(each)
        markers.new(name, frame=start).select = False
        redraw(context)
        return {"FINISHED"}


class EditScene(_Dialog, bpy.types.Operator):
    """Change a scene's words."""

    bl_idname = "vbgm.edit_scene"
    bl_label = "Edit Scene"
    bl_description = "Change what the music does in this scene"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}
    index: IntProperty(min=0, description="Of its marker")

    def invoke(self, context: Any, _event: Any) -> set[str]:
        """Show the words that it has."""
        words = words_of(edited_scene(context).timeline_markers[self.index].name)
        return self._show(context, "" if words in (None, END) else str(words))

    def execute(self, context: Any) -> set[str]:
        """Rename its marker."""
        scene = edited_scene(context)
        if not (name := self._marker_name(model_of(scene.vbgm))):
            return {"CANCELLED"}
        scene.timeline_markers[self.index].name = name
        redraw(context)
        return {"FINISHED"}


class RemoveScene(bpy.types.Operator):
    """Take a scene away."""

    bl_idname = "vbgm.remove_scene"
    bl_label = "Remove Scene"
    bl_description = "Remove this scene's marker"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}
    index: IntProperty(min=0, description="Of its marker")

    def execute(self, context: Any) -> set[str]:
        """The scene before it keeps its length, and no end is left that ends nothing."""
        markers = edited_scene(context).timeline_markers
        if words_of(markers[self.index].name) == END:
            markers.remove(markers[self.index])
        else:
            markers[self.index].name = marker_name(END)
        spans = scene_spans((each.frame, each.name) for each in markers)
        needed = {end for _, end, _ in spans} - {start for start, _, _ in spans}
        for each in [each for each in markers if words_of(each.name) == END]:
            if each.frame not in needed:
                markers.remove(each)
        redraw(context)
        return {"FINISHED"}
