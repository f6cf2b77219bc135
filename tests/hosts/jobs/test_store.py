"""The frames that the helper reads for a host, and the folder that keeps them."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import scene, write_video
from vbgm.hosts.jobs.movies import read_movies
from vbgm.hosts.jobs.store import make_room
from vbgm.media.file import MediaFile
from vbgm.media.source import open_media
from vbgm.media.stills import frames_at
from vbgm.support.progress import no_progress


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    """A minute at five frames a second, with each frame as a decode from the start gives it."""
    path = tmp_path_factory.mktemp("movie") / "movie.mp4"
    write_video(path, [scene(n, (32, 18)) for n in range(300)], fps=5, options={"g": "40"})
    with open_media(MediaFile.at(path)) as container:
        return path, [frame.to_ndarray() for frame in container.decode(video=0)]


@given(st.sets(st.integers(0, 310), max_size=12))
def test_seeking_gives_the_frames_that_reading_from_the_start_does(movie, numbers):
    path, everything = movie
    with open_media(MediaFile.at(path)) as container:
        found = dict(frames_at(container, container.streams.video[0], numbers, 5))
    assert set(found) == {number for number in numbers if number < 300}
    assert all(np.array_equal(frame.to_ndarray(), everything[n]) for n, frame in found.items())


def test_a_movie_that_is_damaged_gone_or_replaced_is_left_to_the_host(movie, tmp_path):
    (tmp_path / "damaged.mp4").write_bytes(movie[0].read_bytes()[:500])
    job = {
        "size": [32, 18],
        "scale": [1, 1],
        "frame_rate": 5,
        "strip_frames": 300,
        "trimmed": [0, 0],
    }
    sources = {
        "damaged": (tmp_path / "damaged.mp4", [32, 18]),
        "gone": (tmp_path / "gone.mp4", [32, 18]),
        "replaced": (movie[0], [64, 36]),
        "whole": (movie[0], [32, 18]),
    }
    movies = [
        job | {"path": path, "stream_size": size, "frames": [[3, tmp_path / f"{name}.jpg"]]}
        for name, (path, size) in sources.items()
    ]
    read_movies(movies, no_progress)
    assert [path.name for path in tmp_path.glob("*.jpg*")] == ["whole.jpg"]


def test_a_full_store_loses_its_oldest_files_but_none_in_use(tmp_path):
    for number in range(5):
        (tmp_path / str(number)).write_bytes(bytes(100))
        os.utime(tmp_path / str(number), (number, number))
    make_room(tmp_path, {tmp_path / "0"}, 300)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0", "3", "4"]
