import shutil

import pytest

from vbgm.hosts.reaper import ACTION, install

from .project import Source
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
