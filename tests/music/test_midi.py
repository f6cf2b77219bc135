import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mido import Message, MetaMessage

from songs import note_events, song_tracks, write_midi, write_midi_song
from vbgm.matching.outlines import outline_of
from vbgm.music.midi import KeySignature, MidiPiece, TimeSignature
from vbgm.support.errors import InputError

# Middle C for a beat, then D for a beat, at 96 to the beat.
TWO_NOTES = "00 90 3c 5a  60 3c 00  00 3e 5a  60 3e 00"


def smf(*tracks, division="0060", kind=1):
    chunks = (bytes.fromhex(track + "00 ff 2f 00") for track in tracks)
    header = b"MThd" + bytes.fromhex(f"00000006 {kind:04x} {len(tracks):04x} {division}")
    return header + b"".join(b"MTrk" + len(chunk).to_bytes(4) + chunk for chunk in chunks)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("midi") / "a.mid"

    def reading(data):
        path.write_bytes(data)
        return MidiPiece.read(path)

    return reading


def notes(piece):
    columns = ((t.onset_pulses, t.end_pulses, t.pitches) for t in piece.tracks)
    return [note for each in columns for note in zip(*each, strict=True)]


@pytest.mark.parametrize(
    "data",
    [
        smf(TWO_NOTES),
        smf("00 90 3c 5a  60 3c 00  00 f0 05 7e 7f 06 01 f7  00 3e 5a  60 3e 00"),
        smf("00 90 3c 5a  30 ff 01 01 41  30 3c 00  00 d0 10  00 11  00 90 3e 5a  60 80 3e 40"),
        smf("00 80 3c 00  00 f8" + TWO_NOTES + "00 3e 00"),
        smf("00 90 3c ff  60 3c 00  00 3e 5a  60 3e 00"),
        smf("00 90 3c 5a  60 3c 00", "00 90 3e 5a  60 3e 00", kind=2),
        smf("00 90 3c 5a  83 74 3c 00  00 3e 5a  83 74 3e 00", division="e728"),
        b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + smf(TWO_NOTES) + b"LIST\0\0\0\0",
        smf(TWO_NOTES)[:-3],
        smf("", TWO_NOTES).replace(b"MTrk\0\0\0\4", b"MTrk\0\0\7\0"),
    ],
    ids=[
        *("plain", "running status after SysEx", "after meta", "stray note-offs", "bad velocity"),
        *("type 2", "SMPTE", "RIFF", "cut short", "wrong length"),
    ],
)
def test_odd_files_give_the_notes_that_a_player_plays(read, data):
    assert notes(read(data)) == [(0, pytest.approx(960), 60), (960, pytest.approx(1920), 62)]


@pytest.mark.parametrize(
    ("setup", "program", "is_drum"),
    [
        ("00 c0 49", 73, False),
        ("00 ff 21 01 01  00 c0 49", 0, False),
        ("00 f0 0a 41 10 42 12 40 11 15 02 18 f7", 0, True),
        ("00 f0 08 43 10 4c 00 00 7e 00 f7  00 b0 00 7f", 0, True),
        ("00 b0 00 7f", 0, False),
    ],
    ids=["program", "another port", "GS drums", "XG drums", "the MT-32's bank"],
)
def test_another_track_can_set_a_channel_up(read, setup, program, is_drum):
    (track,) = read(smf(setup, TWO_NOTES)).tracks
    assert (track.program, track.is_drum) == (program, is_drum)


def test_a_daws_tracks_on_one_channel_keep_their_own_settings(read):
    piece = read(smf("00 c0 49  00 b0 40 7f" + TWO_NOTES, "00 c0 21" + TWO_NOTES))
    assert [(t.program, t.controls.numbers.tolist()) for t in piece.tracks] == [
        (73, [64]),
        (33, []),
    ]


def test_a_missing_release_does_not_lengthen_later_notes(read):
    piece = read(smf("00 90 3c 5a  60 3c 5a  30 3c 00  30 3c 5a  30 3c 00"))
    assert notes(piece) == [(0, 960, 60), (960, 1440, 60), (1920, 2400, 60)]


def test_tempo_metre_key_and_names_are_read(tmp_path):
    metas = [
        (0, MetaMessage("key_signature", key="Gm")),
        (480, MetaMessage("set_tempo", tempo=1_000_000)),
        (480, MetaMessage("time_signature", numerator=6, denominator=8)),
        (960, MetaMessage("marker", text="Café")),
    ]
    tracks = [("Flûte", 73, False, [(0, 8, 60)])]
    piece = MidiPiece.read(write_midi_song(tmp_path / "a.mid", tracks, metas))
    assert (piece.tracks[0].name, piece.tracks[0].end_seconds.tolist()) == ("Flûte", [1.5])
    assert piece.metres == (TimeSignature(960, 6, 8),)
    assert (piece.keys, piece.markers) == ((KeySignature(0, -2, True),), ((1920, "Café"),))


@given(
    st.lists(st.tuples(st.integers(0, 3_000_000), st.integers(59, 62)), min_size=1, max_size=30),
    st.sampled_from([96, 480, 15360]),
)
def test_what_mido_writes_is_read_back(tmp_path_factory, struck, resolution):
    written = sorted({(time, 200, pitch, 64) for time, pitch in struck})
    bends = [(time, Message("aftertouch", value=3)) for time, _ in struck[::3]]
    path = tmp_path_factory.getbasetemp() / "written.mid"
    piece = MidiPiece.read(write_midi(path, [note_events(written) + bends], resolution))
    wanted = [(t * 960 / resolution, (t + d) * 960 / resolution, p) for t, d, p, _ in written]
    assert sorted(notes(piece)) == wanted


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=12), st.integers(0, 99)
)
def test_damage_never_does_worse_than_a_message(read, tmp_path_factory, changes, cut):
    path = tmp_path_factory.getbasetemp() / "whole.mid"
    data = bytearray(write_midi_song(path, song_tracks(0, bars=3)).read_bytes())
    for place, value in changes:
        data[place] = value
    with contextlib.suppress(InputError):
        piece = read(bytes(data[: len(data) - cut]))
        assert all(0 <= onset <= end and pitch < 128 for onset, end, pitch in notes(piece))
        assert len(outline_of(piece).onsets)
