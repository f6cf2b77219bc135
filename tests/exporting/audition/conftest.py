import shutil
from pathlib import Path

import numpy as np
import pytest

from browsers import without_errors
from exporting.audition.browser import AuditionPage
from footage import edit, write_video
from vbgm.cli.main import main

NAME = """=1+1 <img src=x onerror=alert(1)> "it's" 100% #é $HOME"""


@pytest.fixture(scope="session")
def scored(tmp_path_factory):
    """Ten seconds with sound and an awkward name, and takes at C of 0, 0.7 and 1.

    Only the first has its audio.
    """
    folder = tmp_path_factory.mktemp("scored")
    hum = 0.05 * np.sin(np.arange(480_000) * 0.03)
    video = write_video(folder / f"{NAME}.mp4", edit(10, [2, 6], size=(160, 90)), sound=hum)
    hits = tmp_path_factory.mktemp("hits") / "hits.csv"
    hits.write_text("time,name\n4.0,</script><b>Door</b>\n")
    for seed, (control, formats) in enumerate((("0", "wav"), ("0.7", "mid"), ("1", "mid"))):
        options = ["--seed", seed, "--control", control, "--formats", formats, "--hits", hits]
        # Each is named for the first take whose cue file is free.
        assert main(["score", *map(str, [video, "-o", folder, *options])]) == 0
    return video


@pytest.fixture
def video(scored, tmp_path):
    """A copy of that folder's video, with its takes beside it."""
    return Path(shutil.copytree(scored.parent, tmp_path / "project")) / scored.name


@pytest.fixture
def cues(video):
    return sorted(video.parent.glob("*.cue.json"))


@pytest.fixture
def audition():
    return lambda *arguments: main(["audition", *map(str, arguments)])


@pytest.fixture
def page(chromium):
    with without_errors(chromium):
        yield AuditionPage(chromium)


@pytest.fixture
def firefox_page(firefox):
    with without_errors(firefox):
        yield AuditionPage(firefox)
