"""Which stills are looked at, and what is seen in real clips."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

import vbgm
from footage import scene
from vbgm.cue.analysis import Analysis, Cut, Sighting
from vbgm.cue.moods import MOODS
from vbgm.cue.segments import Segment, retime
from vbgm.styles.style import genres
from vbgm.styles.subjects import kinds, subjects
from vbgm.vision.sight.recognition import subject_vectors
from vbgm.vision.sight.samples import choose_samples


def test_every_subject_has_one_kind_and_a_vector_and_names_music_that_exists():
    named, vectors = subject_vectors()
    assert named == list(subjects()) == [each for kind in kinds().values() for each in kind.shows]
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01)
    words = [word for kind in kinds().values() for word in kind.words]
    assert len(words) == len(set(words))
    for kind in kinds().values():
        assert set(kind.moods) <= set(MOODS)
        assert set(kind.genres) <= set(genres())


def test_each_shot_is_looked_at_once_from_its_cut_and_black_frames_and_titles_never():
    title = np.zeros((180, 320, 3), np.uint8)
    title[85:95, 100:220] = 255
    shown = [0 * title, title, scene(1), scene(2), scene(3), title]
    stills = [(at / 2, shown[at // 10]) for at in range(60)]
    cuts = (Cut(14.6, 0.1), Cut(14.8, 0.7), Cut(19.9, 0.7))
    samples = choose_samples(stills, Analysis(30, cuts=cuts))
    assert [seconds for seconds, _ in samples] == [0, 14.8, 19.9]
    means = [image.mean(axis=(0, 1)) for _, image in samples]
    assert np.allclose(means, [each.mean(axis=(0, 1)) for each in shown[2:5]], atol=1)


@pytest.mark.parametrize(("seconds", "count"), [(0.04, 1), (30, 4), (3600, 44)])
def test_few_stills_are_looked_at_however_long_the_picture(seconds, count):
    times = np.linspace(0, seconds, min(round(25 * seconds), 96), endpoint=False).tolist()
    stills = [(at, scene(number, (64, 36))) for number, at in enumerate(times)]
    assert len(choose_samples(stills, Analysis(seconds))) == count


def test_a_picture_that_is_all_black_is_still_looked_at():
    stills = [(float(at), np.zeros((180, 320, 3), np.uint8)) for at in range(9)]
    assert len(choose_samples(stills, Analysis(9))) == 2


def test_a_trimmed_video_shows_only_the_subjects_that_are_left():
    seen = [Sighting(at, (name,), (1.0,)) for at, name in ((0, "a cat"), (10, "a dragon"))]
    whole = Analysis(20, sightings=tuple(seen))
    played = retime(whole, [Segment(12, 4), Segment(8, 2, rate=2)]).sightings
    assert [(each.seconds, *each.subjects) for each in played] == [
        (0, "a dragon"),
        (4, "a cat"),
        (5, "a dragon"),
    ]


@pytest.mark.skipif(
    "VBGM_TEST_SIGHT" not in os.environ, reason="needs the model in VBGM_TEST_SIGHT"
)
@pytest.mark.parametrize("name", ["wedding_1", "sport_1", "horror_3", "nes_smb_1_1"])
def test_a_real_clip_gets_music_that_suits_it(name, test_data, monkeypatch):
    monkeypatch.setenv("VBGM_DATA", os.environ["VBGM_TEST_SIGHT"])
    folder = test_data / "subjects"
    rows = csv.DictReader((folder / "labels.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    (row,) = (row for row in rows if Path(row["file"]).stem == name)
    cue = vbgm.score(folder / row["file"], seed=1)
    assert cue.sheet.mood in row["moods"].split()
    assert cue.score.for_chip == ("nes" in row["genres"].split())
    assert cue.score.for_chip or cue.sheet.genre in row["genres"].split()
