"""A tune that was played, with a click or without."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage

from songs import note_events, write_midi
from vbgm.inputs.tunes.tune import read_tune

PLAIN = (0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14)
DOTTED = (0, 1.5, 2, 3, 4, 4.5, 5, 5.5, 6, 8, 9.5, 10, 11, 12)
WITH_PICKUP = (3, 4, 6, 7, 8, 10, 11, 12, 14, 14.5, 15, 16)
WALTZ = (0, 2, 3, 5, 6, 7, 8, 9, 12, 14, 15, 17, 18, 19, 20, 21)


def recorded(folder, seconds, beats_in_bar=4):
    """What is read from notes at these times, in a project at 120 BPM."""
    onsets = np.rint(960 * np.asarray(seconds))
    lengths = 0.9 * np.diff(onsets, append=onsets[-1] + 960)
    notes = [
        (onset, length, 60 + 2 * (at % 3), 80)
        for at, (onset, length) in enumerate(zip(onsets, lengths, strict=True))
    ]
    metre = (0, MetaMessage("time_signature", numerator=beats_in_bar))
    found, remarks = read_tune(write_midi(folder / "a.mid", [[metre, *note_events(notes)]]))
    return [note.onset_pulses / 960 for note in found.notes], remarks


@pytest.mark.parametrize("bpm", [80, 92, 100, 108, 133])
@pytest.mark.parametrize(("beats", "bar"), [(PLAIN, 4), (DOTTED, 4), (WITH_PICKUP, 4), (WALTZ, 3)])
def test_a_tune_played_with_no_click_lands_on_the_beat(tmp_path, beats, bar, bpm):
    rng = np.random.default_rng(bpm)
    seconds = 0.7 + np.array(beats) * 60 / bpm + rng.normal(0, 0.012, len(beats))
    found, remarks = recorded(tmp_path, seconds, bar)
    assert found == list(beats)
    assert any(f"freely at about {each} BPM" in remarks[1] for each in range(bpm - 1, bpm + 2))


def test_a_player_who_slows_down_is_followed(tmp_path):
    gaps = np.diff(DOTTED) * np.linspace(0.55, 0.68, len(DOTTED) - 1)
    assert recorded(tmp_path, np.cumsum([0, *gaps]))[0] == list(DOTTED)


@given(st.sampled_from([PLAIN, DOTTED]), st.sampled_from([0, 0.1, 0.16]), st.integers(0, 1000))
def test_a_tune_played_to_the_click_keeps_its_feel(tmp_path_factory, beats, swing, seed):
    played = np.array([beat + swing * (beat % 1 == 0.5) for beat in beats], float)
    played[1:] += np.random.default_rng(seed).normal(0, 0.03, len(beats) - 1)
    found, remarks = recorded(tmp_path_factory.mktemp("tune"), played / 2)
    assert (found, remarks[1:]) == (pytest.approx(played, abs=0.002), [])


def test_a_rhythm_that_was_drawn_in_is_never_made_plainer(tmp_path):
    dotted_eighths = [0.75 * at for at in range(12)]
    assert recorded(tmp_path, np.array(dotted_eighths) / 2)[0] == dotted_eighths
