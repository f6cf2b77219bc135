"""Prompts, from the words to the notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from vbgm import InputError
from vbgm.cue.doublings import doubled_lines
from vbgm.cue.names import sounds_for
from vbgm.cue.prompt import Prompt
from vbgm.exporting.report import summary
from vbgm.music.harmony import Key
from vbgm.styles.style import genres
from vbgm.styles.words import vocabulary

CHARITY = "hopeful, for a charity film, no drums, about 90 bpm"


def playing(cue, first_seconds=0, last_seconds=1e4):
    first, last = map(cue.sheet.tempo_map.pulses_at, (first_seconds, last_seconds))
    notes = ((track, note) for track in cue.score.tracks for note in track.notes)
    heard = ((track.name, note.role) for track, note in notes if first <= note.onset_pulses < last)
    return {name for names in heard for name in names if name}


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("90bpm", "tempo_range_bpm", (90, 90)),
        ("around 100 BPM", "tempo_range_bpm", (96, 103)),
        ("tempo: 112\u2013124", "tempo_range_bpm", (112, 124)),
        ("under 90 bpm", "tempo_range_bpm", (72, 90)),
        ("a 90 second ad from the 80s", "tempo_range_bpm", ()),
        ("not too fast", "tempo_range_bpm", (72, 108)),
        ("in F sharp minor", "key", Key.parse("F#m")),
        ("key of Bb", "key", Key.parse("Bb")),
        ("in a minor", "key", Key.parse("Am")),
        ("in a minor key", "key", None),
        ("in a minor key", "minor", True),
        ("I am planning a major launch", "minor", None),
        ("no drums, bass or loud guitar", "parts_out", {"drums", "bass", "guitar"}),
        ("no drums, piano and strings", "parts_out", {"drums"}),
        ("drum-free and without a melody", "parts_out", {"drums", "lead"}),
        ("no drums; piano or guitar", "parts_out", {"drums"}),
        ("no drums/bass", "parts_out", {"drums", "bass"}),
        ("no drums and piano only", "parts_out", {"drums"}),
        ("I don't want big heavy drums", "parts_out", {"drums"}),
        ("piano, drums are not needed", "parts_out", {"drums"}),
        ("avoid: drums, bass. Warm piano", "parts_out", {"drums", "bass"}),
        ("no drums, guitar, or strings", "parts_out", {"drums", "guitar", "strings"}),
        ("no vocals soft piano", "parts_in", {"piano"}),
        ("not sad, happy or upbeat", "mood", "happy"),
        ("non-stop action", "mood", "energetic"),
        ("rock with a guitar solo", "only", False),
        ("just calm, piano", "only", False),
        ("piano, nothing else", "only", True),
        ("just a soft piano", "only", True),
        ("for episode 100", "tempo_range_bpm", ()),
        ("upbeat, 120", "tempo_range_bpm", (120, 120)),
        ("100 bpm max", "tempo_range_bpm", (80, 100)),
        ("not over 100 bpm", "tempo_range_bpm", (80, 100)),
        ("120+ bpm", "tempo_range_bpm", (120, 150)),
        ("not too fast, not too slow", "tempo_range_bpm", (92, 112)),
        ("in B flat", "key", Key.parse("Bb")),
        ("A minor piano piece", "key", Key.parse("Am")),
        ("D dorian", "key", Key.parse("Dm")),
        ("a tour in D.C.", "key", None),
        ("fast food", "tempo_range_bpm", ()),
        ("happy, sad, upbeat", "readings", ("happy (upbeat)", "outweighed (sad)")),
        ("beatless", "parts_out", {"drums"}),
        ("not too sad piano", "parts_in", {"piano"}),
        ("I don\u2019t want anything dark or scary", "avoided", {"dark", "tense"}),
        ("not cheesy, no vocals, uplifting", "mood", "happy"),
        ("MELANCOLIC", "mood", "sad"),
        ("boom-bap", "genre", "hiphop"),
        ("first dance", "genre", None),
        ("first dance", "uses", ("weddings",)),
        ("for a charity film", "leanings", ()),
        ("sad zorbly piano, vocals", "unread", ("zorbly", "vocals")),
    ],
)
def test_a_prompt_is_read_as_an_editor_means_it(text, field, value):
    assert getattr(Prompt.parse(text), field) == value


@given(st.text(max_size=40) | st.lists(st.sampled_from(sorted(vocabulary().senses))).map(" ".join))
def test_any_words_give_music(text):
    assert playing(vbgm.score(duration=3, prompt=text[:200], seed=0))


def test_each_instrument_names_sounds_and_genres_that_exist():
    for instrument in vocabulary().instruments.values():
        assert set(instrument.sounds) <= set(sounds_for(instrument.part))
        assert set(instrument.genres) <= set(genres())


def test_a_prompt_is_followed_and_the_summary_says_how_it_was_read():
    cue = vbgm.score(duration=12, prompt=f"{CHARITY}, zorbly, in D", key="F", seed=1)
    assert (cue.sheet.mood, str(cue.sheet.key)) == ("warm", "F major")
    assert 87 <= cue.sheet.tempo_map.base_bpm <= 93
    assert "drums" not in playing(cue)
    assert summary(cue).splitlines()[3:6] == [
        "Prompt read as: warm (hopeful), for causes (charity), no drums, 87-93 BPM (about 90 bpm),"
        " D major (in D)",
        "Not understood in the prompt: zorbly",
        "Your options or the model win over the prompt for: key",
    ]


@pytest.mark.parametrize(
    ("prompt", "heard", "silent"),
    [
        ("epic orchestral, no drums", {"strings"}, {"drums"}),
        ("pop, no melody", {"drums"}, {"lead"}),
        ("jazz with strings", {"strings", "bass"}, set()),
        ("just guitar and bass", {"guitar", "bass"}, {"drums", "piano", "strings"}),
        ("8-bit with piano", {"p1"}, set()),
        ("8-bit boss fight without drums", {"p1"}, {"no"}),
    ],
)
def test_the_instruments_that_are_named_play_and_those_ruled_out_do_not(prompt, heard, silent):
    parts = playing(vbgm.score(duration=16, prompt=prompt, seed=2))
    assert (heard - parts, silent & parts) == (set(), set())


def test_an_instrument_has_its_own_sound_in_a_genre_that_would_use_a_synth():
    cue = vbgm.score(duration=6, prompt="house with piano and flute", sound="lead=harp", seed=0)
    sounds = {track.name: track.sound for track in cue.score.tracks}
    assert (sounds["piano"].endswith("piano"), sounds["lead"]) == (True, "harp")


def sounds_heard(cue):
    tracks = [track for track in cue.score.tracks if track.notes]
    doubling = (line for track in tracks for line in doubled_lines(track, cue.sheet))
    return {each.sound for each in (*tracks, *doubling)}


@pytest.mark.parametrize(
    ("genre", "unwanted"), [("acoustic", "guitar"), ("synthwave", "synths"), ("corporate", "bells")]
)
def test_a_sound_that_is_ruled_out_is_in_no_part_and_doubles_none(genre, unwanted):
    barred = set(Prompt.parse(unwanted).wanted[0].sounds)
    cue = vbgm.score(duration=25, genre=genre, mood="happy", seed=0)
    assert sounds_heard(cue) & barred
    revised = vbgm.revise(cue, prompt=f"no {unwanted}")
    assert not sounds_heard(revised) & barred
    assert "lead" in playing(revised)


def test_music_with_no_drums_keeps_its_doublings():
    cue = vbgm.score(duration=25, prompt="happy, corporate pop, no drums", seed=0)
    assert "glockenspiel" in sounds_heard(cue)


def test_a_sound_goes_with_the_prompt_that_asked_for_it():
    cue = vbgm.score(duration=8, genre="pop", mood="happy", prompt="with ukulele", seed=0)
    assert "ukulele" in sounds_heard(cue)
    assert "ukulele" in sounds_heard(vbgm.revise(cue, intensity=0.6))
    assert "ukulele" not in sounds_heard(vbgm.revise(cue, prompt="no drums"))


def test_the_summary_names_all_that_the_options_overrule():
    options = {"genre": "pop", "mood": "sad", "key": "C", "prompt": "rock or jazz, not sad, minor"}
    assert "the prompt for: genre, mood, key" in summary(vbgm.score(duration=4, **options))


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("900 bpm", "the prompt's tempo"),
        ("sad " * 300, "past the limit"),
        ("no drums, bass, piano or guitar, no strings, no melody", "rules out every instrument"),
    ],
)
def test_a_prompt_that_cannot_be_played_says_why(prompt, cause):
    with pytest.raises(InputError, match=cause):
        vbgm.score(duration=4, prompt=prompt)


def test_a_new_prompt_replaces_all_that_the_old_one_said_and_other_revisions_keep_it():
    cue = vbgm.score(duration=12, prompt="sad rock, no drums, 80 bpm", seed=1)
    quieter = vbgm.revise(cue, gain=-6)
    assert [t.notes for t in quieter.score.tracks] == [t.notes for t in cue.score.tracks]
    assert quieter.brief.is_open("mood")
    assert vbgm.revise(cue, mood="dark").sheet.mood == "dark"
    again = vbgm.revise(quieter, prompt="happy pop")
    assert (again.sheet.mood, again.sheet.genre) == ("happy", "pop")
    assert "drums" in playing(again)
    assert again.sheet.tempo_map.base_bpm > 100


def test_a_prompt_for_some_bars_changes_those_alone():
    cue = vbgm.score(duration=25, prompt="happy rock at 120 bpm", seed=1)
    revised = vbgm.revise(cue, bars="5-8", prompt="no drums")
    assert str(revised.brief.prompt) == "happy rock at 120 bpm"
    spans = ((4, 7.9), (8.1, 15.9), (16.1, 20))
    assert ["drums" in playing(revised, *span) for span in spans] == [True, False, True]


def test_some_bars_can_be_slower_but_cannot_have_their_own_metre():
    cue = vbgm.score(duration=25, prompt="happy rock at 120 bpm", seed=1)
    tempo_map = vbgm.revise(cue, bars="5-8", prompt="slow").sheet.tempo_map
    assert 64 <= tempo_map.played[5].bpm <= 86
    with pytest.raises(InputError, match="the metre is the whole cue's"):
        vbgm.revise(cue, bars="5-8", prompt="waltz")


def test_scenes_and_markers_take_a_prompts_words(tmp_path):
    (tmp_path / "hits.txt").write_text(
        f"10 scene: {CHARITY}\n20 scene: for a funeral, in E minor\n"
    )
    cue = vbgm.score(duration=30, genre="pop", mood="happy", hits=tmp_path / "hits.txt", seed=1)
    _, charity, funeral = cue.sheet.scenes
    assert (charity.mood, charity.genre, charity.tempo_range_bpm) == ("warm", "pop", (87, 93))
    assert ["drums" in playing(cue, *span) for span in ((0, 9), (10.5, 19.5))] == [True, False]
    assert (funeral.mood, str(funeral.key)) == ("sad", "E minor")


def test_the_server_reads_a_prompt_as_the_command_does(server):
    options = {"duration": 5, "prompt": CHARITY, "approach": 2, "seed": 3}
    assert vbgm.score(**options, server=server.address) == vbgm.score(**options)
