"""The options that are the brief's, laid over the brief that there is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vbgm.cue.brief import Brief, Hit, PartSound, Scene
from vbgm.cue.files import read_cue
from vbgm.cue.levels import PartLevel
from vbgm.cue.options import AUTOMATIC, OPTIONS, Option
from vbgm.cue.scenes import SCENE_WORDS, parse_scene, with_added, with_ends
from vbgm.inputs.markers.times import Clock
from vbgm.inputs.option_values import Automatic, Values, read_number, split_range
from vbgm.media.file import MediaFile
from vbgm.support.errors import InputError


@dataclass
class Changes:
    """The fields of a brief that options set, and what the user is told of the files read."""

    fields: dict[str, Any] = field(default_factory=dict)
    """As `Brief.with_given` takes them."""
    remarks: list[str] = field(default_factory=list)
    typed_scenes: tuple[Scene, ...] = ()
    """These end the scenes among the fields."""
    marker_choice: str | None = None
    """As ``--markers`` gives it now."""


def read_changes(values: Values, brief: Brief, clock: Clock, *, recut: bool = False) -> Changes:
    """What the options change in a brief.

    With a `recut`, the brief's scenes have yet to move, so typed ones are not yet laid over them.
    """
    changes = Changes(marker_choice=chosen_markers(values, Brief()))
    # A tune is read last, as the key and the chords that come with it tell what key it is in.
    for option in sorted(OPTIONS, key=lambda option: option.kind == "tune"):
        if option.field and option.name in values:
            value = values[option.name]
            if value is Automatic:
                changes.fields[option.field] = None
            else:
                _read(option, value, brief.with_given(**changes.fields), clock, changes)
    given = brief.with_given(**changes.fields)
    if given.tune and given.key and given.chords and values.keys() & {"chords", "tune"}:
        from vbgm.inputs.tunes.symbols import moved_with

        if moved := moved_with(given.tune, given.chords, given.key):
            changes.fields["chords"] = moved
            changes.remarks.append(f"Your chords move with your tune to {given.key}")
    if "tempo" in values:
        changes.fields.setdefault("tempo_range_bpm", ())
    if typed := changes.typed_scenes:
        kept = changes.fields["scenes"]
        changes.fields["scenes"] = (*kept, *typed) if recut else with_added(kept, typed)
    return changes


def chosen_markers(values: Values, brief: Brief) -> str | None:
    """The choice of markers among the values, or else the brief's."""
    given = values.get("markers", brief.markers)
    return Brief(markers=None if given is Automatic else given).markers


def with_markers(brief: Brief, hits: Sequence[Hit], scenes: Sequence[Scene]) -> Brief:
    """The brief with the hits and scenes of markers, in place of those of earlier markers."""
    marked = (replace(scene, from_marker=True) for scene in with_ends(scenes))
    others = (scene for scene in with_ends(brief.scenes) if not scene.from_marker)
    return replace(brief, hits=tuple(hits), scenes=(*marked, *others))


def bar_count(length: object) -> int | None:
    """The number of bars in a length such as ``16bars``; None for a time."""
    match = re.fullmatch(r"(?i)\s*(\d{1,9})\s*bars?\s*", str(length))
    return int(match[1]) if match else None


def _read(option: Option, value: Any, brief: Brief, clock: Clock, changes: Changes) -> None:
    fields = changes.fields
    match option.kind:
        case "tempo":
            held = len(set(value)) == 1
            fields["tempo_bpm"], fields["tempo_range_bpm"] = (
                (value[0], ()) if held else (None, value)
            )
        case "time":
            (fields[option.field],) = _seconds([value], clock)
        case "hit":
            fields["hits"] = _hits(value, clock)
        case "markers" if not isinstance(value, Path):
            fields["hits"] = (*(fields.get("hits") or ()), *_hits(value, clock))
        case "markers":
            from vbgm.inputs.markers.files import read_markers
            from vbgm.inputs.markers.marker import hits_and_scenes

            markers = read_markers(value, clock, changes.marker_choice)
            marked = with_markers(brief, *hits_and_scenes(markers.markers))
            fields["hits"] = (*(fields.get("hits") or ()), *marked.hits)
            fields["scenes"] = marked.scenes
            changes.remarks.append(markers.summary())
        case "scene":
            just_read = [scene for scene in fields.get("scenes") or () if scene.from_marker]
            fields["scenes"] = with_ends(just_read if Automatic in value else brief.scenes)
            changes.typed_scenes = tuple(_scenes(value, clock))
        case "sound":
            fields["sounds"] = _sounds(value, brief)
        case "level":
            fields["levels"] = _levels(value, brief)
        case "tune":
            from vbgm.inputs.tunes.tune import read_tune

            fields["tune"], remarks = read_tune(value, brief.key, brief.chords)
            changes.remarks += remarks
        case "theme":
            from vbgm.pipeline import take_theme

            fields["theme"] = take_theme(read_cue(value) if isinstance(value, Path) else value)
        case "temp track":
            from vbgm.inputs.temp_track.track import listen

            fields["like"] = listen(MediaFile.at(value))
        case _:
            fields[option.field] = value


def _seconds(times: Sequence[Any], clock: Clock) -> list[float]:
    """Numbers are seconds. Timecodes that are given together share one start."""
    typed = iter(clock.from_first_frame([time for time in times if isinstance(time, str)]))
    return [next(typed) if isinstance(time, str) else float(time) for time in times]


def _hits(items: Sequence[Any], clock: Clock) -> tuple[Hit, ...]:
    pairs = [
        item.partition("=")[::2] if isinstance(item, str) else (item, "")
        for item in items
        if item is not Automatic and not isinstance(item, Hit)
    ]
    try:
        times = _seconds([time for time, _ in pairs], clock)
        typed = [Hit(at, kind or "accent") for at, (_, kind) in zip(times, pairs, strict=True)]
    except InputError as error:
        raise InputError(f"--hit: {error}") from error
    return (*typed, *(item for item in items if isinstance(item, Hit)))


def _scenes(items: Sequence[Any], clock: Clock) -> list[Scene]:
    scenes = []
    for item in items:
        if isinstance(item, str):
            span, equals, words = item.partition("=")
            if not equals:
                raise InputError(
                    f"--scene takes START[-END]=WORDS, not {item[:60]!r}; {SCENE_WORDS}"
                )
            try:
                scenes.append(
                    parse_scene(words, *_seconds(list(filter(None, split_range(span))), clock))
                )
            except InputError as error:
                raise InputError(f"--scene {item[:60]}: {error}") from error
        elif item is not Automatic:
            scenes.append(item)
    return scenes


def _sounds(items: Sequence[Any], brief: Brief) -> tuple[PartSound, ...]:
    """Each ``PART=NAME`` changes one part, and ``PART=auto`` frees one."""
    sounds = {} if Automatic in items else dict(brief.sounds)
    typed = [pair for item in items if item is not Automatic for pair in item.split(",")]
    for pair in typed:
        part, equals, name = (word.strip().lower() for word in pair.partition("="))
        if not equals:
            raise InputError(
                f"--sound takes PART=NAME, such as piano=felt-piano, not {pair[:40]!r}"
            )
        sounds[part] = name
    return tuple(PartSound(part, name) for part, name in sounds.items() if name not in AUTOMATIC)


def _levels(items: Sequence[Any], brief: Brief) -> tuple[PartLevel, ...]:
    """The pairs for one part together replace its level, as ``bass=-3,bass=solo`` does."""
    kept = {} if Automatic in items else {level.part: level for level in brief.levels}
    typed: dict[str, dict[str, Any]] = {}
    texts = (item for item in items if item is not Automatic)
    # A comma before a digit is a decimal one.
    for pair in (pair for text in texts for pair in re.split(r",(?!\d)", text)):
        part, _, word = (word.strip().lower() for word in pair.partition("="))
        fields = typed.setdefault(part, {})
        try:
            if word in ("mute", "solo"):
                fields[word] = True
            elif word not in AUTOMATIC:
                fields["gain_db"] = read_number(word)
        except ValueError:
            raise InputError(
                f"--level takes PART=DB, PART=mute or PART=solo, as in drums=-3, not {pair[:40]!r}"
            ) from None
    kept |= {part: PartLevel(part, **fields) for part, fields in typed.items()}
    return tuple(level for level in kept.values() if level != PartLevel(level.part))
