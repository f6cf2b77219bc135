"""Refit, the list of takes, locks, scenes and the other options, in real Blender."""

import shutil
from pathlib import Path

import mido
import pytest
import soundfile

from footage import edit, scene, write_video
from vbgm.cue.brief import Brief
from vbgm.cue.files import read_cue
from vbgm.cue.scenes import scene_words
from vbgm.models.tokens.scores import notes_by_bar

PROJECT = "my film é 100% $HOME 'a' \"b\""
FRAME_SECONDS = 1.001 / 30
WORK = ("error", "read", "rendered", "second Blender")


def project_state(step):
    return {name: value for name, value in step.items() if name not in WORK}


def playing(step):
    (strip,) = (s for n, s in step["strips"].items() if n.startswith("Music") and not s["mute"])
    return strip


def cue_at(run, step, folder=PROJECT):
    assert run[step]["error"] is None
    name = playing(run[step])["file"].removeprefix("//")
    return read_cue((run["home"] / folder / name).with_suffix(".cue.json"))


def bars_of(cue):
    """Each bar's notes: who plays which pitch on which sixteenth."""
    tempo_map = cue.sheet.tempo_map
    bars = [set() for _ in cue.sheet.bars]
    for track in cue.score.tracks:
        by_bar = notes_by_bar(track, tempo_map)
        for bar, start, notes in zip(bars, tempo_map.played_pulses, by_bar, strict=False):
            bar |= {(track.name, round((n.onset_pulses - start) / 240), n.pitch) for n in notes}
    return bars


@pytest.fixture(scope="module")
def recut(blender, server):
    return blender("recut", server.address)


@pytest.mark.parametrize(
    ("before", "after"), [("scored", "roll refitted"), ("roll refitted", "ripple refitted")]
)
def test_refit_keeps_most_bars_when_a_cut_moves_by_twelve_frames(recut, before, after):
    old, new = (bars_of(cue_at(recut, step)) for step in (before, after))
    kept = sum(bool(bar) and bar in new for bar in old)
    print(f"{after}: kept {kept} of {len(old)} bars")
    assert kept >= 0.75 * len(old)


def test_refit_follows_the_new_cuts(recut):
    cuts = cue_at(recut, "ripple refitted").rhythm.hard_cut_seconds
    assert cuts == pytest.approx([frame * FRAME_SECONDS for frame in (162, 324, 462)])


def test_refit_changes_nothing_about_the_strip_but_its_sound(recut):
    before, after = (dict(playing(recut[step])) for step in ("rolled", "roll refitted"))
    assert before.pop("file") != after.pop("file")
    assert before == after
    assert (after["channel"], after["modifiers"]) == (7, ["SOUND_EQUALIZER"])
    assert after["volume"] == pytest.approx(0.4)


def test_a_longer_edit_makes_the_strip_longer_and_its_fade_out_stays_at_the_end(recut):
    music = playing(recut["ripple refitted"])
    assert (music["span"], music["channel"], music["frame_duration"]) == ([1, 613], 7, 612)
    assert [frame for frame, _ in music["keys"]] == [1, 30, 583, 613]


def test_the_notice_shows_from_a_change_to_the_edit_until_the_refit(recut):
    notices = {step: each.get("notice") for step, each in recut.items() if step != "home"}
    for step in ("scored", "mixed", "roll refitted", "ripple refitted", "new take"):
        assert notices[step] == "", step
    assert notices["rolled"] == "The music no longer matches the edit (picture)"
    assert notices["rippled"].endswith("(picture, sound)")
    assert notices["marked"].endswith("(markers, sound)")


def test_only_frames_that_are_new_are_looked_at(recut):
    assert (recut["scored"]["read"], recut["scored"]["rendered"]) == (600, [])
    assert recut["looked at"] == {"read": 12, "rendered": [], "second Blender": False}
    assert (recut["ripple refitted"]["read"], recut["ripple refitted"]["rendered"]) == (12, [])
    assert (recut["new take"]["read"], recut["new take"]["rendered"]) == (0, [])
    assert (recut["titled"]["read"], recut["titled"]["rendered"]) == (0, [20, 21, 22, 23, 24])


def test_a_refit_that_is_cancelled_or_fails_or_is_undone_leaves_the_project_as_it_was(recut):
    assert "is damaged" in recut["damaged"]["error"]
    for before, after in (("rolled", "cancelled"), ("rolled", "damaged"), ("rippled", "undone")):
        assert project_state(recut[after]) == project_state(recut[before]), after


def test_music_for_selected_strips_follows_them_and_finds_room(blender, server):
    run = blender("selected_and_crowded", server.address)
    assert run["refitted"]["error"] is None
    before, after = (playing(run[step]) for step in ("scored", "refitted"))
    assert (before["span"], after["span"]) == ([61, 121], [71, 151])
    assert run["refitted"]["strips"]["next"]["channel"] == before["channel"] != after["channel"]
    assert run["refitted"]["notice"] == ""


@pytest.fixture(scope="module")
def takes(blender, server):
    return blender("several_takes", server.address)


def test_one_click_gives_several_takes_and_choosing_one_plays_it(takes):
    assert [name[:17] for name in takes["two takes"]["takes"]] == [
        f"Take {number}: happy pop" for number in (1, 2)
    ]
    assert [cue_at(takes, step).brief.seed for step in ("two takes", "second chosen")] == [1, 2]
    assert (takes["second chosen"]["chosen"], playing(takes["second chosen"])["volume"]) == (
        1,
        0.25,
    )


def test_choosing_an_earlier_take_brings_back_its_strip_and_mutes_the_later(takes):
    assert playing(takes["unlocked"])["volume"] == 1
    assert playing(takes["first chosen"])["volume"] == 0.25
    assert playing(takes["first chosen"])["file"] == f"//{PROJECT}-music.wav"


def test_a_lock_changes_no_note_and_holds_through_a_new_take(takes):
    chosen, locked, new = (cue_at(takes, s) for s in ("second chosen", "locked", "around the lock"))
    assert (locked.score, len(takes["locked"]["takes"])) == (chosen.score, 2)
    (lock,) = new.brief.locks
    held = sum(start < lock.end_seconds - 0.1 for start in new.sheet.tempo_map.played_seconds)
    assert lock.end_seconds > 4.9
    assert bars_of(new)[:held] == bars_of(locked)[:held]
    assert bars_of(new)[held] != bars_of(locked)[held]
    assert not cue_at(takes, "unlocked").brief.locks


def test_redoing_a_locked_range_is_refused(takes):
    assert "locked" in takes["locked redone"]["error"]
    assert project_state(takes["locked redone"]) == project_state(takes["locked"])


def test_after_the_first_take_nothing_is_read_or_rendered(takes):
    later = [step for name, step in takes.items() if name not in ("home", "two takes")]
    assert not any(step["read"] or step["second Blender"] for step in later)


def test_apply_options_changes_a_sound_and_a_level_and_no_note(takes):
    old, new = cue_at(takes, "first chosen"), cue_at(takes, "new sound")
    assert {track.name: track.sound for track in new.score.tracks}["bass"] == "upright-bass"
    assert [str(level) for level in new.brief.levels] == ["bass -6 dB", "video muted"]
    assert bars_of(new) == bars_of(old)


def test_the_list_works_in_a_project_that_has_been_moved(takes):
    assert cue_at(takes, "moved", "moved") == cue_at(takes, "locked")
    assert takes["moved"]["notice"] == ""


@pytest.fixture(scope="module")
def directed(blender, server, takes, tmp_path_factory):
    material = tmp_path_factory.mktemp("material")
    shutil.copy(takes["home"] / PROJECT / f"{PROJECT}-music.wav", material / "temp.wav")
    shutil.copy(takes["home"] / PROJECT / f"{PROJECT}-music.cue.json", material / "pilot.cue.json")
    tune = mido.MidiFile()
    track = tune.add_track()
    for pitch in (62, 66, 69, 66, 71, 69, 66, 62, 67, 71, 74, 71, 69, 64, 61, 62):
        track += [
            mido.Message("note_on", note=pitch),
            mido.Message("note_off", note=pitch, time=480),
        ]
    tune.save(material / "tune.mid")
    return blender("directed", server.address, material)


def test_scenes_that_are_made_in_the_panel_are_markers(directed):
    sad = "scene: sad, bass, piano"
    assert directed["silence"]["markers"] == [
        [151, sad],
        [301, "scene: silent"],
        [391, sad],
        [601, "scene: end"],
    ]
    assert "Choose something" in directed["no words"]["error"]
    assert directed["edited"]["markers"][2] == [391, "scene: epic, gain:-3"]
    assert directed["removed"]["markers"] == [[151, sad], [301, "scene: end"]]


def test_scenes_reach_the_music(directed):
    cue = cue_at(directed, "scored")
    found = [(round(s.start_seconds / FRAME_SECONDS), scene_words(s)) for s in cue.brief.scenes]
    assert found == [(150, "sad, bass, piano"), (300, "silent"), (390, "epic, gain:-3")]
    audio, rate = soundfile.read(directed["home"] / PROJECT / f"{PROJECT}-music.wav")
    assert abs(audio[int(11.5 * rate) : int(12.5 * rate)]).max() < 0.001 < abs(audio).max()


def test_every_option_reaches_the_cue(directed):
    brief = cue_at(directed, "scored").brief
    typed = Brief(key="D", chords="D Bm G A", sounds=("piano=felt-piano",))
    assert (brief.key, brief.chords, brief.sounds) == (typed.key, typed.chords, typed.sounds)
    assert (brief.swing, brief.tempo_range_bpm, brief.metre) == (0.25, (100, 110), "4/4")
    assert (brief.under_speech_db, brief.gain_db, brief.duck) == (20, -2, False)
    assert (brief.start_seconds, len(brief.tune.notes)) == (0.5, 16)
    assert any(bar.has_tune for bar in brief.theme.bars)
    assert brief.like.duration_seconds == pytest.approx(450 * FRAME_SECONDS, abs=0.2)


def test_the_panels_options_hold_for_the_redone_bars_alone_and_scenes_stay(directed):
    scored, busier, again = (cue_at(directed, s).brief for s in ("scored", "busier", "as before"))
    assert (busier.intensity, busier.scenes[:3]) == (0.5, scored.scenes)
    assert [scene_words(each) for each in busier.scenes[3:]] == ["intensity:0.9"]
    assert again.scenes == scored.scenes


def test_a_file_that_release_0_2_0_saved_opens_whole_and_refits(blender, server, tmp_path):
    project = shutil.copytree(Path(__file__).parent / "release-0.2.0", tmp_path / "film")
    write_video(project / "first.mp4", [scene(5, (160, 90))] * 120)
    write_video(project / "second.mp4", edit(5, size=(160, 90)))
    for name in ("film-music.wav", "film-music.take2.wav"):
        soundfile.write(project / name, [0.0] * 240240, 48000)
    run = blender("released_file", server.address, project)
    assert run["settings"].pop("summary").startswith("epic rock")
    assert run["settings"] == {
        "scope": "RANGE",
        "model": "nes",
        "genre": "rock",
        "game_genre": "rpg",
        "mood": "epic",
        "instruments": ["bass", "lead"],
        "voices": ["p1", "tr"],
        "seed": 42,
        "intensity": 0.25,
        "control": 0.5,
        "loop": True,
        "stems": True,
    }
    assert (run["opened"]["notice"], run["refitted"]["error"]) == ("", None)
    assert run["refitted"]["takes"] == ["Take 1", "Take 2", "Take 3: refit from 2"]
    music = playing(run["refitted"])
    assert (music["file"], music["volume"]) == ("//film-music.take3.wav", 0.5)
    assert playing(run["first chosen"])["file"] == "//film-music.wav"
