"""music21, as an independent reader of the MusicXML and MIDI that vbgm writes."""

from fractions import Fraction
from itertools import accumulate, cycle

import pytest
from music21 import converter, harmony, midi

from exporting.notation.cues import BEAT, TICK, band_cue, in_metre, make_cue
from vbgm.cue.sheet import ScenePlan
from vbgm.exporting.midi import write_midi
from vbgm.exporting.notation.musicxml import write_musicxml
from vbgm.music.chords import QUALITIES, Chord
from vbgm.music.harmony import Key

MAJORS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
MINORS = ("Cm", "C#m", "Dm", "Ebm", "Em", "Fm", "F#m", "Gm", "G#m", "Am", "Bbm", "Bm")
TUNE = {"lead": [(0, BEAT, 60), (4 * BEAT, BEAT, 62)]}


@pytest.fixture
def read(tmp_path):
    def written_and_read(cue, suffix="musicxml"):
        path = tmp_path / f"cue.{suffix}"
        (write_midi if suffix == "mid" else write_musicxml)(cue, path)
        # Without `forceSource`, music21 would keep a copy of each score in the user's folders.
        return converter.parse(path, forceSource=True, quantizePost=False)

    return written_and_read


@pytest.fixture(params=["musicxml", "mid"])
def either(read, request):
    return lambda cue: read(cue, request.param)


def struck(score):
    """Each pitched note's onset and length in pulses, and its pitch, with its ties followed."""
    notes, open_ties = [], {}
    for part in score.parts:
        for event in part.flatten().getElementsByClass(["Note", "Chord"]):
            if isinstance(event, harmony.Harmony):
                continue
            onset, length = (round(x * BEAT) for x in (event.offset, event.quarterLength))
            for note in event.notes if event.isChord else [event]:
                tie, pitch = note.tie.type if note.tie else None, note.pitch.midi
                if tie in ("continue", "stop"):
                    held = open_ties.pop((part.id, pitch, onset))
                    held[1] += length
                else:
                    notes.append(held := [onset, length, pitch])
                if tie in ("start", "continue"):
                    open_ties[part.id, pitch, onset + length] = held
    assert not open_ties
    return sorted(map(tuple, notes))


def pitched_notes(cue):
    return [note for track in cue.score.tracks if not track.percussive for note in track.notes]


def test_notes_are_tied_over_beats_and_bar_lines(either):
    lead = [(0, 3 * BEAT // 2, 72), (3 * BEAT // 2, 7 * BEAT, 70), (17 * BEAT // 2, BEAT // 2, 61)]
    piano = [(3 * BEAT, 2 * BEAT, pitch) for pitch in (36, 64, 67)]
    assert struck(either(make_cue({"lead": lead, "piano": piano}, [(16, 120)] * 3))) == sorted(
        lead + piano
    )


@pytest.mark.parametrize(("metre", "swing"), [("4/4", 0), ("4/4", 1), ("3/4", 0.5), ("6/8", 0)])
def test_a_band_that_plays_loosely_is_written_on_the_beats_that_it_meant(read, metre, swing):
    cue = band_cue(1, metre=metre, swing=swing)
    # The same seed gives the same notes, which unswung lie within a few pulses of their eighths.
    meant = pitched_notes(band_cue(1, metre=metre))
    assert sorted((onset, pitch) for onset, _, pitch in struck(read(cue))) == sorted(
        (round(note.onset_pulses / TICK) * TICK, note.pitch) for note in meant
    )


def test_a_composed_cue_has_all_of_its_notes_in_full_bars(read, cue):
    score = read(cue)
    assert sorted(pitch for *_, pitch in struck(score)) == sorted(
        note.pitch for note in pitched_notes(cue)
    )
    for bar in score.recurse().getElementsByClass("Measure"):
        assert bar.highestTime == bar.barDuration.quarterLength


def test_the_midi_file_has_every_note_exactly_as_it_is_played(cue, tmp_path):
    write_midi(cue, tmp_path / "cue.mid")
    file = midi.MidiFile()
    file.readstr((tmp_path / "cue.mid").read_bytes())
    assert file.ticksPerQuarterNote == BEAT
    for track, part in zip(file.tracks[1:], cue.score.tracks, strict=True):
        events = midi.translate.getTimeForEvents(track)
        starts = [(at, each.pitch, each.velocity) for at, each in events if each.isNoteOn()]
        ends = [(at, each.pitch) for at, each in events if each.isNoteOff()]
        assert sorted(starts) == sorted((n.onset_pulses, n.pitch, n.velocity) for n in part.notes)
        assert sorted(ends) == sorted((n.end_pulses, n.pitch) for n in part.notes)


def test_every_key_is_read_as_itself(either):
    for name in (*MAJORS, *MINORS):
        key = either(make_cue(TUNE, key=name)).recurse().getElementsByClass("Key")[0]
        assert key.tonic.name.replace("-", "b") + "m" * (key.mode == "minor") == name


def test_a_scene_in_another_key_changes_the_signature_at_its_bar(either):
    scenes = tuple(
        ScenePlan(start, start + 2, "pop", "calm", Key.parse(key), ("lead",))
        for start, key in ((0, "D"), (2, "Fm"))
    )
    cue = make_cue(TUNE, key="D", scenes=scenes, plans={1: {"scene": 1}})
    keys = either(cue).parts[0].flatten()["Key"]
    assert [(key.offset, key.sharps) for key in keys] == [(0, 2), (4, -4)]


@pytest.mark.parametrize(
    ("metre", "ticks", "signatures"),
    [
        ("4/4", (16, 8, 16, 3, 16), ["4/4", "2/4", "4/4", "3/16", "4/4"]),
        ("3/4", (12, 4, 12), ["3/4", "1/4", "3/4"]),
        ("6/8", (12, 6, 12), ["6/8", "3/8", "6/8"]),
    ],
)
def test_metres_and_short_bars_start_where_they_should(either, metre, ticks, signatures):
    starts = list(accumulate(ticks[:-1], initial=0))
    notes = [(start * TICK, TICK, 60) for start in starts]
    cue = in_metre(make_cue({"lead": notes}, [(each, 120) for each in ticks]), metre)
    found = either(cue).parts[0].flatten()["TimeSignature"]
    assert [(each.offset, each.ratioString) for each in found] == [
        (Fraction(start, 4), signature) for start, signature in zip(starts, signatures, strict=True)
    ]


@pytest.mark.parametrize("key", ["C", "Eb", "F#m"])
def test_each_chord_symbol_names_the_notes_and_bass_of_its_chord(read, key):
    pairs = zip(cycle(MAJORS), QUALITIES, strict=False)
    chords = [Chord.parse(root + name) for root, name in pairs]
    chords += map(Chord.parse, ("C/E", "Am7/G", "Bb/C"))
    plans = {bar: {"harmony": (chord, chord)} for bar, chord in enumerate(chords)}
    cue = make_cue({"lead": []}, [(16, 120)] * len(chords), key=key, plans=plans)
    shift = Key.parse(key).semitones_from_home
    symbols = read(cue).parts[0].flatten()["ChordSymbol"]
    for bar, (symbol, chord) in enumerate(zip(symbols, chords, strict=True)):
        tones = {(tone + shift) % 12 for tone in chord.tones}
        assert (symbol.offset, symbol.bass().pitchClass) == (4 * bar, (chord.bass + shift) % 12)
        # Players leave a note or two out of an eleventh or a thirteenth, and music21 does not.
        thinned = "11th" in symbol.chordKind or "13th" in symbol.chordKind
        assert tones <= {*symbol.pitchClasses} if thinned else tones == {*symbol.pitchClasses}
