"""One chord symbol, however it is written."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from vbgm import InputError
from vbgm.music.chords import NO_CHORD, QUALITIES, Chord
from vbgm.music.chords.qualities import is_quality
from vbgm.music.harmony import Key

C_MAJOR = Key(0, False)
# Each line is a chord's notes in semitones above the root, then ways to write it.
SPELLINGS = """
    0 4 7: maj M major -Dur
    0 3 7: m min mi - MI minor -Moll
    0 4 7 11: maj7 M7 7M ma7 MA7 Δ ∆7 △7 ^ ^7 j7 (maj7) Maj7 7maj
    0 3 7 10: m7 -7 mi7 min7 \u20137 m⁷
    0 3 7 11: mmaj7 mM7 m(maj7) m(7M) -^7 m/maj7 m#7 -Δ
    0 3 6: dim ° º o m(b5) m5-
    0 3 6 9: dim7 °7 º7 o7 07
    0 3 6 10: m7b5 ø Ø7 h7 h -7b5 m7(5-) m7-5 m7♭5 m7/5- hdim7
    0 4 8: aug + +5 5+ (#5)
    0 4 8 10: 7#5 +7 aug7 7+5 7(5+) 7(+5) 7aug
    0 4 8 11: maj7#5 +maj7 maj7+ 7M(#5)
    0 4 6 10: 7b5 7-5 7(b5)
    0 5 7: sus4 sus 4 sus(4) SUS4
    0 2 7: sus2
    0 5 7 10: 7sus4 7sus sus7 7(4) 7/4 4/7
    0 5 7 10 2: 9sus 9sus4 sus9 11 7(4/9) 7sus4(9)
    0 5 7 10 1: 7b9sus 7sus(b9)
    0 5 7 2: sus2sus4 sus(9) sus4add9
    0 4 7 2: add9 Madd9 (9) 2 add2 (add9)
    0 3 7 2: madd9 m(add2) m(9)
    0 4 7 5: add4 add11
    0 4 7 9: 6 M6 add6 maj6
    0 4 7 9 2: 69 6/9 6(9) 6add9
    0 3 7 9 2: m69 m6/9 -69
    0 3 7 8: mb6 -b6
    0 4 7 10 2: 9 7(9) 7/9 dom9
    0 3 7 10 2: m9 m7(9) -9
    0 4 7 11 2: maj9 ^9 7M(9) M9
    0 4 7 10 1: 7b9 7(b9) 7-9 7/9- 7♭9
    0 4 7 10 3: 7#9 7+9 7(9+)
    0 4 7 10 6: 7#11 7+11 7(#4)
    0 4 7 10 8: 7b13 7(13-) 7(b6)
    0 4 7 10 9: 13 7(13) 7/6 7(add13)
    0 4 7 10 1 9: 13b9 7(b9,13) 7(b9/13)
    0 4 7 10 1 6: 7b9#11 7(b9,#11) 7(#11)(b9)
    0 4 8 10 1 3 6: 7alt alt 7(alt)
    0 4 7 10 5: 7susadd3 7add11
    0 7: 5 (no3) omit3
    0 4 10: 7(no5) 7omit5
"""
ROWS = [line.split(":") for line in SPELLINGS.strip().splitlines()]
ITEMS = (
    *("7", "9", "11", "13", "6", "maj7", "maj9", "sus", "sus2", "add9", "add11", "add13", "alt"),
    *("b5", "#5", "b9", "#9", "#11", "b13", "b6", "no3", "no5", "(9)", "(11)", "aug"),
)


@pytest.mark.parametrize(("notes", "spellings"), ROWS, ids=[row[1].split()[0] for row in ROWS])
def test_a_chord_has_its_notes_however_it_is_written(notes, spellings):
    tones = tuple((2 + int(each)) % 12 for each in notes.split())
    read = {each: Chord.parse(f"D{each}").tones for each in spellings.split()}
    assert read == dict.fromkeys(spellings.split(), tones)


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        *(("B♭sus", "Bbsus4"), ("F♯m", "F#m"), ("c+", "Caug"), ("H7", "B7"), ("Fism", "F#m")),
        *(("Es7", "Eb7"), ("Esus", "Esus4"), ("Assus4", "Absus4"), ("D/Fis", "D/F#")),
        *(
            ("Solm7", "Gm7"),
            ("Sib/Ré", "Bb/D"),
            ("Cm6/9/G", "Cm69/G"),
            ("Bbb", "A"),
            ("nc", "N.C."),
        ),
        ("\u0410m", "Am"),
    ],
)
def test_notes_have_several_names(typed, usual):
    assert Chord.parse(typed) == Chord.parse(usual)


@pytest.mark.parametrize(
    "quality",
    [
        *("", "m", "7", "maj7", "m7", "dim", "dim7", "aug", "6", "m6", "9", "m9", "sus2", "sus4"),
        *("7sus4", "m7b5", "7b5", "7#5", "7b9", "7#9", "7#11", "7b13", "add9", "madd9", "mM7"),
        *("7b9#11", "7#5#9", "9#11", "9b5", "maj7#11", "maj7#5", "7b9b13", "m7add11", "7omit5"),
    ],
)
def test_a_chord_has_the_notes_that_music21_gives_it(quality):
    harmony = pytest.importorskip("music21.harmony")
    for symbol in (f"D{quality}", f"F#{quality}/E"):
        theirs = {pitch.pitchClass for pitch in harmony.ChordSymbol(symbol).pitches}
        assert {*Chord.parse(symbol).tones} == theirs


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("C7+", "C7#5 or Cmaj7"),
        ("F7+(9)", "F7#5 or Fmaj7"),
        ("Am+7", r"Am7#5 or Am\(maj7\)"),
        ("C+9", "C9#5 or Cadd9"),
        ("C-5", r"Cm or C\(b5\)"),
    ],
)
def test_a_symbol_with_two_readings_names_both(typed, readings):
    with pytest.raises(InputError, match=f"could mean {readings};"):
        Chord.parse(typed)


@pytest.mark.parametrize("typed", ["", "X", "C8", "C7m", "Cmja7", "C(b9", "C/X", "CG", "C7b"])
def test_what_is_no_chord_is_refused(typed):
    with pytest.raises(InputError, match="unknown chord"):
        Chord.parse(typed)


@settings(max_examples=400)
@given(
    st.sampled_from(["", "m", "dim", "ø", "+"]),
    st.lists(st.sampled_from(ITEMS), max_size=4),
    st.integers(0, 11),
    st.integers(0, 11),
)
def test_any_chords_symbol_reads_back_as_that_chord(triad, items, root, bass):
    quality = triad + ",".join(items)
    assume(is_quality(quality) and not quality.startswith(("+9", "b", "#")))
    typed = Chord.parse(f"C{quality}")
    chord = Chord(root, typed.quality, bass)
    assert Chord.parse(chord.symbol(C_MAJOR)) == chord
    assert len({*chord.intervals}) == len(chord.intervals)
    assert chord.ruled_out.isdisjoint(chord.tones)


def test_the_common_qualities_keep_the_names_that_stored_cues_and_models_have():
    assert [Chord.parse(f"C{name}").quality for name in QUALITIES] == [*QUALITIES]


def test_no_chord_is_the_same_in_every_key():
    assert NO_CHORD.moved(3) == NO_CHORD.in_other_mode(to_minor=True) == NO_CHORD
    assert NO_CHORD.symbol(Key.parse("Eb")) == "N.C."
