from dataclasses import replace

import pytest

from vbgm.inputs.markers.files import read_markers
from vbgm.inputs.markers.marker import hits_and_scenes
from vbgm.inputs.markers.times import Clock

PAL = Clock(25, 120)


@pytest.fixture
def markers(tmp_path):
    """Reads text under a name that says nothing of its format."""

    def reading(text, clock=PAL, encoding="utf-8"):
        (tmp_path / "hits").write_bytes(text.encode(encoding))
        return read_markers(tmp_path / "hits", clock)

    return reading


@pytest.fixture
def read(markers):
    def reading(*arguments, **options):
        hits, _ = hits_and_scenes(markers(*arguments, **options).markers)
        return [replace(hit, seconds=round(hit.seconds, 6)) for hit in hits]

    return reading
