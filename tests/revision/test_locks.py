"""Locked bars and edits are kept note for note, or the change is refused."""

from dataclasses import replace

import pytest
from mido import MidiFile

import vbgm
from listening import level_db, onset_seconds, read_sound
from revision.chains import notes_by_bar, notes_locked
from vbgm import InputError, pipeline
from vbgm.cue.segments import Segment, retime
from vbgm.music.notes import Note
from vbgm.revision.edits.cue import with_notes


@pytest.fixture(scope="module")
def score(small_model):
    return lambda **options: vbgm.score(**{"genre": "pop", "seed": 1, **options}, model=small_model)


def closings(cue):
    """The numbers of the bars that are closing chords."""
    first = cue.sheet.tempo_map.lead_in_bars + 1
    return [number for number, plan in enumerate(cue.sheet.bars, first) if plan.final]


def held(cue):
    """The locked notes, bar by bar. None of them is ahead of the first frame."""
    bars = list(notes_locked(cue).values())
    assert any(notes for bar in bars for notes in bar.values())
    return [{n: sorted((max(at, 0), *rest) for at, *rest in b[n]) for n in b} for b in bars]


def recut(cue, *spans):
    picture = retime(cue.rhythm, [Segment(start, end - start) for start, end in spans])
    return pipeline.revise(cue, cue.brief, analysis=picture)


@pytest.mark.parametrize("before_closing", [0, 1, 2])
def test_a_locked_bar_plays_in_a_short_version_of_the_picture(example, small_model, before_closing):
    options = {"hit": 10.5, "start": 1, "scene": "14-17=silent", "model": small_model}
    cue = vbgm.score(example, genre="pop", seed=1, **options)
    locked = vbgm.revise(cue, lock=str(closings(cue)[0] - before_closing))
    assert held(recut(locked, (0, 12))[0]) == held(locked)


def test_a_locked_bar_whose_shot_is_gone_plays_where_it_was_cut_out(cue):
    locked = vbgm.revise(cue, lock="6")
    (lock,) = locked.brief.locks
    new, lines = recut(locked, (0, lock.start_seconds - 0.5), (lock.end_seconds + 0.5, 25))
    assert held(new) == held(locked)
    assert "Kept, though the shots are gone: locked bar 6" in lines
    assert new.brief.locks[0].start_seconds == pytest.approx(lock.start_seconds, abs=2.5)


@pytest.mark.parametrize("bar", range(1, 16))
def test_any_locked_bar_goes_round_a_silence_in_a_shorter_version(score, bar):
    cue = score(duration=30, scene="6-10=silent", tempo=120)
    locked = vbgm.revise(cue, lock=f"{bar},12")
    new = vbgm.revise(locked, duration=15)
    assert sorted(map(str, held(new))) == sorted(map(str, held(locked)))
    assert not [at for at in onset_seconds(new) if 6 < at < 9.95]


@pytest.mark.parametrize("scene", ["15-19=silent", None])
@pytest.mark.parametrize("from_the_end", [0, 1, 3])
def test_a_loop_has_its_exact_length_whatever_is_locked(score, scene, from_the_end):
    cue = score(duration=30, seed=48, instruments="piano,bass", scene=scene)
    locked = vbgm.revise(cue, lock=str(closings(cue)[-1] - from_the_end))
    loop = vbgm.revise(locked, loop=True, seed=1)
    assert loop.sheet.tempo_map.bar_seconds[-1] == pytest.approx(30, abs=0.001)
    assert loop.sheet.closing_seconds is None
    assert held(loop) == held(locked)
    if not scene:
        bars = loop.sheet.tempo_map.bars
        assert {(bar.ticks, round(bar.bpm)) for bar in bars} == {(16, round(bars[0].bpm))}


def test_a_loop_around_a_lock_is_at_the_tempo_that_was_last_given(score):
    slow = vbgm.revise(vbgm.revise(score(duration=14, tempo=120), lock="1"), tempo=70)
    loop = vbgm.revise(slow, loop=True)
    assert slow.sheet.tempo_map.base_bpm == pytest.approx(70)
    assert [round(bar.bpm) for bar in loop.sheet.tempo_map.bars] == [69] * 4


@pytest.mark.parametrize("change", [{"duration": 13}, {"duration": 31}, {"tempo": 80}, {"end": 15}])
def test_a_locked_ending_still_ends_the_music_and_rings_as_long(score, change):
    cue = score(duration=20)
    locked = vbgm.revise(cue, lock=f"{closings(cue)[0] - 1}-{closings(cue)[0]}")
    new = vbgm.revise(locked, **change)
    assert held(new) == held(locked)
    assert max(notes_locked(new)) == len(new.sheet.bars) - 1
    assert new.sheet.end_seconds - new.sheet.closing_seconds < 6.5


def test_a_cue_that_is_all_locked_keeps_its_tempo_where_a_slower_mood_would_not_fit(score):
    cue = score(duration=16, mood="energetic")
    locked = vbgm.revise(cue, lock=f"1-{len(cue.sheet.bars)}")
    assert notes_by_bar(vbgm.revise(locked, mood="calm")) == notes_by_bar(cue)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scene": "7-13=silent"}, "locked bars 5-6 cannot be silent"),
        ({"metre": "3/4"}, "locked bars 5-6 cannot change to 3/4"),
        ({"duration": 6}, "locked bars 5-6 would have to change key"),
        ({"end": 9}, "no room for locked bars 5-6"),
    ],
)
def test_a_change_that_a_lock_rules_out_is_refused_with_the_reason(score, change, message):
    cue = score(duration=20, tempo=120, key="C", scene="8-20=key:E")
    with pytest.raises(InputError, match=message):
        vbgm.revise(vbgm.revise(cue, lock="5-6"), **change)


def test_a_finished_cue_that_lacks_a_locked_note_is_refused(score, monkeypatch):
    locked, compose = vbgm.revise(score(duration=8), lock="1-4"), pipeline.compose

    def careless(*arguments, **options):
        tracks = compose(*arguments, **options).tracks
        return replace(locked.score, tracks=tuple(replace(t, notes=t.notes[1:]) for t in tracks))

    monkeypatch.setattr(pipeline, "compose", careless)
    with pytest.raises(InputError, match="cannot be kept note for note"):
        vbgm.revise(locked, gain=-3)


def test_a_closing_chord_that_is_struck_ahead_of_its_bar_is_kept_whole(score):
    cue = score(duration=18, tempo=120, hit=["5.3=stop", "15.4=end"])
    assert cue.sheet.closing_seconds < cue.sheet.tempo_map.played_seconds[-2] - 0.07
    locked = vbgm.revise(cue, lock=str(closings(cue)[0]))
    assert locked.score == cue.score
    assert held(vbgm.revise(locked, seed=5)) == held(locked)


def test_notes_edited_in_a_midi_file_outlast_a_cut_down_a_loop_and_a_new_take(score, tmp_path):
    cue = score(duration=20, instruments="piano,bass")
    path = vbgm.export(cue, formats="mid", output=tmp_path)[".mid"]
    file = MidiFile(path)
    bass = next(track for track in file.tracks if track.name.lower() == "bass")
    first = [at for at, each in enumerate(bass) if each.type == "note_on" and each.velocity][-4]
    bass[first].velocity = 3
    file.save(path)
    new = edited = vbgm.revise(cue, notes=path)
    for change in ({"duration": 9}, {"loop": True}, {"seed": 7}):
        new = vbgm.revise(new, **change)
        assert held(new) == held(edited)
        assert 3 in [note.velocity for note in new.score.tracks[0].notes]


def test_an_edit_that_a_silence_would_swallow_is_refused_even_in_a_closing_bar(score):
    cue = score(duration=16, tempo=120, scene="5.2-10=silent", instruments="piano")
    assert cue.sheet.bars[2].final
    added = Note(round(cue.sheet.tempo_map.pulses_at(5.5)), 200, 72, 100)
    with pytest.raises(InputError, match="piano notes in bar 3, in a silent scene"):
        with_notes(cue, {"piano": [*cue.score.tracks[0].notes, added]}, "the file")


@pytest.mark.parametrize("hit", ["7.1=end", "7.9=end", "8.4=end", "8.8=end", "4.12=section"])
def test_a_lock_changes_no_note_and_no_fit_where_a_hit_is_off_the_bars(score, hit):
    cue = vbgm.revise(score(duration="6bars", metre="3/4", tempo=116), hit=hit)
    locked = vbgm.revise(cue, lock="2")
    assert (locked.score, locked.sheet.hits) == (cue.score, cue.sheet.hits)
    assert not cue.sheet.hits[0].problem


def test_a_stop_gives_way_to_a_locked_bar(score):
    locked = vbgm.revise(score(duration=16, tempo=120), lock="4")
    before, inside = (vbgm.revise(locked, hit=f"{at}=stop") for at in (5, 6.5))
    assert [(rest.start_seconds, rest.end_seconds) for rest in before.sheet.rests] == [(5, 6)]
    assert (inside.sheet.rests, inside.sheet.hits[0].problem) == ((), "its bar is locked")
    assert held(before) == held(inside) == held(locked)


def test_a_note_that_the_user_plays_into_a_stop_is_heard(score, tmp_path):
    cue = score(duration=8, tempo=120, hit="2=stop", instruments="piano,bass")
    added = Note(round(cue.sheet.tempo_map.pulses_at(3.25)), 900, 72, 100)
    edited, _ = with_notes(cue, {"piano": [*cue.score.tracks[-1].notes, added]}, "the file")
    new = vbgm.revise(edited, gain=0)
    sound = read_sound(vbgm.export(new, formats="wav", output=tmp_path)[".wav"])
    assert level_db(sound, 2.8, 3.15) < -70 < -40 < level_db(sound, 3.3, 3.6)
    assert "play on through it" in new.sheet.hits[0].problem
