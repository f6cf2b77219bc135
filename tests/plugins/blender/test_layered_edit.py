"""What real Blender sends of `layered_edit`."""

import numpy as np
import PIL.Image
import pytest

from footage import scene


@pytest.fixture(scope="module")
def run(blender, server):
    return blender("layered", server.address)


def picture(job, index):
    return PIL.Image.open(job["frames"][index]["path"])


def test_large_frames_are_sent_small_and_uncropped(run):
    frame = picture(run["first"], 0)
    assert 300 < frame.width < 340
    assert np.abs(np.asarray(frame.resize((160, 90)), float) - scene(5, (160, 90))).mean() < 8


def test_half_the_frames_are_sent_and_cuts_are_exact_and_a_fade_is_none(run):
    assert len(run["first"]["frames"]) in (12, 13)
    assert run["first"]["timeline"]["cut_seconds"] == [15 / 60, 21 / 60]


def test_a_scene_strip_is_seen_and_writes_none_of_the_users_passes(run):
    assert np.asarray(picture(run["first"], -1)).max() > 60
    assert not (run["home"] / "passes").exists()


def test_a_scene_strip_is_rendered_again_only_after_its_scene_has_changed(run):
    assert not run["again"]["second Blender"]
    assert run["cube moved"]["rendered"] == [22, 24]
    assert picture(run["cube moved"], -1).tobytes() != picture(run["first"], -1).tobytes()
