import shutil

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import vbgm
from listening import part_bars
from vbgm.cue.files import read_cue
from vbgm.models.themes.known_tunes import KNOWN_TUNES_FILE, REFUSED_RUN, KnownTunes


def random_line(rng, notes):
    return np.column_stack([rng.choice([1, 2, 4], notes).cumsum(), rng.integers(60, 80, notes)])


def tune_of(cue):
    return [(16 * at + tick, p) for at, bar in enumerate(part_bars(cue, "lead")) for tick, p in bar]


@given(st.integers(0, 999), st.integers(6, 14), st.integers(-12, 12))
def test_a_run_from_a_known_tune_is_found_in_any_key_and_anywhere(seed, notes, semitones):
    rng = np.random.default_rng(seed)
    tunes, line = [random_line(rng, 40) for _ in range(20)], random_line(rng, 30)
    known = KnownTunes.of(tunes)
    assert known.longest_run(line)[0] < 10
    quoted = tunes[7][5 : 5 + notes] + np.array([line[-1, 0], semitones])
    assert known.longest_run(np.vstack([line, quoted]))[0] >= min(notes, REFUSED_RUN)


def test_a_theme_that_the_model_learned_from_is_never_used(model, tmp_path):
    options = {"duration": 30, "genre": "pop", "seed": 5}
    first = tune_of(vbgm.score(**options))
    folder = shutil.copytree(
        model.folder, tmp_path / "taught", ignore=lambda *_: [KNOWN_TUNES_FILE]
    )
    KnownTunes.of([first]).save(folder / KNOWN_TUNES_FILE)
    second = vbgm.score(model=str(folder), **options)

    def runs(line):
        steps = [tuple(step) for step in np.diff(line, axis=0).tolist()]
        return {
            tuple(steps[at : at + REFUSED_RUN - 1]) for at in range(len(steps) - REFUSED_RUN + 2)
        }

    assert runs(first)
    assert runs(first).isdisjoint(runs(tune_of(second)))


def test_the_cue_file_keeps_the_longest_shared_run(model, tmp_path):
    cue = vbgm.score(duration=30, genre="pop", seed=1, formats="mid", output=tmp_path)
    stored = read_cue(tmp_path / "music.cue.json").score.longest_shared_run
    assert stored == model.longest_known_run(tune_of(cue))[0] < REFUSED_RUN
