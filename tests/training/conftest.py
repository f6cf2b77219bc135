import pytest

from songs import write_corpus
from vbgm.training.corpus import load_corpus


@pytest.fixture(scope="session")
def song_folder(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("songs"))


@pytest.fixture(scope="session")
def corpus(song_folder):
    return load_corpus(song_folder, song_folder / "labels.csv")
