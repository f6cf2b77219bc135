import json
import os
import shlex
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from vbgm.cue.options import OPTIONS
from vbgm.hosts.install import blender_programs
from vbgm.hosts.install.blender import ZIP_NAME, install
from vbgm.support.errors import InputError

needs_scripts = pytest.mark.skipif(os.name == "nt", reason="the stand-in for Blender is a script")


def test_the_zip_records_this_python_the_server_and_every_option(tmp_path, model):
    folder = tmp_path / "new é 100% $x"
    command = [sys.executable, "-m", "vbgm", "install", "blender", "--server", "127.0.0.1:7"]
    said = subprocess.check_output([*command, "--to", folder], text=True)
    assert str(folder / ZIP_NAME) in said
    with zipfile.ZipFile(folder / ZIP_NAME) as archive:
        installation = json.loads(archive.read("installation.json"))
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    options, in_usr = installation.pop("options"), installation.pop("system_python")
    assert in_usr == os.path.realpath(sys.executable).startswith("/usr/")
    assert installation == {"python": sys.executable, "server": "127.0.0.1:7", "remote": False}
    assert list(options) == [option.name for option in OPTIONS]
    assert options["instruments"]["model_choices"]["band"] == list(model.vocabulary.part_names)
    assert manifest["version"] == version("vbgm")


def test_a_bad_address_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="HOST:PORT"):
        install(tmp_path, "no port")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def computer(tmp_path, monkeypatch):
    """Hides this computer's own Blenders, so that none of them is installed into."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path / "Program Files"))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path / "Program Files (x86)"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Local"))
    monkeypatch.setattr(blender_programs, "_APPLICATIONS", ("~/Applications",))
    monkeypatch.setattr(blender_programs, "_FLATPAKS", ("~/.local/share/flatpak",))
    return tmp_path


def stand_in(program, release, answer='STATUS Installed "vbgm"'):
    """Tells its version, and notes any other command line in the file that is returned."""
    program.parent.mkdir(parents=True)
    program.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo "Blender {release}" && exit\n'
        f'[ -s "$7" ] && echo "$@" > "$0.called"\necho {shlex.quote(answer)}\n'
    )
    program.chmod(0o755)
    return Path(f"{program}.called")


@needs_scripts
def test_it_installs_into_each_blender_that_is_new_enough(computer):
    windows = computer / "Program Files" / "Blender Foundation"
    too_old = stand_in(windows / "Blender 4.2" / "blender.exe", "4.2.9 LTS")
    calls = [
        stand_in(computer / "bin" / "blender", "5.2.2"),
        stand_in(windows / "Blender 4.5" / "blender.exe", "4.5.1 LTS"),
        stand_in(computer / "Applications/Blender.app/Contents/MacOS/Blender", "5.0.0"),
    ]
    assert "Blender 4.5 and 5.0 and 5.2." in install(None, None)
    for call in calls:
        assert call.read_text().startswith(
            "--command extension install-file --repo user_default --enable /"
        )
    assert not too_old.exists()


@needs_scripts
def test_steam_and_flatpak_are_found_and_one_failure_does_not_stop_the_rest(computer):
    steam = computer / "Program Files (x86)" / "Steam" / "steamapps"
    stand_in(steam / "common/Blender/blender.exe", "5.1.0", answer="ERROR No room")
    (steam / "libraryfolders.vdf").write_text(f'"1"\n{{\n\t"path"\t\t"{computer / "Games"}"\n}}\n')
    calls = [
        stand_in(computer / "Games/steamapps/common/Blender/blender", "5.2.2"),
        stand_in(computer / ".local/share/flatpak/exports/bin/org.blender.Blender", "5.2.2"),
    ]
    said = install(None, None)
    assert ("Installed in Blender 5.2." in said, "No room" in said) == (True, True)
    assert all(call.exists() for call in calls)


@needs_scripts
@pytest.mark.parametrize(("real", "told"), [("/usr/bin/python3", True), ("/opt/uv/python", False)])
def test_a_flatpaks_user_is_told_what_to_allow_only_for_the_systems_python(
    computer, monkeypatch, real, told
):
    stand_in(computer / ".local/share/flatpak/exports/bin/org.blender.Blender", "5.2.2")
    (computer / "python").symlink_to(real)
    monkeypatch.setattr("sys.executable", str(computer / "python"))
    assert ("flatpak override --user --talk-name" in install(None, None)) == told


@needs_scripts
@pytest.mark.skipif(not os.environ.get("VBGM_TEST_BPY"), reason="needs real Blender")
def test_the_stores_silent_launcher_installs_through_a_script(computer, monkeypatch):
    python = os.environ["VBGM_TEST_BPY"].split(os.pathsep)[0]
    launcher = computer / "Local/Microsoft/WindowsApps/blender-launcher.exe"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(python)} "$3" >/dev/null 2>&1\n')
    launcher.chmod(0o755)
    (computer / "blender").mkdir()
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(computer / "blender"))
    assert "Installed in Blender" in install(None, None)
    assert (computer / "blender/extensions/user_default/vbgm/installation.json").exists()


def test_with_no_blender_it_says_how_to_install_by_hand(computer):
    with pytest.raises(InputError, match=r"found no Blender.*--to"):
        install(None, None)


@needs_scripts
def test_blenders_own_refusal_is_passed_on(computer):
    stand_in(computer / "bin" / "blender", "5.2.2", answer="ERROR No room")
    with pytest.raises(InputError, match="No room"):
        install(None, None)
