"""The scored video is the user's video, plus music, as ffprobe and a decoder see it."""

import json
import re
import shutil
import subprocess
import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from listening import RATE
from vbgm import InputError
from vbgm.exporting.video import write_video
from vbgm.exporting.video.soundtrack import Soundtrack
from vbgm.media.file import MediaFile
from vbgm.media.frames import first_frame_seconds, picture_seconds
from vbgm.support.progress import no_progress

pytestmark = pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg and ffprobe")

MUSIC_HZ = 1000
PICTURE = "-f lavfi -i testsrc2=s=96x64:r=25:d=1"
H264 = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p"
CHAPTERS = (
    ";FFMETADATA1\ntitle=Café\ncreation_time=2024-05-01T10:00:00.000000Z\n"
    "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n"
    "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Two\n"
)


def tones(*hertz, seconds=1, layout=""):
    """An input with a tone on each channel."""
    channels = "|".join(f"0.1*sin({each}*2*PI*t)" for each in hertz)
    return f"-f lavfi -i aevalsrc={channels}:s=48000:d={seconds}" + f":c={layout}" * bool(layout)


def everything(inputs):
    return " ".join(f"-map {index}" for index in range(inputs))


LABELLED = (
    f"{PICTURE} {tones(300, 300)} -i words.srt -i chapters.txt {everything(3)} -map_metadata 3"
)
LABELLED += " -metadata:s:a language=fra -metadata:s:a title=Mix -metadata:s:s language=deu"
RECIPES = {
    "labelled.mp4": f"{LABELLED} {H264} -c:s mov_text -timecode 01:00:00:00",
    "labelled.mkv": f"{LABELLED} {H264} -c:s ass -attach words.srt -metadata:s:t mimetype=font/ttf",
    "labelled.webm": f"{LABELLED} -c:v libvpx-vp9 -deadline realtime",
    "keys.mov": f"{PICTURE} {H264} -metadata reel=A001 -metadata title=T"
    " -movflags use_metadata_tags",
    "camera.mxf": f"{PICTURE} {tones(300)} {tones(500)} {everything(3)} -timecode 10:00:00:00",
    "dnxhr.mxf": f"{PICTURE} -s 256x128 -c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p",
    "anamorphic.mov": f"{PICTURE} -aspect 16:9 -c:v prores_ks -profile:v 0",
    "anamorphic ffv1.mkv": f"{PICTURE} -aspect 16:9 -c:v ffv1",
    "4444.mov": f"{PICTURE} {tones(300)} -c:v prores_ks -profile:v 4 -pix_fmt yuva444p10le"
    " -c:a pcm_s24le",
    "timecode.mov": f"{LABELLED} -c:v prores -c:s mov_text -timecode 01:00:00:00",
    "drop frame.mov": f"{PICTURE} -r 30000/1001 -c:v qtrle -timecode 01:00:00;02",
    "jpeg2000.mxf": f"{PICTURE} -c:v jpeg2000 -pix_fmt yuv422p10le -timecode 02:00:00:00"
    " -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv",
    "v210.mov": f"{PICTURE} -c:v v210",
    "utvideo.avi": f"{PICTURE} {tones(300)} -c:v utvideo -c:a pcm_s16le",
    "huffyuv.avi": f"{PICTURE} -c:v huffyuv",
    "raw.avi": f"{PICTURE} -c:v rawvideo -pix_fmt bgr24",
    "windows.wmv": f"{PICTURE} {tones(300, 300)}",
    "flash.flv": f"{PICTURE}",
    "hdr10.mkv": f"{PICTURE} -c:v libx264 -pix_fmt yuv420p10le -x264-params mastering-display="
    "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1):cll=1000,400"
    " -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc",
    "surround.mkv": f"{PICTURE} {tones(200, 300, 400, 60, 600, 700, layout='5.1(side)')} -c:a ac3",
    "7.1.mov": f"{PICTURE} {tones(*range(100, 900, 100), layout='7.1')} {H264} -c:a pcm_s16le",
    "odd.gif": f"{PICTURE} -s 95x63",
    "anamorphic vp8.webm": f"{PICTURE} -aspect 16:9 -c:v libvpx -deadline realtime",
}
PICTURE_FIELDS = ("codec_name", "profile", "width", "height", "pix_fmt", "bits_per_raw_sample")
COLOUR_FIELDS = ("color_range", "color_space", "color_transfer", "color_primaries", "field_order")
# What a muxer says about itself or its own layout.
OWN_TAGS = {"major_brand", "minor_version", "compatible_brands", "encoder", "duration", "vendor_id"}
OWN_TAGS |= {"handler_name", "file_package_umid"}
# No container that players open can hold these, or can hold them in their shape.
ENCODED = ("odd.gif", "anamorphic vp8.webm", "anamorphic ffv1.mkv", "flash.flv")
ENCODED += ("utvideo.avi", "huffyuv.avi", "raw.avi")


def make(folder, name, recipe):
    (folder / "words.srt").write_text("1\n00:00:00,200 --> 00:00:00,800\nHallo\n")
    (folder / "chapters.txt").write_text(CHAPTERS, "utf-8")
    subprocess.run(["ffmpeg", "-v", "error", *recipe.split(), name], cwd=folder, check=True)
    return folder / name


def score(video, folder, audio_tracks=(), **options):
    """Put a tone under the video, which is all that muxing needs of a cue."""
    file = MediaFile(video, video.name, audio_tracks)
    seconds = picture_seconds(file)
    tone = 3276 * np.sin(2 * np.pi * MUSIC_HZ * np.arange(round(seconds * RATE)) / RATE)
    with wave.open(str(folder / "music.wav"), "w") as music:
        music.setparams((2, 2, RATE, 0, "NONE", ""))
        music.writeframes(np.repeat(tone, 2).astype(np.int16).tobytes())
    sound = Soundtrack(file, folder / "music.wav", first_frame_seconds(file), seconds)
    return write_video(sound, folder / "out", no_progress, **options)


def view(path):
    """All that ffprobe says of a file that should be the same in its scored copy."""
    command = ["ffprobe", "-v", "quiet", "-of", "json", "-show_streams", "-show_format"]
    seen = json.loads(subprocess.check_output([*command, "-show_chapters", path]))
    facts = {}

    def add_tags(prefix, holder):
        for key, value in holder.get("tags", {}).items():
            key = {"name": "title"}.get(key.lower(), key.lower())
            if key not in OWN_TAGS and value not in ("und", "1970-01-01T00:00:00.000000Z"):
                if key.startswith("location"):
                    # FFmpeg writes the same degrees with another number of digits.
                    value = [float(each) for each in re.findall(r"[+-][\d.]+", value)]
                facts["timecode" if key == "timecode" else f"{prefix} {key}"] = value

    add_tags("file", seen["format"])
    facts["chapters"] = [
        (round(float(each["start_time"]), 1), each["tags"]["title"]) for each in seen["chapters"]
    ]
    for kind in ("video", "audio", "subtitle", "attachment"):
        streams = [each for each in seen["streams"] if each["codec_type"] == kind]
        for number, stream in enumerate(streams, 1):
            name = f"{kind} {number}"
            add_tags(name, stream)
            # Only the file has a time of making in all containers.
            facts.pop(f"{name} creation_time", None)
            if kind == "audio":
                facts[f"{name} channels"] = max(stream["channels"], 2)
                continue
            for field in (*PICTURE_FIELDS, *COLOUR_FIELDS):
                # Players take a picture that does not say for progressive, in the TV range.
                if stream.get(field) not in (None, "unknown", "progressive", "tv"):
                    facts[f"{name} {field}"] = stream[field]
            if "mov" in seen["format"]["format_name"]:
                facts[f"{name} tag"] = stream["codec_tag_string"]
            if kind == "video":
                shape = Fraction(stream.get("sample_aspect_ratio", "1:1").replace(":", "/")) or 1
                facts[f"{name} shape"] = pytest.approx(float(shape), rel=0.01)
                facts[f"{name} cover"] = stream["disposition"]["attached_pic"]
            for record in stream.get("side_data_list", ()):
                facts[f"{name} {record['side_data_type']}"] = record
    facts["data"] = sum(each["codec_tag_string"] in ("mebx", "gpmd") for each in seen["streams"])
    return facts


def unmeant_changes(video, scored, notes):
    before, after = view(video), view(scored)
    said = " ".join(notes)
    meant = ["CPB properties"]
    if "cannot be copied" in said:
        meant += [*PICTURE_FIELDS, *COLOUR_FIELDS]
    if "mixed into one" in said:
        meant += ["audio 2"]
    if "data track" in said:
        meant += ["data"]
    return {
        key: (value, after.get(key))
        for key, value in before.items()
        if getattr(after.get(key), "expected", after.get(key)) != value
        and not any(word in key for word in meant)
    }


def heard(path, track=0, start=0.2):
    """The tones on each channel of a track, each with its level beside a tenth of full scale."""
    with av.open(path) as file:
        stream, resampler = file.streams.audio[track], av.AudioResampler("flt")
        pieces = [p.to_ndarray() for f in file.decode(stream) for p in resampler.resample(f)]
        sound = np.hstack(pieces).reshape(-1, stream.channels)[round(start * RATE) :][: RATE // 2]
    levels = np.abs(np.fft.rfft(sound.T)) / (0.1 * RATE / 4)
    return [{2 * int(at): round(row[at], 1) for at in np.flatnonzero(row > 0.1)} for row in levels]


@pytest.mark.parametrize("name", RECIPES)
def test_ffprobe_sees_no_change_that_was_not_meant(name, tmp_path):
    video = make(tmp_path, name, RECIPES[name])
    scored, notes = score(video, tmp_path)
    assert unmeant_changes(video, scored, notes) == {}
    assert picture_seconds(MediaFile.at(scored)) == pytest.approx(1, abs=0.05)
    encoded = name in ENCODED
    assert any("cannot be copied" in note for note in notes) == encoded
    with av.open(video) as old, av.open(scored) as new:
        first, second = (next(f.decode(video=0)).to_ndarray(format="rgb24") for f in (old, new))
    error = first.astype(float) - second[: len(first), : first.shape[1]]
    # H.264 keeps colour at half the size, so a dither's single pixels are not compared.
    assert np.abs(cv2.blur(error, (4, 4)) if encoded else error).mean() <= 4 * encoded


def test_ffprobe_sees_no_change_that_was_not_meant_in_real_files(test_data, tmp_path):
    changes = {}
    for video in sorted((test_data / "video").glob("*/*")):
        if video.name not in ("audio_only.mp4", "coverart.mp3"):
            scored, notes = score(video, tmp_path)
            changes[video.name] = unmeant_changes(video, scored, notes)
            assert ("cannot be copied" in " ".join(notes)) == (video.suffix == ".gif"), video.name
    assert {name: changed for name, changed in changes.items() if changed} == {}


@pytest.mark.parametrize("name", ["labelled.mp4", "labelled.mkv", "labelled.webm"])
def test_subtitles_keep_their_words_and_times(name, tmp_path):
    def words(path):
        return subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-f", "srt", "-"])

    video = make(tmp_path, name, RECIPES[name])
    with av.open(video) as file:
        late_ms = round(1000 * next(file.decode(video=0)).time)
    _, start, _, _, text = words(score(video, tmp_path)[0]).split()
    assert (int(start[-3:]), text) == (pytest.approx(200, abs=25 + late_ms), b"Hallo")


def test_a_tag_that_the_container_cannot_hold_is_named(tmp_path):
    video = make(tmp_path, "v.mkv", f"{PICTURE} {H264} -metadata:s:v lens=50mm")
    assert score(video, tmp_path)[1] == ["Not in the scored video: the tag lens"]


def tracks(folder, *inputs, options="", name="v.mkv"):
    recipe = (
        f"{PICTURE} {' '.join(inputs)} {everything(len(inputs) + 1)} {H264} -c:a flac {options}"
    )
    return make(folder, name, recipe)


def test_tracks_that_play_together_are_all_in_the_mix_unless_some_are_chosen(tmp_path):
    video = tracks(tmp_path, tones(200, 300), tones(500), tones(600, 700))
    scored, notes = score(video, tmp_path)
    assert heard(scored) == [{200: 1, 500: 1, 600: 1, 1000: 1}, {300: 1, 500: 1, 700: 1, 1000: 1}]
    assert notes == ["Audio tracks 1, 2, 3 are mixed into one; --audio-track chooses"]
    scored, notes = score(video, tmp_path, (2,))
    assert heard(scored) == [{500: 1, 1000: 1}] * 2
    assert notes[0] == "Audio track 1 is not in the scored video: it was not chosen"
    assert heard(score(video, tmp_path, replace_audio=True)[0]) == [{1000: 1}] * 2
    with pytest.raises(InputError, match=r"no audio track 4: v\.mkv has tracks 1 to 3"):
        score(video, tmp_path, (1, 4))


@pytest.mark.parametrize(
    "marks",
    ["-metadata:s:a:0 language=eng -metadata:s:a:1 language=spa", "-disposition:a:1 comment"],
)
def test_another_language_or_a_commentary_stays_a_track_and_has_the_music(marks, tmp_path):
    video = tracks(tmp_path, tones(200), tones(500), options=marks)
    scored, notes = score(video, tmp_path)
    assert (heard(scored)[0], heard(scored, 1)[0]) == ({200: 1, 1000: 1}, {500: 1, 1000: 1})
    assert unmeant_changes(video, scored, notes) == {}


def test_what_the_first_track_already_has_is_not_added_again(tmp_path):
    mix = "-f lavfi -i aevalsrc=0.1*sin(400*PI*t)+0.1*sin(1000*PI*t):s=48000:d=1:c=stereo"
    scored, _ = score(tracks(tmp_path, mix, tones(200, 200), mix), tmp_path)
    whole = {200: 1, 500: 1, 1000: 1}
    assert [heard(scored, track)[0] for track in range(3)] == [whole, {200: 1}, whole]


def test_two_mono_tracks_that_are_a_stereo_pair_stay_left_and_right(tmp_path):
    left = "-f lavfi -i aevalsrc=0.1*sin(400*PI*t)+0.1*sin(1000*PI*t):s=48000:d=1"
    scored, _ = score(tracks(tmp_path, left, tones(200)), tmp_path)
    assert heard(scored) == [{200: 1, 500: 1, 1000: 1}, {200: 1, 1000: 1}]


def test_surround_keeps_each_channel_and_has_the_music_in_front(tmp_path):
    scored, _ = score(make(tmp_path, "v.mkv", RECIPES["surround.mkv"]), tmp_path)
    front = [{200: 1, 1000: 1}, {300: 1, 1000: 1}]
    assert heard(scored) == [*front, {400: 1}, {60: 1}, {600: 1}, {700: 1}]


def test_an_unusual_layout_keeps_its_channels_in_the_next_usual_one_and_is_named(tmp_path):
    sound = tones(200, 300, 60, layout="2.1")
    scored, notes = score(make(tmp_path, "v.mov", f"{PICTURE} {sound} -c:a pcm_s16le"), tmp_path)
    assert heard(scored) == [{200: 1, 1000: 1}, {300: 1, 1000: 1}, {}, {60: 1}, {}, {}]
    assert notes == ["Audio track 1 has 3 channels, now in 5.1"]


def test_sound_that_outlasts_the_picture_is_kept(tmp_path):
    scored, _ = score(tracks(tmp_path, tones(200, seconds=2.7)), tmp_path)
    assert heard(scored, start=2.15) == [{200: 1}] * 2


def test_a_loud_video_and_the_music_do_not_clip(tmp_path):
    loud = "-f lavfi -i aevalsrc=0.99*sin(400*PI*t):s=48000:d=1"
    video = make(tmp_path, "v.mov", f"{PICTURE} {loud} -c:v prores -c:a pcm_s16le")
    with av.open(score(video, tmp_path)[0]) as file:
        peak = max(np.abs(frame.to_ndarray()).max() for frame in file.decode(audio=0)) / 2**31
    assert 0.9 < peak < 0.975
