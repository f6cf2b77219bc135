import opentimelineio as otio
import pytest

from vbgm import Hit, InputError
from vbgm.markers.files import read_hits
from vbgm.markers.lists import parse_typed_hits
from vbgm.markers.times import Clock

PAL = Clock(25, 120)
HITS = [Hit(4.48), Hit(62.2, "stop")]


def read(tmp_path, text, name="hits.csv", clock=PAL, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return [
        Hit(round(hit.seconds, 6), hit.kind, hit.name) for hit in read_hits(tmp_path / name, clock)
    ]


@pytest.mark.parametrize(
    ("text", "clock", "seconds"),
    [
        ("12.5", PAL, 12.5),
        ("12,5", PAL, 12.5),
        ("1:02.500", PAL, 62.5),
        ("00:01:02:12", PAL, 62.48),
        ("01:00:10:00", PAL, 10),
        ("01:00:10:00", Clock(24000 / 1001, 120), 10.01),
        ("00:10:00;00", Clock(30000 / 1001, 900), 17982 * 1.001 / 30),
        ("01;01;00;02", Clock(30000 / 1001, 900), 1800 * 1.001 / 30),
        ("01:00:01;00", Clock(30000 / 1001, 900, start_timecode="01:00:00:00"), 1.001),
        ("10:00:05:00", Clock(25, 120, start_timecode="09:59:58:00"), 7),
        ("14:22:05:00", Clock(25, 120, file_timecode="14:22:00:00"), 5),
        ("00:00:05:00", Clock(25, 120, file_timecode="14:22:00:00"), 5),
    ],
)
def test_times_are_read_in_every_form(text, clock, seconds):
    (hit,) = parse_typed_hits([f"{text}=Stop"], clock)
    assert (hit.seconds, hit.kind) == (pytest.approx(seconds), "stop")


@pytest.mark.parametrize(
    ("text", "clock", "message"),
    [
        ("soon", PAL, "not a time"),
        ("1:75", PAL, "up to 59"),
        ("00:00:01:25", PAL, "25 frames"),
        ("00:00:01;10", PAL, "drop-frame"),
        ("00:01:00;00", Clock(30000 / 1001, 120), "does not exist"),
        ("00:00:01:10", Clock(), "frame rate"),
        ("01:00:10:00", Clock(25, 5000), "--start-timecode"),
        ("3=bang", PAL, "choose from accent"),
    ],
)
def test_a_wrong_or_ambiguous_time_says_why(text, clock, message):
    with pytest.raises(InputError, match=message):
        parse_typed_hits([text], clock)


@pytest.mark.parametrize(
    "text",
    [
        "4.48\n62.2 stop\n",
        "4,48\r\n\r\n1:02,200=stop",
        "My film, reel 2\n\n4.48,accent\n62.2,stop\n",
        "# by ear\n00:00:04:12\n00:01:02:05\tstop\n",
        "time,kind\n4.48,accent\n62.2,stop\n",
        "Hit,Start time,Kind\n#1,4.48,\n#2,62.2,stop\n",
        "\ufeffTime (s);Type\r\n4,48;Accent\r\n;\r\n62,2;STOP\r\n",
        'Spotting notes,\n,\nkind,time\n,"4,48"\nstop,"62,2"\n',
        "sep=;\nTimecode;Kind\n01:00:04:12;\n01:01:02:05;stop\n",
        "#,Name,Start,End,Length\nM1,,0:04.480,,\nR1,stop,1:02.200,1:05.000,0:02.800\n",
    ],
)
def test_a_list_gives_the_same_hits_however_it_was_saved(text, tmp_path):
    assert read(tmp_path, text) == HITS


def test_a_name_that_starts_like_a_kind_is_only_a_name(tmp_path):
    assert read(tmp_path, "2 stop sign\n5 end: logo") == [
        Hit(2, name="stop sign"),
        Hit(5, "end", "logo"),
    ]


def test_a_leaders_marker_does_not_move_the_hour(tmp_path):
    assert [hit.seconds for hit in read(tmp_path, "00:59:58:00\n01:00:05:00")] == [-2, 5]


def test_premieres_marker_export_is_read_with_its_names(tmp_path):
    text = "Marker Name\tDescription\tIn\tOut\tDuration\tMarker Type\t\r\n"
    text += "Porte fermée\t\t01:00:04:12\t01:00:04:12\t00:00:00:00\tComment\t\r\n"
    assert read(tmp_path, text, encoding="utf-16") == [Hit(4.48, name="Porte fermée")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4.48\nlater\n", "line 2"),
        ("time,kind\n4.48,accent\n\n5,bang\n", "line 4: unknown kind"),
        ("time,kind\n4,48,accent\n", "line 2: .*decimal comma"),
        ("#,Name,Start\nM1,,3.2.00\n", "line 2: .*bars and beats"),
        ("1.5,2.5,3.5\n", "line 1: .*more than one"),
        ("time,kind\n#N/A,accent\n5,stop\n", "line 2"),
        ("#REF!\n5\n", "line 1"),
        ('time,name\n2.5,"door\n4,b\n', "line 2: a quote"),
        ("Time (ms),Name\n2500,door\n", "line 1: .*seconds"),
        ("Hit,Frame\n1,60\n", "line 1: .*seconds"),
        ("1 12.5 door\n", "line 1: .*more than one"),
        ("1m30s stop\n100\n", "line 1"),
        ("", "no hit points"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_line_and_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


EDL = """TITLE: Cut 3
FCM: {mode}

001  A001     V     C        14:10:00:00 14:10:04:12 01:00:00:00 01:00:04:12
002  A002     V     C        09:00:00:00 09:02:00:00 01:00:04:12 01:01:02:05
M2   A002       050.0                09:00:00:00
* FROM CLIP NAME: chase
003  A003     V     C        00:00:00:00 00:00:05:00 01:01:02:05 01:01:07:05
* FROM CLIP NAME: logo
004  A003     A     C        00:00:00:00 00:00:05:00 01:00:30:00 01:00:35:00
"""


def test_an_edl_gives_its_picture_edits_or_else_its_locators(tmp_path):
    text = EDL.format(mode="NON-DROP FRAME")
    assert read(tmp_path, text, "cut.edl") == [Hit(4.48, name="chase"), Hit(62.2, name="logo")]
    marked = text.replace("NAME: chase", "NAME: chase\n* LOC: 01:00:10:00 RED stop: door")
    assert read(tmp_path, marked, "cut.edl") == [Hit(10, "stop", "door")]


def test_a_drop_frame_edl_counts_dropped_frames(tmp_path):
    hits = read(tmp_path, EDL.format(mode="DROP FRAME"), "cut.edl", Clock(30000 / 1001, 120))
    assert [hit.seconds for hit in hits] == pytest.approx([132 * 1.001 / 30, 1863 * 1.001 / 30])


def test_an_otio_timeline_gives_its_edits_or_else_its_markers(tmp_path):
    def span(start, frames):
        return otio.opentime.TimeRange(
            *(otio.opentime.RationalTime(n, 25) for n in (start, frames))
        )

    clips = [otio.schema.Clip(name, source_range=span(500, 112)) for name in ("a", "b")]
    timeline = otio.schema.Timeline(
        tracks=[otio.schema.Track(children=clips)], global_start_time=span(90_000, 0).start_time
    )
    assert read(tmp_path, timeline.to_json_string(), "cut.otio") == [Hit(4.48, name="b")]
    clips[1].markers.extend(
        [otio.schema.Marker("end", span(525, 0)), otio.schema.Marker("trimmed off", span(5, 0))]
    )
    assert read(tmp_path, timeline.to_json_string(), "cut.otio") == [Hit(5.48, "end")]
