"""What vbgm reads from a tune's file, beside what music21 reads."""

import tarfile

import numpy as np
import pytest
from music21 import bar, converter, corpus, harmony, key, meter, midi, note, repeat, spanner, stream

from vbgm.inputs.tunes.tune import read_tune

SYMBOLS = (
    *("C", "F#m", "B-7", "E-maj7", "Dm7", "Bdim", "C#dim7", "G+", "Am7b5", "Dm7b5/F", "C6", "Fm6"),
    *("G9", "Am9", "FM9", "Dsus4", "Dsus2", "G7sus4", "Cadd9", "E7b9", "E7#9", "G7#5", "C/E"),
    *("AmM7", "D7#11", "Epower"),
)


def as_music21_reads(path):
    part = converter.parse(path, forceSource=True).parts[0].expandRepeats().stripTies().flatten()
    symbols = list(part.getElementsByClass(harmony.ChordSymbol))
    notes = [n for n in part.notes if n.quarterLength and not isinstance(n, harmony.Harmony)]
    return part, notes, symbols


def assert_same_melody(tune, notes):
    assert [each.pitch for each in tune.notes] == [max(each.pitches).midi for each in notes]
    gaps = np.diff([each.onset_pulses / 960 for each in tune.notes])
    assert gaps == pytest.approx(np.diff([float(each.offset) for each in notes]), abs=0.002)


def written(path, measures, *spanners):
    measures[0].insert(0, meter.TimeSignature("4/4"))
    stream.Score([stream.Part([*measures, *spanners])]).write("musicxml", path)
    return path


def measures_of(names):
    return [
        stream.Measure([note.Note(name, type="whole")], number=at)
        for at, name in enumerate(names, 1)
    ]


@pytest.mark.parametrize(
    "name", ["berlinAlexandersRagtime", "fosterBrownHair", "liliuokalani/aloha_oe", "bwv66.6"]
)
def test_a_real_score_has_the_notes_key_and_chords_that_music21_finds(name):
    tune = read_tune(path := corpus.getWork(name)).tune
    part, notes, symbols = as_music21_reads(path)
    assert_same_melody(tune, notes)
    # Foster's song has no signature, and spells F major with accidentals.
    stated = part.analyze("key") if "foster" in name else part[key.KeySignature][0]
    assert tune.key.in_mode(minor=False).tonic == 7 * stated.sharps % 12
    lead_in = tune.notes[0].onset_pulses / 960 - notes[0].offset - 4 * tune.first_chord_bar
    on_downbeats = {
        (each.offset + lead_in) / 4: each.root().pitchClass
        for each in symbols
        if (each.offset + lead_in) % 4 == 0
    }
    roots = [first.root for first, _ in tune.chords.bars] if tune.chords else []
    assert bool(roots) == bool(symbols)
    assert {at: roots[int(at)] for at in on_downbeats} == on_downbeats


def test_chord_symbols_that_music21_writes_have_the_notes_that_it_gives_them(tmp_path):
    measures = measures_of("C" * len(SYMBOLS))
    for measure, symbol in zip(measures, SYMBOLS, strict=True):
        measure.insert(0, harmony.ChordSymbol(symbol))
    tune, remarks = read_tune(written(tmp_path / "a.musicxml", measures))
    assert [({*chord.tones}, chord.bass) for chord, _ in tune.chords.bars] == [
        ({pitch.pitchClass for pitch in each.pitches}, each.bass().pitchClass)
        for each in map(harmony.ChordSymbol, SYMBOLS)
    ]
    assert remarks[1:] == ["Its chord symbols are played"]


@pytest.mark.parametrize(
    "marks",
    [
        {1: repeat.Fine, 4: repeat.DaCapoAlFine},
        {1: repeat.Segno, 2: repeat.Fine, 4: repeat.DalSegnoAlFine},
        {1: repeat.Coda, 2: repeat.DaCapoAlCoda, 3: repeat.Coda},
        {1: repeat.Segno, 2: repeat.Coda, 3: repeat.DalSegnoAlCoda, 4: repeat.Coda},
        {4: repeat.DaCapo},
    ],
)
def test_jumps_that_music21_writes_are_taken_as_it_takes_them(tmp_path, marks):
    measures = measures_of("CDEFG")
    for at, sign in marks.items():
        measures[at].insert(0, sign())
    path = written(tmp_path / "a.musicxml", measures)
    assert_same_melody(read_tune(path).tune, as_music21_reads(path)[1])
    assert len(read_tune(path).tune.notes) > len(measures)


def test_endings_that_music21_writes_are_taken_as_it_takes_them(tmp_path):
    measures = measures_of("CDEFGA")
    measures[1].leftBarline, measures[3].rightBarline = bar.Repeat("start"), bar.Repeat("end")
    endings = (
        spanner.RepeatBracket(measures[2:4], number=1),
        spanner.RepeatBracket(measures[4], number=2),
    )
    path = written(tmp_path / "a.musicxml", measures, *endings)
    assert_same_melody(read_tune(path).tune, as_music21_reads(path)[1])
    assert len(read_tune(path).tune.notes) == 7


def test_a_bar_that_music21_splits_at_a_repeat_sign_is_one_bar(tmp_path):
    jig = "X:1\nM:6/8\nL:1/8\nK:G\nD|GAB c2A|BGE D2:|\n|:d|gfe d2B|cAF G2:|\n"
    converter.parse(jig, format="abc").write("musicxml", path := tmp_path / "a.musicxml")
    tune = read_tune(path).tune
    eighths = [at + 12 * lap for lap in range(4) for at in (5, 6, 7, 8, 9, 11, 12, 13, 14, 15)]
    assert [each.onset_pulses / 480 for each in tune.notes] == eighths


def test_real_lead_sheets_come_through_note_for_note(test_data, tmp_path):
    with tarfile.open(test_data / "music" / "tunes.tar.xz") as archive:
        sheets = [each for each in archive if "openewld/" in each.name and ".mid" in each.name]
        files = [archive.extractfile(each).read() for each in sheets[::6]]
    assert len(files) > 20
    for data in files:
        (theirs := midi.MidiFile()).readstr(data)
        events = midi.translate.getTimeForEvents(theirs.tracks[1])
        (tmp_path / "a.mid").write_bytes(data)
        pitches = [each.pitch for each in read_tune(tmp_path / "a.mid").tune.notes]
        assert pitches == [event.pitch for _, event in events if event.isNoteOn()]
