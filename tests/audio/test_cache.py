from dataclasses import replace

import pytest

from vbgm import pipeline
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.files import write_audio
from vbgm.audio.mix import mixer
from vbgm.cue.analysis import Analysis
from vbgm.cue.brief import Brief
from vbgm.job import Job
from vbgm.support import cache
from vbgm.support.progress import no_progress


@pytest.fixture(scope="module")
def cue():
    return pipeline.score(Analysis(50), Brief(genre="rock", seed=0))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VBGM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def played(tmp_path, monkeypatch):
    """A plan's WAV file, and the number of blocks that had to be mixed for it."""
    mixed, mix = [], mixer._mixed
    monkeypatch.setattr(mixer, "_mixed", lambda *given: mixed.append(1) or mix(*given))

    def play(plan, *, cached=True):
        mixed.clear()
        write_audio(plan, tmp_path / "mix.wav", (), None, no_progress, cached=cached)
        return (tmp_path / "mix.wav").read_bytes(), len(mixed)

    return play


def test_a_redo_plays_only_the_blocks_around_its_bars_and_sounds_as_if_it_played_all(cue, played):
    _, whole = played(plan_of(cue))
    redone, _ = pipeline.revise(cue, replace(cue.brief, seed=1), bars=[7, 8])
    sound, blocks = played(plan_of(redone))
    assert 0 < blocks <= 3 < whole
    assert (sound, whole) == played(plan_of(redone), cached=False)


@pytest.mark.parametrize(
    "change",
    [
        lambda channel: replace(channel, sound="organ"),
        lambda channel: replace(channel, strip=replace(channel.strip, pan=-1)),
        lambda channel: replace(channel, mix=replace(channel.mix, eq=((100, 9), (900, 0)))),
        lambda channel: replace(channel, expression=((0, 127), (9, 40))),
        lambda channel: replace(channel, fader_db=((0, 0), (9, -9))),
    ],
)
def test_no_change_to_a_channel_is_answered_with_the_old_sound(cue, played, change):
    plan = replace(plan_of(cue), duration_seconds=15, end_seconds=15)
    plan = replace(plan, passages=(replace(plan.passages[0], fade_seconds=14, end_seconds=15),))
    before, _ = played(plan)
    drums, bass, *others = plan.channels
    changed = replace(plan, channels=(drums, change(bass), *others))
    assert before != played(changed)[0] == played(changed, cached=False)[0]


def test_blocks_that_were_cut_short_are_played_again(cue, played, folder):
    first = played(plan_of(cue))
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:1000])
    assert played(plan_of(cue)) == first


def test_sound_stays_within_its_bound_and_pushes_out_no_analysis(cue, played, folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 10_000_000)
    cache.save({"key": "analysis"}, folder)
    played(plan_of(cue))
    assert 0 < sum(path.stat().st_size for path in folder.glob("*.npy")) <= 10_000_000
    assert cache.load(folder)["key"] == "analysis"


def test_a_job_as_a_server_makes_it_keeps_no_sound(cue, folder, tmp_path):
    (take,) = pipeline.run(Job(cue=cue, formats=("wav",)), tmp_path)
    assert take.files[".wav"].exists()
    assert not folder.exists()
