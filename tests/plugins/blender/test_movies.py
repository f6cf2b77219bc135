"""A movie that is read from its file gives the frames that real Blender renders of it."""

from fractions import Fraction
from functools import cache

import numpy as np
import PIL.Image
import pytest

from footage import scene, write_video

READ = (
    *("full range.mp4", "hd.mp4", "hold split.mp4", "late.mov", "matroska.mkv", "own speed.mp4"),
    *("own speed, hold split.mp4", "square.mp4", "turned.mp4", "variable.mp4", "zoomed.mp4"),
    *("phone.mp4", "film.mkv"),
)
RENDERED = ("alpha.mov", "old.avi")


@cache
def frames(size=(320, 180)):
    """Each is unlike every other."""
    return [scene(seed, size) for seed in range(70)]


def number_of(picture):
    errors = [np.abs(picture - each).mean() for each in frames(picture.shape[1::-1])]
    assert min(errors) < 10
    return int(np.argmin(errors))


def tagged(**tags):
    return lambda stream: [setattr(stream.codec_context, *tag) for tag in tags.items()]


@pytest.fixture(scope="module")
def movies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("movies")
    for name in ("hold split.mp4", "own speed.mp4", "own speed, hold split.mp4", "zoomed.mp4"):
        write_video(folder / name, frames(), fps=25, options={"g": "16"})
    write_video(folder / "full range.mp4", frames(), pixels="yuvj420p")
    write_video(folder / "hd.mp4", frames((1280, 720))[:56], prepare=tagged(colorspace=1))
    write_video(folder / "late.mov", frames(), fps=25, times=[1 + n / 25 for n in range(70)])
    write_video(folder / "matroska.mkv", frames(), fps=Fraction(30000, 1001))
    write_video(folder / "square.mp4", frames((200, 200)))
    write_video(folder / "turned.mp4", frames(), prepare=lambda s: s.set_display_rotation(90))
    times = [n / 25 for n in range(80) if n not in (43, 44, 48)]
    write_video(folder / "variable.mp4", frames(), fps=25, times=times)
    uneven = np.cumsum([0, *np.random.default_rng(0).uniform(0.025, 0.045, 69)])
    write_video(
        folder / "phone.mp4",
        frames(),
        fps=30,
        times=list(uneven),
        prepare=lambda s: s.set_display_rotation(180),
    )
    write_video(folder / "film.mkv", frames(), fps=Fraction(24000, 1001))
    write_video(folder / "old.avi", frames(), codec="mpeg4")
    see_through = [np.dstack([each, each[..., 0]]) for each in frames()]
    write_video(folder / "alpha.mov", see_through, codec="qtrle", pixels="argb")
    return folder


@pytest.fixture(scope="module")
def run(blender, server, movies):
    return blender("read_and_rendered", server.address, movies)


@pytest.mark.parametrize("name", READ + RENDERED)
def test_each_frame_is_the_one_that_blender_shows(run, name):
    first = 12 * run["names"].index(name)
    assert (first + 1 in run["read"]["rendered"]) == (name in RENDERED)
    for index in range(first, first + 12):
        read, rendered = (
            np.asarray(PIL.Image.open(run[way]["frames"][index]["path"]), float)
            for way in ("read", "rendered")
        )
        if "own speed" in name:
            # Between two of a movie's frames, Blender 5 shows now one and now the other.
            assert abs(number_of(read) - number_of(rendered)) <= 1, index - first
        else:
            assert np.abs(read - rendered).mean() < 4, index - first
