"""Finding Blender, however it was installed."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# The Microsoft Store's copy may be started only through this alias.
STORE_LAUNCHER = "blender-launcher.exe"
FLATPAK = "org.blender.Blender"
_APPLICATIONS = ("/Applications", "~/Applications")
_FLATPAKS = ("/var/lib/flatpak", "~/.local/share/flatpak")
_STEAMS = ("~/.steam/steam", "~/.local/share/Steam", "~/Library/Application Support/Steam")
_IN_BUNDLE = "Contents/MacOS/Blender"


def find_blenders() -> list[Path]:
    """Each Blender once: on the PATH, or from its installers, Steam, the Store or Flatpak."""
    # The Store's alias is a kind of link that cannot be followed.
    found = [path for path in _candidates() if os.path.lexists(path)]
    return list({os.path.realpath(path): path for path in found}.values())


def _candidates() -> Iterator[Path]:
    if on_path := shutil.which("blender"):
        yield Path(on_path)
    for folder in _folders_in("PROGRAMFILES"):
        yield from folder.glob("Blender Foundation/Blender*/blender.exe")
    for folder in _folders_in("LOCALAPPDATA"):
        yield folder / "Microsoft" / "WindowsApps" / STORE_LAUNCHER
    for applications in _APPLICATIONS:
        yield from Path(applications).expanduser().glob(f"Blender*.app/{_IN_BUNDLE}")
    for flatpak in _FLATPAKS:
        yield Path(flatpak).expanduser() / "exports" / "bin" / FLATPAK
    for library in _steam_libraries():
        for program in ("blender.exe", "blender", f"Blender.app/{_IN_BUNDLE}"):
            yield library / "steamapps" / "common" / "Blender" / program


def _folders_in(variable: str) -> list[Path]:
    return [Path(folder)] if (folder := os.environ.get(variable)) else []


def _steam_libraries() -> Iterator[Path]:
    """Steam's own folder, and those on other disks that it lists."""
    steams = [folder / "Steam" for folder in _folders_in("PROGRAMFILES(X86)")]
    for steam in steams + [Path(folder).expanduser() for folder in _STEAMS]:
        yield steam
        with suppress(OSError):
            listed = (steam / "steamapps" / "libraryfolders.vdf").read_text("utf-8", "replace")
            for folder in re.findall(r'"path"\s+"(.+)"', listed):
                yield Path(folder.replace("\\\\", "\\"))
