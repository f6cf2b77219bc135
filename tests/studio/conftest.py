import pytest

from browsers import without_errors
from studio.browser import StudioPage
from studios import running_studio, write_film


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    return write_film(tmp_path_factory.mktemp("film") / "film.mp4")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("projects")


@pytest.fixture(scope="module")
def studio(folder):
    with running_studio(folder) as client:
        yield client


@pytest.fixture
def page(chromium):
    with without_errors(chromium):
        yield StudioPage(chromium)
