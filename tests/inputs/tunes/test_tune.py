from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage

from inputs.tunes.scores import note, notes, score
from songs import song_tracks, write_midi_song
from vbgm.inputs.tunes.melody import top_line
from vbgm.inputs.tunes.tune import read_tune
from vbgm.music.notes import Note
from vbgm.support.errors import InputError, LimitError

MAJOR = (0, 2, 4, 5, 7, 7, 9, 7, 5, 4, 2, 4, 2, -1, 2, 0)
MINOR = (0, 2, 3, 5, 7, 7, 8, 7, 5, 3, 2, 3, 2, -1, 2, 0)


@pytest.fixture
def tune(tmp_path):
    def reading(line, *metas):
        timed = [each if isinstance(each, tuple) else (0, each) for each in metas]
        return read_tune(write_midi_song(tmp_path / "a.mid", [("", 0, False, line)], timed)).tune

    return reading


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
    ("degrees", "tonic", "stated", "key"),
    [
        (MAJOR, 63, "C", "Eb major"),
        (MINOR, 62, "C", "D minor"),
        (MINOR, 64, "G", "E minor"),
        (MAJOR, 69, "Bb", "A major"),
        ((4, 2, 0, 2, 4, 4, 7, 0), 67, "D", "D major"),
    ],
)
def test_a_signature_counts_only_if_the_notes_agree(tune, degrees, tonic, stated, key):
    assert str(tune(line(degrees, tonic), MetaMessage("key_signature", key=stated)).key) == key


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
    (tmp_path / "a.musicxml").write_text(score(*bars, metre=(3, 4)))
    found = read_tune(tmp_path / "a.musicxml").tune
    assert (found.metre, str(found.key), found.pickup) == ("3/4", "G major", True)
    assert [each.onset_pulses for each in found.notes[:2]] == [1920, 2880]


def test_what_cannot_be_a_theme_says_why(tune, tmp_path):
    assert len(tune(line(MAJOR * 64)).notes) == 1024
    with pytest.raises(LimitError, match="257 bars"):
        tune(line((*MAJOR * 64, 0)))
    with pytest.raises(InputError, match="no pitched notes"):
        read_tune(write_midi_song(tmp_path / "a.mid", song_tracks(0)[:1]))
