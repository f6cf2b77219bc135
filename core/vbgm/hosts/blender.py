"""Building the Blender extension for this installation of vbgm, and installing it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from vbgm.client import Client
from vbgm.cue.moods import MOODS
from vbgm.errors import InputError
from vbgm.models.model import load_model, shipped_models

OLDEST_BLENDER = (4, 5)
ZIP_NAME = "vbgm-blender.zip"
_MANIFEST = "blender_manifest.toml"
_APPLICATIONS = ("/Applications", "~/Applications")
_WHERE = "In the Video Sequencer, press N and open the Music tab."
_BY_HAND = "run 'vbgm install blender --to .' and drag the zip into Blender's window"


def install(to: Path | None, server: str | None) -> str:
    """Install into each Blender that is found, or write the zip in `to`. Says what to do next."""
    if server:
        Client(server).close()  # Refuses what is not an address; it makes no call.
    if to:
        to.mkdir(parents=True, exist_ok=True)
        archive = _write_zip(to, server)
        return f"Wrote {archive}. Drag it into Blender's window to install it.\n{_WHERE}"
    blenders = {
        release: program
        for program in _programs()
        if (release := _release(program)) >= OLDEST_BLENDER
    }
    if not blenders:
        raise InputError(f"found no Blender 4.5 or later; put blender on the PATH, or {_BY_HAND}")
    with tempfile.TemporaryDirectory() as folder:
        archive = _write_zip(Path(folder), server)
        for program in blenders.values():
            _install_into(program, archive)
    names = " and ".join(f"{major}.{minor}" for major, minor in sorted(blenders))
    return (
        f"Installed in Blender {names}. If it is open, restart it, and check that vbgm is ticked"
        f" in Preferences > Add-ons.\n{_WHERE}"
    )


def _write_zip(folder: Path, server: str | None) -> Path:
    source = files("vbgm.plugins") / "blender"
    vocabularies = {name: load_model(name).vocabulary for name in shipped_models()}
    installation = {
        "python": sys.executable,
        "server": server,
        "genres": {name: each.genres for name, each in vocabularies.items()},
        "moods": list(MOODS),
        "instruments": {name: each.part_names for name, each in vocabularies.items()},
    }
    manifest = (source / _MANIFEST).read_text("utf-8")
    with zipfile.ZipFile(folder / ZIP_NAME, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_MANIFEST, f'version = "{version("vbgm")}"\n{manifest}')
        archive.writestr("installation.json", json.dumps(installation, indent=2))
        for module in source.iterdir():
            if module.name.endswith(".py"):
                archive.writestr(module.name, module.read_bytes())
    return folder / ZIP_NAME


def _programs() -> list[Path]:
    """Blender on the PATH, and where its Windows and macOS installers put it."""
    programs = [Path(found)] if (found := shutil.which("blender")) else []
    if program_files := os.environ.get("PROGRAMFILES"):
        programs += Path(program_files).glob("Blender Foundation/Blender*/blender.exe")
    for applications in _APPLICATIONS:
        programs += Path(applications).expanduser().glob("Blender*.app/Contents/MacOS/Blender")
    return programs


def _output(program: Path, *arguments: str | Path) -> str:
    return subprocess.run(
        [program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ).stdout


def _release(program: Path) -> tuple[int, int]:
    found = re.search(r"^Blender (\d+)\.(\d+)", _output(program, "--version"), re.MULTILINE)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def _install_into(program: Path, archive: Path) -> None:
    options = ("--repo", "user_default", "--enable", archive)
    said = _output(program, "--command", "extension", "install-file", *options)
    # Blender exits with 0 even when it has failed.
    if 'installed "vbgm"' not in said.lower():
        last_line = said.strip().rpartition("\n")[2]
        raise InputError(f"{program} did not install the extension ({last_line}); {_BY_HAND}")
