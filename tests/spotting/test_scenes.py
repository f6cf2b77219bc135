from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import vbgm
from listening import onset_seconds, read_sound
from vbgm import InputError, Scene
from vbgm.cue.analysis import Analysis, Cut, Look, Speech
from vbgm.cue.brief import Brief
from vbgm.cue.files import read_cue
from vbgm.cue.moods import MOODS
from vbgm.cue.scenes import parse_scene, scene_words
from vbgm.models.tokens.scores import notes_by_bar
from vbgm.music.harmony import in_other_mode
from vbgm.pipeline import plan_cue

SCENES = ["20.4-42=sad", "42-50.21=silent", "50.21-66=build", "66=energetic"]


@pytest.fixture(scope="module")
def piece(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    vbgm.score(
        duration=80, genre="pop", key="C", scene=SCENES, seed=1, output=folder, formats="wav"
    )
    return read_cue(folder / "music.cue.json"), read_sound(folder / "music.wav")


def level_db(sound, start, end):
    return 10 * np.log10(
        np.mean(sound[:, round(48_000 * start) : round(48_000 * end)] ** 2) + 1e-12
    )


def test_the_levels_follow_the_scenes(piece):
    cue, sound = piece
    assert np.abs(sound[:, 48_000 * 42 : round(48_000 * 50.2)]).max() < 10 ** (-60 / 20)
    assert level_db(sound, 62, 66) > level_db(sound, 50.21, 54.21) + 4
    assert level_db(sound, 66, 78) > level_db(sound, 20.4, 40) + 4
    starts = [
        cue.sheet.tempo_map.seconds_at(n.onset_pulses) for t in cue.score.tracks for n in t.notes
    ]
    early, _, late = np.histogram(starts, [50.2, 54.2, 62, 66])[0]
    assert late > 1.3 * early


def test_the_music_cadences_before_a_silence_and_each_scene_starts_on_a_downbeat(piece):
    cue, _ = piece
    sheet = cue.sheet
    (struck, gone), _ = sheet.closings
    assert (38 < struck < 41.4, gone) == (True, 42)
    closing = next(bar for bar, plan in enumerate(sheet.bars) if plan.final)
    assert sheet.bars[closing].chords == (21, 21)
    for seconds in (20.4, 50.21, 66):
        assert np.abs(np.array(sheet.tempo_map.bar_seconds) - seconds).min() < 0.001
        assert np.abs(onset_seconds(cue) - seconds).min() < 0.002


def test_each_scene_has_its_moods_tempo_and_a_related_key(piece):
    sheet = piece[0].sheet
    assert [str(scene.key) for scene in sheet.scenes[:2]] == ["C major", "A minor"]
    for bar, plan in enumerate(sheet.bars):
        slowest, fastest = MOODS[sheet.scene_of(bar).mood].tempo_range_bpm
        assert not plan.parts or slowest - 0.1 <= sheet.tempo_map.played[bar].bpm <= fastest + 0.1


def test_the_theme_comes_back_in_the_minor(piece):
    cue, _ = piece
    lead = notes_by_bar(cue.score.tracks[-1], cue.sheet.tempo_map)
    tunes = {minor: [] for minor in (False, True)}
    for bar, notes in enumerate(lead):
        if len(notes) > 1:
            tunes[cue.sheet.scene_of(bar).key.minor].append([note.pitch for note in notes])
    moved = [[in_other_mode(pitch, to_minor=True) for pitch in tune] for tune in tunes[False]]
    assert sum(tune in moved for tune in tunes[True]) >= 2


def test_a_scene_of_another_genre_has_that_genres_sounds_and_only_its_own_instruments(small_model):
    scenes = ["6-12=dance", "12=piano"]
    cue = vbgm.score(duration=18, genre="country", scenes=scenes, model=small_model, seed=0)
    drums = cue.score.tracks[0]
    assert "electronic-kit" in [change.sound for change in drums.sound_changes]
    seconds_at = cue.sheet.tempo_map.seconds_at
    late = {t.name for t in cue.score.tracks for n in t.notes if seconds_at(n.onset_pulses) > 12}
    assert late == {"piano"}


def test_a_held_tempo_holds_but_for_the_bar_before_a_scene(model):
    brief = Brief(tempo_bpm=100, scenes=(Scene(13.37, mood="sad"),))
    tempo_map = plan_cue(Analysis(30), brief, model, seed=0).tempo_map
    assert np.abs(np.array(tempo_map.bar_seconds) - 13.37).min() < 0.001
    assert sum(round(bar.bpm, 2) != 100 for bar in tempo_map.bars) <= 2
    assert all(abs(bar.bpm - 100) < 7 for bar in tempo_map.bars)


def test_a_long_picture_finds_its_scenes_and_an_interview_gets_less_music(model):
    motion = (0.004,) * 250 + (0.3,) * 200
    speech = tuple(Speech(start, start + 4, -24) for start in range(1, 46, 5))
    looks = (Look(0, 0.5, 0.3, 0), Look(50, 0.55, 0.5, 0))
    rhythm = Analysis(
        90, 24, motion, cuts=(Cut(50, 0.6),), brightness=0.5, speech=speech, looks=looks
    )
    sheet = plan_cue(rhythm, Brief(), model, seed=0)
    assert [scene.start_seconds for scene in sheet.scenes] == [0, 50]
    interview, montage = (
        np.mean(
            [(p.density, len(p.parts), p.dynamics) for p in sheet.bars if p.scene == at], axis=0
        )
        for at in (0, 1)
    )
    assert all(interview < montage)
    assert (
        len(
            plan_cue(
                replace(rhythm, motion=(0.05,) * 450, speech=()), Brief(), model, seed=0
            ).scenes
        )
        == 1
    )


@pytest.mark.parametrize("speed", [0.001, 0.02, 0.1, 0.6])
@pytest.mark.parametrize("genre", [None, "dance", "lofi"])
def test_an_automatic_mood_keeps_to_its_range_of_tempos(model, speed, genre):
    cuts = tuple(Cut(seconds, 0.5) for seconds in (2.3, 5.1, 9.9, 13.2))
    rhythm = Analysis(18, 24, (speed,) * 90, cuts=cuts, brightness=0.5)
    sheet = plan_cue(rhythm, Brief(genre=genre), model, seed=0)
    slowest, fastest = MOODS[sheet.mood].tempo_range_bpm
    assert all(slowest <= bar.bpm <= fastest for bar in sheet.tempo_map.played)


def test_a_scenes_words_are_read_as_people_type_them_and_written_back():
    scene = parse_scene("Sad; solo piano, intensity: 0,2  gain=-6 dB, key: F# minor, BUILD", 3)
    assert scene == Scene(3, None, "sad", "solo-piano", (), 0.2, -6, "F#minor", build=True)
    assert parse_scene(scene_words(scene), 3) == scene
    assert parse_scene("bass+piano gain: +3 dB", 0) == parse_scene("bass, piano, gain:3", 0)


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ("4=sad,happy", "both sad and happy"),
        ("4=saad", "a scene takes a mood"),
        ("9-4=sad", "end must come after"),
        ("sad", "START"),
        ("0=silent", "every scene is silent"),
        ("4=gain:loud", "means nothing"),
    ],
)
def test_a_scene_that_cannot_be_played_says_why(scene, cause):
    with pytest.raises(InputError, match=cause):
        vbgm.score(duration=10, scene=scene)


def test_an_end_hit_in_an_opening_silence_is_refused():
    with pytest.raises(InputError, match="the end hit at 3 s"):
        vbgm.score(duration=12, scene="0-5=silent", hit="3=end")


def test_a_quiet_genre_gets_its_drums_where_the_music_drives_unless_the_user_chose(model):
    scenes = (Scene(0, mood="calm"), Scene(15, mood="energetic"))
    brief = Brief(genre="acoustic", scenes=scenes)
    sheet = plan_cue(Analysis(30), brief, model, seed=0)
    assert ["drums" in scene.instruments for scene in sheet.scenes] == [False, True]
    chosen = plan_cue(Analysis(30), replace(brief, instruments=("guitar", "bass")), model, seed=0)
    assert "drums" not in chosen.instruments


def test_the_chosen_genre_can_play_every_scenes_mood(model):
    still = Analysis(40, 25, (0.003,) * 200, brightness=0.3, colourfulness=0.3)
    assert plan_cue(still, Brief(), model, seed=0).genre == "ambient"
    scenes = (Scene(0, mood="sad"), Scene(20, mood="energetic"))
    assert plan_cue(still, Brief(scenes=scenes), model, seed=0).genre == "cinematic"


def test_speech_thins_the_music_under_it(model):
    picture = Analysis(20, 25, (0.03,) * 100, brightness=0.5, speech=(Speech(0, 20, -20),))
    ducked, plain = (
        plan_cue(picture, Brief(genre="pop", duck=duck), model, seed=0).bars[2:-1]
        for duck in (True, False)
    )
    assert max(bar.density for bar in ducked) < min(bar.density for bar in plain)


def test_the_users_instruments_hold_in_a_scene_of_another_genre(model):
    brief = Brief(instruments=("piano", "strings"), scenes=(Scene(10, genre="electronic"),))
    assert plan_cue(Analysis(20), brief, model, seed=0).instruments == ("piano", "strings")


def test_a_scene_within_a_build_does_not_start_the_climb_again(model):
    scenes = (Scene(0, 24, build=True), Scene(8, 12, mood="dark"), Scene(24, mood="energetic"))
    sheet = plan_cue(Analysis(32), Brief(genre="pop", tempo_bpm=120, scenes=scenes), model, seed=0)
    starts = sheet.tempo_map.played_seconds
    climb = [bar for bar, start in zip(sheet.bars, starts, strict=False) if start < 23]
    assert len({bar.scene for bar in climb}) == 3
    for early, late in pairwise(climb):
        assert early.dynamics <= late.dynamics
        assert {*early.parts} - {"lead"} <= {*late.parts}
