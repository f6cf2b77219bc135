"""The frames that the helper reads for a host, and the folder that keeps them."""

from fractions import Fraction

import numpy as np
import PIL.Image
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from footage import scene, write_video
from vbgm.cue.analysis import Analysis
from vbgm.hosts.jobs.movies import read_movies
from vbgm.hosts.jobs.store import check_stored, stored_analysis
from vbgm.media.file import HostEdit, HostFrames, MediaFile
from vbgm.media.sound import read_sound
from vbgm.media.source import open_media
from vbgm.media.stills import FramePicker
from vbgm.support.errors import InputError
from vbgm.support.progress import no_progress


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    """A minute at five frames a second, with each frame as a decode from the start gives it."""
    path = tmp_path_factory.mktemp("movie") / "movie.mp4"
    write_video(path, [scene(n, (32, 18)) for n in range(300)], fps=5, options={"g": "40"})
    with open_media(MediaFile.at(path)) as container:
        return path, [frame.to_ndarray() for frame in container.decode(video=0)]


@given(st.lists(st.integers(0, 310), max_size=12))
def test_seeking_gives_the_frames_that_reading_from_the_start_does(movie, numbers):
    path, everything = movie
    with open_media(MediaFile.at(path)) as container:
        picker = FramePicker(container, container.streams.video[0])
        for number in numbers:
            assert np.array_equal(picker.at(number / 5).to_ndarray(), everything[min(number, 299)])
            assert (picker.seconds_past_end(number / 5) > 0.1) == (number >= 300)


@pytest.mark.parametrize(
    ("rate", "times", "shown"),
    [
        (10, [0, 0.101, 0.199, 0.3, 0.42, 0.5], [0, 0, 2, 3, 3, 5]),
        (Fraction(24000, 1001), None, range(40)),
    ],
)
def test_a_frame_shows_from_its_own_time_and_no_sooner(tmp_path, rate, times, shown):
    pictures = [np.full((18, 32, 3), 6 * number, np.uint8) for number in range(len(shown))]
    path = write_video(tmp_path / "phone.mkv", pictures, fps=rate, times=times)
    with open_media(MediaFile.at(path)) as container:
        picker = FramePicker(container, container.streams.video[0])
        found = (picker.at(float(number / rate)) for number in range(len(shown)))
        assert [round(f.to_ndarray(format="rgb24").mean() / 6) for f in found] == list(shown)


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


@pytest.mark.parametrize("name", ["frame.jpg", "mix.wav"])
@pytest.mark.parametrize(
    ("used", "damage"),
    [
        (False, lambda data: bytes(len(data))),
        (False, lambda data: data[:-20]),
        (True, lambda data: data[:700] + bytes(50) + data[750:]),
        (True, lambda data: data[:-5] + bytes(5)),
    ],
)
def test_a_damaged_file_is_removed_and_never_sent(tmp_path, name, used, damage):
    frame, sound = tmp_path / "frame.jpg", tmp_path / "mix.wav"
    PIL.Image.fromarray(scene(0, (160, 90))).save(frame)
    soundfile.write(sound, np.sin(np.arange(4000)), 16_000)
    job = {"store": tmp_path, "frames": [{"seconds": 0, "path": str(frame)}], "sound": str(sound)}

    def analyse(seconds):
        edit = HostFrames(HostEdit(seconds, 24), ())
        return stored_analysis(job, edit, lambda: Analysis(seconds), sight=False).duration_seconds

    if used:
        assert [analyse(1), analyse(2)] == [1, 2]
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match="try again"):
        analyse(3)
    assert {path.name for path in tmp_path.iterdir()} == {"frame.jpg", "mix.wav"} - {name}


def test_a_sealed_sound_reads_as_it_did(tmp_path):
    def samples():
        blocks = read_sound(
            MediaFile.at(path), origin_seconds=None, rate=8000, samples=None, block=999
        )
        return np.hstack(list(blocks))

    soundfile.write(path := tmp_path / "mix.wav", np.sin(np.arange(4001)), 8000)
    before, size = samples(), path.stat().st_size
    check_stored(tmp_path, [path])
    assert path.stat().st_size > size
    np.testing.assert_array_equal(samples(), before)
