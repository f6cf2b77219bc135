import pytest

import vbgm
from listening import level_db, moved_notes, onset_seconds, read_sound
from vbgm.cue.checks import check_cue
from vbgm.exporting.report import summary

ENDINGS = ("ring", "button", "tag", "slowing", "fade")


@pytest.fixture(scope="module")
def ended():
    return {kind: vbgm.score(duration=30, genre="pop", ending=kind, seed=1) for kind in ENDINGS}


def closing_seconds(cue):
    """How long the last chord is held."""
    notes = [note for track in cue.score.tracks if not track.percussive for note in track.notes]
    end = cue.sheet.tempo_map.seconds_at(max(note.end_pulses for note in notes))
    return end - cue.sheet.tempo_map.played_seconds[-2]


def test_a_button_is_short_and_a_ring_is_held(ended):
    assert closing_seconds(ended["button"]) < 0.5
    assert closing_seconds(ended["ring"]) > 1.2


def test_a_tag_plays_the_cadence_twice(ended):
    first, between, again, last = (bar.harmony for bar in ended["tag"].sheet.bars[-4:])
    assert first == again
    assert between[0].triad != last[0].triad


def test_a_slowing_slows_bar_by_bar(ended):
    steady, slower, slowest = (bar.bpm for bar in ended["slowing"].sheet.tempo_map.played[-4:-1])
    assert steady > 1.03 * slower > 1.1 * slowest


@pytest.mark.parametrize("kind", [{"genre": "pop"}, {"model": "nes"}])
def test_a_fade_is_heard(kind, tmp_path):
    cue = vbgm.score(duration=24, ending="fade", seed=1, **kind)
    (wav,) = (
        path
        for path in vbgm.export(cue, formats="wav", output=tmp_path).values()
        if path.suffix == ".wav"
    )
    sound, bars = read_sound(wav), cue.sheet.tempo_map.played_seconds
    assert level_db(sound, *bars[-3:-1]) < level_db(sound, *bars[-6:-4]) - 8


def test_takes_end_in_different_ways_that_suit_their_style():
    def endings(genre):
        return {vbgm.score(duration=21, genre=genre, seed=seed).sheet.ending for seed in range(6)}

    assert len(endings("pop")) > 2
    assert "button" not in endings("ambient")


@pytest.mark.parametrize("kind", ENDINGS)
def test_an_end_hit_gets_the_closing_chord_with_any_ending(kind):
    cue = vbgm.score(duration=24, genre="rock", ending=kind, hit="21.3=end", seed=1)
    assert onset_seconds(cue)[-1] == pytest.approx(21.3, abs=0.02)


def test_the_summary_says_when_there_is_no_room_for_the_ending():
    assert "no room for a tag" in summary(vbgm.score(duration=5, ending="tag", seed=1))


@pytest.mark.parametrize(("old", "new"), list(zip(ENDINGS, ENDINGS[1:] + ENDINGS[:1], strict=True)))
def test_another_ending_changes_only_the_last_bars(ended, old, new):
    revised = vbgm.revise(ended[old], ending=new)
    check_cue(revised)
    assert revised.sheet.ending == new
    assert min(moved_notes(ended[old], revised), default=30) > 15
    assert revised.score != ended[old].score


def chords(cue):
    return [bar.harmony for bar in cue.sheet.bars]


def test_another_ending_takes_a_tag_away(ended):
    first, _, again, _ = chords(vbgm.revise(ended["tag"], ending="ring"))[-4:]
    assert first != again


def test_a_tag_with_no_room_changes_nothing():
    cue = vbgm.score(duration=9, genre="pop", ending="ring", seed=1)
    revised = vbgm.revise(cue, ending="tag")
    assert [t.notes for t in revised.score.tracks] == [t.notes for t in cue.score.tracks]
    assert "no room for a tag" in summary(revised)


@pytest.mark.parametrize("kind", ENDINGS[1:])
def test_another_ending_keeps_the_chords_that_were_typed_for_the_last_bars(ended, kind):
    count = len(ended["ring"].sheet.bars)
    typed = vbgm.revise(ended["ring"], bars=f"{count - 3}-{count}", chords="Ab Bb F Am")
    revised = vbgm.revise(typed, ending=kind)
    assert chords(revised)[-1] == chords(typed)[-1]
    assert (closing_seconds(revised) < 0.5) == (kind == "button")
    assert ("would change your own chords" in summary(revised)) == (kind == "tag")


def test_a_locked_last_chord_refuses_a_button(ended):
    locked = vbgm.revise(ended["ring"], lock=str(len(ended["ring"].sheet.bars)))
    with pytest.raises(vbgm.InputError, match="unlock first"):
        vbgm.revise(locked, ending="button")


def test_the_summary_says_that_a_loop_has_no_ending():
    assert "no fade" in summary(vbgm.score(duration="4bars", loop=True, ending="fade", seed=1))
