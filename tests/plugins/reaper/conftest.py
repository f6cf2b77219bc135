import shutil

import pytest

from footage import edit, write_video
from vbgm.hosts.install.reaper import ACTION, install

from .project import Source, Tempo
from .session import CUTS, SECONDS, START, Session
from .standin import Reaper


@pytest.fixture
def reaper(tmp_path):
    running = Reaper(tmp_path / "Zoë's 100% $HOME")
    yield running
    running.quit()


@pytest.fixture
def action(tmp_path, server):
    """The installed script, set up for the tests' server."""
    install(tmp_path / "scripts", server.address)
    return tmp_path / "scripts" / ACTION


@pytest.fixture
def video(tmp_path, clip):
    """Six seconds with cuts at 2 s and 3.5 s, under a name that is awkward to quote."""
    path = tmp_path / """Café "cut" 100%s $HOME `x` ]] it's.mp4"""
    shutil.copy(clip, path)
    return Source("VIDEO", str(path), 6.0)


@pytest.fixture(scope="session")
def scored(tmp_path_factory, server):
    """A project with one take, and the scripts that made it."""
    folder = tmp_path_factory.mktemp("scored")
    install(folder, server.address)
    path = write_video(folder / """the "edit" 100%'s `é`.mp4""", edit(SECONDS, CUTS))
    reaper = Reaper(folder)
    reaper.project.content.tempos.append(Tempo(0, 97, 4, 4))
    reaper.project.add_item(Source("VIDEO", str(path), SECONDS), SECONDS, at=START)
    reaper.typed = {"Genre": "pop", "Instruments": "drums bass piano", "Seed": "2"}
    reaper.run(folder / ACTION)
    assert reaper.alerts == []
    return reaper.project.content, folder


@pytest.fixture
def session(reaper, scored):
    return Session(reaper, *scored)
