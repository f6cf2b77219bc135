"""An old take's notes and sounds, carried to their places in a new plan."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from vbgm.composer.accents import PLAIN_VELOCITY
from vbgm.composer.compose import KeptBar
from vbgm.cue.brief import Brief
from vbgm.cue.parts import CRASH
from vbgm.cue.plan import SOFT_WEIGHT
from vbgm.cue.score import Cue
from vbgm.cue.sheet import CueSheet
from vbgm.models.tokens.scores import grid_notes, notes_by_bar
from vbgm.models.tokens.vocabulary import GridNote, Part, Vocabulary
from vbgm.music.harmony import folded, in_other_mode
from vbgm.music.notes import Note
from vbgm.revision.bar_comparison import Keep


def carry_notes(
    cue: Cue, sheet: CueSheet, keeps: Sequence[Keep], vocabulary: Vocabulary
) -> dict[int, KeptBar]:
    """For each bar of the new sheet, the old notes that it keeps."""
    old = cue.sheet
    by_bar = {track.name: notes_by_bar(track, old.tempo_map) for track in cue.score.tracks}
    parts = dict(zip(vocabulary.part_names, vocabulary.parts, strict=True))
    starts = sheet.tempo_map.played_pulses
    last_pulse = int(sheet.tempo_map.pulses_at(sheet.end_seconds)) + 1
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
        written = {}
        for role, notes in by_role.items():
            grid = grid_notes(notes, role, vocabulary, old.tempo_map, was.semitones_from_home)
            if role not in exact:
                grid = _unaccented(grid, parts[role], old, source)
            if role not in exact and was.minor != now.minor and not parts[role].percussive:
                grid = [n._replace(pitch=in_other_mode(n.pitch, to_minor=now.minor)) for n in grid]
            written[role] = [note for note in grid if note.tick < sheet.bars[index].ticks]

        # A note is not held on into a bar that it was not written to meet.
        follows = index + 1 < len(keeps) and keeps[index + 1].source == source + 1
        limit = (
            last_pulse if follows or sheet.bars[index].final else min(starts[index + 1], last_pulse)
        )
        pulses = starts[index] - old.tempo_map.played_pulses[source]
        semitones = now.semitones_from_home - was.semitones_from_home
        played = {
            name: [
                _moved(
                    note,
                    parts[name],
                    pulses,
                    semitones,
                    last_pulse if name in keep.locked else limit,
                )
                for note in (by_bar[name][source] if name in by_bar else ())
            ]
            for name in keep.played
        }
        carried[index] = KeptBar(written, played)
    return carried


def carry_sounds(cue: Cue, brief: Brief) -> dict[tuple[str, str], str]:
    """The sound that each instrument had in each genre, unless it goes back to automatic."""
    sheet, sounds = cue.sheet, {}
    for track in cue.score.tracks:
        if brief.sound_of(track.name) or not cue.brief.sound_of(track.name):
            names = [track.sound, *(change.sound for change in track.sound_changes)]
            for bar, pulses in enumerate(sheet.tempo_map.played_pulses[:-1]):
                change = bisect_right(track.sound_changes, pulses, key=lambda each: each.pulses)
                if sheet.bars[bar].parts:
                    sounds[track.name, sheet.scene_of(bar).genre] = names[change]
    return sounds


def _unaccented(notes: list[GridNote], part: Part, old: CueSheet, bar: int) -> list[GridNote]:
    """A bar's notes without what its old accents added, ready to be played to new ones."""
    ticks = {accent.tick for accent in old.bars[bar].accents if accent.weight >= SOFT_WEIGHT}
    return [
        note._replace(velocity=PLAIN_VELOCITY) if note.tick in ticks else note
        for note in notes
        if not (part.percussive and note.tick in ticks and note.pitch - part.offset == CRASH)
    ]


def _moved(note: Note, part: Part, pulses: int, semitones: int, limit_pulses: int) -> Note:
    pitch, onset = note.pitch, max(note.onset_pulses + pulses, 0)
    if semitones and not part.percussive:
        pitch = folded(pitch + semitones, part.lowest, part.highest)
    duration = max(min(note.duration_pulses, limit_pulses - onset), 1)
    if (onset, duration, pitch) == (note.onset_pulses, note.duration_pulses, note.pitch):
        return note
    return replace(note, onset_pulses=onset, duration_pulses=duration, pitch=pitch)
