from dataclasses import replace
from itertools import accumulate
from xml.etree import ElementTree

import pytest

from exporting.notation.cues import (
    BEAT,
    TICK,
    band_cue,
    every_sound,
    in_metre,
    make_cue,
    tangle,
    with_hits,
)
from vbgm.cue.plan import Accent
from vbgm.cue.score import Score, SoundChange
from vbgm.cue.sheet import HitFit, Rest, ScenePlan
from vbgm.exporting.notation.marks import timecode
from vbgm.exporting.notation.musicxml import write_musicxml
from vbgm.exporting.notation.values import note_values
from vbgm.inputs.markers.times import Clock
from vbgm.music.chords import QUALITIES, Chart, Chord
from vbgm.music.harmony import Key
from vbgm.music.notes import SUSTAIN, Control


@pytest.fixture
def page(tmp_path):
    def write(parts, *arguments, **options):
        cue = make_cue(parts, *arguments, **options) if isinstance(parts, dict) else parts
        write_musicxml(cue, tmp_path / "score.musicxml")
        return ElementTree.parse(tmp_path / "score.musicxml").getroot()

    return write


def line(*pitches, step=BEAT):
    return [(index * step, step, pitch) for index, pitch in enumerate(pitches)]


def chords(symbols):
    return tuple(map(Chord.parse, symbols.split()))


def texts(root, path):
    return [element.text for element in root.iterfind(f".//{path}")]


def names(root, path="note"):
    signs = {"-1": "b", "0": "", "1": "#"}
    return [
        p.findtext("step") + signs[p.findtext("alter", "0")] + p.findtext("octave")
        for p in root.iterfind(f".//{path}/pitch")
    ]


@pytest.mark.parametrize(
    ("key", "fifths", "pitches", "spelt"),
    [
        ("D", "2", (66, 73), ["F#4", "C#5"]),
        ("Ebm", "-6", (71, 66), ["Cb5", "Gb4"]),
        ("F#", "6", (65, 70), ["E#4", "A#4"]),
    ],
)
def test_notes_of_the_key_need_no_accidentals(page, key, fifths, pitches, spelt):
    root = page({"lead": line(*pitches)}, key=key)
    assert texts(root, "fifths") == [fifths]
    assert names(root) == spelt
    assert texts(root, "accidental") == []


def test_chord_tones_are_spelt_from_the_chord_and_an_accidental_lasts_its_bar(page):
    root = page({"lead": line(68, 68, 67, 67, 68)}, plans={0: {"harmony": chords("E E")}})
    assert names(root) == ["G#4", "G#4", "G4", "G4", "Ab4"]
    assert texts(root, "accidental") == ["sharp", "natural", "flat"]


def test_the_piano_is_one_part_on_a_grand_staff(page):
    root = page({"piano": [(0, BEAT, pitch) for pitch in (36, 59, 62, 67)]})
    assert texts(root, "part-name") == ["Electric piano"]
    assert texts(root, "clef/sign") == ["G", "F"]
    assert names(root, "note[staff='1']") == ["B3", "D4", "G4"]
    assert names(root, "note[staff='2']") == ["C2"]
    assert root.find(".//note/instrument") is None


def test_a_note_held_under_a_line_keeps_its_length_in_a_second_voice(page):
    root = page({"guitar": [(0, 4 * BEAT, 48), *line(60, 62, 64, 65)]})
    assert texts(root, "note[voice='2']/type") == ["whole"]
    assert names(root, "note[voice='1']") == ["C4", "D4", "E4", "F4"]


def test_a_brief_note_is_not_held_with_the_chord_that_it_starts_with(page):
    root = page({"guitar": [(0, TICK, 62), (0, 4 * BEAT, 60), (0, 4 * BEAT, 64)]})
    assert names(root, "note[type='whole']") == ["C4", "E4"]
    assert names(root, "note[type='eighth']") == ["D4"]


def test_drums_have_hands_up_feet_down_and_crosses_for_cymbals(page):
    root = page({"drums": [(0, TICK, 36), (0, TICK, 42), (BEAT, TICK, 38), (2 * BEAT, TICK, 56)]})
    assert texts(root, "clef/sign") == ["percussion"]
    assert [
        (n.findtext("unpitched/display-step"), n.findtext("notehead"), n.findtext("stem"))
        for n in root.iterfind(".//note[unpitched]")
    ] == [("G", "x", "up"), ("C", None, "up"), ("E", "triangle", "up"), ("F", None, "down")]
    assert texts(root, "words") == ["Cowbell"]
    assert root.find(".//key") is None
    assert root.find(".//harmony") is None


def test_a_busy_shaker_has_a_staff_of_its_own(page):
    root = page({"drums": [*line(36, 38), *line(*[70] * 16, step=BEAT // 2)]})
    staves = {
        (note.find("instrument").get("id")[-2:], note.findtext("staff"))
        for note in root.iterfind(".//note[instrument]")
    }
    assert staves == {("36", "1"), ("38", "1"), ("70", "2")}
    assert root.findtext(".//words[.='Maracas']/../../staff") == "2"


def test_only_tempo_changes_that_a_player_would_notice_are_printed(page):
    bars = [(3, 91), (16, 120), (16, 123), (16, 118), (16, 140), (16, 140)]
    root = page({"lead": [], "bass": []}, bars, lead_in=1)
    assert texts(root, "per-minute") == ["120", "140"]
    played = [float(sound.get("tempo")) for sound in root.iterfind(".//sound[@tempo]")]
    assert played == pytest.approx([91, 120, 123, 118, 140], abs=0.001)
    assert "start\n00:00:00:12" in texts(root, "words")


def test_sections_chords_and_dynamics_are_marked_where_they_change(page):
    plans = {
        0: {"harmony": chords("C Am"), "dynamics": 0.0},
        1: {"harmony": chords("Am F"), "dynamics": 0.15},
        2: {"harmony": chords("F F"), "dynamics": 0.8, "starts_section": True},
    }
    root = page({"lead": line(*[65] * 12)}, [(16, 120)] * 3, key="F", plans=plans)
    assert texts(root, "rehearsal") == ["A", "B"]
    assert texts(root, "root-step") == ["F", "D", "B", "B"]
    assert texts(root, "kind") == ["major", "minor", "major", "major"]
    assert [mark.tag for mark in root.iterfind(".//dynamics/*")] == ["p", "f"]


def test_a_bass_note_is_printed_if_it_is_played_or_is_the_users(page):
    plans = {0: {"harmony": chords("C/E C/E")}, 1: {"harmony": chords("F/A F/A")}}
    cue = make_cue({"bass": line(42, 43, step=4 * BEAT)}, key="D", plans=plans)
    assert (texts(page(cue), "root-step"), texts(page(cue), "bass-step")) == (["D", "G"], ["F"])
    asked = replace(cue, brief=replace(cue.brief, chords="D/F# G/B"))
    assert texts(page(asked), "bass-step") == ["F", "B"]


@pytest.mark.parametrize(
    ("planned", "pitches", "kind"),
    [
        ("Asus4", (57, 60, 64), "minor"),
        ("Asus4", (57, 62, 64), "suspended-fourth"),
        ("G5", (55, 59, 62), "major"),
        ("G5", (55, 62), "power"),
        ("G7", (55, 59, 62), "major"),
        ("G7", (55, 59, 65), "dominant"),
    ],
)
def test_a_chord_symbol_agrees_with_the_notes(page, planned, pitches, kind):
    plans = {0: {"harmony": chords(planned) * 2}}
    root = page({"piano": [(0, BEAT, pitch) for pitch in pitches]}, plans=plans)
    assert texts(root, "measure[1]/harmony/kind") == [kind]


def test_a_stop_has_no_chord_symbols(page):
    plans = {0: {"harmony": chords("C F")}, 1: {"harmony": chords("G G")}}
    root = page({"lead": line(60)}, [(16, 120)] * 3, plans=plans, rests=(Rest(0.5, 4.0),))
    assert texts(root, "root-step") == ["C", "C"]


def test_hits_that_are_met_have_a_name_a_timecode_and_an_accent(page):
    hits = (HitFit(0.52, "accent", "Door\x00\tslam"), HitFit(1.3, "cut", problem="between beats"))
    plans = {0: {"accents": (Accent(4, "lead", 1, 1.0, exact_seconds=0.52),)}}
    root = page({"lead": [(0, BEAT, 60), (998, BEAT, 62)]}, hits=hits, plans=plans)
    assert texts(root, "words") == ["Door slam\n00:00:00:13"]
    assert names(root, "note/notations/articulations/accent/../../..") == ["D4"]


@pytest.mark.parametrize("rate", [24, 25, 30000 / 1001, 60])
def test_a_timecode_on_the_page_can_be_typed_back_as_a_hit(rate):
    assert Clock(rate).seconds(timecode(3725.4, rate)) == pytest.approx(3725.4, abs=0.5 / rate)


def test_a_lone_hit_off_the_grid_needs_nothing_finer_than_a_thirty_second(page):
    cue = make_cue({"lead": [(0, BEAT, 60), (BEAT + 165, BEAT, 62)]}, [(16, 50)] * 2)
    root = page(with_hits(cue, [BEAT + 165]))
    assert "32nd" in texts(root, "type")
    assert not {"64th", "128th"} & set(texts(root, "type"))


def test_a_closing_chord_longer_than_its_bar_is_tied_into_more(page):
    root = page({"strings": [(4 * BEAT, 10 * BEAT - 130, 60)]})
    assert texts(root, "note[pitch]/type") == ["whole", "whole", "half"]
    assert [tie.get("type") for tie in root.iter("tie")] == ["start", "stop", "start", "stop"]


@pytest.mark.parametrize(
    ("start", "end", "rest", "ticks"),
    [
        (0, 12, False, [12]),
        (2, 6, False, [4]),
        (6, 10, False, [2, 2]),
        (3, 8, False, [1, 4]),
        (4, 16, True, [4, 8]),
        (1, 4, True, [3]),
    ],
)
def test_note_values_show_the_beat(start, end, rest, ticks):
    values = note_values(start * TICK, end * TICK, 4 * BEAT, rest=rest)
    assert values == [value * TICK for value in ticks]


@pytest.mark.parametrize(("metre", "swing"), [("4/4", 0), ("4/4", 1), ("3/4", 0.3), ("6/8", 0)])
def test_swing_strums_and_loose_timing_leave_plain_eighths(page, metre, swing):
    root = page(band_cue(1, metre=metre, swing=swing))
    assert set(texts(root, "type")) <= {"whole", "half", "quarter", "eighth"}
    assert len(root.findall("part[3]/measure/note/chord")) >= 8 * 4 * 2
    assert f"{root.findtext('.//beats')}/{root.findtext('.//beat-type')}" == metre
    marked = [words for words in texts(root, "words") if "wing" in words]
    assert marked == {0: [], 0.3: ["Light swing 8ths"], 1: ["Swing 8ths"]}[swing]


def test_six_eight_is_counted_and_beamed_in_threes(page):
    notes = [*line(60, 62, 64, 65, step=2 * TICK), (8 * TICK, 10 * TICK, 67)]
    root = page(in_metre(make_cue({"lead": notes}, [(12, 90)] * 2, loop=True), "6/8"))
    assert texts(root, "beam") == ["begin", "continue", "end"]
    assert texts(root, "note[pitch]/duration")[-2:] == ["960", "1440"]
    assert (texts(root, "per-minute"), len(texts(root, "beat-unit-dot"))) == (["60"], 1)


def test_a_tunes_triplets_are_triplets(page):
    root = page({"lead": [*line(60, 62, 64, step=320), (BEAT, 640, 65), (BEAT + 640, 1280, 67)]})
    assert texts(root, "note[time-modification]/type") == ["eighth"] * 3 + ["quarter", "eighth"]
    assert [each.get("type") for each in root.iter("tuplet")] == ["start", "stop"] * 2


def test_scenes_have_their_names_and_keys_and_a_silent_one_nothing_else(page):
    scenes = tuple(
        ScenePlan(2 * at, 2 * at + 2, "pop", "sad", Key.parse(key), ("lead",), name=name)
        for at, (key, name) in enumerate([("D", ""), ("Ab", "silent"), ("Gm", "sad <3, key:Gm")])
    )
    cue = make_cue({"lead": [(0, BEAT, 66), (8 * BEAT, BEAT, 70)]}, [(16, 120)] * 3)
    silent = replace(cue.sheet.bars[1], scene=1, parts=(), starts_section=True)
    bars = (replace(cue.sheet.bars[0], final=True), silent, replace(cue.sheet.bars[2], scene=2))
    root = page(replace(cue, sheet=replace(cue.sheet, scenes=scenes, bars=bars)))
    assert [texts(bar, "fifths") for bar in root.iter("measure")] == [["2"], [], ["-2"]]
    assert [texts(bar, "root-step") for bar in root.iter("measure")] == [["D"], [], ["B"]]
    assert (texts(root, "words"), texts(root, "rehearsal")) == (["silent", "sad <3"], ["A"])
    assert (names(root), texts(root, "accidental")) == (["F#4", "Bb4"], [])


def test_every_chord_has_a_symbol_of_its_own(page):
    plans = {at: {"harmony": (Chord(2, quality, 9),) * 2} for at, quality in enumerate(QUALITIES)}
    root = page({"lead": line(60)}, [(16, 120)] * len(plans), key="Eb", plans=plans)
    symbols = {" ".join(" ".join(each.itertext()).split()) for each in root.iter("harmony")}
    assert len(symbols) == len(QUALITIES)
    assert {"F 0 minor-seventh C 0 1", "F 0 dominant C 0 9 -1 add 1"} <= symbols


def test_the_pedal_and_the_instruments_that_play_are_shown(page):
    cue = make_cue({"piano": line(60, 64, 67, 72, step=2 * BEAT), "lead": line(72, 74)})
    pedal = [(40, 127), (4 * BEAT, 0), (4 * BEAT + 130, 127)]
    piano = replace(
        cue.score.tracks[0],
        sound="felt-piano",
        controls=tuple(Control(at, SUSTAIN, v) for at, v in pedal),
    )
    lead = replace(cue.score.tracks[1], sound_changes=(SoundChange(BEAT, "music-box"),))
    root = page(replace(cue, score=Score((piano, lead))))
    assert (texts(root, "part-name"), texts(root, "words")) == (
        ["Flute (lead)", "Felt piano"],
        ["Music box"],
    )
    assert texts(root, "part-abbreviation") == ["Ld.", "Pno."]
    for bar in root.iterfind("part[2]/measure"):
        assert [mark.get("type") for mark in bar.iter("pedal")] == ["start", "stop"]


def test_a_lead_guitar_is_told_from_the_other_and_is_not_written_on_ledger_lines(page):
    cue = make_cue({"lead": line(76, 79, 81), "guitar": line(52, 57, 64)})
    lead, guitar = cue.score.tracks
    root = page(replace(cue, score=Score((replace(lead, sound="driven-guitar"), guitar))))
    assert texts(root, "part-abbreviation") == ["Ld. Gtr.", "Gtr."]
    assert [clef.findtext("clef-octave-change") for clef in root.iter("clef")] == [None, "-1"]


def test_a_part_that_enters_late_has_the_bands_dynamic(page):
    plans = {0: {"dynamics": 0.55}, 1: {"dynamics": 0.65}}
    root = page({"bass": line(40), "lead": [(4 * BEAT, BEAT, 72)]}, plans=plans)
    assert [mark.tag for mark in root.iterfind(".//dynamics/*")] == ["mf", "mf"]


def test_every_voice_fills_its_bar_exactly(tmp_path):
    bars = [(5, 80), (16, 80), (8, 60), (12, 60), (16, 140)]
    write_musicxml(tangle(3, bars, lead_in=1), tmp_path / "score.musicxml")
    root = ElementTree.parse(tmp_path / "score.musicxml")
    tick = int(root.findtext(".//divisions")) / 4
    for part in root.iterfind("part"):
        for measure, (ticks, _) in zip(part.iterfind("measure"), bars, strict=True):
            steps = [
                e for e in measure if e.find("duration") is not None and e.find("chord") is None
            ]
            moves = [int(e.findtext("duration")) * (-1 if e.tag == "backup" else 1) for e in steps]
            assert all(0 <= place <= ticks * tick for place in accumulate(moves))
            for voice in set(texts(measure, "voice")):
                own = (m for e, m in zip(steps, moves, strict=True) if e.findtext("voice") == voice)
                assert sum(own) == ticks * tick


def test_the_users_symbols_are_printed_as_written_and_mean_their_notes(tmp_path):
    music21 = pytest.importorskip("music21")
    typed = ["C7M", "Db7(b9,#11)", "Bh7", "E7alt", "Gm6/9", "D9sus/C", "G7+5", "F7b13", "N.C."]
    chart = Chart.parse(" ".join(typed))
    plans = {at: {"harmony": bar} for at, bar in enumerate(chart.bars)}
    cue = make_cue({"lead": line(60)}, [(16, 120)] * len(plans), plans=plans)
    write_musicxml(replace(cue, brief=replace(cue.brief, chords=chart)), tmp_path / "a.musicxml")
    score = music21.converter.parse(tmp_path / "a.musicxml", forceSource=True)
    *read, silence = score.recurse().getElementsByClass("ChordSymbol")
    assert isinstance(silence, music21.harmony.NoChord)
    for text, symbol, (chord, _) in zip(typed, read, chart.bars, strict=False):
        assert symbol.root().name.replace("-", "b") + symbol.chordKindStr == text.removesuffix("/C")
        assert {pitch.pitchClass for pitch in symbol.pitches} == {*chord.tones}


def test_every_sound_tells_a_notation_program_what_plays_it(page):
    for cue in every_sound():
        root = page(cue)
        (sound,) = set(texts(root, "score-instrument/instrument-sound"))
        assert len(texts(root, "instrument-sound")) == len(texts(root, "score-instrument"))
        kit = cue.score.tracks[0].percussive
        assert (sound == "drum.group.set") == ("drumkit" in root.findtext(".//part-name")) == kit
