from dataclasses import replace
from itertools import pairwise

import pytest

from listening import moved_notes, onset_seconds, part_bars
from vbgm import InputError, pipeline
from vbgm.cue.analysis import Analysis, Cut
from vbgm.cue.brief import Brief, Hit
from vbgm.cue.checks import check_cue
from vbgm.cue.segments import Segment, retime
from vbgm.models.tokens.scores import notes_by_bar


def by_place(cue):
    return {
        (number, track.name): notes
        for track in cue.score.tracks
        for number, notes in enumerate(notes_by_bar(track, cue.sheet.tempo_map), start=1)
    }


def changed(old, new):
    before, after = by_place(old), by_place(new)
    return {
        place
        for place in before.keys() | after.keys()
        if before.get(place, []) != after.get(place, [])
    }


def revise(cue, *, bars=(), parts=(), rhythm=None, **options):
    revised, _ = pipeline.revise(
        cue, replace(cue.brief, seed=77, **options), bars=bars, parts=parts, analysis=rhythm
    )
    check_cue(revised)
    return revised


def test_only_the_chosen_bars_change_and_their_chords_stay(cue):
    new = revise(cue, bars=(5, 6))
    assert {bar for bar, _ in changed(cue, new)} == {5, 6}
    assert without_part_plans(new.sheet) == without_part_plans(cue.sheet)


@pytest.fixture(scope="module")
def rubato():
    cuts = tuple(Cut(at, 0.5) for at in (2.3, 5.1, 8.2, 10.9, 13.3, 16.6, 19.1, 22.4))
    picture = Analysis(27, 24, (0.03,) * 135, cuts=cuts, brightness=0.5)
    cue = pipeline.score(picture, Brief(genre="solo-piano", mood="warm", ending="ring", seed=0))
    assert largest_tempo_step(cue) > 0.04
    return cue


def largest_tempo_step(cue):
    bars = pairwise(cue.sheet.tempo_map.played)
    return max(max(a.bpm / b.bpm, b.bpm / a.bpm) - 1 for a, b in bars)


def test_a_band_does_not_inherit_the_rubato_of_another_genre(rubato):
    assert largest_tempo_step(revise(rubato, genre="pop")) <= 0.03


def test_drums_that_are_added_follow_the_rubato(rubato):
    new = revise(rubato, instruments=("piano", "drums"))
    assert new.sheet.tempo_map == rubato.sheet.tempo_map


def test_rubato_meets_a_new_hit_and_keeps_the_bars_that_are_far_from_it(rubato):
    new = revise(rubato, hits=(Hit(17.75),))
    assert abs(onset_seconds(new) - 17.75).min() < 0.002
    assert new.sheet.tempo_map.bars[:4] == rubato.sheet.tempo_map.bars[:4]
    assert min(bar for bar, _ in changed(rubato, new)) > 4
    assert largest_tempo_step(new) <= 0.08


def test_a_band_eases_through_a_trimmed_shot_without_a_lurch():
    cuts = tuple(Cut(at, 0.5) for at in (4.4, 8.9, 14.7, 20.7, 25.3))
    picture = Analysis(32, 24, (0.05,) * 160, cuts=cuts, brightness=0.5)
    cue = pipeline.score(picture, Brief(genre="pop", mood="warm", ending="ring", seed=0))
    for trim in (0.3, 0.6, 0.9):
        recut = retime(picture, [Segment(0, 14.7 - trim), Segment(14.7, 32 - 14.7)])
        assert largest_tempo_step(revise(cue, rhythm=recut)) <= 0.03


def without_part_plans(sheet):
    """A bar that is redone no longer restates another, as a whole or in any part."""
    bars = (replace(bar, part_plans=(), reprise=None) for bar in sheet.bars)
    return replace(sheet, bars=tuple(bars))


def test_a_part_that_restated_an_earlier_bar_gets_new_notes_too():
    cue = pipeline.score(Analysis(40), Brief(genre="dance", seed=0))
    bars = {name: part_bars(cue, name) for name in cue.sheet.instruments}
    exact = [
        (at + 1, name)
        for at in range(len(cue.sheet.bars))
        for name, own in bars.items()
        if own[at] in own[:at] and len({tick for tick, _ in own[at]}) > 2
    ]
    assert len(exact) > 10
    changed = []
    for number, name in exact[:: len(exact) // 8]:
        old, new = (
            {(cue.sheet.tempo_map.nearest_place(n.onset_pulses), n.pitch) for n in notes}
            for each in (cue, revise(cue, bars=(number,), parts=(name,)))
            for notes in [by_place(each)[number, name]]
        )
        changed.append(old != new)
    assert all(changed)


def test_only_the_chosen_part_changes(cue):
    assert {part for _, part in changed(cue, revise(cue, bars=(3, 4, 5), parts=("Bass",)))} == {
        "bass"
    }


def test_a_tempo_for_some_bars_leaves_the_rest_where_they_were(cue):
    new = revise(cue, bars=(5, 6, 7, 8), tempo_bpm=80)
    start, end = (cue.sheet.tempo_map.played_seconds[bar] for bar in (4, 8))
    assert all(start - 0.1 < seconds < end for seconds in moved_notes(cue, new))
    assert new.sheet.tempo_map.played[4].bpm == pytest.approx(80)


def test_an_option_with_bars_changes_those_bars_alone(cue):
    new = revise(cue, bars=(6, 7), intensity=0)
    assert {bar for bar, _ in changed(cue, new)} == {6, 7}
    assert new.sheet.bars[6].density < cue.sheet.bars[6].density - 3
    assert new.brief.intensity == cue.brief.intensity


@pytest.mark.parametrize(
    ("phrase_speed", "bar_speed", "intensity"), [(1.0, 0.0, 1.0), (1.0, 0.0, 0.7), (0.0, 0.1, 0.45)]
)
def test_a_bar_follows_a_new_intensity_however_its_picture_differs_from_its_phrases(
    phrase_speed, bar_speed, intensity
):
    motion = tuple(bar_speed if 12 <= at / 5 < 14 else phrase_speed for at in range(90))
    brief = Brief(genre="pop", instruments=("piano",), tempo_bpm=120, seed=1)
    cue = pipeline.score(Analysis(18, 25, motion), brief)
    old, new = (each.sheet.bars[6] for each in (cue, revise(cue, bars=(7,), intensity=intensity)))
    assert (new.density - old.density) * (intensity - 0.5) >= 0
    assert (new.dynamics - old.dynamics) * (intensity - 0.5) > 0


def test_a_mix_option_changes_no_note(cue):
    new = revise(cue, gain_db=-6)
    assert (new.score, new.brief.gain_db) == (cue.score, -6)


def test_the_same_picture_again_changes_no_note(cue):
    assert revise(cue, rhythm=cue.rhythm).score == cue.score


@pytest.mark.parametrize(
    "change",
    [
        {"tempo_bpm": 90},
        {"instruments": ("lead",)},
        {"hits": (Hit(2.3), Hit(4.1), Hit(7.4, "end"))},
    ],
)
def test_every_hit_still_sounds_after_a_revision_and_only_stops_are_silent(change):
    hits = (Hit(2.3, "stop"), Hit(4.1), Hit(7.4, "end"))
    brief = Brief(hits=hits, tempo_bpm=120, instruments=("piano", "lead"), seed=1)
    onsets = onset_seconds(revise(pipeline.score(Analysis(10), brief), **change))
    assert all(abs(onsets - hit.seconds).min() < 0.002 for hit in hits)
    assert any((onsets > 2.4) & (onsets < 4)) == ("hits" in change)


def test_a_new_key_moves_the_same_notes(cue):
    key = replace(cue.sheet.key, tonic=(cue.sheet.key.tonic + 1) % 12)
    for old, new in zip(cue.score.tracks, revise(cue, key=str(key)).score.tracks, strict=True):
        step = 0 if old.percussive else 1
        assert {(n.onset_pulses, (n.pitch + step) % 12) for n in old.notes} == {
            (n.onset_pulses, n.pitch % 12) for n in new.notes
        }


def test_dropping_an_instrument_leaves_the_others_as_they_were(cue):
    new = revise(cue, instruments=tuple(name for name in cue.sheet.instruments if name != "guitar"))
    assert {part for _, part in changed(cue, new)} == {"guitar"}


def test_a_recut_picture_keeps_key_chords_and_tune(cue):
    recut = retime(cue.rhythm, [Segment(0, 11), Segment(13.1, 11.9)])
    new = revise(cue, rhythm=recut)
    assert new.sheet.end_seconds == pytest.approx(22.9)
    assert (new.sheet.key, new.sheet.themes[0]) == (cue.sheet.key, cue.sheet.themes[0])

    def tunes(each):
        lead = notes_by_bar(each.score.tracks[-1], each.sheet.tempo_map)
        return [
            [n.pitch for n in notes]
            for notes, plan in zip(lead, each.sheet.bars, strict=True)
            if notes and plan.theme == 0
        ]

    assert sum(bar in tunes(cue) for bar in tunes(new)) >= len(tunes(new)) / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bars": (99,)}, "no bar 99"),
        ({"parts": ("tuba",)}, "choose from drums"),
        ({"bars": (2,), "hits": ()}, "changes every bar"),
    ],
)
def test_a_revision_that_cannot_be_done_says_why(cue, options, message):
    with pytest.raises(InputError, match=message):
        revise(cue, **options)
