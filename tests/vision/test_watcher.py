import csv
from fractions import Fraction

import cv2
import numpy as np
import pytest

from footage import edit, panned, scene, watch, write_video
from vbgm import pipeline
from vbgm.cue.brief import Brief
from vbgm.media.file import MediaFile
from vbgm.pipeline import plan_cue
from vbgm.spotting.pulse import find_pulse_bpm


def cut_frames(rhythm):
    return [round(seconds * rhythm.frame_rate) for seconds in rhythm.hard_cut_seconds]


def test_cuts_are_found_on_their_frame_even_around_a_five_frame_shot():
    rhythm = watch(edit(4, [1, 2, 2 + 5 / 24]))
    assert cut_frames(rhythm) == [24, 48, 53]
    assert len(rhythm.cuts) == 3


@pytest.mark.parametrize("length", [1, 2, 3])
@pytest.mark.parametrize("lift", [110, 255])
def test_a_flash_is_not_a_cut(length, lift):
    frames = list(edit(2))
    for index in range(24, 24 + length):
        frames[index] = cv2.add(frames[index], np.full_like(frames[index], lift))
    assert watch(frames).cuts == ()


def test_a_sudden_fast_pan_is_not_a_cut():
    wide = scene(0)
    assert watch(panned(wide, 2.5 * max(index - 24, 0) / 24) for index in range(48)).cuts == ()


@pytest.mark.parametrize("speed", [0.05, 0.2, 0.8])
def test_motion_is_in_frame_heights_a_second_and_a_cut_adds_none(speed):
    assert watch(edit(2, [1], speed=speed)).motion[:-1] == pytest.approx([speed] * 9, rel=0.2)


def test_a_bounce_gives_visual_beats_on_its_turns_and_their_tempo():
    picture = scene(0)
    rhythm = watch(
        (panned(picture, 0.1 * abs(index / 30 % 1.2 - 0.6)) for index in range(210)), fps=30
    )
    assert [beat.seconds for beat in rhythm.visual_beats] == pytest.approx(
        np.arange(1, 12) * 0.6, abs=0.04
    )
    assert find_pulse_bpm(rhythm.visual_beats) == pytest.approx(100, abs=1)


def test_a_dancers_bounce_gives_the_tempo_whatever_the_limbs_do():
    rng, stage = np.random.default_rng(0), panned(scene(0), 0)
    body, limb = scene(1)[:70, :40], scene(2)[:24, :24]
    sway = 160 + np.cumsum(np.repeat(rng.normal(0, 4, 60), 3)).astype(int) % 100

    def frame(index):
        picture, top = stage.copy(), round(60 + 7 * np.cos(2 * np.pi * index / 30 * 110 / 60))
        picture[top : top + 70, 90:130], picture[40:64, sway[index] :][:, :24] = body, limb
        return picture

    beats = watch(map(frame, range(180)), fps=30).visual_beats
    assert find_pulse_bpm(beats) == pytest.approx(110, abs=2)
    lowest = np.array([beat.seconds for beat in beats]) * 110 / 60
    assert lowest == pytest.approx(lowest.round(), abs=0.1)


@pytest.mark.parametrize("held", [1.5, 2, 3, 4, 6, 8, 12, 20])
def test_repeated_frames_are_no_pulse_and_keep_the_speed(held):
    picture = scene(0)
    rhythm = watch((panned(picture, 0.1 * (i // held * held) / 25) for i in range(200)), fps=25)
    assert find_pulse_bpm(rhythm.visual_beats) is None
    assert np.mean(rhythm.motion) == pytest.approx(0.1, rel=0.3)


def test_a_hosts_cuts_replace_those_found_near_them_and_add_the_unseen():
    assert watch(edit(4, [1, 3]), known_cuts=[0, 0.98, 2]).hard_cut_seconds == [0.98, 2, 3]


@pytest.mark.parametrize(
    ("fps", "size", "codec", "bars"),
    [
        (60, (640, 360), "libx264", 0),
        (Fraction(30000, 1001), (320, 180), "mpeg4", 0),
        (24, (320, 180), "libx264", 30),
    ],
)
def test_size_rate_codec_and_letterbox_barely_change_the_cue_sheet(
    clip, tmp_path, model, fps, size, codec, bars
):
    frames = (
        np.pad(f, ((bars, bars), (0, 0), (0, 0))) for f in edit(6, [2, 3.5], fps=fps, size=size)
    )
    other = write_video(tmp_path / "other.mp4", frames, fps=fps, codec=codec)
    first, second = (
        plan_cue(pipeline.analyse(MediaFile.at(path)), Brief(), model, seed=0)
        for path in (clip, other)
    )
    assert (first.genre, first.mood, first.key) == (second.genre, second.mood, second.key)
    assert [bar.density for bar in second.bars] == pytest.approx(
        [bar.density for bar in first.bars], abs=1
    )
    assert second.tempo_map.bar_seconds[:-1] == pytest.approx(
        first.tempo_map.bar_seconds[:-1], abs=0.06
    )


def test_starved_full_hd_has_its_cuts_and_its_still_shots_though_it_is_not_smoothed(tmp_path):
    options = {"preset": "veryfast", "crf": "38", "x264-params": "keyint=20:scenecut=0"}
    frames = edit(2, [1], speed=0, size=(1920, 1080))
    rhythm = pipeline.analyse(
        MediaFile.at(write_video(tmp_path / "v.mp4", frames, options=options))
    )
    assert [cut.seconds for cut in rhythm.cuts] == [1]
    assert np.mean(rhythm.motion) < 0.005
    assert not rhythm.visual_beats


def test_real_cuts_are_found_with_an_f1_of_95_in_a_hundred(test_data):
    right = found = labelled = 0
    with (test_data / "video/index.tsv").open() as index:
        for row in csv.DictReader(index, delimiter="\t"):
            if row["cut_seconds"]:
                truth = [float(time) for time in row["cut_seconds"].split(",") if "~" not in time]
                cuts = pipeline.analyse(
                    MediaFile.at(test_data / "video" / row["file"])
                ).hard_cut_seconds
                right += sum(
                    any(abs(cut - true) <= 1.02 / float(row["fps"]) for cut in cuts)
                    for true in truth
                )
                found, labelled = found + len(cuts), labelled + len(truth)
    assert 2 * right / (found + labelled) >= 0.95
