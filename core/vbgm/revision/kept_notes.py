"""An old take's notes and sounds, carried to their places in a new plan."""

from collections.abc import Sequence
from dataclasses import replace

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.bar_notes import from_grid, to_grid
from vbgm.composer.compose import KeptBar
from vbgm.composer.figures.rechorded import rechorded
from vbgm.composer.tune import tune_notes
from vbgm.cue.brief import Brief
from vbgm.cue.parts import CRASH
from vbgm.cue.plan import SOFT_WEIGHT
from vbgm.cue.prompted import sounds_allowed
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.scores import grid_notes
from vbgm.models.tokens.vocabulary import GridNote, Part, Vocabulary
from vbgm.music.harmony import folded, in_other_mode
from vbgm.music.notes import Note
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.revision.bar_comparison import Keep
from vbgm.revision.bar_spans import notes_in_bars, pulses_into


def carry_notes(
    cue: Cue, brief: Brief, sheet: CueSheet, keeps: Sequence[Keep], vocabulary: Vocabulary
) -> dict[int, KeptBar]:
    """For each bar of the new sheet, the old notes that it keeps."""
    old = cue.sheet
    by_bar = {track.name: notes_in_bars(track, old) for track in cue.score.tracks}
    parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
    starts = sheet.tempo_map.played_pulses
    last_pulse = int(sheet.tempo_map.pulses_at(sheet.end_seconds)) + 1
    lead, tune_steps = vocabulary.part_names[vocabulary.lead], _tune_steps(cue, brief, sheet, keeps)
    carried = {}
    for index, keep in enumerate(keeps):
        if (source := keep.source) is None:
            continue
        was, now = old.scene_of(source).key, sheet.scene_of(index).key
        by_role: dict[str, list[Note]] = {role: [] for role in keep.written}
        exact = set()
        for name, bars in by_bar.items():
            for note in bars[source]:
                if name in keep.played or (note.role or name) in keep.written:
                    by_role.setdefault(note.role or name, []).append(note)
                if name in keep.played:
                    exact.add(note.role or name)
        written, downbeat = {}, old.tempo_map.played_pulses[source]
        for role, notes in by_role.items():
            # A hit that is struck ahead of its bar is written on the downbeat.
            in_bar = [
                replace(n, onset_pulses=downbeat) if n.onset_pulses < downbeat else n for n in notes
            ]
            grid = grid_notes(in_bar, role, vocabulary, old.tempo_map, was.semitones_from_home)
            if role not in exact:
                grid = _unaccented(grid, parts[role], old, source)
            # The user's chords are the same in either mode.
            other_mode = was.minor != now.minor and not brief.chords
            if role not in exact and other_mode and not parts[role].percussive:
                grid = [n._replace(pitch=in_other_mode(n.pitch, to_minor=now.minor)) for n in grid]
            is_users = role == lead and sheet.bars[index].tune_bars
            if keep.rechorded and not (role in exact or is_users or parts[role].percussive):
                moved = rechorded(
                    from_grid(grid, parts[role]), role, old.bars[source], sheet.bars[index]
                )
                grid = to_grid(moved, parts[role], vocabulary.part_names.index(role))
            written[role] = [note for note in grid if note.tick < _open_ticks(sheet, index)]

        # A note is not held on into a bar that it was not written to meet.
        follows = index + 1 < len(keeps) and keeps[index + 1].source == source + 1
        limit = (
            last_pulse if follows or sheet.bars[index].final else min(starts[index + 1], last_pulse)
        )
        pulses = starts[index] - downbeat
        semitones = now.semitones_from_home - was.semitones_from_home
        played: dict[str, list[Note]] = {name: [] for name in keep.played}
        for name in keep.played & by_bar.keys():
            part, locked = parts[name], name in keep.locked
            for note in by_bar[name][source]:
                pitch = note.pitch + semitones * (not part.percussive)
                if (note.role or name) == lead and index in tune_steps and not locked:
                    pitch = note.pitch + tune_steps[index]
                elif pitch != note.pitch and not locked:
                    pitch = folded(pitch, part.lowest, part.highest)
                played[name].append(_moved(note, pulses, pitch, last_pulse if locked else limit))
        carried[index] = KeptBar(written, played)
    return carried


def carry_sounds(cue: Cue, brief: Brief) -> dict[tuple[str, str], str]:
    """The sound that each instrument had in each genre, unless a change leaves it no reason."""
    sheet, sounds = cue.sheet, dict[tuple[str, str], str]()
    if brief.theme not in (None, cue.brief.theme):
        return sounds
    for track in cue.score.tracks:
        if brief.sound_of(track.name) or not cue.brief.sound_of(track.name):
            for bar, pulses in enumerate(sheet.tempo_map.played_pulses[:-1]):
                sound, scene = track.sound_at(pulses), sheet.scene_of(bar)
                was, now = (
                    sounds_allowed(scene.style, track.name, each.prompt)
                    for each in (cue.brief, brief)
                )
                if sheet.bars[bar].parts and (was == now or sound in now):
                    sounds[track.name, scene.genre] = sound
    return sounds


def _open_ticks(sheet: CueSheet, bar: int) -> int:
    """The ticks of a bar on which a note may start. A closing chord's may end in a silence."""
    plan, start = sheet.bars[bar], sheet.tempo_map.played_seconds[bar]
    if not plan.final:
        return plan.ticks
    gone = next(gone for _, gone in sheet.closings if gone > start)
    return min(plan.ticks, max(pulses_into(sheet, bar, gone) // PULSES_PER_TICK, 1))


def _unaccented(notes: list[GridNote], part: Part, old: CueSheet, bar: int) -> list[GridNote]:
    """A bar's notes without what its old accents added, ready to be played to new ones."""
    ticks = {accent.tick for accent in old.bars[bar].accents if accent.weight >= SOFT_WEIGHT}
    return [
        note._replace(velocity=PLAIN_VELOCITY) if note.tick in ticks else note
        for note in notes
        if not (part.percussive and note.tick in ticks and note.pitch - part.offset == CRASH)
    ]


def _tune_steps(cue: Cue, brief: Brief, sheet: CueSheet, keeps: Sequence[Keep]) -> dict[int, int]:
    """By bar, how far a new key moves the user's tune, which keeps to a register of its own."""
    if not brief.tune or brief.tune != cue.brief.tune:
        return {}
    before, steps = tune_notes(brief.tune, cue.sheet, cue.brief.chords), {}
    for index, notes in tune_notes(brief.tune, sheet, brief.chords).items():
        source = keeps[index].source
        if source is not None and notes and before.get(source):
            same_mode = cue.sheet.scene_of(source).key.minor == sheet.scene_of(index).key.minor
            if same_mode and cue.sheet.bars[source].tune_bars == sheet.bars[index].tune_bars:
                steps[index] = notes[0].pitch - before[source][0].pitch
    return steps


def _moved(note: Note, pulses: int, pitch: int, limit_pulses: int) -> Note:
    pitch, onset = min(max(pitch, 0), 127), max(note.onset_pulses + pulses, 0)
    duration = max(min(note.duration_pulses, limit_pulses - onset), 1)
    if (onset, duration, pitch) == (note.onset_pulses, note.duration_pulses, note.pitch):
        return note
    return replace(note, onset_pulses=onset, duration_pulses=duration, pitch=pitch)
