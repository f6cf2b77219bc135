"""Each editor's timeline plays the frames and the sound that the editor would."""

import json
import shutil
import subprocess
from fractions import Fraction

import av
import numpy as np
import opentimelineio as otio
import PIL.Image
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import vbgm
from editor_exports import EDITORS, exported
from footage import write_video
from listening import read_sound
from timelines import (
    CUT_FRAMES,
    FILES,
    FILM,
    NAME,
    NTSC,
    SHOWN,
    changed,
    clip,
    frames_of,
    melt,
    numbered,
    opened,
    read_number,
    shown,
    simple_otio,
    span,
)
from vbgm import pipeline
from vbgm.inputs.pictures import given_picture
from vbgm.inputs.timelines.files import read_timeline
from vbgm.media.file import MediaFile
from vbgm.media.timelines.pictures import played_frames
from vbgm.media.timelines.shots import edit_of
from vbgm.media.timelines.sound import mixed_sound
from vbgm.support.timecode import frame_of, timecode_of

SHARED_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize("suffix", EDITORS)
def test_each_editors_timeline_plays_the_same_frames_and_sound(media, tmp_path, suffix):
    path = exported(media, tmp_path, suffix)
    assert shown(path) == SHOWN
    timeline = opened(path)
    assert frames_of(edit_of(timeline).cut_seconds) == CUT_FRAMES
    assert timeline.name == ("edit" if suffix == ".mlt" else NAME)
    (remark,) = given_picture([path]).remarks
    assert "'Lens Correction'" in remark
    assert "'Credits'" in remark
    assert "Cropping" not in remark
    # The voice's second and third seconds play from 4 s, and the muted track does not.
    left, _ = np.hstack([*mixed_sound(timeline, 16_000, 20_000)])
    seconds = np.arange(len(left)) / 16_000 - 3
    voice = 0.2 * np.sin(2e3 * (1 + seconds // 1) * seconds) * (abs(seconds - 2) < 1)
    assert np.quantile(np.abs(left - voice), 0.99) < 0.002


@pytest.mark.parametrize("suffix", EDITORS)
@pytest.mark.parametrize(("rate", "hour"), [(FILM, "01:00:00:00"), (NTSC, "01:00:00;00")])
def test_ntsc_rates_are_exact_and_drop_frame_is_known(media, tmp_path, suffix, rate, hour):
    timeline = read_timeline(exported(media, tmp_path, suffix, rate))
    assert timeline.frame_rate == rate
    assert timeline.timecode == (f"00{hour[2:]}" if suffix in (".mlt", ".kdenlive") else hour)
    assert frames_of(edit_of(timeline).cut_seconds, rate) == CUT_FRAMES


@given(
    st.integers(0, 2_000_000), st.sampled_from([FILM, Fraction(25), NTSC, 2 * NTSC]), st.booleans()
)
def test_timecode_agrees_with_opentimelineio(frame, rate, drop):
    drop &= rate > 25
    text = otio.opentime.RationalTime(frame, float(rate)).to_timecode(float(rate), drop)
    assert timecode_of(frame, rate, drop=drop) == text
    assert frame_of(text, rate) == frame


@pytest.mark.parametrize("suffix", [".mlt", ".kdenlive"])
def test_a_timeline_and_its_render_give_the_same_cuts_genre_and_mood(media, tmp_path, suffix):
    path = exported(media, tmp_path, suffix)
    melt(path, f"avformat:{tmp_path / 'render.mp4'}", "vcodec=libx264", "preset=veryfast", "crf=18")
    with av.open(str(tmp_path / "render.mp4")) as render:
        assert [*map(read_number, render.decode(video=0))] == SHOWN
    edit = vbgm.score(path, markers="none", seed=1)
    video = vbgm.score(tmp_path / "render.mp4", seed=1)
    assert (
        frames_of(edit.rhythm.hard_cut_seconds)
        == frames_of(video.rhythm.hard_cut_seconds)
        == CUT_FRAMES
    )
    assert (edit.sheet.genre, edit.sheet.mood) == (video.sheet.genre, video.sheet.mood)
    assert np.corrcoef(edit.rhythm.motion, video.rhythm.motion)[0, 1] > 0.95


@settings(SHARED_FOLDER, max_examples=12)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("abc"),
            st.integers(40, 150),
            st.integers(1, 12),
            st.sampled_from([1, 1, 2, -1, 0]),
        ),
        min_size=1,
        max_size=5,
    ),
    st.integers(0, 3),
)
def test_any_trims_and_speeds_show_their_own_frames(media, tmp_path, clips, depth):
    items, expected = [], []
    for name, first, frames, speed in clips:
        items.append(clip(media / FILES[name], first, frames))
        items[-1].effects.append(otio.schema.LinearTimeWarp(time_scalar=speed))
        expected += [(name, first + speed * n - (speed < 0)) for n in range(frames)]
    for _ in range(min(depth, len(expected) - 1)):
        del expected[0]
        items = [otio.schema.Stack("", [otio.schema.Track(children=items)], span(1, len(expected)))]
    assert shown(simple_otio(tmp_path / "a.otio", items)) == expected


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.ts", "libx264", 25), ("a.avi", "mpeg4", 25), ("a.mp4", "libx264", 50)],
)
def test_footage_of_any_kind_and_rate_is_found_at_its_time(tmp_path, name, codec, rate):
    frames = [numbered("a", number) for number in range(200)]
    video = write_video(
        tmp_path / name, frames, fps=rate, codec=codec, options={"g": "40", "qmax": "8"}
    )
    path = simple_otio(
        tmp_path / "a.otio", [clip(video, 90, 3), clip(video, 10, 3), clip(video, 70, 3)]
    )
    assert shown(path) == [
        ("a", (first + n) * rate // 25) for first in (90, 10, 70) for n in range(3)
    ]


def test_a_logo_a_small_picture_and_a_through_edit_make_no_cut(media, tmp_path):
    logo = np.zeros((180, 320, 4), np.uint8)
    logo[:40, :60] = 255
    PIL.Image.fromarray(logo).save(tmp_path / "logo.png")
    inset = clip(media / FILES["c"], 0, 20)
    zoom = {"Parameters": [{"Parameter ID": "transformationZoomX", "Parameter Value": 0.3}]}
    inset.effects.append(otio.schema.Effect(metadata={"Resolve_OTIO": zoom}))
    shots = [clip(media / FILES["a"], first, 30) for first in (0, 30, 70)]
    path = simple_otio(
        tmp_path / "a.otio", shots, [5, clip(tmp_path / "logo.png", 0, 10), 5, inset]
    )
    assert frames_of(edit_of(opened(path)).cut_seconds) == [60]
    frames = [*played_frames(opened(path))]
    assert [*map(read_number, frames)][:60] == [("a", n) for n in range(60)]
    with_logo, with_inset = (frames[n].reformat(320, 180, "rgb24").to_ndarray() for n in (10, 20))
    assert with_logo[5:35, 5:55].min() > 240
    centre = with_inset[80:100, 140:180].mean(axis=(0, 1))
    assert centre == pytest.approx(numbered("c", 0)[57:123, 93:227].mean(axis=(0, 1)), abs=6)


def dissolves(media, folder):
    """From a to b, between frames 40 and 60 of 100."""
    a, b = (media / FILES[name] for name in "ab")
    cross = otio.schema.Transition("", "SMPTE_Dissolve", *[span(10, 0).start_time] * 2)
    yield simple_otio(folder / "a.otio", [clip(a, 0, 50), cross, clip(b, 50, 50)])
    urls = [each.as_uri() for each in (a, b)]
    texts = {
        "a.xml": f"""<xmeml><sequence><rate><timebase>25</timebase></rate><media><video><track>
        <clipitem><start>0</start><end>-1</end><in>0</in><out>60</out><file>
        <pathurl>{urls[0]}</pathurl></file></clipitem>
        <transitionitem><start>40</start><end>60</end><alignment>center</alignment></transitionitem>
        <clipitem><start>-1</start><end>100</end><in>40</in><out>100</out><file>
        <pathurl>{urls[1]}</pathurl></file></clipitem>
        </track></video></media></sequence></xmeml>""",
        "a.fcpxml": f"""<fcpxml version="1.8"><resources><format id="f" frameDuration="1/25s"/>
        <asset id="a" src="{urls[0]}"/><asset id="b" src="{urls[1]}"/></resources><project>
        <sequence format="f"><spine>
        <asset-clip ref="a" offset="0s" duration="2s"/><transition offset="40/25s"
        duration="20/25s"/>
        <asset-clip ref="b" offset="2s" start="2s"
        duration="2s"/></spine></sequence></project></fcpxml>""",
        "a.mlt": f"""<mlt><profile width="320" height="180" frame_rate_num="25" frame_rate_den="1"/>
        <producer id="a" resource="{urls[0]}"/><producer id="b" resource="{urls[1]}"/>
        <tractor id="t" in="0" out="19"><track producer="a" in="40" out="59"/><track producer="b"
        in="40" out="59"/>
        <transition mlt_service="luma" a_track="0" b_track="1" out="19"/></tractor>
        <playlist><entry producer="a" in="0" out="39"/><entry producer="t" in="0" out="19"/>
        <entry producer="b" in="60" out="99"/></playlist></mlt>""",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
        yield folder / name


def test_a_dissolve_is_one_gradual_change_at_its_middle(media, tmp_path):
    for path in dissolves(media, tmp_path):
        timeline = opened(path)
        assert [(cut.seconds, cut.gradual) for cut in pipeline.analyse(timeline).cuts] == [
            (2, True)
        ]
        frames = [*played_frames(timeline)]
        assert [*map(read_number, frames[39::21])] == [("a", 39), ("b", 60), ("b", 81)]
        blend = 0.75 * numbered("a", 45) + 0.25 * numbered("b", 45)
        assert np.abs(frames[45].reformat(320, 180, "rgb24").to_ndarray() - blend).mean() < 4


@pytest.mark.parametrize(
    "retimed",
    [
        '<producer id="x" length="200" mlt_service="timewarp" resource="-1:{}"/>',
        """<chain id="x" out="199"><property name="resource">{}</property>
        <property name="mlt_service">avformat</property><link>
        <property name="mlt_service">timeremap</property>
        <property name="map">0=0;20=0.8;40=4</property></link></chain>""",
    ],
)
def test_mlt_reverses_and_ramps_as_melt_does(media, tmp_path, retimed):
    shutil.copy(media / FILES["b"], tmp_path / "b.mov")
    (path := tmp_path / "a.mlt").write_text(
        '<mlt><profile width="320" height="180" progressive="1" sample_aspect_num="1"'
        ' sample_aspect_den="1"'
        ' display_aspect_num="16" display_aspect_den="9" frame_rate_num="25" frame_rate_den="1"/>'
        + retimed.format(tmp_path / "b.mov")
        + '<playlist><entry producer="x" in="10" out="39"/></playlist></mlt>'
    )
    melt(path, f"avformat:{tmp_path / 'render.mp4'}", "vcodec=libx264", "an=1")
    with av.open(str(tmp_path / "render.mp4")) as render:
        rendered = [read_number(frame)[1] for frame in render.decode(video=0)]
    assert [number for _, number in shown(path)] == pytest.approx(rendered, abs=1)
    assert not edit_of(opened(path)).cut_seconds


def test_a_multicam_clip_shows_one_angle_and_plays_another(media, tmp_path):
    angle = '<mc-angle angleID="{0}"><asset-clip ref="{0}" offset="0s" duration="4s"/></mc-angle>'
    angles = "".join(map(angle.format, ("a", "b", "voice")))
    path = exported(media, tmp_path, ".fcpxml")
    changed(
        path, "</resources>", f'<media id="m"><multicam>{angles}</multicam></media></resources>'
    )
    sources = (
        '<mc-source angleID="b" srcEnable="video"/><mc-source angleID="voice" srcEnable="audio"/>'
    )
    changed(
        path,
        "<!-- kept -->",
        f'<mc-clip ref="m" offset="3609s" start="1s" duration="2/25s">{sources}</mc-clip>',
    )
    assert shown(path)[-2:] == [("b", 25), ("b", 26)]
    assert opened(path).sounds[-1].source_seconds(9) == pytest.approx(1)


@pytest.mark.parametrize("name", ["talk.mp4", "talk.mkv", "talk.ts"])
def test_dialogue_is_found_where_the_edit_puts_it(tmp_path, name):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng for a voice")
    words = "We started this company in a small garage."
    subprocess.run(["espeak-ng", "-w", tmp_path / "voice.wav", words], check=True)
    voice, sound = 0.5 * read_sound(tmp_path / "voice.wav")[0], np.zeros(8 * 48_000)
    sound[4 * 48_000 :][: len(voice)] = voice
    video = write_video(tmp_path / name, [numbered("a", 0)] * 200, fps=25, sound=sound)
    path = simple_otio(
        tmp_path / "a.otio", [clip(video, 0, 150)], sounds=[[25, clip(video, 90, 90)]]
    )
    (found,), (own,) = (pipeline.analyse(p).speech for p in (opened(path), MediaFile.at(video)))
    moved = (own.start_seconds - 2.6, own.end_seconds - 2.6)
    assert (found.start_seconds, found.end_seconds) == pytest.approx(moved, abs=0.1)
    assert found.level_db == pytest.approx(own.level_db, abs=1)


def test_a_clip_with_a_blend_mode_tints_the_shot_and_makes_no_cut(media, tmp_path):
    path = exported(media, tmp_path, ".xml")
    changed(path, "<start>20</start>", "<start>20</start><compositemode>screen</compositemode>")
    assert frames_of(edit_of(opened(path)).cut_seconds) == CUT_FRAMES[2:]
    assert "blend modes" in opened(path).unshown


def test_kdenlives_otio_has_sound_at_no_rate_and_tracks_of_a_stated_length(media, tmp_path):
    tracks = [
        [clip(path, 0, frames)]
        for path, frames in ((media / "voice.wav", 20), (tmp_path / "a.vbgm-bass.wav", 90))
    ]
    path = simple_otio(tmp_path / "a.otio", [clip(media / FILES["a"], 0, 30)], sounds=tracks)
    content = json.loads(path.read_text())
    for track in content["tracks"]["children"][1:]:
        track["source_range"] = track["children"][0]["source_range"]
        whole = track["children"][0]["media_references"]["DEFAULT_MEDIA"]["available_range"]
        whole["duration"]["rate"] = whole["start_time"]["rate"] = 0
    path.write_text(json.dumps(content))
    assert (opened(path).frames, len(opened(path).sounds)) == (30, 1)
