import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from lupa.lua54 import LuaRuntime

from vbgm.cli.main import main
from vbgm.hosts.install.reaper import ACTION, REVISE, SELF_TEST, install
from vbgm.support.errors import InputError


def settings_in(script):
    lua = LuaRuntime()
    lua.execute("reaper = { defer = function() end }")
    lua.execute(script.read_text(encoding="utf-8"))
    return dict(lua.eval('(require("vbgm.settings"))'))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setattr(sys, "platform", "linux")
    return tmp_path


def test_the_command_writes_the_scripts_where_it_is_told(tmp_path, capsys):
    assert main(["install", "reaper", "--to", str(tmp_path / "new"), "--server", "[::1]:7"]) == 0
    assert str(tmp_path / "new" / ACTION) in capsys.readouterr().out
    assert {path.name for path in (tmp_path / "new").iterdir()} == {ACTION, REVISE, SELF_TEST}
    for script in (tmp_path / "new").iterdir():
        assert settings_in(script) == {"python": sys.executable, "server": "[::1]:7"}


@pytest.mark.parametrize("name", [ACTION, REVISE, SELF_TEST])
def test_each_script_starts_with_a_reapack_header(tmp_path, name):
    install(tmp_path, None)
    header = (tmp_path / name).read_text(encoding="utf-8").partition("\n\n")[0]
    tags = dict(re.findall(r"^-- @(\w+) (.+)", header, re.MULTILINE))
    assert (tags["description"], tags["version"]) == (Path(name).stem, version("vbgm"))


def test_an_awkward_python_path_stays_text(tmp_path, monkeypatch):
    python = str(tmp_path / 'Zoë "1" \\9 100% $HOME ]]\n' / "python")
    monkeypatch.setattr(sys, "executable", python)
    install(tmp_path, None)
    assert settings_in(tmp_path / ACTION) == {"python": python}


@pytest.mark.parametrize(
    ("platform", "parent", "python"),
    [
        ("win32", "Roaming", "pythonw.exe"),
        ("darwin", "Library/Application Support", Path(sys.executable).name),
        ("linux", ".config", Path(sys.executable).name),
    ],
)
def test_it_installs_into_reapers_own_folder(home, monkeypatch, platform, parent, python):
    resources = home / parent / "REAPER"
    resources.mkdir(parents=True)
    monkeypatch.setattr(sys, "platform", platform)
    assert "action list" in install(None, None)
    assert Path(settings_in(resources / "Scripts" / "vbgm" / ACTION)["python"]).name == python
    listed = re.findall(r'"([^"]+)"$', (resources / "reaper-kb.ini").read_text(), re.MULTILINE)
    assert [(resources / "Scripts" / path).is_file() for path in listed] == [True] * 3


def test_the_users_shortcuts_survive_and_the_action_is_listed_once(home):
    keymap = home / ".config" / "REAPER" / "reaper-kb.ini"
    keymap.parent.mkdir(parents=True)
    theirs = b'SCR 4 0 RS1 "Custom: caf\xe9" mine.lua\r\nKEY 1 65 40001 0'
    keymap.write_bytes(theirs)
    install(None, None)
    install(None, "127.0.0.1:7")
    assert keymap.read_bytes().startswith(theirs)
    assert [line[:3] for line in keymap.read_bytes().splitlines()] == [
        b"SCR",
        b"KEY",
        *[b"SCR"] * 3,
    ]
    assert settings_in(keymap.parent / "Scripts" / "vbgm" / ACTION)["server"] == "127.0.0.1:7"


def test_without_reaper_it_says_what_to_do_and_writes_nothing(home):
    with pytest.raises(InputError, match="start REAPER once"):
        install(None, None)
    assert not list(home.iterdir())


def test_a_wrong_address_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="HOST:PORT"):
        install(tmp_path, "studio")
    assert not list(tmp_path.iterdir())
