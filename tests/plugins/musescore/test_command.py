import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from exporting.notation.playback import assert_plays, converted, needs_musescore
from processes import free_port, running_server, wait_until
from vbgm.cue.files import read_cue

AWKWARD = """-Café "1" 100% $HOME & it's"""
# Stands in for MuseScore's window, and leaves its other work to the real one.
RECORDS = """case $1 in
--version) echo {};; -o) exec mscore3 "$@";; *) printf "%s\\n" "$*" >> "$0.arguments";; esac"""
COMMANDS = Path(sys.executable).parent


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def assert_refused(done, advice, folder):
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert advice in done.stderr
    assert listing(folder) == ["tune.cue.json"]


def test_a_video_is_scored_on_the_theme_of_a_cue(run, folder, clip):
    done = run(clip, "--theme", "tune.cue.json", "--formats", "musicxml")
    assert done.returncode == 0, done.stderr
    old, new = (read_cue(folder / f"{name}.cue.json") for name in ("tune", clip.stem))
    assert (new.sheet.key, new.brief.theme.genre) == (old.sheet.key, old.sheet.genre)


@needs_musescore
def test_a_video_with_an_awkward_name_becomes_every_format(run, folder, clip):
    shutil.copy(clip, folder / f"{AWKWARD}.mp4")
    music = ["--tempo", "70", "--start", "0.4", "--hit", "2.63", "--seed", "1"]
    done = run(f"./{AWKWARD}.mp4", "--formats", "pdf,mscz,musicxml", *music)
    assert done.returncode == 0, done.stderr
    made = [f"{AWKWARD}.{suffix}" for suffix in ("cue.json", "mp4", "mscz", "musicxml", "pdf")]
    assert listing(folder) == [*made, "tune.cue.json"]
    assert (folder / f"{AWKWARD}.pdf").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse(folder / f"{AWKWARD}.musicxml").findtext(".//work-title") == AWKWARD
    assert_plays(folder / f"{AWKWARD}.mscz", read_cue(folder / f"{AWKWARD}.cue.json"))


@needs_musescore
def test_a_chiptune_loop_is_engraved_with_its_voices_in_order(run, folder, clip):
    music = ["--model", "nes", "--instruments", "no,tr,p2,p1", "--loop", "--seed", "1"]
    done = run(clip, *music, "--formats", "mscz,musicxml")
    assert done.returncode == 0, done.stderr
    names = [name.text for name in ElementTree.parse(folder / "clip.musicxml").iter("part-name")]
    assert [name[-4:] for name in names] == ["(P1)", "(P2)", "(TR)", "(NO)"]
    assert_plays(folder / "clip.mscz", read_cue(folder / "clip.cue.json"))


def test_vbgm_export_writes_the_same_music_and_neither_needs_musescore(run, folder):
    assert run("tune.cue.json", "--formats", "musicxml", PATH="").returncode == 0
    export = ["export", "tune.cue.json", "--formats", "musicxml", "-o", "other"]
    assert run(*export, program="vbgm", PATH="").returncode == 0
    ours, theirs = ((path / "tune.musicxml").read_text() for path in (folder, folder / "other"))
    assert ours.replace(">tune<", ">Calm pop<") == theirs


def test_an_earlier_score_is_replaced_only_with_force(run, folder):
    (folder / "tune.musicxml").write_text("edited")
    assert run("tune.cue.json", "--formats", "musicxml").returncode == 0
    assert (folder / "tune.musicxml").read_text() == "edited"
    assert run("tune.cue.json", "--formats", "musicxml", "--force").returncode == 0
    assert (folder / "tune.musicxml").read_text() == (folder / "tune.take2.musicxml").read_text()


def test_with_no_formats_the_score_is_handed_to_musescore(run, folder, tmp_path):
    script(tmp_path / "mscore", RECORDS.format("MuseScore3 3.2.3"))
    done = run("tune.cue.json", "-o", f"./{AWKWARD}", "--musescore", tmp_path / "mscore")
    assert done.returncode == 0, done.stderr
    wait_until((tmp_path / "mscore.arguments").exists)
    score = folder / AWKWARD / "tune.musicxml"
    assert (tmp_path / "mscore.arguments").read_text() == f"{score}\n"
    assert score.exists()


@needs_musescore
def test_musescore_4_gets_a_window_for_each_take_with_silent_chords(run, folder, clip, tmp_path):
    script(tmp_path / "mscore", RECORDS.format("MuseScore4 4.4.2"))
    done = run(clip, "--takes", "2", "--instruments", "piano", "--musescore", tmp_path / "mscore")
    assert done.returncode == 0, done.stderr
    opened, scores = tmp_path / "mscore.arguments", sorted(folder.glob("*.mscz"))
    wait_until(lambda: opened.exists() and len(opened.read_text().splitlines()) == 2)
    assert sorted(opened.read_text().splitlines()) == [str(score) for score in scores]
    saved = ElementTree.parse(converted(scores[0], ".mscx"))
    with zipfile.ZipFile(scores[0]) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".mscx"))
        plays = [each.text for each in ElementTree.parse(archive.open(name)).iterfind(".//play")]
    assert plays == ["0"] * len(saved.findall(".//Harmony")) != []


def test_a_musescore_that_needs_its_own_variable_and_aborts_at_the_end_is_used(
    run, folder, tmp_path
):
    writes = '[ $(uname) != Linux -o "$MU_QT_QPA_PLATFORM" = offscreen ] && echo %%EOF > "$2"'
    aborts = script(tmp_path / "mscore", f"{writes}; exit 134")
    assert run("tune.cue.json", "--formats", "pdf", "--musescore", aborts).returncode == 0
    assert listing(folder) == ["tune.cue.json", "tune.pdf"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["gone.mp4"], "gone.mp4"),
        (["gone.cue.json"], "cannot read gone.cue.json"),
        (["gone.mscz"], "cannot read gone.mscz"),
        (["tune.cue.json", "--video", "a.mp4"], "--video is for an edited score"),
        (["tune.cue.json"], "install MuseScore"),
        (["tune.cue.json", "--musescore", "nothing"], "nothing is not a program"),
        (["tune.cue.json", "--formats", "wav"], "musicxml, mscz, pdf"),
        (["tune.cue.json", "--genre", "jazz"], "vbgm revise"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(run, folder, arguments, advice):
    assert_refused(run(*arguments, PATH=""), advice, folder)


@pytest.mark.parametrize("body", ["exit 0", 'echo half > "$2"; exit 1'])
def test_a_musescore_that_fails_leaves_nothing(run, folder, tmp_path, body):
    broken = script(tmp_path / "mscore", body)
    done = run("tune.cue.json", "--formats", "musicxml,pdf", "--musescore", broken)
    assert_refused(done, "could not write the pdf file", folder)


def test_an_absent_server_is_explained(run, folder):
    done = run("tune.cue.json", "--formats", "musicxml", "--server", f"127.0.0.1:{free_port()}")
    assert_refused(done, "start vbgm-server", folder)


def test_a_server_that_dies_is_explained(folder, tmp_path, example):
    with running_server(tmp_path) as server:
        arguments = [example, "--formats", "musicxml", "--server", server.address]
        with subprocess.Popen(
            [COMMANDS / "vbgm-musescore", *arguments], cwd=folder, stderr=subprocess.PIPE, text=True
        ) as command:
            wait_until(lambda: any(server.temporary.iterdir()) or command.poll() is not None)
            server.process.kill()
            _, said = command.communicate()
    done = subprocess.CompletedProcess(arguments, command.returncode, stderr=said)
    assert_refused(done, "start vbgm-server", folder)
