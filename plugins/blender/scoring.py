"""What the buttons do, from reading the scene to placing the music."""

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any
from uuid import uuid4

import bpy

from . import notice, options, placing, records, strips
from .edit import overlap
from .errors import ScoringError
from .gathering import compose
from .jobs import Json
from .reading import frame_rate_of, read_edit
from .running import Progress
from .stretches import Edit
from .takes import CUE, MIX, number_of, part_of, suffix_of
from .versions import content_start, frames_of

Steps = Generator[Progress, None, str]
"""Only the last step changes the project. It returns what to tell the user."""


def score(scene: Any, *, new_seed: bool) -> Steps:
    """Score the scene's range or its selected strips. A new take keeps what is locked."""
    settings, span = scene.vbgm, _span_to_score(scene)
    edit = _edit_of(scene, span)
    values = options.values_of(settings) | {"takes": settings.takes}
    # Until there has been a take, the panel's seed is one that everybody has.
    seed = settings.seed if settings.is_property_set("seed") and not new_seed else None
    job: dict[str, Any] = {"options": values | {"seed": seed}}
    playing = strips.music_in(scene.sequence_editor, span)
    locked = [strip for strip in playing if records.locks_of(scene, strip)]
    if new_seed and locked:
        job |= {"cue": str(_cue_of(locked[0])), "new_take": True}
    chosen = [] if settings.scope == "RANGE" else strips.selected(scene.sequence_editor)
    facts = _facts_of(edit) | {
        "family": uuid4().hex,
        "whole_range": settings.scope == "RANGE",
        "shots": json.dumps([strip.name for strip in chosen if not strips.is_music(strip)]),
    }
    identity = scene.session_uid
    takes = yield from compose(scene, job, edit, stems=settings.stems)
    scene = _find_again(identity, takes)
    said = _deliver(scene, takes, facts)
    scene.vbgm.seed = takes[0]["seed"]
    return said


def refit(scene: Any) -> Steps:
    """Follow the edit's picture, markers and sound, and keep the music."""
    music = min(_playing(scene), key=lambda strip: not notice.differences(scene, strip))
    edit = _edit_of(scene, notice.span_now(scene, music))
    return (yield from _revise(scene, music, {}, "refit", edit))


def apply_options(scene: Any) -> Steps:
    """Give the music the panel's options, and change no more of it than they need."""
    job = {"options": options.values_of(scene.vbgm)}
    return (yield from _revise(scene, _playing(scene)[0], job, "new options"))


def redo(scene: Any) -> Steps:
    """Compose again the bars in the preview range, or under the selected strips."""
    music, job = _on_range(scene, "redo")
    values = options.values_of(scene.vbgm) | {"takes": scene.vbgm.takes, "like": "auto"}
    job |= {"options": values | job["options"], "whole_panel": True}
    return (yield from _revise(scene, music, job, "redo"))


def lock(scene: Any, action: str) -> Steps:
    """Lock or unlock those bars."""
    music, job = _on_range(scene, action)
    return (yield from _revise(scene, music, job, None))


def chosen_span(scene: Any) -> range:
    """The preview range, or else the selected strips'. Empty with neither."""
    if scene.use_preview_range:
        return range(scene.frame_preview_start, scene.frame_preview_end + 1)
    return strips.span_of(strips.selected(scene.sequence_editor) if scene.sequence_editor else ())


def _revise(scene: Any, music: Any, job: Json, why: str | None, edit: Edit | None = None) -> Steps:
    """With no `why`, the music is the same, so the revision takes its place in the list."""
    cue, facts = _cue_of(music), records.facts_of(scene, music)
    own = placing.family_strips(scene, facts["family"], cue)
    stems = any(part_of(suffix_of(strips.file_of(strip.sound))) for strip in own)
    facts |= _facts_of(edit) if edit else {}
    identity = scene.session_uid
    takes = yield from compose(scene, job | {"cue": str(cue)}, edit, stems=stems)
    scene = _find_again(identity, takes)
    if not placing.family_strips(scene, facts["family"], cue):
        raise ScoringError(f"The music has left the edit; its revision is in {_mix(takes[0])}")
    return _deliver(scene, takes, facts, cue, why, in_sync=bool(edit))


def _deliver(
    scene: Any,
    takes: list[Json],
    facts: Json,
    source: Path | None = None,
    why: str | None = None,
    *,
    in_sync: bool = False,
) -> str:
    """Play the first take, and list them all."""
    settings, first = scene.vbgm, Path(takes[0]["files"][CUE])
    unlisted = records.unlisted(scene, {source: facts["family"]})
    remarks = placing.play(scene, first, facts, revising=source, in_sync=in_sync)
    for fields in unlisted:
        records.fill(settings.take_list.add(), fields)
    for take in takes:
        fields = facts | {"summary": take["summary"], "locks": json.dumps(take["locks"])}
        fields["sound"] = placing.load_sound(_mix(take))
        rows = (row for row in settings.take_list if records.cue_of_take(row) == source)
        if not (row := next(rows, None) if source and not why else None):
            what = (
                f"{why or 'locks'} from {number_of(source)}"
                if source
                else take["summary"].split(",")[0]
            )
            fields["name"] = f"Take {number_of(Path(take['files'][CUE]))}: {what}"
            row = settings.take_list.add()
        records.fill(row, fields)
    settings.summary, settings.chosen_family = takes[0]["summary"], facts["family"]
    settings.last_model = takes[0]["model"]
    mix, more = _mix(takes[0]), f" and {len(takes) - 1} more" * (len(takes) > 1)
    saved = f"{mix.name}{more} beside the .blend" if bpy.data.filepath else f"{mix}{more}"
    return ". ".join([f"Saved {saved}", *remarks])


def _on_range(scene: Any, action: str) -> tuple[Any, Json]:
    """The strip with most music in the chosen span, and a job for that span of its cue."""
    editor, settings = _editor(scene), scene.vbgm
    if not (span := chosen_span(scene)):
        raise ScoringError(
            f"Set a preview range with P, or select the strips whose music to {action}"
        )
    if not (playing := strips.music_in(editor, span)):
        raise ScoringError("There is no vbgm music in that range; use Score Edit first")
    music = max(playing, key=lambda strip: len(overlap(frames_of(strip), span)))
    span, start, rate = overlap(frames_of(music), span), content_start(music), frame_rate_of(scene)
    parts = sorted(
        getattr(settings, options.property_of("parts", options.parts_model_of(settings)))
    )
    return music, {
        "options": {"parts": parts or None},
        "range_action": action,
        "range_seconds": [(frame - start) / rate for frame in (span.start, span.stop)],
    }


def _editor(scene: Any) -> Any:
    if not scene.sequence_editor or not scene.sequence_editor.strips:
        raise ScoringError("The edit is empty; add a movie or images first")
    return scene.sequence_editor


def _playing(scene: Any) -> list[Any]:
    if not (playing := notice.playing_takes(scene)):
        raise ScoringError("No vbgm music is playing; choose a take, or use Score Edit first")
    return playing


def _cue_of(music: Any) -> Path:
    if not (cue := strips.cue_of_strip(music)).is_file():
        raise ScoringError(f"The cue {cue} is missing; put it back, or use Score Edit")
    return cue


def _span_to_score(scene: Any) -> range:
    editor = _editor(scene)
    if scene.vbgm.scope == "RANGE":
        return range(scene.frame_start, scene.frame_end + 1)
    span = strips.span_of(s for s in strips.selected(editor) if not strips.is_music(s))
    if not span:
        raise ScoringError("Select the strips to score, or choose Whole Range")
    # Blender renders nothing before frame 0.
    return range(max(span.start, 0), span.stop)


def _edit_of(scene: Any, span: range) -> Edit:
    if not strips.has_picture(scene.sequence_editor, span):
        raise ScoringError(
            f"There is no picture in frames {span.start} to {span.stop - 1};"
            " unmute a strip, or choose other frames"
        )
    return read_edit(scene, span)


def _facts_of(edit: Edit) -> Json:
    keys = json.dumps(notice.keys_of(edit))
    return {"start_frame": edit.span.start, "frames": len(edit.span), "keys_of_edit": keys}


def _find_again(session_uid: int, takes: list[Json]) -> Any:
    """The user has been free to rename the scene, or to undo, which voids references to it."""
    for scene in bpy.data.scenes:
        if scene.session_uid == session_uid and scene.sequence_editor:
            return scene
    raise ScoringError(f"The edit is gone; its music is in {_mix(takes[0])}")


def _mix(take: Json) -> Path:
    return Path(take["files"][MIX])
