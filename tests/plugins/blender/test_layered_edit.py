"""What real Blender sends of `layered_edit`."""

import json

import numpy as np
import PIL.Image
import pytest

from footage import scene


@pytest.fixture(scope="module")
def home(blender, server):
    return blender("layered", server.address)["home"]


@pytest.fixture(scope="module")
def job(home):
    return json.loads((home / "sent" / "job.json").read_text())


def test_large_frames_are_sent_small_and_uncropped(home):
    frame = PIL.Image.open(home / "sent" / "frame-0000001.jpg")
    assert 300 < frame.width < 340
    assert np.abs(np.asarray(frame.resize((160, 90)), float) - scene(5, (160, 90))).mean() < 8


def test_cuts_are_exact_on_frames_that_are_not_sent_and_a_fade_is_none(job):
    assert [frame["seconds"] for frame in job["frames"]] == [n / 60 for n in range(0, 24, 2)]
    assert job["timeline"]["cut_seconds"] == [15 / 60, 21 / 60]


def test_a_scene_strip_is_seen_and_writes_none_of_the_users_passes(home):
    assert np.asarray(PIL.Image.open(home / "sent" / "frame-0000023.jpg")).max() > 60
    assert not (home / "passes").exists()
