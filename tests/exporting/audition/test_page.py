import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction
from operator import methodcaller

import av
import numpy as np
import pyloudnorm
import pytest
import soundfile

from footage import edit, write_video
from listening import level_db, read_sound
from vbgm.cli.main import main
from vbgm.cue.files import cue_to_json, read_cue
from vbgm.exporting.audition.commands import cmd_word, powershell_word
from vbgm.exporting.audition.proxy import browsers_play, write_proxy
from vbgm.exporting.video.containers import Wrapping
from vbgm.exporting.video.reencode import encoded_picture
from vbgm.media.file import MediaFile
from vbgm.support.progress import no_progress


def content(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text())[1])


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_plays_what_is_there_renders_what_is_not_and_writes_over_nothing(audition, cues, video):
    folder = video.parent
    (folder / "audition.html").write_text("the user's notes")
    (folder / "audition2.media").mkdir()
    before = snapshot(folder)
    assert audition(*cues[1::-1]) == 0
    after = snapshot(folder)
    assert before.items() <= after.items()
    made = {path.relative_to(folder).parts[0] for path in after.keys() - before.keys()}
    assert made == {"audition3.html", "audition3.media"}
    copy = read_sound(folder / "audition3.media/take1.wav")
    assert np.allclose(copy, read_sound(video.with_suffix(".wav")), atol=1e-4)
    page = content(folder / "audition3.html")
    assert [take["name"] for take in page["takes"]] == [video.stem, f"{video.stem}.take2"]
    assert "/" not in page["video"]["source"]


def test_audio_that_is_older_than_its_cue_is_not_taken_for_it(audition, cues, video):
    own = read_sound(video.with_suffix(".wav"))
    soundfile.write(video.with_suffix(".wav"), 0 * own.T, 48_000)
    os.utime(video.with_suffix(".wav"), (0, 0))
    audition(cues[0])
    assert np.allclose(read_sound(video.with_name("audition.media") / "take1.wav"), own, atol=1e-4)


def test_the_picture_has_only_the_audio_tracks_that_the_cue_uses(audition, cues, video):
    two = video.with_name("two.mp4")
    with av.open(video) as source, av.open(two, "w") as output:
        copies = {s.index: output.add_stream_from_template(s) for s in source.streams}
        silence = output.add_stream("aac", 48_000, layout="mono")
        for packet in (each for each in source.demux() if each.dts is not None):
            packet.stream = copies[packet.stream.index]
            output.mux(packet)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 480_000), np.float32), "fltp", "mono")
        frame.sample_rate = 48_000
        output.mux([*silence.encode(frame), *silence.encode(None)])
    cue = read_cue(cues[0])
    cues[0].write_bytes(cue_to_json(replace(cue, brief=cue.brief.with_given(audio_tracks=(2,)))))
    assert audition(cues[0], "--video", two) == 0
    assert level_db(read_sound(video.with_name("audition.media") / "picture.mp4")) < -80


def test_blind_takes_are_equally_loud_and_long(audition, video, tmp_path):
    for name, level, seconds in (("loud", 0.5, 12), ("soft", 0.05, 7)):
        tone = level * np.sin(np.arange(seconds * 48_000) * 0.1)
        write_video(tmp_path / f"{name}.mp4", edit(0.1), sound=tone)
    takes = tmp_path / "*.mp4"
    assert audition(takes, "--video", video, "--blind", "-o", tmp_path / "study") == 0
    first, second = (read_sound(path) for path in tmp_path.glob("study/*/*.wav"))
    assert first.shape == second.shape == (2, 480_000)
    meter = pyloudnorm.Meter(48_000)
    assert abs(meter.integrated_loudness(first.T) - meter.integrated_loudness(second.T)) < 0.3


def test_bad_input_is_one_line_and_leaves_nothing(audition, cues, clip, tmp_path, capsys):
    (tmp_path / "junk.wav").write_text("no sound")
    short = tmp_path / "short.cue.json"
    assert main(["revise", str(cues[0]), "--duration", "4", "--formats", "mid"]) == 0
    cues[0].with_name(cues[0].name.replace(".cue", ".take4.cue")).rename(short)
    for arguments, cause in (
        ([cues[0], "--video", clip], "revise --video"),
        ([cues[0], short, "--blind"], "short.cue.json is for a picture of 4.00 s"),
        ([cues[0], cues[0], "--blind"], "at least two"),
        ([cues[0], tmp_path / "junk.wav"], "junk.wav"),
        ([clip], "has no sound"),
        ([tmp_path / "lost.cue.json"], "No such file"),
    ):
        assert audition(*arguments, "-o", tmp_path / "out") == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    assert not (tmp_path / "out").exists()


def test_takes_of_one_name_are_told_apart_by_their_folders(audition, cues, video):
    other = shutil.copytree(video.parent, video.parent.with_name("monday"))
    audition(cues[0], other / cues[0].name)
    names = [take["name"] for take in content(video.with_name("audition.html"))["takes"]]
    assert names == [f"project/{video.stem}", f"monday/{video.stem}"]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_mirrored_video_is_copied_and_encoded_as_ffmpeg_shows_it(tmp_path, degrees):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")

    def bright_corner(path):
        options = ["-frames:v", "1", "-vf", "scale=2:2", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
        return np.argmax(
            [*subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, *options])]
        )

    frame = np.zeros((48, 64, 3), np.uint8)
    frame[:24, :32] = 255
    mirror = methodcaller("set_display_rotation", degrees, hflip=True)
    source = write_video(
        tmp_path / "a.mov", [frame] * 24, codec="qtrle", pixels="rgb24", prepare=mirror
    )
    write_proxy(video := MediaFile.at(source), copy := tmp_path / "copy.mp4", 1, no_progress)
    with av.open(source) as read, av.open(encoded := tmp_path / "encoded.mp4", "w") as output:
        _, packets = encoded_picture(video, read, output, Wrapping("mp4", encoder="libx264"))
        output.mux(list(packets))
    assert bright_corner(copy) == bright_corner(encoded) == bright_corner(source)


def test_the_copy_keeps_times_sound_and_shape_and_is_upright(tmp_path):
    def as_from_a_camera(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)

    frame = np.zeros((48, 64, 3), np.uint8)
    frame[:, :32] = (200, 30, 30)
    times, click = [1.0, 1.04, 1.5, 2.0], np.zeros(48_000)
    click[24_000:24_100] = 0.8
    source = write_video(
        tmp_path / "a.mp4", [frame] * 4, times=times, sound=click, prepare=as_from_a_camera
    )
    assert not browsers_play(MediaFile.at(source))
    write_proxy(MediaFile.at(source), copy := tmp_path / "copy.mp4", 1.04, no_progress)
    assert browsers_play(MediaFile.at(copy))
    with av.open(copy) as file:
        frames = list(file.decode(video=0))
    assert [each.time for each in frames] == pytest.approx([0, 0.04, 0.5, 1], abs=0.002)
    shown = frames[0].to_ndarray(format="rgb24")
    assert shown.shape == (128, 48, 3)
    assert shown[100, 24].tolist() == pytest.approx([200, 30, 30], abs=6)
    assert abs(read_sound(copy)[0].argmax() - 24_050) < 200


@pytest.mark.parametrize(
    ("word", "cmd", "powershell"),
    [
        (r"C:\a\b.json", r"C:\a\b.json", None),
        (r"C:\a & b's.json", '"C:\\a & b\'s.json"', None),
        (r"C:\Wow! 100%.json", r'"C:\Wow! 100%.json"', None),
        (r"C:\$(it's).json", '"C:\\$(it\'s).json"', r"'C:\$(it''s).json'"),
        (r"C:\%TEMP% a", r'"C:\\"^%"TEMP"^%" a"', r'"C:\%TEMP% a"'),
    ],
)
def test_a_path_stays_text_in_windows_shells(word, cmd, powershell):
    assert (cmd_word(word), powershell_word(word)) == (cmd, powershell or cmd)
