import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vbgm import Hit, InputError
from vbgm.inputs.markers.times import Clock

PAL = Clock(25, 120)
HITS = [Hit(4.48), Hit(62.2, "stop")]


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
    assert clock.from_first_frame([text]) == [pytest.approx(seconds)]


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
    ],
)
def test_a_wrong_or_ambiguous_time_says_why(text, clock, message):
    with pytest.raises(InputError, match=message):
        clock.from_first_frame([text])


@pytest.mark.parametrize(
    "text",
    [
        "4.48\n62.2 stop\n",
        "4,48\r\n\r\n1:02,200=stop",
        "My film, reel 2\n\n4.48,accent\n62.2,stop\n",
        "# by ear\n00:00:04:12\n00:01:02:05\tstop\n",
        "time,kind\n4.48,accent\n62.2,stop\n",
        "```text\n- 4.48\n- 1:02.2 stop\n```\n",
        "| Time | Kind |\n|:---|---|\n| 4.48 | |\n| 62.2 | stop |\n",
        "Hit,Start time,Kind\n#1,4.48,\n#2,62.2,stop\n",
        "\ufeffTime (s);Type\r\n4,48;Accent\r\n;\r\n62,2;STOP\r\n",
        'Spotting notes,\n,\nkind,time\n,"4,48"\nstop,"62,2"\n',
        "sep=;\nTimecode;Kind\n01:00:04:12;\n01:01:02:05;stop\n",
        "#,Name,Start,End,Length\nM1,,0:04.480,,\nR1,stop,1:02.200,1:05.000,0:02.800\n",
    ],
)
def test_a_list_gives_the_same_hits_however_it_was_saved(text, read):
    assert read(text) == HITS


def test_a_name_that_starts_like_a_kind_is_only_a_name(read):
    assert read("Time,Name\n2,stop sign") == [Hit(2, name="stop sign")]


def test_a_leaders_marker_does_not_move_the_hour(read):
    assert [hit.seconds for hit in read("00:59:58:00\n01:00:05:00")] == [-2, 5]


def test_premieres_marker_export_is_read_with_its_names(read):
    text = "Marker Name\tDescription\tIn\tOut\tDuration\tMarker Type\t\r\n"
    text += "Porte fermée\t\t01:00:04:12\t01:00:04:12\t00:00:00:00\tComment\t\r\n"
    assert read(text, encoding="utf-16") == [Hit(4.48, name="Porte fermée")]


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
        ("1 Opening 0:02\n2 The quay 0:09", "line 1: .*more than one"),
        ("1,door,4\n2,glass,12", "line 1: .*more than one"),
        ("1,4.5,door\n3,12.4,glass", "line 1"),
        ("0:04 door, 0:12 glass\n0:20", "line 1: .*more than one"),
        ("- 1 door 4\n- 2 glass 12", "line 1: .*more than one"),
        ("7,4,door", "line 1: .*more than one"),
        ("1 min 30 s chase\n2 min end", "line 1"),
        ("4\n500 ms", "line 2: .*not in seconds"),
        ("door 4\nglass 12\n27 end", "line 1: .*does not start with a time"),
        ("Name,Time\ndoor,4\nTotal,12", "line 3: .*total or a hit"),
        ("Minutes,Seconds\n1,30", "line 1: .*one column"),
        ("3=bang", "choose from accent"),
        ("14:22:13:00", "--start-timecode"),
        ("5 scene: sad, happy", "scene marker at 5.00 s"),
        ("", "no hit points"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_line_and_cause(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("abcéèüßÇñ€“", min_size=1, max_size=8))
def test_accents_survive_every_encoding_that_a_spreadsheet_saves(read, encoding, name):
    assert read(f"Time;Name\r\n4,5;x {name}\r\n", encoding=encoding) == [Hit(4.5, name=f"x {name}")]


@pytest.mark.parametrize(
    "text",
    [
        "4.48 stop door\n62.2 end logo",
        "4.48=stop door\n1:02.2 - End: logo",
        "4.48,door,stop\n62.2,logo,end",
        "Time,Hit Kind,Name\n4.48,stop,door\n62.2,end,logo",
        "What,Time,Music\ndoor,4.48,stop\nlogo,62.2,end",
        "Timecode,Action\r00:00:04:12,stop: door\r00:01:02:05,end: logo",
        "Name,Time,Notes\nM1,4.48,stop: door\nM2,62.2,end: logo\nTotal,66.68",
        "4.48,6.5,stop: door\n62.2,,end: logo",
        "sep=,\n4.48,6.5,stop: door,\n62.2,,end: logo,",
    ],
)
def test_kinds_and_names_are_found_wherever_they_stand(read, text):
    assert read(text) == [Hit(4.48, "stop", "door"), Hit(62.2, "end", "logo")]


@pytest.mark.parametrize(
    "text",
    ["0:00 Intro\n0:05 1969\n1:12 End credits", "Intro (0:00)\n1969 - 0:05\nEnd credits 1:12"],
)
def test_youtubes_chapters_keep_their_titles(read, text):
    assert read(text) == [Hit(0, name="Intro"), Hit(5, name="1969"), Hit(72, name="End credits")]


def test_the_summary_gives_the_format_the_counts_and_what_was_left_out(markers):
    found = markers("Name,Start,End\ndoor,4\nglass,12\nscene: sad,20,30\nTotal,36")
    assert found.summary() == "Read 2 hits and 1 scene (table); left out the total on line 5"


@pytest.mark.parametrize(
    "title",
    ["15 second cut", "30s TV spot", "60-second version", "2 minute trailer", "Acme\n15 sec edit"],
)
@pytest.mark.parametrize("time", ["0:06", "6", "6.0"])
def test_a_title_that_starts_with_a_length_is_no_hit(markers, title, time):
    found = markers(f"{title}\n{time} logo\n")
    assert [(marker.seconds, marker.name) for marker in found.markers] == [(6, "logo")]
    assert "left out the title on line" in found.summary()


@pytest.mark.parametrize(
    "text",
    [
        "3 Little Pigs\n0:06 logo",
        "2024 Showreel\n6 logo\n9 door",
        "4s cut\n6.5 logo",
        "9:16 version\n0:06 logo",
        "1 Opening\n\n6 logo\n9 door",
        "5 Seconds of Summer\n6.5 logo",
    ],
)
def test_a_first_line_that_could_be_a_title_or_a_hit_is_refused(read, text):
    with pytest.raises(InputError, match=r"line 1: .* could be a title or a hit"):
        read(text)


@pytest.mark.parametrize(
    "text",
    ["4 door\n6.5 logo", "4s cut\n6.5s logo", "4 accent door\n0:06.5 logo", "0:04 cut\n\n6.5 logo"],
)
def test_a_first_hit_is_not_taken_for_a_title(read, text):
    assert [hit.seconds for hit in read(text)] == [4, 6.5]
