"""Random chains of revisions, through the calls that users make."""

import random

import numpy as np
import pytest

import vbgm
from listening import moved_notes, onset_seconds
from revision.chains import CHANGES_IN_A_CHAIN, chain
from vbgm import pipeline
from vbgm.cue.brief import Brief
from vbgm.cue.checks import check_cue
from vbgm.cue.fit import LOCKED
from vbgm.cue.scenes import span_of
from vbgm.models.tokens.scores import notes_by_bar

SECONDS = 48
WORDS = ["sad", "energetic, rock", "piano", "silent", "build", "intensity:0.1", "gain:-9"]
WHOLE_CUE = [
    {},
    {"intensity": 0.8},
    {"mood": "warm"},
    {"gain": -3},
    {"genre": "jazz"},
    {"instruments": "drums,bass,strings,lead"},
    {"sound": "lead=marimba"},
    {"tempo": 100},
    {"mood": "auto"},
    {"parts": "bass"},
]


def random_change(cue, rng):
    first = rng.randint(1, len(cue.sheet.bars) - 3)
    bars = f"{first}-{first + rng.randint(0, 3)}"
    start = rng.uniform(2, SECONDS - 10)
    return rng.choice(
        [
            {"scene": f"{start:.2f}-{start + rng.uniform(3, 9):.2f}={rng.choice(WORDS)}"},
            {"bars": bars, **rng.choice([{}, {"intensity": 0.1}, {"gain": -12}, {"mood": "dark"}])},
            {"lock": bars, **rng.choice([{}, {"parts": cue.sheet.instruments[-1]}])},
            {"hit": [f"{start:.3f}={rng.choice(['accent', 'accent', 'stop', 'section'])}"]},
            rng.choice(WHOLE_CUE),
        ]
    )


def locked_notes(cue):
    """Each locked part's notes, bar by bar, from the bar's start."""
    found, tempo_map = [], cue.sheet.tempo_map
    for track in cue.score.tracks:
        bars = notes_by_bar(track, tempo_map)
        for notes, start, pulses in zip(
            bars, tempo_map.played_seconds, tempo_map.played_pulses, strict=False
        ):
            if notes and any(
                lock.start_seconds <= start + 0.01 < lock.end_seconds
                and track.name in (lock.parts or [track.name])
                for lock in cue.brief.locks
            ):
                found.append(
                    (
                        track.name,
                        [
                            (n.onset_pulses - pulses, n.duration_pulses, n.pitch, n.velocity)
                            for n in notes
                        ],
                    )
                )
    return found


def touched_spans(cue, change):
    """Where a local change may alter notes; None for one to the whole cue."""
    seconds = cue.sheet.tempo_map.bar_seconds
    phrase = 4 * max(bar.seconds for bar in cue.sheet.tempo_map.played) + 0.1
    if "bars" in change:
        first, last = map(int, change["bars"].split("-"))
        return [(seconds[first - 1] - 0.15, seconds[last])]
    if "scene" in change:
        start, end = map(float, change["scene"].partition("=")[0].split("-"))
        return [(start - phrase, end + phrase)]
    if "hit" in change:
        times = [float(change["hit"][0].partition("=")[0]), *(h.seconds for h in cue.brief.hits)]
        return [(time - phrase, time + phrase) for time in times]
    return [] if change.keys() & {"lock", "gain", "sound"} else None


def directions_at(cue, seconds):
    found = {}
    for scene in cue.brief.scenes:
        if span_of(scene)[0] <= seconds < span_of(scene)[1]:
            found |= {n: v for n, v in vars(scene).items() if v and not n.endswith("seconds")}
    return found


@pytest.mark.parametrize("first", range(0, 60, 10))
def test_locks_and_edits_outlast_any_chain_of_changes_and_most_changes_are_allowed(first):
    steps = [step for seed in range(first, first + 10) for step in chain(seed)]
    assert len(steps) == 10 * (1 + CHANGES_IN_A_CHAIN)
    assert sum(bool(step.refusal) for step in steps) < len(steps) / 3


@pytest.mark.parametrize("seed", [*range(6), 13])
def test_no_scene_lock_or_local_change_is_lost_in_a_chain_of_revisions(seed, small_model):
    rng = random.Random(seed)
    cue = vbgm.score(duration=SECONDS, genre="pop", intensity=0.3, model=small_model, seed=seed)
    for step in range(8):
        change = random_change(cue, rng)
        try:
            new = vbgm.revise(cue, **change, **({} if "lock" in change else {"seed": step}))
        except vbgm.InputError as error:
            if "unlock first" not in str(error):
                raise
            continue
        check_cue(new)
        spans = touched_spans(cue, change)

        def untouched(seconds, spans=spans):
            return not any(start <= seconds < end for start, end in spans or ())

        kept = locked_notes(new)
        assert all(bar in kept for bar in locked_notes(cue)), change
        for seconds in filter(untouched, np.arange(0.5, SECONDS)):
            assert directions_at(new, seconds) == directions_at(cue, seconds), change
        if spans is not None:
            assert not list(filter(untouched, moved_notes(cue, new))), change
        onsets = onset_seconds(new)
        for scene in new.sheet.scenes:
            inside = (onsets > scene.start_seconds) & (onsets < scene.end_seconds - 0.05)
            assert not (scene.silent and inside.any()), change
        for hit in new.sheet.hits:
            assert hit.problem or abs(onsets - hit.seconds).min() < 0.002, change
        cue = new


def test_unlocking_a_bar_that_missed_a_cut_changes_no_note(rhythm, small_model):
    cue = pipeline.score(rhythm, Brief(genre="pop", intensity=0.1, model=small_model, seed=2))
    locked = vbgm.revise(cue, lock="2-5")
    moved = (vbgm.revise(locked, tempo=tempo, seed=0) for tempo in range(170, 100, -6))
    missed = next(new for new in moved if LOCKED in [hit.problem for hit in new.sheet.hits])
    unlocked = vbgm.revise(missed, unlock="all")
    assert unlocked.score == missed.score
    assert LOCKED not in [hit.problem for hit in unlocked.sheet.hits]


def test_a_locked_chord_before_a_silence_stays_there_at_a_new_tempo(small_model):
    cue = vbgm.score(duration=40, genre="pop", scene="15-22=silent", model=small_model, seed=0)
    closing = next(bar for bar, plan in enumerate(cue.sheet.bars, 1) if plan.final)
    (lock,) = vbgm.revise(vbgm.revise(cue, lock=str(closing)), tempo=150, seed=0).brief.locks
    assert 12 < lock.start_seconds < 15


def test_a_section_hit_late_in_a_locked_bar_has_its_theme_from_the_next_bar(small_model):
    cue = vbgm.score(duration=24, genre="pop", tempo=120, model=small_model, seed=0)
    locked = vbgm.revise(cue, lock="3")
    new = vbgm.revise(locked, hit="5.3=section", seed=0)
    assert locked_notes(new) == locked_notes(locked)
    theme = max(plan.theme for plan in cue.sheet.bars) + 1
    assert [bar for bar, plan in enumerate(new.sheet.bars, 1) if plan.theme == theme] == [
        4,
        5,
        6,
        7,
    ]
