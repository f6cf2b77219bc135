"""Which of a cue's notes a revision keeps."""

from collections.abc import Collection
from dataclasses import replace

from vbgm.composer.compose import Inheritance
from vbgm.cue.plan import BarPlan
from vbgm.cue.score import Cue, Note
from vbgm.cue.sheet import CueSheet
from vbgm.tokens.scores import notes_by_bar
from vbgm.tokens.vocabulary import Part, Vocabulary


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
    parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
    semitones = sheet.key.semitones_from_home - before.key.semitones_from_home
    by_role: dict[object, list[int]] = {}
    for index, plan in enumerate(before.bars if sheet.key.minor == before.key.minor else ()):
        by_role.setdefault(_role(plan), []).append(index)

    notes = {}
    for index, plan in enumerate(sheet.bars):
        # The closing chord is held to the end, so it is only good for the same ending.
        new_ending = plan.final and (sheet.closing_seconds, sheet.end_seconds) != (
            before.closing_seconds,
            before.end_seconds,
        )
        if new_ending or not (sources := by_role.get(_role(plan))):
            continue
        source = min(
            sources,
            key=lambda at: (at != index, "lead" not in before.bars[at].parts, abs(at - index)),
        )
        earlier = before.bars[source]
        names = set(plan.parts) & set(earlier.parts)
        if _texture(plan) != _texture(earlier):
            # The tune stays, unless it is all there is to play a new accent.
            names &= {"lead"} - {accent.part for accent in plan.accents}
        pulses = sheet.tempo_map.played_pulses[index] - before.tempo_map.played_pulses[source]
        notes[index] = {
            name: [_moved(note, parts[name], pulses, semitones) for note in old[name][source]]
            for name in names
            if old[name][source]
        }
    return Inheritance(notes, {track.name: track.program for track in cue.score.tracks})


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
