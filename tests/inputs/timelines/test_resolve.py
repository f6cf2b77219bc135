"""What DaVinci Resolve's own exports have, and those of other editors do not."""

import json

import opentimelineio as otio
import pytest

from timelines import FILES, clip, opened, shown, simple_otio, span
from vbgm.inputs.timelines.files import read_timeline

RATE = "<rate><timebase>25</timebase><ntsc>FALSE</ntsc></rate>"
DISSOLVE = """<transitionitem><start>20</start><end>40</end><alignment>center</alignment><effect>
<name>Cross Dissolve</name><mediatype>video</mediatype></effect></transitionitem>"""


def item(name, start, end, first, last, url="", inside=None, tag="clipitem"):
    file = f'<file id="{name} 2">{RATE}<name>{name}</name><pathurl>{url}</pathurl></file>'
    return f"""<{tag} id="{name} 0"><name>{name}</name>{RATE}<start>{start}</start><end>{end}</end>
    <in>{first}</in><out>{last}</out>{inside or file}</{tag}>"""


def resolve_xml(folder, *items, sounds=""):
    (folder / "edit.xml").write_text(
        f"""<xmeml version="5"><sequence><name>Edit (Resolve)</name>{RATE}<media>
        <video><track>{"".join(items)}</track></video><audio><track>{sounds}</track></audio>
        </media></sequence></xmeml>"""
    )
    return folder / "edit.xml"


@pytest.mark.parametrize("handle", [0, 10], ids=["Resolve", "Premiere"])
def test_a_clip_after_a_dissolve_shows_its_own_frames(media, tmp_path, handle):
    a, b = ((media / FILES[name]).as_uri() for name in "ab")
    items = (
        item("a", 0, -1, 0, 30 + handle, a),
        DISSOLVE,
        item("b", -1, 60, 100 - handle, 130, b),
    )
    assert shown(resolve_xml(tmp_path, *items))[40:] == [("b", n) for n in range(110, 130)]


def test_a_solid_colour_has_its_colour(tmp_path):
    fill = """<effect><name>Solid Color</name><effectid>FxPlugWrapper:C18E8B62</effectid><parameter>
    <parameterid>input_1</parameterid><value><red>128</red><green>64</green><blue>191</blue></value>
    </parameter></effect>"""
    xml = resolve_xml(tmp_path, item("Paper", 0, 25, 0, 25, inside=fill, tag="generatoritem"))
    setting = {"Default Parameter Value": "#000000", "Parameter Value": "#8040bf"}
    settings = {"Resolve_OTIO": [{"Parameters": [setting]}]}
    solid = otio.schema.GeneratorReference("Solid Color", "Solid Color", parameters=settings)
    path = simple_otio(tmp_path / "edit.otio", [otio.schema.Clip("Paper", solid, span(0, 25))])
    assert [read_timeline(each).pictures[0].colour for each in (xml, path)] == [(128, 64, 191)] * 2


def test_a_speed_ramp_shows_its_own_frames(media, tmp_path):
    ramped = clip(media / FILES["a"], 20, 20, timecode=90_000)
    keys = [[at, own, False, 0.0, 0.0, 0.0, 0.0] for at, own in ((0, 0), (1.2, 2.4), (6.8, 8))]
    ramped.effects.append(otio.schema.TimeEffect(metadata={"Resolve_OTIO": {"Key Frames": keys}}))
    path = simple_otio(tmp_path / "edit.otio", [ramped])
    assert shown(path) == [("a", n) for n in (*range(40, 60, 2), *range(60, 70))]
    assert not opened(path).unshown


def test_a_compound_clip_that_the_xml_leaves_empty_is_named(media, tmp_path):
    items = (item("a", 0, 25, 0, 25, (media / FILES["a"]).as_uri()), item("Sc 1.2", 25, 50, 0, 25))
    path = resolve_xml(tmp_path, *items, sounds=item("Interview", 0, 50, 0, 50))
    assert opened(path).unshown == ("title or compound clip 'Sc 1.2'", "sound 'Interview'")


def test_a_timeline_with_no_name_takes_that_of_its_file(media, tmp_path):
    path = simple_otio(tmp_path / "Harbour.otio", [clip(media / FILES["a"], 0, 25)])
    path.write_text(json.dumps(json.loads(path.read_text()) | {"name": ""}))
    assert read_timeline(path).name == "Harbour"


@pytest.mark.parametrize(("kind", "unshown"), [("video", ()), ("Subtitle", ("track 'Subtitle'",))])
def test_no_track_is_passed_over_in_silence(media, tmp_path, kind, unshown):
    tracks = ([clip(media / FILES[name], 0, 5)] for name in "ab")
    path = simple_otio(tmp_path / "edit.otio", *tracks)
    content = json.loads(path.read_text())
    content["tracks"]["children"][1]["kind"] = kind
    path.write_text(json.dumps(content))
    assert (shown(path)[0][0], opened(path).unshown) == ("a" if unshown else "b", unshown)


@pytest.mark.parametrize("spoken", [0, 1])
def test_a_microphone_is_heard_when_the_other_channel_is_turned_down(media, tmp_path, spoken):
    def channel(number):
        inside = f"""<file><pathurl>{(media / "voice.wav").as_uri()}</pathurl></file>
        <sourcetrack><trackindex>{number + 1}</trackindex></sourcetrack><filter><effect>
        <effectid>audiolevels</effectid><parameter><parameterid>level</parameterid>
        <value>{1 if number == spoken else 1e-05}</value></parameter></effect></filter>"""
        return item("voice", 0, 50, 0, 50, inside=inside)

    path = resolve_xml(tmp_path, sounds="</track><track>".join(map(channel, (0, 1))))
    (sound,) = read_timeline(path).sounds
    assert (sound.channels, sound.levels) == ((spoken,), ())
