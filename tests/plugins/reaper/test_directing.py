"""Scenes, the user's own music and further options, and all that a MIDI file holds."""

import wave

import numpy as np
import pytest

import vbgm
from vbgm.cue.options import OPTIONS

from .checks import cue_of, job_of, message_from, messages_in_file
from .project import PULSES_PER_BEAT, Marker, Note, Source, Tempo

MELODY = [62, 66, 69, 67, 66, 64, 66, 64, 61, 62]


def add_tune(project, at, seconds, first_beat=0):
    item = project.add_item(Source("MIDI", seconds=12), seconds, at=at, loop=False)
    for beat, pitch in enumerate(MELODY, first_beat):
        item.take.notes.append(
            Note(beat * PULSES_PER_BEAT, (beat + 1) * PULSES_PER_BEAT, 0, pitch, 90)
        )
    return item


def write_two_songs(path):
    """Twelve seconds of plucked chords at 90 BPM, then as many at 120."""
    rate, beats = 22_050, []
    for bpm in (90, 120):
        time = np.arange(round(rate * 60 / bpm)) / rate
        for beat in range(bpm // 5):
            chord = [(48, 60, 64, 67), (53, 60, 65, 69), (55, 59, 62, 67)][beat // 4 % 4 % 3]
            tones = sum(np.sin(2 * np.pi * 440 * 2 ** ((p - 69) / 12) * time) for p in chord)
            beats.append(tones * np.exp(-6 * time) * (6000 if beat % 2 else 7500))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(np.concatenate(beats).astype("<i2").tobytes())
    return Source("WAVE", str(path), 24)


def test_regions_named_scene_are_scenes(reaper, action, video):
    reaper.project.add_item(video, 6, at=10)
    reaper.project.content.markers += [
        Marker(1, "scene: epic", region=True, end_seconds=10),
        Marker(8, " Scene : sad, piano", region=True, end_seconds=12),
        Marker(11, "scenery", region=True, end_seconds=13),
        Marker(13.5, "scene: silent", region=True, end_seconds=30),
    ]
    reaper.run(action)
    cue = cue_of(reaper)
    assert [(s.start_seconds, s.end_seconds, s.mood, s.silent) for s in cue.brief.scenes] == [
        (0, 2, "sad", False),
        (3.5, 6, None, True),
    ]
    assert cue.brief.hits == ()
    content = reaper.project.content
    takes = [item.take for item in content.items]
    assert 10 < max(content.seconds_in(t, note.start) for t in takes for note in t.notes) < 13.5


def test_a_scene_with_an_unknown_word_is_named(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.project.content.markers.append(Marker(1, "scene: sadd", region=True, end_seconds=3))
    assert "sadd" in message_from(reaper, action)


def test_a_selected_midi_item_is_the_tune_in_the_projects_metre(reaper, action, video):
    project = reaper.project
    project.content.tempos += [Tempo(0, 100, 4, 4), Tempo(4.8, 75, 3, 4)]
    project.add_item(video, 6)
    # It starts a beat before the second bar of 3/4, and its last note is trimmed off.
    tune = add_tune(project, 6.4, 8, first_beat=1).take
    tune.values["D_PITCH"] = 2
    tune.notes.append(Note(PULSES_PER_BEAT, 2 * PULSES_PER_BEAT, 0, 90, 90, muted=True))
    reaper.run(action)
    taken = cue_of(reaper).brief.tune
    assert (taken.metre, taken.pickup) == ("3/4", False)
    assert [(n.onset_pulses, n.pitch) for n in taken.notes] == [
        (960 * beat, pitch + 2) for beat, pitch in enumerate(MELODY[:-1])
    ]


def test_a_tune_with_its_own_tempo_keeps_its_own_beats(reaper, action, video):
    reaper.project.add_item(video, 6)
    add_tune(reaper.project, 1.234, 9).take.own_bpm = 80
    notes = job_of(reaper, action)["tune_item"]["notes"]
    assert [note[0] for note in notes] == pytest.approx(range(len(MELODY)))


@pytest.mark.parametrize(
    ("placing", "values", "bpm", "key"),
    [
        ({"seconds": 11}, {}, 90, "C"),
        ({"seconds": 10, "offset": 12, "rate": 1.1}, {"D_PITCH": 2}, 132, "D"),
        ({"seconds": 10, "rate": 2 ** (2 / 12)}, {"B_PPITCH": 0}, 101, "D"),
    ],
)
def test_a_selected_audio_item_is_the_temp_track_as_it_plays(
    reaper, action, video, tmp_path, placing, values, bpm, key
):
    reaper.project.add_item(video, 2)
    reaper.project.add_item(write_two_songs(tmp_path / "temp.wav"), **placing).take.values |= values
    reaper.run(action)
    heard = cue_of(reaper).brief.like
    assert (heard.tempo_bpm, str(heard.key)) == (pytest.approx(bpm, rel=0.02), f"{key} major")


@pytest.mark.parametrize("sound", ["split off", "grouped", "aligned"])
def test_the_videos_own_sound_is_no_second_video_and_no_temp_track(
    reaper, action, video, clip, sound
):
    picture = reaper.project.add_item(video, 6)
    if sound == "split off":
        reaper.project.add_item(Source("VIDEO", video.path, 6, picture_off=True), 5)
    else:
        item = reaper.project.add_item(Source("WAVE", str(clip), 9), 6 if sound == "aligned" else 9)
        item.values["I_GROUPID"] = picture.values["I_GROUPID"] = 3 * (sound == "grouped")
    assert "like_item" not in job_of(reaper, action)
    assert reaper.dialog["Temp track from audio item"] == "no"


def test_an_m4a_file_is_a_temp_track_beside_the_videos_own_sound(reaper, action, video, tmp_path):
    song, dialogue = tmp_path / "Song.M4A", tmp_path / "dialogue.wav"
    song.touch()
    dialogue.touch()
    reaper.project.add_item(video, 6)
    reaper.project.add_item(Source("WAVE", str(dialogue), 6), 6)
    reaper.project.add_item(Source("VIDEO", str(song), 90), 90)
    assert job_of(reaper, action)["like_item"]["path"] == str(song)


@pytest.mark.parametrize(
    ("sources", "advice"),
    [
        ([Source("MIDI", seconds=4)], "has no notes"),
        ([Source("MIDI", seconds=4)] * 2, "2 MIDI items are selected"),
        ([Source("WAVE", "/gone/temp.wav", 9)], "cannot read /gone/temp.wav"),
    ],
)
def test_material_that_cannot_be_used(reaper, action, video, sources, advice):
    reaper.project.add_item(video, 6)
    for source in sources:
        reaper.project.add_item(source, 2)
    is_midi = sources[0].kind == "MIDI"
    reaper.typed = {"Tune from MIDI item" if is_midi else "Temp track from audio item": "yes"}
    assert advice in message_from(reaper, action)


def test_the_first_dialog_is_short_and_the_second_has_the_rest_of_the_table(reaper, action, video):
    reaper.project.add_item(video, 6)
    assert job_of(reaper, action)["options"] == []
    assert (len(reaper.titles), len(reaper.dialog)) == (1, 9)
    reaper.end_script()
    reaper.typed = {"More options": "yes"}
    job_of(reaper, action)
    musical = [o.title for o in OPTIONS if o.group == "music" and o.name != "control"]
    assert {*musical, "Sync control", "Chords", "Sounds", "Under speech"} <= set(reaper.dialog)


def test_a_prompt_with_commas_in_it_directs_the_take(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.typed = {"Prompt": "8-bit, tense, no drums"}
    reaper.run(action)
    sheet = cue_of(reaper).sheet
    assert (sheet.mood, "p1" in sheet.instruments, "no" in sheet.instruments) == ("tense", 1, 0)


def test_a_cue_file_that_is_pasted_in_quotes_gives_its_theme(reaper, action, video, tmp_path):
    pilot = vbgm.score(duration=10, genre="funk", seed=1, output=tmp_path / "a, b", formats="mid")
    reaper.project.add_item(video, 6)
    reaper.typed = {"More options": "yes", "Theme": f'"{tmp_path / "a, b" / "music.cue.json"}"'}
    reaper.run(action)
    assert (cue_of(reaper).sheet.genre, cue_of(reaper).sheet.key) == ("funk", pilot.sheet.key)


def test_further_options_count_only_while_their_dialog_is_shown(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.kept["vbgm", "tempo_bpm"] = "96"
    assert job_of(reaper, action)["options"] == {"tempo": "96"}
    assert reaper.dialog["Tempo"] == "96"
    reaper.end_script()
    reaper.typed = {"More options": "no"}
    assert job_of(reaper, action)["options"] == []


def test_cancelling_the_second_dialog_does_nothing(reaper, action, video):
    reaper.project.add_item(video, 6)
    reaper.typed = {"Key": None}
    reaper.run(action)
    assert (len(reaper.titles), reaper.alerts, reaper.processes) == (2, [], [])


@pytest.mark.parametrize("metre", [(3, 4), (6, 8)])
def test_the_metre_programs_pedal_and_swells_arrive(reaper, action, video, metre):
    content = reaper.project.content
    reaper.project.add_item(video, 12, at=1.7)
    content.markers.append(Marker(8, "scene: electronic", region=True, end_seconds=14))
    reaper.typed = {"Genre": "cinematic", "Mood": "calm", "Instruments": "piano; strings"}
    reaper.typed |= {"Metre": "{}/{}".format(*metre), "Seed": "3", "Write tempo map": "yes"}
    reaper.typed |= {"Gain": "-3 dB", "Tempo": "90-110"}
    reaper.run(action)

    tempo_map = cue_of(reaper).sheet.tempo_map
    assert metre in [bar.metre for bar in tempo_map.bars]
    for seconds, bar in zip(tempo_map.bar_seconds, tempo_map.bars, strict=False):
        assert content.tempo_at(1.7 + seconds + 1e-6) == (*bar.metre, bar.bpm)
        assert content.bar_at(1.7 + seconds + 1e-6)[1] == pytest.approx(0, abs=1e-4)
    (midi,) = reaper.project.folder.rglob("*.mid")
    written = messages_in_file(midi, "program_change", "control_change")
    assert len(written) == len(content.tracks[2:-1])
    for track, in_file in zip(content.tracks[2:-1], written.values(), strict=True):
        take = track.items[0].take
        assert [(content.seconds_in(take, e.pulses) - 1.7, *e[1:]) for e in take.events] == [
            (pytest.approx(min(at, 11.99), abs=0.001), bytes(message.bytes()), 0)
            for at, message in in_file
        ]
    messages = [message for each in written.values() for _, message in each]
    assert {11, 64} <= {each.control for each in messages if each.is_cc()}
    assert sum(each.type == "program_change" for each in messages) > 2
