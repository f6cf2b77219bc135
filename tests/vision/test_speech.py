import shutil
import subprocess

import numpy as np
import pytest

import vbgm
from footage import edit, write_video
from listening import RATE, level_db, read_sound
from vbgm import pipeline
from vbgm.media.file import MediaFile


@pytest.fixture(scope="module")
def interview(tmp_path_factory):
    """Sixteen seconds, with a synthetic voice from 5 s: the video, the voice and when it stops."""
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng for a voice")
    folder = tmp_path_factory.mktemp("interview")
    words = "We started this company in a small garage, and nobody believed that it would work."
    subprocess.run(["espeak-ng", "-w", folder / "voice.wav", words], check=True)
    voice = 0.5 * read_sound(folder / "voice.wav")[0]
    sound = np.zeros(16 * RATE)
    sound[5 * RATE :][: len(voice)] = voice
    video = write_video(folder / "talk.mp4", edit(16, [7]), sound=sound)
    return video, sound, 5 + np.flatnonzero(np.abs(voice) > 0.01)[-1] / RATE


def test_under_speech_the_lead_rests_nothing_stabs_and_the_music_is_12_db_down(interview, tmp_path):
    video, voice, stops = interview
    cue = vbgm.score(video, output=tmp_path, formats=["wav"], seed=1)
    (span,) = cue.rhythm.speech
    assert (span.start_seconds, span.end_seconds) == pytest.approx((5, stops), abs=0.3)
    music = read_sound(tmp_path / "talk.wav")
    assert level_db(music, 5, stops) <= level_db(voice, 5, stops) - 12
    assert level_db(music, 0, 4) > level_db(music, 5, stops) + 6
    seconds = cue.sheet.tempo_map.played_seconds
    talked_over = [
        plan for plan, at in zip(cue.sheet.bars, seconds, strict=False) if 5 < at < stops - 2
    ]
    assert talked_over
    assert all("lead" not in plan.parts for plan in talked_over)
    assert all(accent.weight < 0.4 for plan in talked_over for accent in plan.accents)


def test_no_duck_leaves_the_music_up(interview, tmp_path):
    video, _, stops = interview
    vbgm.score(video, output=tmp_path, formats=["wav"], duck=False, seed=1)
    assert level_db(read_sound(tmp_path / "talk.wav"), 5, stops) > -24


@pytest.mark.parametrize("genre", ["pop", "rock", "dance"])
def test_music_in_the_videos_own_sound_is_not_speech(genre, tmp_path):
    vbgm.score(duration=8, genre=genre, output=tmp_path, formats=["wav"], seed=2)
    video = write_video(tmp_path / "temp.mp4", edit(8), sound=read_sound(tmp_path / "music.wav")[0])
    assert pipeline.analyse(MediaFile.at(video)).speech == ()
