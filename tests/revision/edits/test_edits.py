import random
import zipfile
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mido import MetaMessage, MidiFile, merge_tracks
from vbgm.plugins.musescore.playback import set_playback

from exporting.notation.cues import BEAT, TICK, band_cue, in_metre, make_cue, tangle, with_notes
from exporting.notation.playback import converted, needs_musescore
from songs import note_events
from songs import write_midi as write_events
from vbgm.exporting.midi import write_midi
from vbgm.exporting.notation.musicxml import write_musicxml
from vbgm.inputs.tunes.files import read_music
from vbgm.music.notes import Note
from vbgm.revision.edits import notes as edits
from vbgm.revision.edits.cue import with_edits
from vbgm.support.errors import InputError

CUE = band_cue(1, swing=0.7)


def edited_notes(cue, path):
    return edits.edited_notes(cue, read_music(path), path)


def notes_of(cue):
    return {track.name: list(track.notes) for track in cue.score.tracks}


def from_a_daw(parts, path, *, resolution=480, flat=False, late=0, names=None):
    """Every track on channel 1, in reverse order, at 120 BPM."""
    seconds_at = CUE.sheet.tempo_map.seconds_at

    def units(pulses):
        return round(resolution * (2 * seconds_at(pulses) if flat else (pulses + late) / BEAT))

    tracks = []
    for name, notes in reversed(parts.items()):
        timed = [
            (
                units(n.onset_pulses),
                units(n.end_pulses) - units(n.onset_pulses),
                n.pitch,
                n.velocity,
            )
            for n in notes
        ]
        title = MetaMessage("track_name", name=(names or {}).get(name, f"Track {len(tracks)}"))
        tracks.append([(0, title), *note_events(timed)])
    return write_events(path, tracks, resolution)


@pytest.mark.parametrize(
    "options",
    [
        {"resolution": 96},
        {"resolution": 15360},
        {"flat": True},
        {"flat": True, "resolution": 96},
        {"late": 4 * BEAT},
    ],
)
def test_an_unchanged_file_from_a_daw_changes_nothing(tmp_path, options):
    assert edited_notes(CUE, from_a_daw(notes_of(CUE), tmp_path / "a.mid", **options)) == notes_of(
        CUE
    )


def test_type_0_is_told_apart_by_its_channels(cue, tmp_path):
    write_midi(cue, path := tmp_path / "a.mid")
    MidiFile(type=0, ticks_per_beat=BEAT, tracks=[merge_tracks(MidiFile(path).tracks)]).save(path)
    assert edited_notes(cue, path) == notes_of(cue)


@given(st.integers(0, 999))
def test_every_change_comes_back_exactly_and_nothing_else(tmp_path_factory, seed):
    rng, parts = random.Random(seed), notes_of(CUE)
    for notes in parts.values():
        for index in rng.sample(range(len(notes)), 3):
            changes = [
                {"pitch": 100 + index % 27},
                {"velocity": 127},
                {"duration_pulses": 33},
                {
                    "onset_pulses": notes[index].onset_pulses + 1,
                    "duration_pulses": notes[index].duration_pulses - 1,
                },
            ]
            notes[index] = replace(notes[index], **rng.choice(changes))
        notes[rng.randrange(len(notes))] = Note(rng.randrange(BEAT, 20 * BEAT), 777, 20, 5)
        notes.sort()
    path = from_a_daw(parts, tmp_path_factory.getbasetemp() / "edited.mid", resolution=BEAT)
    assert edited_notes(CUE, path) == parts


def test_quantising_everything_is_an_edit_too(tmp_path):
    straight = band_cue(1)
    parts = {
        name: sorted(replace(n, onset_pulses=round(n.onset_pulses / TICK) * TICK) for n in notes)
        for name, notes in notes_of(straight).items()
    }
    write_midi(with_notes(straight, parts), tmp_path / "a.mid")
    assert edited_notes(straight, tmp_path / "a.mid") == parts != notes_of(straight)


def test_a_dropped_track_is_unchanged_an_empty_one_silent_and_a_copied_line_stays_where_it_was_put(
    tmp_path,
):
    own = notes_of(CUE)
    parts = {"lead": own["lead"], "piano": own["piano"], "guitar": own["lead"], "drums": []}
    path = from_a_daw(
        parts,
        tmp_path / "a.mid",
        resolution=BEAT,
        names={"guitar": "cue 1 - Guitar", "drums": "DRUMS"},
    )
    assert edited_notes(CUE, path) == parts
    cue, remarks = with_edits(CUE, read_music(path), path)
    assert notes_of(cue) == own | parts
    assert remarks[-1].startswith("Kept the bass, strings, which a.mid lacks")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: notes_of(band_cue(2, swing=0.7)), "is not this cue's"),
        (
            lambda own: own | {"horn": [Note(BEAT, BEAT, 20, 9)]},
            "'Track 0' is none of the cue's parts",
        ),
        (
            lambda own: own | {"lead": [*own["lead"], Note(99 * BEAT, BEAT, 60, 9)]},
            "outside the music",
        ),
        (lambda own: {"all": own["piano"] + own["bass"] + own["lead"]}, "on one track"),
    ],
)
def test_a_file_that_cannot_be_taken_back_says_why(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        edited_notes(CUE, from_a_daw(change(notes_of(CUE)), tmp_path / "a.mid"))


@pytest.mark.parametrize("seed", range(4))
def test_any_cues_own_files_change_nothing(tmp_path, seed):
    cue = tangle(seed, [(3, 97.3), (16, 60), (8, 124.2), (12, 171), (16, 88)], lead_in=1)
    write_midi(cue, tmp_path / "a.mid")
    write_musicxml(cue, tmp_path / "a.musicxml")
    assert (
        edited_notes(cue, tmp_path / "a.mid")
        == edited_notes(cue, tmp_path / "a.musicxml")
        == notes_of(cue)
    )


def test_the_score_of_a_take_that_differs_in_one_part_is_refused(tmp_path):
    other = notes_of(CUE) | {"piano": notes_of(band_cue(2, swing=0.7))["piano"]}
    write_musicxml(with_notes(CUE, other), tmp_path / "a.musicxml")
    with pytest.raises(InputError, match="is not this cue's"):
        edited_notes(CUE, tmp_path / "a.musicxml")


@needs_musescore
@pytest.mark.parametrize("suffix", [".mscz", ".mid"])
def test_a_score_that_musescore_saved_unchanged_changes_nothing(tmp_path, suffix):
    write_musicxml(CUE, tmp_path / "a.musicxml")
    assert edited_notes(CUE, converted(tmp_path / "a.musicxml", suffix)) == notes_of(CUE)


@needs_musescore
@pytest.mark.parametrize("swing_ticks", [1, 2])
def test_musescores_midi_of_a_swung_legato_score_changes_nothing(tmp_path, swing_ticks):
    plain = in_metre(make_cue({"lead": []}), swing=0.5, swing_ticks=swing_ticks)
    places = [plain.sheet.tempo_map.place_pulses(0, tick) for tick in (0, 2, 4, 5, 6, 7, 8, 12, 16)]
    tune = [Note(a, b - a - 5, 60 + n, 50 + n) for n, (a, b) in enumerate(pairwise(places))]
    cue = with_notes(plain, {"lead": tune})
    write_musicxml(cue, tmp_path / "a.musicxml")
    set_playback(saved := converted(tmp_path / "a.musicxml", ".mscz"), cue)
    assert edited_notes(cue, converted(saved, ".mid")) == notes_of(cue)


@needs_musescore
def test_edits_in_musescores_own_file_come_back_with_the_cues_swing(tmp_path):
    tune = [Note(7, 950, 72, 70), Note(BEAT - 5, 955, 74, 71), Note(2 * BEAT, BEAT, 76, 72)]
    cue = with_notes(CUE, notes_of(CUE) | {"lead": tune})
    write_musicxml(cue, tmp_path / "a.musicxml")
    saved = ElementTree.parse(converted(tmp_path / "a.musicxml", ".mscx"))
    voice = saved.find("Score/Staff/Measure/voice")
    first, second, third = voice.findall("Chord")
    first.find("Note/pitch").text = "84"
    second.find("durationType").text = "eighth"
    added = "<Chord><durationType>eighth</durationType><Note><pitch>79</pitch></Note></Chord>"
    voice.insert(list(voice).index(second) + 1, ElementTree.fromstring(added))
    third.tag = "Rest"
    third.remove(third.find("Note"))
    saved.write(tmp_path / "b.mscx")
    path = converted(tmp_path / "b.mscx", ".mscz")
    assert zipfile.is_zipfile(path)
    off_beat = cue.sheet.tempo_map.place_pulses(0, 6)
    wanted = [
        Note(7, 950, 84, 70),
        Note(BEAT - 5, off_beat - BEAT + 5, 74, 71),
        Note(off_beat, 2 * BEAT - off_beat, 79, 71),
    ]
    assert edited_notes(cue, path) == notes_of(cue) | {"lead": wanted}
