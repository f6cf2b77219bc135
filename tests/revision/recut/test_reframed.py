"""Re-cuts that are also cropped, padded, graded or captioned."""

from dataclasses import replace
from functools import cache
from itertools import islice

import av
import cv2
import numpy as np
import pytest

import vbgm
from footage import scene, watch, write_video
from reframing import VERSIONS, cropped
from vbgm import InputError, pipeline
from vbgm.cue.checks import check_analysis
from vbgm.cue.detail import LONGEST_SECONDS, Detail
from vbgm.cue.segments import Segment, retime
from vbgm.revision.recut.moves import find_moves

FPS, SIZE = 24, (256, 144)
# Each shot is its take, and its first and last frame of that.
A, B, C, D = OLD = [(0, 20, 70), (1, 20, 81), (2, 20, 57), (3, 20, 92)]
TRIMMED = [(0, 33, 70), B, C, D]
SHUFFLED = [D, (0, 33, 70), C]


@cache
def take(seed):
    """A drifting camera, with things that move in front of it."""
    rng = np.random.default_rng(seed)
    back, frames = scene(seed, SIZE), []
    steps = cv2.resize(rng.normal(0, 1, (12, 22)), (22, 120), interpolation=cv2.INTER_CUBIC)
    starts, colours = rng.uniform(0, 1, (10, 2)) * SIZE, rng.uniform(0, 255, (10, 3))
    for camera, *things in steps.cumsum(axis=0).reshape(120, 11, 2):
        shift = np.column_stack([np.eye(2), 0.5 * camera])
        frame = cv2.warpAffine(back, shift, SIZE, borderMode=cv2.BORDER_REFLECT)
        for place, colour in zip(starts + things, colours.tolist(), strict=True):
            cv2.circle(frame, place.round().astype(int).tolist(), 11, colour, -1)
        frames.append(frame)
    return frames


def frames_of(shots, version=None):
    frames = [frame for seed, first, last in shots for frame in take(seed)[first:last]]
    return [VERSIONS[version](frame, n) for n, frame in enumerate(frames)] if version else frames


def moved(old, new, frames, fps=FPS):
    """Where each of some old frames is in the new picture, or None."""
    moves = find_moves(old, new)
    shifts = [
        [move.shift_seconds for move in moves if move.start_seconds <= at < move.end_seconds]
        for at in np.array(frames) / fps
    ]
    return [
        n + round(each[0] * fps) if each else None for n, each in zip(frames, shifts, strict=True)
    ]


@pytest.fixture(scope="module")
def old():
    return watch(frames_of(OLD))


@pytest.mark.parametrize("version", VERSIONS)
def test_trimmed_removed_and_reordered_shots_are_found_to_the_frame(old, version):
    new = watch(frames_of(SHUFFLED, version))
    assert moved(old, new, [30, 80, 130, 180]) == [89, None, 128, 32]


@pytest.mark.parametrize("version", ["9:16", "over a blur, graded", "all at once"])
def test_an_edit_in_a_picture_with_no_cuts_is_found_within_a_frame(version):
    new = watch(frames_of([(4, 17, 60), (4, 71, 120)], version))
    assert moved(watch(take(4)), new, [40, 95]) == pytest.approx([23, 67], abs=1)


def test_a_crop_that_follows_the_subject_from_shot_to_shot_is_found(old):
    places = zip(SHUFFLED, (0.1, 0.55, 0.95), strict=True)
    frames = [
        cropped(each, 9 / 16, 1, across) for shot, across in places for each in frames_of([shot])
    ]
    assert moved(old, watch(frames), [30, 80, 130, 180]) == [89, None, 128, 32]


def test_one_punched_in_shot_is_found_among_others_that_are_as_they_were(old):
    closer = [cv2.resize(frame, SIZE) for frame in frames_of([C], "punched in to a corner")]
    new = watch([*frames_of([D]), *closer, *frames_of([A])])
    assert moved(old, new, [30, 80, 130, 180]) == [139, None, 91, 32]


def test_the_wide_picture_is_found_from_a_cue_for_its_vertical_version(old):
    vertical = watch(frames_of(TRIMMED, "9:16"))
    assert moved(vertical, old, [10, 70, 120, 170]) == [23, 83, 133, 183]


def test_a_new_shot_in_a_reframed_picture_is_not_taken_for_the_one_that_it_replaces(old):
    new = watch(frames_of([A, (7, 20, 81), C, D], "square to one side, graded"))
    assert moved(old, new, [30, 80, 130, 180]) == [30, None, 130, 180]


@pytest.mark.parametrize("lacking", [["detail"], ["detail", "fingerprint"]])
@pytest.mark.parametrize("version", ["9:16", "all at once"])
def test_a_cue_of_an_earlier_format_is_followed_by_its_cuts_and_motion(old, version, lacking):
    earlier = replace(old, **dict.fromkeys(lacking, b""))
    assert moved(earlier, watch(frames_of(TRIMMED, version)), [30, 130, 180]) == [17, 117, 167]


@pytest.mark.parametrize("version", ["9:16 to one side, captioned", "pillarboxed", "all at once"])
def test_other_footage_is_not_found_even_with_the_same_bars_and_captions(old, version):
    other = watch(frames_of([(7, 0, 45), (8, 0, 77), (9, 0, 66)], version))
    same_style = watch(frames_of(OLD, version))
    for picture in (old, same_style, replace(old, detail=b"", fingerprint=b"")):
        assert find_moves(picture, other) == ()


def test_other_footage_that_is_cut_in_the_same_places_is_not_found(old):
    other = watch(frames_of([(seed + 7, first, last) for seed, first, last in OLD]))
    assert find_moves(old, other) == ()


def test_a_hosts_trim_of_a_cropped_file_is_found(old):
    played = retime(watch(frames_of(OLD, "9:16")), [Segment(6.5, 2.0), Segment(1.0, 2.5)])
    check_analysis(played)
    assert moved(old, played, [180, 40, 130]) == [24, 64, None]


def test_hits_follow_an_encoded_vertical_version_or_the_summary_says_that_nothing_was_found(
    tmp_path, small_model
):
    def video(name, shots, version=None):
        even = (frame[:, : frame.shape[1] // 2 * 2] for frame in frames_of(shots, version))
        return write_video(tmp_path / f"{name}.mp4", map(np.ascontiguousarray, even))

    cue = vbgm.score(video("wide", OLD), hits=[3, 7], genre="pop", seed=1, model=small_model)
    vertical = vbgm.revise(cue, video=video("vertical", [(0, 44, 70), B, C, D], "9:16"))
    assert [hit.seconds for hit in vertical.brief.hits] == [2, 6]
    for analysis, said in ((vertical.rhythm, False), (watch(frames_of([(7, 0, 120)] * 2)), True)):
        _, lines = pipeline.revise(cue, cue.brief, analysis=analysis)
        assert any("None of the old picture's shots" in line for line in lines) == said


def test_the_detail_is_small_and_a_damaged_one_is_refused(old):
    assert len(old.detail) < 1500 * old.duration_seconds
    wrong = [old.detail[:3], old.detail[:-40], b"\xff" * 200, old.detail[:6] + bytes(99)]
    for analysis in (
        *(replace(old, detail=each) for each in wrong),
        replace(retime(old, [Segment(0, 4)]), detail=old.detail),
    ):
        with pytest.raises(InputError, match="detail"):
            check_analysis(analysis)


def test_a_long_pictures_detail_is_coarser_and_past_an_hour_there_is_none(old, monkeypatch):
    monkeypatch.setattr("vbgm.cue.detail.MOST_BYTES", most := len(old.detail) * 2 // 3)
    coarse = replace(old, detail=Detail.of(old).packed())
    assert len(coarse.detail) < most + 10
    assert moved(coarse, watch(frames_of(TRIMMED, "9:16")), [30, 130, 180]) == [17, 117, 167]
    assert retime(old, [Segment(0, LONGEST_SECONDS + 1, 0.001)]).detail == b""


def real_frames(test_data, name):
    with av.open(str(test_data / "video" / "clips" / name)) as container:
        frames = islice(container.decode(video=0), 360)
        return [frame.to_ndarray(width=320, height=180, format="rgb24") for frame in frames]


@pytest.mark.parametrize("name", ["edit_ngc_promo.mp4", "sport_basketball.mp4", "nature_dog.mp4"])
def test_a_real_clip_is_found_in_its_versions_and_not_in_another_clips(test_data, name):
    frames, other = real_frames(test_data, name), real_frames(test_data, "edit_climate_news.mp4")
    old = watch(frames, 30)

    def version_of(frames, version):
        return watch((VERSIONS[version](frame, n) for n, frame in enumerate(frames[90:])), 30)

    for version in ("9:16", "square to one side, graded", "all at once"):
        found = moved(old, version_of(frames, version), [45, 150, 300], 30)
        assert found == pytest.approx([None, 60, 210], abs=1), version
    assert find_moves(old, version_of(other, "9:16")) == ()
