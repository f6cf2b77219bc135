"""`--theme`: one sound for a series."""

import json
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from vbgm import InputError, pipeline
from vbgm.composer.taken.theme import theme_of
from vbgm.cue.analysis import Analysis, Cut, Speech
from vbgm.cue.brief import Brief, Hit
from vbgm.cue.files import cue_from_json, cue_to_json
from vbgm.cue.moods import MOODS
from vbgm.cue.parts import role_of
from vbgm.exporting.report import summary
from vbgm.models.tokens.scores import notes_by_bar
from vbgm.revision.edits.cue import with_notes
from vbgm.styles.style import genres

STORED = sorted((Path(__file__).parents[1] / "stored").glob("format*/*.cue.json"))


def bars_of(cue, role="lead"):
    """Each bar's ticks and pitches."""
    tempo_map, bars = cue.sheet.tempo_map, [[] for _ in cue.sheet.bars]
    for track in cue.score.tracks:
        for bar, notes in zip(bars, notes_by_bar(track, tempo_map), strict=True):
            own = (note for note in notes if role_of(note.role or track.name) == role)
            bar += [(tempo_map.nearest_place(note.onset_pulses)[1], note.pitch) for note in own]
    return [sorted(bar) for bar in bars]


def states(cue, phrase):
    bars = bars_of(cue)
    return any(bars[at : at + len(phrase)] == phrase for at in range(len(bars)))


def sounds(cue):
    return {track.name: track.sound for track in cue.score.tracks}


def picture(seconds, speed, cuts=(), **more):
    return Analysis(
        seconds, 25, (speed,) * (5 * seconds), cuts=tuple(Cut(c, 0.6) for c in cuts), **more
    )


@pytest.fixture(scope="module")
def pilot():
    return vbgm.score(duration=36, genre="pop", mood="happy", seed=3)


@pytest.mark.parametrize(
    "analysis",
    [
        picture(11, 0.002),
        picture(20, 0.6, np.arange(0.9, 19, 1.3).tolist()),
        picture(30, 0.01, speech=(Speech(0, 30, -20),)),
        picture(40, 0.05, [7.3, 19], speech=(Speech(0, 17, -20),)),
        picture(100, 0.1, [3, 50.5]),
    ],
    ids=["still", "frantic", "all talk", "talk first", "long"],
)
def test_unlike_pictures_state_the_first_phrase_in_one_key_and_sound_and_meet_their_hits(
    pilot, analysis
):
    cue = pipeline.score(analysis, Brief(theme=theme_of(pilot), hits=(Hit(6.28),), seed=8))
    assert states(cue, bars_of(pilot)[:4])
    assert {(s.genre, s.mood, s.key) for s in cue.sheet.scenes} == {
        ("pop", "happy", pilot.sheet.key)
    }
    assert sounds(cue) == sounds(pilot)
    assert cue.sheet.tempo_map.base_bpm == pytest.approx(pilot.sheet.tempo_map.base_bpm, rel=0.1)
    onsets = [
        cue.sheet.tempo_map.seconds_at(n.onset_pulses) for t in cue.score.tracks for n in t.notes
    ]
    assert min(abs(onset - 6.28) for onset in onsets) < 0.005
    assert "stated from bar" in summary(cue)


def test_the_chords_and_figures_come_too_and_a_later_approach_has_new_figures(pilot):
    first, second = (vbgm.score(duration=30, theme=pilot, approach=n, seed=5) for n in (1, 2))
    for cue in (first, second):
        assert [bar.harmony for bar in cue.sheet.bars[:7]] == [
            b.harmony for b in pilot.sheet.bars[:7]
        ]
        assert bars_of(cue)[:7] == bars_of(pilot)[:7]
    backings = [
        [bars_of(cue, role)[:3] for role in ("bass", "drums")] for cue in (pilot, first, second)
    ]
    assert backings[0] == backings[1] != backings[2]


def outline(cue):
    notes = [pitch for bar in bars_of(cue)[:2] for _, pitch in bar]
    return np.sign(np.diff(notes)).tolist()


@pytest.mark.parametrize(
    "options",
    [{"mood": "sad"}, {"prompt": "sad"}, {"genre": "trailer"}, {"model": "nes"}, {"key": "E"}],
    ids=str,
)
def test_other_options_win_and_dress_the_same_tune_in_other_clothes(pilot, options):
    cue = vbgm.score(duration=25, theme=pilot, seed=1, **options)
    sad = "sad" in options.values()
    assert outline(cue) == outline(pilot)
    assert (cue.sheet.mood, cue.sheet.key.minor) == ("sad" if sad else "happy", sad)
    assert cue.sheet.key.tonic == (4 if "key" in options else pilot.sheet.key.tonic)
    assert not sad or cue.sheet.tempo_map.base_bpm < 95
    assert cue.score.for_chip or cue.sheet.genre == options.get("genre", "pop")
    assert cue.score.for_chip == ("model" in options)


def test_the_cue_holds_what_it_took_and_revisions_keep_to_the_theme(pilot, tmp_path):
    (old := tmp_path / "pilot.cue.json").write_bytes(cue_to_json(pilot))
    vbgm.score(duration=20, theme=old, seed=1, output=tmp_path / "out", formats="mid")
    old.unlink()
    path, phrase = tmp_path / "out" / "music.cue.json", bars_of(pilot)[:4]
    assert states(vbgm.revise(path, duration=50), phrase)
    redone = vbgm.revise(path, bars="1-4", seed=2)
    assert states(redone, phrase)
    assert bars_of(redone, "piano")[:4] != bars_of(vbgm.revise(path, gain=-1), "piano")[:4]
    assert not states(vbgm.revise(path, parts="lead", seed=2), phrase)
    freed = vbgm.revise(path, theme="auto", seed=2)
    assert (freed.brief.theme, states(freed, phrase)) == (None, False)


def test_a_cue_can_be_given_a_theme_afterwards(pilot):
    cue = vbgm.revise(vbgm.score(duration=20, genre="jazz", seed=1), theme=pilot, genre="auto")
    assert (states(cue, bars_of(pilot)[:4]), sounds(cue)) == (True, sounds(pilot))


@pytest.mark.parametrize("options", [{}, {"mood": "sad"}], ids=str)
def test_a_short_episode_hands_on_the_whole_theme(pilot, options):
    short = vbgm.score(duration=5, theme=pilot, seed=1, **options)
    direct = vbgm.score(duration=32, theme=pilot, seed=2, **options)
    assert states(vbgm.score(duration=32, theme=short, seed=3), bars_of(direct)[:7])


def test_what_a_short_pilot_lacks_is_the_same_in_every_episode():
    pilot = vbgm.score(duration=7, genre="pop", mood="happy", seed=1)
    first, second = (vbgm.score(duration=32, theme=pilot, seed=seed) for seed in (2, 3))
    assert bars_of(first)[:2] == bars_of(pilot)[:2]
    assert states(second, bars_of(first)[:7])


def test_a_new_mood_keeps_the_keynote_in_a_revision_too(pilot):
    key = vbgm.revise(vbgm.score(duration=12, theme=pilot, seed=1), mood="sad").sheet.key
    assert (key.tonic, key.minor) == (pilot.sheet.key.tonic, True)


def test_a_nes_theme_brings_its_model():
    level = vbgm.score(duration="8bars", model="nes", loop=True, seed=1)
    cue = vbgm.score(duration=20, theme=level, seed=2)
    assert (states(cue, bars_of(level)[:4]), sounds(cue)) == (True, sounds(level))


def test_the_users_own_tune_is_taken_whole_with_its_chords(tmp_path):
    tune = mido.MidiFile()
    track, pitches = (
        tune.add_track(),
        [62, 66, 69, 66, 71, 69, 66, 62, 67, 71, 74, 71, 69, 64, 61, 62],
    )
    for pitch, length in zip(pitches, [320, 160, 480, 960] * 4, strict=True):
        track += [
            mido.Message("note_on", note=pitch),
            mido.Message("note_off", note=pitch, time=length),
        ]
    tune.save(tmp_path / "tune.mid")
    first = vbgm.score(duration=20, tune=tmp_path / "tune.mid", genre="acoustic", seed=1)
    second = vbgm.score(duration=24, theme=first, seed=2)

    def stated(cue):
        pairs = zip(cue.sheet.bars, bars_of(cue), strict=True)
        return [(plan.harmony, notes) for plan, notes in pairs if plan.tune_bars][:4]

    assert stated(second) == stated(first)
    assert [pitch for _, notes in stated(second) for _, pitch in notes] == pitches
    assert "on your own tune" in summary(second)
    assert vbgm.score(duration=12, theme=second, mood="sad", seed=2).sheet.key.symbol == "Dm"
    assert vbgm.score(duration=12, theme=first, metre="3/4", seed=2).plays_users_tune
    assert not any(bars_of(vbgm.score(duration=12, theme=first, prompt="no melody", seed=2)))
    assert not any(bars_of(pipeline.score_pieces(first, ["package"])["bed"]))

    lead = first.score.tracks[-1].notes
    at = [note.pitch for note in lead].index(71)
    edited, _ = with_notes(
        first, {"lead": [*lead[:at], replace(lead[at], pitch=74), *lead[at + 1 :]]}, ""
    )
    third = vbgm.score(duration=24, theme=edited, seed=2)
    assert [pitch for bar in bars_of(third)[:2] for _, pitch in bar][:5] == [*pitches[:4], 74]
    assert third.plays_users_tune


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_cue_of_an_earlier_release_gives_its_theme(path):
    old = cue_from_json(path.read_bytes(), "")
    cue = vbgm.score(duration=30, theme=path, seed=1)
    assert cue.sheet.key in {scene.key for scene in old.sheet.scenes}
    assert sounds(cue).items() <= sounds(old).items()
    before = bars_of(old)
    assert any(states(cue, before[at : at + 2]) for at in range(len(before) - 1) if before[at])


@given(
    st.sampled_from(genres()),
    st.sampled_from([0.5, 3, 9, 22]),
    st.sampled_from([0.4, 2, 7, 19]),
    st.sampled_from(["4/4", "3/4", "6/8"]),
    st.fixed_dictionaries(
        {},
        optional={
            "mood": st.sampled_from(sorted(MOODS)),
            "genre": st.sampled_from(genres()),
            "metre": st.sampled_from(["4/4", "3/4", "6/8"]),
            "chords": st.just("Am F | C G7"),
            "instruments": st.sampled_from(["drums", "piano", "bass,lead"]),
            "hit": st.just(["0.3=stop", "1.7"]),
        },
    ),
)
def test_any_cue_gives_a_theme_that_any_options_can_take(genre, first, second, metre, options):
    theme = vbgm.score(duration=first, genre=genre, metre=metre, seed=1)
    cue = vbgm.score(duration=second, theme=theme, seed=2, **options)
    assert any(track.notes for track in cue.score.tracks)
    assert cue.brief.theme == pipeline.take_theme(theme)


def test_a_damaged_theme_is_refused(pilot):
    cue = vbgm.score(duration=8, theme=pilot, seed=1)
    fields = json.loads(cue_to_json(cue))
    fields["brief"]["theme"]["bars"][0]["harmony"].pop()
    with pytest.raises(InputError, match="two known chords"):
        cue_from_json(json.dumps(fields).encode(), "x")
    with pytest.raises(InputError, match="place in the theme"):
        cue_from_json(cue_to_json(replace(cue, brief=replace(cue.brief, theme=None))), "x")


def test_the_server_takes_a_theme_as_the_command_does(server, pilot):
    options = {"duration": 9, "theme": pilot, "seed": 3}
    assert vbgm.score(**options, server=server.address) == vbgm.score(**options)
