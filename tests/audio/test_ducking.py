from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desk import band, cue_for
from listening import level_db
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.loudness import STEPS_PER_SECOND
from vbgm.audio.master.ducking import ducking, fader_db
from vbgm.audio.render import rendering
from vbgm.cue.analysis import Speech

MUSIC_DB = -19


def fader(speech, seconds=30, under_db=14, loop=False):
    """The gain on steady music, and a function that reads it at a time."""
    powers = np.full(seconds * STEPS_PER_SECOND, 10 ** (MUSIC_DB / 10))
    fader = ducking([Speech(*span) for span in speech], powers, under_db, loop=loop)
    gains = fader_db(fader, np.arange(len(powers)) / STEPS_PER_SECOND)
    return gains, lambda at: gains[round(at * STEPS_PER_SECOND)]


@pytest.mark.parametrize(("voice_db", "under_db"), [(-18, 14), (-45, 14), (-22, 6), (-22, 25)])
def test_the_music_is_as_far_under_the_voice_as_asked_and_the_summary_says_so(voice_db, under_db):
    cue = cue_for(band(10), 10, speech=[Speech(4, 8, voice_db)], under_speech_db=under_db)
    with rendering(plan_of(cue)) as finished:
        sound = np.hstack([block[0] for block in finished.blocks])
    assert level_db(sound, 4, 8) == pytest.approx(voice_db - under_db, abs=1.2)
    assert 0 < level_db(sound, 0, 3) - level_db(sound, 4, 8) < 18.2
    assert str(finished.level).endswith(f"LUFS, {under_db} dB under the speech")


def test_it_stays_down_through_a_short_pause_and_comes_up_in_a_long_one():
    _, at = fader([(3, 6, -20), (9.9, 12, -20), (17, 20, -20)])
    assert [at(seconds) for seconds in (1, 3, 8, 14.5, 17, 25)] == pytest.approx(
        [0, -15, -15, 0, -15, 0]
    )


def test_it_follows_each_of_two_voices():
    _, at = fader([(3, 8, -15), (9, 14, -22)])
    assert [at(5), at(9), at(12)] == pytest.approx([-10, -17, -17])


def test_one_faint_remark_does_not_take_all_the_music_down():
    _, at = fader([(3, 22, -20), (28, 28.5, -55)])
    assert [at(0), at(10), at(28.2)] == pytest.approx([0, -15, -18])


def test_a_pause_across_a_loops_seam_is_a_pause_like_any_other():
    _, at = fader([(2, 6, -20), (25, 28.5, -20)], loop=True)
    assert [at(29.9), at(0), at(15)] == pytest.approx([-15, -15, 0])


@given(
    st.lists(st.integers(0, 100), min_size=2, max_size=12, unique=True),
    st.lists(st.integers(-60, -10), min_size=6, max_size=6),
    st.booleans(),
)
def test_it_never_jumps_or_moves_by_more_than_18_db(marks, voices_db, loop):
    spans = list(pairwise(sorted(0.3 * mark for mark in marks)))[::2]
    gains, _ = fader([(*s, db) for s, db in zip(spans, voices_db, strict=False)], loop=loop)
    assert gains.max() <= 0
    assert np.ptp(gains) <= 18 + 1e-9
    assert np.abs(np.diff(gains, append=gains[0 if loop else -1])).max() < 0.7
