"""What makes each of the library genres itself, in its notes."""

from functools import cache
from itertools import pairwise
from statistics import fmean

import pytest

import vbgm
from listening import part_bars
from vbgm.composer.rhythms import Rhythm
from vbgm.cue.checks import check_cue
from vbgm.cue.parts import CLOSED_HAT, KICK, SNARE
from vbgm.music.tempo import PULSES_PER_TICK
from vbgm.styles.style import genres, style_of

IDIOMS = ["corporate", "trailer", "hiphop", "funk", "playful", "synthwave"]
EIGHTHS, CLAP = set(range(0, 16, 2)), 39


@cache
def take(genre, **options):
    return vbgm.score(duration=45, genre=genre, seed=1, **options)


def ticks(cue, part, pitch=None):
    """For each bar before the closing chord, those on which a part plays."""
    bars = part_bars(cue, part)[:-1]
    return [{tick for tick, own in bar if pitch in (None, own)} for bar in bars]


def lengths(cue, part):
    (track,) = (track for track in cue.score.tracks if track.name == part)
    return [note.duration_pulses / PULSES_PER_TICK for note in track.notes]


@pytest.mark.parametrize("genre", genres())
def test_a_styles_rhythms_each_fill_a_bar(genre):
    for writing in (style_of(genre).writing, style_of(genre, fast=True).writing):
        texts = [text for own in writing.rhythms.values() for text in own]
        for text in [*texts, *(layer.rhythm for layer in writing.percussion)]:
            assert len(text) == 16
            assert set(text) <= set("Xx?.")
            assert Rhythm.parse(text).required


def test_corporate_has_a_steady_pulse_and_claps_that_come_in_as_it_lifts():
    cue = take("corporate", mood="happy")
    assert fmean(bar >= {0, 4, 8} for bar in ticks(cue, "drums", KICK)) > 0.9
    for part in ("bass", "guitar"):
        assert fmean(bar >= EIGHTHS for bar in ticks(cue, part)) > 0.8
    claps = ticks(cue, "drums", CLAP)
    assert not claps[0]
    assert 4 in claps[-2]


def test_a_trailer_rises_in_acts_over_an_ostinato():
    cue = take("trailer")
    acts = [plan.dynamics for plan in cue.sheet.bars[:-1] if not plan.theme_bar]
    assert acts == sorted(acts)
    assert acts[-1] > acts[0] + 0.4
    drums, ostinato = ticks(cue, "drums"), ticks(cue, "guitar")
    assert len(drums[0]) == 1
    assert len(drums[-3]) > 6
    assert min(map(len, ostinato[:4])) >= 6
    assert len(ostinato[-3]) >= 12


@pytest.mark.parametrize("genre", ["cinematic", "pop"])
def test_epic_music_climbs_in_any_genre_but_a_loop_stays_level(genre):
    def climb(**options):
        bars = take(genre, mood="epic", **options).sheet.bars
        return bars[-2].dynamics - bars[0].dynamics

    assert climb() > 0.3
    assert abs(climb(loop=True)) < 0.1


@pytest.mark.parametrize(("tempo", "snares"), [(90, {4, 12}), (140, {8})])
def test_hiphop_is_boom_bap_or_trap_by_its_tempo_with_an_808_on_the_kick(tempo, snares):
    cue = take("hiphop", tempo=tempo)
    drums, bass = cue.score.tracks[:2]
    assert ticks(cue, "drums", SNARE)[1] == snares
    assert bass.sound == "808-bass"
    together = zip(ticks(cue, "drums", KICK), ticks(cue, "bass"), strict=True)
    assert fmean(kicks <= notes for kicks, notes in together) > 0.9
    hats = [note.onset_pulses for note in drums.notes if note.pitch == CLOSED_HAT]
    assert sum(b - a < 0.7 * PULSES_PER_TICK for a, b in pairwise(hats)) > len(cue.sheet.bars)


def test_funk_is_on_the_one_and_off_the_beat_with_short_chords_and_stabs():
    cue = take("funk")
    assert all(0 in bar for bar in ticks(cue, "bass"))
    for part in ("bass", "piano"):
        assert fmean(len(bar - EIGHTHS) >= 2 for bar in ticks(cue, part)) > 0.7
    assert 0.3 < fmean(map(bool, ticks(cue, "strings"))) < 0.9
    assert fmean(length < 1.5 for length in lengths(cue, "strings")) > 0.6


def test_playful_is_short_and_bounces_between_the_bass_and_the_chords():
    cue = take("playful")
    assert fmean(bar >= {2, 6} and 0 not in bar for bar in ticks(cue, "guitar")) > 0.6
    assert fmean(bar >= {0, 4} for bar in ticks(cue, "bass")) > 0.8
    assert fmean(length < 3 for length in lengths(cue, "lead")) > 0.7
    assert ticks(cue, "drums", CLAP)[0] == {4, 12}


def test_synthwave_has_an_arpeggio_in_sixteenths_over_a_bass_in_eighths():
    cue = take("synthwave", mood="dark")
    assert fmean(len(bar) == 16 for bar in ticks(cue, "piano")) > 0.8
    assert fmean(bar == EIGHTHS for bar in ticks(cue, "bass")) > 0.8


@pytest.mark.parametrize("genre", IDIOMS)
@pytest.mark.parametrize(
    "options",
    [
        {"metre": "3/4", "instruments": "drums,bass,piano,guitar,strings,lead"},
        {"metre": "6/8", "hit": 4.3, "control": 1},
        {"instruments": "strings", "intensity": 0},
        {"chords": "Am F/A | C5 | Bdim E7#9 | N.C.", "loop": True},
    ],
)
def test_an_idiom_bends_to_what_the_user_asks(genre, options):
    cue = vbgm.score(duration=12, genre=genre, seed=2, **options)
    check_cue(cue)
    assert all(track.notes for track in cue.score.tracks)


@pytest.mark.parametrize("genre", IDIOMS)
def test_a_part_that_is_redone_has_new_notes_and_leaves_the_others(genre):
    old = vbgm.score(duration=15, genre=genre, seed=3)
    for track in old.score.tracks:
        new = vbgm.revise(old, parts=track.name)
        pairs = zip(old.score.tracks, new.score.tracks, strict=True)
        assert [a.name for a, b in pairs if a.notes != b.notes] == [track.name]
