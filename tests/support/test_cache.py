"""The cache gives back what it was given, or nothing, and stays within its limit."""

import os
import tempfile
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vbgm.support import cache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VBGM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(0, 999),
    st.integers(0, 600),
    st.binary(max_size=9) | st.builds(bytes, st.integers(1, 600)),
)
def test_no_damage_to_an_entry_is_ever_read_back(folder, start, lost, instead):
    values, name = np.arange(1, 100.0), cache.digest("block")
    cache.save({"values": values}, "analysis")
    cache.keep(name, values)
    harmed = {}
    for path in folder.iterdir():
        whole = path.read_bytes()
        path.write_bytes(whole[:start] + instead + whole[start + lost :])
        harmed[path.suffix] = path.read_bytes() != whole
    np.testing.assert_equal(cache.load("analysis"), {} if harmed[".npz"] else {"values": values})
    np.testing.assert_equal(cache.mapped(name), None if harmed[".npy"] else values)


def test_it_drops_what_was_used_longest_ago_and_what_a_killed_run_left(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 25_000)
    for name in "abc":
        cache.save({"values": np.zeros(1000)}, name)
    for name in ("0123456789abcdef.partial", "my own.npz"):
        (folder / name).write_bytes(bytes(9000))
    for entry in folder.iterdir():
        os.utime(entry, (1, 1))
    assert cache.load("a")
    cache.save({"values": np.zeros(2000)}, "d")
    cache.save({"values": np.zeros(4000)}, "e")
    assert [name for name in "abcde" if cache.load(name)] == ["a", "d"]
    assert len(list(folder.iterdir())) == 3
    assert (folder / "my own.npz").exists()


def test_a_full_folder_loses_its_oldest_files_but_none_in_use(tmp_path):
    for number in range(5):
        (tmp_path / str(number)).write_bytes(bytes(100))
        os.utime(tmp_path / str(number), (number, number))
    cache.make_room(tmp_path.iterdir(), 300, {tmp_path / "0"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0", "3", "4"]


def test_on_windows_a_folder_that_cannot_be_written_is_given_up_at_once(folder, monkeypatch):
    """There, `tempfile` takes a refusal for a name that is in use, and tries another."""
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        assert len(tries) < 5
        raise PermissionError

    folder.mkdir()
    with monkeypatch.context() as windows:
        windows.setattr(os, "open", refuse)
        windows.setattr(
            tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt", "mkdir": refuse})
        )
        cache.save({"values": np.zeros(9)}, "analysis")
    assert tries
    assert not cache.load("analysis")
