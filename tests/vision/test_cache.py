import os
import shutil
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from footage import edit, write_video
from vbgm import pipeline
from vbgm.cue.analysis import Analysis
from vbgm.media.file import MediaFile
from vbgm.support import cache
from vbgm.vision.cache import remembered_analysis


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VBGM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def video(tmp_path):
    path = write_video(tmp_path / "v.mp4", edit(1.5, [0.5]), sound=np.zeros(72_000))
    return MediaFile.at(path)


def is_watched(video):
    stages = set()
    pipeline.watch(video, lambda stage, _: stages.add(stage))
    return "Watching" in stages


def test_a_video_is_watched_once_and_comes_back_the_same(video):
    first, again = pipeline.watch(video), pipeline.watch(video)
    assert not is_watched(video)
    assert again.analysis == first.analysis
    np.testing.assert_equal(again.thumbnails, first.thumbnails)


def test_the_time_of_a_late_first_frame_is_remembered(tmp_path):
    path = write_video(tmp_path / "v.mkv", edit(1), times=[2 + n / 24 for n in range(24)])
    video = MediaFile.at(path)
    assert [pipeline.watch(video).origin_seconds for _ in range(2)] == [2, 2]
    assert not is_watched(video)


def test_a_new_export_under_the_same_name_and_time_is_watched_again(video, tmp_path):
    pipeline.watch(video)
    before = video.path.stat()
    shutil.copyfile(write_video(tmp_path / "new.mp4", edit(1.5, [1])), video.path)
    os.utime(video.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pipeline.analyse(video).hard_cut_seconds == [1]


def test_other_tracks_or_other_code_mean_another_look(video, monkeypatch):
    pipeline.watch(video)
    monkeypatch.setattr(cache, "code_digest", lambda *_: "a later release")
    assert is_watched(video)
    assert is_watched(replace(video, audio_tracks=(1,)))


@pytest.mark.parametrize("share", [0.0, 0.3, 0.6, 0.99])
@pytest.mark.parametrize("cut_short", [False, True])
def test_a_damaged_entry_only_costs_time(video, folder, share, cut_short):
    rhythm = pipeline.analyse(video)
    (entry,) = folder.iterdir()
    content = entry.read_bytes()
    at = round(share * len(content))
    entry.write_bytes(content[:at] + (b"" if cut_short else b"\xff" * 9 + content[at + 9 :]))
    assert pipeline.analyse(video) == rhythm


def test_a_cache_that_cannot_be_written_only_costs_time(video, folder):
    folder.write_text("a file in the folder's place")
    assert is_watched(video)
    assert is_watched(video)


def test_a_file_that_is_not_to_be_cached_leaves_nothing(video, folder):
    pipeline.watch(MediaFile(video.path, "the upload"))
    assert not folder.exists()


def test_a_host_sends_a_video_again_for_the_same_reasons_that_it_is_watched_again(
    tmp_path, monkeypatch
):
    video, looks = MediaFile.at(tmp_path / "v.mp4"), count(1)

    def look(file):
        return remembered_analysis(
            file, lambda: Analysis(next(looks)), sight=False
        ).duration_seconds

    video.path.write_bytes(b"first cut")
    assert [look(video), look(video), look(replace(video, audio_tracks=(2,)))] == [1, 1, 2]
    video.path.write_bytes(b"other cut")
    assert [look(video), look(video)] == [3, 3]
    monkeypatch.setattr(cache, "code_digest", lambda *_: "a later release")
    assert [look(video), look(video)] == [4, 4]
    video.path.unlink()
    assert [look(video), look(video)] == [5, 6]
