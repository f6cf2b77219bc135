from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbgm.hosts.jobs.daw.items import Item, edited_notes, on_cue_time, played_notes

steps = st.sampled_from([0.5 / 96, 0.5 / 480, 0.37 / 960])
splits = st.lists(st.floats(0.5, 24), max_size=3, unique_by=round)


def as_items(cue, track, origin, step, cuts=(), notes=None):
    """As a DAW holds a part: on its own ticks, and with notes cut in two where it is split."""
    ticked = [
        n._replace(
            start_seconds=round(n.start_seconds / step) * step,
            end_seconds=max(round(n.end_seconds / step), round(n.start_seconds / step) + 1) * step,
        )
        for n in notes or played_notes(cue, track)
    ]
    edges = [0, *sorted(cuts), cue.rhythm.duration_seconds]
    items = []
    for number, (start, end) in enumerate(pairwise(edges), 1):
        inside = [
            n._replace(
                start_seconds=max(n.start_seconds, start), end_seconds=min(n.end_seconds, end)
            )
            for n in ticked
            if n.end_seconds > start + step / 2 and n.start_seconds < end
        ]
        items.append(Item(number, start, end, step, inside, []).counted_from(-origin))
    return items


@given(st.floats(0, 5000), steps, splits, st.booleans())
def test_splitting_and_moving_all_the_music_is_no_edit(cue, origin, step, cuts, from_picture):
    parts = {t.name: as_items(cue, t, origin, step, cuts) for t in cue.score.tracks}
    found, placed = on_cue_time(cue, parts, origin if from_picture else 7.0, None)
    assert found == pytest.approx(origin, abs=step / 2)
    assert edited_notes(cue, placed, recut=False) == {
        t.name: list(t.notes) for t in cue.score.tracks
    }


@given(st.data(), steps, st.sampled_from(["start_seconds", "end_seconds", "pitch", "velocity"]))
def test_one_changed_note_is_the_only_change(cue, data, step, what):
    parts = {t.name: as_items(cue, t, 3.3, step) for t in cue.score.tracks}
    bass = cue.score.tracks[1]
    notes, index = played_notes(cue, bass), data.draw(st.integers(1, len(bass.notes) - 1))
    less = 0.03 if what.endswith("seconds") else 1
    notes[index] = notes[index]._replace(**{what: getattr(notes[index], what) - less})
    parts["bass"] = as_items(cue, bass, 3.3, step, notes=notes)
    edited = edited_notes(cue, on_cue_time(cue, parts, 3.3, None)[1], recut=False)["bass"]
    assert set(bass.notes) - set(edited) == {bass.notes[index]}
    (new,) = played_notes(cue, replace(bass, notes=tuple(set(edited) - set(bass.notes))))
    assert new[:4] == pytest.approx(notes[index][:4], abs=step + 0.001)


@pytest.mark.parametrize("recut", [False, True])
def test_one_part_that_is_nudged_or_cut_short_is_an_edit_of_that_part(cue, recut):
    parts = {t.name: as_items(cue, t, 0, 0.0005) for t in cue.score.tracks}
    _, bass, piano, *_ = cue.score.tracks
    parts["bass"] = as_items(cue, bass, 0.02, 0.0005)
    parts["piano"] = as_items(cue, piano, 0, 0.0005, [10])[:1]
    edited = edited_notes(cue, on_cue_time(cue, parts, 0, 24 if recut else None)[1], recut=recut)
    assert [t.name for t in cue.score.tracks if list(t.notes) != edited[t.name]] == [
        "bass",
        "piano",
    ]
    assert not set(edited["bass"]) & set(bass.notes)
