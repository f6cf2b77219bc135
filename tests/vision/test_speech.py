import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import vbgm
from footage import edit, write_video
from listening import RATE, level_db, read_sound
from vbgm import pipeline
from vbgm.client import Client
from vbgm.media.file import MediaFile
from vbgm.vision.voice import WINDOW_SAMPLES, packaged_detector, voice_detector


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


def remixed(interview, path, graph):
    """The interview's picture, with the tracks that an FFmpeg filter graph makes of its sound."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    command = ["ffmpeg", "-v", "error", "-i", interview[0], "-filter_complex", graph, "-map", "0:v"]
    subprocess.run([*command, "-t", "11", "-c:v", "copy", "-c:a", "pcm_s16le", path], check=True)
    return MediaFile.at(path)


NOISE = "anoisesrc=a=0.5:c=pink:seed=1"


@pytest.mark.parametrize(
    "graph",
    [
        "[0:a]pan=stereo|c0=c0|c1=-1*c0",
        f"[0:a]volume=0.3[v];{NOISE}[n];[v][n]join=2:stereo",
        "[0:a]pan=5.1|c4=c0",
        f"{NOISE};[0:a]anull",
    ],
)
def test_a_voice_is_found_on_any_channel_of_any_track(graph, interview, tmp_path):
    (span,) = pipeline.analyse(remixed(interview, tmp_path / "v.mov", graph)).speech
    assert (span.start_seconds, span.end_seconds) == pytest.approx((5, interview[2]), abs=0.3)


def test_a_server_hears_and_mixes_the_chosen_tracks_as_this_process_does(
    interview, server, tmp_path
):
    video = remixed(interview, tmp_path / "v.mov", f"{NOISE};[0:a]anull")
    for track in (1, 2):
        chosen = replace(video, audio_tracks=(track,))
        rhythm = pipeline.analyse(chosen)
        assert (len(rhythm.speech), rhythm) == (track - 1, Client(server.address).analyse(chosen))
    options = {"audio_track": [2], "formats": ["video"], "seed": 1, "instruments": ["bass"]}
    vbgm.score(video.path, output=tmp_path / "here", **options)
    vbgm.score(video.path, output=tmp_path / "there", server=server.address, **options)
    here, there = (tmp_path / folder / "v.scored.mp4" for folder in ("here", "there"))
    assert here.read_bytes() == there.read_bytes()


def test_the_voice_detector_agrees_with_its_packages_own_runner(interview):
    sound = interview[1][4 * RATE :: 3][: 128 * WINDOW_SAMPLES].astype(np.float32)[None]
    detect = voice_detector(1)
    ours = np.hstack([detect(half) for half in np.hsplit(sound, 2)])
    assert ours.min() < 0.1 < 0.9 < ours.max()
    assert np.mean((ours > 0.35) == (packaged_detector(1)(sound) > 0.35)) > 0.95
