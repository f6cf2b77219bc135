"""A new key moves the same notes, whatever the user has given."""

import pytest

import vbgm
from songs import note_events, write_midi
from vbgm.music.harmony import Key

MELODY = [60, 64, 67, 72, 71, 67, 62, 67, 69, 72, 76, 72, 65, 69, 62, 60]


@pytest.fixture(scope="module")
def tune(tmp_path_factory):
    notes = [(480 * beat, 460, pitch, 90) for beat, pitch in enumerate(MELODY)]
    return write_midi(tmp_path_factory.mktemp("tune") / "tune.mid", [note_events(notes)])


def notes(cue, semitones=0, octave=12):
    """Every note. One that would leave its instrument's range may go to the next octave."""
    return sorted(
        (t.name, n.onset_pulses, n.duration_pulses, n.velocity, pitch % octave)
        for t in cue.score.tracks
        for n in t.notes
        for pitch in [n.pitch + semitones * (not t.percussive)]
    )


@pytest.mark.parametrize(
    "given",
    [
        {"chords": "C G Am F"},
        {"chords": "Cmaj7 A7 | Dm7 G7/B", "key": "C"},
        {"tune": True},
        {"tune": True, "chords": "C G Am F"},
        {"tune": True, "instruments": "piano"},
        {"key": "C", "scene": ["4-9=key:Eb", "9-13=key:Fm"]},
        {"chords": "C G Am F", "scene": "6-12=sad"},
        {"tune": True, "scene": "9=key:G", "hit": ["3.1=stop", "14=end"]},
        {"chords": "C G Am F", "loop": True},
    ],
)
def test_a_new_key_moves_the_same_notes_there_and_back(given, tune, small_model):
    given = given | {"tune": tune} if "tune" in given else given
    new = cue = vbgm.score(duration=16, seed=1, model=small_model, **given)
    for key in ("D", "F#", "Bb", "C"):
        new = vbgm.revise(new, key=key)
        assert new.sheet.key == Key.parse(key)
        assert notes(new) == notes(cue, Key.parse(key).tonic)
    assert new.brief.scenes == cue.brief.scenes


@pytest.mark.parametrize("key", ["D", "F", "F#", "A"])
def test_a_tune_in_a_new_key_is_as_if_it_had_been_scored_in_that_key(tune, small_model, key):
    options = {"duration": 12, "seed": 1, "model": small_model, "tune": tune, "genre": "pop"}
    moved, direct = vbgm.revise(vbgm.score(**options), key=key), vbgm.score(**options, key=key)
    pitches = [[n.pitch for n in each.score.tracks[-1].notes] for each in (moved, direct)]
    assert pitches[0][:16] == pitches[1][:16]


def test_locked_notes_all_move_by_one_interval_even_past_their_range(small_model):
    cue = vbgm.score(duration=8, seed=1, key="F#", model=small_model)
    new = vbgm.revise(vbgm.revise(cue, lock=f"1-{len(cue.sheet.bars)}"), key="F")
    assert notes(new, octave=128) in (notes(cue, step, octave=128) for step in (-1, 11))


def test_a_scene_in_the_other_mode_keeps_the_users_chords(small_model):
    cue = vbgm.score(duration=16, seed=1, chords="C G Am F", tempo=120, model=small_model)
    new = vbgm.revise(cue, bars="1-4", mood="sad")
    assert [bar.harmony for bar in new.sheet.bars[:3]] == [b.harmony for b in cue.sheet.bars[:3]]
