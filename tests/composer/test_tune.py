"""The user's tune, from its file to the lead's notes in the finished cue."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vbgm
from inputs.tunes.scores import harmony, key, note, notes, write_score
from songs import write_midi_song
from vbgm import pipeline
from vbgm.cli.main import main
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief, Scene
from vbgm.cue.files import cue_from_json, cue_to_json
from vbgm.cue.temp_track import TempTrack
from vbgm.cue.tune import Tune
from vbgm.exporting.report import summary
from vbgm.music.harmony import KEYS
from vbgm.music.metre import METRES
from vbgm.music.notes import Note
from vbgm.spotting.spot import direct

# It dwells on A minor's notes, but is in C major.
BARS = ("A4 C5", "B4 D5", "G4 E4", "E4 C4")
WRITTEN = [69, 72, 71, 74, 67, 64, 64, 60]
SYMBOLS = (("F", "major"), ("E", "dominant"), ("A", "minor"), ("F", "minor"))
TYPED = "Fmaj7 G7 Em7 Am7"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("tune") / "plain.musicxml"
    return write_score(path, *(notes(bar, 8) for bar in BARS), attributes=key(0, "major"))


@pytest.fixture(scope="module")
def lead_sheet(tmp_path_factory):
    bars = [harmony(*symbol) + notes(bar, 8) for symbol, bar in zip(SYMBOLS, BARS, strict=True)]
    path = tmp_path_factory.mktemp("tune") / "sheet.musicxml"
    return write_score(path, *bars, attributes=key(0, "major"))


def scored(tune, **options):
    usual = {"duration": 11, "genre": "pop", "tempo": 120, "seed": 0, "instruments": "piano,lead"}
    return vbgm.score(tune=tune, **usual | options)


def lead(cue):
    """Its notes in the bars that state the tune."""
    starts, plans = cue.sheet.tempo_map.played_pulses, cue.sheet.bars
    # The model's own first note after the tune may be played a little early.
    spans = [range(starts[at], starts[at + 1] - 61) for at, p in enumerate(plans) if p.tune_bars]
    return [
        each
        for track in cue.score.tracks
        for each in track.notes
        if (each.role or track.name) == "lead" and any(each.onset_pulses in s for s in spans)
    ]


def pitches(cue, semitones=0):
    return [each.pitch - semitones for each in lead(cue)[: len(WRITTEN)]]


def chords(cue):
    stating = [(at, plan) for at, plan in enumerate(cue.sheet.bars) if plan.tune_bars]
    return " ".join(plan.harmony[0].symbol(cue.sheet.scene_of(at).key) for at, plan in stating[:4])


@pytest.mark.parametrize(
    "options", [{}, {"key": "C"}, {"mood": "sad"}, {"chords": TYPED}, {"chords": "Bb Eb F Bb"}]
)
def test_the_tune_is_played_as_written_in_its_files_key(plain, options):
    cue = scored(plain, **options)
    assert (pitches(cue), str(cue.sheet.key)) == (WRITTEN, "C major")
    assert chords(cue) == options.get("chords", chords(cue))


def test_a_temp_tracks_key_does_not_move_the_tune(plain):
    brief = replace(scored(plain).brief, like=TempTrack(30, 120, "F#m"))
    assert pitches(pipeline.score(Analysis(11), brief)) == WRITTEN


def test_a_scene_that_was_found_in_the_picture_keeps_the_tunes_mode(plain, model):
    found = (Scene(0, 40, mood="dark"), Scene(40, mood="happy"))
    direction = direct(Analysis(80), scored(plain).brief, model, seed=0, found=found)
    assert [str(scene.key) for scene in direction.scenes] == ["C major"] * 2


@pytest.mark.parametrize(("mood", "minor"), [("happy", False), ("sad", True)])
def test_where_a_temp_track_has_no_key_the_mood_decides_the_mode(model, mood, minor):
    brief = Brief(like=TempTrack(30, 120, None), mood=mood)
    assert direct(Analysis(10), brief, model, seed=0).whole.key.minor == minor


def test_a_lead_sheets_chords_are_played_unless_others_are_typed(lead_sheet):
    cue = scored(lead_sheet)
    assert (pitches(cue), chords(cue)) == (WRITTEN, "F E7 Am Fm")
    assert cue_from_json(cue_to_json(cue), "a.cue.json").brief.tune == cue.brief.tune
    assert chords(scored(lead_sheet, chords=TYPED)) == TYPED


def test_the_harmony_rests_where_a_lead_sheet_says_no_chord(tmp_path):
    bars = [harmony("C", kind) + note("E4", 16) for kind in ("major", "none", "major")]
    cue = scored(write_score(tmp_path / "a.musicxml", *bars))
    start, end = cue.sheet.tempo_map.played_pulses[1:3]
    piano = cue.score.tracks[0].notes
    assert piano
    assert not [each for each in piano if start + 60 < each.onset_pulses < end - 60]
    assert pitches(cue) == [64] * 3


@pytest.mark.parametrize("typed", [None, "F E7 Am Fm", "G F#7 Bm Gm"])
def test_another_key_moves_the_tune_and_its_chords_together(lead_sheet, typed):
    cue = scored(lead_sheet, key="D", chords=typed)
    assert (pitches(cue, 2), chords(cue)) == (WRITTEN, "G F#7 Bm Gm")


@pytest.mark.parametrize(
    ("options", "played"),
    [
        ({"key": "Cm"}, [68, 72, 70, 74, 67, 63, 63, 60]),
        ({"key": "Cm", "chords": TYPED}, [68, 72, 70, 74, 67, 63, 63, 60]),
        ({"key": "Em"}, [72, 76, 74, 78, 71, 67, 67, 64]),
        ({"scene": "0=sad"}, [65, 69, 67, 71, 64, 60, 60, 57]),
        # Typed chords stay as they are in a scene, and so does the tune that goes with them.
        ({"scene": "0=sad", "chords": TYPED}, WRITTEN),
    ],
)
def test_the_tune_goes_into_the_minor_where_the_user_asks(plain, options, played):
    assert pitches(scored(plain, **options)) == played


@pytest.mark.parametrize("asked", ["C", "Am"])
def test_a_mode_that_was_only_guessed_changes_no_note(tmp_path, asked):
    written = [69, 72, 76, 74, 72, 67, 69, 72]
    line = [(8 * at, 8, pitch) for at, pitch in enumerate(written)]
    path = write_midi_song(tmp_path / "a.mid", [("", 0, False, line)])
    assert pitches(scored(path, key=asked)) == written
    assert pitches(vbgm.revise(scored(path), key=asked)) == written


@pytest.fixture(scope="module")
def take(lead_sheet):
    return scored(lead_sheet, duration=27)


@pytest.mark.parametrize(
    "change",
    [
        *({"instruments": "piano"}, {"duration": 15}, {"duration": 43}),
        *({"tempo": 90}, {"loop": True}, {"scene": "13=warm"}, {"mood": "sad"}),
    ],
    ids=str,
)
def test_a_revision_states_the_tune_whole_over_its_chords(take, change):
    cue = vbgm.revise(take, **change)
    played = [each.pitch for each in lead(cue)]
    assert played == WRITTEN * max(len(played) // len(WRITTEN), 1)
    assert chords(cue) == "F E7 Am Fm"


@pytest.mark.parametrize(("other", "typed"), [("D", None), ("Cm", None), ("D", TYPED)])
def test_back_from_another_key_the_tune_and_its_chords_are_as_they_were(lead_sheet, other, typed):
    moved = vbgm.revise(scored(lead_sheet, chords=typed), key=other)
    cue = vbgm.revise(moved, key="auto")
    assert pitches(moved) != WRITTEN
    assert (pitches(cue), chords(cue)) == (WRITTEN, typed or "F E7 Am Fm")


def test_a_tune_that_is_added_later_moves_neither_itself_nor_the_chords(tmp_path):
    path = write_score(tmp_path / "a.musicxml", *[notes("F4 Bb4", 8)] * 4, attributes=key(-1))
    cue = vbgm.revise(scored(None, chords=TYPED), tune=path)
    assert (pitches(cue), chords(cue)) == ([65, 70] * 4, TYPED)


def test_a_pickup_is_not_mixed_into_the_end_of_the_statement_before(tmp_path):
    bars = note("G4"), notes("C5 D5 E5 F5"), notes("E5 D5 B4") + notes("D5 C5", 2)
    cue = scored(write_score(tmp_path / "a.musicxml", *bars), duration=15)
    played = [each.pitch for each in lead(cue)]
    assert played[:19] == [67, *[72, 74, 76, 77, 76, 74, 71, 74, 72] * 2]


def test_a_bar_that_a_hit_cuts_short_costs_the_tune_no_note(plain):
    cue = scored(plain, duration=12, hit="5=section", chords=TYPED)
    assert any(plan.ticks < 16 for plan in cue.sheet.bars[:4])
    assert (pitches(cue), chords(cue)) == (WRITTEN, TYPED)


def test_the_tune_goes_on_through_scenes_that_are_each_too_short_for_it(plain):
    cue = scored(plain, scene=["0-4=calm", "4=happy"])
    assert pitches(cue) == WRITTEN


def test_the_summary_says_how_the_file_was_read(tmp_path, capsys):
    slashes = harmony("G") + note("B4", 8, "<notehead>slash</notehead>") * 2
    bars = harmony("F") + note("A4", 16), slashes, note("F4", 16)
    path = write_score(tmp_path / "a.musicxml", *bars, attributes=key(-1, "major"))
    main(["score", "--duration=8", f"--tune={path}", "--formats=mid", "-o", str(tmp_path)])
    said = capsys.readouterr().out
    assert "Read a tune in a.musicxml: F major, as the file says" in said
    assert "Left out of the tune: 2 slashes" in said
    assert " in F major, " in said


@settings(max_examples=12)
@given(
    st.dictionaries(
        st.sampled_from(range(0, 5760, 40)).filter(lambda at: at % 120 == 0 or at % 320 == 0),
        st.integers(40, 100),
        min_size=1,
        max_size=24,
    ),
    st.sampled_from(KEYS),
    st.sampled_from(list(METRES)),
    st.sampled_from([0, 1]),
    st.sampled_from([("piano",), ("bass", "lead")]),
)
def test_any_tune_keeps_every_note_in_its_order(line, own_key, metre, swing, instruments):
    written = tuple(Note(at, 40, pitch, 80) for at, pitch in sorted(line.items()))
    brief = Brief(tune=Tune(written, own_key, metre), swing=swing, instruments=instruments, seed=0)
    played = lead(pipeline.score(Analysis(7), replace(brief, genre="pop", tempo_bpm=120)))
    assert [each.pitch for each in played[: len(written)]] == [each.pitch for each in written]


def test_the_summary_says_when_no_instrument_can_play_the_tune(plain):
    assert "None of these instruments can play" in summary(scored(plain, instruments="drums,bass"))
