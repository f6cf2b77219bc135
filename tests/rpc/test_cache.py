"""What a server keeps of an upload."""

import os
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from footage import edit, write_video
from processes import running_server
from vbgm import pipeline
from vbgm.client import Client
from vbgm.media.file import HostEdit, HostFrames, MediaFile


@pytest.fixture
def watched(server):
    """Whether the server watched a picture, and so wrote an entry. It must answer rightly."""

    def entries():
        return {path.stat().st_ino for path in Path(os.environ["VBGM_CACHE"]).glob("*.npz")}

    def send(picture):
        before = entries()
        assert Client(server.address).analyse(picture) == pipeline.analyse(picture)
        return entries() != before

    return send


def test_only_the_very_same_video_and_tracks_get_a_kept_analysis(watched, tmp_path):
    """Both are uncompressed, so they differ only in their middles."""
    frames, paths = list(edit(2, speed=0)), [tmp_path / "a.avi", tmp_path / "b.avi"]
    form = {"codec": "rawvideo", "sound": np.zeros(96_000)}
    write_video(paths[0], frames, **form)
    write_video(paths[1], [*frames[:12], *[255 - f for f in frames[12:36]], *frames[36:]], **form)
    first, other = (path.read_bytes() for path in paths)
    assert (len(first), first[:70_000], first[-70_000:]) == (
        len(other),
        other[:70_000],
        other[-70_000:],
    )
    (tmp_path / "copy.avi").write_bytes(first)
    videos = [MediaFile(path, "a video") for path in (*paths, tmp_path / "copy.avi")]
    videos.append(replace(videos[0], audio_tracks=(1,)))
    assert [watched(video) for video in videos] == [True, True, False, True]


def test_a_hosts_frames_are_watched_again_if_one_moves_or_a_cut_does(watched):
    frames = [(n / 12, cv2.imencode(".jpg", f)[1].tobytes()) for n, f in enumerate(edit(1, fps=12))]
    first = HostFrames(HostEdit(1.25, 12), frames)
    moved = replace(first, frames=[*frames[:-1], (1.2, frames[-1][1])])
    cut = replace(first, timeline=HostEdit(1.25, 12, (0.5,)))
    assert [watched(each) for each in (first, first, moved, cut)] == [True, False, True, True]


def test_with_no_cache_a_server_keeps_nothing(clip, tmp_path):
    with running_server(tmp_path, "--no-cache", VBGM_CACHE=str(tmp_path / "cache")) as server:
        assert Client(server.address).analyse(MediaFile.at(clip)).hard_cut_seconds == [2, 3.5]
    assert not (tmp_path / "cache").exists()
