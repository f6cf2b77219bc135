from dataclasses import replace

import pytest

from vbgm import pipeline
from vbgm.audio.cue_plan import plan_of
from vbgm.audio.files import write_audio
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
def played(tmp_path):
    """A plan's WAV file."""

    def play(plan, *, cached=True):
        write_audio(plan, tmp_path / "mix.wav", (), None, no_progress, cached=cached)
        return (tmp_path / "mix.wav").read_bytes()

    return play


def entries(folder):
    """A file that is written again gets another inode."""
    return {(path.name, path.stat().st_ino): path.stat().st_size for path in folder.iterdir()}


def test_a_redo_sounds_as_it_would_with_no_cache_and_adds_little_to_it(cue, played, folder):
    first, kept = played(plan_of(cue)), entries(folder)
    redone, _ = pipeline.revise(cue, replace(cue.brief, seed=1), bars=[7, 8])
    assert first != played(plan_of(redone)) == played(plan_of(redone), cached=False)
    added = [size for entry, size in entries(folder).items() if entry not in kept]
    assert 0 < sum(added) < sum(kept.values()) / 2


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
    before = played(plan)
    drums, bass, *others = plan.channels
    changed = replace(plan, channels=(drums, change(bass), *others))
    assert before != played(changed) == played(changed, cached=False)


def test_damaged_blocks_are_played_again_and_mended(cue, played, folder):
    first = played(plan_of(cue))
    whole = {path: path.read_bytes() for path in sorted(folder.iterdir())}
    damages = [
        lambda data: data[:128] + bytes(len(data) - 128),
        lambda data: data[:4096] + bytes(4096) + data[8192:],
        lambda data: data[:1000],
        lambda data: data[:5003] + bytes([data[5003] ^ 0x40]) + data[5004:],
        lambda data: data.replace(b"<f4", b"<i4", 1),
        lambda _: next(iter(whole.values())),
    ]
    assert len(whole) >= len(damages)
    for (path, data), damage in zip(whole.items(), damages, strict=False):
        path.write_bytes(damage(data))
    assert played(plan_of(cue)) == first
    assert {path: path.read_bytes() for path in folder.iterdir()} == whole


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
