from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage

from inputs.tunes.scores import BACK, FORWARD, harmony, key, note, notes, write_score
from songs import song_tracks, write_midi_song
from vbgm.inputs.tunes.melody import top_line
from vbgm.inputs.tunes.tune import read_tune
from vbgm.music.chords import Chart
from vbgm.music.harmony import Key
from vbgm.music.notes import Note
from vbgm.support.errors import InputError, LimitError

MAJOR = (0, 2, 4, 5, 7, 7, 9, 7, 5, 4, 2, 4, 2, -1, 2, 0)
MINOR = (0, 2, 3, 5, 7, 7, 8, 7, 5, 3, 2, 3, 2, -1, 2, 0)
SLASHED = '<attributes><measure-style><slash type="{}"/></measure-style></attributes>'


@pytest.fixture
def tune(tmp_path):
    def reading(line, *metas):
        timed = [each if isinstance(each, tuple) else (0, each) for each in metas]
        return read_tune(write_midi_song(tmp_path / "a.mid", [("", 0, False, line)], timed)).tune

    return reading


@pytest.fixture
def read(tmp_path):
    def reading(*bars, asked=None, **settings):
        return read_tune(write_score(tmp_path / "a.musicxml", *bars, **settings), asked)

    return reading


def beats(tune):
    return [each.onset_pulses / 960 for each in tune.notes]


def pitches(tune):
    return [each.pitch for each in tune.notes]


def line(degrees, tonic=60, start=0):
    return [(start + 4 * at, 4, tonic + degree) for at, degree in enumerate(degrees)]


def metre(numerator, denominator):
    return MetaMessage("time_signature", numerator=numerator, denominator=denominator)


def test_the_melody_is_found_among_unnamed_tracks_and_starts_in_its_own_bar(tmp_path):
    tracks = [("", *rest) for _, *rest in song_tracks(1, tonic=2, bars=8, late_ticks=32)]
    found = read_tune(write_midi_song(tmp_path / "a.mid", tracks)).tune
    wanted = [
        Note((tick - 32) * 240, ticks * 240, pitch, 90) for tick, ticks, pitch in tracks[3][3]
    ]
    assert (list(found.notes), str(found.key), found.pickup) == (wanted, "D major", False)


def test_a_pianos_left_hand_is_no_part_of_the_tune(tune):
    right = [(0, 8, 72), (8, 4, 74), (16, 12, 76), (28, 4, 72)]
    left = [(tick, 2, (48, 55, 52, 55)[tick // 2 % 4]) for tick in range(0, 32, 2)]
    assert [each.pitch for each in tune([*right, (0, 8, 67), *left]).notes] == [72, 74, 76, 72]


@given(
    st.lists(
        st.builds(
            Note, st.integers(0, 9000), st.integers(1, 2000), st.integers(30, 90), st.just(80)
        ),
        min_size=1,
    )
)
def test_a_top_line_is_one_of_the_given_notes_at_a_time(given_notes):
    top = top_line(sorted(given_notes))
    assert all(a.onset_pulses < a.end_pulses <= b.onset_pulses for a, b in pairwise(top))
    assert (
        set()
        < {(n.onset_pulses, n.pitch) for n in top}
        <= {(n.onset_pulses, n.pitch) for n in given_notes}
    )


@pytest.mark.parametrize(
    ("degrees", "tonic", "stated", "name"),
    [
        (MAJOR, 63, "C", "Eb major"),
        (MINOR, 62, "C", "D minor"),
        (MINOR, 64, "G", "E minor"),
        (MAJOR, 69, "Bb", "A major"),
        ((4, 2, 0, 2, 4, 4, 7, 0), 67, "D", "D major"),
    ],
)
def test_a_signature_counts_only_if_the_notes_agree(tune, degrees, tonic, stated, name):
    assert str(tune(line(degrees, tonic), MetaMessage("key_signature", key=stated)).key) == name


@pytest.mark.parametrize(
    ("signature", "start", "count", "read_as", "first_tick", "pickup"),
    [
        ((4, 4), 28, 16, "4/4", 12, True),
        ((4, 4), 4, 15, "4/4", 4, False),
        ((4, 4), 4, 16, "4/4", 4, True),
        ((4, 4), 15.8, 16, "4/4", 0, False),
        ((2, 4), 4, 16, "4/4", 12, True),
        ((2, 2), 16, 16, "4/4", 0, False),
        ((3, 4), 8, 16, "3/4", 8, True),
        ((12, 8), 22, 16, "6/8", 10, True),
    ],
)
def test_metre_and_pickup(tune, signature, start, count, read_as, first_tick, pickup):
    found = tune(line(MAJOR[:count], start=start), metre(*signature))
    assert (found.metre, found.notes[0].onset_pulses, found.pickup) == (
        read_as,
        first_tick * 240,
        pickup,
    )


def test_a_scores_short_first_bar_is_a_pickup(tmp_path):
    bars = note("D4"), notes("G4 A4 B4"), notes("C5 F#4 G4")
    found = read_tune(write_score(tmp_path / "a.musicxml", *bars, metre=(3, 4))).tune
    assert (found.metre, str(found.key), found.pickup) == ("3/4", "G major", True)
    assert [each.onset_pulses for each in found.notes[:2]] == [1920, 2880]


def test_what_cannot_be_a_theme_says_why(tune, tmp_path):
    assert len(tune(line(MAJOR * 64)).notes) == 1024
    with pytest.raises(LimitError, match="257 bars"):
        tune(line((*MAJOR * 64, 0)))
    with pytest.raises(InputError, match="no pitched notes"):
        read_tune(write_midi_song(tmp_path / "a.mid", song_tracks(0)[:1]))


@pytest.mark.parametrize(
    ("stated", "names", "name"),
    [
        (key(0, "major"), "A4 C5 A4 E4 A4 D5 B4 C5", "C major"),
        (key(0, "major"), "A4 C5 E5 C5 D5 B4 G4 A4", "C major"),
        (key(0, "minor"), "C4 E4 G4 E4 F4 D4 B3 C4", "A minor"),
        (key(1, "major"), "C4 E4 G4 E4 F4 D4 B3 C4", "G major"),
        (key(0, "dorian"), "D4 F4 A4 B4 A4 F4 E4 D4", "D minor"),
        (key(-1), "D4 F4 A4 Bb4 A4 F4 E4 D4", "D minor"),
        # These two are what a program writes when it is told nothing.
        (key(0, "major"), "A4 C5 E5 C5 D5 B4 G#4 A4", "A minor"),
        (key(0, "major"), "Eb4 G4 Bb4 G4 Ab4 F4 D4 Eb4", "Eb major"),
    ],
)
def test_a_score_is_in_the_key_that_it_states(read, stated, names, name):
    halves = (notes(" ".join(names.split()[at : at + 4])) for at in (0, 4))
    assert str(read(*halves, attributes=stated).tune.key) == name


def test_a_key_that_the_user_gives_settles_one_that_is_in_doubt(read):
    bars = notes("G4 A4 B4 C5"), notes("D5 E5 G4 C5")
    assert str(read(*bars).tune.key) == "C major"
    assert str(read(*bars, asked=Key.parse("G")).tune.key) == "G major"
    stated = read(*bars, asked=Key.parse("G"), attributes=key(0, "major"))
    assert str(stated.tune.key) == "C major"


def test_chord_symbols_follow_the_repeats_and_last_until_the_next(read):
    whole, half = note("E4", 16), note("E4", 8)
    over_f = "<bass><bass-step>F</bass-step></bass>"
    found, remarks = read(
        note("G4"),
        FORWARD + harmony("C") + whole,
        whole,
        harmony("D", "half-diminished", over_f) + half + harmony("G", "dominant") + half + BACK,
        harmony("C", "none") + half + harmony("Bb", "minor") + harmony("E") + half,
    )
    once = "| C | C | Dm7b5/F G7"
    assert (found.chords, found.first_chord_bar) == (Chart.parse(f"{once * 2} | N.C. Bbm |"), 1)
    assert remarks[1:] == ["Its chord symbols are played"]


def test_a_transposing_parts_chord_symbols_sound_where_its_notes_do(read):
    clarinet = f"{key(2)}<transpose><chromatic>-2</chromatic></transpose>"
    found = read(harmony("D") + note("D4", 16), attributes=clarinet).tune
    assert (pitches(found), found.chords, str(found.key)) == ([60], Chart.parse("C"), "C major")


def test_a_crowded_bar_keeps_the_chords_that_sound_longest_and_says_so(read):
    def bar(*chords):
        return "".join(harmony(root) + note("E4", ticks) for root, ticks in chords)

    found, remarks = read(
        bar(("C", 2), ("D", 6), ("E", 6), ("F", 2)), bar(("G", 12), ("A", 4)), bar(("B", 16))
    )
    assert found.chords == Chart.parse("| D E | G A | B |")
    assert remarks[-1] == "Left out, as half a bar holds only its longest chord: C, F"


def test_a_symbol_that_cannot_be_read_is_played_as_its_triad_and_named(read):
    odd = harmony("F").replace("<kind>major", '<kind text="|x2">other')
    found, remarks = read(odd + note("F4", 16))
    assert (found.chords, remarks[-1]) == (Chart.parse("F"), "Played more plainly: F|x2 as F")


@pytest.mark.parametrize(
    ("bar", "named"),
    [
        (note("B4", 8, "<notehead>slash</notehead>") * 2, "2 slashes"),
        (note("B4", 16, "<notehead>x</notehead>"), "1 spoken note"),
        (note("B4", 8, "<cue/>") + note("B4", 8, '<type size="cue">half</type>'), "2 cue notes"),
        (note("B4", 0, "<grace/>") + note("-", 16), "1 grace note"),
        (
            SLASHED.format("start") + notes("B4 B4 B4 B4") + SLASHED.format("stop"),
            "4 slashes",
        ),
    ],
)
def test_what_is_not_melody_is_left_out_and_named(read, bar, named):
    found, remarks = read(note("F4", 16), bar, note("A4", 16))
    assert (pitches(found), beats(found)) == ([65, 69], [0, 8])
    assert remarks[1:] == [f"Left out of the tune: {named}"]


@pytest.mark.parametrize(
    ("tonic", "switches"),
    [
        (60, [(15, 0.5, 24), (47, 0.5, 25)]),
        (60, [(16, 64, 108)]),
        (72, [(15 + 4 * at, 0.5, 12 + at % 3) for at in range(16)]),
        (40, [(15, 33, 84), (47, 33, 86)]),
    ],
)
def test_key_switches_are_left_out_and_named(tmp_path, tonic, switches):
    track = ("Strings", 0, False, [*switches, *line(MAJOR, tonic, start=16)])
    found, remarks = read_tune(write_midi_song(tmp_path / "a.mid", [track]))
    assert (pitches(found), beats(found)) == ([tonic + d for d in MAJOR], list(range(16)))
    assert remarks[1].startswith(f"Left out of the tune: {len(switches)} key switch")


def test_a_scores_double_stops_cost_it_none_of_its_low_notes(read):
    high = note("A5") + note("F5", 4, "<chord/>")
    assert pitches(read(high * 4, notes("A3 B3 C4 D4")).tune) == [81] * 4 + [57, 59, 60, 62]


@pytest.mark.parametrize(
    ("signature", "played_in", "bar_beats"),
    [
        *(((3, 8), "6/8", 1.5), ((6, 4), "3/4", 6), ((9, 8), "3/4", 3), ((3, 2), "3/4", 3)),
        *(((4, 2), "4/4", 8), ((6, 16), "6/8", 3), ((5, 4), "4/4", 5), ((7, 8), "4/4", 3.5)),
    ],
)
def test_another_metre_keeps_its_rhythm_in_one_that_holds_it(read, signature, played_in, bar_beats):
    count, unit = signature
    found, remarks = read(*[note("C4", 16 // unit) * count] * 4, metre=signature)
    assert (found.metre, found.pickup) == (played_in, False)
    assert beats(found) == pytest.approx([at * bar_beats / count for at in range(4 * count)])
    assert remarks[1].startswith(f"Its {count}/{unit} is played in {played_in}")
    assert found.in_triplets == (count == 9)


def test_a_pickup_that_is_repeated_stays_in_the_tunes_metre(tune):
    """MuseScore's MIDI gives each short bar a time signature of its own."""
    changes = ((0, 1), (1, 4), (13, 3), (16, 1), (17, 4), (29, 3))
    found = tune(line(MAJOR * 2), *((480 * beat, metre(count, 4)) for beat, count in changes))
    assert (found.metre, found.pickup, beats(found)) == ("4/4", True, list(range(3, 35)))


def test_a_repeated_pickup_takes_the_end_of_a_last_note(read):
    found = read(note("G4"), notes("C5 D5 E5 D5"), note("C5", 16) + BACK).tune
    assert beats(found) == [3, 4, 5, 6, 7, 8, 11, 12, 13, 14, 15, 16]


def test_after_an_odd_bar_the_tune_is_still_on_the_bands_strong_beats(tune, tmp_path):
    half_bar = tune(line(MAJOR), (1920, metre(2, 4)), (2880, metre(4, 4)))
    assert beats(half_bar) == list(range(16))
    changes = [(1920, metre(3, 4)), (3360, metre(4, 4))]
    path = write_midi_song(tmp_path / "b.mid", [("", 0, False, line(MAJOR))], changes)
    found, remarks = read_tune(path)
    assert beats(found) == [*range(7), *range(8, 17)]
    assert remarks[1].startswith("1 bar is held longer than written")


def test_repeats_may_take_a_tune_past_64_bars(read):
    bars = note("G4", 16), note("F4", 16), FORWARD + note("E4", 16), *[note("D4", 16)] * 30
    assert len(read(*bars, note("C4", 16) + BACK).tune.bars) == 66
