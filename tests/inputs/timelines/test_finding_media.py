"""A timeline's media are found where they have gone, and only on this computer."""

import json
import os
import shutil
import socket
import unicodedata

import pytest

import vbgm
from editor_exports import EDITORS, exported
from footage import write_video
from timelines import (
    CUT_FRAMES,
    FILES,
    SHOWN,
    changed,
    clip,
    frames_of,
    numbered,
    opened,
    shown,
    simple_otio,
)
from vbgm import InputError, pipeline
from vbgm.inputs.timelines.files import read_timeline
from vbgm.media.file import MediaFile


@pytest.mark.parametrize("suffix", EDITORS)
def test_missing_media_are_found_beside_the_timeline_or_named_together(media, tmp_path, suffix):
    path = exported(tmp_path / "Other Mac" / "Day 1", tmp_path / "job", suffix)
    with pytest.raises(InputError, match="--video") as caught:
        opened(path)
    assert all(name in str(caught.value) for name in (*FILES.values(), "voice.wav"))
    (folder := tmp_path / "job" / "footage").mkdir()
    for file in media.iterdir():
        shutil.copy(file, folder / unicodedata.normalize("NFD", file.name).upper())
    assert shown(path) == SHOWN


def test_a_file_from_one_card_is_not_taken_for_that_of_another(media, tmp_path):
    cards = [tmp_path / "gone" / card / "C0001.mp4" for card in ("A", "B")]
    path = simple_otio(tmp_path / "a.otio", [clip(card, 0, 1) for card in cards])
    for card, name in (("A", "a"), ("B", "b")):
        with pytest.raises(InputError, match=f"{card}/C0001"):
            opened(path)
        (tmp_path / card).mkdir()
        shutil.copy(media / FILES[name], tmp_path / card / "C0001.mp4")
    assert shown(path) == [("a", 0), ("b", 0)]


@pytest.mark.parametrize(
    "url", ["file://localhost/D%3a/x/still.png", "E:\\x\\still.png", "../x/still.png"]
)
def test_a_path_from_another_system_is_looked_for_by_its_name(media, tmp_path, url):
    path = simple_otio(tmp_path / "a.otio", [clip(tmp_path / "PLACE", 0, 1)])
    shutil.copy(media / "still.png", tmp_path)
    assert shown(changed(path, json.dumps(str(tmp_path / "PLACE")), json.dumps(url))) == [
        ("still", 0)
    ]


def test_a_render_stands_in_for_missing_media(media, tmp_path, small_model):
    path = exported(tmp_path / "gone", tmp_path, ".xml")
    render = write_video(tmp_path / "render.mp4", [numbered("a", n) for n in range(225)], fps=25)
    cue = vbgm.score(
        path, video=render, model=small_model, output=tmp_path, formats=["xml", "otio", "video"]
    )
    assert frames_of(cue.rhythm.hard_cut_seconds) == CUT_FRAMES
    assert [hit.seconds for hit in cue.brief.hits] == [3]
    assert len(read_timeline(tmp_path / "edit.scored.xml").pictures) == 8
    assert [each.name for each in read_timeline(tmp_path / "edit.scored.otio").pictures] == [
        "render.mp4"
    ]
    assert pipeline.analyse(MediaFile.at(tmp_path / "edit.scored.mp4")).duration_seconds == 9
    with pytest.raises(InputError, match=r"9.00 s, and .* lasts 8.00 s"):
        vbgm.score(path, video=media / FILES["a"])


def test_nothing_is_opened_but_local_media_files(media, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.mp4"
        (tmp_path / "list.m3u8").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{url}\n#EXT-X-ENDLIST\n"
        )
        (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile still.png\n")
        shutil.copy(media / "still.png", tmp_path)
        if hasattr(os, "mkfifo"):
            os.mkfifo(tmp_path / "pipe.mp4")
        for location in (url, "list.m3u8", "list.mp4", "pipe.mp4", "concat:still.png", os.devnull):
            path = simple_otio(tmp_path / "a.otio", [clip(tmp_path / "PLACE", 0, 1)])
            with pytest.raises(InputError, match=r"missing|cannot be decoded"):
                opened(changed(path, json.dumps(str(tmp_path / "PLACE")), json.dumps(location)))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
