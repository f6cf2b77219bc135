import os
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import settings

from browsers import running_chromium, running_firefox
from chiptunes import write_games
from footage import edit, write_video
from processes import running_server
from songs import write_corpus
from timelines import write_media
from vbgm import pipeline
from vbgm.cue.brief import Brief, Hit
from vbgm.lab.corpus.corpus import load_corpus
from vbgm.media.file import MediaFile
from vbgm.models.model import load_model
from vbgm.models.tokens.vocabulary import NES, Vocabulary

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """The tests neither find nor disturb the servers, tokens and cache of whoever runs them.

    Each worker has its own, as it has its own server on a free port, so workers cannot meet either.
    """
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "VBGM_CACHE"):
        os.environ[name] = str(tmp_path_factory.mktemp("settings"))
    os.environ.update(VBGM_DATA=str(tmp_path_factory.mktemp("data")), HF_HUB_OFFLINE="1")


@pytest.fixture(scope="module", autouse=True)
def _repeatable_seeds():
    """A take with no seed gets a new one, but the same one in every run of its file."""
    with mock.patch.object(pipeline, "secrets", SimpleNamespace(randbelow=Random(0).randrange)):
        yield


@pytest.fixture(scope="session")
def example():
    """The README's clip: 25 s at 24 frames a second."""
    return Path(__file__).parent.parent / "examples" / "journey.mp4"


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Six silent seconds, with cuts at 2 s and 3.5 s."""
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", edit(6, [2, 3.5]))


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """The files of the edit in `timelines`, at 25 frames a second."""
    return write_media(tmp_path_factory.mktemp("media"))


@pytest.fixture(scope="session")
def model():
    return load_model("band")


@pytest.fixture(scope="session")
def rhythm(example):
    return pipeline.analyse(MediaFile.at(example))


@pytest.fixture(scope="session")
def cue(rhythm):
    """The example, scored for the whole band with one hit of the user's."""
    band = ("drums", "bass", "piano", "guitar", "strings", "lead")
    return pipeline.score(
        rhythm, Brief(genre="pop", instruments=band, hits=(Hit(6.7, name="Café"),), seed=1)
    )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    with running_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox():
    with running_firefox() as browser:
        yield browser


@pytest.fixture(scope="session")
def song_folder(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("songs"))


@pytest.fixture(scope="session")
def corpus(song_folder):
    return load_corpus(song_folder, song_folder / "labels.csv")


@pytest.fixture(scope="session")
def game_folder(tmp_path_factory):
    return write_games(tmp_path_factory.mktemp("games"))


@pytest.fixture(scope="session")
def nes_corpus(game_folder):
    return load_corpus(game_folder, game_folder / "labels.csv", Vocabulary(NES, ()))


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("VBGM_TEST_DATA"):
        pytest.skip("needs real clips and songs in the folder VBGM_TEST_DATA")
    return Path(os.environ["VBGM_TEST_DATA"])


@pytest.fixture(scope="session")
def small_model():
    """A model that is quick to run, for tests of what happens around the notes."""
    return str(Path(__file__).parent / "stored" / "format1")
