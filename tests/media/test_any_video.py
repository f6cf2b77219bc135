"""Each kind of awkward file scores at its true length, and its scored copy is in sync."""

from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image

import vbgm
from footage import edit, scene, write_video
from listening import RATE, level_db, read_sound
from vbgm import InputError, pipeline
from vbgm.media.file import MediaFile
from vbgm.support.errors import LimitError

SECONDS, CUT = 3, 1.5


def frames(**options):
    return edit(SECONDS, [CUT], **options)


def beep(seconds=SECONDS):
    """Silence, but for a tone that starts on the cut."""
    time = np.arange(round(seconds * RATE)) / RATE
    return 0.5 * np.sin(2 * np.pi * 3000 * time) * ((time >= CUT) & (time < CUT + 0.2))


def remux(source, target, shift_seconds=0.0, twice=False):
    with av.open(source) as old, av.open(target, "w") as new:
        streams = [new.add_stream_from_template(old.streams.video[0]) for _ in range(1 + twice)]
        for packet in old.demux(video=0):
            for stream in streams if packet.size else ():
                copy = av.Packet(bytes(packet))
                shift = round(shift_seconds / packet.time_base)
                copy.pts, copy.dts, copy.duration = (
                    packet.pts + shift,
                    packet.dts + shift,
                    packet.duration,
                )
                copy.time_base, copy.is_keyframe, copy.stream = (
                    packet.time_base,
                    packet.is_keyframe,
                    stream,
                )
                new.mux(copy)
    return target


def variable_rate(folder):
    kept = [index for index in range(72) if index < 6 or index % 6 == 0 or index > 66]
    pictures = list(frames())
    return write_video(folder / "v.mkv", [pictures[i] for i in kept], times=[i / 24 for i in kept])


def hidden_by_edit_list(folder):
    return remux(
        write_video(folder / "long.mp4", edit(4, [2.5])), folder / "v.mp4", shift_seconds=-1
    )


def joined(folder):
    """Two recordings of different sizes, each with its own timestamps from the start."""
    halves = [
        write_video(folder / f"{shot}.ts", [scene(shot, size)] * 36, sound=sound)
        for shot, size, sound in [
            (0, (320, 180), np.zeros(72_000)),
            (1, (480, 270), beep()[72_000:]),
        ]
    ]
    (folder / "v.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    return folder / "v.ts"


def gif(folder):
    first, second = (Image.fromarray(scene(shot)) for shot in (0, 1))
    first.save(folder / "v.gif", save_all=True, append_images=[second], duration=1500)
    return folder / "v.gif"


def hdr(stream):
    stream.codec_context.color_trc, stream.codec_context.color_primaries = 16, 9


def anamorphic(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(2)


def plain(name, **options):
    return lambda folder: write_video(folder / name, frames(), **options)


KINDS = {
    "variable rate": variable_rate,
    "no duration": plain("v.mkv", sound=beep(), container_options={"live": "1"}),
    "longer sound": plain("v.mkv", sound=beep(5)),
    "edit list": hidden_by_edit_list,
    "late first timestamp": plain(
        "v.ts", times=[1000 + index / 24 for index in range(72)], sound=beep()
    ),
    "stepping back": plain("v.avi", codec="mpeg4", options={"bf": "2", "b": "1M"}),
    "h264 in avi": plain("v.avi"),
    "restart and new size": joined,
    "rotated": plain("v.mp4", prepare=lambda stream: stream.set_display_rotation(90)),
    "anamorphic": plain("v.mp4", prepare=anamorphic),
    "interlaced": plain("v.ts", codec="mpeg2video", options={"flags": "+ildct+ilme", "b": "2M"}),
    "10-bit hdr": plain("v.mp4", pixels="yuv420p10le", prepare=hdr),
    "alpha": plain("v.mov", codec="qtrle", pixels="argb"),
    "prores": plain("v.mov", codec="prores", pixels="yuv422p10le", sound=beep()),
    "vp8": plain(
        "v.webm", codec="libvpx", options={"deadline": "realtime", "b": "1M"}, sound=beep()
    ),
    "gif": gif,
    "two pictures": lambda folder: remux(plain("one.mp4")(folder), folder / "v.mp4", twice=True),
    "5.1": plain("v.mp4", sound=beep(), layout="5.1"),
    "colon in the name": plain("take 1: 100%d.mp4"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_scores_at_its_true_length_and_stays_in_sync(kind, tmp_path):
    video = KINDS[kind](tmp_path)
    cue = vbgm.score(video, output=tmp_path / "out", gain=-60, seed=0)
    assert cue.rhythm.hard_cut_seconds == pytest.approx([CUT], abs=0.002)
    assert read_sound(tmp_path / "out" / f"{video.stem}.wav").shape[1] / RATE == pytest.approx(
        SECONDS, abs=1 / 24
    )

    (scored,) = (tmp_path / "out").glob("*.scored.*")
    with av.open(f"file:{scored}") as file:
        shown = [
            (f.time, f.reformat(32, 18, "gray").to_ndarray().astype(int))
            for f in file.decode(video=0)
        ]
    changes = [np.abs(after[1] - before[1]).mean() for before, after in pairwise(shown)]
    assert [time for time, _ in shown] == sorted(time for time, _ in shown)
    assert shown[0][0] == pytest.approx(0, abs=0.01)
    assert shown[np.argmax(changes) + 1][0] == pytest.approx(CUT, abs=0.01)
    with av.open(f"file:{video}") as file:
        has_sound = bool(file.streams.audio)
    if has_sound:
        assert np.argmax(np.abs(read_sound(scored)[0]) > 0.1) / RATE == pytest.approx(
            CUT, abs=0.5 / 24
        )


@pytest.mark.parametrize(("codec", "pixels"), [("qtrle", "argb"), ("prores_ks", "yuva444p10le")])
def test_what_shows_through_alpha_counts_and_what_it_hides_does_not(codec, pixels, tmp_path):
    def cuts(pictures):
        video = write_video(tmp_path / "v.mov", pictures, codec=codec, pixels=pixels)
        return pipeline.analyse(MediaFile.at(video)).hard_cut_seconds

    shots = list(frames(size=(160, 90)))
    stencilled = [np.dstack([np.full_like(shot, 255), shot[..., 1]]) for shot in shots]
    assert cuts(stencilled) == pytest.approx([CUT])
    assert not cuts(np.dstack([shot, np.zeros_like(shot[..., 0])]) for shot in shots)


def test_the_picture_is_copied_byte_for_byte_and_keeps_its_rotation_and_shape(tmp_path):
    def prepare(stream):
        anamorphic(stream)
        stream.set_display_rotation(90)

    def content(path):
        with av.open(path) as file:
            packets = [bytes(packet) for packet in file.demux(video=0)]
            file.seek(0)
            return (
                packets,
                next(file.decode(video=0)).rotation,
                file.streams.video[0].sample_aspect_ratio,
            )

    video = plain("v.mp4", prepare=prepare)(tmp_path)
    vbgm.score(video, output=tmp_path, formats=["video"])
    assert content(tmp_path / "v.scored.mp4") == content(video)
    assert content(video)[1:] == (90, 2)


def test_replace_audio_leaves_the_videos_own_sound_out(tmp_path):
    vbgm.score(
        plain("v.mp4", sound=beep())(tmp_path), output=tmp_path, replace_audio=True, gain=-60
    )
    assert level_db(read_sound(tmp_path / "v.scored.mp4"), CUT, CUT + 0.2) < -60


def test_empty_packets_do_not_end_the_picture(tmp_path):
    source = plain("whole.avi", codec="mjpeg", pixels="yuvj420p")(tmp_path)
    with av.open(source) as old, av.open(tmp_path / "v.nut", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for index, packet in enumerate(p for p in old.demux() if p.size):
            copy = av.Packet(b"" if index % 10 == 5 else bytes(packet))
            copy.pts, copy.dts, copy.time_base, copy.stream = (
                packet.pts,
                packet.dts,
                packet.time_base,
                stream,
            )
            copy.is_keyframe = True
            new.mux(copy)
    with av.open(tmp_path / "v.nut") as file:
        assert sum(not packet.size for packet in file.demux()) > 2
    assert pipeline.analyse(MediaFile.at(tmp_path / "v.nut")).duration_seconds == pytest.approx(
        SECONDS, abs=0.01
    )


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_truncated_download_scores_what_is_there_and_says_so(name, tmp_path):
    video = plain(name, container_options={"movflags": "faststart"} if "mp4" in name else {})(
        tmp_path
    )
    assert pipeline.watch(MediaFile.at(video)).warnings == ()
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 5])
    footage = pipeline.watch(MediaFile.at(video))
    assert 0.1 < footage.analysis.duration_seconds < 2
    assert "truncated" in footage.warnings[0]
    vbgm.score(video, output=tmp_path / "out")
    (scored,) = (tmp_path / "out").glob("*.scored.*")
    assert pipeline.analyse(MediaFile.at(scored)).duration_seconds == pytest.approx(
        footage.analysis.duration_seconds, abs=0.1
    )


@pytest.mark.parametrize("count", [1, 12, 120])
@pytest.mark.parametrize(
    "picture", [np.zeros((180, 320, 3), np.uint8), scene(0)], ids=["black", "still"]
)
def test_black_still_and_tiny_clips_get_audible_music_of_their_length(picture, count, tmp_path):
    cue = vbgm.score(write_video(tmp_path / "v.mp4", [picture] * count), output=tmp_path, seed=0)
    sound = read_sound(tmp_path / "v.wav")
    assert sound.shape[1] == count * RATE // 24
    assert level_db(sound) > -40
    assert cue.rhythm.cuts == ()


def test_an_hour_at_23_976_does_not_drift(tmp_path):
    numbers = [*range(0, 86_280, 120), *range(86_280, 86_314)]
    with av.open(tmp_path / "v.mp4", "w") as file:
        stream = file.add_stream("libx264", Fraction(24000, 1001), {"preset": "ultrafast"})
        stream.width, stream.height = 64, 36
        for number in numbers:
            frame = av.VideoFrame.from_ndarray(
                scene(int(number >= 86_300), (64, 36)), format="rgb24"
            )
            frame.pts, frame.duration = number, 1
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    rhythm = pipeline.analyse(MediaFile.at(tmp_path / "v.mp4"))
    assert [*rhythm.hard_cut_seconds, rhythm.duration_seconds] == pytest.approx(
        [n * 1.001 / 24 for n in (86_300, 86_314)], abs=1e-4
    )


def test_a_picture_past_the_limit_is_refused(tmp_path):
    video = write_video(tmp_path / "v.mkv", [scene(0)] * 2, times=[0, 5 * 3600])
    with pytest.raises(LimitError, match="4 hours"):
        vbgm.score(video)


@pytest.mark.parametrize("cover", [False, True])
def test_sound_alone_or_with_cover_art_is_not_a_picture(cover, tmp_path):
    with av.open(tmp_path / "song.flac", "w") as file:
        sound = file.add_stream("flac", RATE, layout="mono")
        if cover:
            art = file.add_stream("png")
            art.width, art.height, art.pix_fmt = 320, 180, "rgb24"
            art.disposition = av.stream.Disposition.attached_pic.value
            file.mux(
                [
                    *art.encode(av.VideoFrame.from_ndarray(scene(0), format="rgb24")),
                    *art.encode(None),
                ]
            )
        block = av.AudioFrame.from_ndarray(np.zeros((1, RATE), np.int16), "s16", "mono")
        block.sample_rate = RATE
        file.mux([*sound.encode(block), *sound.encode(None)])
    with pytest.raises(InputError, match="no picture.*" + ("cover art" if cover else "only sound")):
        vbgm.score(tmp_path / "song.flac")


def test_frames_decoded_after_they_are_shown_keep_their_times(test_data, tmp_path):
    def times(path):
        with av.open(path) as file:
            return [frame.time for frame in file.decode(video=0)]

    video = test_data / "video/formats/hdr_dolbyvision_iphone.mov"
    vbgm.score(video, output=tmp_path, formats=["video"])
    (scored,) = tmp_path.glob("*.scored.*")
    assert times(scored)[: len(times(video))] == pytest.approx(times(video), abs=0.001)
