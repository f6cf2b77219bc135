"""Checks on values that come from outside: a cue file, or a request."""

from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import GAIN_LIMITS_DB
from vbgm.cue.detail import Detail
from vbgm.cue.fingerprint import PRINT_BYTES, sample_count
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import PART_NAMES
from vbgm.cue.plan import BarPlan, Closeness
from vbgm.cue.score import Cue, Track
from vbgm.cue.sheet import ScenePlan
from vbgm.music.metre import METRES, TICKS_PER_BAR
from vbgm.styles.sounds import SOUNDS
from vbgm.support.errors import InputError, check_range, choose
from vbgm.support.limits import (
    MAX_DURATION_DRIFT_SECONDS,
    MAX_DURATION_SECONDS,
    MAX_SHOTS,
    check_duration,
)

# One frame of slow-motion footage.
MIN_DURATION_SECONDS = 0.001


def check_analysis(analysis: Analysis) -> None:
    """Refuse an analysis that no picture could have."""
    duration = analysis.duration_seconds
    check_duration(duration)
    check_range("the duration", duration, MIN_DURATION_SECONDS, MAX_DURATION_SECONDS)
    check_range("the frame rate", analysis.frame_rate, 0, 100_000)
    for speed in analysis.motion:
        check_range("motion", speed, 0, 1e6)
    for beat in analysis.visual_beats:
        check_range("a visual beat's time", beat.seconds, 0, duration)
        check_range("a visual beat's saliency", beat.saliency, 0, 1e6)
    for cut in analysis.cuts:
        check_range("a cut's time", cut.seconds, 0, duration)
        check_range("a cut's contrast", cut.contrast, 0, 1)
    for events in (analysis.visual_beats, analysis.cuts, analysis.sightings):
        if (times := [event.seconds for event in events]) != sorted(times):
            raise InputError(
                "an analysis's cuts, visual beats and sightings must be in order of time"
            )
    for look in analysis.looks:
        check_range("a look's time", look.seconds, 0, duration)
    for sighting in analysis.sightings:
        check_range("a sighting's time", sighting.seconds, 0, duration)
        if len(sighting.subjects) != len(sighting.shares):
            raise InputError("a sighting must have one share for each of its subjects")
        for share in sighting.shares:
            check_range("a subject's share", share, 0, 1)
    check_range("the number of shots", len(analysis.shots), 0, MAX_SHOTS)
    for shot in analysis.shots:
        check_range("a shot's start", shot.start_seconds, 0, shot.end_seconds)
        check_range("a shot's end", shot.end_seconds, 0, duration + MAX_DURATION_DRIFT_SECONDS)
    if len(analysis.fingerprint) not in (0, PRINT_BYTES * sample_count(duration)):
        raise InputError("an analysis's fingerprint must be as long as its picture, or empty")
    if analysis.detail:
        Detail.of(analysis)
    for span in analysis.speech:
        check_range("the start of speech", span.start_seconds, 0, span.end_seconds)
        check_range("the end of speech", span.end_seconds, 0, duration)
        check_range("the level of speech", span.level_db, -200, 60)


def check_cue(cue: Cue) -> None:
    """Refuse a cue whose parts do not fit together."""
    check_analysis(cue.rhythm)
    sheet, tempo_map = cue.sheet, cue.sheet.tempo_map
    played = tempo_map.played
    if not played or [bar.ticks for bar in played] != [plan.ticks for plan in sheet.bars]:
        raise InputError("its bars do not match its tempo map")
    for bar in tempo_map.bars:
        check_range("a bar's ticks", bar.ticks, 1, TICKS_PER_BAR)
        check_range("a beat's microseconds", bar.beat_microseconds, 1000, 2**24 - 1)
        check_range("a bar's swing", bar.swing, 0, 1)
        check_range("the ticks that swing", bar.swing_ticks, 1, 2)
        choose("metre", bar.grouping, METRES)
    check_range("the base tempo", tempo_map.base_bpm, 1, 1e6)
    check_range("the last bar's start", tempo_map.bar_seconds[-2], 0, cue.rhythm.duration_seconds)
    check_range(
        "the end", sheet.end_seconds, tempo_map.bar_seconds[-2], cue.rhythm.duration_seconds
    )
    check_range("the key's tonic", sheet.key.tonic, 0, 11)
    for hit in sheet.hits:
        if not hit.problem:
            check_range("a hit's time", hit.seconds, 0, cue.rhythm.duration_seconds)
    for scene in (*sheet.scenes, *filter(None, [sheet.whole])):
        _check_scene(scene)
    for index, plan in enumerate(sheet.bars):
        _check_plan(plan, index, len(sheet.scenes))
        taken = cue.brief.theme.bars if cue.brief.theme else ()
        check_range("a bar's place in the theme", plan.taken, 0, len(taken) - 1)
    if not sheet.instruments or [t.name for t in cue.score.tracks] != list(sheet.instruments):
        raise InputError("its tracks do not match its instruments")
    check_range("the number of tracks", len(sheet.instruments), 1, 15)
    for track in cue.score.tracks:
        _check_track(track, tempo_map.pulses_at(sheet.end_seconds) + 1)


def _check_scene(scene: ScenePlan) -> None:
    choose("mood", scene.mood, MOODS)
    choose("metre", scene.metre, METRES)
    check_range("a key's tonic", scene.key.tonic, 0, 11)
    check_range("a scene's gain", scene.gain_db, *GAIN_LIMITS_DB)
    check_range("a scene's end", scene.end_seconds, scene.start_seconds, MAX_DURATION_SECONDS)
    check_range("the number of a scene's tempos", len(scene.tempo_range_bpm), 0, 2)
    for bpm in scene.tempo_range_bpm:
        check_range("a scene's tempo", bpm, 1, 1e6)


def _check_plan(plan: BarPlan, index: int, scene_count: int) -> None:
    if len(plan.harmony) != 2 or not all(chord.is_known for chord in plan.harmony):
        raise InputError(f"bar {index + 1} needs two known chords")
    named = {*plan.parts, *(accent.part for accent in plan.accents)}
    named |= {own.name for own in plan.part_plans}
    if not named <= set(PART_NAMES):
        raise InputError(f"the plan of bar {index + 1} is wrong")
    choose("metre", plan.metre, METRES)
    check_range("a bar's scene", plan.scene, 0, scene_count - 1)
    check_range("a bar's density", plan.density, bool(plan.parts), plan.ticks)
    check_range("a bar's reprise", plan.reprise, 0, index - 1)
    for own in plan.part_plans:
        check_range("a part's density", own.density, 0, TICKS_PER_BAR)
        check_range("a part's source", own.source, 0, index - 1)
        check_range("a part's closeness", own.closeness, 0, max(Closeness))
    check_range("a bar's dynamics", plan.dynamics, 0, 1)
    for accent in plan.accents:
        check_range("an accent's tick", accent.tick, 0, plan.ticks - 1)
        check_range("an accent's strength", accent.strength, 1, 8)
        check_range("an accent's weight", accent.weight, 0, 1)


def _check_track(track: Track, end_pulses: float) -> None:
    # The name becomes part of a stem's file name.
    if not track.name.isidentifier():
        raise InputError(f"{track.name!r} is not a part's name")
    check_range("a program", track.program, 0, 127)
    for sound in (track.sound, *(change.sound for change in track.sound_changes)):
        choose("sound", sound, SOUNDS)
    for control in track.controls:
        check_range("a controller", max(control.number, control.value), 0, 127)
    for note in track.notes:
        if note.role is not None:
            choose("part", note.role, PART_NAMES)
        check_range("a note's pitch", note.pitch, 0, 127)
        check_range("a note's velocity", note.velocity, 1, 127)
        check_range("a note's end", note.end_pulses, note.onset_pulses + 1, end_pulses)
