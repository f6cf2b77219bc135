"""Charts as musicians type and paste them."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbgm import InputError
from vbgm.music.chords import Chart, Chord
from vbgm.music.harmony import Key

BLUES = "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 C7"


def bars(text):
    """Bars between spaces, and a comma between the halves of one."""
    halves = (bar.split(",") for bar in text.split())
    return tuple((Chord.parse(each[0]), Chord.parse(each[-1])) for each in halves)


@pytest.mark.parametrize(
    "typed",
    [
        *("C G a F", "c g am f", "C | G\nAm | F", "| C | G |\r\n| Am | F |\r\n", "C|G|Am|F"),
        *("C-G-Am-F", "C - G - Am - F", "C\u2013G\u2013Am\u2013F", "C, G, Am, F.", "C;G;Am;F"),
        *("C → G → Am → F", "C->G->Am->F", "C / G / Am / F", "C\tG\tAm\tF", "C\nG\n\nAm\nF"),
        *("[C] [G] [Am] [F]", "[C][G][Am][F]", "I V vi IV", "I-V-vi-IV", "I V VIm IV", "C G A- F"),
        *("Do Sol Lam Fa", "C/// G/// Am/// F///", "C - - - G - - - Am - - - F - - -"),
        *("\ufeff“C\u00a0G\u200b Am F”", "\uff23 G Am F", "‖ C │ G │ Am │ F ‖", "[C |G |A- |F ]"),
        *("C major, G major, A minor, F major", "4/4 | C / / / | G . . . | Am | F ||"),
        *("Chords: C G Am F", "Verse 1:\nC G\n[Chorus]\nAm F", "A: | C | G |\nB: | Am | F |"),
        *("[A]\n| C | G |\n[B]\n| Am | F |", "My song\nTempo: 90\n\nC G Am F\n-----"),
        "C        G\nA day in a life\nAm   F\nI am here",
        "{title: Boat}\n# Slowly\n{soc}\n[C]Row your [G]boat\nand on we go\n[Am]A [F]day\n{eoc}",
    ],
)
def test_one_progression_is_read_however_it_is_laid_out(typed):
    assert Chart.parse(typed).bars == bars("C G Am F")


@pytest.mark.parametrize(
    ("typed", "played"),
    [
        ("Dm7 G7 C7M F7M", "Dm7 G7 Cmaj7 Fmaj7"),
        ("DMadd9 G A D", "Dadd9 G A D"),
        ("Am7b5 D7b13 Gm6/9 C7#11", "Aø D7(b13) Gm69 C7(#11)"),
        ("A7-5 Dm7(9) G7+5 C4", "A7b5 Dm9 G7#5 Csus4"),
        ("D-7-G7-5-C^7", "Dm7 G7b5 Cmaj7"),
        ("G7 (b9, #11) C", "G7b9#11 C"),
        ("C N.C. F (N.C.) G no chord", "C NC F NC G NC"),
        ("E A H7", "E A B7"),
        ("F B d H7 Es fis", "F Bb Dm B7 Eb F#m"),
        ("i VI III VII", "Am F C G"),
        ("i bVII bVI V7", "Am G F E7"),
        ("I V7/vi ii7 I64 V65 vii° I/3", "C E7 Dm7 C/G G7/B Bdim C/E"),
        ("| C G | Am / F / | % |   | / G |", "C,G Am,F Am,F F F,G"),
        ("|: C | G :| F | G |", "C G C G F G"),
        ("C | G :|: F | Am :|", "C G C G F Am F Am"),
        ("𝄆 C G 𝄇 F", "C G C G F"),
        ("{C |G }F |x ]", "C G C G F F"),
        ("|: C | G :| x3 F |", "C G C G C G F"),
        ("|: C | G (3x) :|", "C G C G C G"),
        ("C G x2\nF", "C G C G F"),
        ("C x3 G x2", "C C C G G"),
        ("|: C |1. G :|2. F |", "C G C F"),
        ("|: C |[1 Dm | G :|\n[2 F | Am ||", "C Dm G C F Am"),
        ("|: C |1. G | Am :| F |", "C G Am C F"),
        ("|: C |1.,2. G :|3. F |", "C G C G C F"),
        ("| C | G Fine | F | Am D.C. al Fine |", "C G F Am C G"),
        ("C | Segno G | F To Coda | Am D.S. al Coda | Coda C", "C G F Am G F C"),
    ],
)
def test_a_chart_plays_what_it_says(typed, played):
    assert Chart.parse(typed).bars == bars(played)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("C Xm", "unknown chord 'Xm'"),
        ("C G\nCmjor", "unknown chord 'Cmjor'"),
        ("[C]la [Gx7]la", "unknown chord 'Gx7'"),
        ("C G\nrepeat twice", "unknown chord 'repeat'"),
        ("|C F G Am|", "too many"),
        ("C g am f", "'g' could be major or minor"),
        ("C G AM F", "'AM' could be minor or major"),
        ("DM7 G7 CMAJ7", "'DM7' could be minor or major"),
        ("Fis B", "B flat or B natural"),
        ("I V VI IV", "'VI' could be major or minor"),
        ("I6 IV", "added sixth or be an inversion"),
        ("I IV/V", "another bass"),
        ("C V", "named in two ways"),
        ("C-G-\nAm", "could mean minor"),
        ("C G\nAm | F", "one bar or several"),
        ("| C | | G |", "a bar or a double bar line"),
        ("C Am DM G", "'DM' could be minor or major"),
        ("Dm7 G7, C, Am", "how long each chord"),
        ("Dm7 G7\tC", "how long each chord"),
        ("C / G /", "how long each chord"),
        ("[A] | C | G |", "a chord or a heading"),
        ("Capo 2\nC G", "as written or as they sound"),
        ("C G\nChorus x2", "what 'Chorus x2' repeats"),
        ("|: C | G |", "has no :|"),
        ("|: C |1. G :|3. F |", "never reach bar 3"),
        ("| C | G D.S. |", "no bar is marked Segno"),
        ("% C", "no chord to repeat"),
        ("N.C.", "there are no chords"),
    ],
)
def test_what_is_wrong_or_could_mean_two_things_gets_one_line(typed, cause):
    with pytest.raises(InputError) as error:
        Chart.parse(typed)
    assert cause in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "typed",
    ["C " * 10**6, "C " * 29_000, "C G x9999", "|: C :| x9999", "(" * 50_000, " " * 50_000 + "?"],
    ids=lambda text: f"{text[:4]}{len(text)}",
)
def test_too_much_is_refused_quickly(typed):
    started = time.process_time()
    with pytest.raises(InputError):
        Chart.parse(typed)
    assert time.process_time() - started < 2


PIECES = (*"CGAbm#79/|:-+%.[](){}\n x2", "maj", "sus", "vi", "I", "N.C.", "1.", "D.C.", "Fine", "H")


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_refused_or_is_a_chart_that_survives_a_change_of_key(text):
    try:
        chart = Chart.parse(text)
    except InputError:
        return
    higher = Key((chart.key.tonic + 3) % 12, chart.key.minor)
    assert chart.transposed(chart.key, higher).at_home(higher) == chart.at_home(chart.key)


@pytest.mark.parametrize(
    ("chart", "key"),
    [
        ("F#m D A E", "F# minor"),
        ("C G Am F", "C major"),
        ("Dm7, G7, Cmaj7", "C major"),
        ("Am Dm E7 Am", "A minor"),
        ("Dø G7alt Cm69", "C minor"),
        ("N.C. Eb Ab Bb", "Eb major"),
        ("Key: G\nC D Em C", "G major"),
        (BLUES, "C major"),
        ("A7 D7 A7 A7 D7 D7 A7 A7 E7 D7 A7 E7", "A major"),
        ("E9 E9 E9 E9 A9 A9 E9 E9 B7#9 A9 E9 B7#9", "E major"),
        ("G G G G7 C7 C7 G G D7 C7 G D7", "G major"),
        (
            "F7 | Bb7 | F7 | Cm7 F7 | Bb7 | Bdim7 | F7 | Aø D7 | Gm7 | C7 | F7 D7 | Gm7 C7",
            "F major",
        ),
        ("Cm7 Cm7 Cm7 Cm7 Fm7 Fm7 Cm7 Cm7 Ab7 G7 Cm7 Cm7", "C minor"),
        ("D7 G7 C", "C major"),
    ],
)
def test_chords_set_the_key(chart, key):
    assert str(Chart.parse(chart).key) == key


@pytest.mark.parametrize(
    ("typed", "key", "played"),
    [("I V vi IV", "D", "D A Bm G"), ("i iv V7", "Gm", "Gm Cm D7"), ("i VI", "E", "Em C")],
)
def test_roman_numerals_count_from_the_keys_tonic(typed, key, played):
    chart, key = Chart.parse(typed), Key.parse(key)
    assert [first.symbol(key) for first, _ in chart.at_home(key)] == played.split()
    assert Chart.parse(f"Key: {key.symbol}\n{typed}").bars == bars(played)
