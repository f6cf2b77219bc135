import os
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from exporting.notation.cues import BEAT, TICK, every_sound, make_cue, tangle
from exporting.notation.playback import MUSESCORE, assert_plays, converted, needs_musescore
from vbgm.cue.score import Score
from vbgm.cue.sheet import HitFit
from vbgm.exporting.notation.musicxml import write_musicxml

pytestmark = needs_musescore
UNEVEN = [(3, 97.3), (16, 121.7), (8, 124.2), (16, 88), (4, 90.5), (12, 171), (16, 168.4)]


@pytest.fixture
def written(tmp_path):
    def write(cue, **options):
        write_musicxml(cue, tmp_path / "score.musicxml", **options)
        return tmp_path / "score.musicxml"

    return write


def test_every_note_of_the_example_returns(cue, written):
    assert_plays(written(cue), cue)


def test_tempo_changes_and_short_bars_return_even_from_a_saved_mscz(written):
    cue = tangle(1, UNEVEN, lead_in=1, key="F#")
    midi = assert_plays(converted(written(cue), ".mscz"), cue)
    metres = [(m.numerator, m.denominator) for m in midi if m.type == "time_signature"]
    assert metres == [(3, 16), (4, 4), (2, 4), (4, 4), (1, 4), (3, 4), (4, 4)]


@pytest.mark.parametrize(("bpm", "key"), [(40, "Ebm"), (75, "G#m"), (240, "Db")])
def test_hits_off_the_grid_return_at_any_tempo(written, bpm, key):
    cue = tangle(bpm, [(16, bpm)] * 6, key=key)
    assert_plays(written(cue), cue)


def test_musescore_has_no_complaint_to_show_on_opening(written):
    score = written(tangle(2, UNEVEN, lead_in=1))
    said = subprocess.run(
        [MUSESCORE, "-o", score.with_suffix(".mscx"), score],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert not re.search("not a valid|error at|corrupt", said, re.IGNORECASE), said


def test_the_hand_that_holds_a_key_lets_the_other_strike_it(written):
    notes = [(0, 4 * BEAT, 64), (0, BEAT, 59), (BEAT, BEAT, 59), (BEAT, BEAT, 40)]
    cue = make_cue({"piano": notes})
    assert_plays(written(cue), cue)


def test_a_tempo_change_inside_a_held_note_is_kept(written):
    notes = [(0, 8 * BEAT, 60), (8 * BEAT, BEAT, 62)]
    cue = make_cue({"strings": notes}, [(16, 120), (16, 115), (16, 120)])
    assert_plays(written(cue), cue)


def test_every_drum_returns_as_itself(written):
    drums = [(index * TICK, TICK, pitch) for index, pitch in enumerate(range(24, 88))]
    cue = make_cue({"drums": drums}, [(16, 120)] * 4)
    assert_plays(written(cue), cue)


def test_every_pitched_sound_returns_at_its_own_pitch(written):
    cues = [cue for cue in every_sound() if not cue.score.tracks[0].percussive]
    # A MIDI file has fifteen channels for pitched parts.
    for first in range(0, len(cues), 15):
        tracks = (cue.score.tracks[0] for cue in cues[first : first + 15])
        band = Score(tuple(replace(track, name=track.sound) for track in tracks))
        assert_plays(written(cue := replace(cues[0], score=band)), cue)


def test_a_start_a_few_milliseconds_late_returns(written):
    cue = make_cue({"bass": [(TICK, BEAT, 40)]}, [(1, 7500), (16, 120)], lead_in=1)
    assert_plays(written(cue), cue)


def test_a_loop_plays_once(written):
    cue = make_cue({"lead": [(0, BEAT, 60), (7 * BEAT, BEAT, 62)], "piano": []}, loop=True)
    assert_plays(written(cue), cue)


def test_unprinted_tempos_take_no_room_on_the_page(written):
    notes = [(beat * BEAT + 43 * (beat % 3), TICK, 60) for beat in range(16)]
    cue = make_cue({"lead": notes, "bass": []}, [(16, 60 + bar / 2) for bar in range(4)])
    pdf = converted(written(cue), ".pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1


def test_musescore_keeps_names_as_text_and_where_they_belong(written):
    name = '<b>&é "5%" $x'
    hits = (HitFit(0.75, "accent", name), HitFit(2.0, "accent", "D.C."))
    cue = make_cue({"strings": [(0, 8 * BEAT, 60)]}, hits=hits)
    score = written(cue, title=name)
    assert_plays(score, cue)
    saved = ElementTree.parse(converted(score, ".mscx"))
    texts = ["".join(text.itertext()) for text in saved.iter("text")]
    assert {name, f"{name}\n00:00:00:19", "D.C.\n00:00:02:00"} <= set(texts)
    # From the end of the whole note back to the second half of beat 2.
    assert saved.findtext(".//Measure/voice/location/fractions") == "-5/8"
