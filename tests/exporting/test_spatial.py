"""Surround, ambisonic sound and 360° pictures stay what they were, as ffprobe sees them."""

import json
import struct
import subprocess

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exporting.test_video import (
    H264,
    PICTURE,
    everything,
    heard,
    make,
    pytestmark,
    score,
    tones,
    unmeant_changes,
)
from listening import RATE
from vbgm.exporting.audition.proxy import write_proxy
from vbgm.exporting.video.speakers import routes
from vbgm.media import boxes
from vbgm.media.file import MediaFile
from vbgm.support.progress import no_progress

__all__ = ["pytestmark"]

HERTZ = {"FL": 200, "FR": 300, "FC": 400, "LFE": 60, "BL": 600, "BR": 700, "SL": 800, "SR": 900}
MUSIC = {1000: 1}
FIVE_ONE = [{200: 1} | MUSIC, {300: 1} | MUSIC, {400: 1}, {60: 1}, {600: 1}, {700: 1}]
PROBED = "stream=codec_type,codec_tag_string,channel_layout:stream_side_data"


def probe(path):
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_entries", PROBED, path]
    return json.loads(subprocess.check_output(command))["streams"]


def master(folder, layouts, name="v.mov", options="", before=()):
    """A track for each layout, with each speaker's own tone."""
    sounds = [tones(*map(HERTZ.get, each.split("+")), layout=each) for each in layouts.split()]
    inputs = " ".join([PICTURE, *before, *sounds, everything(len(before) + len(sounds) + 1)])
    return make(folder, name, f"{inputs} {H264} -c:a pcm_s16le {options}")


@pytest.mark.parametrize(
    ("layouts", "named", "order"),
    [
        ("FL FR FC LFE BL BR", "5.1", "FL FR FC LFE BL BR"),
        ("FL FC FR SL SR LFE", "5.1", "FL FR FC LFE SL SR"),
        ("FC FL FR LFE BL BR", "5.1", "FL FR FC LFE BL BR"),
        ("FL+FR FC LFE BL+BR", "5.1", "FL FR FC LFE BL BR"),
        ("FL FR FC LFE SL SR BL BR", "7.1", "FL FR FC LFE BL BR SL SR"),
        ("FL FR FC", "3.0", "FL FR FC"),
    ],
)
def test_a_track_for_each_speaker_becomes_surround_with_its_centre(layouts, named, order, tmp_path):
    scored, notes = score(master(tmp_path, layouts), tmp_path)
    assert [each.get("channel_layout") for each in probe(scored)] == [None, named]
    assert heard(scored) == [
        {HERTZ[name]: 1} | (MUSIC if name in ("FL", "FR") else {}) for name in order.split()
    ]
    assert notes[0].endswith(f"are now the channels of one, in {named}")


def test_speakers_that_only_titles_name_keep_their_places(tmp_path):
    speakers = dict(zip(["L", "R", "C", "LFE", "Ls", "Rs"], HERTZ.values(), strict=False))
    titles = " ".join(f"-metadata:s:a:{n} title={title}" for n, title in enumerate(speakers))
    video = master(tmp_path, "", "v.mkv", titles, [tones(each) for each in speakers.values()])
    scored, _ = score(video, tmp_path)
    assert heard(scored) == FIVE_ONE
    with av.open(scored) as file:
        assert not {"title", "name"} & file.streams.audio[0].metadata.keys()


def test_a_mono_track_that_is_titled_with_its_language_plays_from_both_sides(tmp_path):
    video = master(tmp_path, "FC", "v.mkv", "-metadata:s:a title=FR")
    assert heard(score(video, tmp_path)[0]) == [{400: 1} | MUSIC] * 2


@pytest.mark.parametrize("layouts", [["stereo"], ["DL", "DR"]])
def test_a_stereo_version_beside_the_speakers_is_not_added_to_them(layouts, tmp_path):
    mix = "+".join(f"0.1*sin({hertz}*2*PI*t)" for hertz in (200, 300, 400, 600))
    version = [f"-f lavfi -i aevalsrc={mix}:s=48000:d=1:c={each}" for each in layouts]
    scored, _ = score(master(tmp_path, "FL FR FC LFE BL BR", before=version), tmp_path)
    assert heard(scored) == [{200: 1, 300: 1, 400: 1, 600: 1} | MUSIC] * 2
    assert heard(scored, 1) == FIVE_ONE


def box(kind, body):
    return struct.pack(">I4s", 8 + len(body), kind) + body


def add_box(path, new, *, track, in_entry):
    """Put a box at the end of a track, or of its codec's entry. FFmpeg writes the index last."""
    data = bytearray(path.read_bytes())
    starts = [data.rindex(b"moov") - 4]
    at = starts[0]
    for _ in range(track + 1):
        at = data.index(b"trak", at + 8) - 4
    starts.append(at)
    if in_entry:
        starts += [data.index(kind, at) - 4 for kind in (b"mdia", b"minf", b"stbl", b"stsd")]
        starts.append(starts[-1] + 16)
    sizes = [struct.unpack_from(">I", data, start)[0] for start in starts]
    for start, size in zip(starts, sizes, strict=True):
        struct.pack_into(">I", data, start, size + len(new))
    end = starts[-1] + sizes[-1]
    path.write_bytes(data[:end] + new + data[end:])
    return path


def spatial_audio(places):
    order, locked = int(len(places) ** 0.5) - 1, 0x80 * (len(places) in (6, 11))
    fields = struct.pack(f">BBIBBI{len(places)}I", 0, locked, order, 0, 0, len(places), *places)
    return box(b"SA3D", fields)


def field(folder, name, places, options, others=()):
    """Each channel has a tone of its own, from 2 kHz up."""
    sound = tones(*range(2000, 2000 + 100 * len(places), 100))
    inputs = " ".join([PICTURE, *others, sound, everything(len(others) + 2)])
    video = make(folder, name, f"{inputs} {options}")
    return add_box(video, spatial_audio(places), track=len(others) + 1, in_entry=True)


@pytest.mark.parametrize(
    ("name", "places", "options"),
    [
        ("aac.mp4", range(4), H264),
        ("pcm.mov", range(4), "-c:v prores -c:a pcm_s24le"),
        ("aac.mov", range(4), "-c:v prores -c:a aac"),
        ("wxyz.mov", (0, 2, 3, 1), f"{H264} -c:a pcm_s16le"),
        ("head-locked.mov", range(6), f"{H264} -c:a pcm_s16le"),
        ("second order.mov", range(9), "-c:v prores -c:a pcm_s24le"),
        ("third order.mov", range(16), f"{H264} -c:a pcm_s16le"),
    ],
)
def test_ambisonic_sound_stays_a_field_with_the_music_in_it(name, places, options, tmp_path):
    scored, notes = score(field(tmp_path, name, places, options), tmp_path)
    assert spatial_audio(range(len(places))) in scored.read_bytes()
    with_music = (4, 5) if len(places) == 6 else (0,)
    assert heard(scored) == [
        {2000 + 100 * place: 1} | (MUSIC if index in with_music else {})
        for index, place in enumerate(places)
    ]
    assert notes == []
    with av.open(scored) as file:
        sound = file.streams.audio[0]
        assert sound.name == "aac" or sound.layout.name.startswith("ambisonic")


def test_ambisonic_opus_stays_so_in_webm(tmp_path):
    with av.open(tmp_path / "field.mka", "w") as file:
        stream = file.add_stream("libopus", RATE, {"mapping_family": "2"}, layout="ambisonic 1")
        sound = 0.1 * np.sin(2 * np.pi * np.outer(np.arange(RATE) / RATE, [200, 300, 400, 500]))
        frame = av.AudioFrame.from_ndarray(sound.astype("f4").reshape(1, -1), "flt", "ambisonic 1")
        frame.sample_rate = RATE
        file.mux([*stream.encode(frame), *stream.encode(None)])
    recipe = f"{PICTURE} -i field.mka -c:v libvpx -deadline realtime -c:a copy"
    scored, _ = score(make(tmp_path, "v.webm", recipe), tmp_path)
    assert (scored.suffix, probe(scored)[1]["channel_layout"]) == (".webm", "ambisonic 1")
    assert heard(scored) == [{200: 1} | MUSIC, {300: 1}, {400: 1}, {500: 1}]


def test_a_cameras_stereo_track_stays_beside_its_field_unless_both_are_chosen(tmp_path):
    video = field(tmp_path, "v.mp4", range(4), H264, [tones(200, 300)])
    scored, _ = score(video, tmp_path)
    assert heard(scored) == [{200: 1} | MUSIC, {300: 1} | MUSIC]
    assert heard(scored, 1) == [{2000: 1} | MUSIC, {2100: 1}, {2200: 1}, {2300: 1}]
    pair = {200: 0.5, 300: 0.5}
    mixed = heard(score(video, tmp_path, (1, 2))[0])
    assert mixed == [{2000: 1} | pair | MUSIC, {2100: 1} | pair, {2200: 1}, {2300: 1}]


def test_left_stays_left_into_a_field_and_out_of_it():
    into = routes(("FL", "FR"), av.AudioLayout("ambisonic 1"))
    out = routes(("AMBI0", "AMBI1", "AMBI2", "AMBI3"), av.AudioLayout("stereo"))
    assert into[:, 0].tolist() == [0.5, 0.5, 0, 0]
    assert (out @ into).tolist() == [[1, 0], [0, 1]]


def test_the_audition_page_plays_a_field_in_stereo(tmp_path):
    video = MediaFile.at(field(tmp_path, "v.mp4", range(4), H264))
    write_proxy(video, tmp_path / "proxy.mp4", 1, no_progress)
    assert heard(tmp_path / "proxy.mp4") == [{2000: 1, 2100: 1}] * 2


def projected(projection):
    pose = box(b"prhd", struct.pack(">4i", 0, 90 << 16, 0, 0))
    return box(b"sv3d", box(b"svhd", b"\0\0\0\0camera\0") + box(b"proj", pose + projection))


XML_TAGS = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "camera"}
XML_TAGS |= {"ProjectionType": "equirectangular", "CroppedAreaLeftPixels": "48"}
XML = "".join(f"<GSpherical:{tag}>{text}</GSpherical:{tag}>" for tag, text in XML_TAGS.items())
SPHERES = {
    "first version": box(b"uuid", bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + XML.encode()),
    "two eyes": box(b"st3d", b"\0\0\0\0\1") + projected(box(b"equi", bytes(20))),
    "mesh": projected(box(b"mshp", bytes(4) + b"a mesh that FFmpeg does not read")),
}


@pytest.mark.parametrize("kind", SPHERES)
@pytest.mark.parametrize(("name", "codec"), [("v.mp4", H264), ("v.mov", "-c:v prores")])
def test_a_spherical_picture_keeps_its_records_to_the_byte(kind, name, codec, tmp_path):
    video = make(tmp_path, name, f"{PICTURE} {tones(300)} {codec} -timecode 01:00:00:00")
    add_box(video, SPHERES[kind], track=0, in_entry=kind != "first version")
    scored, notes = score(video, tmp_path)
    assert SPHERES[kind] in scored.read_bytes()
    assert scored.read_bytes().count(b"sv3d") == SPHERES[kind].count(b"sv3d")
    assert ("Spherical Mapping" in str(probe(scored))) == (kind != "mesh")
    assert unmeant_changes(video, scored, notes) == {}
    assert heard(scored) == [{300: 1} | MUSIC] * 2


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    video = field(tmp_path_factory.mktemp("index"), "v.mp4", range(4), H264)
    data = add_box(video, SPHERES["mesh"], track=0, in_entry=True).read_bytes()
    return video, data[data.rindex(b"moov") - 4 :]


@given(st.lists(st.tuples(st.integers(0, 1500), st.sampled_from([0, 1, 7, 255])), max_size=60))
def test_a_damaged_index_gives_a_whole_map_of_the_channels_or_none(index, harm):
    path, data = index[0], bytearray(index[1])
    for at, value in harm:
        data[at] = value
    path.write_bytes(data)
    for track in boxes.read_tracks(path).values():
        assert sorted(boxes.ambisonic_map(track, 4) or range(4)) == [0, 1, 2, 3]
        assert b"sv3d" in track or not boxes.is_spherical(track)


X265 = "-c:v libx265 -x265-params log-level=none -preset ultrafast -pix_fmt yuv420p"


@pytest.mark.parametrize(
    ("name", "options", "tags"),
    [
        ("v.mp4", f"{X265} -tag:v hvc1", ["hvc1", "hvc1"]),
        ("v.mp4", f"{X265} -tag:v:0 hvc1 -tag:v:1 hev1", ["hvc1", "hev1"]),
        ("v.mp4", f"{H264} -tag:v:1 avc3", ["avc1", "avc3"]),
        ("v.mkv", X265, ["hvc1", "hvc1"]),
        ("v.mov", "-c:v prores -profile:v:0 0 -profile:v:1 3", ["apco", "apch"]),
    ],
)
def test_every_picture_keeps_its_tag(name, options, tags, tmp_path):
    video = make(tmp_path, name, f"{PICTURE} {PICTURE} {everything(2)} {options}")
    scored, notes = score(video, tmp_path)
    assert [
        each["codec_tag_string"] for each in probe(scored) if each["codec_type"] == "video"
    ] == tags
    assert notes == []
