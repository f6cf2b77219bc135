"""Building the Blender extension for this installation of vbgm, and installing it."""

import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import platformdirs

from vbgm.hosts.install.blender_programs import FLATPAK, STORE_LAUNCHER, find_blenders
from vbgm.hosts.install.panel import panel_options
from vbgm.rpc import wire
from vbgm.support.errors import InputError
from vbgm.support.scratch import scratch_folder

Release = tuple[int, int]

OLDEST_BLENDER = (4, 5)
ZIP_NAME = "vbgm-blender.zip"
_MANIFEST = "blender_manifest.toml"
_WHERE = "In the Video Sequencer, press N and open the Music tab."
_BY_HAND = "run 'vbgm install blender --to .' and drag the zip into Blender's window"
_FLATPAK_STEP = (
    "Flatpak's Blender can start vbgm only once you let it run programs outside its sandbox:"
    f" flatpak override --user --talk-name=org.freedesktop.Flatpak {FLATPAK}"
)
_INSTALL_SCRIPT = """
import json, pathlib, bpy
if bpy.app.version >= OLDEST:
    bpy.ops.extensions.package_install_files(
        filepath=ARCHIVE, repo="user_default", enable_on_install=True
    )
    assert "bl_ext.user_default.vbgm" in bpy.context.preferences.addons
    bpy.ops.wm.save_userpref()
pathlib.Path(ANSWER).write_text(json.dumps(bpy.app.version[:2]))
"""


def install(to: Path | None, server: str | None) -> str:
    """Install into each Blender that is found, or write the zip in `to`. Says what to do next."""
    if server:
        wire.split_address(server)
    if to:
        to.mkdir(parents=True, exist_ok=True)
        archive = _write_zip(to, server)
        return f"Wrote {archive}. Drag it into Blender's window to install it.\n{_WHERE}"
    # A Flatpak or Snap has a temporary folder of its own, but can see the user's home.
    cache = platformdirs.user_cache_path("vbgm", appauthor=False, ensure_exists=True)
    releases, remarks = set(), []
    with scratch_folder(cache, "install-") as folder:
        archive = _write_zip(folder, server)
        for program in find_blenders():
            install_into = _install_silently if program.name == STORE_LAUNCHER else _install_into
            try:
                releases.add(release := install_into(program, archive))
                if release and program.name == FLATPAK and _is_system_python():
                    remarks.append(_FLATPAK_STEP)
            except InputError as error:
                remarks.append(str(error))
    names = " and ".join(f"{major}.{minor}" for major, minor in sorted(filter(None, releases)))
    if not names:
        raise InputError(
            "; ".join(remarks)
            or f"found no Blender 4.5 or later; put blender on the PATH, or {_BY_HAND}"
        )
    done = (
        f"Installed in Blender {names}. If it is open, restart it, and check that vbgm is ticked"
        " in Preferences > Add-ons."
    )
    return "\n".join([done, _WHERE, *remarks])


def _write_zip(folder: Path, server: str | None) -> Path:
    source = files("vbgm.plugins") / "blender"
    installation = {
        "python": sys.executable,
        "system_python": _is_system_python(),
        "server": server,
        "remote": bool(server and not wire.is_loopback(wire.split_address(server)[0])),
        "options": {option["name"]: option for option in panel_options()},
    }
    manifest = (source / _MANIFEST).read_text("utf-8")
    with zipfile.ZipFile(folder / ZIP_NAME, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_MANIFEST, f'version = "{version("vbgm")}"\n{manifest}')
        archive.writestr("installation.json", json.dumps(installation, indent=2))
        for module in source.iterdir():
            if module.name.endswith(".py"):
                archive.writestr(module.name, module.read_bytes())
    return folder / ZIP_NAME


def _is_system_python() -> bool:
    """A Flatpak has a /usr of its own, so it cannot start a Python that is really in there."""
    return Path(sys.executable).resolve().is_relative_to("/usr")


def _output(program: Path, *arguments: str | Path) -> str:
    try:
        return subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ).stdout
    except OSError as error:
        raise _refusal(program, error.strerror or "") from error


def _install_into(program: Path, archive: Path) -> Release | None:
    """The release that it was installed into; None if that is too old."""
    found = re.search(r"^Blender (\d+)\.(\d+)", _output(program, "--version"), re.MULTILINE)
    if not found or (release := (int(found[1]), int(found[2]))) < OLDEST_BLENDER:
        return None
    options = ("--repo", "user_default", "--enable", archive)
    said = _output(program, "--command", "extension", "install-file", *options)
    # Blender exits with 0 even when it has failed.
    if 'installed "vbgm"' not in said.lower():
        raise _refusal(program, said.strip().rpartition("\n")[2])
    return release


def _install_silently(launcher: Path, archive: Path) -> Release | None:
    """The Store's launcher passes on no output, so a script installs, and answers in a file."""
    script, answer = archive.with_name("install.py"), archive.with_name("answer.json")
    names = {"ARCHIVE": str(archive), "ANSWER": str(answer), "OLDEST": OLDEST_BLENDER}
    settings = "".join(f"{name} = {value!a}\n" for name, value in names.items())
    script.write_text(settings + _INSTALL_SCRIPT, "ascii")
    _output(launcher, "--background", "--python", script)
    if not answer.exists():
        raise _refusal(launcher, "it gave no answer")
    major, minor = json.loads(answer.read_bytes())
    return (major, minor) if (major, minor) >= OLDEST_BLENDER else None


def _refusal(program: Path, cause: str) -> InputError:
    return InputError(f"{program} did not install the extension ({cause}); {_BY_HAND}")
