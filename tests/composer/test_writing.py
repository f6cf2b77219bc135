"""What the notes of a whole cue are like: its themes, its figures and its arc."""

from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import pytest

import vbgm
from listening import part_bars
from vbgm.cue.checks import check_cue
from vbgm.cue.moods import MOODS
from vbgm.lab.evaluation.plain_faults import Written, plain_faults
from vbgm.styles.style import genres

KINDS = [*({"genre": genre} for genre in genres()), {"model": "nes"}]


@pytest.fixture(scope="module")
def takes():
    """A minute in each genre, in C major or A minor."""
    moods = list(MOODS) * 3
    return [
        vbgm.score(
            duration=60, seed=seed, mood=mood, key="Am" if MOODS[mood].minor else "C", **kind
        )
        for seed, (kind, mood) in enumerate(zip(KINDS, moods, strict=False))
    ]


def test_few_takes_have_a_plain_fault_and_tunes_seldom_repeat_a_pitch(takes):
    assert sum(any(plain_faults(cue)) for cue in takes) <= len(takes) // 10
    assert fmean(again for cue in takes for again in Written.of(cue).repeats) <= 0.2


@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        ("lead", lambda pitch: pitch - 24, "the accompaniment is above the tune"),
        ("lead", lambda _: 84, "the tune stays on one note"),
        ("bass", lambda _: 36, "the bass stays on one note"),
        ("bass", lambda pitch: pitch + 24, "there is no low end"),
        ("piano", lambda pitch: pitch - 24, "low notes are close together"),
        ("piano bass", lambda _: 36, "the accompaniment is bare"),
    ],
)
def test_a_plain_fault_is_found_when_it_is_put_in(name, change, fault):
    cue = vbgm.score(duration=40, genre="pop", instruments="bass,piano,lead", intensity=0.1, seed=1)
    tracks = [
        replace(t, notes=tuple(replace(n, pitch=change(n.pitch)) for n in t.notes))
        if t.name in name
        else t
        for t in cue.score.tracks
    ]
    assert fault not in plain_faults(cue)
    assert fault in plain_faults(replace(cue, score=replace(cue.score, tracks=tuple(tracks))))


def test_a_theme_states_its_motif_again_and_closes_on_the_tonic_by_step(takes):
    restated, closed = [], []
    for cue in takes:
        bars = part_bars(cue, "lead")
        first = next(at for at, bar in enumerate(bars) if bar)
        theme = bars[first : first + 8]
        rhythms = [[tick for tick, _ in bar] for bar in theme]
        restated.append(rhythms[0] in rhythms[1:])
        line = [pitch for bar in theme[6:] for _, pitch in bar]
        tonic = cue.sheet.key.tonic
        closed.append(any(b % 12 == tonic and abs(a - b) in (1, 2) for a, b in pairwise(line)))
    assert all(restated)
    assert fmean(closed) > 0.9


def test_the_bass_starts_a_chord_on_its_bass_note_and_the_tune_on_one_of_its_own(takes):
    on_bass, on_chord = [], []
    for cue in takes:
        bars = zip(cue.sheet.bars, part_bars(cue, "bass"), part_bars(cue, "lead"), strict=True)
        for plan, bass, tune in bars:
            on_bass += [pitch % 12 == plan.harmony[0].bass for tick, pitch in bass if not tick]
            on_chord += [pitch % 12 in plan.harmony[0].tones for tick, pitch in tune if not tick]
    assert all(on_bass)
    assert fmean(on_chord) > 0.8


def test_every_take_opens_with_its_own_tune(takes):
    openings = {str([bar for bar in part_bars(cue, "lead") if bar][:2]) for cue in takes}
    assert len(openings) == len(takes)


def test_a_jazz_bass_walks(takes):
    cue = next(cue for cue in takes if cue.sheet.genre == "jazz")
    bars = part_bars(cue, "bass")[:-1]
    walks = [{0, 4, 8, 12} <= {t for t, _ in bar} and len({p for _, p in bar}) > 2 for bar in bars]
    assert fmean(walks) > 0.8


def test_three_minutes_bring_the_theme_back_and_parts_come_and_go_between_phrases():
    band = "drums,bass,piano,guitar,strings,lead"
    cue = vbgm.score(duration=180, genre="pop", instruments=band, seed=2)
    plans, tune = cue.sheet.bars[:-1], part_bars(cue, "lead")
    motif = next(bar for bar in tune if bar)
    assert motif in tune[len(tune) // 3 :]
    changes = [b for a, b in pairwise(plans) if a.parts != b.parts]
    assert len(changes) > 3
    assert all(plan.theme_bar % 4 == 0 for plan in changes)


@pytest.mark.parametrize(("smooth", "leaping"), [("dark", "epic"), ("tense", "happy")])
def test_moods_differ_in_their_notes_at_one_tempo_and_in_one_key(smooth, leaping):
    def leaps(mood):
        options = {"genre": "cinematic", "tempo": 100, "key": "Am", "duration": 40}
        cues = (vbgm.score(mood=mood, seed=seed, **options) for seed in range(5))
        return fmean(
            abs(a - b) > 2 for c in cues for (_, a), (_, b) in pairwise(Written.of(c).tune)
        )

    assert leaps(leaping) > leaps(smooth) + 0.04


@pytest.mark.parametrize("metre", ["3/4", "6/8"])
@pytest.mark.parametrize("kind", [{"genre": "solo-piano"}, {"genre": "pop"}, {"model": "nes"}])
def test_other_metres_are_written_as_well(metre, kind):
    cue = vbgm.score(duration=40, metre=metre, seed=3, **kind)
    check_cue(cue)
    assert not list(plain_faults(cue))
    rhythms = [[tick for tick, _ in bar] for bar in part_bars(cue, "lead") if bar]
    assert rhythms[0] in rhythms[1:8]
