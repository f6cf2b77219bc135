import zipfile

import pytest

from exporting.notation.playback import converted, needs_musescore
from inputs.tunes.scores import BACK, FORWARD, ending, mark, note, notes, score, words
from vbgm.inputs.tunes.files import read_music
from vbgm.inputs.tunes.melody import notes_of
from vbgm.support.errors import InputError

C, D, E, F, G = (note(name, 16) for name in ("C4", "D4", "E4", "F4", "G4"))
SEGNO, CODA = mark("<segno/>"), mark("<coda/>")
OPEN_ENDING = '<barline location="left"><ending number="1" type="start"/></barline>'
SIMILE = '<attributes><measure-style><measure-repeat type="start">1'
SIMILE += "</measure-repeat></measure-style></attributes>"


@pytest.fixture
def read(tmp_path):
    def reading(text, encoding="utf-8"):
        (tmp_path / "a.xml").write_bytes(text.encode(encoding))
        return read_music(tmp_path / "a.xml")

    return reading


def played(piece):
    return [
        (n.onset_pulses / 240, n.duration_pulses / 240, n.pitch) for n in notes_of(piece.tracks)
    ]


def test_ties_chords_voices_and_grace_notes(read):
    upper = (
        note("G4", 0, "<grace/>")
        + note("E4", 16, '<tie type="start"/>')
        + note("C5", 16, "<chord/>")
    )
    lower = (
        "<backup><duration>16</duration></backup>"
        + note("-", 8)
        + note("E4", 8, "<voice>2</voice>")
    )
    piece = read(score(upper + lower, note("E4", 4, '<tie type="stop"/>')), "utf-16")
    assert played(piece) == [(0, 16, 72), (0, 20, 64), (8, 8, 64)]


def test_a_transposing_instrument_is_read_as_it_sounds(read):
    tenor = "<key><fifths>1</fifths></key><transpose><chromatic>-2</chromatic>"
    piece = read(score(D, attributes=f"{tenor}<octave-change>-1</octave-change></transpose>"))
    assert (played(piece), piece.keys[0].sharps) == ([(0, 16, 48)], -1)


def test_a_drum_is_its_instruments_and_a_tempo_its_marks(read):
    entry = '<midi-instrument id="a"><midi-unpitched>43</midi-unpitched></midi-instrument>'
    mark = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 40</per-minute>"
    bar = f"<direction><direction-type><metronome>{mark}</metronome></direction-type></direction>"
    bar += '<note><unpitched/><duration>4</duration><instrument id="a"/></note>'
    (track,) = read(score(bar, entry=entry)).tracks
    assert (track.is_drum, track.pitches.tolist(), track.end_seconds.tolist()) == (True, [42], [1])


@pytest.mark.parametrize(
    ("bars", "order"),
    [
        ((C, FORWARD + D + BACK, E), "CDDE"),
        ((C + BACK, D + BACK.replace("/>", ' times="3"/>')), "CCDDD"),
        ((C, ending(1, D) + BACK, ending(2, E), F + BACK), "CDCEFF"),
        ((C, ending("1, 2", D) + BACK, ending(3, E)), "CDCDCE"),
        ((C + BACK, D + '<sound fine="yes"/>', E + '<sound dacapo="yes"/>'), "CCDECD"),
        (
            (
                C,
                '<sound segno="s"/>' + D + '<sound tocoda="c"/>',
                E + '<sound dalsegno="s"/>',
                '<sound coda="c"/>' + F,
            ),
            "CDEDF",
        ),
        # An ending lasts until its repeat sign, wherever its bracket stops.
        ((C, ending(1, D), E + BACK, ending(2, F), G), "CDECFG"),
        ((C, OPEN_ENDING + D, E + BACK, F, G), "CDECFG"),
        ((C, ending(1, D), ending(2, E), F), "CDCEF"),
        ((C, ending("1-3", D) + BACK, ending(4, E)), "CDCDCDCE"),
        ((C, ending(1, D) + BACK, ending(2, E) + BACK, ending(3, F)), "CDCECF"),
        (
            (C, ending(1, D) + BACK, ending(2, E), FORWARD + F, ending(1, G) + BACK, ending(2, C)),
            "CDCEFGFC",
        ),
        ((C + FORWARD.replace("left", "right"), D + BACK), "CDD"),
        ((C, FORWARD + D + words("3x"), E + BACK, F + BACK), "CDEDEDEFF"),
        ((C, SIMILE + note("-", 16), SIMILE.replace("start", "stop") + D), "CCD"),
        # Jumps that are only printed.
        ((C, D + words("Fine"), E + words("D.C. al Fine")), "CDECD"),
        ((C, D + words("FINE."), E + words("Da capo")), "CDECD"),
        ((C + BACK, D + words("(Fine)"), E + words("D.C. al fine con rep.")), "CCDECCD"),
        ((C, SEGNO + D + words("To Coda"), E + words("D.S. al Coda"), words("Coda") + F), "CDEDF"),
        ((C, SEGNO + D + CODA, E + words("Dal Segno al") + CODA, CODA + F), "CDEDF"),
        ((C, words("\U0001d10b") + D + words("al \U0001d10c"), E + words("D.S."), F), "CDEDF"),
        ((C + CODA, D + words("D.C. al Coda"), CODA + E + BACK, F), "CDCEEF"),
        ((C, ending(1, D) + BACK, ending(2, E + words("Fine")), F + words("D.C.")), "CDCEFCE"),
        ((C, ending(1, D) + BACK, E + words("Fine"), F + words("D.C.")), "CDCEFCE"),
        ((C, ending(1, D) + BACK, ending(2, E + words("D.C.")), ending(3, F)), "CDCECF"),
        ((C, D + words("I feel fine"), E + words("Washington, D.C.")), "CDE"),
    ],
)
def test_repeats_and_jumps_are_taken(read, bars, order):
    assert "".join("C D EF G"[pitch - 60] for _, _, pitch in played(read(score(*bars)))) == order


def test_a_compressed_score_is_the_same(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.mxl", "w") as archive:
        archive.writestr(
            "META-INF/container.xml", '<container><rootfile full-path="b/c.xml"/></container>'
        )
        archive.writestr("b/c.xml", score(C))
    assert played(read_music(tmp_path / "a.mxl")) == [(0, 16, 60)]


@needs_musescore
def test_musescores_own_file_is_read_through_it(cue, tmp_path):
    from vbgm.exporting.notation.musicxml import write_musicxml

    write_musicxml(cue, path := tmp_path / "a.musicxml")
    saved = read_music(converted(path, ".mscz"))
    assert {(at, pitch) for at, _, pitch in played(saved)} == {
        (at, pitch) for at, _, pitch in played(read_music(path))
    }


def test_without_musescore_its_file_gets_advice(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "a.mscz").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"install MuseScore.*export a\.mscz from it as MusicXML"):
        read_music(tmp_path / "a.mscz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("C D E", "not a MIDI, MusicXML or MuseScore file"),
        ("<html/>", "not a MusicXML score"),
        (score(C)[:-9], "damaged"),
        (score(notes("H4")), "damaged"),
        (score(note("C4", "inf")), "damaged"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "c">]><score-partwise>&b;</score-partwise>', "entities"),
        (score(C + BACK.replace("/>", ' times="999999999"/>')), "limit"),
    ],
)
def test_what_is_no_score_says_why(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
