"""The action "Revise score" acts on the selection, the options and the regions."""

from copy import deepcopy
from dataclasses import replace

from .project import Marker, Note, Source
from .session import START, same


def test_it_redoes_the_time_selection_on_the_selected_part_in_one_undo_step(session):
    bars = session.cue().sheet.tempo_map.played_seconds
    bass, audio = session.track("Bass"), session.track("Rendered audio").items[0]
    bass.effects, bass.name, bass.envelope_seconds = ["ReaSynth", "ReaEQ"], "Bass (mine)", [12]
    bass.items[0].values |= {"D_VOL": 0.5, "I_CUSTOMCOLOR": 77}
    audio.values |= {"D_VOL": 0.3, "B_MUTE_ACTUAL": 1, "D_FADEINLEN": 2}
    session.select("Bass", seconds=(bars[2], bars[5]))
    before, old_wav = deepcopy(session.content), session.wav()
    head, middle, tail = (
        session.notes("Bass", *span)
        for span in ((-1, bars[2] - 0.05), (bars[2], bars[5] - 0.05), (bars[5], 99))
    )
    session.revise()

    assert session.reaper.titles[0].startswith("Revise score: bass from 0:1")
    assert session.notes("Bass", -1, bars[2] - 0.05) == same(head)
    assert session.notes("Bass", bars[2], bars[5] - 0.05) != same(middle)
    assert session.notes("Bass", bars[5]) == same(tail)
    session.assert_items_hold_the_cue()
    assert (session.wav() != old_wav, old_wav.exists(), session.cue().brief.locks) == (
        True,
        True,
        (),
    )
    for now, then in zip(session.content.tracks, before.tracks, strict=True):
        assert replace(now, items=[], stored={}) == replace(then, items=[], stored={})
        assert [item.values for item in now.items] == [item.values for item in then.items]
        replaced = [item.guid for item in now.items] != [item.guid for item in then.items]
        assert replaced == (now is bass)
    assert [name for name, _ in session.project.undo_steps] == ["Revise score"]
    session.project.undo()
    assert session.content == before


def test_a_new_region_and_options_for_a_time_selection_both_last(session):
    session.content.markers.append(Marker(START + 8, "scene: sad", True, START + 16))
    opening = session.notes("Piano", 0, 3)
    session.revise()
    assert session.notes("Piano", 0, 3) == same(opening)
    session.select(seconds=(12.2, 15.8))
    session.revise(Mood="epic")
    session.select()
    notes = session.notes("Piano")
    session.revise(Gain="-2")
    assert session.notes("Piano") == same(notes)
    cue = session.cue()
    moods = [
        s.mood for at in (9, 14) for s in cue.sheet.scenes if s.start_seconds <= at < s.end_seconds
    ]
    assert (moods, cue.brief.mood, cue.brief.gain_db) == (["sad", "epic"], None, -2)
    session.assert_items_hold_the_cue()


def test_a_selected_midi_item_becomes_the_tune_only_when_asked(session):
    tune = session.project.add_item(Source("MIDI", seconds=8), 4, loop=False).take
    tune.notes = [Note(720 * n, 720 * n + 700, 0, 60 + 2 * (n % 3), 90) for n in range(6)]
    session.track("Piano").items[0].values["B_UISEL"] = 1
    session.revise()
    assert session.cue().brief.tune is None
    session.revise(Tune_from_MIDI_item="yes")
    assert [note.pitch for note in session.cue().brief.tune.notes] == [60, 62, 64] * 2


def test_a_part_that_is_added_gets_a_track_and_one_that_is_dropped_keeps_its_own(session):
    session.track("Drums").effects = ["A sampler"]
    session.content.tracks.remove(session.track("Bass"))
    session.revise(Instruments="bass piano strings")
    folder, *tracks = session.content.tracks[1:]
    assert [(track.name, len(track.items)) for track in tracks] == [
        ("Drums", 0),
        ("Piano", 1),
        ("Strings", 1),
        ("Rendered audio", 1),
    ]
    assert all(session.content.parent_of(track) is folder for track in tracks)
    session.revise(Instruments="drums bass piano strings")
    assert (session.track("Drums").effects, len(session.content.tracks)) == (["A sampler"], 6)
    assert session.notes("Drums")
