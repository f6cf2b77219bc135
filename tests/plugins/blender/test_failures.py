"""Whatever goes wrong, real Blender says what to do and the project is unchanged."""

import pytest

from processes import running_server


@pytest.fixture(scope="module")
def mistakes(blender, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as server:
        return blender("mistakes", server.address, server.process.pid)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("empty", "add a movie"),
        ("nothing selected", "Select the strips"),
        ("all muted", "unmute a strip"),
        ("no range", "Set a preview range"),
        ("no music", "use Score Edit first"),
        ("nothing to refit", "use Score Edit first"),
        ("bad key", "H#"),
        ("bad scene", "sadd"),
        ("lost temp track", "choose it again"),
        ("offline", "Allow Online Access"),
        ("no server", "start vbgm-server"),
        ("missing media", "rushes/one shot.mp4. Use File > External Data > Find Missing Files"),
        ("missing image", "lost.png. Use File > External Data"),
    ],
)
def test_a_mistake_gets_advice(mistakes, mistake, advice):
    assert advice in mistakes[mistake]["error"]
    assert "Traceback" not in mistakes[mistake]["error"]
    assert mistakes[mistake]["unchanged"]


def test_a_server_that_dies_gets_advice_and_leaves_no_files(blender, tmp_path):
    with running_server(tmp_path) as server:
        result = blender("server_dies", server.address, server.process.pid)
    assert "start vbgm-server" in result["error"]
    assert result["unchanged"]
    assert [path.suffix for path in result["home"].glob("my film*/*")] == [".blend"]


def test_a_flatpak_says_what_to_allow_and_then_scores_with_the_systems_python(blender, server):
    result = blender("in_flatpak", server.address)
    assert "--talk-name=org.freedesktop.Flatpak org.blender.Blender" in result["refused"]
    assert not result["error"]
    assert list(result["home"].glob("Music/vbgm/*.wav"))
    assert not list(result["home"].glob("cache/vbgm*"))


def test_a_damaged_frame_is_not_scored_and_is_made_again(blender, server):
    result = blender("damaged_store", server.address)
    assert "were damaged" in result["errors"][0]
    assert not result["errors"][1]
    assert result["mended"]
