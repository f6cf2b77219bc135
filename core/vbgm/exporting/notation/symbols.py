"""Chord symbols: the user's as they were given, and the planned ones as the band plays them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from vbgm.cue.score import Cue
from vbgm.exporting.notation.elements import add, add_all
from vbgm.exporting.notation.grid import Grid
from vbgm.exporting.notation.marks import Mark
from vbgm.exporting.notation.spelling import names_in
from vbgm.exporting.notation.values import SIXTEENTH
from vbgm.music.chords import NO_CHORD, Chart, Chord
from vbgm.music.chords.degrees import SEVENTHS, number_of, sharps_in
from vbgm.music.chords.symbols import Symbol
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES

# MusicXML's kinds, with the degrees that each says beyond the root. An eleventh or thirteenth
# also says the extensions below it, which a chord need not have.
_KINDS = {
    "major": "3 5",
    "minor": "b3 5",
    "suspended-fourth": "4 5",
    "suspended-second": "2 5",
    "power": "5",
    "dominant": "3 5 b7",
    "major-seventh": "3 5 7",
    "minor-seventh": "b3 5 b7",
    "major-minor": "b3 5 7",
    "major-sixth": "3 5 6",
    "minor-sixth": "b3 5 6",
    "diminished": "b3 b5",
    "augmented": "3 #5",
    "half-diminished": "b3 b5 b7",
    "diminished-seventh": "b3 b5 bb7",
    "dominant-ninth": "3 5 b7 9",
    "major-ninth": "3 5 7 9",
    "minor-ninth": "b3 5 b7 9",
    "dominant-11th": "5 b7 9 11",
    "major-11th": "3 5 7 11",
    "minor-11th": "b3 5 b7 11",
    "dominant-13th": "3 5 b7 13",
    "major-13th": "3 5 7 13",
    "minor-13th": "b3 5 b7 13",
}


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
            chord = _as_played(plan.harmony_at(tick), () if plan.users_chords else heard), key
            if not plan.parts or (stopped and not plan.final):
                last = None
            elif tick < until and (chord != last or (plan.starts_section and tick == 0)):
                last = chord
                yield pulses, _element(*chord, cue.brief.chords)


def _element(chord: Chord, key: Key, chart: Chart | None) -> Element:
    """The kind and degrees say what the notes are, and the text says how it was written."""
    harmony = Element("harmony")
    if chord == NO_CHORD:
        add(harmony, "root/root-step", "C").set("text", "")
        add(harmony, "kind", "none").set("text", chord.quality)
        return harmony
    symbol = chart.as_written(chord, key) if chart else _spelled(chord, key)
    kind, changes = _kind_of(chord)
    add_all(harmony, "root", root_step=symbol.root[0], root_alter=sharps_in(symbol.root))
    add(harmony, "kind", kind).set("text", symbol.quality.replace("^", "Δ"))
    if symbol.bass:
        add_all(harmony, "bass", bass_step=symbol.bass[0], bass_alter=sharps_in(symbol.bass))
    for change, degree in changes:
        number = number_of(degree)
        # MusicXML counts an added degree from a dominant chord's, whose seventh is flat.
        alter = sharps_in(degree) + (number == 7)
        hidden = add_all(
            harmony, "degree", degree_value=number, degree_alter=alter, degree_type=change
        )
        hidden.set("print-object", "no")
    return harmony


def _spelled(chord: Chord, key: Key) -> Symbol:
    """With a bass that is named as the chord's own note."""
    symbol = chord.spelled(key)
    step, alter = names_in(chord, key)[(chord.bass + key.semitones_from_home) % 12]
    return symbol._replace(bass=(step + "#" * alter + "b" * -alter) * bool(symbol.bass))


def _kind_of(chord: Chord) -> tuple[str, list[tuple[str, str]]]:
    """The kind that says most of the chord, and what is added to it, altered or taken away."""
    have = set(chord.degrees[1:])
    kinds = {kind: {*degrees.split()} for kind, degrees in _KINDS.items()}
    # A kind's perfect fifth can be altered or taken away, and so can its major third.
    spare = {"5"} if have & {"3", "b3"} else {"5", "3"}

    def says(kind: str) -> tuple[bool, int, int]:
        said = kinds[kind] & have
        return bool(said & {*SEVENTHS}), len(said), -len(kinds[kind] - have)

    kind = max((each for each in kinds if kinds[each] <= have | spare), key=says)
    missing = kinds[kind] - have
    below = {"11th": {"9"}, "13th": {"9", "11"}}.get(kind[-4:], set())
    changes = []
    for degree in (each for each in chord.degrees[1:] if each not in kinds[kind]):
        natural = degree.lstrip("#b")
        if degree not in below:
            changes.append(("alter" if natural in missing | below else "add", degree))
        missing, below = missing - {natural}, below - {natural}
    return kind, [("subtract", each) for each in sorted(missing)] + changes


def _as_played(chord: Chord, pitches: Sequence[int]) -> Chord:
    """Without a seventh, suspension or bass note that these home-key pitches do not bear out."""
    if not pitches or chord == NO_CHORD:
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
