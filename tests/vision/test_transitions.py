import cv2
import numpy as np
import pytest

from footage import panned, scene, watch
from vbgm import pipeline
from vbgm.media.file import MediaFile

DOWN, ACROSS = np.mgrid[-1:1:180j, -1:1:320j]
# When each place switches, from 0 to 1.
WIPES = {
    "left": (1 - ACROSS) / 2,
    "diagonal": (ACROSS + DOWN + 2) / 4,
    "iris": np.hypot(ACROSS, DOWN) / 2**0.5,
    "doors": np.abs(ACROSS),
    "clock": np.arctan2(ACROSS, -DOWN) / (2 * np.pi) % 1,
}


def between(kind, first, second, share):
    if kind in WIPES:
        return np.where(WIPES[kind][..., None] < 1.001 * share, second, first)
    if kind == "dissolve":
        return cv2.addWeighted(first, 1 - share, second, share, 0)
    shown, level = abs(2 * share - 1), {"black": 0, "white": 255}[kind]
    return cv2.convertScaleAbs(first if share < 0.5 else second, None, shown, level * (1 - shown))


def transition(kind, seconds):
    """Five seconds of two slow pans, that change around the middle."""
    scenes = scene(0), scene(1)
    for at in np.arange(120) / 24:
        share = float(np.clip((at - 2.5) / seconds + 0.5, 0, 1))
        yield between(kind, *(panned(each, 0.02 * at) for each in scenes), share)


def only_change(frames):
    (cut,) = watch(frames).cuts
    assert cut.gradual
    return cut.seconds


@pytest.mark.parametrize("seconds", [0.5, 2])
@pytest.mark.parametrize("kind", ["dissolve", "black", "white", *WIPES])
def test_a_transition_is_one_gradual_change_at_its_middle(kind, seconds):
    assert only_change(transition(kind, seconds)) == pytest.approx(2.5, abs=0.2 * max(seconds, 1))


def test_a_dip_that_rests_on_black_is_one_change():
    frames = list(transition("black", 1.5))
    assert only_change(frames[:60] + [frames[60]] * 20 + frames[60:]) == pytest.approx(2.9, abs=0.1)


def test_a_dissolve_under_a_caption_is_found():
    def captioned(frame):
        frame[135:] = 0
        return cv2.putText(frame, "Breaking news today", (2, 168), 0, 1, (255, 255, 255), 2)

    assert only_change(map(captioned, transition("dissolve", 1))) == pytest.approx(2.5, abs=0.2)


def test_a_fade_to_black_and_then_a_cut_is_that_cut_alone():
    fade = list(transition("black", 2))
    assert [(c.seconds, c.gradual) for c in watch(fade[:63] + fade[84:]).cuts] == [(63 / 24, False)]


def test_light_that_dims_and_a_passer_by_are_no_change():
    shot = panned(scene(0), 0)
    dimming = (
        cv2.convertScaleAbs(shot, None, np.interp(i, (40, 70), (1, 0.4))) for i in range(110)
    )
    assert watch(dimming).cuts == ()
    passing = (np.abs(ACROSS - (index - 55) / 12)[..., None] < 0.4 for index in range(110))
    assert watch(np.where(mask, np.uint8(20), shot) for mask in passing).cuts == ()


def test_the_five_dissolves_of_a_real_news_clip_are_found(test_data):
    rhythm = pipeline.analyse(MediaFile.at(test_data / "video/clips/edit_climate_news.mp4"))
    found = [cut.seconds for cut in rhythm.cuts if cut.gradual]
    assert found == pytest.approx([15.5, 18.6, 20.8, 22.8, 26.2], abs=0.3)


def test_a_slow_fade_in_and_out_are_no_change():
    shot = scene(0)
    shown = np.interp(np.arange(200), (10, 90, 110, 190), (0, 1, 1, 0))
    assert watch(cv2.convertScaleAbs(shot, None, share) for share in shown).cuts == ()
