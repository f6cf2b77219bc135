"""What the page is told. ``web/types.d.ts`` describes the same fields."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from vbgm.audio.loudness import SAMPLE_RATE
from vbgm.cue.brief import HIT_KINDS, Brief
from vbgm.cue.levels import LEVEL_LIMITS_DB, VIDEO, PartLevel
from vbgm.cue.names import sounds_for
from vbgm.cue.options import GROUPS, Option
from vbgm.cue.parts import title_of
from vbgm.cue.scenes import scene_words, span_of, with_ends
from vbgm.cue.score import Cue, Track
from vbgm.exporting.report import NOMINAL_FRAME_RATE, summary
from vbgm.hosts.install.panel import panel_options
from vbgm.job import FORMATS
from vbgm.media.folders import VIDEO_SUFFIXES
from vbgm.media.timelines.names import TIMELINE_SUFFIXES
from vbgm.studio.changes import FILE_KINDS, OFFERED
from vbgm.studio.listening import CHUNK_SAMPLES
from vbgm.studio.project import Project
from vbgm.studio.wording import TITLES, in_plain_words
from vbgm.studio.work import APPROACHES, EXPORTS, REMARKS
from vbgm.support.limits import MAX_TAKES, MAX_UPLOAD_BYTES

Json = dict[str, Any]


def setup_view() -> Json:
    """What never changes: the table of options, and the limits."""
    options = [
        row
        | {
            "title": TITLES[option.name],
            "commands": option.commands,
            "metavar": option.metavar,
            "file": option.kind in FILE_KINDS,
            "help": in_plain_words(option.help.replace("`", ""), Path()),
        }
        for row in panel_options()
        if (option := OFFERED.get(row["name"]))
    ]
    return {
        "options": options,
        "groups": {name: title.partition(":")[0] for name, title in GROUPS.items()},
        "formats": FORMATS,
        "hitKinds": HIT_KINDS,
        "levelLimits": LEVEL_LIMITS_DB,
        "approaches": APPROACHES,
        "maxApproach": MAX_TAKES,
        "videoSuffixes": VIDEO_SUFFIXES,
        "timelineSuffixes": TIMELINE_SUFFIXES,
        "maxUploadBytes": MAX_UPLOAD_BYTES,
        "sampleRate": SAMPLE_RATE,
        "chunkSamples": CHUNK_SAMPLES,
    }


def project_view(project: Project) -> Json:
    """Its history and its exports."""
    history = project.history
    takes = [asdict(entry) | {"picture": list(entry.picture.paths)} for entry in history.entries]
    exports = [
        {"folder": folder.name, "path": str(folder), "files": [path.name for path in files]}
        | {"remarks": [line for path in files if path.name == REMARKS for line in _lines(path)]}
        for folder, files in exported_files(project).items()
    ]
    return {
        "id": project.id,
        "name": project.name,
        "folder": str(project.folder),
        "takes": takes,
        "current": history.current,
        "approaches": history.approaches,
        "exports": exports,
    }


def exported_files(project: Project) -> dict[Path, list[Path]]:
    """By folder, from the latest. A link is not an export, whatever it leads to."""
    found: dict[Path, list[Path]] = {}
    for path in sorted((project.folder / EXPORTS).glob("*/[!.]*")):
        if path.is_file() and path.resolve() == path:
            found.setdefault(path.parent, []).append(path)
    return dict(sorted(found.items(), key=lambda each: -each[0].stat().st_mtime))


def take_view(cue: Cue) -> Json:
    """All that the timeline, the mixer and the options show of a take. Times are in seconds."""
    sheet, brief, rhythm = cue.sheet, cue.brief, cue.rhythm
    lead_in, levels = sheet.tempo_map.lead_in_bars, {each.part: each for each in brief.levels}
    problems = {hit.seconds: hit.problem for hit in sheet.hits if not hit.detected}
    return {
        "seconds": rhythm.duration_seconds,
        "frameRate": rhythm.frame_rate or NOMINAL_FRAME_RATE,
        "report": in_plain_words(summary(cue), Path()),
        "firstBar": lead_in + 1,
        "barEdges": [*sheet.tempo_map.bar_seconds[lead_in:-1], sheet.end_seconds],
        "chords": [_chords(cue, bar) for bar in range(len(sheet.bars))],
        "cuts": [cut.seconds for cut in rhythm.cuts],
        "speech": [[span.start_seconds, span.end_seconds] for span in rhythm.speech],
        "hits": [
            {"seconds": hit.seconds, "kind": hit.kind, "name": hit.name}
            | {"problem": problems.get(hit.seconds, "")}
            for hit in brief.hits
        ],
        "scenes": [
            {"start": span_of(scene)[0], "end": span_of(scene)[1], "words": scene_words(scene)}
            for scene in with_ends(brief.scenes)
        ],
        "played": [
            {"start": scene.start_seconds, "end": scene.end_seconds}
            | {"words": "silent" if scene.silent else f"{scene.mood} {scene.genre}"}
            for scene in sheet.scenes
        ],
        "locks": [
            {"start": lock.start_seconds, "end": lock.end_seconds, "parts": lock.parts}
            for lock in brief.locks
        ],
        "parts": [_part(cue, track) for track in cue.score.tracks],
        "levels": {
            name: asdict(levels.get(name, PartLevel(name)))
            for name in (VIDEO, *(track.name for track in cue.score.tracks))
        },
        "ownSound": not brief.replace_audio,
        "model": "nes" if cue.score.for_chip else "band",
        "given": {name: _given(option, brief) for name, option in OFFERED.items() if option.field},
        "chosen": {
            "genre": sheet.genre,
            "mood": sheet.mood,
            "key": str(sheet.key),
            "tempo": f"{sheet.tempo_map.base_bpm:.0f}",
            "metre": sheet.scenes[0].metre,
            "ending": sheet.ending,
            "instruments": ", ".join(sheet.instruments),
            "approach": str(brief.approach or 1),
        },
    }


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8", "replace").splitlines()


def _chords(cue: Cue, bar: int) -> str:
    plan, key = cue.sheet.bars[bar], cue.sheet.scene_of(bar).key
    ticks = plan.chord_ticks[: 1 if plan.final else None] if plan.parts else ()
    return " ".join(plan.harmony_at(tick).symbol(key) for tick in ticks)


def _part(cue: Cue, track: Track) -> Json:
    tempo_map = cue.sheet.tempo_map
    notes = np.array([(n.onset_pulses, n.end_pulses, n.pitch) for n in track.notes]).reshape(-1, 3)
    onsets, ends = np.interp(notes.T[:2], tempo_map.bar_pulses, tempo_map.bar_seconds).round(3)
    return {
        "name": track.name,
        "title": title_of(track.name),
        "sound": track.sound,
        "sounds": sounds_for(track.name),
        "onsets": onsets.tolist(),
        "ends": ends.tolist(),
        "pitches": notes[:, 2].tolist(),
    }


def _given(option: Option, brief: Brief) -> str | bool:
    """An option's value as it would be typed. A file's is only whether there is one."""
    value = getattr(brief, option.field)
    if option.kind == "flag" or option.kind in FILE_KINDS:
        return bool(value) and option.kind != "markers"
    if option.kind == "tempo" and brief.tempo_range_bpm:
        return "{:g}-{:g}".format(*brief.tempo_range_bpm)
    if brief.is_open(option.field) or option.repeatable:
        return ""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
