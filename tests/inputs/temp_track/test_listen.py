import math
import shutil
import subprocess
import tracemalloc
import wave

import av
import numpy as np
import pytest

import vbgm
from footage import edit, write_video
from vbgm.audio.kits.player import kit_player
from vbgm.cue.files import cue_from_json, cue_to_json
from vbgm.exporting.report import summary
from vbgm.inputs.temp_track import frames, listen
from vbgm.media.file import MediaFile
from vbgm.music.harmony import Key
from vbgm.music.metre import METRES, swung
from vbgm.support.errors import InputError, LimitError

RATE = 48_000
MAJOR = [(0, 4, 7), (5, 9, 12), (7, 11, 14), (0, 4, 7)]
MINOR = [(0, 3, 7), (5, 8, 12), (7, 11, 14), (0, 3, 7)]
KICKS_AND_SNARES = {
    "4/4": [(0, 36), (4, 38), (8, 36), (12, 38)],
    "3/4": [(0, 36), (4, 38), (8, 38)],
    "6/8": [(0, 36), (6, 38)],
}


def tone(pitch, seconds):
    times = np.arange(round(seconds * RATE), dtype=np.float32) / RATE
    phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * times
    envelope = np.exp(-3 * times / seconds) * np.minimum(200 * np.minimum(times, times[::-1]), 1)
    return 0.05 * envelope * sum(np.sin(k * phase) / k for k in (1, 2, 3))


def song(bpm=112, key="D", metre="4/4", swing=0, unit=2, seconds=20, cents=0, drums=True):
    """A band on four chords."""
    key, ticks, tick_seconds = Key.parse(key), METRES[metre].ticks, 15 / bpm
    sound, tonic = np.zeros((seconds + 8) * RATE), key.tonic + cents / 100

    def add(bar, tick, piece):
        start = round(swung(bar * ticks + tick, swing, unit) * tick_seconds * RATE)
        sound[start : start + len(piece)] += piece

    for bar in range(math.ceil(seconds / tick_seconds / ticks)):
        chord = (MINOR if key.minor else MAJOR)[bar % 4]
        add(bar, 0, 2 * tone(36 + tonic + chord[0] % 12, ticks * tick_seconds))
        for tick in range(0, ticks, METRES[metre].beat_ticks):
            add(bar, tick, sum(tone(60 + tonic + step, 4 * tick_seconds) for step in chord))
        hits = KICKS_AND_SNARES[metre] + [(tick, 42) for tick in range(0, ticks, unit)]
        for tick, pitch in hits * drums:
            add(bar, tick, kit_player("acoustic-kit").play(pitch, 90, math.inf, bar + tick)[0])
    return sound[: seconds * RATE]


@pytest.fixture
def hear(tmp_path):
    def hear(*channels):
        with wave.open(str(tmp_path / "temp.wav"), "wb") as file:
            file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
            file.writeframes((np.stack(channels, axis=1) * 20_000).astype("<i2").tobytes())
        return listen(MediaFile(tmp_path / "temp.wav", "temp.wav"))

    return hear


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    path = tmp_path_factory.mktemp("speech") / "speech.wav"
    words = (
        "The harbour was empty when we arrived, and nobody could tell us why. Later, a fisherman "
        "explained that the boats had left before dawn, ahead of the weather. We waited there for "
        "two days, filming whatever we could find, until the first of them came home again."
    )
    subprocess.run(["espeak-ng", "-w", path, words], check=True)
    with av.open(path) as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        return np.hstack([p.to_ndarray()[0] for f in file.decode() for p in resampler.resample(f)])


@pytest.mark.parametrize("seed", range(6))
def test_any_tempo_key_and_tuning_is_heard(hear, seed):
    random = np.random.default_rng(seed)
    bpm, key = random.uniform(80, 150), Key(int(random.integers(12)), bool(seed % 2))
    heard = hear(song(bpm, str(key), cents=random.uniform(-35, 35)))
    # A fast backbeat is as rightly counted at half its speed.
    assert heard.tempo_bpm in [pytest.approx(bpm / n, rel=0.003) for n in (1, 1 + (bpm > 140))]
    assert (str(heard.key), heard.metre, heard.swing) == (str(key), "4/4", 0)
    assert heard.duration_seconds == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize(("metre", "bpm"), [("3/4", 120), ("6/8", 105)])
def test_other_metres_are_heard_with_their_tempo_in_quarter_notes(hear, metre, bpm):
    heard = hear(song(bpm, metre=metre, seconds=30))
    assert (heard.metre, heard.swing) == (metre, 0)
    assert heard.tempo_bpm == pytest.approx(bpm, rel=0.01)


@pytest.mark.parametrize(("bpm", "swing", "unit"), [(120, 1, 2), (110, 0.6, 2), (86, 0.7, 1)])
def test_swing_is_heard_with_its_unit(hear, bpm, swing, unit):
    heard = hear(song(bpm, swing=swing, unit=unit))
    assert (heard.metre, heard.swing_ticks) == ("4/4", unit)
    assert heard.swing == pytest.approx(swing, abs=0.15)
    assert heard.tempo_bpm == pytest.approx(bpm, rel=0.01)


def test_energy_follows_a_quiet_opening_a_loud_close_and_silence(hear):
    parts = [song(seconds=8, drums=False) / 2, song(seconds=16) / 2, song(seconds=8)]
    energy = np.array(hear(np.concatenate([*parts, np.zeros(6 * RATE)])).energy)
    assert len(energy) == 38
    assert energy[:7].max() < 0.42
    assert energy[9:23] == pytest.approx(0.5, abs=0.06)
    assert energy[25:31].min() > 0.68
    assert not energy[34:].any()


def test_level_and_polarity_change_nothing(hear):
    sound = song()
    for channels in ([sound / 50], [sound, -sound], [0 * sound, sound]):
        heard = hear(*channels)
        assert (round(heard.tempo_bpm), str(heard.key)) == (112, "D major")
        assert np.median(heard.energy) == pytest.approx(0.5, abs=0.01)


def test_music_is_heard_under_a_voice(hear, speech):
    heard = hear(song() / 2 + np.resize(speech, 20 * RATE))
    assert (round(heard.tempo_bpm), str(heard.key)) == (112, "D major")


def test_a_track_that_changes_is_heard_as_what_it_is_for_longest(hear, speech):
    parts = [np.resize(speech[::-1], 14 * RATE), song(90, "Bb", seconds=30), song(seconds=70)]
    heard = hear(np.concatenate(parts))
    assert (round(heard.tempo_bpm), str(heard.key)) == (112, "D major")


def test_music_in_free_time_gives_its_key(hear):
    lengths = np.random.default_rng(0).uniform(0.8, 2.5, 12)
    chords = zip(MINOR * 3, lengths, strict=True)
    sound = np.concatenate([sum(tone(52 + step, s) for step in chord) for chord, s in chords])
    heard = hear(sound)
    assert (str(heard.key), heard.metre, heard.swing) == ("E minor", "4/4", 0)


def drums(pattern, kit="acoustic-kit", seconds=12):
    """Eighths at 120 BPM."""
    sound = np.zeros((seconds + 8) * RATE)
    for step in range(4 * seconds):
        for pitch in pattern[step % len(pattern)]:
            stroke = kit_player(kit).play(pitch, 90, math.inf, step)[0]
            sound[step * RATE // 4 :][: len(stroke)] += stroke
    return sound[: seconds * RATE]


BACKBEAT = [(36, 42), (42,), (38, 42), (42,)]


@pytest.mark.parametrize(
    "pattern", [BACKBEAT, [(36, 51), (51,)], [(36,), ()], [(41,), (45,), (48, 36), (47,)]]
)
def test_percussion_alone_has_a_tempo_and_no_key(hear, pattern):
    heard = hear(drums(pattern))
    assert (heard.tempo_bpm, heard.key) == (pytest.approx(120, abs=0.5), None)


def test_quiet_chords_under_loud_drums_have_their_key(hear):
    heard = hear(drums(BACKBEAT) + song(120, seconds=12, drums=False) / 4)
    assert str(heard.key) == "D major"


def test_drums_leave_the_key_to_the_mood_and_the_summary_says_so(hear, tmp_path, small_model):
    hear(drums(BACKBEAT))
    cue = vbgm.score(duration=4, like=tmp_path / "temp.wav", mood="happy", model=small_model)
    assert not cue.sheet.key.minor
    assert "Heard in the temp track: 120 BPM, no key," in summary(cue)
    assert cue_from_json(cue_to_json(cue), "saved").brief.like == cue.brief.like


@pytest.mark.parametrize("lengths", [(1.3, 0.9, 1.1, 1.6), (2.2, 1.7, 1.9, 2.6)])
def test_a_few_seconds_of_loosely_played_chords_give_their_key(hear, lengths):
    chords = zip(MAJOR, lengths, strict=True)
    played = [sum(tone(60 + step, s) for step in (c[0] - 12, *c)) for c, s in chords]
    assert str(hear(np.concatenate(played)).key) == "C major"


def test_a_videos_own_sound_is_heard(tmp_path):
    write_video(tmp_path / "mute.mp4", edit(12, fps=2), fps=2)
    write_video(tmp_path / "cut.mp4", edit(12, fps=2), fps=2, sound=song(seconds=12))
    heard = listen(MediaFile.at(tmp_path / "cut.mp4"))
    assert (round(heard.tempo_bpm), str(heard.key), len(heard.energy)) == (112, "D major", 12)
    with pytest.raises(InputError, match=r"mute\.mp4 has no sound"):
        listen(MediaFile.at(tmp_path / "mute.mp4"))


def test_what_is_not_music_is_refused_with_the_reason(hear, speech):
    for sound, reason in (
        (np.zeros(10 * RATE), "temp.wav is silent"),
        (np.zeros(0), "has no sound|too damaged"),
        (song(seconds=2), "under 4 s"),
        (speech, "no steady pulse"),
        (speech[: 5 * RATE], "no steady pulse"),
        (np.random.default_rng(0).normal(0, 0.1, 20 * RATE), "no steady pulse"),
        (tone(60, 6), "no steady pulse"),
        (np.sin(np.arange(20 * RATE) * 2 * np.pi * 1000 / RATE), "one steady sound"),
    ):
        with pytest.raises(InputError, match=reason):
            hear(sound)


def test_a_track_past_the_limit_is_refused(hear, monkeypatch):
    monkeypatch.setattr(frames, "MAX_DURATION_SECONDS", 10)
    with pytest.raises(LimitError, match="the limit"):
        hear(song())


def test_a_long_track_is_not_held_in_memory(hear, tmp_path):
    peaks = []
    for repeats in (2, 8):
        hear(np.tile(song(120, seconds=16), repeats))
        tracemalloc.start()
        listen(MediaFile.at(tmp_path / "temp.wav"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # Its samples alone would be 64 kB a second.
    assert (peaks[1] - peaks[0]) / (6 * 16) < 25_000
