"""Which of a cue's notes a revision keeps."""

from collections.abc import Collection
from dataclasses import replace

from vbgm.composer.compose import Inheritance
from vbgm.cue.plan import BarPlan
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.scores import notes_by_bar
from vbgm.models.tokens.vocabulary import Part, Vocabulary
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK


def all_but(
    cue: Cue, sheet: CueSheet, bars: Collection[int], parts: Collection[str]
) -> Inheritance:
    """Every note but those of the chosen parts in the chosen bars, which count from 0."""
    old = {track.name: notes_by_bar(track, cue.sheet.tempo_map) for track in cue.score.tracks}
    notes = {
        index: {
            name: old[name][index] if name in old else []
            for name in sheet.instruments
            if index not in bars or name not in parts
        }
        for index in range(len(sheet.bars))
    }
    return Inheritance(notes, {track.name: track.program for track in cue.score.tracks})


def what_still_fits(cue: Cue, sheet: CueSheet, vocabulary: Vocabulary) -> Inheritance:
    """For a new sheet: bars whose plan is unchanged, and the tune wherever its chords are."""
    before = cue.sheet
    if sheet.genre != before.genre:
        return Inheritance()
    old = {track.name: notes_by_bar(track, before.tempo_map) for track in cue.score.tracks}
    lead = vocabulary.part_names[vocabulary.lead]
    parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
    semitones = sheet.key.semitones_from_home - before.key.semitones_from_home
    by_role: dict[object, list[int]] = {}
    for index, plan in enumerate(before.bars if sheet.key.minor == before.key.minor else ()):
        by_role.setdefault(_role(plan), []).append(index)

    same_time = sheet.tempo_map == before.tempo_map and sheet.end_seconds == before.end_seconds
    notes = {}
    for index, plan in enumerate(sheet.bars):
        if not (sources := by_role.get(_role(plan))):
            continue
        source = min(
            sources,
            key=lambda at: (at != index, not before.bars[at].has("lead"), abs(at - index)),
        )
        earlier = before.bars[source]
        # Notes that a stop silenced, or that were set by the clock, are only right where they were.
        in_place = same_time and source == index and _texture(plan) == _texture(earlier)
        if _rested(before, source) and not (in_place and sheet.rests == before.rests):
            continue
        names = _parts_that_fit(plan, earlier, lead, in_place=in_place)
        pulses = sheet.tempo_map.played_pulses[index] - before.tempo_map.played_pulses[source]
        notes[index] = {
            name: [
                _moved(note, parts[name], pulses, semitones)
                for note in old[name][source]
                if in_place or note.onset_pulses % PULSES_PER_TICK == 0
            ]
            for name in names
            if old[name][source]
        }
    return Inheritance(notes, {track.name: track.program for track in cue.score.tracks})


def _parts_that_fit(plan: BarPlan, earlier: BarPlan, lead: str, *, in_place: bool) -> set[str]:
    """All, where the bar is asked to do the same; else the tune alone."""
    if plan.final and not in_place:
        return set()
    names = set(plan.parts) & set(earlier.parts)
    retimed = not in_place and any(accent.exact_seconds is not None for accent in plan.accents)
    if retimed or _texture(plan) != _texture(earlier):
        names &= {lead}
    # A part that has a new accent to lead is written again.
    new_accents = [a for a in plan.accents if a.forced and (retimed or a not in earlier.accents)]
    return names - {accent.part for accent in new_accents}


def _rested(sheet: CueSheet, bar: int) -> bool:
    start, end = sheet.tempo_map.played_seconds[bar : bar + 2]
    return any(rest.start_seconds < end and rest.end_seconds > start for rest in sheet.rests)


def _role(plan: BarPlan) -> object:
    return plan.theme, plan.theme_bar, plan.chords, plan.ticks, plan.final


def _texture(plan: BarPlan) -> object:
    return plan.density, [(a.tick, a.weight, a.exact_seconds) for a in plan.accents if a.forced]


def _moved(note: Note, part: Part, pulses: int, semitones: int) -> Note:
    pitch = note.pitch
    if semitones and not part.percussive:
        pitch += semitones
        pitch += 12 * ((pitch < part.lowest) - (pitch > part.highest))
    return replace(note, onset_pulses=max(note.onset_pulses + pulses, 0), pitch=pitch)
