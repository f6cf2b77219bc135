"""Flatpak's MuseScore, as a stand-in that sees only the home folder."""

import sys

import pytest

from vbgm.inputs.tunes import musescore

STAND_IN = """#!/bin/sh
for path in "$2" "$3"; do
    case "$path" in "$HOME"/*) ;; *) exit 1 ;; esac
done
cp "$3" "$2"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Flatpak is for Linux")
def test_a_flatpak_is_found_and_converts_files_that_it_cannot_see(tmp_path, monkeypatch):
    home = tmp_path / "home"
    program = home / ".local/share/flatpak/exports/bin/org.musescore.MuseScore"
    program.parent.mkdir(parents=True)
    program.write_text(STAND_IN)
    program.chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    source, target = tmp_path / "on a card.mscx", tmp_path / "score.musicxml"
    source.write_text("<score-partwise></score-partwise>")
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "")
        assert musescore.find_musescore(None, "") == program
    musescore.convert(program, source, target, "")
    assert target.read_text() == source.read_text()
    assert [path for path in home.rglob("*") if path.is_file()] == [program]
