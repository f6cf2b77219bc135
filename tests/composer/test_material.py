"""The user's own tune, chords and lengths."""

from collections import defaultdict
from itertools import pairwise

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from listening import bar_contents
from vbgm import InputError, pipeline
from vbgm.composer.voicing import on_its_chords
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.checks import check_cue
from vbgm.cue.plan import BarPlan
from vbgm.cue.tune import Tune
from vbgm.models.tokens.vocabulary import GridNote
from vbgm.music.chords import NO_CHORD, Chart, Chord
from vbgm.music.harmony import Key
from vbgm.music.notes import Note

# Four bars in G major, as pitches with their lengths in beats. The third bar has a triplet.
TUNE = [
    *((67, 1), (71, 1), (74, 1.5), (72, 0.5), (71, 1), (69, 1), (66, 2)),
    *((67, 1 / 3), (69, 1 / 3), (71, 1 / 3), (72, 1), (76, 2), (74, 1), (69, 1), (67, 2)),
]


@pytest.fixture(scope="module")
def tune(tmp_path_factory):
    track = mido.MidiTrack()
    for pitch, beats in TUNE:
        track.append(mido.Message("note_on", note=pitch, velocity=80))
        track.append(mido.Message("note_off", note=pitch, time=round(480 * beats)))
    path = tmp_path_factory.mktemp("tune") / "tune.mid"
    mido.MidiFile(tracks=[track]).save(path)
    return path


def statements(notes, semitones=0):
    wanted = [(pitch + semitones, round(960 * beats)) for pitch, beats in TUNE]
    steps = [(a.pitch, b.onset_pulses - a.onset_pulses) for a, b in pairwise(notes)]
    return sum(
        steps[at : at + len(TUNE) - 1] == wanted[:-1]
        and notes[at + len(TUNE) - 1].pitch == wanted[-1][0]
        for at in range(len(notes))
    )


def test_a_tune_sets_the_key_and_is_stated_exactly_and_brought_back(tune):
    cue = vbgm.score(duration=60, tune=tune, genre="acoustic", seed=0)
    assert str(cue.sheet.key) == "G major"
    assert statements(cue.score.tracks[-1].notes) >= 3
    again = vbgm.revise(cue, seed=5)
    assert statements(again.score.tracks[-1].notes) == statements(cue.score.tracks[-1].notes)
    assert statements(vbgm.revise(cue, key="A").score.tracks[-1].notes, 2) >= 3


def test_a_piano_alone_plays_the_tune_and_accompanies_it(tune):
    cue = vbgm.score(duration=20, tune=tune, instruments="piano", mood="calm", seed=0)
    (piano,) = cue.score.tracks
    assert cue.sheet.genre == "solo-piano"
    assert statements([note for note in piano.notes if note.role == "lead"]) >= 1
    assert sum(note.role != "lead" for note in piano.notes) > 10


def test_swing_loses_none_of_a_tunes_staccato_notes():
    notes = tuple(Note(480 * step, 119, 60 + step, 80) for step in range(8))
    cue = pipeline.score(Analysis(6), Brief(tune=Tune(notes, "C"), genre="pop", swing=1, seed=0))
    assert [note.pitch for note in cue.score.tracks[-1].notes[:8]] == list(range(60, 68))


def test_a_kept_bass_with_two_notes_on_one_tick_can_be_put_on_its_chords(model):
    notes = [GridNote(0, 1, pitch, 1, 2) for pitch in (38, 43)]
    voiced = on_its_chords(notes, BarPlan(16, 1, (0, 0), ("bass",)), model.vocabulary)
    assert [note.pitch for note in voiced] == [36, 43]


def test_the_music_follows_the_users_chords_sevenths_and_bass_notes_included():
    chart = "| F#m7 | Dmaj7 | A/C# | Esus4 E |"
    cue = vbgm.score(duration=20, chords=chart, instruments="bass,piano", genre="pop", seed=1)
    assert cue.sheet.key.in_mode(minor=False) == Key.parse("A")
    bass, piano = cue.score.tracks
    bars, seen = list(Chart.parse(chart).bars), set()
    for note in piano.notes:
        bar, tick = cue.sheet.tempo_map.nearest_place(note.onset_pulses)
        if note.role is None and tick % 4 == 0 and not cue.sheet.bars[bar].final:
            assert note.pitch % 12 in bars[bar % 4][tick >= 8].tones
            seen.add((bar % 4, note.pitch % 12))
    assert {(0, 4), (1, 1)} & seen
    firsts = {cue.sheet.tempo_map.nearest_place(n.onset_pulses)[0]: n for n in reversed(bass.notes)}
    assert [firsts[bar].pitch % 12 for bar in range(3)] == [6, 2, 1]
    assert vbgm.revise(cue, key="Gm").brief.chords.bars[0][0] == Chord.parse("Gm7")


def sounded(cue, *roles):
    """The pitch classes that these parts strike in each half of each bar, with its chord."""
    sheet, heard = cue.sheet, defaultdict(set)
    for track in cue.score.tracks:
        for note in track.notes:
            bar, tick = sheet.tempo_map.nearest_place(note.onset_pulses)
            if (note.role or track.name) in roles and not sheet.bars[bar].final:
                chord = sheet.bars[bar].harmony_at(tick).moved(sheet.key.semitones_from_home)
                heard[bar, chord].add(note.pitch % 12)
    return heard


@pytest.mark.parametrize(("genre", "instruments"), [("jazz", "bass,piano"), ("pop", "guitar,lead")])
def test_a_rich_chord_sounds_its_own_notes_and_none_that_it_alters(genre, instruments):
    chart = "| Am7b5 D7b13 | Gm6/9 | C7#11 | A7alt | Dm7(9) G13b9 | E7#9 |"
    cue = vbgm.score(duration=20, chords=chart, genre=genre, instruments=instruments, seed=1)
    chords = sounded(cue, "piano", "guitar")
    assert len({chord for _, chord in chords}) >= 6
    for (_, chord), classes in chords.items():
        assert {*chord.tones[:6]} - classes <= {chord.root, (chord.root + 7) % 12}
    for (_, chord), classes in sounded(cue, "piano", "guitar", "bass", "lead").items():
        assert classes.isdisjoint(chord.ruled_out)


@given(
    st.sampled_from(["7b9", "7#11", "13", "m69", "7alt", "maj9#11", "9sus4", "m7b5", "m", "add9"]),
    st.integers(0, 11),
    st.lists(st.tuples(st.integers(0, 15), st.integers(50, 80)), max_size=6),
)
def test_any_piano_part_is_given_the_whole_of_a_chord(model, quality, root, places):
    chord, piano = Chord(root, quality, root), model.vocabulary.part_names.index("piano")
    plan = BarPlan(16, 4, (), ("piano",), harmony=(Chord.parse("C"), chord))
    notes = [GridNote(tick, piano, pitch, 1, 2) for tick, pitch in places]
    voiced = on_its_chords(notes, plan, model.vocabulary)
    classes = {note.pitch % 12 for note in voiced if note.tick >= 8}
    assert {*chord.tones[:6]} - classes <= {root, (root + 7) % 12}
    assert classes.isdisjoint(chord.ruled_out)


def test_only_the_drums_and_the_tune_play_where_there_is_no_chord():
    band = "drums,bass,piano,strings,lead"
    chart = "| C | N.C. | F | G N.C. |"
    cue = vbgm.score(duration=20, chords=chart, genre="pop", instruments=band, hit=3, seed=1)
    check_cue(cue)
    tempo_map = cue.sheet.tempo_map
    silent = [
        tempo_map.place_pulses(bar, tick)
        for bar, plan in enumerate(cue.sheet.bars)
        for tick in range(plan.ticks)
        if plan.harmony_at(tick) == NO_CHORD
    ]
    playing = {
        track.name
        for track in cue.score.tracks
        for note in track.notes
        if any(note.onset_pulses <= pulses + 100 < note.end_pulses for pulses in silent)
    }
    assert {"drums"} <= playing <= {"drums", "lead"}


def test_a_twelve_bar_blues_in_c_ends_on_c():
    blues = "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 C7"
    cue = vbgm.score(duration=10, chords=blues, instruments="bass,piano", seed=1)
    assert str(cue.sheet.key) == "C major"
    assert cue.score.tracks[0].notes[-1].pitch % 12 == 0


def test_roman_numerals_are_played_in_the_key_that_is_given(small_model):
    cue = vbgm.score(duration=12, chords="I V vi IV", key="E", tempo=120, model=small_model)
    played = [plan.harmony[0].symbol(cue.sheet.key) for plan in cue.sheet.bars[:4]]
    assert played == ["E", "B", "C#m", "A"]


def test_chords_that_cannot_be_played_say_why():
    with pytest.raises(InputError, match="unknown chord 'X7'"):
        vbgm.score(duration=4, chords="C X7")


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize(("metre", "beats"), [("4/4", 4), ("6/8", 3)])
def test_a_length_in_bars_is_exactly_that_many(loop, metre, beats, small_model):
    cue = vbgm.score(duration="8bars", tempo=100, metre=metre, loop=loop, model=small_model, seed=0)
    assert [bar.metre for bar in cue.sheet.tempo_map.bars] == [
        tuple(map(int, metre.split("/")))
    ] * 8
    assert cue.rhythm.duration_seconds == pytest.approx(8 * beats * 0.6)
    faster = vbgm.revise(cue, tempo=120)
    assert faster.rhythm.duration_seconds == pytest.approx(8 * beats * 0.5)
    assert bar_contents(faster) == bar_contents(cue)
    assert len(vbgm.revise(cue, duration="4 bars").sheet.bars) == 4


@pytest.mark.parametrize("tempo", [97, 119, 133])
def test_a_hit_in_the_last_moment_of_a_length_in_bars_adds_no_bar(tempo):
    cue = vbgm.score(duration="2bars", tempo=tempo, hit=480 / tempo - 0.05, seed=0)
    check_cue(cue)
    assert (len(cue.sheet.bars), cue.sheet.hits[0].problem) == (2, "")


@pytest.mark.parametrize("instruments", [(), ("lead",), ("piano",)])
def test_a_note_of_the_tune_that_is_held_through_a_bar_is_left_alone(instruments):
    notes = (Note(0, 3840, 60, 80), Note(3840, 7680, 67, 80), Note(11520, 3840, 64, 80))
    brief = Brief(tune=Tune(notes, "C"), genre="pop", instruments=instruments, tempo_bpm=120)
    track = pipeline.score(Analysis(12), brief).score.tracks[-1]
    lead = [note for note in track.notes if (note.role or track.name) == "lead"]
    assert [(note.onset_pulses, note.pitch) for note in lead[:3]] == [
        (note.onset_pulses, note.pitch) for note in notes
    ]


def test_the_band_stays_in_through_a_build_under_a_tune():
    tune = Tune(tuple(Note(1920 * n, 1900, 60 + 2 * (n % 3), 80) for n in range(16)), "C")
    brief = Brief(tune=tune, genre="pop", tempo_bpm=120, scenes=(Scene(0, build=True),), seed=0)
    bars = pipeline.score(Analysis(20), brief).sheet.bars
    assert all({*early.parts} <= {*late.parts} for early, late in pairwise(bars))
