"""The logic that needs no Blender."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from vbgm.plugins.blender.edit import Layer, cut_frames, exact_frame_rate, sent_frames
from vbgm.plugins.blender.takes import cue_of, part_of, suffix_of


@pytest.mark.parametrize(
    ("fps", "base", "rate"),
    [(30, 1.001, Fraction(30000, 1001)), (24, 1, 24), (2997, 100, Fraction(2997, 100))],
)
def test_frame_rates_are_exact(fps, base, rate):
    assert exact_frame_rate(fps, float(np.float32(base))) == rate


@pytest.mark.parametrize(("rate", "step"), [(12, 1), (30, 1), (50, 2), (60, 2), (120, 4)])
def test_at_most_thirty_frames_a_second_are_sent(rate, step):
    assert sent_frames(range(5, 500), Fraction(rate)) == range(5, 500, step)


def cuts(*strips):
    edges = [edge for _, span in strips for edge in (span.start, span.stop)]
    return cut_frames(range(100), edges, lambda at: [each for each, span in strips if at in span])


def test_cuts_show_through_a_logo_but_not_through_a_movie():
    shots = [(Layer("a"), range(40)), (Layer("b"), range(40, 100))]
    assert cuts((Layer("logo"), range(100)), *shots) == [40]
    assert cuts((Layer("cutaway", hides_below=True), range(30, 50)), *shots) == [30, 50]


def test_a_title_card_is_a_shot_and_a_subtitle_is_not():
    titles = [(Layer(str(at), title=True), range(at, at + 20)) for at in (0, 20, 60)]
    assert cuts(*titles, (Layer("movie"), range(40, 100))) == [20, 40]


@pytest.mark.parametrize(("suffix", "part"), [(".wav", None), (".stem-bass.wav", "bass")])
def test_a_strips_file_leads_to_its_cue(suffix, part):
    audio = Path(f"films/v1.2 é-music.take3{suffix}")
    assert cue_of(audio) == Path("films/v1.2 é-music.take3.cue.json")
    assert part_of(suffix_of(audio)) == part
