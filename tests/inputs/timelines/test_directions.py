"""Which markers direct the music, and what the next version of a timeline keeps."""

import shutil

import opentimelineio as otio
import pytest

import vbgm
from editor_exports import EDITORS, exported
from timelines import FILES, NOTE, clip, simple_otio
from vbgm import Hit, InputError
from vbgm.cli.main import main
from vbgm.cue.files import read_cue
from vbgm.inputs.markers.files import read_markers
from vbgm.inputs.markers.times import Clock
from vbgm.inputs.timelines.directions import directions_of
from vbgm.inputs.timelines.files import read_timeline
from vbgm.revision.recut.times import Recut

DOOR = Hit(3, name='door <&> "é"')


@pytest.mark.parametrize("suffix", EDITORS)
def test_notes_are_counted_and_only_direct_the_music_if_chosen(media, tmp_path, suffix):
    path = exported(media, tmp_path, suffix)
    hits, (scene,), line = directions_of(read_timeline(path), None)
    assert hits == (DOOR,)
    assert (scene.start_seconds, scene.end_seconds, scene.mood) == (5.4, 7.4, "sad")
    assert "1 hit and 1 scene" in line
    assert "1 other marker" in line
    assert directions_of(read_timeline(path), "all")[0] == (Hit(1.2, name=NOTE), DOOR)
    assert directions_of(read_timeline(path), "blue")[:2] == ((Hit(1.2, name=NOTE),), ())
    assert "None is pink: they are blue" in directions_of(read_timeline(path), "pink")[2]
    assert len(read_markers(path, Clock(25, 9)).markers) == 3
    assert [marker.seconds for marker in read_markers(path, Clock(25, 9), "red").markers] == [3]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("HIT", ("accent", "")),
        ("hit door", ("accent", "door")),
        ("Stop - glass", ("stop", "glass")),
        ("end: logo", ("end", "logo")),
        ("section 2", ("section", "2")),
        ("scene sad, piano", "sad"),
        ("scene: sad, gain:-6", "sad"),
        *((note, None) for note in ("Scene: interview with Priyanka", "Scene: 12")),
        *((note, None) for note in ("Scene is too dark", "scene too slow")),
        ("End card", ("end", "card")),
        ("stop the music", ("stop", "the music")),
        ("end: the door shuts", ("end", "the door shuts")),
        ("hit the door", ("accent", "the door")),
        *((note, None) for note in ("End of shot is soft", "stop the flicker", "Section drags")),
        *((note, None) for note in ("ending drags", "hitchhiker", "stop-motion here", "the end")),
        *((note, None) for note in ("Scene 12", "scene needs a grade", "Scene: sad (vbgm)")),
    ],
)
def test_a_marker_directs_by_its_first_word(media, tmp_path, name, meant):
    path = simple_otio(tmp_path / "a.otio", [clip(media / FILES["a"], 0, 50)], markers=[(25, name)])
    hits, scenes, _ = directions_of(read_timeline(path), None)
    found = [*((hit.kind, hit.name) for hit in hits), *(scene.mood for scene in scenes)]
    assert found == ([meant] if meant else [])


def test_a_colour_chooses_among_the_markers_of_a_list(tmp_path):
    event = "00{0}  001 V C 01:00:0{0}:00 01:00:0{0}:01 01:00:0{0}:00 01:00:0{0}:01\n"
    event += " |C:ResolveColor{1} |M:x |D:1\n"
    (tmp_path / "a.edl").write_text(
        "".join(event.format(*each) for each in enumerate(("Blue", "Sky", "Rose"), 1))
    )
    (tmp_path / "a.txt").write_text("1 stop\n")
    for colour, seconds in (("blue", 1), ("sky", 2), ("pink", 3)):
        (marker,) = read_markers(tmp_path / "a.edl", Clock(25, 9), colour).markers
        assert marker.seconds == seconds
    with pytest.raises(InputError, match="no colours"):
        vbgm.score(duration=4, hits=tmp_path / "a.txt", markers="red")
    with pytest.raises(InputError, match="unknown choice of markers 'reed'"):
        vbgm.score(duration=4, hits=tmp_path / "a.txt", markers="reed")


def test_the_next_version_is_followed_by_its_clips_and_brings_its_own_markers(
    media, tmp_path, small_model, capsys
):
    # The three shots look the same, so only the timeline can tell which went where.
    for name in "xyz":
        shutil.copy(media / FILES["a"], tmp_path / f"{name}.mp4")
    x, y, z = (tmp_path / f"{name}.mp4" for name in "xyz")
    first = [clip(each, 0, 100) for each in (x, y, z)]
    old = simple_otio(tmp_path / "a.otio", first, markers=[(30, "gull", "RED"), (60, "car", "RED")])
    cue = vbgm.score(
        old, markers="red", hit=[5, 9], scene="4-8=sad", model=small_model, seed=1, output=tmp_path
    )
    slow = clip(z, 0, 100)
    slow.effects.append(otio.schema.LinearTimeWarp(time_scalar=0.5))
    second = [slow, clip(y, 13, 87), clip(x, 0, 100)]
    new = simple_otio(
        tmp_path / "b.otio", second, markers=[(30, "gull", "RED"), (90, "note", "BLUE")]
    )
    assert main(["revise", str(tmp_path / "a.cue.json"), "--video", str(new)]) == 0
    assert "Dropped: the car hit at 0:09.880" in capsys.readouterr().out.splitlines()
    revised = read_cue(tmp_path / "a.take2.cue.json")
    assert sorted((hit.seconds, hit.name) for hit in revised.brief.hits) == [
        (1.2, "gull"),
        (2, ""),
        (4.48, ""),
    ]
    assert [(s.start_seconds, s.end_seconds) for s in revised.brief.scenes] == [(4, 7.48)]
    moves = Recut(cue.rhythm, revised.rhythm).moves
    assert [(m.start_seconds, m.end_seconds, m.shift_seconds) for m in moves] == [
        (8, 10, -8),
        (4.52, 8, -0.52),
        (0, 4, 7.48),
    ]
    assert read_timeline(tmp_path / "a.take2.scored.otio").frames == 287


@pytest.mark.parametrize("suffix", EDITORS)
def test_the_scored_timeline_is_the_same_edit_and_changes_no_note(
    media, tmp_path, small_model, suffix
):
    cue = vbgm.score(exported(media, tmp_path, suffix), model=small_model, seed=1, output=tmp_path)
    again = vbgm.revise(cue, video=tmp_path / f"edit.scored{suffix}")
    assert (again.rhythm, again.brief.hits, again.score) == (cue.rhythm, cue.brief.hits, cue.score)
    redone = vbgm.revise(cue, video=tmp_path / f"edit.scored{suffix}", bars=1)
    assert redone.score != cue.score
