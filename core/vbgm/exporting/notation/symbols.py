"""Chord symbols: the user's as they were given, and the planned ones as the band plays them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vbgm.cue.score import Cue
from vbgm.exporting.notation.elements import chord_symbol
from vbgm.exporting.notation.grid import Grid
from vbgm.exporting.notation.marks import Mark
from vbgm.exporting.notation.values import SIXTEENTH
from vbgm.music.chords import Chord
from vbgm.music.metre import METRES


def chord_symbols(cue: Cue, grid: Grid) -> Iterator[Mark]:
    """A symbol where the chord changes or a section starts, and none during a stop or a silence."""
    sheet, sounding = cue.sheet, {} if cue.brief.chords else _sounding(cue, grid)
    tempo_map, stops, last = sheet.tempo_map, [rest.start_seconds for rest in sheet.rests], None
    for bar, plan in enumerate(sheet.bars):
        half = min(METRES[plan.metre].second_chord_tick, plan.ticks)
        whole = plan.final or plan.harmony_at(0) == plan.harmony_at(half)
        for tick, until in ((0, half), (half, plan.ticks))[: 1 if plan.final else 2]:
            start = tempo_map.played_pulses[bar]
            pulses, later = (start + t * SIXTEENTH for t in (tick, until))
            stop = bisect_right(stops, tempo_map.seconds_at(pulses - 1)) - 1
            # A symbol stays if the band comes back before the next one.
            stopped = stop >= 0 and tempo_map.seconds_at(later - 1) < sheet.rests[stop].end_seconds
            key = sheet.scene_of(bar).key
            heard = [
                pitch - key.semitones_from_home
                for each in (range(plan.ticks) if whole else range(tick, until))
                for pitch in sounding.get(start + each * SIXTEENTH, ())
            ]
            chord = _as_played(plan.harmony_at(tick), heard), key
            if not plan.parts or (stopped and not plan.final):
                last = None
            elif tick < until and (chord != last or (plan.starts_section and tick == 0)):
                last = chord
                yield pulses, chord_symbol(*chord)


def _as_played(chord: Chord, pitches: Sequence[int]) -> Chord:
    """Without a seventh, suspension or bass note that these home-key pitches do not bear out."""
    if not pitches:
        return chord
    bass = chord.bass if chord.bass == min(pitches) % 12 else chord.root
    heard, triad = Counter(pitch % 12 for pitch in pitches), Chord.of_triad(chord.triad)
    own, plain = {*replace(chord, bass=chord.root).tones}, {*triad.tones}
    colour, against = (sum(heard[tone] for tone in tones) for tones in (own - plain, plain - own))
    unplayed = against > colour or (plain < own and not colour)
    return replace(triad if unplayed else chord, bass=bass)


def _sounding(cue: Cue, grid: Grid) -> dict[int, list[int]]:
    """The band's pitches at each written sixteenth."""
    sounding = defaultdict(list)
    for track in cue.score.tracks:
        for note in () if track.percussive else grid.notes[track.name]:
            for pulses in range(note.start - note.start % SIXTEENTH, note.end, SIXTEENTH):
                sounding[pulses].append(note.pitch)
    return sounding
