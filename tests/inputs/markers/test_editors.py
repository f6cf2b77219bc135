"""One edit as each editor exports it: a stop at 3 s, and a sad scene from 9.2 s to 12 s."""

import json
import shutil
import subprocess
from dataclasses import replace

import opentimelineio as otio
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mido import MetaMessage

from songs import write_midi
from vbgm import Hit, InputError
from vbgm.cue.marker import Marker
from vbgm.inputs.markers.files import read_markers
from vbgm.inputs.markers.marker import hits_and_scenes
from vbgm.inputs.markers.times import Clock

PAL = Clock(25, 120)
EVENT = "{0:03}  001      V     C        {1} {2} {1} {2}\n"
GUIDES = json.dumps(
    [{"comment": "stop: door", "pos": 75}, {"comment": "scene: sad", "pos": 230, "duration": 70}]
)
RESOLVE = (
    "TITLE: Harbour\nFCM: NON-DROP FRAME\n\n"
    + EVENT.format(1, "01:00:03:00", "01:00:03:01")
    + "M2 cue, 2 frames early |C:ResolveColorBlue |M:stop: door |D:1\n\n"
    + EVENT.format(2, "01:00:09:05", "01:00:09:06")
    + "scene: sad |C:ResolveColorRed |M:Marker 2 |D:70\n"
)
PRO_TOOLS = (
    "SESSION NAME:\tHarbour\nSAMPLE RATE:\t48000.000000\nSESSION START TIMECODE:\t{}\n"
    "TIMECODE FORMAT:\t25 Frame\n\nM A R K E R S  L I S T I N G\n"
    "#   \tLOCATION \tTIME REFERENCE \tUNITS \tNAME \tCOMMENTS\n"
    "1   \t{} \t144000 \tSamples \tdoor \ta comment\n    \t \t \t \t \tthat goes on\n"
)
AVID_ATTRIBUTE = (
    '<ListElem><AvProp name="OMFI:ATTB:Name">_ATN_CRM_{}</AvProp>'
    '<AvProp name="OMFI:ATTB:StringAttribute">{}</AvProp></ListElem>'
)
AVID_MARKER = "".join(AVID_ATTRIBUTE.format(name, "{}") for name in ("COM", "TC", "LENGTH"))
FCPXML = """<?xml version="1.0"?><!DOCTYPE fcpxml><fcpxml version="1.11">
<resources><format id="r1" frameDuration="100/2500s"/></resources><library><event>
<asset-clip name="in the browser" duration="9s"><marker start="1s" value="no"/></asset-clip>
<project name="Harbour"><sequence format="r1" tcStart="3600s" duration="20s"><spine>
<asset-clip offset="3600s" start="50s" duration="8s">
 <marker start="49s" value="trimmed off"/><marker start="53s" duration="1/25s" value="stop: door"/>
 <spine lane="1" offset="57s"><title offset="1s" start="3600s" duration="9s">
  <chapter-marker start="90030/25s" duration="70/25s" value="scene: sad"/></title></spine>
</asset-clip></spine></sequence></project></event></library></fcpxml>"""
CLIP_ITEM = """<clipitem><start>-1</start><end>400</end><in>1000</in><out>1400</out>
<rate><timebase>50</timebase></rate><marker><name>trimmed off</name><in>3</in></marker>
<marker><name/><comment>scene: sad</comment><in>1060</in><out>1200</out></marker></clipitem>"""
TRACK = (
    f"<track><transitionitem><start>200</start><end>220</end></transitionitem>{CLIP_ITEM}</track>"
)
XMEML = f"""<?xml version="1.0"?><!DOCTYPE xmeml><xmeml version="4"><sequence>
<duration>500</duration><rate><timebase>25</timebase><ntsc>FALSE</ntsc></rate>
<media><video>{TRACK}</video><audio>{TRACK}</audio></media><timecode><frame>90000</frame></timecode>
<marker><name>stop: door</name><in>75</in><out>-1</out></marker></sequence></xmeml>"""
AUDITION = (
    "Name\tStart\tDuration\tTime Format\tType\tDescription\n"
    "stop: door\t{0}\t{1}\t{4}\tCue\t\nscene: sad\t{2}\t{3}\t{4}\tSubclip\t\n"
)
EXPORTS = [
    ("Resolve marker EDL", RESOLVE),
    (
        "EDL's markers",
        EVENT.format(1, "01:00:00:00", "01:00:20:00")
        + "* Number  Color   Marker Name Start TC    End TC      Duration    Track Part Comment\n"
        "*      1  Red     editor      01:00:03:00                         V1         stop: door\n"
        "*      2  Red     editor      01:00:09:05 01:00:12:00 2:20        V1         scene: sad\n",
    ),
    (
        "Avid marker list",
        "Ann Lee\t01:00:03:00\tV1\tred\tstop: door\t1\n"
        'Ann Lee\t01:00:09:05\tTC1\tGrün\t"ok\t70\tscene: sad\tGreen\n',
    ),
    (
        "Avid marker XML",
        '<Avid:StreamItems xmlns:Avid="http://www.avid.com"><Avid:XMLFileData>'
        + "".join(
            f"<AvClass><List>{AVID_MARKER.format(*each)}<ListElem/></List></AvClass>"
            for each in (("stop: door", 75, 1), ("scene: sad", 230, 70))
        )
        + "</Avid:XMLFileData></Avid:StreamItems>",
    ),
    (
        "Premiere markers",
        "Markenname\tBeschreibung\tIn-Point\tOut-Point\tDauer\tMarkentyp\t\r\n"
        'stop: door\t"zwei\r\nZeilen\t00:00:03:00\t00:00:03:00\t00:00:00:00\tKommentar\t\r\n'
        "\tscene: sad\t00:00:09:05\t00:00:12:00\t00:00:02:20\tKapitel\t\r\n",
    ),
    ("Premiere or Final Cut 7 XML markers", XMEML),
    ("FCPXML markers", FCPXML),
    (
        "REAPER markers",
        "#,Name,Start,End,Length\nM1,stop: door,0:03.000,,\nR1,scene: sad,9.2,12,2.8",
    ),
    (
        "Audition markers",
        AUDITION.format("0:03.000", "0:00.000", "0:09.200", "0:02.800", "decimal"),
    ),
    ("Audition markers", AUDITION.format(144000, 0, 441600, 134400, "48000 Hz")),
    (
        "Audition markers",
        AUDITION.format("00:00:03:00", "00:00:00:00", "00:00:09:06", "00:00:02:24", "30 fps"),
    ),
    (
        "Audacity labels",
        "3,000000\t3,000000\tstop: door\n\\\t90,0\t400,0\n9,200000\t12,000000\tscene: sad\n",
    ),
    ("Kdenlive guides", GUIDES),
    (
        "Kdenlive or Shotcut project markers",
        '<mlt><profile frame_rate_num="25" frame_rate_den="1"/><tractor>'
        f'<property name="kdenlive:sequenceproperties.guides">{GUIDES}</property></tractor></mlt>',
    ),
    ("plain list", "3 stop door\n0:09.2-0:12 scene: sad"),
]


def assert_is_the_edit(found):
    (hit,), (scene,) = hits_and_scenes(found.markers)
    assert (hit.seconds, hit.kind, hit.name) == (pytest.approx(3), "stop", "door")
    assert (scene.start_seconds, scene.end_seconds) == pytest.approx((9.2, 12))
    assert scene.mood == "sad"


@pytest.mark.parametrize(("name", "text"), EXPORTS, ids=[name for name, _ in EXPORTS])
def test_each_editors_export_is_known_by_its_structure(markers, name, text):
    assert markers(text).format_name == name
    assert_is_the_edit(markers(text))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.sampled_from(EXPORTS),
    st.integers(0, 999),
    st.integers(0, 9),
    st.text('0:;,.\t\n"x-', max_size=2),
)
def test_a_damaged_export_gives_markers_or_a_one_line_message(markers, export, at, cut, put):
    at %= len(text := export[1])
    try:
        lines = markers(text[:at] + put + text[at + cut :]).summary()
    except InputError as error:
        lines = str(error)
    assert len(lines.splitlines()) == 1


def test_a_videos_chapters_are_markers(clip, tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    chapter = "[CHAPTER]\nTIMEBASE=1/1000\nSTART={}\nEND={}\ntitle={}\n"
    chapters = chapter.format(3000, 9200, "stop: door") + chapter.format(9200, 12000, "scene: sad")
    (tmp_path / "c.txt").write_text(f";FFMETADATA1\n{chapters}")
    inputs = ["-i", clip, "-i", tmp_path / "c.txt"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-c", "copy", tmp_path / "a.mkv"], check=True)
    assert_is_the_edit(read_markers(tmp_path / "a.mkv", PAL))
    with pytest.raises(InputError, match=r"no hit points .*chapters"):
        read_markers(clip, PAL)


def test_a_daws_midi_markers_follow_its_tempo(tmp_path):
    events = [(0, MetaMessage("set_tempo", tempo=10**6)), (1440, MetaMessage("marker", text="end"))]
    assert read_markers(write_midi(tmp_path / "a.mid", [events]), PAL).markers == (
        Marker(3, "end"),
    )


@pytest.mark.parametrize(
    ("start", "location"),
    [
        ("00:59:50:00", "01:00:03:00.00"),
        ("14:22:10:00", "14:22:13:00"),
        ("01:00:00:00", "0:03"),
        ("01:00:00:00", "2| 3| 000"),
    ],
)
def test_pro_tools_markers_are_read_with_any_ruler(read, start, location):
    assert read(PRO_TOOLS.format(start, location)) == [Hit(3, name="door")]


def test_markers_count_from_the_pictures_timecode_and_never_from_the_first_of_them(read):
    text = RESOLVE.replace("01:00:", "14:22:")
    assert read(text, replace(PAL, file_timecode="14:22:01:00"))[0].seconds == 2
    assert read(text, replace(PAL, file_timecode="14:22:03:00"))[0].seconds == 0
    with pytest.raises(InputError, match="--start-timecode"):
        read(text)


def test_a_picture_that_is_part_of_a_timeline_gets_its_own_markers(read):
    assert read(FCPXML, Clock(25, 10, file_timecode="01:00:02:00"))[0].seconds == 1


def test_of_several_timelines_the_one_as_long_as_the_picture_is_read(read):
    other = '<project name="Teaser"><sequence duration="5s"><spine/></sequence></project></event>'
    assert read(FCPXML.replace("</event>", other), Clock(25, 20))[0].seconds == 3
    with pytest.raises(InputError, match=r"2 timelines.*Teaser"):
        read(FCPXML.replace("</event>", other))


def test_xml_entities_are_never_expanded(read):
    with pytest.raises(InputError, match="entities"):
        read(FCPXML.replace("DOCTYPE fcpxml", 'DOCTYPE fcpxml [<!ENTITY a "b">]'))


EDL = """TITLE: Cut 3
FCM: {mode}

001  A001     V     C        14:10:00:00 14:10:04:12 01:00:00:00 01:00:04:12
002  A001     V     C        14:10:04:12 14:10:04:12 01:00:04:12 01:00:04:12
002  Day 2    AA/V  D    012 09:00:00:00 09:02:00:00 01:00:04:12 01:01:02:05
M2   A002       050.0                09:00:00:00
* FROM CLIP NAME: quay
* TO CLIP NAME: chase
003           V     C        00:00:00:00 00:00:05:00 01:01:02:05 01:01:07:05
* FROM CLIP NAME: end
004  V        A     C        00:00:00:00 00:00:05:00 01:00:30:00 01:00:35:00
"""


def test_an_edl_gives_its_picture_edits_or_else_its_locators(read):
    text = EDL.format(mode="NON-DROP FRAME")
    assert read(text) == [Hit(4.48, name="chase"), Hit(62.2, name="end")]
    assert read("* LOC: 01:00:10:00 RED stop: door\n" + text) == [Hit(10, "stop", "door")]


def test_a_drop_frame_edl_counts_dropped_frames(read):
    hits = read(EDL.format(mode="DROP FRAME"), Clock(30000 / 1001, 120))
    assert [hit.seconds for hit in hits] == pytest.approx([132 * 1.001 / 30, 1863 * 1.001 / 30])


def test_a_picture_as_long_as_its_edl_holds_the_leader(read):
    text = EDL.format(mode="NON-DROP").replace("01:00:00:00", "00:59:58:00")
    assert [read(text, Clock(25, length))[0].seconds for length in (69.2, 67.2)] == [6.48, 4.48]


def span(start, frames):
    return otio.opentime.TimeRange(*(otio.opentime.RationalTime(n, 25) for n in (start, frames)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 9000), st.integers(1, 200)), min_size=3, max_size=6))
def test_otio_positions_agree_with_the_reference_library(read, spans):
    clips = [otio.schema.Clip(str(at), source_range=span(*each)) for at, each in enumerate(spans)]
    nested = otio.schema.Stack(children=[otio.schema.Track(children=clips[2:])])
    gap = otio.schema.Gap(source_range=span(0, 7))
    track = otio.schema.Track(children=[gap, clips[0], otio.schema.Transition(), clips[1], nested])
    timeline = otio.schema.Timeline(tracks=[track], global_start_time=span(90_000, 0).start_time)

    def shown(clip, time):
        return pytest.approx(clip.transformed_time(time, timeline.tracks).to_seconds())

    cuts = [shown(clip, clip.source_range.start_time) for clip in clips]
    assert [hit.seconds for hit in read(timeline.to_json_string())] == cuts
    for clip, (start, frames) in zip(clips, spans, strict=True):
        clip.markers.append(otio.schema.Marker("", span(start + frames // 2, 0), comment="stop"))
        clip.markers.append(otio.schema.Marker("trimmed off", span(start + frames, 0)))
    marked = [(shown(clip, clip.markers[0].marked_range.start_time), "stop") for clip in clips]
    text = timeline.to_json_string().replace("Marker.2", "Marker.3")
    assert [(hit.seconds, hit.kind) for hit in read(text)] == marked


def test_an_otio_made_from_an_edl_keeps_its_locators_record_times(read):
    locator = otio.schema.Marker("gull", span(90_075, 0), metadata={"cmx_3600": {"color": "RED"}})
    clip = otio.schema.Clip(source_range=span(450_000, 150), markers=[locator])
    track = otio.schema.Track(children=[clip], source_range=span(-90_000, 150))
    assert read(otio.schema.Timeline(tracks=[track]).to_json_string()) == [Hit(3, name="gull")]


@pytest.mark.parametrize("start", ["7201/2s", "1/2s"])
def test_a_marker_on_a_final_cut_transition_is_read(read, start):
    transition = f"""<transition name="Cross Dissolve" offset="3604s" duration="1s">
    <filter-video ref="r2"/><marker start="{start}" duration="100/2500s" value="dissolve"/>
    </transition></spine></sequence>"""
    hits = read(FCPXML.replace("</spine></sequence>", transition))
    assert {*hits} == {*read(FCPXML), Hit(4.5, name="dissolve")}
