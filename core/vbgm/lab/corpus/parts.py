"""Which of the band's parts each source track can stand for."""

import re
from collections.abc import Mapping

import numpy as np

from vbgm.lab.corpus.lines import split_bass, split_tune, thinned
from vbgm.lab.corpus.song import DURATION, ONSET, PITCH, VELOCITY, NoteTable, SongTrack
from vbgm.lab.corpus.sources import SourceTrack
from vbgm.models.tokens.vocabulary import BAND, MAX_STRENGTH, Part
from vbgm.music.notes import BASS_PROGRAMS

DRUMS, BASS, PIANO, GUITAR, STRINGS, LEAD = range(len(BAND))

MIN_TRACK_NOTES = 12
# The middle of a tune is moved up by octaves to this pitch, so that it lies above the chords.
LOWEST_TUNE_MEDIAN = 65
_LEAD_NAME = re.compile(
    r"melod|vocal|voice|voix|voce|vox|lyric|sing|canto|chant|gesang|stimme", re.IGNORECASE
)
_BACKING_NAME = re.compile(r"back|harm|choir|chor|bgv", re.IGNORECASE)
# General MIDI has two of several drums, and files choose between them at random.
_SAME_DRUM = {35: 36, 40: 38, 57: 49, 52: 49, 55: 49, 59: 51}
# General MIDI programs that are neither melody nor harmony: timpani, hits, drums and effects.
_EFFECTS = frozenset({47, 55, *range(112, 128)})


def assign_parts(sources: list[SourceTrack]) -> list[SongTrack]:
    """Sort tracks into parts by program and by how they are played. Drum tracks become one."""
    pitched = [
        source
        for source in sources
        if not source.is_drum
        and source.program not in _EFFECTS
        and len(source.notes) >= MIN_TRACK_NOTES
    ]
    if pitched and not any(s.is_drum or s.program in BASS_PROGRAMS for s in sources):
        return _scored_parts(pitched)
    tunes = [_tunefulness(source) for source in pitched]
    best_tune = max(tunes, default=0.0)
    tracks = []
    for source, tune in zip(pitched, tunes, strict=True):
        part = LEAD if tune > max(0.75 * best_tune, 0.3) else _accompanying_part(source)
        if part is not None:
            tracks.append(SongTrack(part, source.program, source.notes))
    if drums := [source.notes for source in sources if source.is_drum]:
        kit = np.concatenate(drums)
        kit[:, PITCH] = [_SAME_DRUM.get(pitch, pitch) for pitch in kit[:, PITCH].tolist()]
        kit[:, DURATION] = 1
        tracks.append(SongTrack(DRUMS, 0, kit[np.argsort(kit[:, ONSET], kind="stable")]))
    return tracks


def main_parts(bars_played: Mapping[int, int]) -> set[int]:
    """Drums, bass and the three other parts that play in the most bars, as no genre has more."""
    others = [part for part in bars_played if part not in (DRUMS, BASS)]
    return set(bars_played).difference(sorted(others, key=lambda part: -bars_played[part])[3:])


def playable(notes: NoteTable, part: Part) -> NoteTable:
    """The notes as `part` plays them: in range, each once, and with relative velocities."""
    notes = notes.copy()
    pitches = notes[:, PITCH]
    if part == BAND[LEAD]:
        middle = int(np.median(pitches))
        pitches += 12 * (
            max(-((middle - LOWEST_TUNE_MEDIAN) // 12), 0) - (middle > part.highest - 6)
        )
    elif not part.percussive:
        pitches += max(
            (0, 12, -12, 24, -24),
            key=lambda shift: (
                np.mean((pitches + shift >= part.lowest) & (pitches + shift <= part.highest))
                - 0.004 * abs(shift)
            ),
        )
    if not part.percussive:
        pitches[pitches < part.lowest] += 12
        pitches[pitches > part.highest] -= 12
    notes = notes[(pitches >= part.lowest) & (pitches <= part.highest)]
    if not len(notes):
        return notes
    # Where notes must go, a bass keeps its lowest and every other part its highest.
    rank = notes[:, PITCH] if part.highest <= 60 or part.percussive else 127 - notes[:, PITCH]
    notes = notes[np.unique(notes[:, ONSET] * 128 + rank, return_index=True)[1]]
    place_in_chord = np.arange(len(notes)) - np.searchsorted(notes[:, ONSET], notes[:, ONSET])
    notes = notes[place_in_chord < (1 if part.monophonic else MAX_STRENGTH)]
    if part.monophonic:
        notes[:-1, DURATION] = np.minimum(notes[:-1, DURATION], np.diff(notes[:, ONSET]))
    notes[:, VELOCITY] -= int(np.median(notes[:, VELOCITY]))
    return notes


def _scored_parts(sources: list[SourceTrack]) -> list[SongTrack]:
    """A piece with no rhythm section, such as a piano's, as a tune, a bass line and the rest."""
    singers = [source for source in sources if _is_named_lead(source)]
    # POP909's second line is neither tune nor accompaniment.
    players = [s for s in sources if not _is_named_lead(s) and s.name != "BRIDGE"]
    tracks = [SongTrack(LEAD, singer.program, singer.notes) for singer in singers[:1]]
    if not players:
        return tracks
    # A fifth column remembers each note's part while the lines are taken out.
    notes = np.concatenate(
        [np.insert(each.notes, 4, _family(each.program), axis=1) for each in players]
    )
    notes = notes[np.lexsort((notes[:, PITCH], notes[:, ONSET]))]
    if not singers:
        tune, notes = split_tune(notes)
        tracks.append(SongTrack(LEAD, 0, tune[:, :4]))
    bass, notes = split_bass(notes, legato=_family(players[-1].program) != STRINGS)
    tracks.append(SongTrack(BASS, 0, bass[:, :4]))
    for part in (PIANO, GUITAR, STRINGS):
        tracks.append(SongTrack(part, 0, thinned(notes[notes[:, 4] == part, :4])))
    return [track for track in tracks if len(track.notes) >= MIN_TRACK_NOTES]


def _family(program: int) -> int:
    if 24 <= program < 32 or 104 <= program < 108:
        return GUITAR
    return PIANO if program < 24 or program in (45, 46, 108) else STRINGS


def _is_named_lead(source: SourceTrack) -> bool:
    return bool(_LEAD_NAME.search(source.name) and not _BACKING_NAME.search(source.name))


def _top_line(notes: NoteTable) -> NoteTable:
    return notes.compress(np.diff(notes[:, ONSET], append=-1) != 0, axis=0)


def _tunefulness(source: SourceTrack) -> float:
    """About 1 for a sung melody: single notes, by step, at a singer's pace, through the song."""
    line = _top_line(source.notes)
    if source.program in BASS_PROGRAMS or np.median(line[:, PITCH]) < 52:
        return 0.0
    if len(set(line[:, PITCH] % 12)) < 5:
        return 0.0
    leaps = np.abs(np.diff(line[:, PITCH]))
    bars = len(set(line[:, ONSET] // 16))
    single = len(line) / len(source.notes)
    by_step = np.mean(leaps <= 4) * min(1.0, np.mean((leaps == 1) | (leaps == 2)) / 0.25)
    pace = np.interp(len(line) / bars, (1.3, 2.8, 7.5, 12), (0, 1, 1, 0.2))
    named = _is_named_lead(source)
    return float(single**1.5 * by_step * pace * min(1.0, bars / 40) ** 0.7 * (1.5 if named else 1))


def _accompanying_part(source: SourceTrack) -> int | None:
    program, notes = source.program, source.notes
    single = len(_top_line(notes)) > 0.85 * len(notes)
    sustained = np.median(notes[:, DURATION]) >= 4
    if program in BASS_PROGRAMS or (single and program >= 40 and np.median(notes[:, PITCH]) < 45):
        return BASS
    if _family(program) != STRINGS:
        return _family(program)
    if 56 <= program < 80:
        return None if single else STRINGS
    if program >= 80:
        return STRINGS if sustained else PIANO
    return STRINGS
