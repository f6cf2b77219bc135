import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbgm import InputError
from vbgm.cue.analysis import Analysis, Cut
from vbgm.cue.brief import Brief, Hit
from vbgm.cue.messages import revised_brief
from vbgm.cue.segments import Segment, retime
from vbgm.music.chords import Chord
from vbgm.music.harmony import Key
from vbgm.music.tempo import TempoBar, TempoMap
from vbgm.v1 import cue_pb2


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("D", "D major"),
        ("bb", "Bb major"),
        ("F#m", "F# minor"),
        ("e flat Minor", "Eb minor"),
        ("Bm", "B minor"),
        ("A♭ maj", "Ab major"),
    ],
)
def test_keys_are_read_as_musicians_type_them(text, key):
    assert str(Key.parse(text)) == key


def test_chords_are_spelled_in_their_key():
    assert [Chord.of_triad(chord).symbol(Key.parse("Eb")) for chord in (0, 5, 21, 10)] == [
        "Eb",
        "Ab",
        "Cm",
        "Db",
    ]
    assert [Chord.of_triad(chord).symbol(Key.parse("F#m")) for chord in (21, 4, 5)] == [
        "F#m",
        "C#",
        "D",
    ]


@given(
    st.lists(
        st.builds(TempoBar, st.sampled_from([3, 8, 16]), st.integers(250_000, 1_500_000)),
        min_size=1,
    ),
    st.floats(0, 200),
)
def test_seconds_and_pulses_convert_both_ways(bars, seconds):
    tempo_map = TempoMap(tuple(bars), 0, 120)
    assert tempo_map.seconds_at(tempo_map.pulses_at(seconds)) == pytest.approx(seconds)


@pytest.mark.parametrize(
    "options",
    [
        {"control": float("nan")},
        {"tempo_bpm": 0},
        {"seed": -1},
        {"key": "H"},
        {"start_seconds": 5, "end_seconds": 4},
    ],
)
def test_an_absurd_brief_is_refused(options):
    with pytest.raises(InputError):
        Brief(**options)


def test_a_revision_keeps_what_it_does_not_name_and_zero_is_a_value():
    old = Brief(genre="pop", instruments=("bass",), hits=(Hit(1),), seed=5)
    new = revised_brief(old, cue_pb2.Brief(control=0, instruments=["piano"]))
    assert new == Brief(genre="pop", instruments=("piano",), hits=(Hit(1),), control=0)


def test_a_trimmed_sped_up_and_looped_item_has_its_cuts_where_they_play():
    source = Analysis(10, 25, (0.1,) * 50, cuts=(Cut(1, 0.5), Cut(6, 0.5)))
    played = retime(source, [Segment(4, 3, rate=2), Segment(0, 1, rate=2)])
    assert (played.duration_seconds, played.hard_cut_seconds) == (4, [1, 3, 3.5])
    assert set(played.motion) == {0.2}
